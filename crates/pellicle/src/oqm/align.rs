//! Where each camera lies: as given, or as its image of a target shows.

use ndarray::Array2;
use pellicle_interfero::oqm::{Affine, match_target};
use pellicle_job::Reporting;
use pellicle_raster::{Source, Window};
use pellicle_runtime::Progress;

use super::frames::checked;
use super::{Acquisition, Alignment};
use crate::{Error, Report};

/// The target's place among a camera's images.
const TARGET: usize = 4;

/// The map from the common frame to each camera's, or `None` if the acquisition gives no alignment and no target.
pub fn maps(
    acquisition: &Acquisition,
    size: (usize, usize),
    report: &mut Report,
    progress: Progress,
) -> Result<Option<[Affine; 4]>, Error> {
    let cameras = &acquisition.cameras;
    if cameras.iter().all(|camera| camera.alignment.is_none() && camera.target.is_none()) {
        return Ok(None);
    }
    let mut alignments = [Affine::IDENTITY; 4];
    let mut maps = alignments;
    let mut ambiguous = Vec::new();
    for (number, camera) in cameras.iter().enumerate() {
        let refuse =
            |why: &str| Error::input(format!("{}: {why}", acquisition.name_camera(number)));
        if let Some(Alignment { matrix, offset }) = camera.alignment {
            alignments[number] = Affine { matrix, offset };
        } else if number > 0 && (camera.target.is_some() || cameras[0].target.is_some()) {
            let (first, own) = (target(acquisition, 0, size)?, target(acquisition, number, size)?);
            let found = match_target(first.view(), own.view(), progress)?.ok_or_else(|| {
                refuse(&format!(
                    "{} cannot be matched to {}: use a target with detail in both directions, spread over the frame, or give a matrix",
                    acquisition.name_image(number, TARGET),
                    acquisition.name_image(0, TARGET)
                ))
            })?;
            alignments[number] = alignments[0].after(&found.map);
            let Affine { matrix, offset } = alignments[number];
            if found.is_ambiguous {
                ambiguous
                    .push(format!("camera {number}: matrix = {matrix:.6?}, offset = {offset:.3?}"));
            }
            report.note(format!(
                "camera {number}, from its target (correlation {:.2}): matrix = {matrix:.6?}, offset = {offset:.3?}",
                found.correlation
            ));
        }
        maps[number] = alignments[number].inverse().ok_or_else(|| {
            let Affine { matrix, offset } = alignments[number];
            refuse(&format!(
                "the matrix {matrix:?} is singular, or it or the offset {offset:?} is not finite: \
                 correct them; an aligned camera has [[1, 0], [0, 1]] and [0, 0]"
            ))
        })?;
        if !sees_some(&maps[number], size) {
            return Err(refuse("its matrix and offset put it outside the frame: correct them"));
        }
    }
    if !ambiguous.is_empty() {
        return Err(Error::input(format!(
            "the target repeats or is symmetric, so several alignments fit it: use another \
             target, or if no camera is mirrored or far off, give the ones closest to the \
             identity ({})",
            ambiguous.join("; ")
        )));
    }
    Ok(Some(maps))
}

/// A camera's image of the target, averaged over its frames.
fn target(
    acquisition: &Acquisition,
    camera: usize,
    size: (usize, usize),
) -> Result<Array2<f32>, Error> {
    let raster = acquisition.cameras[camera].target.as_ref().ok_or_else(|| {
        let name = acquisition.name_camera(camera);
        Error::input(format!(
            "{name} has no target: give one for camera 0 and for each with no matrix"
        ))
    })?;
    let frames = checked(acquisition, raster, (camera, TARGET), Some(size))?.planes();
    let source = Source::lent(raster)?;
    let (mut sum, mut frame) = (Array2::zeros(size), Array2::zeros(size));
    for index in 0..frames {
        source
            .fill(&Window::whole(&[index], size), frame.as_slice_mut().expect("standard layout"))?;
        sum += &frame;
    }
    Ok(sum / frames as f32)
}

/// Whether the box around the mapped frame meets the camera's.
fn sees_some(map: &Affine, (rows, columns): (usize, usize)) -> bool {
    let last = [columns, rows].map(|side| (side - 1) as f64);
    let corners =
        [[0.0, 0.0], [last[0], 0.0], [0.0, last[1]], last].map(|corner| map.apply(corner));
    (0..2).all(|axis| {
        corners.iter().any(|corner| corner[axis] >= 0.0)
            && corners.iter().any(|corner| corner[axis] <= last[axis])
    })
}
