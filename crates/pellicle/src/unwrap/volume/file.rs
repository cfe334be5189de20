//! A volume from files to files.

use std::path::PathBuf;

use pellicle_job::preview::{Palette, picture};
use pellicle_raster::{Source, check_fits, plane, with_samples};

use super::{EchoTimes, VolumeJob, bids};
use crate::unwrap::{Files, UnwrapOptions, Unwrapped, Written};
use crate::{Error, Execution, Raster, RawOptions, stage};

/// The inputs that a plane does not have.
#[derive(Debug)]
pub struct VolumeFiles {
    echoes: Vec<Source<'static>>,
    magnitudes: Vec<Source<'static>>,
    echo_times: Option<EchoTimes>,
}

impl VolumeFiles {
    /// `size` is the rows and columns of the first echo.
    pub fn open(
        files: &Files,
        raw: &RawOptions,
        size: (usize, usize),
        wants_times: bool,
    ) -> Result<Self, Error> {
        let open = |paths: &[PathBuf], raw| {
            paths.iter().map(|path| Source::open(path, raw)).collect::<Result<Vec<_>, _>>()
        };
        let (echoes, magnitudes) =
            (open(&files.later_echoes, raw)?, open(&files.magnitudes, &raw.for_layer(size))?);
        if ![0, 1, 1 + echoes.len()].contains(&magnitudes.len()) {
            return Err(Error::input("give one magnitude for each file of phase, or one for all"));
        }
        let mut stored = Vec::new();
        for path in [&files.input].into_iter().chain(&files.later_echoes).filter(|_| wants_times) {
            stored.push(bids::echo_times(path)?);
        }
        let about = |error: Error| {
            Error::input(pellicle_runtime::message!("the JSON files beside the echoes: ", error))
        };
        let stored = (!stored.is_empty() && stored.iter().all(|times| !times.is_empty()))
            .then(|| stored.concat());
        Ok(Self {
            echoes,
            magnitudes,
            echo_times: stored.map(|times| EchoTimes::new(&times)).transpose().map_err(about)?,
        })
    }

    pub fn job<'a>(
        &'a self,
        image: &'a Source,
        [mask, coherence, estimate]: &'a [Option<Source>; 3],
        options: &UnwrapOptions<'a>,
        execution: &Execution,
    ) -> Result<VolumeJob<'a>, Error> {
        let images = [image].into_iter().chain(&self.echoes).map(Source::view).collect();
        let layers =
            (self.magnitudes.iter().map(Source::view).collect(), mask.as_ref().map(Source::view));
        VolumeJob::new(
            images,
            layers,
            [coherence.is_some(), estimate.is_some()],
            (options, self.echo_times),
            execution,
        )
    }
}

/// Runs the job, and stages its results.
pub fn write(
    job: &VolumeJob,
    files: &Files,
    raw: &RawOptions,
    execution: &Execution,
) -> Result<Written, Error> {
    check_fits(&files.output, &job.shape(), job.dtype())?;
    let Unwrapped { raster, field_map, report, .. } = job.run(execution)?;
    let mut staged = vec![stage(&files.output, &raster, raw)?];
    if let Some((path, field_map)) = files.field_map.as_ref().zip(field_map) {
        staged.push(stage(path, &field_map, raw)?);
    }
    if let Some(path) = &files.preview {
        let middle = job.layout.plane(0, job.layout.depth() / 2);
        let middle =
            with_samples!(&raster.samples, array => Raster::new(plane(array.view(), middle)));
        staged.push(stage(path, &picture(&middle, Palette::Cyclic)?, raw)?);
    }
    Ok(Written { files: staged, shape: job.shape(), report })
}
