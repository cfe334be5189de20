//! The stand-in CUDA driver of this folder, for tests written in Rust.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{LazyLock, Once};

/// The folder with the driver, for a command's `LD_LIBRARY_PATH`. The first call builds it.
pub fn folder() -> &'static Path {
    static BUILT: LazyLock<PathBuf> = LazyLock::new(|| {
        // Tests are programs in `deps`, within the folder of their profile.
        let program = std::env::current_exe().expect("a test knows its own path");
        let folder = program.ancestors().nth(2).expect("a target folder").join("cuda-emulator");
        let script = concat!(env!("CARGO_MANIFEST_DIR"), "/build");
        let status = Command::new(script).arg(&folder).status();
        assert!(status.is_ok_and(|status| status.success()), "{script} failed; it needs g++ 12");
        folder
    });
    &BUILT
}

/// The numbers of the devices to test on in this process: the emulator's two, which run their
/// threads in opposite orders. With `PELLICLE_TEST_GPU=N` it is instead that real GPU.
#[allow(unsafe_code)]
pub fn devices() -> Vec<usize> {
    if let Ok(number) = std::env::var("PELLICLE_TEST_GPU") {
        return vec![number.parse().expect("PELLICLE_TEST_GPU is the number of a GPU")];
    }
    static LOADED: Once = Once::new();
    // The loader gives a library that is already open to whoever asks for its name.
    LOADED.call_once(|| {
        for name in ["libcuda.so", "libcufft.so"] {
            // SAFETY: its initialisers only enter its kernels in a table of its own.
            let library = unsafe { libloading::Library::new(folder().join(name)) };
            std::mem::forget(library.expect("the emulator was built"));
        }
    });
    vec![0, 1]
}
