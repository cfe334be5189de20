//! Connected components: the regions of a result that are each unwrapped consistently.
//!
//! They depend only on the result and the coherence, so the rule is the same for every method and
//! backend. Reliable pixels are labelled, except those near a valley of low coherence. The regions
//! then grow into the excluded pixels until they meet. The cost is about linear in the pixels.

mod regrow;
mod reliability;
mod valleys;

use std::cmp::Reverse;

use ndarray::Array2;
use pellicle_runtime::{Isa, Progress, require_memory, zeroed};

use crate::regions::{Connectivity, Run, Runs};
use crate::{Error, Scene};
use valleys::Valleys;

/// A smaller region is labelled only if it is most of its island.
pub(crate) const MIN_PIXELS: usize = 100;
/// The memory that labelling takes at its peak.
const BYTES_PER_PIXEL: usize = 11;

/// Labelled regions.
#[derive(Clone, Debug, PartialEq)]
pub struct Components {
    /// Labels from 1, largest region first; 0 where the result is masked or unreliable.
    pub labels: Array2<u32>,
    /// The highest label.
    pub count: usize,
    /// The labels above this are those of small islands.
    pub large: usize,
}

impl Components {
    /// For an image with no reliable pixel.
    pub fn none(shape: (usize, usize)) -> Self {
        Self { labels: Array2::zeros(shape), count: 0, large: 0 }
    }
}

/// Labels the connected regions of pixels that are reliable once `cycles` are added.
pub fn components(
    scene: &Scene,
    cycles: &[i32],
    isa: Isa,
    progress: Progress,
) -> Result<Components, Error> {
    require_memory(BYTES_PER_PIXEL * scene.phase.len())?;
    let columns = scene.shape.1;
    let mut reliable = reliability::reliable(scene, cycles, isa, progress.between(0.0, 0.8))?;
    let valleys = Valleys::find(scene, isa, progress.between(0.8, 1.0))?;
    let excluded = valleys.excluded(&mut reliable);

    let valid = Runs::valid(scene.phase, columns);
    let reliable = Runs::of(&reliable, columns, |reliable| reliable);
    let ((island, island_sizes), (mut region, mut sizes)) =
        rayon::join(|| valid.regions(Connectivity::Four), || reliable.regions(Connectivity::Four));
    let mut labels = zeroed(cycles.len());
    let grown = regrow::regrow(&reliable, &excluded, &valleys, &mut region, &mut labels);
    if !excluded.is_empty() {
        sizes = vec![0; region.len()];
        for (run, &region) in reliable.all.iter().zip(&region) {
            sizes[region] += run.columns().len();
        }
        grown.iter().for_each(|&(_, region)| sizes[region as usize] += 1);
    }

    let is_kept = |first: usize| {
        let island_size =
            |run: &Run| island_sizes[island[valid.at(run.row as usize, run.columns().start)]];
        sizes[first] >= MIN_PIXELS
            || reliable.all.get(first).is_some_and(|run| 2 * sizes[first] > island_size(run))
    };
    let mut kept: Vec<usize> =
        (0..sizes.len()).filter(|&first| region[first] == first && is_kept(first)).collect();
    kept.sort_by_key(|&first| Reverse(sizes[first]));

    let mut label_of = vec![0; sizes.len()];
    kept.iter().zip(1..).for_each(|(&first, label)| label_of[first] = label);
    reliable.paint(&mut labels, |run, pixels| pixels.fill(label_of[region[run]]));
    for (pixel, region) in grown {
        labels[pixel as usize] = label_of[region as usize];
    }
    let large = kept.partition_point(|&first| sizes[first] >= MIN_PIXELS);
    Ok(Components { labels: scene.image(labels), count: kept.len(), large })
}
