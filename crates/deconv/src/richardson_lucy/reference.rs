//! The reference implementation: the formula, in `f64`.

use ndarray::{Array3, ArrayView3, Axis as Along, Zip, s};
use num_complex::Complex64;
use pellicle_fourier::Real;
use pellicle_runtime::{Cancelled, Progress};

use super::axis::Axis;
use super::weights::Weights;
use super::{MIN_KEPT, MIN_WEIGHT, Problem, product};

pub fn bytes(axes: &[Axis; 3]) -> f64 {
    let [grid, object] = [|axis: &Axis| axis.grid, |axis: &Axis| axis.object.len()]
        .map(|length| product(axes.iter().map(length)));
    2.0 * 16.0 * grid + 8.0 * 8.0 * object
}

pub fn solve(problem: &Problem, progress: Progress) -> Result<Array3<f32>, Cancelled> {
    let Problem { axes, iterations, .. } = problem;
    let image = problem.image.mapv(|sample| f64::from(sample * problem.scale));
    let weights = weights(problem);
    let [mut estimate, mut previous] = [0, iterations.volumes() - 1].map(|volume| {
        let values = problem.start_volume(volume).into_iter().map(f64::from).collect();
        Array3::from_shape_vec(weights.dim(), values).expect("the object's voxels")
    });
    let blur = Blur::new(problem);
    let floor = f64::from(problem.floor);

    for (done, index) in problem.round.indices.clone().enumerate() {
        progress.report(done, problem.round.indices.len())?;
        let ratio = Zip::from(&image)
            .and(&blur.of(estimate.view(), axes))
            .map_collect(|&g, &blurred| if g.is_nan() { 1.0 } else { g / blurred.max(floor) });
        let projected = blur.transposed_of(ratio.view(), axes);
        let momentum = f64::from(iterations.momentum(index));
        Zip::from(&mut estimate).and(&mut previous).and(&projected).and(&weights).for_each(
            |f, previous, &projected, &weight| {
                let full = weight.max(MIN_WEIGHT.into());
                let next = (*f * (projected + (full - weight)) / full).max(0.0);
                *f = (next + momentum * (next - *previous)).max(f64::from(MIN_KEPT) * next);
                *previous = next;
            },
        );
    }
    let volumes =
        [estimate, previous].map(|volume| Vec::from_iter(volume.iter().map(|&value| value as f32)));
    Ok(problem.result_of([&volumes[0], &volumes[1]]))
}

fn weights(problem: &Problem) -> Array3<f64> {
    let [depth, rows, columns] = &problem.axes;
    let mut weights = Array3::zeros(problem.axes.each_ref().map(|axis| axis.object.len()));
    for (mut weights, plane) in weights.outer_iter_mut().zip(depth.object.clone()) {
        let of_plane = Weights::of_plane(&problem.axes, problem.psf, plane);
        for ((y, x), weight) in weights.indexed_iter_mut() {
            *weight = of_plane.at(rows.object.start + y, columns.object.start + x);
        }
    }
    weights
}

/// Convolution with the PSF, from the object to the image.
struct Blur {
    spectrum: Array3<Complex64>,
}

impl Blur {
    fn new(Problem { axes, psf, .. }: &Problem) -> Self {
        let mut spectrum = Array3::zeros(axes.each_ref().map(|axis| axis.grid));
        let voxels = spectrum.len() as f64;
        for (tap, value) in psf.taps().indexed_iter() {
            let position = |along: usize, tap| axes[along].tap_position(tap, axes[along].grid).0;
            spectrum[(position(0, tap.0), position(1, tap.1), position(2, tap.2))] +=
                value / voxels;
        }
        transform(&mut spectrum, FORWARD);
        Self { spectrum }
    }

    fn of(&self, object: ArrayView3<f64>, axes: &[Axis; 3]) -> Array3<f64> {
        let mut grid = Array3::zeros(self.spectrum.dim());
        for position in ndarray::indices(axes.each_ref().map(|axis| axis.extended.end)) {
            grid[position] = object[source_of(axes, position)].into();
        }
        self.convolve(&mut grid, |factor| factor);
        let [z, y, x] = axes.each_ref().map(|axis| axis.image.clone());
        grid.slice(s![z, y, x]).mapv(|value| value.re)
    }

    fn transposed_of(&self, image: ArrayView3<f64>, axes: &[Axis; 3]) -> Array3<f64> {
        let mut grid = Array3::zeros(self.spectrum.dim());
        let [z, y, x] = axes.each_ref().map(|axis| axis.image.clone());
        grid.slice_mut(s![z, y, x]).zip_mut_with(&image, |to, &value| *to = Complex64::from(value));
        self.convolve(&mut grid, |factor| factor.conj());
        let mut object = Array3::zeros(axes.each_ref().map(|axis| axis.object.len()));
        for position in ndarray::indices(axes.each_ref().map(|axis| axis.extended.end)) {
            object[source_of(axes, position)] += grid[position].re;
        }
        object
    }

    fn convolve(&self, grid: &mut Array3<Complex64>, factor: fn(Complex64) -> Complex64) {
        transform(grid, FORWARD);
        grid.zip_mut_with(&self.spectrum, |value, &psf_spectrum| *value *= factor(psf_spectrum));
        transform(grid, INVERSE);
    }
}

/// The object's index for a position in the extended grid.
fn source_of(axes: &[Axis; 3], (z, y, x): (usize, usize, usize)) -> [usize; 3] {
    [(0, z), (1, y), (2, x)].map(|(along, at)| axes[along].source_of(at) - axes[along].object.start)
}

const FORWARD: usize = 0;
const INVERSE: usize = 1;

fn transform(grid: &mut Array3<Complex64>, direction: usize) {
    for along in (0..3).map(Along) {
        let fft = &f64::plans(grid.len_of(along))[direction];
        let mut scratch = vec![Complex64::ZERO; fft.get_inplace_scratch_len()];
        for mut line in grid.lanes_mut(along).into_iter().filter(|line| line.len() > 1) {
            let mut values = line.to_vec();
            fft.process_with_scratch(&mut values, &mut scratch);
            line.iter_mut().zip(values).for_each(|(to, value)| *to = value);
        }
    }
}
