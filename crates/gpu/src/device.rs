//! An initialised device and its loaded kernels. Both are slow to create, so they are cached for
//! the life of the process.
#![allow(unsafe_code)]

use std::collections::BTreeMap;
use std::ffi::{CString, c_int};
use std::sync::{Arc, Mutex};

use pellicle_runtime::message;

use crate::api::{Driver, Handle, STREAM};
use crate::driver::start_driver;
use crate::ptx::{Entry, entries};
use crate::{Description, Error, devices, kernels, lock};

pub struct Device {
    pub description: Description,
    pub context: Context,
    kernels: Mutex<BTreeMap<&'static str, Arc<Kernel>>>,
}

pub struct Kernel {
    pub entry: Entry,
    pub function: Handle,
}

/// A device's primary context, which is never released.
#[derive(Clone, Copy)]
pub struct Context {
    driver: &'static Driver,
    handle: Handle,
}

impl Context {
    /// Makes the context current on this thread, as every device call requires.
    pub fn bind(self) -> Result<&'static Driver, Error> {
        // SAFETY: the driver gave the handle.
        self.driver.check(unsafe { (self.driver.cuCtxSetCurrent)(self.handle) })?;
        Ok(self.driver)
    }

    /// Makes one call to the driver, and checks its status.
    pub fn call(self, call: impl FnOnce(&Driver) -> c_int) -> Result<(), Error> {
        self.driver.check(call(self.bind()?))
    }

    pub fn synchronize(self) -> Result<(), Error> {
        // SAFETY: the default stream always exists.
        self.call(|driver| unsafe { (driver.cuStreamSynchronize)(STREAM) })
    }
}

impl Device {
    pub fn open(number: usize) -> Result<Arc<Self>, Error> {
        static STARTED: Mutex<BTreeMap<usize, Arc<Device>>> = Mutex::new(BTreeMap::new());
        let mut started = lock(&STARTED);
        if let Some(device) = started.get(&number) {
            return Ok(device.clone());
        }
        let all = devices()?;
        let description = all.get(number).cloned().ok_or_else(|| {
            let names =
                all.iter().enumerate().map(|(number, one)| format!("{number} ({})", one.name));
            let remedy = message!("give ", [device], " ", Vec::from_iter(names).join(" or "));
            Error::missing(format!("there is no GPU {number}"), remedy)
        })?;
        let (driver, mut handle) = (start_driver()?, Handle::NULL);
        // SAFETY: it writes one handle.
        let status =
            unsafe { (driver.cuDevicePrimaryCtxRetain)(&raw mut handle, description.handle) };
        driver.check(status)?;
        let context = Context { driver, handle };
        let device = Arc::new(Self { description, context, kernels: Mutex::default() });
        started.insert(number, device.clone());
        Ok(device)
    }

    pub fn loaded(&self, name: &str) -> Option<Arc<Kernel>> {
        lock(&self.kernels).get(name).cloned()
    }

    /// Has the driver compile the module that holds this kernel.
    pub fn load(&self, name: &str) -> Result<Arc<Kernel>, Error> {
        let has_it = |ptx: &&&'static str| entries(ptx).any(|entry| entry.name == name);
        let ptx = kernels::MODULES.iter().find(has_it).expect("a module has this kernel");
        let (text, mut module) = (CString::new(*ptx).expect("PTX has no NUL"), Handle::NULL);
        // SAFETY: the text ends in NUL, and it writes one handle.
        self.context.call(|driver| unsafe {
            (driver.cuModuleLoadData)(&raw mut module, text.as_ptr().cast())
        })?;
        let mut kernels = lock(&self.kernels);
        for entry in entries(ptx) {
            let name = CString::new(entry.name).expect("PTX has no NUL");
            let mut function = Handle::NULL;
            // SAFETY: as above; the module is never unloaded.
            self.context.call(|driver| unsafe {
                (driver.cuModuleGetFunction)(&raw mut function, module, name.as_ptr())
            })?;
            kernels.insert(entry.name, Arc::new(Kernel { entry, function }));
        }
        Ok(kernels[name].clone())
    }
}
