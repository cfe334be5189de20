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
fn has_negative_cycle(flow: &Flow, (rows, columns): (usize, usize)) -> bool {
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
                (flow.nodes[pixel].added[axis], flow.arcs[axis].costs[pixel].map(i64::from))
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

#[test]
fn the_flow_cancels_every_residue_at_the_least_cost() {
    for seed in 0..60 {
        let (phase, shape, arcs) = random_network(seed);
        let scene = Scene { shape, phase: &phase, coherence: None, looks: 1.0 };
        let flow = Flow::solve(&scene, &arcs, Isa::best(), Progress::none()).unwrap();
        let cycles = integrate(&scene, |axis, pixel| flow.step(axis, pixel), |_| 0.0).unwrap();
        for (axis, back) in [shape.1, 1].into_iter().enumerate() {
            for pixel in (0..phase.len()).filter(|&pixel| arcs[axis].costs[pixel] != [0, 0]) {
                assert_eq!(cycles[pixel] - cycles[pixel - back], flow.step(axis, pixel), "{seed}");
            }
        }
        assert!(!has_negative_cycle(&flow, shape), "{seed}");
    }
}
