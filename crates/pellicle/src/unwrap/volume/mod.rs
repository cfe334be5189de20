//! Unwrapping in three dimensions, over one echo or several.

mod bids;
pub mod file;
mod layout;
mod options;

use std::time::{Duration, Instant};

use layout::Layout;
use ndarray::ArrayD;
pub use options::{Axes, EchoTimes, VolumeOptions};
use pellicle_job::{Reporting, Resources};
use pellicle_raster::Source;
use pellicle_runtime::{Message, PROCESS_BYTES, Progress, message, require_memory};
use pellicle_volume::{Echo, MAX_VOXELS, Volume, automatic_mask, field_map, unwrap_echoes};

use super::period::range;
use super::phase::PhaseScale;
use super::results::Output;
use super::{Layer, Method, UnwrapOptions, Unwrapped, memory_limit, scanner};
use crate::{Backend, Error, Execution, Raster, Report};

/// What each voxel takes for each echo, and for the echoes' lines.
const ECHO_BYTES: usize = 12;
const LINE_BYTES: usize = 48;

/// Whether `source` is to be unwrapped in three dimensions.
pub fn is_wanted(source: &Source, options: &VolumeOptions, has_magnitude: bool) -> bool {
    let VolumeOptions { volume, planes, auto_mask, echo_times, field_map, wrap_around, .. } =
        *options;
    let is_asked = volume
        || has_magnitude
        || auto_mask
        || echo_times.is_some()
        || field_map
        || wrap_around.is_some();
    is_asked || !planes && source.metadata().is_nifti() && Layout::of(source).depth() > 1
}

/// One file or array of phase, and its magnitude.
struct Input<'a> {
    image: Layer<'a>,
    scale: PhaseScale,
    magnitude: Option<Layer<'a>>,
}

pub struct VolumeJob<'a> {
    /// One with all echoes, or one for each.
    inputs: Vec<Input<'a>>,
    mask: Option<Layer<'a>>,
    layout: Layout,
    echoes: usize,
    options: UnwrapOptions<'a>,
    /// The most memory that it takes, with its inputs.
    pub bytes: usize,
}

