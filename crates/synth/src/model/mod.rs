//! Predicts Yosys's count of cells from a core's [`Inventory`].
//!
//! Each count is a sum of terms, with weights that are fitted to the runs in `runs.jsonl`.

mod fit;
mod mapping;
mod runs;

use pellicle_hdl::inventory::Inventory;

use crate::{Cells, Family};

/// For one family of parts and one family of cores.
#[derive(Clone, Debug)]
pub struct Model {
    family: Family,
    weights: [Vec<f64>; 4],
}

impl Model {
    /// `cores` is an inventory's family.
    pub(crate) fn fitted(family: Family, cores: &str) -> Self {
        let runs = runs::all().filter(|run| run.family == family && !run.held_out);
        let runs = runs.filter(|run| run.is_of(cores)).map(|run| (run.inventory(), run.cells));
        let runs =
            Vec::from_iter(runs.map(|(inventory, cells)| (terms(family, &inventory), cells)));
        let weights = std::array::from_fn(|kind| {
            let samples =
                runs.iter().map(|(terms, cells)| (&terms[kind][..], cells.counts()[kind] as f64));
            fit::relative_least_squares(&Vec::from_iter(samples))
        });
        Self { family, weights }
    }

    pub(crate) fn predict(&self, inventory: &Inventory) -> Cells {
        let terms = terms(self.family, inventory);
        let count = |kind: usize| fit::weighted(&terms[kind], &self.weights[kind]).round() as u64;
        std::array::from_fn(count).into()
    }
}

/// What each kind of cell grows with.
fn terms(family: Family, inventory: &Inventory) -> [Vec<f64>; 4] {
    let rams = mapping::memories(family, &inventory.memories);
    let logic = |more: &[usize]| inventory.logic.iter().chain(more).map(|&it| it as f64).collect();
    let dsps = inventory.multipliers * mapping::dsps_in(family, inventory.multiplier_bits);
    [
        logic(&[rams.luts, rams.multiplexers]),
        logic(&[rams.registers, dsps * inventory.multiplier_bits.0]),
        vec![rams.blocks, inventory.tables as f64],
        vec![dsps as f64],
    ]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::PARTS;

    #[test]
    fn it_is_within_15_percent_of_runs_that_it_was_not_fitted_to() {
        let (mut held_out, mut worst) = (0, [0.0_f64; 4]);
        for run in runs::all() {
            let inventory = run.inventory();
            let predicted = Model::fitted(run.family, inventory.family).predict(&inventory);
            let errors: [f64; 4] = std::array::from_fn(|kind| {
                let (measured, predicted) = (run.cells.counts()[kind], predicted.counts()[kind]);
                (predicted as f64 - measured as f64) / measured.max(1) as f64
            });
            println!("{errors:+.2?} {run:?}");
            if inventory.family == crate::direct::FAMILY {
                // Yosys maps its multiplexers erratically. It is compared with cores by its area, which is mostly DSPs.
                let part = PARTS.into_iter().find(|part| part.family == run.family).unwrap();
                let area = |cells| part.shares(cells).iter().sum::<f64>();
                assert!((area(predicted) / area(run.cells) - 1.0).abs() <= 0.15, "{run:?}");
            } else if run.held_out {
                held_out += 1;
                worst = std::array::from_fn(|kind| worst[kind].max(errors[kind].abs()));
            }
        }
        println!("the worst of {held_out} that were held out: {worst:.3?}");
        assert!(held_out >= 16 && worst.iter().all(|&error| error <= 0.15));
    }
}
