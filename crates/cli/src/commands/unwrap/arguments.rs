use std::path::PathBuf;

use clap::Args;

use crate::job::JobArguments;

#[derive(Args)]
#[command(after_help = "\
With several inputs, -o, --components and --preview each name a folder or a pattern, and \
--coherence, --mask and --estimate one file or a pattern. In a pattern, {name} is the input's name less its \
extension, and {dir} its folder: -o '{dir}/{name}.unw' --coherence '{dir}/{name}.cor'. \
As in the shell, {name%END} and {name#START} leave a part out, and {name/OLD/NEW} replaces one: \
--coherence '{dir}/{name%_wrapped_phase}_corr.tif'. Any input may name one band, as in FILE:2")]
pub struct Arguments {
    /// Wrapped radians or a complex interferogram: .tif, .npy, .nii.gz, or raw such as .f32, .int or .i8. Files that
    /// BIDS names as the echoes of one scan are unwrapped together, if -o names one file
    #[arg(value_name = "IN", required = true)]
    pub inputs: Vec<PathBuf>,
    #[command(flatten)]
    pub job: JobArguments,
    /// The band of each input that holds the phase, by its name or by its number from 1
    #[arg(long, value_name = "B")]
    pub band: Option<String>,
    /// The folder for scratch files, if a plane does not fit the memory [default: that of the output]
    #[arg(long, value_name = "DIR", help_heading = "Large jobs")]
    pub scratch: Option<PathBuf>,
    /// Distributes the files of a batch among the MPI ranks that mpirun started
    #[arg(long, help_heading = "Large jobs")]
    pub mpi: bool,
    /// Unwraps every file of a batch, even those that an earlier run finished
    #[arg(long, help_heading = "Large jobs")]
    pub restart: bool,
}
