//! A built model, loaded through `shim.cpp`.

#![allow(unsafe_code)]

use std::ffi::{c_int, c_void};
use std::mem::ManuallyDrop;
use std::path::Path;

use libloading::Library;

use crate::Error;

type Handle = *mut c_void;

/// One instance of a design.
pub struct Model {
    handle: Handle,
    addresses: Vec<*mut u8>,
    sizes: Vec<usize>,
    settle: unsafe extern "C" fn(Handle),
    dump: unsafe extern "C" fn(Handle, u64, *mut usize) -> *const u8,
    free: unsafe extern "C" fn(Handle),
}

impl Model {
    /// `path` is what `build::library` made for a list of `ports` ports.
    pub(super) fn load(path: &Path, ports: usize, seed: u64) -> Result<Self, Error> {
        // Verilator takes a positive `int`, and 0 would mean a seed of its own choice.
        let seed = (seed % c_int::MAX as u64) as c_int + 1;
        let (mut addresses, mut sizes) = (vec![std::ptr::null_mut(); ports], vec![0; ports]);
        let load = || -> Result<Self, libloading::Error> {
            // SAFETY: the library's name is a hash of `shim.cpp` and the list of ports, so these
            // are its signatures, and `model_ports` writes `ports` entries. It is never unloaded:
            // the function pointers stay good, and so do Verilator's thread-local destructors.
            unsafe {
                let library = ManuallyDrop::new(Library::new(path)?);
                let new = library.get::<unsafe extern "C" fn(c_int) -> Handle>(b"model_new")?;
                let list = library.get::<unsafe extern "C" fn(Handle, *mut *mut u8, *mut usize)>(
                    b"model_ports",
                )?;
                let (settle, free) = (*library.get(b"model_settle")?, *library.get(b"model_free")?);
                let dump = *library.get(b"model_dump")?;
                let handle = new(seed);
                list(handle, addresses.as_mut_ptr(), sizes.as_mut_ptr());
                Ok(Self { handle, addresses, sizes, settle, dump, free })
            }
        };
        load().map_err(|fault| {
            Error::backend(format!("cannot load a cached build ({fault}): delete it and try again"))
        })
    }

    /// A port's bytes, least significant first. Leave the bits above its width at 0.
    pub fn port(&mut self, index: usize) -> &mut [u8] {
        // SAFETY: the shim gave this address and size of a member of the live model, and the
        // borrow of `self` keeps `settle` from touching it meanwhile.
        unsafe { std::slice::from_raw_parts_mut(self.addresses[index], self.sizes[index]) }
    }

    /// Lets the design answer its inputs.
    pub fn settle(&mut self) {
        // SAFETY: the handle is live until `drop`.
        unsafe { (self.settle)(self.handle) }
    }

    /// The VCD for all that has changed by `time`, if the model was built to be traced.
    pub(super) fn dump(&mut self, time: u64) -> &[u8] {
        let mut size = 0;
        // SAFETY: the handle is live. The shim keeps `size` bytes at the address until its next
        // call, which the borrow of `self` holds off.
        unsafe { std::slice::from_raw_parts((self.dump)(self.handle, time, &mut size), size) }
    }
}

impl Drop for Model {
    fn drop(&mut self) {
        // SAFETY: the handle is live, and is not used again.
        unsafe { (self.free)(self.handle) }
    }
}
