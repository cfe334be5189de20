//! The C interface. `include/pellicle.h` is made from it.
//!
//! Every pointer is null or valid, an input stays unchanged during its call, and a string ends in NUL.

#![allow(unsafe_code, reason = "C passes pointers")]
#![allow(clippy::missing_safety_doc, reason = "it is the same for all, and stands above")]

mod array;

use std::cell::{Cell, RefCell};
use std::ffi::{CStr, CString, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};

pub use array::*;
use pellicle::{ErrorKind, Raster, Samples, Spelling};
use pellicle_calls::{Answer, Failure, spelling};

/// The job succeeded.
pub const PELLICLE_OK: i32 = 0;
/// The arrays or the options are invalid for this job.
pub const PELLICLE_BAD_INPUT: i32 = 1;
/// A file could not be read.
pub const PELLICLE_BAD_FILE: i32 = 2;
/// The backend is missing, or has failed.
pub const PELLICLE_BAD_BACKEND: i32 = 3;
/// There is too little memory for the job.
pub const PELLICLE_NO_MEMORY: i32 = 4;

thread_local! {
    static SPELLING: Cell<Spelling> = const { Cell::new(spelling::json) };
    static REPORT: RefCell<CString> = RefCell::default();
}

/// Returns the report of this thread's last job. The string stays valid until the thread's next job. After a failure it
/// is the error message, with the cause and the remedy. Otherwise it is a JSON object with the keys that the command
/// prints for that job.
#[unsafe(no_mangle)]
pub extern "C" fn pellicle_report() -> *const c_char {
    REPORT.with_borrow(|report| report.as_ptr())
}

/// If `on` is not 0, this thread's messages name options as MATLAB writes them, rather than as JSON.
#[unsafe(no_mangle)]
pub extern "C" fn pellicle_use_matlab_spelling(on: i32) {
    SPELLING.set(if on == 0 { spelling::json } else { spelling::matlab });
}

/// Frees a result and resets it to empty. It does nothing for NULL, an input or an empty array. A job that fails does
/// not write to its results, so initialise them to `{0}`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pellicle_free(array: *mut PellicleArray) {
    // SAFETY: it is null or valid.
    if let Some(array) = unsafe { array.as_mut() }.filter(|array| !array.owner.is_null()) {
        // SAFETY: only `owning` sets the owner, from such a box, and it is forgotten here.
        drop(unsafe { Box::from_raw(array.owner.cast::<Samples<'static>>()) });
        *array = PellicleArray::EMPTY;
    }
}

/// Computes the discrete periodic Radon transform. The image is padded to a prime side N, and the result has N + 1 rows
/// of N sums.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pellicle_dprt(
    image: *const PellicleArray,
    options: *const c_char,
    transform: *mut PellicleArray,
) -> i32 {
    // SAFETY: the caller guarantees that its pointers are valid.
    unsafe { run("dprt forward", &[("image", image)], options, &[transform]) }
}

/// Computes the inverse discrete periodic Radon transform.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pellicle_idprt(
    transform: *const PellicleArray,
    options: *const c_char,
    image: *mut PellicleArray,
) -> i32 {
    // SAFETY: the caller guarantees that its pointers are valid.
    unsafe { run("dprt inverse", &[("transform", transform)], options, &[image]) }
}

/// Computes the exact convolution of integer arrays.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pellicle_convolve(
    image: *const PellicleArray,
    kernel: *const PellicleArray,
    options: *const c_char,
    sums: *mut PellicleArray,
) -> i32 {
    // SAFETY: the caller guarantees that its pointers are valid.
    unsafe { run("dprt convolve", &[("image", image), ("kernel", kernel)], options, &[sums]) }
}

/// Unwraps a phase in radians, or a complex interferogram. `coherence`, `mask` and `components` may be NULL. Pixels
/// whose mask is 0 are left out. `components` is empty unless the options include `"components": true`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pellicle_unwrap(
    phase: *const PellicleArray,
    coherence: *const PellicleArray,
    mask: *const PellicleArray,
    options: *const c_char,
    unwrapped: *mut PellicleArray,
    components: *mut PellicleArray,
) -> i32 {
    let inputs = [("phase", phase), ("coherence", coherence), ("mask", mask)];
    // SAFETY: the caller guarantees that its pointers are valid.
    unsafe { run("unwrap", &inputs, options, &[unwrapped, components]) }
}

