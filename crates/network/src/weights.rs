//! How far a pair is trusted to be on the right cycle.

use crate::{Network, Samples};

/// The trust in a tiny component. A component that covers the image has 1.
const MIN_TRUST: f32 = 1e-4;
/// Many pairs of noise must not outweigh one small component.
const UNLABELLED_TRUST: f32 = 1e-7;
/// Nor must they outweigh a signal that has no label, however short they are and however coherent they seem.
const NOISE_TRUST: f32 = 1e-4;
const MIN_AGREEMENT: f32 = 0.1;

/// By label: the trust in a component's offset from the rest of its pair. Any other label has that of label 0.
///
/// It falls steeply with the component's share of the image, so that one pair which sees across a gap outweighs the
/// several which do not.
pub fn of_labels(samples: &Samples) -> Vec<f32> {
    let valid = samples.turns.iter().filter(|turns| !turns.is_nan()).count().max(1);
    // Labels are in the order of their size, so those past the number of nodes are tiny.
    let mut sizes = vec![0_u32; 1 + samples.labels.len()];
    for &label in &samples.labels {
        sizes.get_mut(label as usize).into_iter().for_each(|size| *size += 1);
    }
    sizes.truncate(1 + sizes.iter().rposition(|&size| size > 0).unwrap_or(0));
    let mut trust =
        Vec::from_iter(sizes.iter().map(|&size| MIN_TRUST + (size as f32 / valid as f32).powi(8)));
    trust[0] = UNLABELLED_TRUST;
    trust
}

/// By node: the trust that follows from the phase around it, and from the pair's length. A long pair has more fringes,
/// and aliases where a short one does not.
pub fn of_nodes(network: &Network, pair: usize, samples: &Samples) -> Vec<f32> {
    let days = network.span(pair) as f32;
    let of_node = |node: usize| {
        let is_noise = samples.labels[node] == 0 && !samples.has_signal[node];
        let trust = ((MIN_AGREEMENT + samples.agreement[node]) / days).powi(2);
        if is_noise { NOISE_TRUST * trust } else { trust }
    };
    (0..samples.labels.len()).map(of_node).collect()
}

/// The inverse of the phase's variance, up to a factor.
#[inline(always)]
pub fn of_coherence(coherence: f32) -> f32 {
    let squared = coherence.clamp(0.05, 0.99).powi(2);
    squared / (1.0 - squared)
}
