//! Loads the CUDA driver and lists its devices.
#![allow(unsafe_code)]

use std::ffi::{CStr, c_int};
use std::sync::OnceLock;

use crate::Error;
use crate::api::{Driver, NO_DEVICE, STUB_LIBRARY};

/// The CUDA version that the PTX needs, encoded as 1000 * major + 10 * minor.
const MIN_CUDA: i32 = 12_000;
const INSTALL: &str = "install NVIDIA's driver, version 525 or later";
/// The prefix of the device names of the tests' CUDA emulator.
const EMULATED: &str = "emulated";
/// Values of `CUdevice_attribute`.
const MEMORY_CLOCK_RATE: c_int = 36;
const GLOBAL_MEMORY_BUS_WIDTH: c_int = 37;
const MEMORY_POOLS_SUPPORTED: c_int = 115;

/// The properties of a device.
#[derive(Clone, Debug)]
pub struct Description {
    /// The name that the driver reports.
    pub name: String,
    /// The same in every process, whatever its number there. A MIG instance has its own.
    pub uuid: u128,
    /// Whether this is the tests' emulator, whose timings say nothing about a real GPU.
    pub is_emulated: bool,
    /// The size of its memory.
    pub bytes: usize,
    /// Its peak memory bandwidth, from the memory clock and the bus width.
    pub bytes_per_second: f64,
    pub(crate) handle: c_int,
    /// Whether it supports stream-ordered allocation.
    pub(crate) has_pools: bool,
}

/// Lists the devices by number, without initialising any. Fails if there is none.
pub fn devices() -> Result<Vec<Description>, Error> {
    let (driver, mut count) = (start_driver()?, 0);
    // SAFETY: it writes one integer.
    driver.check(unsafe { (driver.cuDeviceGetCount)(&raw mut count) })?;
    if count == 0 {
        return Err(no_device());
    }
    (0..count).map(|number| describe(driver, number)).collect()
}

pub fn start_driver() -> Result<&'static Driver, Error> {
    static STARTED: OnceLock<Driver> = OnceLock::new();
    if let Some(driver) = STARTED.get() {
        return Ok(driver);
    }
    // SAFETY: this runs the initialisers of whatever the system's loader calls the CUDA driver.
    if !unsafe { cudarc::driver::sys::is_culib_present() } {
        return Err(Error::missing("there is no NVIDIA driver", INSTALL));
    }
    let only_a_stub = || {
        let remedy = format!("{INSTALL}, with no folder of stubs on the library path");
        Error::missing("the CUDA library here is only a stub", remedy)
    };
    // SAFETY: the library is there.
    let driver = unsafe { Driver::load() }.map_err(|lacking| match lacking {
        "cuInit" => only_a_stub(),
        _ => Error::missing(format!("the NVIDIA driver is too old to have {lacking}"), INSTALL),
    })?;
    // SAFETY: it takes no pointer.
    match unsafe { (driver.cuInit)(0) } {
        0 => {}
        STUB_LIBRARY => return Err(only_a_stub()),
        NO_DEVICE => return Err(no_device()),
        status => {
            let cause = format!("the NVIDIA driver does not start ({})", driver.in_words(status));
            return Err(Error::missing(cause, "see what nvidia-smi says"));
        }
    }

    let mut version = 0;
    // SAFETY: it writes one integer.
    driver.check(unsafe { (driver.cuDriverGetVersion)(&raw mut version) })?;
    if version < MIN_CUDA {
        let (major, minor) = (version / 1000, version % 1000 / 10);
        return Err(Error::missing(format!("the driver has only CUDA {major}.{minor}"), INSTALL));
    }
    Ok(STARTED.get_or_init(|| driver))
}

fn no_device() -> Error {
    Error::missing("the NVIDIA driver finds no GPU", "check nvidia-smi and CUDA_VISIBLE_DEVICES")
}

fn describe(driver: &Driver, number: c_int) -> Result<Description, Error> {
    let (mut handle, mut name, mut uuid, mut bytes) = (0, [0_u8; 256], [0; 16], 0);
    // SAFETY: each writes one value of the type that it is given, and the name at most 255 bytes.
    unsafe {
        driver.check((driver.cuDeviceGet)(&raw mut handle, number))?;
        driver.check((driver.cuDeviceGetName)(name.as_mut_ptr().cast(), 255, handle))?;
        // Only this second version tells the MIG instances of one GPU apart.
        driver.check((driver.cuDeviceGetUuid_v2)(&raw mut uuid, handle))?;
        driver.check((driver.cuDeviceTotalMem_v2)(&raw mut bytes, handle))?;
    }
    let attribute = |which| {
        let mut value = 0;
        // SAFETY: it writes one integer.
        let status = unsafe { (driver.cuDeviceGetAttribute)(&raw mut value, which, handle) };
        if status == 0 { value } else { 0 }
    };
    let name = CStr::from_bytes_until_nul(&name).unwrap_or_default().to_string_lossy().into_owned();
    let (kilohertz, bits) = (attribute(MEMORY_CLOCK_RATE), attribute(GLOBAL_MEMORY_BUS_WIDTH));
    Ok(Description {
        is_emulated: name.starts_with(EMULATED),
        name,
        uuid: u128::from_be_bytes(uuid),
        bytes,
        // Double data rate: two transfers per clock.
        bytes_per_second: 2e3 * f64::from(kilohertz) * f64::from(bits) / 8.0,
        handle,
        has_pools: attribute(MEMORY_POOLS_SUPPORTED) > 0,
    })
}
