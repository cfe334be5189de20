//! A scene: its bands, their files, and what their counts mean.

mod file;
mod items;
mod landsat;
mod mtl;
mod multiband;
mod naming;
mod open;
mod package;
mod probe;
mod published;
mod radiance;
mod safe;
mod scaling;
mod stacked;

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use pellicle_runtime::{Error, ErrorKind, Message, message};
use pellicle_spectral::{Atmosphere, Channel, SEA_LEVEL, SignalKind, optical_depth};

use self::file::File;
use self::probe::{Probe, share};
use crate::image::Image;
use crate::mask::Mask;
use crate::sensor::{Role, SensorBand};
use crate::{Angle, Product, SceneOptions, SpectralOptions};

/// The item by which our products say that they are calibrated, so that none is so twice.
pub const CALIBRATION: &str = "PELLICLE_CALIBRATION";
/// Its text, if the air's part has been removed.
pub const CORRECTED: &str = "corrected";

/// Bands of one place and time. Their files are read by windows, as products need them.
pub struct Scene<'a> {
    /// The bands, in the order of the files and their planes.
    pub bands: Vec<Band>,
    /// The sensor's bands that the image has, but in planes that depend on how it was stacked.
    pub unplaced: Vec<SensorBand>,
    files: Vec<File<'a>>,
    /// The other files that it is read from: a product's listing or archive, or the bands that are stacked.
    sources: Vec<PathBuf>,
    /// Whether a product's own metadata describes it.
    pub is_product: bool,
    /// Its quality band.
    clouds: Option<Mask>,
    /// Those that the options ask for.
    pub(crate) masks: Vec<Mask>,
    /// The sensor's name, if it is known.
    pub sensor: Option<String>,
    /// Its reflectance is that of the ground already.
    pub is_corrected: bool,
    /// Nothing says so, but it has the bands of such a product.
    seems_corrected: bool,
    /// The options, completed from the files' metadata.
    pub options: SceneOptions,
    pub(crate) notes: Vec<Message>,
    pub(crate) warnings: Vec<Message>,
}

/// One band of a scene.
pub struct Band {
    /// What the sensor or the file says of it.
    pub about: SensorBand,
    /// The number of its file among the scene's.
    pub file: usize,
    /// Its plane in that file.
    pub plane: usize,
    /// It is none of the sensor's: a mask, say.
    pub is_extra: bool,
    /// The calibration, or why there is none.
    calibration: Result<Calibration, Message>,
    atmosphere: OnceLock<Arc<Atmosphere>>,
}

struct Calibration {
    gain: f64,
    zero: f64,
    signal_kind: SignalKind,
    fill: Option<f64>,
    unit: Unit,
    ambiguity: Option<Ambiguity>,
}

/// A value that a calibration needs but that nothing states. It does not affect a picture that is stretched between
/// percentiles.
struct Ambiguity {
    /// The cause and the remedy.
    why: Message,
    /// It multiplies all bands alike, so an index is the same too.
    is_common_factor: bool,
}

/// What the calibrated values of a band are.
#[derive(Clone, Copy, PartialEq)]
pub enum Unit {
    /// Reflectance, or kelvin.
    Known,
    /// Floats with no stated calibration.
    Presumed,
    /// Integers with no stated calibration.
    Counts,
}

impl Calibration {
    /// For a signal of `gain count + bias`.
    fn new(gain: f64, bias: f64, signal_kind: SignalKind, fill: Option<f64>) -> Self {
        // 2e-5 and -0.1 mean 5000 exactly, and the quotient misses that by a rounding.
        let zero = (-bias / gain * 1e9).round() / 1e9;
        Self { gain, zero, signal_kind, fill, unit: Unit::Known, ambiguity: None }
    }
}

impl Band {
    fn new(
        about: SensorBand,
        (file, plane): (usize, usize),
        calibration: Result<Calibration, Message>,
    ) -> Self {
        Self { about, file, plane, is_extra: false, calibration, atmosphere: OnceLock::new() }
    }

    /// Such as `4` or `B8A`.
    pub fn name(&self) -> &str {
        &self.about.name
    }