/// Like `pellicle_unwrap`, but flattens the phase by `estimate`, a coarse unwrapped phase in radians, unless that is NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pellicle_unwrap_with_estimate(
    phase: *const PellicleArray,
    coherence: *const PellicleArray,
    mask: *const PellicleArray,
    estimate: *const PellicleArray,
    options: *const c_char,
    unwrapped: *mut PellicleArray,
    components: *mut PellicleArray,
) -> i32 {
    let inputs =
        [("phase", phase), ("coherence", coherence), ("mask", mask), ("estimate", estimate)];
    // SAFETY: the caller guarantees that its pointers are valid.
    unsafe { run("unwrap", &inputs, options, &[unwrapped, components]) }
}

/// Computes the unwrapped phase of a quadrature microscope's images. Each input points to four arrays, one for each
/// camera. `amplitude` may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pellicle_oqm(
    mixed: *const PellicleArray,
    signal: *const PellicleArray,
    reference: *const PellicleArray,
    dark: *const PellicleArray,
    options: *const c_char,
    phase: *mut PellicleArray,
    amplitude: *mut PellicleArray,
) -> i32 {
    let kinds = [("mixed", mixed), ("signal", signal), ("reference", reference), ("dark", dark)];
    let given = kinds.into_iter().filter(|(_, first)| !first.is_null());
    let inputs = given
        .flat_map(|(kind, first)| (0..4).map(move |camera| (kind, first.wrapping_add(camera))));
    // SAFETY: the caller guarantees that its pointers are valid.
    unsafe { run("oqm", &Vec::from_iter(inputs), options, &[phase, amplitude]) }
}

/// Deconvolves an image or a z-stack by the Richardson-Lucy algorithm.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pellicle_deconvolve(
    image: *const PellicleArray,
    psf: *const PellicleArray,
    options: *const c_char,
    sharp: *mut PellicleArray,
) -> i32 {
    // SAFETY: the caller guarantees that its pointers are valid.
    unsafe { run("deconvolve", &[("image", image), ("psf", psf)], options, &[sharp]) }
}

unsafe fn run(
    job: &str,
    inputs: &[(&str, *const PellicleArray)],
    options: *const c_char,
    outputs: &[*mut PellicleArray],
) -> i32 {
    let call = || {
        let mut arrays = Vec::new();
        for &(name, input) in inputs.iter().filter(|(_, input)| !input.is_null()) {
            // SAFETY: it is valid, with its samples, for this call.
            arrays.push((name.into(), Raster::new(unsafe { (*input).samples() }?)));
        }
        // SAFETY: it ends in NUL.
        let options = if options.is_null() { c"{}" } else { unsafe { CStr::from_ptr(options) } };
        pellicle_calls::call(job, arrays, &options.to_string_lossy(), SPELLING.get(), &mut || false)
    };
    // A panic must not end the host, which may be somebody's MATLAB.
    let bug = |_| {
        Err(Failure {
            kind: ErrorKind::Backend,
            message: "internal error in Pellicle: please report it".into(),
        })
    };
    let (status, text) = match catch_unwind(AssertUnwindSafe(call)).unwrap_or_else(bug) {
        Ok(Answer { arrays, report }) => {
            let mut results = arrays.into_iter().map(|(_, raster)| raster.samples);
            for (&output, result) in outputs
                .iter()
                .map(|output| (output, results.next()))
                .filter(|(output, _)| !output.is_null())
            {
                // SAFETY: it is valid, and what it held is not read.
                unsafe { output.write(result.map_or(PellicleArray::EMPTY, PellicleArray::owning)) };
            }
            (PELLICLE_OK, report.to_string())
        }
        Err(Failure { kind: ErrorKind::Input, message }) => (PELLICLE_BAD_INPUT, message),
        Err(Failure { kind: ErrorKind::File, message }) => (PELLICLE_BAD_FILE, message),
        Err(Failure { kind: ErrorKind::Memory, message }) => (PELLICLE_NO_MEMORY, message),
        Err(Failure { message, .. }) => (PELLICLE_BAD_BACKEND, message),
    };
    REPORT.set(CString::new(text.replace('\0', " ")).expect("it has no NUL"));
    status
}
