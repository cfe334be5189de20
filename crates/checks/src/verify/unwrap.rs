//! The methods of unwrapping, in the arithmetics that each has.

use std::f64::consts::TAU;

use ndarray::{Array2, ArrayD, ArrayViewD, Dimension};
use pellicle::unwrap::{Arithmetic, ArmOptions, Method, UnwrapOptions, Unwrapped};
use pellicle::{Backend, Error, Execution, Raster, Report, RtlOptions, Simulator};
use pellicle_hdl::relax::{MAX_HEIGHT, MAX_WIDTH};
use pellicle_job::planes::Stack;
use pellicle_job::{Resources, UnwrapBackend};
use pellicle_runtime::{message, with};
use pellicle_unwrap::Order;

use super::{Check, Verification, as_floats, in_software, on_a_core, sweeps};

/// The fraction of pixels that `f32` or fixed point may put on another cycle than `f64` does.
const ROUNDING: f64 = 1e-3;
/// The fraction that noise may put on another cycle than the truth.
const NOISE: f64 = 5e-3;
/// Enough to go through every step of `arm`, and quick on the reference.
const SHORT_ARM: (usize, usize) = (1, 20);
/// The side of the crop whose every bit is compared: under Verilator, and in the native simulator.
const CROP: [usize; 2] = [256, 24];

const JOBS: [(&str, Method, Arithmetic); 6] = [
    ("relax", Method::Relax, Arithmetic::Float),
    ("relax-fixed", Method::Relax, Arithmetic::Fixed),
    ("arm", Method::Arm, Arithmetic::Float),
    ("arm-fixed", Method::Arm, Arithmetic::Fixed),
    ("lp", Method::Lp, Arithmetic::Float),
    ("realtime", Method::Realtime, Arithmetic::Fixed),
];

/// In floating point, compares the optimised path with the reference where that is reliable, each instruction set and
/// the GPU with the first (for `lp`, the GPU with the reference), and `relax` with the `truth` if that is known. In
/// fixed point, compares the reference with floating point, and the other backends exactly with the reference.
pub fn unwrap(
    wrapped: &Raster,
    truth: Option<ArrayViewD<f64>>,
    simulator: Option<Simulator>,
    execution: &Execution,
) -> Result<Verification, Error> {
    let Verification { mut checks, mut notes } = Verification::default();
    let (rows, columns) = Stack::of(wrapped.samples.shape())?.size;
    let (software, no_gpu) = in_software(execution, rows * columns)?;
    let core = on_a_core(simulator, execution, &mut notes);
    let is_native = core.rtl.simulator == Simulator::Native;
    let side = CROP[usize::from(is_native)];
    let all = [&software[..], &[core]].concat();
    let (fixed, for_the_core) = if is_native || rows > MAX_HEIGHT || columns > MAX_WIDTH {
        let why = if is_native { "the native simulator is slow" } else { "no core is that large" };
        notes.push(message!("rtl ran only on a crop of at most {side} x {side}: {why}"));
        (&software, (rows.min(side), columns.min(side)))
    } else {
        (&all, (rows, columns))
    };
    notes.extend(no_gpu);
    // Bad options of the core are refused before any work.
    UnwrapBackend::new(&core, true, Order::RedBlack, for_the_core)?;
    let on_the_cpu: Vec<_> =
        software.iter().filter(|on| on.backend != Backend::Cuda).copied().collect();
    let steps = 3 * software.len() + 2 * fixed.len() + on_the_cpu.len() + all.len() + 1;

    let arm = with!(ArmOptions::default(), levels: SHORT_ARM.0, sweeps: SHORT_ARM.1);
    let mut in_f64: Option<Run> = None;
    for (job, method, arithmetic) in JOBS {
        let is_fixed = arithmetic == Arithmetic::Fixed;
        let options = with!(UnwrapOptions::default(),
            method,
            arithmetic: Some(arithmetic),
            arm: if method == Method::Arm { arm } else { ArmOptions::default() },
            components: true);
        let mut earlier: Vec<Run> = Vec::new();
        let backends = match method {
            Method::Realtime => &on_the_cpu,
            _ if is_fixed => fixed,
            _ => &software,
        };
        for on in backends {
            let uses_cufft = method == Method::Lp && on.backend == Backend::Cuda;
            if let Some(Err(error)) = uses_cufft.then(pellicle_gpu::fft_version) {
                notes.push(message!("lp was left out on cuda: ", error.cause()));
                continue;
            }
            let callback = execution.reporter().part(checks.len(), steps).callback();
            let (run, report) = Run::of(wrapped, &options, &with!(*on, progress: Some(&callback)))?;
            let mut near = |verdict, reference: &Run| {
                let labels = Some(&reference.labels);
                let found = difference(&run.phase, reference.phase.view(), labels, ROUNDING);
                // Only generated fringes are known to have no tie for a rounding to decide.
                match (
                    found,
                    run.reason_to_differ()
                        .or(reference.reason_to_differ())
                        .filter(|_| truth.is_none()),
                ) {
                    (Some(found), Some(reason_to_differ)) => {
                        notes.push(message!(
                            "{job} on ",
                            report.backend.to_string(),
                            " differs from f64, as it may when {reason_to_differ}: {found}"
                        ));
                        (Some("differs, as it may"), None)
                    }
                    (found, _) => (Some(verdict), found),
                }
            };
            let (verdict, difference) = match (&earlier[..], &truth, &in_f64) {
                ([], _, Some(float)) if is_fixed && method != Method::Realtime => {
                    near("matches floating point", float)
                }
                ([model, ..], ..) if is_fixed => {
                    (Some("equals the reference"), run.any_difference(model))
                }
                ([], Some(truth), _) if matches!(method, Method::Relax | Method::Realtime) => {
                    (Some("matches the truth"), difference(&run.phase, truth.view(), None, NOISE))
                }
                ([], ..) => (None, None),
                ([reference], ..) => near("matches the reference", reference),
                ([reference, ..], ..) if uses_cufft => near("matches the reference", reference),
                ([_, first, ..], ..) => (Some("equals the first cpu"), run.any_difference(first)),
            };
            if earlier.is_empty() && run.saturated > 0 {
                notes.push(message!("{job} saturated at ", run.saturated.to_string(), " pixels"));
            }
            checks.push(Check { job, verdict, report, difference });
            earlier.push(run);
        }
        if !is_fixed && method != Method::Lp {
            in_f64 = earlier.into_iter().next();
        }
    }

    let crop = sweeps::crop(&in_f64.expect("the reference has run").phase, side)?;
    let mut model = None;
    for on in &all {
        let callback = execution.reporter().part(checks.len(), steps).callback();
        let (pixels, report) = sweeps::run(crop.view(), &with!(*on, progress: Some(&callback)))?;
        let verdict = model.is_some().then_some("equals the reference");
        let difference = model.as_ref().and_then(|model| sweeps::difference(&pixels, model));
        checks.push(Check { job: "sweeps", verdict, report, difference });
        model.get_or_insert(pixels);
    }
    if !is_native {
        let callback = execution.reporter().part(checks.len(), steps).callback();
        checks.push(realtime_on_a_core(&crop, &with!(core, progress: Some(&callback)))?);
    }
    Ok(Verification { checks, notes })
}

