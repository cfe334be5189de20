use super::*;
use crate::regions::integrate;

/// Dense residues, holes of many sizes, and enough rows for strips.
fn random_network(seed: u64) -> (Vec<f32>, (usize, usize), [Arcs; 2]) {
    let mut random = fastrand::Rng::with_seed(seed);
    let (rows, columns) = (random.usize(2..300), random.usize(2..24));
    let (masked, charged) = ([0.0, 0.05, 0.3][seed as usize % 3], random.f32());
    let phase = Vec::from_iter(
        (0..rows * columns).map(|_| if random.f32() < masked { f32::NAN } else { 0.0 }),
    );
    let arcs = [columns, 1].map(|back| {
        let mut arcs = Arcs::new(phase.len());
        for pixel in (back..phase.len()).filter(|pixel| back > 1 || pixel % columns > 0) {
            if !(phase[pixel] + phase[pixel - back]).is_nan() {
                arcs.steps[pixel] = if random.f32() < charged { random.i8(-1..=1) } else { 0 };
                arcs.costs[pixel] =
                    [(); 2].map(|()| 1 + (random.u16(..u16::MAX) >> random.u8(..16)));
            }
        }
        arcs
    });
    (phase, (rows, columns), arcs)
}

/// A flow is optimal if its residual graph has no negative cycle, which Bellman-Ford detects.
fn has_negative_cycle(flow: &Flow, arcs: &[Arcs; 2], (rows, columns): (usize, usize)) -> bool {
    let mut changes = Vec::new();
    for (row, column, axis) in ndarray::indices((rows + 1, columns + 1, 2)) {
        if row + axis > rows || column + 1 - axis > columns {
            continue;
        }
        let here = row * (columns + 1) + column;
        let (raising, lowering) = match axis {
            0 => (here + 1, here),
            _ => (here, here + columns + 1),
        };
        let (added, [up, down]) = match row < rows && column < columns {
            true => {
                let pixel = row * columns + column;
                (flow.nodes[pixel].added[axis], arcs[axis].costs[pixel].map(i64::from))
            }
            false => (0, [0, 0]),
        };
        changes.push((raising, lowering, if added < 0 { -down } else { up }));
        changes.push((lowering, raising, if added > 0 { -up } else { down }));
    }
    let mut distances = vec![0i64; (rows + 1) * (columns + 1)];
    (0..distances.len()).all(|_| {
        changes.iter().fold(false, |shortened, &(from, to, cost)| {
            let shorter = distances[from] + cost < distances[to];
            distances[to] = distances[to].min(distances[from] + cost);
            shortened | shorter
        })
    })
}

/// Solves the network, and checks that the steps can then be integrated.
fn solved(phase: &[f32], shape: (usize, usize), arcs: &[Arcs; 2]) -> Flow {
    let scene = Scene { shape, phase, coherence: None, looks: 1.0 };
    let flow = Flow::solve(&scene, arcs, Isa::best(), Progress::none()).unwrap();
    let step =
        |axis: usize, pixel: usize| i32::from(arcs[axis].steps[pixel]) + flow.added(axis, pixel);
    let cycles = integrate(&scene, step, |_| 0.0).unwrap();
    for (axis, back) in [shape.1, 1].into_iter().enumerate() {
        for pixel in (0..phase.len()).filter(|&pixel| arcs[axis].costs[pixel] != [0, 0]) {
            assert_eq!(cycles[pixel] - cycles[pixel - back], step(axis, pixel));
        }
    }
    flow
}

/// A cheap line at some angle, with `cuts` nested cuts along it, each of which must be undone.
fn rupture(side: usize, slope: f32, cuts: usize, seed: u64) -> ([Arcs; 2], u64) {
    let mut random = fastrand::Rng::with_seed(seed);
    let height = |pixel: usize| {
        let (row, column) = ((pixel / side) as f32, (pixel % side) as f32);
        let along = (column / side as f32 - 0.5).abs();
        let is_below = row > side as f32 / 2.0 + slope * (column - side as f32 / 2.0);
        (is_below, (cuts as f32 * (0.2 - along) / 0.15).clamp(0.0, cuts as f32) as i8)
    };
    let mut least = 0;
    let arcs = [side, 1].map(|back| {
        let mut arcs = Arcs::new(side * side);
        for pixel in (back..side * side).filter(|pixel| back > 1 || pixel % side > 0) {
            let ((is_below, step), (was_below, _)) = (height(pixel), height(pixel - back));
            let is_on_line = is_below != was_below && step > 0;
            let cost = if is_on_line { random.u16(2000..4000) } else { random.u16(4000..12000) };
            arcs.costs[pixel] = [cost; 2];
            if is_on_line {
                arcs.steps[pixel] = if is_below { step } else { -step };
                least += u64::from(cost) * step as u64;
            }
        }
        arcs
    });
    (arcs, least)
}

#[test]
fn corridors_find_a_long_rupture_at_any_angle() {
    const SIDE: usize = 1200;
    for (seed, slope) in (0..).zip([0.25, 0.4, -1.0]) {
        let (arcs, least) = rupture(SIDE, slope, 60, seed);
        let flow = solved(&vec![0.0; SIDE * SIDE], (SIDE, SIDE), &arcs);
        assert!(flow.nodes.iter().any(|node| node.is_settled()), "it has walls");
        let cost_of = |(axis, pixel): (usize, usize)| {
            u64::from(flow.added(axis, pixel).unsigned_abs())
                * u64::from(arcs[axis].costs[pixel][0])
        };
        let cost: u64 = ndarray::indices((2, SIDE * SIDE)).into_iter().map(cost_of).sum();
        assert!(cost <= least + least / 100, "{cost} and {least} at {slope}");
    }
}

#[test]
fn a_hole_may_hold_more_charge_than_a_node() {
    const SIDE: usize = 1000;
    let place = |pixel: usize| [pixel / SIDE, pixel % SIDE].map(|at| at as f32 - 499.5);
    let phase = Vec::from_iter((0..SIDE * SIDE).map(place).map(|[y, x]| {
        let turns = 300.0 * y.atan2(x) / std::f32::consts::TAU;
        if y.hypot(x) < 150.0 { f32::NAN } else { turns - turns.round() }
    }));
    let arcs = [SIDE, 1].map(|back| {
        let mut arcs = Arcs::new(phase.len());
        for pixel in (back..phase.len()).filter(|pixel| back > 1 || pixel % SIDE > 0) {
            let step = phase[pixel] - phase[pixel - back];
            if !step.is_nan() {
                (arcs.steps[pixel], arcs.costs[pixel]) = (-step.round() as i8, [9; 2]);
            }
        }
        arcs
    });
    let flow = solved(&phase, (SIDE, SIDE), &arcs);
    let cuts = flow.nodes.iter().zip(&phase).filter(|(_, phase)| !phase.is_nan());
    let cuts: usize =
        cuts.flat_map(|(node, _)| node.added).map(|added| usize::from(added.unsigned_abs())).sum();
    assert!((300 * 340..300 * 360).contains(&cuts), "{cuts}");
}

#[test]
fn the_flow_cancels_every_residue_at_the_least_cost() {
    for seed in 0..60 {
        let (phase, shape, arcs) = random_network(seed);
        let flow = solved(&phase, shape, &arcs);
        assert!(!has_negative_cycle(&flow, &arcs, shape), "{seed}");
    }
}
