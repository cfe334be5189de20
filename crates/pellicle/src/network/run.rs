//! A network from arrays to arrays.

use std::time::Instant;

use pellicle_job::Resources;
use pellicle_raster::Source;
use pellicle_runtime::message;
use pellicle_runtime::options::Options;

use super::budget::Budget;
use super::inputs::{Inputs, Opened};
use super::lead::Run;
use super::store::Store;
use super::tasks::Tasks;
use super::workspace::Workspace;
use super::{NetworkOptions, dates};
use crate::{Backend, Error, Execution, Raster, Report};

/// The results of a network. Displacements are in metres towards the radar if the wavelength is known, and are
/// otherwise phases in radians.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TimeSeries {
    /// The name of each pair, as `YYYYMMDD_YYYYMMDD`, in the order of their dates.
    pub pairs: Vec<String>,
    /// The dates as `YYYYMMDD`, in rising order.
    pub dates: Vec<String>,
    /// Each pair's radians, which differ from its input by whole cycles.
    pub phase: Raster<'static>,
    /// Each pair's connected components.
    pub components: Raster<'static>,
    /// For each date, since the first and relative to the reference point.
    pub displacement: Raster<'static>,
    /// The displacement in a year, from a straight line through the dates.
    pub velocity: Raster<'static>,
    /// From 0 to 1: how well the time series explains the pairs.
    pub temporal_coherence: Raster<'static>,
    /// The number of triangles of pairs that are open by more than half a cycle.
    pub open_triangles: Raster<'static>,
    /// The backend, the time, the reference point, notes and warnings.
    pub report: Report,
}

/// Unwraps a stack of pairs jointly, and inverts them for a time series. `names` has each plane's two dates, as in
/// `20200101_20200113`; or its one date, if the planes are phase-linked images.
///
/// # Errors
/// A name has no dates or is there twice, the arrays do not go together, a pair is wholly masked, or no reference point
/// has a value in every pair.
pub fn network(
    stack: &Raster,
    names: &[impl AsRef<str>],
    options: &NetworkOptions,
    execution: &Execution,
) -> Result<TimeSeries, Error> {
    let started = Instant::now();
    let planes = |raster: &Raster| Ok::<_, Error>(Source::lent(raster)?.planes());
    if planes(stack)? != names.len() {
        let (planes, names) = (planes(stack)?, names.len());
        return Err(Error::input(format!(
            "there are {planes} planes and the dates of {names}: give those of each plane"
        )));
    }
    for (what, layer) in [("coherence", options.coherence), ("mask", options.mask)] {
        if let Some(count) =
            layer.map(planes).transpose()?.filter(|count| ![1, names.len()].contains(count))
        {
            return Err(Error::input(format!(
                "the {what} has {count} planes and the phase {}: give one for each, or one for all",
                names.len()
            )));
        }
    }
    let open = |input: usize| {
        let plane = |raster| {
            Source::lent(raster).map(|all| {
                let plane = input % all.planes();
                all.plane(plane)
            })
        };
        let [mask, coherence] =
            [options.mask, options.coherence].map(|layer| layer.map(plane).transpose());
        Ok(Opened { phase: plane(stack)?, mask: mask?, coherence: coherence? })
    };
    let labels = names
        .iter()
        .enumerate()
        .map(|(plane, name)| format!("{:?} (plane {plane})", name.as_ref()));
    let dates_of = |input: usize, _: &_| dates::of_text(names[input].as_ref());
    let inputs = &Inputs::new(
        labels.collect(),
        Box::new(open),
        dates_of,
        options,
        check(options, execution)?,
    )?;
    let (budget, workspace) = (plan(inputs, execution)?, Workspace::new(inputs, None)?);
    let tasks = Tasks { inputs, workspace: &workspace, budget, scratch: &std::env::temp_dir() };
    let totals = Run { tasks, folder: None, fingerprint: 0 }
        .run(None, execution)?
        .expect("it is the master");

    let Workspace { mut radians, mut labels, maps, .. } = workspace;
    let [displacement, velocity, temporal_coherence, open_triangles] = maps.map(Store::into_raster);
    Ok(TimeSeries {
        pairs: (0..inputs.pairs.len()).map(|pair| inputs.pairs.name(pair)).collect(),
        dates: inputs.pairs.dates.iter().map(|&date| dates::compact(date)).collect(),
        phase: radians.0.remove(0).into_raster(),
        components: labels.0.remove(0).into_raster(),
        displacement,
        velocity,
        temporal_coherence,
        open_triangles,
        report: totals.report(inputs, execution, started.elapsed().as_secs_f64())?,
    })
}

/// What needs no input.
pub(super) fn check(
    options: &NetworkOptions,
    execution: &Execution,
) -> Result<pellicle_runtime::Isa, Error> {
    options.validate()?;
    execution.refuse("network", &[Backend::Cuda, Backend::Rtl])?;
    execution.check_threads()?;
    execution.isa()
}

pub(super) fn plan(inputs: &Inputs, execution: &Execution) -> Result<Budget, Error> {
    let (rows, columns) = inputs.size;
    if let Some((row, column)) =
        inputs.options.reference_point.filter(|at| at.0 >= rows || at.1 >= columns)
    {
        return Err(Error::input(message!(
            [reference_point = [row, column]],
            " lies outside the {rows} x {columns} pixels of the pairs: give its row and its column, from 0"
        )));
    }
    Budget::of(inputs, execution)
}