    /// Such as `B4 red`. As a band's name in a file, it tells us both again.
    pub fn label(&self) -> String {
        match self.about.role.filter(|_| Role::named(self.name()).is_none()) {
            Some(role) => format!("{} {}", self.name(), role.name()),
            None => self.name().into(),
        }
    }

    /// Whether a product takes it without being asked to.
    pub fn is_usual(&self) -> bool {
        !self.is_extra && !matches!(self.about.role, Some(Role::Thermal | Role::Pan))
    }

    /// What its values are.
    pub fn unit(&self) -> Unit {
        self.calibration.as_ref().map_or(Unit::Known, |calibration| calibration.unit)
    }

    fn ambiguity(&self) -> Option<&Ambiguity> {
        self.calibration.as_ref().ok()?.ambiguity.as_ref()
    }

    /// What keeps its counts from becoming values, with the remedy.
    pub fn why_uncalibrated(&self) -> Option<&Message> {
        self.ambiguity().map(|ambiguity| &ambiguity.why)
    }
}

impl<'a> Scene<'a> {
    /// The name of each band.
    pub fn bands(&self) -> impl Iterator<Item = &str> {
        self.bands.iter().map(Band::name)
    }

    /// The name of the sensor, if it is known.
    pub fn sensor(&self) -> Option<&str> {
        self.sensor.as_deref()
    }

