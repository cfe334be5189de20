use std::path::{Path, PathBuf};

use clap::Subcommand;
use pellicle::dprt::{self, InverseOptions};
use pellicle::{Dtype, Execution, Outcome, Raster, RawOptions, read, read_with};
use pellicle_job::preview::{Palette, picture};
use pellicle_runtime::options::Given;

use crate::console::{Console, Failure};
use crate::flags::spell;
use crate::job::{self, JobArguments};
use crate::outputs::{self, check_names, check_overlap};
use crate::report::describe_output;

#[derive(Subcommand)]
pub enum Command {
    /// Transform an image, padded with zeros to a prime side N, into N + 1 projections of N sums
    Forward {
        /// The image: .npy, .tif, .png, .jpg, .pgm or raw
        #[arg(value_name = "IN")]
        input: PathBuf,
        #[command(flatten)]
        job: JobArguments,
    },
    /// Recover the image from its transform
    Inverse {
        /// The transform, of N + 1 rows and N columns
        #[arg(value_name = "IN")]
        input: PathBuf,
        #[command(flatten)]
        job: JobArguments,
    },
    /// Convolve or correlate integers exactly
    Convolve {
        /// The image
        #[arg(value_name = "IN")]
        input: PathBuf,
        /// The kernel, with one plane or one for each of the image's. A raw file needs a sidecar
        kernel: PathBuf,
        #[command(flatten)]
        job: JobArguments,
    },
}

struct Job<'a> {
    common: JobArguments,
    given: &'a Given,
    raw: RawOptions,
}

pub fn run(command: Command, given: &Given, console: &Console) -> Result<(), Failure> {
    let raw = job::options(given)?;
    match command {
        Command::Forward { input, job: common } => {
            let job = Job { common, given, raw };
            job.run(&[&input], console, Palette::Viridis, |execution| {
                let image = read_with(&input, &raw)?;
                job.check_holds(
                    &image,
                    if image.samples.dtype().is_float() { Dtype::F64 } else { Dtype::U32 },
                )?;
                dprt::forward(&image, execution)
            })
        }
        Command::Inverse { input, job: common } => {
            let options: InverseOptions = job::options(given)?;
            let job = Job { common, given, raw };
            job.run(&[&input], console, Palette::Photograph, |execution| {
                let sums = read_with(&input, &raw)?;
                let found = if sums.samples.dtype().is_float() { Dtype::F64 } else { Dtype::U8 };
                job.check_holds(&sums, options.dtype.unwrap_or(found))?;
                dprt::inverse(&sums, &options, execution)
            })
        }
        Command::Convolve { input, kernel, job: common } => {
            let options = job::options(given)?;
            let job = Job { common, given, raw };
            job.run(&[&input, &kernel], console, Palette::Photograph, |execution| {
                let image = read_with(&input, &raw)?;
                job.check_holds(&image, Dtype::U32)?;
                dprt::convolve(&image, &read(&kernel)?, &options, execution)
            })
        }
    }
}

impl Job<'_> {
    /// Refuses an output that cannot hold a plane of `dtype` for each of the input's.
    fn check_holds(&self, input: &Raster, dtype: Dtype) -> Result<(), pellicle::Error> {
        let shape = input.samples.shape();
        let planes = [&shape[..shape.len() - 2], &[1, 1]].concat();
        Ok(pellicle_raster::check_fits(&self.common.output, &planes, dtype)?)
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
        let mut execution = job::execution(self.given)?;
        execution.progress = Some(&progress);
        let (output, preview) = (&*self.common.output, self.common.preview.as_deref());
        check_overlap(
            inputs.iter().copied(),
            self.common.outputs().chain(job::trace(self.given)),
            "give it another name",
        )?;
        check_names(self.common.outputs())?;

        let Outcome { raster, report, .. } = job(&execution)?;
        let picture = preview.map(|_| picture(&raster, palette)).transpose()?;
        let mut files = vec![(output, &raster)];
        files.extend(preview.zip(picture.as_ref()));
        let dtype = outputs::write(&files, &self.raw, console).map_err(|failure| {
            let Failure::Job(why) = failure else { return failure };
            // A warning may be why the result does not fit the file.
            let [_, warnings] = report.remarks(spell);
            let warnings = warnings.iter().map(|warning| format!(" ({warning})"));
            Failure::Job(why + &String::from_iter(warnings))
        })?;

        console.remark_on(&report);
        let (text, json) = describe_output(output, &raster, dtype, &report);
        console.report(&text, &json)
    }
}
