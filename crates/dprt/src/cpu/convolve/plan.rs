//! The tiles of a convolution by FFT, and digits so small that it rounds to the exact integers.

use crate::Convolution;

/// A longer side of a kernel is cut into blocks, which bounds the memory.
const MAX_BLOCK: usize = 4096;
/// What a sample costs beside its stages, and more once a tile has outgrown the cache.
const OVERHEAD: f64 = 7.0;
const CACHED_SAMPLES: usize = 1 << 16;

/// One axis of the overlap-save method.
#[derive(Clone, Copy)]
pub struct Cut {
    /// The samples of a block of the kernel, of a window of the image, and of the result that one window gives.
    pub block: usize,
    pub window: usize,
    pub tile: usize,
    /// The position in a window of the first of those.
    pub skip: usize,
    /// Whether it is transformed. Along a side of 1, a kernel only multiplies.
    pub is_transformed: bool,
}

/// A split of integers into so many digits of so many bits. The last takes the rest, and the sign.
#[derive(Clone, Copy)]
pub struct Digits {
    pub count: u32,
    pub bits: u32,
}

impl Digits {
    fn of(largest: u128, count: u32) -> Self {
        Self { count, bits: (u128::BITS - largest.leading_zeros()).div_ceil(count) }
    }

    /// The shift and the mask of one digit.
    pub fn place(self, digit: u32) -> (u32, i64) {
        (
            (digit * self.bits).min(63),
            if digit + 1 == self.count { -1 } else { (1 << self.bits) - 1 },
        )
    }
}

pub struct Plan {
    pub cuts: [Cut; 2],
    pub of_image: Digits,
    pub of_kernel: Digits,
    /// The bands of tiles, which threads share.
    bands: usize,
    /// In about the time of one sample in one stage of an FFT.
    pub cost: f64,
}

/// The largest error of any sum of a cyclic convolution of so many samples, divided by the product of the operands'
/// Euclidean norms.
///
/// Percival (2003) proves 3 n (1 + sqrt 5 + b) u to first order, for n stages of radix 2 whose twiddle factors are within
/// b u, with u the unit roundoff. This allows for b = 16 and for a stage more, which twists the rows. Butterflies of a
/// larger radix round no more often for each factor of 2, but for a small constant that b covers.
fn error_per_norm(samples: usize) -> f64 {
    64.0 * ((samples as f64).log2() + 2.0) * f64::EPSILON / 2.0
}

fn cuts(job: &Convolution, axis: usize, max_block: usize) -> Vec<Cut> {
    let (taps, length) = (job.kernel().shape()[axis], <[usize; 2]>::from(job.shape())[axis]);
    if taps == 1 {
        // Two rows are the real and the imaginary part, and rows that are not transformed should still be long.
        let window = [2, 32][axis];
        return vec![Cut { block: 1, window, tile: window, skip: 0, is_transformed: axis == 0 }];
    }
    let block = taps.div_ceil(taps.div_ceil(max_block));
    let lengths = [2, 6, 10, 18, 30, 54]
        .into_iter()
        .flat_map(|odd: usize| (0..30).map(move |twos| odd << twos));
    let mut lengths = Vec::from_iter(lengths.filter(|&window| window >= block.max(8)));
    lengths.sort_unstable();
    // One window of the whole image is shorter, since the zeros after it serve as those before it too.
    let whole = job.whole_window(axis).filter(|_| block == taps);
    let mut cuts = Vec::new();
    for window in lengths {
        let (tile, skip) = match whole {
            Some((least, skip)) if window >= least => (length, skip),
            _ => (window + 1 - block, block - 1),
        };
        cuts.push(Cut { block, window, tile, skip, is_transformed: true });
        if tile >= length || window > 2 * MAX_BLOCK.max(block) {
            break;
        }
    }
    cuts
}

impl Plan {
    pub fn new(job: &Convolution) -> Self {
        Self::with_blocks_of(job, MAX_BLOCK)
    }

    pub fn with_blocks_of(job: &Convolution, max_block: usize) -> Self {
        let (size, kernel) = (<[usize; 2]>::from(job.shape()), job.kernel());
        let cost = |cuts: &[Cut; 2]| {
            let count = |of: &dyn Fn(usize) -> usize| of(0) as f64 * of(1) as f64;
            let tiles = count(&|axis| size[axis].div_ceil(cuts[axis].tile));
            let blocks = count(&|axis| kernel.shape()[axis].div_ceil(cuts[axis].block));
            let samples = count(&|axis| cuts[axis].window);
            let stages =
                count(&|axis| if cuts[axis].is_transformed { cuts[axis].window } else { 1 }).log2();
            let uncached = (samples / CACHED_SAMPLES as f64).log2().clamp(0.0, 5.0);
            // Each row is a call of its own.
            let calls = 100.0 / cuts[1].window as f64;
            blocks * (tiles + 0.5) * samples * (stages + OVERHEAD + 1.5 * uncached + calls)
        };
        let [downs, acrosses] = [0, 1].map(|axis| cuts(job, axis, max_block));
        let all = downs.iter().flat_map(|&down| acrosses.iter().map(move |&across| [down, across]));
        let cuts = all.min_by(|a, b| cost(a).total_cmp(&cost(b))).expect("each axis has a cut");

        let (samples, pixels) = (cuts[0].window * cuts[1].window, job.pixels());
        let largest = pixels.start().unsigned_abs().max(pixels.end().unsigned_abs());
        let (weight, squares) = kernel.fold((0, 0.0), |(most, sum), &weight: &i64| {
            (weight.unsigned_abs().max(most), sum + (weight as f64).powi(2))
        });
        let root = |count: usize| (count as f64).sqrt();
        let is_exact = |&(image, taps): &(Digits, Digits)| {
            let of_kernel = match taps.count {
                1 => squares.sqrt(),
                _ => f64::from(taps.bits).exp2() * root(cuts[0].block * cuts[1].block),
            };
            let of_image = f64::from(image.bits).exp2() * root(samples);
            of_image * of_kernel.max(1.0) * error_per_norm(samples) < 0.49
        };
        let splits = (1..=64).flat_map(|image| {
            (1..=64).map(move |taps| (Digits::of(largest, image), Digits::of(weight.into(), taps)))
        });
        let fewest = splits
            .filter(is_exact)
            .min_by_key(|(image, taps)| (image.count * taps.count, taps.count));
        let (of_image, of_kernel) = fewest.expect("single bits are small enough");
        let cost = cost(&cuts) * f64::from(of_image.count * of_kernel.count);
        Self { cuts, of_image, of_kernel, bands: size[0].div_ceil(cuts[0].tile), cost }
    }

    /// The kernel's spectrum, and a window for each thread.
    pub fn bytes(&self) -> usize {
        let windows = 1 + self.bands.min(rayon::current_num_threads());
        windows * (self.cuts[0].window + 32) * (self.cuts[1].window + 32) * size_of::<f64>()
    }
}
