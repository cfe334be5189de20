use std::f32::consts::TAU;

use pellicle::ndarray::{Array1, Array2};

use crate::Sandbox;

/// Offset, sigsq, dzmax and laycost.
type Arc = [i16; 4];

/// The total, from the definition: the flows are what the result's differences add to the wrapped ones.
fn total(arcs: &[Arc], phase: &Array2<f32>) -> i64 {
    let [down, across] = [0, 1].map(|axis| phase.diff(1, pellicle::ndarray::Axis(axis)));
    let flows = down.iter().map(|step| -step).chain(across.iter().copied());
    let cost = |(step, &[offset, sigsq, _, laycost]): (f32, &Arc)| {
        let cost =
            (200 * (step / TAU).round() as i64 + i64::from(offset)).pow(2) / i64::from(sigsq);
        if laycost == -32000 { cost } else { cost.min(laycost.into()) }
    };
    flows.zip(arcs).map(cost).sum()
}

#[test]
fn the_costs_of_a_file_are_minimised() {
    let (sandbox, mut random) = (Sandbox::new(), fastrand::Rng::with_seed(4));
    for (mode, share_of_shelves) in [("-s", 0.0), ("-d", 0.0), ("-t", 0.0), ("-d", 0.15)] {
        let wrapped = Array2::from_shape_simple_fn((3, 4), || TAU * random.f32());
        let mut arc = || {
            let has_shelf = random.f32() < share_of_shelves;
            if has_shelf {
                [0, 1, 32000, 1]
            } else {
                [random.i16(-400..400), random.i16(1..500), 32000, -32000]
            }
        };
        let arcs: Vec<Arc> = (0..2 * 4 + 3 * 3).map(|_| arc()).collect();
        let terms = if mode == "-s" { 2 } else { 4 };
        sandbox.put("costs", &Array1::from_iter(arcs.iter().flat_map(|arc| arc[..terms].to_vec())));
        sandbox.put("in", &wrapped);
        sandbox.configure("INFILEFORMAT FLOAT_DATA\nOUTFILEFORMAT FLOAT_DATA\nCOSTINFILE costs");
        let run = sandbox.succeeds(&format!("snaphu {mode} -f conf in 4"));

        let phase = sandbox.get::<f32>("snaphu.out", 4);
        assert!(
            ((&phase - &wrapped) / TAU).iter().all(|cycles| (cycles - cycles.round()).abs() < 1e-4)
        );
        let least = total(&arcs, &phase);
        assert!(run.stdout.contains(&format!("Total solution cost: {least}\n")), "{}", run.stdout);
        for set in 0..1 << 12 {
            let raised = Array2::from_shape_fn((3, 4), |(i, j)| {
                phase[(i, j)] + TAU * (set >> (4 * i + j) & 1) as f32
            });
            assert!(total(&arcs, &raised) >= least, "{mode} {set:b}");
        }
    }
}

#[test]
fn bytes_that_are_no_costs_are_refused() {
    let (sandbox, mut random) = (Sandbox::for_snaphu(), fastrand::Rng::with_seed(5));
    for range in [0..1, 1..i16::MAX] {
        sandbox
            .put("costs", &Array1::from_shape_simple_fn(48256 / 2, || random.i16(range.clone())));
        let run = sandbox.run("snaphu --costinfile costs ifg 64");
        assert!(run.status == Some(1) && run.stderr.contains("fit no surface"), "{}", run.stderr);
    }
}
