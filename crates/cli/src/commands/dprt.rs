use std::path::{Path, PathBuf};

use clap::{Args, Subcommand};
use pellicle::dprt::{self, ConvolveOptions, InverseOptions, Mode};
use pellicle::tools::preview::{Palette, picture};
use pellicle::{Dtype, Execution, Outcome, Raster, read, read_with};

use crate::console::{Console, Failure};
use crate::job::{
    ConvCoreArguments, CoreArguments, DprtCoreArguments, JobArguments, RawArguments, one_of,
};
use crate::outputs::{self, check_names, check_overlap};
use crate::report::describe_output;

#[derive(Subcommand)]
pub enum Command {
    /// Transform an image, padded with zeros to a prime N, into N + 1 directions of N sums
    Forward {
        /// The image: .npy, .tif, .png, .jpg, .pgm or raw
        #[arg(value_name = "IN")]
        input: PathBuf,
        #[command(flatten)]
        job: Job<DprtCoreArguments>,
    },
    /// Get the image back from its transform
    Inverse {
        /// The transform: N + 1 rows and N columns
        #[arg(value_name = "IN")]
        input: PathBuf,
        /// Crop the result to the size that the image had
        #[arg(long, value_name = "ROWSxCOLS", value_parser = crate::values::pair)]
        size: Option<(usize, usize)>,
        /// The result's type, such as uint16 or float32 [default: the narrowest that is exact]
        #[arg(long, value_name = "T")]
        dtype: Option<Dtype>,
        #[command(flatten)]
        job: Job<DprtCoreArguments>,
    },
    /// Convolve or correlate integers exactly
    Convolve {
        /// The image
        #[arg(value_name = "IN")]
        input: PathBuf,
        /// The kernel: one plane, or one for each of the image's; a raw file needs a sidecar
        kernel: PathBuf,
        /// Correlate: do not flip the kernel
        #[arg(long)]
        correlate: bool,
        /// Which part of the result to write: as in SciPy, or as large as an image that wraps around
        #[arg(long, default_value_t, value_parser = one_of::<Mode>(Mode::NAMES))]
        mode: Mode,
        #[command(flatten)]
        job: Job<ConvCoreArguments>,
    },
}

#[derive(Args)]
pub struct Job<C: Args> {
    #[command(flatten)]
    common: JobArguments,
    #[command(flatten)]
    raw: RawArguments,
    #[command(flatten)]
    core: C,
}

pub fn run(command: Command, console: &Console) -> Result<(), Failure> {
    match command {
        Command::Forward { input, job } => {
            job.run(&[&input], console, Palette::Viridis, |execution| {
                let image = job.read(&input)?;
                job.check_holds(
                    &image,
                    if image.samples.dtype().is_float() { Dtype::F64 } else { Dtype::U32 },
                )?;
                dprt::forward(&image, execution)
            })
        }
        Command::Inverse { input, size, dtype, job } => {
            let mut options = InverseOptions::default();
            (options.size, options.dtype) = (size, dtype);
            job.run(&[&input], console, Palette::Photograph, |execution| {
                let sums = job.read(&input)?;
                let found = if sums.samples.dtype().is_float() { Dtype::F64 } else { Dtype::U8 };
                job.check_holds(&sums, dtype.unwrap_or(found))?;
                dprt::inverse(&sums, &options, execution)
            })
        }
        Command::Convolve { input, kernel, correlate, mode, job } => {
            let mut options = ConvolveOptions::default();
            (options.correlate, options.mode) = (correlate, mode);
            job.run(&[&input, &kernel], console, Palette::Photograph, |execution| {
                let image = job.read(&input)?;
                job.check_holds(&image, Dtype::U32)?;
                dprt::convolve(&image, &read(&kernel)?, &options, execution)
            })
        }
    }
}

impl<C: Args + CoreArguments> Job<C> {
    fn read(&self, path: &Path) -> Result<Raster<'static>, pellicle::Error> {
        Ok(read_with(path, &self.raw.options())?)
    }

    /// Refuses an output that cannot hold a plane of `dtype` for each of the input's.
    fn check_holds(&self, input: &Raster, dtype: Dtype) -> Result<(), pellicle::Error> {
        let shape = input.samples.shape();
        let planes = [&shape[..shape.len() - 2], &[1, 1]].concat();
        Ok(pellicle::tools::check_fits(&self.common.output, &planes, dtype)?)
    }

    /// Checks the outputs, runs `job`, writes what it gives, and reports.
    fn run(
        &self,
        inputs: &[&Path],
        console: &Console,
        palette: Palette,
        job: impl FnOnce(&Execution) -> Result<Outcome, pellicle::Error>,
    ) -> Result<(), Failure> {
        let progress = console.progress();
        let mut execution = self.common.execution(&self.core)?;
        execution.progress = Some(&progress);
        let (output, preview) = (&*self.common.output, self.common.preview.as_deref());
        check_overlap(
            inputs.iter().copied(),
            self.common.outputs().chain(self.common.trace()),
            "give it another name",
        )?;
        check_names(self.common.outputs())?;

        let Outcome { raster, report, .. } = job(&execution)?;
        let picture = preview.map(|_| picture(&raster, palette)).transpose()?;
        let mut files = vec![(output, &raster)];
        files.extend(preview.zip(picture.as_ref()));
        let dtype = outputs::write(&files, &self.raw.options(), console).map_err(|failure| {
            let Failure::Job(why) = failure else { return failure };
            // A warning may be why the result does not fit the file.
            let warnings = report.warnings.iter().map(|warning| format!(" ({warning})"));
            Failure::Job(why + &String::from_iter(warnings))
        })?;

        console.remark(&report.notes, &report.warnings);
        let (text, json) = describe_output(output, &raster, dtype, &report);
        console.report(&text, &json)
    }
}
