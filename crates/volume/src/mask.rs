//! Tells tissue from the noise around it.

use pellicle_runtime::Isa;

use crate::{Padded, Volume, cpu};

/// Pure noise gives a mean cosine of 0, give or take 0.04.
const MIN_AGREEMENT: f32 = 0.2;
const LEVELS: usize = 64;

/// Whether each voxel has a signal: its phase agrees with its neighbours', or the magnitude around it is above Otsu's
/// threshold. What the signal encloses counts too.
pub fn automatic_mask(volume: &Volume, isa: Isa) -> Vec<bool> {
    let Some(mut padded) = Padded::of(volume) else { return vec![false; volume.phase.len()] };
    let valid = Vec::from_iter(padded.phase.iter().map(|phase| f32::from(!phase.is_nan())));
    let weight = std::mem::replace(&mut padded.weight, valid.clone());
    let agreement = cpu::agreement(&padded, isa);
    let mut has_signal =
        padded.lattice.unpad(|_, place| agreement[place] >= MIN_AGREEMENT && valid[place] > 0.0);
    drop(agreement);
    if volume.magnitude.is_some() {
        let means = cpu::window_means(&padded.lattice, [weight, valid], isa);
        let is_valid = |place: usize| !padded.phase[place].is_nan();
        let threshold =
            otsu(padded.lattice.inner().filter(|&place| is_valid(place)).map(|place| means[place]));
        has_signal = padded.lattice.unpad(|voxel, place| {
            has_signal[voxel] || means[place] >= threshold && is_valid(place)
        });
    }
    fill_holes(&widened(&has_signal, volume.shape), volume.shape)
}

/// With one more voxel all around, since the windows at the surface are half noise.
fn widened(is_inside: &[bool], shape: [usize; 3]) -> Vec<bool> {
    let mut wider = is_inside.to_vec();
    for (step, side) in [(shape[1] * shape[2], shape[0]), (shape[2], shape[1]), (1, shape[2])] {
        for (wider, own) in wider.chunks_mut(step * side).zip(is_inside.chunks(step * side)) {
            wider.iter_mut().zip(&own[step..]).for_each(|(wider, next)| *wider |= next);
            wider[step..].iter_mut().zip(own).for_each(|(wider, last)| *wider |= last);
        }
    }
    wider
}

/// The level, from 0 to 1, that parts the values into two classes with the most variance between them.
fn otsu(values: impl Iterator<Item = f32>) -> f32 {
    let mut counts = [0.0; LEVELS];
    values.for_each(|value| counts[((value * LEVELS as f32) as usize).min(LEVELS - 1)] += 1.0);
    let between = |level: usize| {
        let [[low, low_sum], [high, high_sum]] = [0..level, level..LEVELS].map(|class| {
            class.fold([0.0, 0.0], |[count, sum], at| {
                [count + counts[at], sum + counts[at] * at as f64]
            })
        });
        if low * high > 0.0 { low * high * (low_sum / low - high_sum / high).powi(2) } else { 0.0 }
    };
    (0..LEVELS).rev().max_by(|&a, &b| between(a).total_cmp(&between(b))).unwrap_or(0) as f32
        / LEVELS as f32
}

/// Everything but the voxels outside that reach the volume's border.
fn fill_holes(is_inside: &[bool], shape: [usize; 3]) -> Vec<bool> {
    let axes = [(shape[1] * shape[2], shape[0]), (shape[2], shape[1]), (1, shape[2])];
    let is_on_border = |voxel: usize| {
        axes.iter().any(|&(step, side)| [0, side - 1].contains(&(voxel / step % side)))
    };
    let mut is_kept =
        Vec::from_iter((0..is_inside.len()).map(|voxel| is_inside[voxel] || !is_on_border(voxel)));
    let mut stack =
        Vec::from_iter((0..is_kept.len() as u32).filter(|&voxel| !is_kept[voxel as usize]));
    while let Some(voxel) = stack.pop().map(|voxel| voxel as usize) {
        // A step across the end of a row leads from the border to the border, and so does no harm.
        for other in axes.into_iter().flat_map(|(step, _)| [voxel.wrapping_sub(step), voxel + step])
        {
            if is_kept.get(other) == Some(&true) && !is_inside[other] {
                is_kept[other] = false;
                stack.push(other as u32);
            }
        }
    }
    is_kept
}
