//! The rows of registers, multiplexers and adders in each kernel, for an [`Inventory`].
//!
//! [`Inventory`]: crate::inventory::Inventory

use super::Direction;
use super::projection::{Method, Projection};
use crate::cells::{ConstantMultiplier, LANES_PER_COPY};
use crate::inventory::ResourceCount;
use crate::kernel::{Shape, clog2};
use crate::stream::Layout;

/// The receiver, which keeps `bits` of each sample, and the transmitter.
pub(super) fn count_shell(resources: &mut ResourceCount, bits: usize, output: Layout) {
    let (n, sent) = (output.columns, output.sample.bits);
    resources.registers += n * bits + 2 * n * sent;
    resources.multiplexers += n * sent;
    resources.wide_multiplexers += (output.row_beats() - 1) * output.lanes * sent;
    resources.control += clog2(n) + clog2(output.row_beats());
}

/// A `Forward` or an `Inverse`, with its projector.
pub(super) fn count_transform(resources: &mut ResourceCount, projection: Projection) {
    let Projection { n, sample, sum, .. } = projection;
    let (samples, sums) = (projection.sample_row(), projection.sum_row());
    let method = projection.method();
    let height = if method == Method::Direct { n } else { projection.rows };
    resources.tree(&vec![0; height], samples, sum.bits);
    resources.tree(&vec![0; n], Shape::from(sample), sum.bits);
    if method == Method::Horner {
        (0..height).for_each(|_| resources.ram(2 * n, samples));
        resources.multiplexers += (height - 1) * samples.bits();
    } else {
        resources.registers += height * samples.bits();
        resources.multiplexers += height * samples.bits();
    }
    if method == Method::Stored {
        resources.ram(n, samples);
        resources.ram(n, sums);
        resources.registers += samples.bits() + sums.bits();
    }
    if method != Method::Direct {
        resources.multiplexers += sums.bits();
        resources.adders(n, sum.bits, sum.bits);
        resources.control += 3 * clog2(n);
    }

    if projection.directions() > n {
        (0..height).for_each(|_| resources.ram(2 * n, sum.into()));
        resources.control += 3 * clog2(n);
    } else {
        resources.registers += 2 * sums.bits();
        resources.multiplexers += sums.bits();
    }
    if projection.direction == Direction::Inverse {
        resources.registers += sums.bits() / LANES_PER_COPY;
        resources.adders(n, sum.bits, sum.bits);
        let shifts = ConstantMultiplier::shifts(projection.reciprocal_of_n(), sum.bits);
        resources.tree(&shifts.concat(), sums, sum.bits);
    }
}
