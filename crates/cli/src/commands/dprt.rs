use std::path::PathBuf;

use clap::{Subcommand, ValueEnum};
use pellicle::dprt::{self, ConvolveOptions, InverseOptions};
use pellicle::tools::preview::Palette;
use pellicle::{Dtype, read};

use crate::console::{Console, Failure};
use crate::job::JobArguments;

#[derive(Subcommand)]
pub enum Command {
    /// Transform an image, padded with zeros to a prime N, into N + 1 directions of N sums
    Forward {
        /// The image: .npy, .tif, .png, .jpg or .pgm
        #[arg(value_name = "IN")]
        input: PathBuf,
        #[command(flatten)]
        job: JobArguments,
    },
    /// Get the image back from its transform
    Inverse {
        /// The transform: N + 1 rows and N columns
        #[arg(value_name = "IN")]
        input: PathBuf,
        /// Crop the result to the size that the image had
        #[arg(long, value_name = "ROWSxCOLS", value_parser = size)]
        size: Option<(usize, usize)>,
        /// The result's type, such as uint16 or float32 [default: the narrowest that is exact]
        #[arg(long, value_name = "T")]
        dtype: Option<Dtype>,
        #[command(flatten)]
        job: JobArguments,
    },
    /// Convolve or correlate integers exactly
    Convolve {
        /// The image
        #[arg(value_name = "IN")]
        input: PathBuf,
        /// The kernel: one plane, or one for each of the image's
        kernel: PathBuf,
        /// Correlate: do not flip the kernel
        #[arg(long)]
        correlate: bool,
        /// Which part of the result to write
        #[arg(long, value_enum, default_value = "full")]
        mode: Mode,
        #[command(flatten)]
        job: JobArguments,
    },
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Mode {
    /// Wherever the kernel touches the image
    Full,
    /// The middle of that, as large as the image
    Same,
    /// Only where the kernel lies wholly within the image
    Valid,
    /// As large as the image, which wraps around; the kernel's origin is its first sample
    Circular,
}

fn size(text: &str) -> Result<(usize, usize), &'static str> {
    let sides = text.split_once(['x', 'X']);
    let size =
        sides.and_then(|(rows, columns)| rows.trim().parse().ok().zip(columns.trim().parse().ok()));
    size.ok_or("write rows and columns as in 480x640")
}

pub fn run(command: Command, console: &Console) -> Result<(), Failure> {
    match command {
        Command::Forward { input, job } => {
            job.run(console, Palette::Viridis, |execution| dprt::forward(&read(input)?, execution))
        }
        Command::Inverse { input, size, dtype, job } => {
            let mut options = InverseOptions::default();
            (options.size, options.dtype) = (size, dtype);
            job.run(console, Palette::Photograph, |execution| {
                dprt::inverse(&read(input)?, &options, execution)
            })
        }
        Command::Convolve { input, kernel, correlate, mode, job } => {
            let mut options = ConvolveOptions::default();
            options.correlate = correlate;
            options.mode = match mode {
                Mode::Full => dprt::Mode::Full,
                Mode::Same => dprt::Mode::Same,
                Mode::Valid => dprt::Mode::Valid,
                Mode::Circular => dprt::Mode::Circular,
            };
            job.run(console, Palette::Photograph, |execution| {
                dprt::convolve(&read(input)?, &read(kernel)?, &options, execution)
            })
        }
    }
}
