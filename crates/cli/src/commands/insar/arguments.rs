use std::path::{Path, PathBuf};

use clap::Args;
use pellicle::Backend;
use pellicle::insar::{InsarOptions, LengthUnit, Step, Warp};
use pellicle::tools::split_band;

use crate::console::Failure;
use crate::job::{JobArguments, RawArguments, lacking, one_of};
use crate::method::MethodArguments;
use crate::values::{numbers, pair, point};

#[derive(Args)]
#[command(mut_args(lacking(&[Backend::Cuda, Backend::Rtl])))]
#[command(mut_arg("output", |arg| arg.value_name("DIR").help("The folder for the results; it is made if need be")))]
#[command(mut_arg("preview", |arg| arg.help("Where the picture goes [default: DIR/preview.png]")))]
pub struct Arguments {
    /// A single-look complex image: .tif, .npy, or raw such as .slc; rows are azimuth
    pub reference: PathBuf,
    /// Another of the same ground, which is resampled to the reference
    pub secondary: PathBuf,
    #[command(flatten)]
    pub job: JobArguments,
    /// The rows and columns that are averaged into one pixel
    #[arg(long, value_name = "AZxRG", default_value = "1x1", value_parser = pair)]
    looks: (usize, usize),
    /// The images are coregistered already
    #[arg(long)]
    no_coregister: bool,
    /// The secondary's offset in rows, then in columns: 1, 3 or 6 coefficients each, of 1, r, c, r^2, rc, c^2 [default: estimated]
    #[arg(long, value_name = "K,..", value_parser = warp, allow_hyphen_values = true, conflicts_with = "no_coregister")]
    warp: Option<Warp>,
    /// Estimate no ramp; what --ramp, --height or --subtract-phase give is still removed
    #[arg(long)]
    no_flatten: bool,
    /// The flat-earth ramp, in cycles a row and a column of the reference [default: estimated]
    #[arg(long, value_name = "AZ,RG", value_parser = point::<f64>, allow_hyphen_values = true)]
    ramp: Option<[f64; 2]>,
    /// Estimate the ramp even with --wavelength or --subtract-phase; deformation as wide as the image goes with it
    #[arg(long, conflicts_with_all = ["no_flatten", "ramp"])]
    estimate_ramp: bool,
    /// Radians to remove in place of an estimated ramp, on the reference's grid or the result's
    #[arg(long, value_name = "F")]
    pub subtract_phase: Option<PathBuf>,
    /// Heights on the reference's grid or the result's, whose phase is removed
    #[arg(long, value_name = "F", requires = "height_of_ambiguity")]
    pub height: Option<PathBuf>,
    /// The height that adds one cycle; negative if it takes one away
    #[arg(long, value_name = "H", requires = "height")]
    pub height_of_ambiguity: Option<f64>,
    /// The odd side, in pixels of the result, that coherence is taken over [default: the least with 16 samples]
    #[arg(long, value_name = "N")]
    coherence_window: Option<usize>,
    /// Leave out Goldstein's filter
    #[arg(long)]
    no_filter: bool,
    /// The filter's strength, from 0 to 1 [default: 0.5]
    #[arg(long, value_name = "A", conflicts_with = "no_filter")]
    alpha: Option<f64>,
    /// Stop at the wrapped phase
    #[arg(long, conflicts_with_all = ["method", "mask", "reference_point", "wavelength"])]
    no_unwrap: bool,
    /// On the reference's grid or the result's: zero where it is not to be unwrapped
    #[arg(long, value_name = "F")]
    pub mask: Option<PathBuf>,
    /// The pixel of the result, counted from 0, at which the unwrapped phase is made 0
    #[arg(long, value_name = "ROW,COL", value_parser = point::<usize>)]
    reference_point: Option<[usize; 2]>,
    /// Also write displacement, positive towards the radar; Sentinel-1 has 0.05547. It needs --no-flatten, --ramp, --subtract-phase or --estimate-ramp
    #[arg(long, value_name = "L")]
    wavelength: Option<f64>,
    /// The unit of the wavelength and of the displacement [default: m, for a wavelength from 0.003 to 0.75]
    #[arg(long, value_name = "UNIT", requires = "wavelength", value_parser = one_of::<LengthUnit>(LengthUnit::NAMES))]
    wavelength_unit: Option<LengthUnit>,
    #[command(flatten)]
    pub raw: RawArguments,
    #[command(flatten)]
    method: MethodArguments,
}

fn warp(text: &str) -> Result<Warp, &'static str> {
    let all = numbers(text);
    if ![2, 6, 12].contains(&all.len()) {
        return Err("write 2, 6 or 12 numbers with commas between them");
    }
    let (rows, columns) = all.split_at(all.len() / 2);
    let padded = |given: &[f64]| std::array::from_fn(|k| given.get(k).copied().unwrap_or_default());
    Ok(Warp { rows: padded(rows), columns: padded(columns) })
}

fn step<T>(given: Option<T>, is_skipped: bool) -> Step<T> {
    given.map_or(if is_skipped { Step::Skip } else { Step::Estimate }, Step::Given)
}

impl Arguments {
    /// The files that are read.
    pub fn inputs(&self) -> impl Iterator<Item = &Path> {
        let optional = [&self.subtract_phase, &self.height, &self.mask].into_iter().flatten();
        [&self.reference, &self.secondary]
            .into_iter()
            .chain(optional)
            .map(|path| split_band(path).0)
    }

    /// All but what is in files.
    pub fn options<'a>(&self) -> Result<InsarOptions<'a>, Failure> {
        let (mut options, method) = (InsarOptions::default(), self.method.options()?);
        (options.method, options.p, options.arm) =
            ((!self.no_unwrap).then_some(method.0), method.1, method.2);
        options.warp = step(self.warp, self.no_coregister);
        options.ramp = step(self.ramp, self.no_flatten);
        options.estimate_ramp = self.estimate_ramp;
        options.wavelength_unit = self.wavelength_unit;
        options.alpha = self.alpha.or(options.alpha).filter(|_| !self.no_filter);
        (options.looks, options.coherence_window) = (self.looks, self.coherence_window);
        (options.reference_point, options.wavelength) =
            (self.reference_point.map(Into::into), self.wavelength);
        Ok(options)
    }
}
