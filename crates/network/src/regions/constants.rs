//! The constant of each pair: an unknown number of cycles, and often a fraction that its processor has added.

use std::collections::BTreeMap;

use pellicle_runtime::turns::{angle, cos, sin, whole};

use super::Adjustment;
use crate::date_sets::DateSets;
use crate::{Network, Samples};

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
    for pair in order {
        let ([first, second], own) = (network.pairs[pair], &samples[pair]);
        let misfits = sets.iter_mut().enumerate().filter_map(|(node, sets)| {
            let misfit = own.turns[node] - sets.between(first, second)?;
            (!misfit.is_nan()).then_some((misfit, say[node] * (0.01 + own.agreement[node])))
        });
        constants[pair] = mode(&Vec::from_iter(misfits));
        for (sets, &turns) in sets.iter_mut().zip(&own.turns).filter(|(_, turns)| !turns.is_nan()) {
            sets.join(first, second, turns - constants[pair]);
        }
    }
    constants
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