impl<'a> VolumeJob<'a> {
    /// There is one magnitude for all `images`, one for each, or none. `others` are whether a coherence and an estimate
    /// were given, and `stored_times` are those of the files.
    pub fn new(
        images: Vec<Source<'a>>,
        (magnitudes, mask): (Vec<Source<'a>>, Option<Source<'a>>),
        others: [bool; 2],
        (options, stored_times): (&UnwrapOptions<'a>, Option<EchoTimes>),
        execution: &Execution,
    ) -> Result<Self, Error> {
        refuse_others(others, options, execution)?;
        let (layout, mut inputs) = (Layout::of(&images[0]), Vec::<Input>::new());
        let held =
            images.iter().chain(&magnitudes).chain(&mask).filter(|source| source.path().is_some());
        let held: usize = held.map(super::file::held_by).sum();
        let mut magnitudes = magnitudes.into_iter();
        for source in images {
            if let Some(first) = inputs.first().map(|first| first.image.source())
                && (source.shape() != first.shape()
                    || source.metadata().has_other_voxels(first.metadata()))
            {
                let [own, first] =
                    [&source, first].map(|source| source.path().unwrap_or("".as_ref()));
                return Err(Error::input(format!(
                    "the echoes {own:?} and {first:?} are on different voxels: give those of one scan"
                )));
            }
            let image = Layer::of_source(source)?
                .with_nodata(options.nodata)
                .in_radians(options)?
                .with_depth(layout.depth());
            let magnitude = magnitudes
                .next()
                .map(|source| image.beside_source(source, "magnitude"))
                .transpose()?;
            inputs.push(Input { scale: PhaseScale::of(&image, options)?, image, magnitude });
        }
        let image = &inputs[0].image;
        if image.stack.planes() != layout.depth() * layout.volumes() {
            return Err(Error::input(message!(
                "the image has bands of amplitude or alpha, and is no volume: leave out ",
                [volume]
            )));
        }
        let mask = mask.map(|source| image.beside_source(source, "mask")).transpose()?;
        let echoes =
            if inputs.len() > 1 { inputs.len() } else { layout.others().pop().unwrap_or(1) };
        // A time series has one time for all its volumes.
        let mut options = *options;
        options.volume.echo_times = options
            .volume
            .echo_times
            .or(stored_times.filter(|times| times.as_slice().len() == echoes));
        let options = &options;
        match options.volume.echo_times.as_ref().map(|times| times.as_slice().len()) {
            Some(times) if times != echoes => {
                return Err(Error::input(message!(
                    "the number of echoes is {echoes}, and that of ",
                    [echo_times],
                    " {times}: give one time for each echo"
                )));
            }
            None if options.volume.field_map => {
                return Err(Error::input(message!(
                    [field_map],
                    " needs the time of each echo: give ",
                    [echo_times]
                )));
            }
            _ => {}
        }

        let shape = [layout.depth(), image.size().0, image.size().1];
        let voxels: usize = shape.iter().product();
        if voxels > MAX_VOXELS {
            return Err(Error::input(format!(
                "the volume has {voxels} voxels, and may have at most {MAX_VOXELS}: crop it"
            )));
        }
        let results = voxels
            * layout.volumes()
            * inputs.len()
            * (4 + 2 * image.result_dtype().bits() as usize / 8);
        let solver = pellicle_volume::bytes(shape)
            * if execution.backend == Backend::Reference { 2 } else { 1 };
        let bytes = held
            + results
            + solver
            + voxels * (echoes * ECHO_BYTES + if echoes > 1 { LINE_BYTES } else { 0 });
        if PROCESS_BYTES + bytes > memory_limit(options) {
            let [needed, limit] =
                [(PROCESS_BYTES + bytes).div_ceil(1 << 20), memory_limit(options) >> 20];
            return Err(Error::memory(message!(
                "too little memory: a volume is held whole, so this job needs {needed} MiB, and may use {limit} MiB; give a larger ",
                [memory]
            )));
        }
        Ok(Self { inputs, mask, layout, echoes, options: *options, bytes })
    }

    fn volume_shape(&self) -> [usize; 3] {
        let (rows, columns) = self.inputs[0].image.size();
        [self.layout.depth(), rows, columns]
    }

    /// Of the radians.
    pub fn shape(&self) -> Vec<usize> {
        let own = self.inputs[0].image.stack.shape();
        if self.inputs.len() > 1 { [&[self.echoes], &own[..]].concat() } else { own }
    }

    pub fn dtype(&self) -> crate::Dtype {
        self.inputs[0].image.result_dtype()
    }

    /// The input of an echo of a series, and the number of its volume there.
    fn place(&self, series: usize, echo: usize) -> (usize, usize) {
        if self.inputs.len() > 1 { (echo, series) } else { (0, series * self.echoes + echo) }
    }

    /// The turns and the magnitude of one volume.
    fn read(
        &self,
        (input, volume): (usize, usize),
        isa: pellicle_runtime::Isa,
    ) -> Result<(Vec<f32>, Option<Vec<f32>>), Error> {
        let (Input { image, scale, magnitude }, voxels) =
            (&self.inputs[input], self.volume_shape().iter().product());
        let weights = magnitude.as_ref().or(self.inputs[0].magnitude.as_ref()).or(image
            .source()
            .dtype()
            .is_complex()
            .then_some(image));
        let (mut turns, mut all_weights) =
            (Vec::with_capacity(voxels), weights.map(|_| Vec::with_capacity(voxels)));
        for depth in 0..self.layout.depth() {
            let plane = self.layout.plane(volume, depth);
            let of = |layer: &Layer| {
                if layer.stack.planes() == image.stack.planes() { plane } else { depth }
            };
            let mut own = scale.turns(image, plane, isa)?;
            self.mask.iter().try_for_each(|mask| mask.mask(of(mask), &mut own))?;
            if let Some((layer, all)) = weights.zip(all_weights.as_mut()) {
                let values = layer.magnitudes(of(layer))?;
                for (turns, &value) in own.iter_mut().zip(&values) {
                    if value < 0.0 && !turns.is_nan() {
                        return Err(Error::input(format!(
                            "the magnitude holds {value}: check that it is not the phase"
                        )));
                    }
                    *turns = if value > 0.0 && value.is_finite() { *turns } else { f32::NAN };
                }
                all.extend(values);
            }
            turns.extend(own);
        }
        let [low, high] = range(&turns);
        if low <= high && !(image.source().metadata().is_nifti() && scanner::are_radians(low, high))
        {
            scale.check(&turns, image)?;
        }
        Ok((turns, all_weights))
    }

    pub fn run(&self, execution: &Execution) -> Result<Unwrapped, Error> {
        require_memory(self.bytes)?;
        pellicle_runtime::keep_freed_memory();
        execution.install(|| self.unwrap(execution, execution.reporter()))
    }

    fn unwrap(&self, execution: &Execution, progress: Progress) -> Result<Unwrapped, Error> {
        let (isa, options, shape, mut report) =
            (execution.isa()?, &self.options.volume, self.volume_shape(), Report::default());
        let (backend, reported) = match execution.backend {
            Backend::Reference => {
                (pellicle_volume::Backend::Reference, pellicle_gpu::Backend::Reference)
            }
            _ => (pellicle_volume::Backend::Cpu(isa), pellicle_gpu::Backend::Cpu(isa)),
        };
        report.set_backend(reported)?;
        let wrap_around = ['z', 'y', 'x']
            .map(|axis| options.wrap_around.is_some_and(|axes| axes.to_string().contains(axis)));
        let times = options.echo_times.map_or_else(
            || (1..=self.echoes).map(|echo| echo as f64).collect(),
            |times| times.as_slice().to_vec(),
        );
        let (radians, count) = (
            Output::in_memory(&self.shape()),
            self.layout.volumes() * self.inputs.len() / self.echoes,
        );
        let (mut hertz, mut residues, mut valid, mut solving) = (Vec::new(), 0, 0, Duration::ZERO);
        for series in 0..count {
            let mut read = (0..self.echoes)
                .map(|echo| self.read(self.place(series, echo), isa))
                .collect::<Result<Vec<_>, _>>()?;
            let started = Instant::now();
            if options.auto_mask {
                let kept = automatic_mask(
                    &Volume {
                        shape,
                        phase: &read[0].0,
                        magnitude: read[0].1.as_deref(),
                        wrap_around,
                    },
                    isa,
                );
                for (turns, _) in &mut read {
                    turns
                        .iter_mut()
                        .zip(&kept)
                        .for_each(|(turns, &kept)| *turns = if kept { *turns } else { f32::NAN });
                }
            }
            let echoes =
                Vec::from_iter(read.iter().zip(&times).map(|((phase, magnitude), &time)| Echo {
                    volume: Volume { shape, phase, magnitude: magnitude.as_deref(), wrap_around },
                    time,
                }));
            let solutions = unwrap_echoes(&echoes, backend, progress.part(series, count))
                .map_err(Error::from)?;
            if options.field_map {
                hertz.extend(
                    field_map(&echoes, &solutions).into_iter().map(|kilohertz| 1e3 * kilohertz),
                );
            }
            solving += started.elapsed();
            for (echo, ((turns, _), solution)) in read.iter().zip(&solutions).enumerate() {
                let (input, volume) = self.place(series, echo);
                let (Input { image, scale, .. }, pixels) =
                    (&self.inputs[input], shape[1] * shape[2]);
                for (depth, solved) in
                    turns.chunks(pixels).zip(solution.cycles.chunks(pixels)).enumerate()
                {
                    let plane = self.layout.plane(volume, depth);
                    let values = scale.radians(image, plane, solved, isa)?.convert(self.dtype())?;
                    radians.write(input * image.stack.planes() + plane, &image.area, values)?;
                }
                residues += solution.residues;
                valid += turns.iter().filter(|turns| !turns.is_nan()).count();
            }
        }
        if valid == 0 {
            return Err(Error::input(
                "every voxel is masked, NaN, nodata or of zero magnitude: check the mask, where 0 means left out",
            ));
        }
        report.compute_seconds = solving.as_secs_f64();
        Ok(self.results(radians, hertz, residues, report))
    }

    fn results(
        &self,
        radians: Output,
        hertz: Vec<f32>,
        residues: usize,
        mut report: Report,
    ) -> Unwrapped {
        let (image, options) = (&self.inputs[0].image, &self.options.volume);
        image.note_scanner_units(&mut report);
        if options.field_map && self.echoes == 1 {
            report.note("the field map is from one echo, so it includes the receiver's own phase");
        }
        report.detail("method", "volume");
        report.detail("residues", residues);
        report.detail("converged", true);
        report.detail("echoes", self.echoes);
        if let Some(times) = &options.echo_times {
            report.detail("echo_times", times.as_slice());
        }
        let metadata = image.result_metadata().with_nodata(f64::NAN);
        let field = options.field_map.then(|| {
            let mut series = self.layout.others();
            series.truncate(series.len().saturating_sub(usize::from(self.inputs.len() == 1)));
            let is_flat = image.stack.shape().len() == 2;
            let shape = [&series[..], &self.volume_shape()[usize::from(is_flat)..]].concat();
            let metadata =
                metadata.for_one_band().with_axes(if shape.len() == 3 { "Z" } else { "" });
            Raster::new(ArrayD::from_shape_vec(shape, hertz).expect("as many"))
                .with_metadata(metadata.with_nodata(f64::NAN).with_unit("Hz"))
        });
        Unwrapped {
            raster: Raster::new(radians.into_samples()).with_metadata(metadata.in_radians()),
            components: None,
            component_count: None,
            field_map: field,
            residues,
            rounds: 0,
            iterations: 0,
            converged: true,
            arithmetic: super::Arithmetic::Float,
            saturated: 0,
            doubtful: Vec::new(),
            report,
        }
    }
}

/// Refuses what only planes have.
fn refuse_others(
    [coherence, estimate]: [bool; 2],
    options: &UnwrapOptions,
    execution: &Execution,
) -> Result<(), Error> {
    let others = [
        (coherence, Message::option("coherence")),
        (estimate, Message::option("estimate")),
        (options.components, Message::option("components")),
        (options.method != Method::Relax, Message::option("method")),
        (options.arithmetic == Some(super::Arithmetic::Fixed), Message::option("arithmetic")),
        (
            matches!(execution.backend, Backend::Cuda | Backend::Rtl),
            Message::setting("backend", execution.backend.to_string()),
        ),
    ];
    match others.into_iter().find(|(is_given, _)| *is_given) {
        Some((_, option)) => Err(Error::input(message!(
            option,
            " is not for volumes: leave it out, or unwrap each plane alone with ",
            [planes]
        ))),
        None => Ok(()),
    }
}
