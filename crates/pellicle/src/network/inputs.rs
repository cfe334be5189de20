//! Checks that the inputs lie on one grid, and reads a pair from them.

use std::f32::consts::TAU;
use std::ops::Range;

use pellicle_raster::Source;
use pellicle_runtime::turns::wrap;
use pellicle_runtime::{Isa, message};
use pellicle_unwrap::MAX_SIDE;
use time::Date;

use super::NetworkOptions;
use super::pairs::Pairs;
use crate::unwrap::Layer;
use crate::unwrap::period::{range, wrapping_range};
use crate::unwrap::plane::Job;
use crate::{Dtype, Error, Metadata};

/// Wrapped phase stays below this many turns, even if it is the difference of two phases.
const MAX_WRAPPED: f32 = 2.001;
const ONE_CYCLE: f32 = 1.001;
/// Grids whose corners are closer than this many pixels are one.
const GRID_TOLERANCE: f64 = 0.1;

/// One input, opened. Its phase is opened again for each use, since a process may not hold thousands of files.
pub struct Opened<'a> {
    pub phase: Source<'a>,
    pub mask: Option<Source<'a>>,
    pub coherence: Option<Source<'a>>,
}

pub type Open<'a> = Box<dyn Fn(usize) -> Result<Opened<'a>, Error> + Send + Sync + 'a>;

pub struct Inputs<'a> {
    open: Open<'a>,
    names: Vec<String>,
    pub options: NetworkOptions<'a>,
    pub isa: Isa,
    pub pairs: Pairs,
    pub size: (usize, usize),
    /// For results, by input.
    pub metadata: Vec<Metadata>,
    pub has_coherence: bool,
    pub wavelength: Option<f64>,
    /// The most memory that decoding one input takes.
    pub decoding_bytes: usize,
}

/// What a pair's values were found to be.
#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// They stay within one cycle.
    Wrapped,
    /// They span a few cycles, and so may be a difference of wrapped phases.
    Unknown,
    Unwrapped,
}

/// Takes rows of radians, and their coherence.
pub type Take<'a> =
    &'a mut dyn FnMut(Range<usize>, Vec<f32>, Option<Vec<f32>>) -> Result<(), Error>;

impl<'a> Inputs<'a> {
    pub fn new(
        names: Vec<String>,
        open: Open<'a>,
        dates_of: impl Fn(usize, &Metadata) -> Vec<Date>,
        options: &NetworkOptions<'a>,
        isa: Isa,
    ) -> Result<Self, Error> {
        let (mut dated, mut metadata, mut wavelength) = (Vec::new(), Vec::<Metadata>::new(), None);
        let (mut size, mut has_coherence, mut decoding_bytes) = ((0, 0), false, 0);
        for (input, name) in names.iter().enumerate() {
            let opened = open(input)?;
            let sources = [Some(&opened.phase), opened.mask.as_ref(), opened.coherence.as_ref()];
            decoding_bytes =
                decoding_bytes.max(sources.into_iter().flatten().map(Source::scratch_bytes).sum());
            let own = opened.phase.metadata().clone();
            let job = job_of(opened, options, isa).map_err(about(name))?;
            dated.push((name.clone(), dates_of(input, &own)));
            if input == 0 {
                (size, has_coherence) = (job.image.size(), job.coherence.is_some());
            }
            let difference =
                grid_difference((job.image.size(), &own), (size, metadata.first().unwrap_or(&own)));
            if let Some(difference) = difference {
                return Err(Error::input(format!(
                    "{name} and {} are on different grids, since {difference}: resample or crop them to one",
                    names[0]
                )));
            }
            if job.coherence.is_some() != has_coherence {
                return Err(Error::input(format!(
                    "of {name} and {}, only one has a coherence: give one for each",
                    names[0]
                )));
            }
            if let Some(metres) = own.radar_wavelength().filter(|_| options.wavelength.is_none()) {
                let (first, other) = *wavelength.get_or_insert((metres, name));
                if (metres / first - 1.0).abs() > 0.01 {
                    return Err(Error::input(format!(
                        "{name} has a wavelength of {metres} m, and {other} of {first} m: give the pairs of one radar"
                    )));
                }
            }
            metadata.push(job.image.result_metadata().for_one_band());
        }
        let pairs = Pairs::new(&dated)?;
        if size.0.max(size.1) > MAX_SIDE {
            return Err(Error::input(format!(
                "the pairs are {} x {}, and may have at most {MAX_SIDE} a side: crop them",
                size.0, size.1
            )));
        }
        if options.unwrapped && pairs.inputs[0].1.is_some() {
            return Err(Error::input(message!(
                [unwrapped],
                " is for pairs, and each input has one date: leave it out"
            )));
        }
        let wavelength = options.wavelength.or(wavelength.map(|(metres, _)| metres));
        Ok(Self {
            open,
            names,
            options: *options,
            isa,
            pairs,
            size,
            metadata,
            has_coherence,
            wavelength,
            decoding_bytes,
        })
    }

