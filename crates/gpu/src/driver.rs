//! Whether there is a driver, and which devices it has.
#![allow(unsafe_code)]

use cudarc::driver::sys::{self, CUdevice_attribute, CUresult};
use cudarc::driver::{DriverError, result};

use crate::Error;
use crate::error::in_words;

/// That of the PTX, as the driver counts: 1000 times the major number, and 10 times the minor.
const LEAST_CUDA: i32 = 12_000;
const INSTALL: &str = "install NVIDIA's driver, version 525 or later";
/// How the stand-in driver of the tests names its devices.
const EMULATED: &str = "emulated";

/// A device.
#[derive(Clone, Debug)]
pub struct Description {
    /// As the driver gives it.
    pub name: String,
    /// Whether it is the stand-in of the tests, whose times say nothing of any GPU.
    pub is_emulated: bool,
    /// Its memory.
    pub bytes: usize,
    /// The most that its memory can move, by its clock and the width of its bus.
    pub bytes_a_second: f64,
}

/// The devices by their numbers; there is at least one. None is started.
pub fn devices() -> Result<Vec<Description>, Error> {
    start_driver()?;
    match result::device::get_count()? {
        0 => Err(no_device()),
        count => (0..count).map(|number| Ok(describe(number)?)).collect(),
    }
}

/// cudarc panics for a library or a function that it cannot find, so this looks first.
fn start_driver() -> Result<(), Error> {
    // SAFETY: this runs the initialisers of whatever the system's loader calls the CUDA driver.
    if !unsafe { sys::is_culib_present() } {
        return Err(Error::missing("there is no NVIDIA driver", INSTALL));
    }
    // SAFETY: the library is there, and the addresses are not used.
    let has = |name: &str| unsafe { sys::culib().get::<*const ()>(name) }.is_ok();
    let only_a_stub = || {
        let remedy = format!("{INSTALL}, with no folder of stubs on the library path");
        Error::missing("the CUDA library here is only a stub", remedy)
    };
    if !["cuInit", "cuDriverGetVersion", "cuGetErrorString"].into_iter().all(has) {
        return Err(only_a_stub());
    }
    result::init().map_err(|error| match error.0 {
        CUresult::CUDA_ERROR_STUB_LIBRARY => only_a_stub(),
        CUresult::CUDA_ERROR_NO_DEVICE => no_device(),
        _ => Error::missing(
            format!("the NVIDIA driver does not start ({})", in_words(error)),
            "see what nvidia-smi says",
        ),
    })?;

    let mut version = 0;
    // SAFETY: it writes one integer.
    unsafe { sys::cuDriverGetVersion(&raw mut version) }.result()?;
    if version < LEAST_CUDA {
        let (major, minor) = (version / 1000, version % 1000 / 10);
        return Err(Error::missing(format!("the driver has only CUDA {major}.{minor}"), INSTALL));
    }
    Ok(())
}

fn no_device() -> Error {
    Error::missing("the NVIDIA driver finds no GPU", "check nvidia-smi and CUDA_VISIBLE_DEVICES")
}

fn describe(number: i32) -> Result<Description, DriverError> {
    let device = result::device::get(number)?;
    let name = result::device::get_name(device)?;
    // SAFETY: the driver has just given `device`.
    let attribute = |which| unsafe { result::device::get_attribute(device, which) }.unwrap_or(0);
    let kilohertz = attribute(CUdevice_attribute::CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE);
    let bits = attribute(CUdevice_attribute::CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH);
    Ok(Description {
        is_emulated: name.starts_with(EMULATED),
        name,
        // SAFETY: as above.
        bytes: unsafe { result::device::total_mem(device) }?,
        // Both edges of the clock.
        bytes_a_second: 2e3 * f64::from(kilohertz) * f64::from(bits) / 8.0,
    })
}
