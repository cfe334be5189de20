use std::path::PathBuf;

use crate::choice::choice;
use crate::error::within;
use crate::{Error, Raster, RawOptions};

choice! {
    /// What is made of a scene.
    Product {
        /// Of each band, at the top of the atmosphere unless it is corrected.
        Reflectance = "reflectance",
        /// A picture with three bands as red, green and blue.
        Composite = "composite",
        /// (a - b) / (a + b) of two bands, in which a negative reflectance counts as 0.
        Index = "index",
        /// Of a thermal band, in kelvin.
        Temperature = "temperature",
    }
}

choice! {
    /// A normalised difference.
    #[derive(Default)]
    Index {
        /// Vegetation: near infrared and red.
        #[default]
        Ndvi = "ndvi",
        /// Open water, after McFeeters: green and near infrared.
        Ndwi = "ndwi",
        /// Burns: near infrared and the longer short-wave infrared.
        Nbr = "nbr",
    }
}

choice! {
    /// The colours of one value, from low to high.
    ColourMap {
        /// Black to white.
        Grey = "grey",
        /// Violet through green to yellow.
        Viridis = "viridis",
        /// Red through yellow to green.
        Vegetation = "vegetation",
        /// Brown through white to teal.
        Water = "water",
        /// The hues from blue to red.
        Hue = "hue",
        /// A colour wheel, which comes round again past its range.
        Cyclic = "cyclic",
    }
}

/// In degrees.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Angle {
    /// The same over the scene.
    Constant(f64),
    /// One plane, which is interpolated. If it and the scene are georeferenced, it lies where that
    /// says; otherwise its corner nodes lie on the scene's corner pixels.
    Grid(Box<Raster<'static>>),
}

/// What a scene's files do not say, or say wrongly. Start from the default and set what you need.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct SceneOptions {
    /// `landsat4`, `landsat5`, `landsat7`, `landsat8`, `landsat9`, `mss`, `sentinel2`, or a TOML file.
    pub sensor: Option<PathBuf>,
    /// Of a multiband image, in order: the sensor's names, or roles such as `red`.
    pub band_names: Vec<String>,
    /// A value is (count + offset) x scale.
    pub scale: Option<f64>,
    /// In counts, or as the USGS or ESA publishes it with its scale. It takes the place of the metadata's.
    pub offset: Option<f64>,
    /// It takes the place of the files' own.
    pub nodata: Option<f64>,
    /// As `2015-12-05`, for the distance of the sun.
    pub date: Option<String>,
    /// From the vertical.
    pub sun_zenith: Option<Angle>,
    /// Clockwise from north.
    pub sun_azimuth: Option<Angle>,
    /// Of the sensor, seen from the ground; 0 by default.
    pub view_zenith: Option<Angle>,
    /// Likewise.
    pub view_azimuth: Option<Angle>,
    /// At the ground, in hPa; 1013.25 by default.
    pub pressure: Option<f64>,
    /// For raw files.
    pub raw: RawOptions,
}

impl SceneOptions {
    pub(crate) fn check(&self) -> Result<(), Error> {
        self.scale.map_or(Ok(()), |scale| within("scale", scale, 1e-12..=1e12))?;
        self.offset.map_or(Ok(()), |offset| within("offset", offset, -1e12..=1e12))?;
        self.pressure.map_or(Ok(()), |pressure| within("pressure", pressure, 200.0..=1100.0))
    }
}

/// Start from [`new`](Self::new) and set what you need. A band is given by its name, such as `4` or
/// `B8A`, or by its role, such as `red`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SpectralOptions {
    /// What is made.
    pub product: Product,
    /// By default: all reflective bands; natural colour; those of the index; the first thermal one.
    pub bands: Vec<String>,
    /// Which, unless two `bands` are given.
    pub index: Index,
    /// The band that an index takes for green.
    pub green: Option<String>,
    /// For red.
    pub red: Option<String>,
    /// For near infrared.
    pub nir: Option<String>,
    /// For short-wave infrared.
    pub swir: Option<String>,
    /// Removes what molecules scatter and ozone absorbs.
    pub rayleigh: bool,
    /// Gives colours in place of one value a pixel. A composite always does.
    pub picture: bool,
    /// By default one that suits the product.
    pub colour_map: Option<ColourMap>,
    /// The values of the first shade and the last.
    pub range: Option<[f64; 2]>,
    /// The percentiles of each value that are its `range`, if that is not given. By default 2 and 98 for
    /// a composite, and otherwise 0.5 and 99.5; but an index runs from -1 to 1.
    pub stretch: Option<[f64; 2]>,
    /// Multiplies the stretched levels of red, green and blue.
    pub gain: [f64; 3],
    /// Over 1, it brightens the shadows.
    pub gamma: f64,
}

impl SpectralOptions {
    /// With no correction, and a gain and a gamma of 1.
    pub fn new(product: Product) -> Self {
        Self {
            product,
            bands: Vec::new(),
            index: Index::default(),
            green: None,
            red: None,
            nir: None,
            swir: None,
            rayleigh: false,
            picture: false,
            colour_map: None,
            range: None,
            stretch: None,
            gain: [1.0; 3],
            gamma: 1.0,
        }
    }

    pub(crate) fn is_picture(&self) -> bool {
        self.picture || self.product == Product::Composite
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        self.gain.iter().try_for_each(|&gain| within("gain", gain, 0.001..=1000.0))?;
        within("gamma", self.gamma, 0.2..=5.0)?;
        for (name, pair, most) in
            [("range", self.range, -1e30..=1e30), ("stretch", self.stretch, 0.0..=100.0)]
        {
            if let Some([low, high]) = pair
                && !(low < high && most.contains(&low) && most.contains(&high))
            {
                let (least, most) = most.into_inner();
                return Err(Error::input(format!(
                    "--{name} {low},{high} is no range: give the lower end first, from {least:?} to {most:?}"
                )));
            }
        }
        Ok(())
    }
}
