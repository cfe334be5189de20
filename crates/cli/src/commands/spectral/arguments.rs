use std::path::PathBuf;

use clap::{Args, Subcommand};
use pellicle::Backend;
use pellicle::spectral::{ColourMap, Index, Product, SpectralOptions};

use crate::job::{JobArguments, lacking, one_of};
use crate::scene::SceneArguments;
use crate::values::{ends, gains};

const SENSOR: &str = r#"A sensor is a TOML file, with a [[band]] for each band of the image:

  name = "My sensor"
  fill = 0            # the count that means no data

  [[band]]
  name = "3"
  role = "red"        # coastal, blue, green, red, nir, swir1, swir2, pan, cirrus, thermal
  wavelength = 0.66   # micrometres; or tau_r, the optical depth of the molecules
  gain = 1.044        # radiance = gain x count + bias
  bias = -2.2
  e0 = 1551           # the sun's irradiance; or k1 and k2 for a thermal band
  tau_g = 0.018       # the optical depth of ozone"#;

#[derive(Subcommand)]
#[command(after_long_help = SENSOR)]
pub enum Command {
    /// Reflectance at the top of the atmosphere, or with --rayleigh below the molecules
    Reflectance {
        /// Such as 2,3,4 [default: all but the thermal and the panchromatic]
        #[arg(long, value_name = "B,B,..", value_delimiter = ',')]
        bands: Vec<String>,
        /// Remove what molecules scatter and ozone absorbs
        #[arg(long)]
        rayleigh: bool,
        #[command(flatten)]
        shared: Shared,
        #[command(flatten)]
        colours: Colours,
    },
    /// A picture with three bands as red, green and blue
    Composite {
        /// Such as 5,4,3 [default: natural colour]
        #[arg(long, value_name = "R,G,B", value_delimiter = ',')]
        bands: Vec<String>,
        /// Remove what molecules scatter and ozone absorbs
        #[arg(long)]
        rayleigh: bool,
        #[command(flatten)]
        shared: Shared,
        #[command(flatten)]
        tone: Tone,
    },
    /// NDVI, NDWI, NBR, or the normalised difference of any two bands
    Index {
        /// Of vegetation, open water or burns
        #[arg(long, default_value_t, value_parser = one_of::<Index>(Index::NAMES))]
        index: Index,
        /// Any other: (A - B) / (A + B)
        #[arg(long, value_name = "A,B", value_delimiter = ',', conflicts_with = "index")]
        bands: Vec<String>,
        /// The band for red [default: the sensor's]
        #[arg(long, value_name = "B")]
        red: Option<String>,
        /// For near infrared
        #[arg(long, value_name = "B")]
        nir: Option<String>,
        /// For green
        #[arg(long, value_name = "B")]
        green: Option<String>,
        /// For short-wave infrared
        #[arg(long, value_name = "B")]
        swir: Option<String>,
        /// Remove what molecules scatter and ozone absorbs
        #[arg(long)]
        rayleigh: bool,
        #[command(flatten)]
        shared: Shared,
        #[command(flatten)]
        colours: Colours,
    },
    /// Brightness temperature in kelvin; of a Level 2 product, that of the surface
    Temperature {
        /// [default: the first thermal band]
        #[arg(long, visible_alias = "bands", value_name = "B")]
        band: Option<String>,
        #[command(flatten)]
        shared: Shared,
        #[command(flatten)]
        colours: Colours,
    },
}

#[derive(Args)]
#[command(mut_args(lacking(&[Backend::Rtl])))]
pub struct Shared {
    /// A Landsat MTL file or its folder, or a multiband image such as a GeoTIFF
    #[arg(value_name = "SCENE")]
    pub input: PathBuf,
    #[command(flatten)]
    pub job: JobArguments,
    #[command(flatten)]
    pub scene: SceneArguments,
}

#[derive(Args)]
#[command(next_help_heading = "Pictures")]
pub struct Tone {
    /// The percentiles that become the first shade and the last [default: 2,98 in a composite; else 0.5,99.5]
    #[arg(long, value_name = "LOW,HIGH", value_parser = ends)]
    stretch: Option<[f64; 2]>,
    /// The values that do, in their place [default: -1,1 for an index]
    #[arg(long, value_name = "LOW,HIGH", value_parser = ends, allow_hyphen_values = true, conflicts_with = "stretch")]
    range: Option<[f64; 2]>,
    /// Multiplies the stretched levels; a composite may have three
    #[arg(long, value_name = "G|R,G,B", default_value = "1", value_parser = gains)]
    gain: [f64; 3],
    /// Over 1, it brightens the shadows
    #[arg(long, default_value_t = 1.0)]
    gamma: f64,
}

#[derive(Args)]
#[command(next_help_heading = "Pictures")]
pub struct Colours {
    /// Write colours in place of values, as an OUT that ends in .png does
    #[arg(long)]
    picture: bool,
    /// [default: one that suits the product]
    #[arg(long, aliases = ["colormap", "color-map"], value_name = "MAP", value_parser = one_of::<ColourMap>(ColourMap::NAMES))]
    colour_map: Option<ColourMap>,
    #[command(flatten)]
    tone: Tone,
}

impl Tone {
    fn options(&self, product: Product) -> SpectralOptions {
        let mut options = SpectralOptions::new(product);
        (options.stretch, options.range) = (self.stretch, self.range);
        (options.gain, options.gamma) = (self.gain, self.gamma);
        options
    }
}

impl Colours {
    fn options(&self, product: Product) -> SpectralOptions {
        let mut options = self.tone.options(product);
        (options.picture, options.colour_map) = (self.picture, self.colour_map);
        options
    }
}

impl Command {
    pub fn split(self) -> (SpectralOptions, Shared) {
        match self {
            Self::Reflectance { bands, rayleigh, shared, colours } => {
                let mut options = colours.options(Product::Reflectance);
                (options.bands, options.rayleigh) = (bands, rayleigh);
                (options, shared)
            }
            Self::Composite { bands, rayleigh, shared, tone } => {
                let mut options = tone.options(Product::Composite);
                (options.bands, options.rayleigh) = (bands, rayleigh);
                (options, shared)
            }
            Self::Index { index, bands, red, nir, green, swir, rayleigh, shared, colours } => {
                let mut options = colours.options(Product::Index);
                (options.index, options.bands, options.rayleigh) = (index, bands, rayleigh);
                (options.red, options.nir, options.green, options.swir) = (red, nir, green, swir);
                (options, shared)
            }
            Self::Temperature { band, shared, colours } => {
                let mut options = colours.options(Product::Temperature);
                options.bands.extend(band);
                (options, shared)
            }
        }
    }
}