    /// The input that a message about this pair names.
    pub fn name(&self, pair: usize) -> String {
        match self.pairs.inputs[pair] {
            (input, None) => self.names[input].clone(),
            (first, Some(second)) => {
                format!("the pair of {} and {}", self.names[first], self.names[second])
            }
        }
    }

    pub fn job(&self, input: usize) -> Result<Job<'a>, Error> {
        job_of((self.open)(input)?, &self.options, self.isa)
    }

    /// Passes a pair to `take`, about so many `rows` at a time. It may pass them all a second time.
    pub fn read(&self, pair: usize, rows: usize, take: Take) -> Result<Kind, Error> {
        let (first, second) = self.pairs.inputs[pair];
        let job = self.job(first)?;
        let rows = rows.next_multiple_of(job.image.source().unit()[1]);
        let bands = (0..self.size.0).step_by(rows).map(|top| top..self.size.0.min(top + rows));
        let Some(second) = second else {
            return self.read_pair(&job, &self.names[first], bands, take);
        };
        let second = self.job(second)?;
        for rows in bands {
            let [first, second] = [&job, &second].map(|job| {
                let part = job.cropped(&[rows.clone(), 0..self.size.1]);
                let (turns, coherence) = read_part(&part)?;
                part.phase_scale.check(&turns, &part.image).map(|()| (turns, coherence))
            });
            let ((mut phase, mut coherence), (other, of_other)) = (first?, second?);
            phase.iter_mut().zip(other).for_each(|(own, other)| *own = TAU * wrap(*own - other));
            let both = coherence.iter_mut().flatten().zip(of_other.iter().flatten());
            both.for_each(|(own, other)| *own = (*own * other).sqrt());
            take(rows, phase, coherence)?;
        }
        Ok(Kind::Wrapped)
    }

    fn read_pair(
        &self,
        job: &Job,
        name: &str,
        bands: impl Iterator<Item = Range<usize>> + Clone,
        take: Take,
    ) -> Result<Kind, Error> {
        let (width, is_complex) = (self.size.1, job.image.source().dtype().is_complex());
        let may_be_unwrapped =
            job.image.source().dtype().is_float() && self.options.period.is_none();
        let is_named_unwrapped = name.rsplit('/').next().is_some_and(|file| {
            file.split(|letter: char| !letter.is_alphabetic())
                .any(|word| matches!(&*word.to_lowercase(), "unw" | "unwrap" | "unwrapped"))
        });
        let mut pass = |is_unwrapped: bool| {
            // GAMMA, ROI_PAC and MintPy mark missing phase with 0.
            let is_zero_missing = is_unwrapped || may_be_unwrapped && name.ends_with(".unw\"");
            let mut extremes = [0.0; 2];
            for rows in bands.clone() {
                let part = job.cropped(&[rows.clone(), 0..width]);
                let (mut turns, coherence) = read_part(&part)?;
                let [low, high] = range(&turns);
                extremes = [low.min(extremes[0]), high.max(extremes[1])];
                let is_large = low.abs().max(high.abs()) > MAX_WRAPPED && low <= high
                    || is_named_unwrapped && extremes[1] - extremes[0] > ONE_CYCLE;
                if is_large && may_be_unwrapped && !is_unwrapped {
                    return Ok(None);
                }
                // Degrees, or wrapped phase with a value for fill, are as large as unwrapped phase.
                let wraps = || wrapping_range(&turns, width, [low, high]).is_some();
                if low <= high && !self.options.unwrapped && (!is_unwrapped || wraps()) {
                    part.phase_scale.check(&turns, &part.image)?;
                    if is_unwrapped {
                        return Err(Error::input(message!(
                            "the values wrap in some places, and pass two cycles in others: name a fill value with ",
                            [nodata],
                            ", or give ",
                            [unwrapped]
                        )));
                    }
                }
                if is_zero_missing {
                    turns
                        .iter_mut()
                        .for_each(|turns| *turns = if *turns == 0.0 { f32::NAN } else { *turns });
                }
                if is_complex {
                    turns.iter_mut().for_each(|turns| *turns *= TAU);
                } else {
                    let radians = part.phase_scale.radians(
                        &part.image,
                        0,
                        (&turns, &vec![0; turns.len()]),
                        self.isa,
                    )?;
                    let radians = ndarray::ArrayD::try_from(radians.convert(Dtype::F32)?)?;
                    turns = radians.into_raw_vec_and_offset().0;
                }
                take(rows, turns, coherence)?;
            }
            if extremes == [0.0; 2] {
                return Err(Error::input("every value is 0 or missing: leave this pair out"));
            }
            Ok(Some(match extremes[1] - extremes[0] {
                _ if is_unwrapped => Kind::Unwrapped,
                ..=ONE_CYCLE if !is_zero_missing => Kind::Wrapped,
                _ => Kind::Unknown,
            }))
        };
        if self.options.unwrapped && is_complex {
            return Err(Error::input(message!(
                "complex samples are wrapped: leave out ",
                [unwrapped]
            )));
        }
        match pass(self.options.unwrapped)? {
            Some(kind) => Ok(kind),
            None => Ok(pass(true)?.expect("it takes any size")),
        }
    }
}