    /// The files that make it up.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.files.iter().filter_map(File::path).chain(self.sources.iter().map(PathBuf::as_path))
    }

    /// Whether the file of a band is not there.
    pub fn is_missing(&self, band: usize) -> bool {
        self.files[self.bands[band].file].is_missing()
    }

    /// The file of a band, or why it cannot be opened.
    pub fn source_of(&self, band: usize) -> Result<&Image<'a>, Error> {
        let band = &self.bands[band];
        self.files[band.file]
            .image()
            .map_err(|why| Error::new(ErrorKind::File, message!("band ", band.name(), ": ", why)))
    }

    pub(crate) fn source_of_mask(&self, mask: Mask) -> Result<&Image<'a>, Error> {
        self.files[mask.file]
            .image()
            .map_err(|why| Error::new(ErrorKind::File, message!("the mask: ", why)))
    }

    /// Whether a mask hides some pixels of all its bands.
    pub fn is_masked(&self) -> bool {
        !self.masks.is_empty()
    }

    /// The two counts that stand for a missing sample of a band, or NaN.
    pub fn fills(&self, band: usize) -> Result<[f32; 2], Error> {
        let own = &self.bands[band];
        let fill = own.calibration.as_ref().ok().and_then(|calibration| calibration.fill);
        Ok([fill, self.source_of(band)?.fill(own.plane)]
            .map(|count| count.map_or(f32::NAN, |count| count as f32)))
    }

    /// The first of these bands' files that has the smallest pixels.
    pub fn finest(&self, bands: &[usize]) -> Result<&Image<'a>, Error> {
        let sources =
            bands.iter().map(|&band| self.source_of(band)).collect::<Result<Vec<_>, _>>()?;
        let finest = sources
            .into_iter()
            .reduce(|best, next| if 2 * next.size.1 > 3 * best.size.1 { next } else { best });
        Ok(finest.expect("a product has a band"))
    }

    /// The channels of a product. A band whose calibration is ambiguous gives its counts, unless that would change the
    /// product.
    pub fn channels(
        &self,
        bands: &[usize],
        options: &SpectralOptions,
    ) -> Result<Vec<Channel>, Error> {
        let is_index = options.product == Product::Index;
        let sun_varies = matches!(self.options.sun_zenith, Some(Angle::Grid(_)));
        let channel = |&band: &usize| {
            let channel = self.channel(band, options.rayleigh)?;
            let Some(ambiguity) = self.bands[band].ambiguity() else { return Ok(channel) };
            let needs_sun = channel.signal_kind == SignalKind::Sunlit && sun_varies;
            if !options.rayleigh && is_index && ambiguity.is_common_factor {
                Ok(channel)
            } else if options.rayleigh || is_index || needs_sun {
                Err(Error::input(ambiguity.why.clone()))
            } else {
                Ok(Channel { gain: 1.0, zero: 0.0, signal_kind: SignalKind::Linear, ..channel })
            }
        };
        bands.iter().map(channel).collect()
    }

    /// Whether bands are a signed quantity, such as decibels: nothing calls them reflectance, and
    /// each is mostly below -1, as no reflectance is.
    pub fn are_signed(&self, bands: &[usize]) -> Result<bool, Error> {
        let is_unknown = |&band: &usize| {
            self.bands[band].about.role.is_none() && self.bands[band].unit() != Unit::Counts
        };
        if self.sensor.is_some() || !bands.iter().all(is_unknown) {
            return Ok(false);
        }
        for &band in bands {
            let Channel { gain, zero, .. } = self.channel(band, false)?;
            let plane = self.bands[band].plane;
            let probe = Probe::new(self.source_of(band)?, &[plane])?;
            // Far lower values are a fill that no tag declares.
            let values = probe.counts(None).map(|count| gain * (count - zero));
            let below = share(values.filter(|&value| value > -999.0), |value| value < -1.0);
            if below.is_none_or(|share| share <= 0.5) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// The error for a product that needs a band whose plane is not known.
    pub fn unknown_order(&self) -> Error {
        let names: Vec<_> = self.unplaced.iter().map(|band| band.name.as_str()).collect();
        Error::input(message!(
            "the image does not name its bands, and stacks of ",
            self.sensor().unwrap_or_default().to_string(),
            " have ",
            names.join(", "),
            " in different orders: give ",
            [band_names],
            ", with all bands in the image's order"
        ))
    }

    /// How a band's counts become values, with the Rayleigh correction if `is_corrected`.
    pub fn channel(&self, index: usize, is_corrected: bool) -> Result<Channel, Error> {
        let band = &self.bands[index];
        let blame = |why: Message| Error::input(message!("band ", band.name(), ": ", why));
        let &Calibration { gain, zero, signal_kind, .. } =
            band.calibration.as_ref().map_err(|why| blame(why.clone()))?;
        let fills = self.fills(index)?;
        let atmosphere = (is_corrected && !band.about.is_thermal())
            .then(|| self.atmosphere(band).map_err(blame));
        Ok(Channel { gain, zero, fills, signal_kind, atmosphere: atmosphere.transpose()? })
    }

    fn atmosphere(&self, band: &Band) -> Result<Arc<Atmosphere>, Message> {
        if self.is_corrected {
            return Err(message!(
                "this is a Level 2 product or a result of ",
                [rayleigh],
                ", and so is corrected already: leave out ",
                [rayleigh]
            ));
        }
        if self.seems_corrected {
            return Err(message!(
                "these are the twelve bands of Level 2A, which is corrected already: leave out ",
                [rayleigh],
                "; or if it is Level 1C, keep B10 in the stack or give the file the item \
                 PROCESSING_LEVEL=Level-1C"
            ));
        }
        if band.about.wavelength.is_none() && !self.unplaced.is_empty() {
            return Err(message!(
                [rayleigh],
                " needs its wavelength, and the image does not name it: give ",
                [band_names]
            ));
        }
        let tau =
            (band.about.tau_r.or(band.about.wavelength.map(optical_depth))).ok_or(message!(
                [rayleigh],
                " needs its wavelength: give a ",
                [sensor],
                " that has it, or its tau_r"
            ))?;
        if band.unit() == Unit::Counts {
            return Err(message!(
                [rayleigh],
                " needs reflectance, and these are counts: give ",
                [scale],
                ", or a ",
                [sensor],
                " with gains"
            ));
        }
        let share = self.options.pressure.map_or(1.0, |pressure| pressure / SEA_LEVEL);
        Ok(band
            .atmosphere
            .get_or_init(|| Atmosphere::new(share * tau, band.about.tau_g.unwrap_or(0.0)).into())
            .clone())
    }
}

impl fmt::Debug for Scene<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let bands = Vec::from_iter(self.bands());
        out.debug_struct("Scene")
            .field("sensor", &self.sensor)
            .field("bands", &bands)
            .finish_non_exhaustive()
    }
}
