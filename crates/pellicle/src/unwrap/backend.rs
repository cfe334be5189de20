//! Which backend and which arithmetic do the sweeps.

use ndarray::{Array2, ArrayD};
use pellicle_job::{Resources, UnwrapBackend};
use pellicle_runtime::{message, with};

use super::{Arithmetic, ArmOptions, Method, Order, UnwrapOptions};
use crate::{Backend, Error, Execution, Raster};

/// Finds the backend for planes of `size`, or refuses options that it cannot follow.
pub fn choose(
    options: &UnwrapOptions,
    execution: &Execution,
    size: (usize, usize),
) -> Result<UnwrapBackend, Error> {
    let on_a_core = execution.backend == Backend::Rtl;
    let is_realtime = options.method == Method::Realtime;
    let is_fixed =
        options.arithmetic.map_or(on_a_core || is_realtime, |given| given == Arithmetic::Fixed);
    let is_natural = options.method == Method::Arm && options.arm.order == Order::Natural;
    let has_no_core = matches!(options.method, Method::Lp | Method::Ls);
    let refusal = match execution.backend {
        _ if has_no_core && (on_a_core || is_fixed) => message!(
            "lp and ls have no core and no fixed point: use ",
            [method = "relax"],
            ", or ",
            [backend = "cpu"],
            " in floating point"
        ),
        _ if is_realtime && !is_fixed => {
            message!("realtime is defined in fixed point: leave out ", [arithmetic])
        }
        _ if is_realtime => return UnwrapBackend::realtime(execution, size),
        Backend::Cpu | Backend::Cuda | Backend::Rtl if is_natural => {
            message!("the natural order is serial: use ", [backend = "reference"])
        }
        _ if is_natural && is_fixed => {
            message!("fixed point has only the red-black order: use ", [arithmetic = "float"])
        }
        Backend::Rtl if !is_fixed => message!(
            "the core is in fixed point: use ",
            [arithmetic = "fixed"],
            ", or ",
            [backend = "cpu"]
        ),
        _ => {
            let order = if is_natural {
                pellicle_unwrap::Order::Natural
            } else {
                pellicle_unwrap::Order::RedBlack
            };
            return UnwrapBackend::new(execution, is_fixed, order, size);
        }
    };
    Err(Error::input(refusal))
}

/// Whether `auto` should try a GPU. Starting one can take a second, so it is for runs that would take
/// the CPU several: those of `arm`, whose sweeps are nearly all of it.
pub fn suits_a_gpu(options: &UnwrapOptions, execution: &Execution, pixels: usize) -> bool {
    const MIN_GPU_UPDATES_PER_THREAD: f64 = 2e9;
    let ArmOptions { sweeps, order, .. } = options.arm;
    let threads = execution.thread_count().unwrap_or(1);
    let updates = pixels as f64 * sweeps as f64 * options.arm.max_levels().max(1) as f64;
    (execution.backend, execution.instructions) == (Backend::Auto, None)
        && (options.method, order) == (Method::Arm, Order::RedBlack)
        && updates >= MIN_GPU_UPDATES_PER_THREAD * threads as f64
        && execution.has_real_gpu()
}

/// Unwraps a small image on the GPU and on the CPU, which must give the same phase.
pub fn try_gpu(options: &UnwrapOptions, execution: &Execution) -> Result<(), Error> {
    let mut random = fastrand::Rng::with_seed(1);
    // Hills under enough noise to have residues, round a masked square.
    let wrapped = Raster::new(Array2::from_shape_fn((64, 64), |(row, column)| {
        let phase =
            9.0 * (row as f32 / 15.0).sin() * (column as f32 / 19.0).cos() + 2.5 * random.f32();
        if row / 8 == 4 && column / 8 == 3 { f32::NAN } else { phase.sin().atan2(phase.cos()) }
    }));
    let trial = UnwrapOptions {
        method: Method::Arm,
        arithmetic: options.arithmetic,
        arm: ArmOptions { sweeps: 20, ..ArmOptions::default() },
        ..UnwrapOptions::default()
    };
    let bits_on = |backend| {
        let on = with!(*execution, backend, progress: None, trace: None);
        let phase = ArrayD::<f32>::try_from(super::unwrap(&wrapped, &trial, &on)?.raster.samples)?;
        Ok::<_, Error>(phase.mapv(f32::to_bits))
    };
    if bits_on(Backend::Cuda)? != bits_on(Backend::Cpu)? {
        let why =
            "its result for a small trial differs from the CPU's: run `pellicle verify unwrap`";
        return Err(Error::backend(why));
    }
    Ok(())
}
