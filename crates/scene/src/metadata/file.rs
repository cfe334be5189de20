//! A file of a scene. One that cannot be opened matters only to the products that need it.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use pellicle_raster::Source;
use pellicle_runtime::{Error, Message};

use crate::image::Image;

pub(super) enum File<'a> {
    Open(Box<Image<'a>>),
    Later(Box<Later>),
}

pub(super) struct Later {
    is_there: bool,
    path: PathBuf,
    nodata: Option<f64>,
    open: Box<dyn Fn() -> Result<Source<'static>, Error> + Send + Sync>,
    image: OnceLock<Result<Image<'static>, Message>>,
}

impl<'a> File<'a> {
    pub fn later(
        is_there: bool,
        path: PathBuf,
        nodata: Option<f64>,
        open: impl Fn() -> Result<Source<'static>, Error> + Send + Sync + 'static,
    ) -> Self {
        Self::Later(
            Later { is_there, path, nodata, open: Box::new(open), image: OnceLock::new() }.into(),
        )
    }

    pub fn path(&self) -> Option<&Path> {
        match self {
            Self::Open(image) => image.path.as_deref(),
            Self::Later(file) => Some(&file.path),
        }
    }

    pub fn is_missing(&self) -> bool {
        matches!(self, Self::Later(file) if !file.is_there)
    }

    pub fn image(&self) -> Result<&Image<'a>, &Message> {
        match self {
            Self::Open(image) => Ok(image),
            Self::Later(file) => {
                let open = || {
                    let image = Image::new((file.open)()?, file.nodata)?;
                    image.check_real_bands().map(|()| image)
                };
                file.image.get_or_init(|| open().map_err(Message::from)).as_ref()
            }
        }
    }
}
