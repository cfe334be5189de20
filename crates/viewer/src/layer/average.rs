//! Reduces a window to the pixels of a view that is zoomed out.

use std::ops::Range;

use ndarray::{Array2, s};
use pellicle_runtime::turns::{angle, cos, sin, wrap};
use pellicle_spectral::{Area, Counts, Line};

/// How the samples under one pixel of a view are combined.
#[derive(Clone, Copy, Debug, Hash, PartialEq, Eq)]
pub(super) enum Blend {
    /// The first stands for all, as labels need.
    First,
    Mean,
    /// The angle of the mean phasor. It has the bits of the period, in counts.
    Phasor(u32),
}

/// One value for each square of `area.step` samples, which starts at a pixel of `area` and may be cut off by the
/// `counts`, of `size`. NaN and the `fills` are left out.
pub(super) fn reduce(
    counts: &Counts,
    size: (usize, usize),
    area: Area,
    blend: Blend,
    fills: [f32; 2],
) -> Array2<f32> {
    let (mut reduced, step) = (Array2::zeros(area.size()), area.rows.step);
    if blend == Blend::First || step == 1 {
        counts.copy(area, reduced.view_mut());
        return reduced;
    }
    let under = |line: Line, part: Range<usize>, length: usize| {
        line.at(part.start)..length.min(line.at(part.end))
    };
    let columns = Line::over(under(area.columns, 0..area.columns.len, size.1), 1);
    // Down each column: the valid samples, their sum, their largest magnitude, and the sum of their phasors.
    let (mut line, mut sums) =
        (Array2::zeros((1, columns.len)), [(); 5].map(|()| vec![0.0_f32; columns.len]));
    let is_valid = |count: f32| !count.is_nan() & (count != fills[0]) & (count != fills[1]);
    for (index, mut row) in reduced.outer_iter_mut().enumerate() {
        sums.iter_mut().for_each(|sum| sum.fill(0.0));
        let [valid, total, peak, re, im] = &mut sums;
        for own in under(area.rows, index..index + 1, size.0) {
            counts.copy(
                Area { rows: Line::over(own..own + 1, 1), columns },
                line.slice_mut(s![.., ..]),
            );
            let line = line.as_slice().expect("it is one row");
            for ((valid, total), &count) in valid.iter_mut().zip(total.iter_mut()).zip(line) {
                *valid += if is_valid(count) { 1.0 } else { 0.0 };
                *total += if is_valid(count) { count } else { 0.0 };
            }
            let Blend::Phasor(period) = blend else { continue };
            for (((peak, re), im), &count) in
                peak.iter_mut().zip(re.iter_mut()).zip(im.iter_mut()).zip(line)
            {
                let turns = count / f32::from_bits(period);
                *peak = if is_valid(count) & (turns.abs() > *peak) { turns.abs() } else { *peak };
                *re += if is_valid(count) { cos(wrap(turns)) } else { 0.0 };
                *im += if is_valid(count) { sin(wrap(turns)) } else { 0.0 };
            }
        }
        for (column, value) in row.iter_mut().enumerate() {
            let cell = column * step..columns.len.min((column + 1) * step);
            let sum = |sums: &[f32]| sums[cell.clone()].iter().sum::<f32>();
            *value = sum(total) / sum(valid);
            if let (Blend::Phasor(period), false) = (blend, value.is_nan()) {
                let (period, turns) = (f32::from_bits(period), angle(sum(re), sum(im)));
                // Unwrapped phase keeps its cycle.
                let is_wrapped = peak[cell].iter().all(|&peak| peak <= 0.5001);
                *value = if is_wrapped {
                    turns * period
                } else {
                    *value + period * wrap(turns - *value / period)
                };
            }
            if fills.contains(value) {
                *value = value.next_up();
            }
        }
    }
    reduced
}
