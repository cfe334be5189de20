use pellicle_runtime::options::{Kind, Setting, input, option, output};
use pellicle_runtime::{Value, choice, options};

use crate::{Error, Raster};

const MAX_ECHOES: usize = 64;

choice! {
    /// Some of a volume's axes. Its planes lie along z, its rows along y and its columns along x.
    Axes {
        /// The columns.
        X = "x",
        /// The rows.
        Y = "y",
        /// The planes.
        Z = "z",
        /// The columns and the rows.
        Xy = "xy",
        /// The columns and the planes.
        Xz = "xz",
        /// The rows and the planes.
        Yz = "yz",
        /// All three.
        Xyz = "xyz",
    }
}

/// The time of each echo, in milliseconds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct EchoTimes {
    times: [f64; MAX_ECHOES],
    count: usize,
}

impl EchoTimes {
    /// # Errors
    /// There are none or over 64, they do not rise, or they are so small that they must be seconds.
    pub fn new(milliseconds: &[f64]) -> Result<Self, Error> {
        let (mut times, count) = ([0.0; MAX_ECHOES], milliseconds.len());
        if !(1..=MAX_ECHOES).contains(&count) {
            return Err(Error::input(format!("give 1 to {MAX_ECHOES} echo times")));
        }
        if !(milliseconds[0] > 0.0
            && milliseconds.is_sorted_by(|a, b| a < b)
            && milliseconds[count - 1].is_finite())
        {
            return Err(Error::input(
                "give echo times that are above 0, and that rise from echo to echo",
            ));
        }
        if milliseconds[count - 1] < 0.2 {
            return Err(Error::input("these echo times look like seconds: give milliseconds"));
        }
        times[..count].copy_from_slice(milliseconds);
        Ok(Self { times, count })
    }

    /// In milliseconds.
    pub fn as_slice(&self) -> &[f64] {
        &self.times[..self.count]
    }
}

impl Setting for EchoTimes {
    const KIND: Kind = Kind::Numbers;

    fn to_value(&self) -> Value {
        Value::List(self.as_slice().iter().map(|&time| time.into()).collect())
    }

    fn from_value(value: Value) -> Result<Self, Error> {
        Self::new(&Vec::from_iter(value.items().iter().filter_map(Value::number)))
    }
}

options! {
    /// The options of unwrapping in three dimensions. Each but `planes` implies `volume`.
    #[derive(Clone, Copy, Debug)]
    pub struct VolumeOptions<'a>: Default {
        /// Unwrap a stack in three dimensions. A fourth axis holds echoes. This is the default for NIfTI.
        pub volume: bool = false => option().conflicts_with("planes"),
        /// Unwrap plane by plane, even in NIfTI.
        pub planes: bool = false => option(),
        /// The magnitude of a volume, for each echo or for all. Weak voxels are unwrapped last, and those of 0 are
        /// left out.
        pub magnitude: Option<&'a Raster<'a>> = None => input().conflicts_with("planes"),
        /// Leave out the noise around the object in a volume, which is found from the phase and any magnitude.
        pub auto_mask: bool = false => option().conflicts_with("planes"),
        /// The time of each echo in milliseconds, as in 3,6,9. By default they are those of BIDS's JSON files, or else
        /// evenly spaced.
        pub echo_times: Option<EchoTimes> = None => option().shown_as("T,T,..").conflicts_with("planes"),
        /// The field map of a volume, in hertz. It needs the echo times.
        pub field_map: bool = false => output().conflicts_with("planes"),
        /// The axes of a volume whose two ends are neighbours.
        pub wrap_around: Option<Axes> = None => option().shown_as("AXES").conflicts_with("planes"),
    }
}
