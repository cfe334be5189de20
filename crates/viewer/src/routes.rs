//! What the page asks of the files. A file goes by its place on the command line, never by a path.

use std::sync::Arc;

use axum::body::Bytes;
use axum::extract::{Path, Query, State};
use axum::http::StatusCode;
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use axum::{Json, Router};
use pellicle_raster::Raster;
use pellicle_runtime::{Error, Spelling};

use crate::layer::{Description, Layer, Region, Style};

type Files = Vec<(Layer, Description)>;

pub fn router(files: Arc<Files>, spelling: Spelling) -> Router {
    let descriptions = Vec::from_iter(files.iter().map(|(_, description)| description));
    Router::new()
        .route("/files", get(Json(serde_json::json!(descriptions))))
        .route("/alive", get(StatusCode::NO_CONTENT))
        .route("/files/{file}/{what}", get(answer))
        .with_state((files.clone(), spelling))
}

async fn answer(
    State((files, spelling)): State<(Arc<Files>, Spelling)>,
    Path((file, what)): Path<(usize, String)>,
    Query(style): Query<Style>,
    Query(region): Query<Region>,
) -> Response {
    let work = move || -> Result<Response, Error> {
        let Some((layer, _)) = files.get(file) else {
            return Ok(StatusCode::NOT_FOUND.into_response());
        };
        Ok(match what.as_str() {
            "pixels" => Bytes::from_owner(layer.pixels(&style, region)?).into_response(),
            "legend" => Json(layer.legend(&style, spelling)?).into_response(),
            "probe" => Json(layer.probe(&style, region)?).into_response(),
            "warm" => layer.warm(&style.bands()?, region)?.into_response(),
            "view.png" => download(&what, "image/png", &layer.export(&style, region, true)?)?,
            "view.tif" => download(&what, "image/tiff", &layer.export(&style, region, false)?)?,
            _ => StatusCode::NOT_FOUND.into_response(),
        })
    };
    match tokio::task::spawn_blocking(work).await {
        Ok(outcome) => outcome.unwrap_or_else(|why| {
            (StatusCode::BAD_REQUEST, why.message().spell(spelling)).into_response()
        }),
        Err(_) => StatusCode::INTERNAL_SERVER_ERROR.into_response(),
    }
}

fn download(name: &str, kind: &str, raster: &Raster) -> Result<Response, Error> {
    let mut builder = tempfile::Builder::new();
    // By default, other users could read what a temporary folder holds.
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    let folder = builder.tempdir().map_err(Error::writing(&std::env::temp_dir()))?;
    let path = folder.path().join(name);
    pellicle_raster::write(&path, raster)?;
    let headers = [(CONTENT_TYPE, kind), (CONTENT_DISPOSITION, "attachment")];
    Ok((headers, std::fs::read(&path).map_err(Error::writing(&path))?).into_response())
}
