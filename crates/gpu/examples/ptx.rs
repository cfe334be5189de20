//! `ptx FOLDER FILE.cu...` writes each file's PTX into the folder. `kernels/build` runs it.

use std::error::Error;
use std::fs;
use std::path::PathBuf;

use cudarc::nvrtc::{CompileError, CompileOptions, compile_ptx_with_opts};

fn main() -> Result<(), Box<dyn Error>> {
    let mut paths = std::env::args_os().skip(1).map(PathBuf::from);
    let folder = paths.next().ok_or("usage: ptx FOLDER FILE.cu...")?;
    for source in paths {
        let name = source.file_name().ok_or("a source is not a file")?;
        let options = CompileOptions {
            // The oldest architecture that a CUDA 12 driver supports.
            arch: Some("compute_50"),
            // Without fused multiply-add, each operation rounds as it does on the CPU.
            fmad: Some(false),
            options: ["--std=c++20", "--device-as-default-execution-space"]
                .map(String::from)
                .into(),
            include_paths: vec![source.with_file_name("").display().to_string()],
            name: Some(name.display().to_string()),
            ..CompileOptions::default()
        };
        let ptx =
            compile_ptx_with_opts(fs::read_to_string(&source)?, options).inspect_err(|fault| {
                if let CompileError::CompileError { log, .. } = fault {
                    eprintln!("{}", log.to_string_lossy());
                }
            });
        let ptx = ptx.map_err(|_| format!("cannot compile {}", source.display()))?;
        fs::write(folder.join(name).with_extension("ptx"), ptx.to_src())?;
    }
    Ok(())
}
