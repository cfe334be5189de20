//! The constant of each pair: an unknown number of cycles, and often a fraction that its processor has added.

use std::collections::BTreeMap;

use pellicle_runtime::turns::{angle, cos, sin, whole};

use super::Adjustment;
use crate::date_sets::DateSets;
use crate::{Network, Samples};

/// The weight of a loop that passes through a pair with no label there.
const NOISY_LOOP: f32 = 1e-4;
/// About this many nodes vote on a triangle.
const VOTERS: usize = 1024;

/// The node that is in the most pairs, then in their largest components, and then the most coherent.
pub fn anchor(samples: &[Samples], pairs: &[Adjustment]) -> usize {
    let mut scores = vec![(0, 0.0, 0.0); samples[0].turns.len()];
    for (own, pair) in samples.iter().zip(pairs) {
        for (node, (valid, trust, quality)) in scores.iter_mut().enumerate() {
            if !own.turns[node].is_nan() {
                let label = own.labels[node] as usize;
                *valid += 1;
                *trust += pair
                    .label_trust
                    .get(label)
                    .filter(|_| label > 0)
                    .map_or(0.0, |trust| trust.sqrt());
                *quality += own.coherence[node] * own.agreement[node];
            }
        }
    }
    let key = |&node: &usize| {
        let (valid, trust, quality): (u32, f32, f32) = scores[node];
        (valid, (trust * trust * quality).to_bits())
    };
    (0..scores.len()).max_by_key(key).expect("there is a node")
}

/// The pairs are taken from the best to the worst. One that closes no loop has the constant 0, and any other the
/// commonest misfit around its loops. Only the surroundings of the `anchor` have much say, since the pairs could
/// otherwise side with different halves of the image.
pub fn find(
    network: &Network,
    samples: &[Samples],
    pairs: &[Adjustment],
    anchor: usize,
) -> Vec<f32> {
    let mut say = vec![1.0_f32; samples[0].turns.len()];
    for own in samples.iter().filter(|own| own.labels[anchor] > 0) {
        let shared = own.labels.iter().map(|&label| f32::from(label == own.labels[anchor]));
        say.iter_mut().zip(shared).for_each(|(say, shared)| *say += shared);
    }
    let most = say[anchor];
    say.iter_mut().for_each(|say| *say = (*say / most).powi(8));

    let quality = |pair: usize| {
        let (own, adjustment) = (&samples[pair], &pairs[pair]);
        let of_node = |node| adjustment.observe(own.turns[node], own.labels[node], node, 1.0).trust;
        (0..say.len()).map(of_node).sum::<f32>()
    };
    let mut order = Vec::from_iter(0..pairs.len());
    order.sort_by_cached_key(|&pair| !quality(pair).to_bits());

    let mut sets = vec![DateSets::new(network.days.len()); say.len()];
    let mut constants = vec![0.0; pairs.len()];
    let mut labelled = sets.clone();
    for pair in order {
        let ([first, second], own) = (network.pairs[pair], &samples[pair]);
        let misfits = sets.iter_mut().enumerate().filter_map(|(node, sets)| {
            let misfit = own.turns[node] - sets.between(first, second)?;
            let direct = labelled[node].between(first, second).filter(|_| own.labels[node] > 0);
            let (misfit, weight) =
                direct.map_or((misfit, NOISY_LOOP), |turns| (own.turns[node] - turns, 1.0));
            (!misfit.is_nan())
                .then_some((misfit, weight * say[node] * (0.01 + own.agreement[node])))
        });
        constants[pair] = mode(&Vec::from_iter(misfits));
        for node in (0..say.len()).filter(|&node| own.labels[node] > 0) {
            labelled[node].join(first, second, own.turns[node] - constants[pair]);
        }
        for (sets, &turns) in sets.iter_mut().zip(&own.turns).filter(|(_, turns)| !turns.is_nan()) {
            sets.join(first, second, turns - constants[pair]);
        }
    }
    refine(network, samples, &mut constants);
    constants
}

/// Moves each constant by the whole cycles that close the most triangles at nodes where all three pairs have a label.
/// This mends those of pairs that have only noise around the anchor.
fn refine(network: &Network, samples: &[Samples], constants: &mut [f32]) {
    let triangles = Vec::from_iter(
        network
            .triangles()
            .into_iter()
            .map(|sides| sides.map(|(pair, sign)| (pair as usize, sign))),
    );
    let nodes = samples[0].turns.len();
    // For each triangle: how many nodes close with each number of cycles.
    let count = |sides: &[(usize, i8); 3]| {
        let mut counts = BTreeMap::new();
        for node in (0..nodes).step_by((nodes / VOTERS) | 1) {
            if sides.iter().all(|&(pair, _)| samples[pair].labels[node] > 0) {
                let side = |&(pair, sign): &(usize, i8)| {
                    f32::from(sign) * (samples[pair].turns[node] - constants[pair])
                };
                *counts.entry(whole(sides.iter().map(side).sum())).or_insert(0) += 1;
            }
        }
        Vec::<(i32, u32)>::from_iter(counts)
    };
    let mut closures = Vec::from_iter(triangles.iter().map(count));
    let mut of_pair = vec![Vec::new(); constants.len()];
    for (triangle, sides) in triangles.iter().enumerate() {
        sides.iter().for_each(|&(pair, sign)| of_pair[pair].push((triangle, i32::from(sign))));
    }
    let mut has_moved = true;
    while std::mem::take(&mut has_moved) {
        for (constant, own) in constants.iter_mut().zip(&of_pair) {
            let mut votes = BTreeMap::from([(0, 0)]);
            for &(triangle, sign) in own {
                for &(cycles, count) in &closures[triangle] {
                    *votes.entry(sign * cycles).or_insert(0) += count;
                }
            }
            let best = votes
                .iter()
                .max_by_key(|(_, count)| **count)
                .filter(|(_, count)| **count > votes[&0]);
            if let Some((&cycles, _)) = best {
                (*constant, has_moved) = (*constant + cycles as f32, true);
                for &(triangle, sign) in own {
                    closures[triangle].iter_mut().for_each(|closure| closure.0 -= sign * cycles);
                }
            }
        }
    }
}

/// The circular mean of weighted values, on the cycle that has the most weight; 0 if there are none.
fn mode(values: &[(f32, f32)]) -> f32 {
    let sum = |of: fn(f32) -> f32| values.iter().map(|&(value, weight)| weight * of(value)).sum();
    let fraction = if values.is_empty() { 0.0 } else { angle(sum(cos), sum(sin)) };
    let mut cycles = BTreeMap::new();
    for &(value, weight) in values {
        *cycles.entry(whole(value - fraction)).or_insert(0.0) += weight;
    }
    let heaviest = cycles.into_iter().max_by(|one, other| f32::total_cmp(&one.1, &other.1));
    fraction + heaviest.map_or(0, |(cycles, _)| cycles) as f32
}
