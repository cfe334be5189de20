//! The baseline: `baseline.c`, compiled for this machine's CPU.

use std::path::Path;
use std::process::Command;
use std::{fs, io};

use tempfile::TempDir;

pub(super) struct Baseline(TempDir);

impl Baseline {
    pub fn build() -> io::Result<Self> {
        let folder = tempfile::Builder::new().prefix("pellicle-").tempdir()?;
        fs::write(folder.path().join("baseline.c"), include_str!("baseline.c"))?;
        let flags = ["-O3", "-march=native", "-o", "baseline", "baseline.c"];
        run(Path::new("cc"), &flags, folder.path())?;
        Ok(Self(folder))
    }

    /// The seconds of the fastest repeat, and the sums.
    pub fn time(&self, pixels: &[u8], n: usize, repeats: usize) -> io::Result<(f64, Vec<u32>)> {
        let folder = self.0.path();
        fs::write(folder.join("image"), pixels)?;
        let arguments = [&*n.to_string(), &repeats.to_string(), "image", "sums"];
        let seconds = run(&folder.join("baseline"), &arguments, folder)?;
        let bytes = fs::read(folder.join("sums"))?;
        let sums = bytes.as_chunks().0.iter().copied().map(u32::from_ne_bytes).collect();
        Ok((seconds.trim().parse().map_err(io::Error::other)?, sums))
    }
}

fn run(program: &Path, arguments: &[&str], folder: &Path) -> io::Result<String> {
    let output = Command::new(program).args(arguments).current_dir(folder).output()?;
    match output.status.success() {
        true => Ok(String::from_utf8_lossy(&output.stdout).into_owned()),
        false => {
            Err(io::Error::other(format!("{} ended with {}", program.display(), output.status)))
        }
    }
}
