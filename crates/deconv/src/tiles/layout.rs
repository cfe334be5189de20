//! Chooses the tiles, their guard bands and how often they exchange overlaps, for the least work within the memory.

use super::Job;
use crate::psf::Psf;
use crate::richardson_lucy::{Axis, Boundary};

/// Smaller tiles would be nearly all guard band.
pub const MIN_TILE: usize = 8;
/// The most tiles, times their rounds.
pub const MAX_TASKS: usize = 1 << 22;
/// Reading a tile, preparing it and writing it take as long as this many iterations.
const SETUP: f64 = 2.0;
/// Reading or writing a part of a row of a file takes as long as an iteration on this many voxels.
const ROW: f64 = 150.0;
/// The iterations between two exchanges that are tried.
const INTERVALS: [usize; 10] = [1, 2, 3, 4, 5, 7, 10, 15, 25, 50];

/// What the user has fixed.
#[derive(Clone, Copy, Default)]
pub struct Wishes {
    /// The longest side of a tile across the image.
    pub tile: Option<usize>,
    /// The guard band across the image. That in depth is no wider.
    pub guard: Option<usize>,
    /// See [`Job::exchange`].
    pub exchange: Option<usize>,
}

/// The width of guard band that hides the seams of a PSF of this radius. Edge effects spread like diffusion, with the
/// square root of the iterations. The factor keeps the seams of bright beads, blurred by a disc or a line, within 1% of
/// the mean.
fn guard_for(radius: f64, iterations: f64) -> usize {
    (radius * (1.0 + 0.75 * iterations.sqrt())).ceil() as usize
}

impl Job {
    /// The work of the job, where that of one piece is 1.
    pub fn work(&self) -> f64 {
        self.work_with(SETUP)
    }

    /// The work, with the cost of rows that are read and written one by one. It is large for narrow tiles that exchange.
    fn time(&self) -> f64 {
        let across = &self.cuts[2];
        let files = 1 + if self.exchange > 0 { 2 * self.iterations.volumes() } else { 0 };
        let width = across.span(&across.core(0)).length as f64;
        self.work_with(SETUP + if across.tiles > 1 { files as f64 * ROW / width } else { 0.0 })
    }

    fn work_with(&self, setup: f64) -> f64 {
        let taps = |psf: &&Psf| psf.taps().len();
        let psf = self.psfs.iter().max_by_key(taps).expect("it has a PSF");
        let of_axis = |along: usize| {
            let cut = &self.cuts[along];
            let grid = |core| {
                let span = cut.span(&core);
                let boundary = Boundary { sides: [span.sides; 3], depth_margins: [0; 2] };
                Axis::new(along, span.length, psf, boundary).grid as f64
            };
            (0..cut.tiles).map(|tile| grid(cut.core(tile))).sum::<f64>() / grid(0..cut.length)
        };
        // The first of several rounds only reads and writes.
        let setups = (self.rounds() as f64 - 0.5).max(1.0);
        let count = self.iterations.count as f64;
        (0..3).map(of_axis).product::<f64>() * (count + setup * setups) / (count + SETUP)
    }

    /// Sets the interval of the exchanges, and the guard bands that go with it.
    pub fn set_exchange(&mut self, exchange: usize, guard: Option<usize>) {
        self.guard_with(exchange, guard, self.extents());
    }

    /// `extents` are the radius and the reach of the PSFs along each axis.
    fn guard_with(&mut self, exchange: usize, given: Option<usize>, extents: [(f64, usize); 3]) {
        let count = self.iterations.count;
        let before = if exchange == 0 { 0 } else { count.saturating_sub(exchange) };
        let effect = self.iterations.unaccelerated(count) - self.iterations.unaccelerated(before);
        let lateral = (extents[1].0.max(extents[2].0), extents[1].1.max(extents[2].1));
        for (along, cut) in self.cuts.iter_mut().enumerate() {
            let (radius, reach) = if along == 0 { extents[0] } else { lateral };
            let guard = guard_for(radius, effect);
            let guard = match exchange {
                0 => guard,
                1 => reach,
                _ => guard.min(reach * (2 * exchange - 1)),
            };
            cut.guard =
                given.map_or(guard, |given| if along == 0 { given.min(guard) } else { given });
            cut.reach = if exchange > 0 { extents[along].1 } else { 0 };
        }
        self.exchange = exchange;
    }

    fn cut_into(&mut self, side: usize) {
        self.cuts[1..].iter_mut().for_each(|cut| cut.tiles = cut.length.div_ceil(side));
    }

    /// Takes the fastest layout among those whose `bytes` are within the limit, or else the smallest.
    pub fn cut_to_fit(&mut self, wishes: Wishes, limit: f64, bytes: impl Fn(&Self) -> f64) {
        let extents = self.extents();
        let mut intervals = vec![wishes.exchange.unwrap_or(0)];
        if wishes.exchange.is_none() && self.can_exchange() {
            intervals.extend(INTERVALS.iter().filter(|&&own| own < self.iterations.count));
        }
        // Those that fit come first, then those that do not, and last those with too many tiles.
        let (mut best, mut chosen) = ((3, 0.0), (self.cuts, 0));
        for exchange in intervals {
            self.guard_with(exchange, wishes.guard, extents);
            let most = self.cuts[0].length.div_ceil(MIN_TILE.max(self.cuts[0].guard / 2));
            let depths = std::iter::successors(Some(1), |tiles| Some(tiles + 1 + tiles / 6));
            for tiles in depths.take_while(|&tiles| tiles <= most.min(MAX_TASKS)) {
                self.cuts[0].tiles = tiles;
                self.cut_into(usize::MAX);
                if best.0 == 0 && self.work() >= best.1 {
                    break;
                }
                match wishes.tile {
                    Some(side) => self.cut_into(side),
                    None => self.cut_across(|job| job.tasks() > MAX_TASKS || bytes(job) <= limit),
                }
                let score = match (self.tasks() <= MAX_TASKS).then(|| bytes(self)) {
                    Some(bytes) if bytes <= limit => (0, self.time()),
                    Some(bytes) => (1, bytes),
                    None => (2, self.tasks() as f64),
                };
                if score < best {
                    (best, chosen) = (score, (self.cuts, exchange));
                }
            }
        }
        (self.cuts, self.exchange) = chosen;
    }

    fn extents(&self) -> [(f64, usize); 3] {
        [0, 1, 2].map(|along| {
            let radii = self.psfs.iter().map(|psf| psf.radius(along));
            let reaches = self.psfs.iter().map(|psf| psf.reach(along));
            (radii.fold(0.0, f64::max), reaches.max().unwrap_or(0))
        })
    }

    /// Splits the rows and columns into the fewest tiles that fit, or else into the smallest useful ones.
    fn cut_across(&mut self, does_fit: impl Fn(&Self) -> bool) {
        if does_fit(self) {
            return;
        }
        let mut fits = MIN_TILE.max(self.cuts[1].guard / 2);
        let mut too_large = self.cuts[1].length.max(self.cuts[2].length);
        while too_large > fits + 1 {
            let side = fits.midpoint(too_large);
            self.cut_into(side);
            *if does_fit(self) { &mut fits } else { &mut too_large } = side;
        }
        self.cut_into(fits);
        for along in [2, 1] {
            let tiles = self.cuts[along].tiles;
            self.cuts[along].tiles = (tiles - 1).max(1);
            if !does_fit(self) {
                self.cuts[along].tiles = tiles;
            }
        }
    }
}
