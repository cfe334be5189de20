//! The last task: a band of rows of the time series and of MintPy's stack.

use std::f64::consts::PI;
use std::ops::Range;

use pellicle_network::{Adjusted, Inversion, Series};
use serde::{Deserialize, Serialize};

use super::tasks::Tasks;
use crate::Error;

/// How much of the time series has values.
#[derive(Default, Deserialize, Serialize)]
pub struct Coverage {
    /// The pixels that have a time series, and those of them that have an open triangle.
    pub valid: usize,
    pub open: usize,
    /// The pixels that lack a date because a cycle is in doubt there, though not everywhere.
    pub withheld: usize,
    /// The dates that the reference point itself lacks.
    pub lost_dates: Vec<usize>,
}

impl Coverage {
    /// `pairs` are the dates, the radians and the coherence of those that gave `series`, and `reference` is among
    /// their pixels.
    fn of(series: &Series, pairs: &[([usize; 2], [&[f32]; 2])], reference: Option<usize>) -> Self {
        let pixels = series.velocity.len();
        let dates = || series.phases.chunks(pixels);
        let lacks = |date: usize, pixel: usize| series.phases[date * pixels + pixel].is_nan();
        let valid = || (0..pixels).filter(|&pixel| dates().any(|date| !date[pixel].is_nan()));
        let mut is_withheld = vec![false; pixels];
        for &([first, second], [radians, coherence]) in pairs {
            for pixel in (0..pixels).filter(|&at| coherence[at].is_nan() && !radians[at].is_nan()) {
                is_withheld[pixel] |= lacks(first, pixel) || lacks(second, pixel);
            }
        }
        let lost =
            dates().enumerate().filter(|(_, date)| reference.is_some_and(|at| date[at].is_nan()));
        Self {
            valid: valid().count(),
            open: valid().filter(|&pixel| series.open_triangles[pixel] >= 1.0).count(),
            withheld: is_withheld.into_iter().filter(|&one| one).count(),
            lost_dates: lost.map(|(date, _)| date).collect(),
        }
    }

    pub fn add(&mut self, band: &Self) {
        self.valid += band.valid;
        self.open += band.open;
        self.withheld += band.withheld;
        self.lost_dates.extend(&band.lost_dates);
    }
}

impl Tasks<'_, '_> {
    pub(super) fn invert(
        &self,
        rows: Range<usize>,
        adjusted: &Adjusted,
    ) -> Result<Coverage, Error> {
        let (network, width, grid) =
            (&self.inputs.pairs.network, self.inputs.size.1, self.budget.grid);
        let [row, column] = adjusted.reference;
        let stack = self.workspace.stack(self.inputs, adjusted.reference);
        let (mut pairs, mut references) = (Vec::new(), Vec::new());
        for (pair, adjustment) in adjusted.pairs.iter().enumerate() {
            let (store, plane) = self.workspace.radians.of(pair);
            let reference = store.read(plane, &(row..row + 1))?[column];
            references.push(if adjustment.is_lost() { f32::NAN } else { reference });
            let radians = store.read(plane, &rows)?;
            let mut coherence = self.coherence(pair, &rows)?.unwrap_or_else(|| {
                let estimate = |(pixel, radians): (usize, &f32)| {
                    let node = grid.node(rows.start + pixel / width, pixel % width);
                    if radians.is_nan() { 0.0 } else { adjustment.coherence(node) }
                };
                radians.iter().enumerate().map(estimate).collect()
            });
            if let Some(stack) = &stack {
                let [first, second] = network.pairs[pair];
                let reversed: Option<Vec<f32>> =
                    (first > second).then(|| radians.iter().map(|radians| -radians).collect());
                let labels = self.workspace.labels.of(pair).0.read(plane, &rows)?;
                stack.write(
                    pair,
                    rows.start,
                    [reversed.as_ref().unwrap_or(&radians), &coherence],
                    &labels,
                )?;
            }
            if adjustment.has_doubts() {
                let labels = self.workspace.alone_labels.read(pair, &rows)?;
                adjustment.withhold(grid, rows.clone(), &labels, &mut coherence);
            }
            pairs.push([radians, coherence]);
        }
        let constants: Vec<f32> =
            adjusted.pairs.iter().map(|pair| pair.remaining_constant()).collect();
        let pairs: Vec<_> = pairs.iter().map(|pair| pair.each_ref().map(Vec::as_slice)).collect();
        let looks = self.inputs.options.looks;
        let mut series =
            Inversion::new(network, &references, &constants, looks, self.inputs.isa).invert(&pairs);
        if let Some(wavelength) = self.inputs.wavelength {
            let scale = (-wavelength / (4.0 * PI)) as f32;
            // Adding 0 keeps the first date from being -0.
            series
                .phases
                .iter_mut()
                .chain(&mut series.velocity)
                .for_each(|value| *value = 0.0 + *value * scale);
        }
        let maps =
            [&series.phases, &series.velocity, &series.temporal_coherence, &series.open_triangles];
        for (store, values) in self.workspace.maps.iter().zip(maps) {
            let mut planes = values.chunks(rows.len() * width).enumerate();
            planes.try_for_each(|(plane, values)| store.write_rows(plane, &rows, values))?;
        }
        let reference = rows.contains(&row).then(|| (row - rows.start) * width + column);
        let all = network.pairs.iter().copied().zip(pairs).zip(&adjusted.pairs);
        let kept: Vec<_> = all.filter(|(_, own)| !own.is_lost()).map(|(pair, _)| pair).collect();
        Ok(Coverage::of(&series, &kept, reference))
    }
}
