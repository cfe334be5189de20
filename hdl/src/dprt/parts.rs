//! The rows of registers, multiplexers and adders in each kernel, for an [`Inventory`].
//!
//! [`Inventory`]: crate::inventory::Inventory

use super::Direction;
use super::projection::Projection;
use crate::cells::{ConstantMultiplier, LANES_A_COPY};
use crate::inventory::Tally;
use crate::kernel::{Shape, clog2};
use crate::stream::Layout;

/// The receiver, which keeps `bits` of each sample, and the transmitter.
pub(super) fn count_shell(tally: &mut Tally, bits: usize, output: Layout) {
    let (n, sent) = (output.columns, output.sample.bits);
    tally.registers += n * bits + 2 * n * sent;
    tally.multiplexers += n * sent;
    tally.wide_multiplexers += (output.row_beats() - 1) * output.lanes * sent;
    tally.control += clog2(n) + clog2(output.row_beats());
}

/// A `Forward` or an `Inverse`, with its projector.
pub(super) fn count_transform(tally: &mut Tally, projection: Projection) {
    let Projection { n, sample, sum, .. } = projection;
    let (samples, sums) = (projection.sample_row(), projection.sum_row());
    let height = if projection.strips() == 1 { n } else { projection.rows };
    tally.registers += height * samples.bits();
    tally.multiplexers += height * samples.bits();
    tally.tree(&vec![0; height], samples, sum.bits);
    if projection.strips() > 1 {
        tally.ram(n, samples);
        tally.ram(n, sums);
        tally.registers += samples.bits() + sums.bits();
        tally.multiplexers += sums.bits();
        tally.adders(n, sum.bits, sum.bits);
        tally.control += 3 * clog2(n);
    }

    tally.tree(&vec![0; n], Shape::from(sample), sum.bits);
    tally.registers += 2 * sums.bits();
    tally.multiplexers += sums.bits();
    if projection.direction == Direction::Inverse {
        tally.registers += sums.bits() / LANES_A_COPY;
        tally.adders(n, sum.bits, sum.bits);
        let shifts = ConstantMultiplier::shifts(projection.reciprocal_of_n(), sum.bits);
        tally.tree(&shifts.concat(), sums, sum.bits);
    }
}
