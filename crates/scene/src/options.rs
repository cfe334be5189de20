use std::path::PathBuf;

use pellicle_raster::{Raster, RawOptions};
use pellicle_runtime::options::{Kind, Options, Setting, Spec, option};
use pellicle_runtime::{Error, Message, Value, choice, message, options};

choice! {
    /// The product to compute from a scene.
    Product {
        /// The reflectance of each band, at the top of the atmosphere unless it is corrected.
        Reflectance = "reflectance",
        /// A picture with three bands as red, green and blue.
        Composite = "composite",
        /// The normalised difference (a - b) / (a + b) of two bands, in which a negative reflectance counts as 0.
        Index = "index",
        /// The temperature from a thermal band, in kelvin.
        Temperature = "temperature",
    }
}

choice! {
    /// A named normalised-difference index.
    #[derive(Default)]
    Index {
        /// The vegetation index, from near infrared and red.
        #[default]
        Ndvi = "ndvi",
        /// McFeeters's index of open water, from green and near infrared.
        Ndwi = "ndwi",
        /// The burn ratio, from near infrared and the longer short-wave infrared band.
        Nbr = "nbr",
    }
}

choice! {
    /// The colours in which a single value is shown, from low to high.
    ColourMap {
        /// Black to white.
        Grey = "grey" | "gray",
        /// Violet through green to yellow.
        Viridis = "viridis",
        /// Red through yellow to green.
        Vegetation = "vegetation",
        /// Brown through white to teal.
        Water = "water",
        /// The hues from blue to red.
        Hue = "hue",
        /// A colour wheel, which repeats outside its range.
        Cyclic = "cyclic",
    }
}

/// An angle of the sun or the sensor, in degrees.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Angle {
    /// One angle for the whole scene.
    Constant(f64),
    /// One plane of angles, which is interpolated. If it and the scene are both georeferenced, that places it.
    /// Otherwise its corner nodes lie on the scene's corner pixels.
    Grid(Box<Raster<'static>>),
}

impl Setting for Angle {
    const KIND: Kind = Kind::Angle;

    fn to_value(&self) -> Value {
        match self {
            Self::Constant(degrees) => Value::Number(*degrees),
            Self::Grid(_) => Value::Bool(true),
        }
    }

    fn from_value(value: Value) -> Result<Self, Error> {
        if let Some(degrees) = value.number().or_else(|| value.to_string().parse().ok()) {
            return Ok(Self::Constant(degrees));
        }
        Ok(Self::Grid(pellicle_raster::read(PathBuf::from_value(value)?)?.into()))
    }
}

options! {
    /// Options that supply or override a scene's metadata. Start from the default and set what you need.
    #[derive(Clone, Debug)]
    pub struct SceneOptions: Default {
        /// The sensor: landsat1 to landsat5, landsat7 to landsat9, mss, sentinel2, or a TOML file that
        /// describes one. By default it comes from the metadata.
        pub sensor: Option<PathBuf> = None => scene().shown_as("NAME|F.toml"),
        /// The bands of a multiband image in order, by the sensor's names or by their roles, such as B2,B3,B4,B8
        /// or red,nir.
        pub band_names: Vec<String> = Vec::new() => scene(),
        /// The scale in value = (count + offset) x scale. By default it comes from the metadata.
        pub scale: Option<f64> = None => scene().range(1e-12, 1e12),
        /// The offset in counts, which is -1000 for Sentinel-2 from processing baseline 04.00. The pairs that the
        /// USGS and ESA publish, such as a scale of 2.75e-5 with an offset of -0.2, are understood too. By default
        /// it comes from the metadata.
        pub offset: Option<f64> = None => scene().range(-1e12, 1e12),
        /// The count that means no data. It replaces the one that the files name.
        pub nodata: Option<f64> = None => scene().shown_as("COUNT"),
        /// An image that covers the scene, and is 0 or nodata where the result is to have no value.
        pub mask: Option<PathBuf> = None => scene().shown_as("F"),
        /// Such an image in memory.
        pub mask_raster: Option<Raster<'static>> = None => { skip },
        /// Leaves out clouds, cirrus and their shadows, by Landsat's QA_PIXEL or Sentinel-2's SCL.
        pub mask_clouds: bool = false => scene(),
        /// The date of the scene, which gives the distance of the sun.
        pub date: Option<String> = None => scene().shown_as("YYYY-MM-DD"),
        /// The sun's angle from the vertical in degrees, or an image that is a coarse grid of such angles. By
        /// default it comes from the metadata.
        pub sun_zenith: Option<Angle> = None => scene(),
        /// The sun's azimuth in degrees clockwise from north, or a grid. By default it comes from the metadata.
        pub sun_azimuth: Option<Angle> = None => scene(),
        /// The sensor's angle from the vertical as seen from the ground, or a grid. By default it comes from a
        /// Sentinel-2 product, and is otherwise 0.
        pub view_zenith: Option<Angle> = None => scene(),
        /// The sensor's azimuth as seen from the ground, or a grid.
        pub view_azimuth: Option<Angle> = None => scene(),
        /// The air pressure at the ground in hPa, for the Rayleigh correction. By default it is 1013.25.
        pub pressure: Option<f64> = None => scene().shown_as("HPA").range(200.0, 1100.0),
        /// The layout of raw files.
        pub raw: RawOptions = RawOptions::default() => { group },
    }
}

