//! What `conv` competes with: a convolver that keeps K - 1 rows in line buffers and sums every product.
//!
//! Its size is fitted to runs of `benches/direct_convolver.v`.

use pellicle_hdl::inventory::{Inventory, Memory};
use pellicle_hdl::kernel::clog2;
use serde::Deserialize;

use crate::{Model, Part, Size};

pub(crate) const FAMILY: &str = "direct";

/// A direct convolver.
#[derive(Clone, Copy, Debug, Deserialize)]
pub(crate) struct Direct {
    pub kernel_size: usize,
    pub width: usize,
    pub bits: usize,
    pub kernel_bits: usize,
    /// Each multiplier serves so many weights.
    pub clocks_per_pixel: usize,
}

/// A direct convolver that is as fast as is asked, or as fast as one can be.
#[derive(Clone, Copy, Debug)]
pub struct Rival {
    /// Its size.
    pub size: Size,
    /// Its pace.
    pub clocks_per_pixel: usize,
    /// At the search's clock.
    pub frames_per_second: f64,
}

impl Direct {
    pub fn inventory(self) -> Inventory {
        let Self { kernel_size, width, bits, kernel_bits, clocks_per_pixel } = self;
        let taps = kernel_size * kernel_size;
        let (multipliers, product) = (taps.div_ceil(clocks_per_pixel), bits + kernel_bits + 1);
        let shared = |count: usize| if clocks_per_pixel > 1 { count } else { 0 };
        let mut memories =
            vec![Memory { depth: clocks_per_pixel, bits: kernel_bits }; shared(multipliers)];
        memories.extend(
            (kernel_size > 1).then_some(Memory { depth: width, bits: (kernel_size - 1) * bits }),
        );
        Inventory {
            family: FAMILY,
            logic: vec![1, taps * bits, shared(taps * bits), multipliers * product, clog2(taps)],
            memories,
            multipliers,
            multiplier_bits: ((bits + 1).max(kernel_bits), product),
            tables: 0,
        }
    }

    /// The smallest that gives `fps` frames of so many `pixels`, or with no rate the fastest that fits.
    pub fn rival(self, part: Part, (mhz, fps): (f64, Option<f64>), pixels: usize) -> Rival {
        let model = Model::fitted(part.family, FAMILY);
        let at = |clocks_per_pixel| Rival {
            size: Size::on(part, model.predict(&Self { clocks_per_pixel, ..self }.inventory())),
            clocks_per_pixel,
            frames_per_second: mhz * 1e6 / (pixels * clocks_per_pixel) as f64,
        };
        let slowest = self.kernel_size * self.kernel_size;
        let fastest = at(1);
        match fps {
            Some(fps) => at(((fastest.frames_per_second / fps) as usize).clamp(1, slowest)),
            None => (1..=slowest).map(at).find(|it| it.size.fits).unwrap_or(fastest),
        }
    }
}