/// Compares the unwrapping core with the reference, on a `crop` of unwrapped radians.
fn realtime_on_a_core(crop: &Array2<f64>, core: &Execution) -> Result<Check, Error> {
    let wrapped = Raster::new(crop.mapv(|radians| radians.rem_euclid(TAU)));
    let options = with!(UnwrapOptions::default(), method: Method::Realtime, period: Some(TAU), components: true);
    let (model, _) =
        Run::of(&wrapped, &options, &with!(Execution::default(), backend: Backend::Reference))?;
    let (run, report) = Run::of(&wrapped, &options, &with!(*core, rtl: RtlOptions::default()))?;
    let verdict = Some("equals the reference");
    Ok(Check { job: "realtime", verdict, report, difference: run.any_difference(&model) })
}

/// What one backend gave.
struct Run {
    phase: ArrayD<f64>,
    labels: ArrayD<f64>,
    rounds: usize,
    converged: bool,
    saturated: u64,
    doubtful: Vec<usize>,
}

impl Run {
    fn of(
        wrapped: &Raster,
        options: &UnwrapOptions,
        on: &Execution,
    ) -> Result<(Self, Report), Error> {
        let Unwrapped {
            raster, components, rounds, converged, saturated, doubtful, report, ..
        } = pellicle::unwrap::unwrap(wrapped, options, on)?;
        let phase = as_floats(&raster.samples)?;
        let labels = as_floats(&components.expect("they were asked for").samples)?;
        Ok((Self { phase, labels, rounds, converged, saturated, doubtful }, report))
    }

    /// Why another arithmetic need not agree with it.
    fn reason_to_differ(&self) -> Option<&'static str> {
        (self.saturated > 0)
            .then_some("it saturates")
            .or((!self.converged).then_some("it has not converged"))
    }

    fn any_difference(&self, other: &Self) -> Option<String> {
        let unequal = |a: &ArrayD<f64>, b: &ArrayD<f64>, what| {
            let ((at, _), _) =
                a.indexed_iter().zip(b).find(|((_, a), b)| a.to_bits() != b.to_bits())?;
            Some(format!("{what} differs, first at {:?}", at.slice()))
        };
        let [found, expected] = [self, other].map(|run| (run.rounds, run.converged, run.saturated));
        let counts =
            || format!("rounds, convergence and saturation are {found:?}, not {expected:?}");
        unequal(&self.phase, &other.phase, "the phase")
            .or_else(|| unequal(&self.labels, &other.labels, "a label"))
            .or_else(|| (found != expected).then(counts))
            .or_else(|| {
                (self.doubtful != other.doubtful).then(|| "other planes are doubtful".into())
            })
    }
}

/// Compares whole cycles, less the commonest offset, at the pixels that have a label.
fn difference(
    found: &ArrayD<f64>,
    expected: ArrayViewD<f64>,
    labels: Option<&ArrayD<f64>>,
    tolerance: f64,
) -> Option<String> {
    let pairs = found.indexed_iter().zip(&expected);
    let compared = pairs
        .filter(|((at, found), _)| !found.is_nan() && labels.is_none_or(|labels| labels[at] > 0.0));
    let slips =
        compared.map(|((at, found), expected)| (at, ((found - expected) / TAU).round() as i64));
    let mut sorted = Vec::from_iter(slips.clone().map(|(_, slip)| slip));
    sorted.sort_unstable();
    let offset = *sorted.get(sorted.len() / 2)?;

    let mut wrong = slips.filter(|&(_, slip)| slip != offset);
    let (first, _) = wrong.next()?;
    let count = 1 + wrong.count();
    (count as f64 > tolerance * sorted.len() as f64).then(|| {
        format!("{count} pixels are on another cycle; the first is at {:?}", first.slice())
    })
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    #[test]
    fn a_slip_is_counted_and_placed_and_an_offset_is_not() {
        let good = array![[0.0, 1.0], [2.0, 3.0]].into_dyn();
        let mut found = &good + TAU;
        assert_eq!(difference(&found, good.view(), None, 0.0), None);
        found[[1, 0]] += TAU;
        assert_eq!(
            difference(&found, good.view(), None, 0.2).unwrap(),
            "1 pixels are on another cycle; the first is at [1, 0]"
        );
    }
}