impl SceneOptions {
    /// Whether it says what a product's own metadata would.
    pub(crate) fn calibrates(&self) -> bool {
        self.scale.is_some() || self.offset.is_some() || !self.band_names.is_empty()
    }
}

fn scene() -> Spec {
    option().under("About the scene")
}

options! {
    /// Which product to make of a scene. Start from [`new`](Self::new) and set what you need. A band is given by
    /// its name, such as `4` or `B8A`, or by its role, such as `red`.
    #[derive(Clone, Debug)]
    pub struct SpectralOptions {
        /// What is made.
        pub product: Product = Product::Reflectance => option(),
        /// The normalised difference to compute: of vegetation, of open water, or of burns.
        pub index: Index = Index::Ndvi => of_index().conflicts_with("bands"),
        /// The bands to use, by name or by role. Reflectance takes any number, and by default all that are neither
        /// thermal nor panchromatic. A composite takes red, green and blue, and by default natural colour. An index
        /// takes A and B of (A - B) / (A + B). Temperature takes one, and by default the first thermal band.
        pub bands: Vec<String> = Vec::new() => option(),
        /// The band that the index takes for green. By default it is the sensor's.
        pub green: Option<String> = None => of_index().shown_as("B"),
        /// The band that the index takes for red. By default it is the sensor's.
        pub red: Option<String> = None => of_index().shown_as("B"),
        /// The band that the index takes for near infrared. By default it is the sensor's.
        pub nir: Option<String> = None => of_index().shown_as("B"),
        /// The band that the index takes for short-wave infrared. By default it is the sensor's.
        pub swir: Option<String> = None => of_index().shown_as("B"),
        /// Corrects for Rayleigh scattering and for absorption by ozone.
        pub rayleigh: bool = false => option().only_if("product", &["reflectance", "composite", "index"]),
        /// Gives colours instead of values. An output whose name ends in .png always gets colours.
        pub picture: bool = false => of_one_value(),
        /// The colour map of a picture. By default it is one that suits the product.
        pub colour_map: Option<ColourMap> = None => of_one_value().shown_as("MAP"),
        /// The percentiles that become the first shade and the last. By default they are 2,98 in a composite, and
        /// otherwise 0.5,99.5.
        pub stretch: Option<[f64; 2]> = None => tone().shown_as("LOW,HIGH"),
        /// The values that become the first shade and the last, instead of percentiles. For an index they are -1,1
        /// by default.
        pub range: Option<[f64; 2]> = None => tone().shown_as("LOW,HIGH").conflicts_with("stretch"),
        /// Multiplies the stretched levels. A composite may have one gain for each of red, green and blue.
        pub gain: [f64; 3] = [1.0; 3] => tone().kind(Kind::Gains).range(0.001, 1000.0),
        /// A gamma over 1 brightens the shadows.
        pub gamma: f64 = 1.0 => tone().range(0.2, 5.0),
    }
}

fn of_index() -> Spec {
    option().only_if("product", &["index"])
}

fn tone() -> Spec {
    option().under("Pictures")
}

fn of_one_value() -> Spec {
    tone().only_if("product", &["reflectance", "index", "temperature"])
}

impl SpectralOptions {
    /// Creates options for a product, with no Rayleigh correction, and a gain and a gamma of 1.
    pub fn new(product: Product) -> Self {
        Self { product, ..Self::defaults() }
    }

    pub(crate) fn is_picture(&self) -> bool {
        self.picture || self.product == Product::Composite
    }

    /// Checks that no picture option is set unless a picture will be made. `has_preview` says that a preview will be
    /// made in any case.
    ///
    /// # Errors
    /// A picture option is set, and would have no effect.
    pub fn check_picture(&self, has_preview: bool) -> Result<(), Error> {
        // The preview of several bands is a composite too.
        let shows_several =
            self.product == Product::Reflectance && has_preview && self.bands.len() != 1;
        if self.product == Product::Composite || shows_several {
            return Ok(());
        }
        if self.gain != [self.gain[0]; 3] {
            return Err(Error::input("three gains are for a composite: give one"));
        }
        let given = [
            ("colour_map", self.colour_map.is_some()),
            ("range", self.range.is_some()),
            ("stretch", self.stretch.is_some()),
            ("gain", self.gain != [1.0; 3]),
            ("gamma", self.gamma != 1.0),
        ];
        match given.into_iter().find(|&(_, is_given)| is_given && !self.picture && !has_preview) {
            Some((name, _)) => Err(Error::input(message!(
                Message::option(name),
                " is for a picture: leave it out, or add ",
                [picture = true]
            ))),
            None => Ok(()),
        }
    }

    /// Only the ranges, since a preview and the viewer change the product and keep the other options.
    pub(crate) fn check(&self) -> Result<(), Error> {
        self.validate_ranges()?;
        for (name, ends, allowed) in
            [("range", self.range, -1e30..=1e30), ("stretch", self.stretch, 0.0..=100.0)]
        {
            if let Some([low, high]) = ends
                && !(low < high && allowed.contains(&low) && allowed.contains(&high))
            {
                let (min, max) = allowed.into_inner();
                return Err(Error::input(message!(
                    Message::setting(name, [low, high]),
                    " is not a valid range: give the lower end first, from {min:?} to {max:?}"
                )));
            }
        }
        Ok(())
    }
}
