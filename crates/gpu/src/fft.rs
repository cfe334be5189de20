//! cuFFT, which is loaded when a job first needs it.
#![allow(unsafe_code)]

use std::ffi::{c_int, c_void};
use std::sync::OnceLock;

use crate::api::functions;
use crate::{Buffer, Error, Gpu, lock};

const INSTALL: &str =
    "install CUDA's toolkit or pip's nvidia-cufft-cu12, with its lib on LD_LIBRARY_PATH";
/// Values of `cufftType`.
const R2C: c_int = 42;
const C2R: c_int = 44;
/// The codes of `cufftResult` that we tell apart.
const ALLOC_FAILED: c_int = 2;
const MISSING_DEPENDENCY: c_int = 17;

functions!(Cufft in cudarc::cufft::sys::culib {
    cufftGetVersion(*mut c_int);
    cufftPlan2d(*mut c_int, c_int, c_int, c_int);
    cufftPlan3d(*mut c_int, c_int, c_int, c_int, c_int);
    cufftExecR2C(c_int, *mut c_void, *mut c_void);
    cufftExecC2R(c_int, *mut c_void, *mut c_void);
    cufftDestroy(c_int);
});

fn cufft() -> Result<&'static Cufft, Error> {
    static LOADED: OnceLock<Cufft> = OnceLock::new();
    if let Some(cufft) = LOADED.get() {
        return Ok(cufft);
    }
    // SAFETY: this runs the initialisers of whatever the system's loader calls cuFFT.
    if !unsafe { cudarc::cufft::sys::is_culib_present() } {
        return Err(Error::missing("this job needs cuFFT, and there is none", INSTALL));
    }
    // SAFETY: the library is there.
    let cufft = unsafe { Cufft::load() }
        .map_err(|lacking| Error::missing(format!("the cuFFT here has no {lacking}"), INSTALL))?;
    Ok(LOADED.get_or_init(|| cufft))
}

/// Any status but 0 is a failure.
fn check(status: c_int) -> Result<(), Error> {
    match status {
        0 => Ok(()),
        ALLOC_FAILED => Err(Error::Failed("it is out of memory".into())),
        MISSING_DEPENDENCY => Err(Error::missing(
            format!("cuFFT cannot find a library that it needs (cuFFT error {status})"),
            "put the NVRTC and nvJitLink of its version on LD_LIBRARY_PATH",
        )),
        _ => Err(Error::Failed(format!("cuFFT error {status}"))),
    }
}

/// The cuFFT version, encoded as 1000 * major + 100 * minor + patch.
pub fn fft_version() -> Result<i32, Error> {
    let mut version = 0;
    // SAFETY: it writes one integer.
    check(unsafe { (cufft()?.cufftGetVersion)(&raw mut version) })?;
    Ok(version)
}

/// The DFT of a real image or volume, as the first `columns / 2 + 1` values of each row, and its
/// unnormalised inverse. Either may overwrite its input.
pub struct RealFft<'g> {
    /// The rows of all planes, and the columns.
    shape: (usize, usize),
    forward: Plan<'g>,
    inverse: Plan<'g>,
}

/// It runs on the default stream, as the kernels do.
struct Plan<'g> {
    gpu: &'g Gpu,
    cufft: &'static Cufft,
    handle: c_int,
}

impl<'g> RealFft<'g> {
    /// For this many rows and columns, at least 2.
    pub fn new(gpu: &'g Gpu, shape: (usize, usize)) -> Result<Self, Error> {
        Self::of_volume(gpu, [1, shape.0, shape.1])
    }

    /// For this many planes of them.
    pub fn of_volume(gpu: &'g Gpu, shape: [usize; 3]) -> Result<Self, Error> {
        let cufft = cufft()?;
        gpu.device.context.bind()?;
        let [planes, rows, columns] = shape.map(|side| side.try_into().unwrap_or(i32::MAX));
        let plan = |kind| {
            let mut handle = 0;
            // SAFETY: either writes one integer.
            let status = unsafe {
                match planes {
                    1 => (cufft.cufftPlan2d)(&raw mut handle, rows, columns, kind),
                    _ => (cufft.cufftPlan3d)(&raw mut handle, planes, rows, columns, kind),
                }
            };
            check(status).map(|()| Plan { gpu, cufft, handle })
        };
        let (forward, inverse) = (plan(R2C)?, plan(C2R)?);
        Ok(Self { shape: (shape[0] * shape[1], shape[2]), forward, inverse })
    }

    /// Queues the DFT.
    pub fn forward(&self, image: &mut Buffer, spectrum: &mut Buffer) -> Result<(), Error> {
        let [image, spectrum] = self.begin(image, spectrum)?;
        // SAFETY: both are addresses on the device, of the sizes that the plan needs.
        check(unsafe {
            (self.forward.cufft.cufftExecR2C)(self.forward.handle, image as _, spectrum as _)
        })
    }

    /// Queues its inverse.
    pub fn inverse(&self, spectrum: &mut Buffer, image: &mut Buffer) -> Result<(), Error> {
        let [image, spectrum] = self.begin(image, spectrum)?;
        // SAFETY: as above.
        check(unsafe {
            (self.inverse.cufft.cufftExecC2R)(self.inverse.handle, spectrum as _, image as _)
        })
    }

    fn begin(&self, image: &Buffer, spectrum: &Buffer) -> Result<[u64; 2], Error> {
        let ((rows, columns), gpu) = (self.shape, self.forward.gpu);
        let bytes = [image.bytes(), spectrum.bytes()];
        assert_eq!(bytes, [4 * rows * columns, 8 * rows * (columns / 2 + 1)]);
        gpu.device.context.bind()?;
        lock(&gpu.timeline).enter("fft", bytes[0] + bytes[1])?;
        Ok([image.address(), spectrum.address()])
    }
}

impl Drop for Plan<'_> {
    fn drop(&mut self) {
        // This fails only after a fault of the GPU, which has been reported.
        let _ = self.gpu.device.context.synchronize();
        // SAFETY: the plan exists, and nothing uses it any more.
        unsafe { (self.cufft.cufftDestroy)(self.handle) };
    }
}
