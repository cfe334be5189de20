use ndarray::{Array2, s};
use pellicle_runtime::Progress;

use super::*;
use crate::{Backend, components, relax};

/// Cycles and labels.
type Results = (Array2<i32>, Array2<u32>);

fn unwrapped(phase: &Array2<f32>) -> (Array2<i32>, crate::Components) {
    let scene =
        Scene { shape: phase.dim(), phase: phase.as_slice().unwrap(), coherence: None, looks: 4.0 };
    let cycles = relax(&scene, Backend::Cpu(Isa::best()), Progress::none()).unwrap().cycles;
    let labels = components(&scene, cycles.as_slice().unwrap(), Isa::best(), Progress::none());
    (cycles, labels.unwrap())
}

fn in_pieces(phase: &Array2<f32>) -> Results {
    let layout = Layout::within(phase.dim(), 6 << 20, 48).unwrap();
    assert!(layout.grid().iter().all(|&pieces| pieces >= 3), "{layout:?}");
    let mut stitcher = Stitcher::new(layout);
    let cores = Vec::from_iter((0..layout.count()).map(|number| {
        let [rows, columns] = layout.piece(number).area;
        let phase = phase.slice(s![rows, columns]).to_owned();
        let (cycles, components) = unwrapped(&phase);
        let (phase, cycles) = (phase.as_slice().unwrap(), cycles.as_slice().unwrap());
        stitcher.add(&Solved { phase, cycles, components: &components, fill: None })
    }));
    let stitching = stitcher.finish(Some(0), Progress::none()).unwrap();
    let (mut cycles, mut labels) = (Array2::zeros(phase.dim()), Array2::zeros(phase.dim()));
    for (number, pixels) in cores.iter().enumerate() {
        let ([rows, columns], core) = (layout.piece(number).core, stitching.apply(number, pixels));
        let (shape, area) = ((rows.len(), columns.len()), s![rows, columns]);
        cycles.slice_mut(area).assign(&Array2::from_shape_vec(shape, core.cycles).unwrap());
        labels.slice_mut(area).assign(&Array2::from_shape_vec(shape, core.labels).unwrap());
    }
    (cycles, labels)
}

/// Hills with a little noise, plus `more(y, x)` turns.
fn scene(more: impl Fn(f32, f32) -> f32) -> Array2<f32> {
    let mut random = fastrand::Rng::with_seed(1);
    Array2::from_shape_fn((801, 1003), |(row, column)| {
        let (y, x) = (row as f32, column as f32);
        let turns = 5.0 * (x / 70.0).sin() * (y / 90.0).cos() + 0.25 * random.f32() + more(y, x);
        turns - turns.round()
    })
}

/// The shares of the labelled pixels that are on another cycle, and of all that have another label.
fn differences(phase: &Array2<f32>) -> [f64; 2] {
    let ((cycles, whole), (stitched, labels)) = (unwrapped(phase), in_pieces(phase));
    let moved = ndarray::Zip::from(&cycles).and(&stitched).and(&whole.labels);
    let moved = moved.fold(0, |count, a, b, &label| count + usize::from(label > 0 && a != b));
    let relabelled = labels.iter().zip(&whole.labels).filter(|(a, b)| a != b).count();
    [moved, relabelled].map(|count| count as f64 / phase.len() as f64)
}

#[test]
fn a_river_that_is_bridged_only_in_another_piece_leaves_no_seam() {
    // The banks drift apart by ten cycles, which no piece but the first can know.
    let river = |y: f32, x: f32| x - 480.0 - 40.0 * (y / 60.0).sin();
    let phase = scene(|y, x| match river(y, x) {
        across if across.abs() < 6.0 && y > 30.0 => f32::NAN,
        across => across.signum() * (y - 30.0).max(0.0) / 150.0,
    });
    let [moved, relabelled] = differences(&phase);
    assert!(moved == 0.0 && relabelled < 1e-4, "{moved} {relabelled}");
}

#[test]
fn a_rupture_through_several_pieces_keeps_its_step() {
    let phase = scene(|y, x| {
        let slip = (4.0 - (x - 500.0).abs() / 70.0).max(0.0);
        if y > 330.0 + 0.1 * x { slip.min(2.5) } else { 0.0 }
    });
    let [moved, relabelled] = differences(&phase);
    // Where the step is a whole cycle, the cut follows the borders of blocks.
    assert!(moved < 5e-3 && relabelled < 0.02, "{moved} {relabelled}");
}

#[test]
fn islands_have_global_labels_and_their_estimated_offsets() {
    // One channel lies along a seam.
    let seam = Layout::within((801, 1003), 6 << 20, 48).unwrap().piece(0).core[1].end as f32;
    let is_water = |y: f32, x: f32| (x - seam).abs() < 5.0 || (y - 0.3 * x - 350.0).abs() < 3.0;
    let [moved, relabelled] =
        differences(&scene(|y, x| if is_water(y, x) { f32::NAN } else { 0.0 }));
    assert!(moved == 0.0 && relabelled < 1e-4, "{moved} {relabelled}");
}

#[test]
fn the_cores_of_any_layout_tile_the_image_within_the_memory() {
    let mut random = fastrand::Rng::with_seed(2);
    let mut planned = 0;
    for _ in 0..300 {
        let [rows, columns] = [(); 2].map(|()| 1 + (random.usize(..1 << 17) >> random.u32(..17)));
        let bytes = (1 << 22) << random.u32(..10);
        let Some(layout) = Layout::within((rows, columns), bytes, 48) else { continue };
        let pieces = (0..layout.count()).map(|number| layout.piece(number));
        assert!(
            pieces.clone().all(|piece| 48 * piece.area[0].len() * piece.area[1].len() <= bytes)
        );
        assert_eq!(
            pieces.map(|piece| piece.core[0].len() * piece.core[1].len()).sum::<usize>(),
            rows * columns
        );
        planned += 1;
    }
    assert!(planned > 250);
}
