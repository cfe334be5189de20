//! The functions of the CUDA driver that we call.
//!
//! cudarc finds the library, but its functions return Rust enums, and a newer library returns
//! codes that those do not have. That is undefined behaviour, and such a code can read as success.
//! So the functions are declared here, and each returns an integer.
#![allow(unsafe_code)]

use std::ffi::{CStr, c_char, c_int, c_uint, c_void};

use crate::Error;

/// The codes of `CUresult` that we tell apart.
pub const OUT_OF_MEMORY: c_int = 2;
pub const STUB_LIBRARY: c_int = 34;
pub const NO_DEVICE: c_int = 100;

/// A context, a stream, an event, a module or a function.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Handle(*mut c_void);

// SAFETY: we never follow the pointer, and the driver takes its handles on any thread.
unsafe impl Send for Handle {}
// SAFETY: as above.
unsafe impl Sync for Handle {}

impl Handle {
    pub const NULL: Self = Self(std::ptr::null_mut());
}

/// The default stream, on which everything runs.
pub const STREAM: Handle = Handle::NULL;

/// Declares a table of the functions of the library that `$library` gives.
macro_rules! functions {
    ($table:ident in $library:path { $($name:ident($($parameter:ty),*);)+ }) => {
        #[allow(non_snake_case, clippy::type_complexity)]
        pub struct $table {
            $(pub $name: unsafe extern "C" fn($($parameter),*) -> c_int,)+
        }

        impl $table {
            /// Fails with the name of a function that the library lacks.
            ///
            /// # Safety
            /// The library is there; cudarc panics otherwise.
            pub unsafe fn load() -> Result<Self, &'static str> {
                Ok(Self {$(
                    // SAFETY: the type is that of NVIDIA's header, and the library stays loaded.
                    $name: *unsafe { $library().get(stringify!($name)) }
                        .map_err(|_| stringify!($name))?,
                )+})
            }
        }
    };
}
pub(crate) use functions;

functions!(Driver in cudarc::driver::sys::culib {
    cuInit(c_uint);
    cuDriverGetVersion(*mut c_int);
    cuGetErrorString(c_int, *mut *const c_char);
    cuDeviceGetCount(*mut c_int);
    cuDeviceGet(*mut c_int, c_int);
    cuDeviceGetName(*mut c_char, c_int, c_int);
    cuDeviceGetAttribute(*mut c_int, c_int, c_int);
    cuDeviceTotalMem_v2(*mut usize, c_int);
    cuDeviceGetUuid_v2(*mut [u8; 16], c_int);
    cuDevicePrimaryCtxRetain(*mut Handle, c_int);
    cuCtxSetCurrent(Handle);
    cuStreamSynchronize(Handle);
    cuEventCreate(*mut Handle, c_uint);
    cuEventRecord(Handle, Handle);
    cuEventElapsedTime(*mut f32, Handle, Handle);
    cuEventDestroy_v2(Handle);
    cuMemGetInfo_v2(*mut usize, *mut usize);
    cuMemAlloc_v2(*mut u64, usize);
    cuMemAllocAsync(*mut u64, usize, Handle);
    cuMemFree_v2(u64);
    cuMemFreeAsync(u64, Handle);
    cuMemsetD8Async(u64, u8, usize, Handle);
    cuMemcpyHtoDAsync_v2(u64, *const c_void, usize, Handle);
    cuMemcpyDtoHAsync_v2(*mut c_void, u64, usize, Handle);
    cuMemcpyDtoDAsync_v2(u64, u64, usize, Handle);
    cuModuleLoadData(*mut Handle, *const c_void);
    cuModuleGetFunction(*mut Handle, Handle, *const c_char);
    cuLaunchKernel(
        Handle, c_uint, c_uint, c_uint, c_uint, c_uint, c_uint, c_uint, Handle, *mut *mut c_void,
        *mut *mut c_void
    );
});

impl Driver {
    /// Any status but 0 is a failure.
    pub fn check(&self, status: c_int) -> Result<(), Error> {
        match status {
            0 => Ok(()),
            OUT_OF_MEMORY => Err(Error::Failed("it is out of memory".into())),
            _ => Err(Error::Failed(self.in_words(status))),
        }
    }

    pub fn in_words(&self, status: c_int) -> String {
        let mut words = std::ptr::null();
        // SAFETY: it writes one pointer.
        if unsafe { (self.cuGetErrorString)(status, &raw mut words) } != 0 || words.is_null() {
            return format!("CUDA error {status}");
        }
        // SAFETY: the driver's own text ends in NUL.
        format!("CUDA error {status}, {}", unsafe { CStr::from_ptr(words) }.to_string_lossy())
    }
}
