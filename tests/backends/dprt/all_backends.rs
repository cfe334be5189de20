//! reference = cpu = cuda = rtl, as a user of the library sees it.

use pellicle::dprt::{forward, inverse};
use pellicle::unwrap::{Arithmetic, Method, UnwrapOptions, unwrap};
use pellicle::{Backend, Execution, Samples, Simulator};
use pellicle_checks::generated::Fringes;
use pellicle_hdl::kernel::Format;

use crate::support::{Fill, on, raster, reference_and_optimised};

/// All that must be equal, bit for bit.
fn results(execution: &Execution) -> impl PartialEq + use<> {
    let pixel = Format::signed(12);
    let image = raster(&Fill::Noise(1).image((17, 17), pixel), pixel);
    let transform = forward(&image, execution).unwrap();
    let back = inverse(&transform.raster, &Default::default(), execution).unwrap();
    assert_eq!(back.raster, image);
    assert_eq!([transform.report.backend, back.report.backend], [execution.backend; 2]);

    let unwrapped = [Method::Relax, Method::Arm].map(|method| {
        let mut options = UnwrapOptions::default();
        (options.method, options.arithmetic) = (method, Some(Arithmetic::Fixed));
        (options.arm.levels, options.arm.sweeps) = (1, 3);
        let result = unwrap(&Fringes::noisy(20).unwrap().wrapped, &options, execution).unwrap();
        assert_eq!(result.report.backend, execution.backend);
        let Samples::F32(phase) = result.raster.samples else { panic!("not f32") };
        (phase.mapv(f32::to_bits), result.rounds, result.saturated)
    });
    (transform.raster, unwrapped)
}

#[test]
fn reference_equals_cpu_equals_cuda_equals_rtl() {
    let mut rtl = on(Backend::Rtl);
    (rtl.rtl.simulator, rtl.rtl.stages, rtl.rtl.max_width) = (Simulator::Native, Some(1), Some(32));
    let expected = results(&rtl);
    for execution in reference_and_optimised() {
        assert!(results(&execution) == expected, "{execution:?}");
    }
}
