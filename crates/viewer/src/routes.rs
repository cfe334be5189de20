//! What the page asks of the files. A file goes by its place on the command line, never by a path.

use std::sync::Arc;

use axum::body::Bytes;
use axum::extract::{Path, Query, State};
use axum::http::StatusCode;
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use axum::{Json, Router};
use pellicle::tools::view::{Description, Layer, Region, Style};

type Files = Vec<(Layer, Description)>;
type Failure = Box<dyn std::error::Error + Send + Sync>;

pub fn router(files: Arc<Files>) -> Router {
    let descriptions = Vec::from_iter(files.iter().map(|(_, description)| description));
    Router::new()
        .route("/files", get(Json(serde_json::json!(descriptions))))
        .route("/files/{file}/{what}", get(answer))
        .with_state(files.clone())
}

async fn answer(
    State(files): State<Arc<Files>>,
    Path((file, what)): Path<(usize, String)>,
    Query(style): Query<Style>,
    Query(region): Query<Region>,
) -> Response {
    let work = move || -> Result<Response, Failure> {
        let Some((layer, _)) = files.get(file) else {
            return Ok(StatusCode::NOT_FOUND.into_response());
        };
        Ok(match what.as_str() {
            "pixels" => Bytes::from_owner(layer.pixels(&style, region)?).into_response(),
            "legend" => Json(layer.legend(&style)?).into_response(),
            "probe" => Json(layer.probe(&style, region)?).into_response(),
            "warm" => layer.warm(&style.bands()?, region)?.into_response(),
            "view.png" => download(&what, "image/png", &layer.export(&style, region, true)?)?,
            "view.tif" => download(&what, "image/tiff", &layer.export(&style, region, false)?)?,
            _ => StatusCode::NOT_FOUND.into_response(),
        })
    };
    match tokio::task::spawn_blocking(work).await {
        Ok(outcome) => {
            outcome.unwrap_or_else(|why| (StatusCode::BAD_REQUEST, why.to_string()).into_response())
        }
        Err(_) => StatusCode::INTERNAL_SERVER_ERROR.into_response(),
    }
}

fn download(name: &str, kind: &str, raster: &pellicle::Raster) -> Result<Response, Failure> {
    let mut builder = tempfile::Builder::new();
    // By default, other users could read what a temporary folder holds.
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    let folder = builder.tempdir()?;
    pellicle::write(folder.path().join(name), raster)?;
    let headers = [(CONTENT_TYPE, kind), (CONTENT_DISPOSITION, "attachment")];
    Ok((headers, std::fs::read(folder.path().join(name))?).into_response())
}
