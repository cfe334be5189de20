//! Builds a design into a shared library, once for each design.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{fs, io};

use pellicle_hdl::verilog::File;
use pellicle_runtime::{Cancelled, Progress, WaitError, message, poll, run};
use twox_hash::XxHash3_128;

use super::Verilator;
use crate::Error;

/// Loops over lanes stay loops, or a wide core would take minutes to compile. Their size is limited and
/// not their count, since that would limit the banks of a memory too.
const FLAGS: &str = "--cc --exe --build -j 0 --prefix Vcore --Mdir . -o core.so --unroll-stmts 1 \
    --x-assign unique --x-initial unique -CFLAGS -fPIC -CFLAGS -fvisibility=hidden \
    -LDFLAGS -shared -MAKEFLAGS OPT_FAST=-O2 -MAKEFLAGS OPT_GLOBAL=-O0";
/// By default, signals of over 256 bits would be left out.
const TRACE_FLAGS: &str = "--trace --trace-max-width 1000000";

/// The cached library for `files`, built now if need be.
pub(super) fn library(
    verilator: &Verilator,
    files: &[File],
    ports: &[&str],
    traced: bool,
    progress: Progress,
) -> Result<PathBuf, Error> {
    let ports: String = ports.iter().map(|port| format!("PORT({port})\n")).collect();
    let mut sources = Vec::from_iter(files.iter().map(|file| (&*file.path, &*file.text)));
    sources.extend([("shim.cpp", include_str!("shim.cpp")), ("ports.h", &ports)]);

    let flags = if traced { format!("{FLAGS} {TRACE_FLAGS}") } else { FLAGS.into() };
    let mut hash = XxHash3_128::new();
    let settings = [(std::env::consts::ARCH, std::env::consts::OS), (&verilator.version, &flags)];
    for (name, text) in sources.iter().chain(&settings) {
        hash.write(format!("{name}\0{text}\0").as_bytes());
    }
    let library = verilator.cache.join(format!("{:032x}.so", hash.finish_128()));
    if !library.exists() {
        build_under_lock(&sources, &flags, &library, progress).map_err(|fault| match fault {
            Fault::Cancelled(cancelled) => cancelled.into(),
            Fault::Build(line) => Error::backend(message!(
                "Verilator could not build the core ({line}): run `pellicle doctor`, or use ",
                [simulator = "native"]
            )),
            Fault::Io(fault) => Error::backend(format!(
                "cannot build the core and keep it in {:?} ({fault}): point PELLICLE_CACHE and \
                 TMPDIR at folders with room to write",
                verilator.cache
            )),
        })?;
    }
    Ok(library)
}

#[derive(Debug, thiserror::Error)]
enum Fault {
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
    #[error("{0}")]
    Build(String),
    #[error(transparent)]
    Io(#[from] io::Error),
}

impl From<WaitError> for Fault {
    fn from(error: WaitError) -> Self {
        match error {
            WaitError::Cancelled(cancelled) => cancelled.into(),
            WaitError::Io(fault) => fault.into(),
        }
    }
}

fn build_under_lock(
    sources: &[(&str, &str)],
    flags: &str,
    library: &Path,
    progress: Progress,
) -> Result<(), Fault> {
    fs::create_dir_all(library.parent().unwrap_or(library))?;
    let lock = fs::File::create(library.with_extension("lock"))?;
    let try_lock = || match lock.try_lock() {
        Err(fs::TryLockError::WouldBlock) => Ok(None),
        outcome => Ok(Some(outcome?)),
    };
    poll(try_lock, || progress.report(0, 1))?;
    if library.exists() {
        return Ok(());
    }
    // Not in the cache: Verilator's makefile refuses a path with a space in it.
    let folder = tempfile::Builder::new().prefix("pellicle-").tempdir()?;
    for (name, text) in sources {
        fs::write(folder.path().join(name), text)?;
    }
    compile(folder.path(), sources, flags, progress)?;
    let partial = library.with_extension("partial");
    fs::copy(folder.path().join("core.so"), &partial)?;
    // A library cut short by a power failure would be loaded for ever after.
    fs::File::open(&partial)?.sync_all()?;
    Ok(fs::rename(partial, library)?)
}

fn compile(
    folder: &Path,
    sources: &[(&str, &str)],
    flags: &str,
    progress: Progress,
) -> Result<(), Fault> {
    let log = folder.join("errors.log");
    let mut build = Command::new("verilator");
    build
        .args(flags.split(' '))
        .args(sources.iter().map(|&(name, _)| name).filter(|name| !name.ends_with(".h")))
        .current_dir(folder)
        .stdout(Stdio::null())
        .stderr(fs::File::create(&log)?);
    let status = run(&mut build, || progress.report(0, 1))?;
    if status.success() {
        return Ok(());
    }
    let errors = String::from_utf8_lossy(&fs::read(log)?).into_owned();
    Err(Fault::Build(errors.lines().next().map_or(status.to_string(), str::to_owned)))
}
