use std::f64::consts::TAU;
use std::num::ParseFloatError;
use std::path::PathBuf;

use clap::Args;
use pellicle::unwrap::{Arithmetic, UnwrapOptions};

use crate::console::Failure;
use crate::job::{JobArguments, RawArguments, RelaxCoreArguments, one_of};
use crate::method::MethodArguments;
use crate::values::pair;

#[derive(Args)]
#[command(after_help = "\
With several inputs, -o, --components and --preview each name a folder or a pattern, and \
--coherence and --mask one file or a pattern. In a pattern, {name} is the input's name less its \
extension, and {dir} its folder: -o '{dir}/{name}.unw' --coherence '{dir}/{name}.cor'. \
As in the shell, {name%END} and {name#START} leave a part out, and {name/OLD/NEW} replaces one: \
--coherence '{dir}/{name%_wrapped_phase}_corr.tif'. Any input may name one band, as in FILE:2")]
pub struct Arguments {
    /// Wrapped radians or a complex interferogram: .tif, .npy, or raw such as .f32, .int or .i8
    #[arg(value_name = "IN", required = true)]
    pub inputs: Vec<PathBuf>,
    #[command(flatten)]
    pub job: JobArguments,
    /// The band of each input that holds the phase: its name, or its number from 1
    #[arg(long, value_name = "B")]
    pub band: Option<String>,
    /// What the sweeps compute in; fixed gives the core's very bits [default: float, or fixed on rtl]
    #[arg(long, value_parser = one_of::<Arithmetic>(Arithmetic::NAMES))]
    arithmetic: Option<Arithmetic>,
    /// Coherence, from 0 to 1, or to 255 in bytes [default: estimated from the phase]
    #[arg(long, value_name = "F")]
    pub coherence: Option<PathBuf>,
    /// The looks that were averaged into each pixel: a number, or AZxRG
    #[arg(long, value_name = "L", default_value_t = UnwrapOptions::default().looks, value_parser = looks)]
    looks: f64,
    /// Zero where the image is to be left out
    #[arg(long, value_name = "F")]
    pub mask: Option<PathBuf>,
    /// Also write labels of the regions that are consistent in themselves; 0 is not to be trusted
    #[arg(long, value_name = "F")]
    pub components: Option<PathBuf>,
    /// What a cycle is, if the input is not wrapped radians: 360, 256, 1, 2pi
    #[arg(long, value_name = "P", value_parser = period)]
    period: Option<f64>,
    /// Mask the samples that have this value
    #[arg(long, value_name = "V", allow_hyphen_values = true)]
    nodata: Option<f64>,
    #[command(flatten)]
    pub raw: RawArguments,
    #[command(flatten)]
    method: MethodArguments,
    #[command(flatten)]
    pub core: RelaxCoreArguments,
}

fn looks(text: &str) -> Result<f64, &'static str> {
    // A comma may be a decimal one.
    let sides = pair(text).ok().filter(|_| !text.contains(','));
    let product = sides.map(|(azimuth, range)| azimuth as f64 * range as f64);
    text.parse().ok().or(product).ok_or("write a number as in 2.5, or rows and columns as in 2x8")
}

fn period(text: &str) -> Result<f64, ParseFloatError> {
    if text.eq_ignore_ascii_case("2pi") { Ok(TAU) } else { text.parse() }
}

impl Arguments {
    /// All but the mask and the coherence.
    pub fn options<'a>(&self) -> Result<UnwrapOptions<'a>, Failure> {
        let mut options = UnwrapOptions::default();
        (options.method, options.p, options.arm) = self.method.options()?;
        options.looks = self.looks;
        (options.period, options.nodata) = (self.period, self.nodata);
        options.arithmetic = self.arithmetic;
        options.components = self.components.is_some();
        Ok(options)
    }
}
