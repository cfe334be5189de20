//! The real [`Scheduler`], with workers and a network that are only modelled.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::Scheduler;

/// How often the master looks again with no message to prompt it, in tiles of the fastest worker.
const TICK: f64 = 0.02;

/// What carries messages and pixels.
#[derive(Clone, Copy, Debug)]
pub struct Network {
    /// The seconds that a message takes.
    pub latency: f64,
    /// The master's seconds for each that it gets, one after another.
    pub handling: f64,
    /// The bytes a second of one host's link, the master's included.
    pub link: f64,
    /// The bytes a second of all shared storage; `None` sends the pixels through the master.
    pub storage: Option<f64>,
}

/// Tiles of one size.
#[derive(Clone, Copy, Debug)]
pub struct Load<'a> {
    /// The number of tiles.
    pub tiles: usize,
    /// Measured times of a tile, which the tiles take in turn.
    pub seconds: &'a [f64],
    /// The bytes of a tile with its guard bands, and of its result.
    pub bytes: [f64; 2],
}

impl Load<'_> {
    /// The seconds of the job if workers of these speeds only ever computed, and shared it perfectly.
    pub fn ideal_seconds(&self, speeds: &[f64]) -> f64 {
        self.seconds.iter().cycle().take(self.tiles).sum::<f64>() / speeds.iter().sum::<f64>()
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Event {
    Computed,
    Released,
}

/// The seconds of the job. `speeds` are multiples of the measured one, in the master's order.
pub fn simulate(load: Load, speeds: &[f64], network: Network) -> f64 {
    let tiles = (0..load.tiles).map(|tile| (tile, 1.0)).collect();
    let mut scheduler = Scheduler::new(tiles, 0..speeds.len());
    // Times are positive, so their bits sort as they do. An event of an earlier turn is void.
    let mut events = BinaryHeap::new();
    let mut turns = vec![0usize; speeds.len()];
    let tick = TICK * load.seconds[0] / speeds.iter().copied().fold(0.0, f64::max);
    let (mut now, mut pipe_free_at) = (0.0f64, 0.0f64);
    let mut transfer = |from: f64, bytes: f64| {
        let start = pipe_free_at.max(from);
        pipe_free_at = start + bytes / network.storage.unwrap_or(network.link);
        pipe_free_at.max(start + bytes / network.link)
    };
    while !scheduler.is_done() {
        for (worker, tile) in scheduler.assign(now) {
            let read = transfer(now + network.latency, load.bytes[0]);
            let computed = read + load.seconds[tile % load.seconds.len()] / speeds[worker];
            events.push(Reverse((
                (computed + network.latency).to_bits(),
                Event::Computed,
                worker,
                turns[worker],
            )));
        }
        let &Reverse((at, event, worker, turn)) = events.peek().expect("some worker has a tile");
        if f64::from_bits(at) > now + tick {
            now += tick;
            continue;
        }
        events.pop();
        if turn != turns[worker] {
            continue;
        }
        now = now.max(f64::from_bits(at)) + network.handling;
        if event == Event::Released {
            scheduler.release(worker, now);
        } else if let Some(overtaken) = scheduler.computed(worker) {
            let written = transfer(now + network.latency, load.bytes[1]);
            let ends = overtaken.into_iter().map(|other| (other, now + network.latency));
            for (worker, end) in ends.chain([(worker, written)]) {
                turns[worker] += 1;
                events.push(Reverse((
                    (end + network.latency).to_bits(),
                    Event::Released,
                    worker,
                    turns[worker],
                )));
            }
        }
    }
    now
}

#[cfg(test)]
mod tests {
    use super::*;

    const INSTANT: Network =
        Network { latency: 0.0, handling: 0.0, link: f64::INFINITY, storage: None };

    #[test]
    fn slow_workers_never_make_a_job_longer() {
        let mut random = fastrand::Rng::with_seed(8);
        for _ in 0..300 {
            let load = Load { tiles: random.usize(1..200), seconds: &[1.0], bytes: [0.0; 2] };
            let mut speeds = vec![1.0; random.usize(1..20)];
            let alone = simulate(load, &speeds, INSTANT);
            speeds.extend((0..random.usize(1..40)).map(|_| 0.01f64.powf(random.f64())));
            let helped = simulate(load, &speeds, INSTANT);
            assert!(
                helped <= alone + 1e-9,
                "{helped} against {alone}: {} on {speeds:?}",
                load.tiles
            );
        }
    }

    #[test]
    fn a_cluster_scales_unless_the_pixels_pass_through_the_master() {
        let load = Load { tiles: 20_000, seconds: &[1.0, 1.1, 0.95], bytes: [10e6, 16e6] };
        let speeds = Vec::from_iter((0..256).map(|worker| [1.0, 0.5][worker / 128]));
        let efficiency = |storage| {
            let network = Network { latency: 1e-3, handling: 5e-5, link: 1.25e9, storage };
            load.ideal_seconds(&speeds) / simulate(load, &speeds, network)
        };
        assert!(efficiency(Some(5e10)) > 0.95);
        assert!(efficiency(None) < 0.3);
    }

    #[test]
    fn the_tile_of_a_worker_that_has_stalled_is_taken_over_and_written_once() {
        let mut scheduler = Scheduler::new((0..4).map(|tile| (tile, 1.0)).collect(), [0, 1]);
        let finish = |scheduler: &mut Scheduler, worker, now| {
            let overtaken = scheduler.computed(worker);
            scheduler.release(worker, now);
            overtaken
        };
        assert_eq!(scheduler.assign(0.0), [(0, 0), (1, 1)]);
        assert_eq!(
            [0, 1].map(|worker| finish(&mut scheduler, worker, 1.0)),
            [Some(vec![]), Some(vec![])]
        );
        assert_eq!(scheduler.assign(1.0), [(0, 2), (1, 3)]);
        finish(&mut scheduler, 0, 2.0);
        assert_eq!(scheduler.assign(2.5), []);
        assert_eq!(scheduler.assign(3.5), [(0, 3)]);
        assert_eq!(scheduler.computed(0), Some(vec![1]));
        assert_eq!(finish(&mut scheduler, 1, 4.5), None);
        assert!(!scheduler.is_done());
        scheduler.release(0, 4.5);
        assert!(scheduler.is_done());
    }
}
