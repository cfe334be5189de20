//! The options that say what a scene's files do not.

use std::path::{Path, PathBuf};

use clap::Args;
use pellicle::spectral::{Angle, SceneOptions};

use crate::console::Failure;
use crate::job::RawArguments;

pub const HEADING: &str = "About the scene";

#[derive(Args)]
#[command(next_help_heading = HEADING)]
pub struct SceneArguments {
    /// landsat4, landsat5, landsat7, landsat8, landsat9, mss, sentinel2, or a TOML file [default: what the files say]
    #[arg(long, value_name = "NAME|F.toml")]
    sensor: Option<PathBuf>,
    /// Which bands a multiband image has, in order, such as B2,B3,B4,B8 or red,nir
    #[arg(long, value_name = "B,B,..", value_delimiter = ',')]
    band_names: Vec<String>,
    /// A value is (count + offset) x scale
    #[arg(long)]
    scale: Option<f64>,
    /// In counts: -1000 for Sentinel-2 from processing baseline 04.00. The USGS's published pairs, such as --scale 2.75e-5 --offset -0.2, are understood too [default: the metadata's]
    #[arg(long, allow_hyphen_values = true)]
    offset: Option<f64>,
    /// The count that means no data [default: the file's]
    #[arg(long, value_name = "COUNT", allow_hyphen_values = true)]
    nodata: Option<f64>,
    /// Of the scene, for the distance of the sun
    #[arg(long, value_name = "YYYY-MM-DD")]
    date: Option<String>,
    /// Degrees from the vertical, or an image that is a coarse grid of them [default: the MTL's]
    #[arg(long, value_name = "DEG|GRID")]
    sun_zenith: Option<PathBuf>,
    /// Degrees clockwise from north, or a grid [default: the MTL's]
    #[arg(long, value_name = "DEG|GRID")]
    sun_azimuth: Option<PathBuf>,
    /// Of the sensor, seen from the ground [default: 0]
    #[arg(long, value_name = "DEG|GRID")]
    view_zenith: Option<PathBuf>,
    /// Of the sensor, seen from the ground
    #[arg(long, value_name = "DEG|GRID")]
    view_azimuth: Option<PathBuf>,
    /// At the ground, for the Rayleigh correction [default: 1013.25]
    #[arg(long, value_name = "HPA")]
    pressure: Option<f64>,
    #[command(flatten)]
    raw: RawArguments,
}

impl SceneArguments {
    pub fn options(&self) -> Result<SceneOptions, Failure> {
        let mut options = SceneOptions::default();
        (options.sensor, options.band_names) = (self.sensor.clone(), self.band_names.clone());
        (options.scale, options.offset, options.nodata) = (self.scale, self.offset, self.nodata);
        (options.date, options.pressure, options.raw) =
            (self.date.clone(), self.pressure, self.raw.options());
        let angle = |given: Option<&Path>| {
            let Some(given) = given else { return Ok(None) };
            Ok::<_, Failure>(Some(match given.to_str().and_then(|text| text.parse().ok()) {
                Some(degrees) => Angle::Constant(degrees),
                None => Angle::Grid(pellicle::read(given)?.into()),
            }))
        };
        let [a, b, c, d] = self.angles().map(angle);
        (options.sun_zenith, options.sun_azimuth, options.view_zenith, options.view_azimuth) =
            (a?, b?, c?, d?);
        Ok(options)
    }

    fn angles(&self) -> [Option<&Path>; 4] {
        [&self.sun_zenith, &self.sun_azimuth, &self.view_zenith, &self.view_azimuth]
            .map(Option::as_deref)
    }

    /// Those that may be files.
    pub fn inputs(&self) -> impl Iterator<Item = &Path> {
        self.angles().into_iter().chain([self.sensor.as_deref()]).flatten()
    }
}
