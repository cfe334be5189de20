//! The images of an acquisition, a frame at a time as `f32`.

use pellicle_interfero::oqm::Exposure;
use pellicle_job::planes::Stack;
use pellicle_raster::{Source, Window};
use pellicle_runtime::zeroed;
use rayon::prelude::*;

use super::Acquisition;
use crate::unwrap::check_size;
use crate::{Error, Raster};

pub struct Frames<'a> {
    pub stack: Stack,
    /// Four for each camera.
    images: Vec<Image<'a>>,
    /// One frame of each, in one piece, which gets huge pages.
    values: Vec<f32>,
    loaded: Option<usize>,
}

struct Image<'a> {
    source: Source<'a>,
    is_series: bool,
}

impl<'a> Frames<'a> {
    /// Refuses images that do not go together.
    pub fn of(acquisition: &'a Acquisition<'a>) -> Result<Self, Error> {
        let stack = checked(acquisition, &acquisition.cameras[0].mixed, (0, 0), None)?;
        check_size(stack.size)?;
        let mut images = Vec::new();
        for (camera, rasters) in
            acquisition.cameras.iter().map(|camera| camera.images()).enumerate()
        {
            for (kind, raster) in rasters.into_iter().enumerate() {
                let frames =
                    checked(acquisition, raster, (camera, kind), Some(stack.size))?.planes();
                if frames != stack.planes() && (frames > 1 || kind == 0) {
                    return Err(Error::input(format!(
                        "{} has {frames} frame(s), and {} has {}: give as many{}",
                        acquisition.name_image(camera, kind),
                        acquisition.name_image(0, 0),
                        stack.planes(),
                        if kind == 0 { "" } else { ", or their mean as one" }
                    )));
                }
                images.push(Image { source: Source::lent(raster)?, is_series: frames > 1 });
            }
        }
        Ok(Self { stack, images, values: Vec::new(), loaded: None })
    }

    pub fn exposures(&mut self, frame: usize) -> Result<[Exposure<'_>; 4], Error> {
        let (pixels, loaded) = (self.stack.size.0 * self.stack.size.1, self.loaded.replace(frame));
        if loaded.is_none() {
            self.values = zeroed(self.images.len() * pixels);
        }
        self.values.par_chunks_mut(pixels).zip(&self.images).try_for_each(|(values, image)| {
            if loaded.is_some() && !(image.is_series && loaded != Some(frame)) {
                return Ok(());
            }
            let plane = if image.is_series { frame } else { 0 };
            image.source.fill(&Window::whole(&[plane], self.stack.size), values)
        })?;
        Ok([0, 1, 2, 3].map(|camera| {
            let images = [0, 1, 2, 3].map(|kind| 4 * camera + kind);
            Exposure {
                images: images.map(|image| &self.values[image * pixels..][..pixels]),
                are_new: images.map(|image| self.images[image].is_series),
            }
        }))
    }
}

/// Checks that an image is of `size`, and returns its frames. `name` identifies its camera and its kind.
pub fn checked(
    acquisition: &Acquisition,
    raster: &Raster,
    name: (usize, usize),
    size: Option<(usize, usize)>,
) -> Result<Stack, Error> {
    let refuse =
        |why: String| Error::input(format!("{} {why}", acquisition.name_image(name.0, name.1)));
    if raster.samples.dtype().is_complex() {
        return Err(refuse("is complex: give the camera's intensities".into()));
    }
    if raster.metadata.is_colour() || raster.metadata.has_alpha() {
        return Err(refuse(
            "has colour or alpha: save it as grey, or a series as a TIFF stack".into(),
        ));
    }
    let stack =
        Stack::of(raster.samples.shape()).map_err(|why| refuse(format!("is unfit: {why}")))?;
    match size {
        Some((rows, columns)) if stack.size != (rows, columns) => Err(refuse(format!(
            "is {} x {}, and {} is {rows} x {columns}: give frames of one size",
            stack.size.0,
            stack.size.1,
            acquisition.name_image(0, 0),
        ))),
        _ => Ok(stack),
    }
}