/// Puts the name of an input before a message.
pub fn about(name: &str) -> impl Fn(Error) -> Error {
    move |error| match error.kind() {
        crate::ErrorKind::Input => Error::input(message!("{name}: ", error)),
        _ => error,
    }
}

fn read_part(part: &Job) -> Result<(Vec<f32>, Option<Vec<f32>>), Error> {
    let turns = part.read(0)?.turns;
    let coherence = part.coherence.as_ref().map(|layer| layer.coherence(0, &turns).map(Vec::from));
    Ok((turns, coherence.transpose()?))
}

fn job_of<'a>(opened: Opened<'a>, options: &NetworkOptions, isa: Isa) -> Result<Job<'a>, Error> {
    let image = Layer::of_source(opened.phase)?;
    if image.stack.planes() > 1 {
        let planes = image.stack.planes();
        return Err(Error::input(format!(
            "it has {planes} planes: name the band of its phase, as in FILE:2"
        )));
    }
    Job::new(
        image,
        [opened.mask, opened.coherence, None],
        Layer::beside_source,
        &options.for_input(),
        isa,
    )
}

type Placed<'a> = ((usize, usize), &'a Metadata);

fn grid_difference((size, own): Placed, (other_size, other): Placed) -> Option<String> {
    if size != other_size {
        return Some(format!(
            "one is {} x {} and the other {} x {}",
            size.0, size.1, other_size.0, other_size.1
        ));
    }
    if own.is_in_another_system(other) {
        return Some("their coordinate systems differ".into());
    }
    let axes = own.transform()?.into_iter().zip(other.transform()?);
    let shifts = axes.map(|(a, b)| {
        let shift = (a[0] - b[0]).abs()
            + (a[1] - b[1]).abs() * size.1 as f64
            + (a[2] - b[2]).abs() * size.0 as f64;
        shift / a[1].hypot(a[2])
    });
    let shift = shifts.fold(0.0, f64::max);
    (shift > GRID_TOLERANCE).then(|| format!("their corners are up to {shift:.1} pixels apart"))
}
