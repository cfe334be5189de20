//! The arithmetic of one pixel, in words of 16 bits. It fixes every width and every rounding.
//!
//! A phase is an `i16` in which 2^16 is one cycle, so wrapping is two's-complement overflow. A
//! quality runs from 1 to 255, and is 0 where a pixel is masked or outside the frame. No sum below
//! can overflow. The sums wrap all the same, because a check would stop a loop from vectorising.

/// The side of a block of pixels, and the spacing of the anchors.
pub const BLOCK: usize = 4;

/// The amplitude of [`sin`].
const UNIT: i16 = 64;
/// Is added to the real part of each slope's phasor, so that pure noise gives a level slope.
pub const LEVELLING: i16 = UNIT / 16;
/// atan(2^-i), as a phase.
pub const CORDIC_ANGLES: [i16; 6] = [8192, 4836, 2555, 1297, 651, 326];
/// The width of the correction, which is at the top of a [`Guide`].
pub const CORRECTION_BITS: usize = 5;
/// The mask of those bits.
pub const CORRECTION: i16 = -1 << (16 - CORRECTION_BITS);
/// The penalty of a pixel that is not filtered; those of a filtered pixel whose mean is strong, weak
/// or very weak; and those of a masked pixel, likewise.
pub const PENALTIES: [i16; 7] = [0, 64, 96, 160, 192, 256, 512];
/// The index of the first penalty of a pixel that is not to be trusted.
pub const FIRST_WEAK: usize = 2;
/// The index of the first penalty of a masked pixel.
pub const FIRST_MASKED: usize = 4;
/// A pixel is not to be trusted if its correction is this large: it is nearly as close to another cycle.
pub const MIN_DOUBTFUL_CORRECTION: i16 = 12;

/// 64 times the sine, as two parabolas in the top 8 bits of the phase.
#[inline(always)]
pub fn sin(phase: i16) -> i16 {
    let coarse = phase >> 8;
    coarse.wrapping_mul(128i16.wrapping_sub(coarse.wrapping_abs())).wrapping_add(32) >> 6
}

/// 64 times the cosine.
#[inline(always)]
pub fn cos(phase: i16) -> i16 {
    sin(phase.wrapping_add(1 << 14))
}

/// The phase of `re + i im`, and 1.65 times its magnitude, by CORDIC.
#[inline(always)]
pub fn polar(re: i16, im: i16) -> (i16, i16) {
    let (mut x, mut y, mut phase) =
        if re < 0 { (re.wrapping_neg(), im.wrapping_neg(), i16::MIN) } else { (re, im, 0) };
    for (shift, angle) in CORDIC_ANGLES.into_iter().enumerate() {
        let sign = y >> 15;
        let signed = |value: i16| (value ^ sign).wrapping_sub(sign);
        (x, y) = (x.wrapping_add(signed(y >> shift)), y.wrapping_sub(signed(x >> shift)));
        phase = phase.wrapping_add(signed(angle));
    }
    (phase, x)
}

/// The cycles that the pixel with the phase `to` has more than its neighbour with the phase `from`,
/// if the two are within half a cycle of each other.
#[inline(always)]
pub fn step(from: i16, to: i16) -> i16 {
    let difference = to.wrapping_sub(from);
    i16::from(difference >= 0).wrapping_sub(i16::from(to >= from))
}

/// One value at a pixel, and at its neighbours to the left, above, and above to the left.
pub type Corner = [i16; 4];

/// The quantities that are summed over each block.
#[derive(Clone, Copy)]
pub enum Statistic {
    /// The real part of the phasor of the difference along an axis.
    SlopeRe(usize),
    /// Its imaginary part.
    SlopeIm(usize),
    /// The cosine of the mixed second difference, which falls with noise but not with slope.
    Smoothness,
    /// The quality.
    Quality,
    /// The number of residues.
    Residues,
}

impl Statistic {
    /// What one pixel adds to its block's sum.
    #[inline(always)]
    pub fn term(self, [here, left, above, diagonal]: Corner, quality: Corner) -> i16 {
        let of_loop = quality[0].min(quality[1]).min(quality[2].min(quality[3]));
        let of_edge = |axis: usize| quality[0].min(quality[2 - axis]);
        let slope = |axis: usize| here.wrapping_sub([above, left][axis]);
        let weighted = |value: i16, quality: i16| value.wrapping_mul(quality) >> 4;
        match self {
            Self::SlopeRe(axis) => {
                weighted(cos(slope(axis)).wrapping_add(LEVELLING), of_edge(axis))
            }
            Self::SlopeIm(axis) => weighted(sin(slope(axis)), of_edge(axis)),
            Self::Smoothness => {
                let mixed = slope(1).wrapping_sub(above.wrapping_sub(diagonal));
                weighted(cos(mixed), of_loop)
            }
            Self::Quality => quality[0],
            Self::Residues => {
                let by_left = step(diagonal, left).wrapping_add(step(left, here));
                let by_above = step(diagonal, above).wrapping_add(step(above, here));
                i16::from((by_left != by_above) & (of_loop != 0))
            }
        }
    }

    /// Scales a block's sum down, so that the sum over its window fits in a word.
    #[inline(always)]
    pub fn scaled(self, sum: i16) -> i16 {
        match self {
            Self::SlopeRe(_) | Self::SlopeIm(_) | Self::Smoothness => sum.wrapping_add(16) >> 5,
            Self::Quality => sum >> 1,
            Self::Residues => sum,
        }
    }

    /// The side of its window, in blocks.
    pub fn window(self) -> usize {
        match self {
            Self::SlopeRe(_) | Self::SlopeIm(_) | Self::Smoothness => 5,
            Self::Quality | Self::Residues => 3,
        }
    }
}

/// The magnitude that the filter must exceed for its result to be used. It is high where the phase
/// is smooth, since a weak result then means a cliff, which the filter would blur.
#[inline(always)]
pub fn threshold(smoothness: i16, residues: i16) -> i16 {
    if residues == 0 { i16::MAX } else { smoothness.wrapping_add(smoothness >> 2) }
}

/// The real or imaginary part of a pixel's phasor, from the cosine or sine of its phase.
#[inline(always)]
pub fn phasor(part: i16, quality: i16) -> i16 {
    part.wrapping_mul(quality) >> 1
}

/// The filter's coefficients for a slope s: cos s / 4, sin s / 4, cos 2s / 8 and sin 2s / 8, with
/// 16 bits of fraction.
#[inline(always)]
pub fn coefficients(slope: i16) -> [i16; 4] {
    let twice = slope << 1;
    [cos(slope) << 8, sin(slope) << 8, cos(twice) << 7, sin(twice) << 7]
}

/// One part of the mean of five phasors in a line, with the weights 1, 2, 2, 2, 1, after the slope
/// has been taken out of each. `own` is that part of the phasors. `other` is their other part, in
/// order for the real part of the mean and reversed for its imaginary part.
#[inline(always)]
pub fn filtered(own: [i16; 5], other: [i16; 5], [cos_1, sin_1, cos_2, sin_2]: [i16; 4]) -> i16 {
    let product = |a: i16, b: i16| ((i32::from(a) * i32::from(b)) >> 16) as i16;
    (own[2] >> 2)
        .wrapping_add(product(own[3].wrapping_add(own[1]), cos_1))
        .wrapping_add(product(other[3].wrapping_sub(other[1]), sin_1))
        .wrapping_add(product(own[4].wrapping_add(own[0]), cos_2))
        .wrapping_add(product(other[4].wrapping_sub(other[0]), sin_2))
}

/// What the filter adds to a pixel: a correction to its phase in the top 5 bits, and below it a
/// penalty for paths through the pixel. There are only seven penalties, so a core can store a
/// guide in one byte.
pub type Guide = i16;

/// The guide of a pixel whose filtered phasor is `re + i im`. `total_quality` is the sum of
/// [`Statistic::Quality`] over its window.
#[inline(always)]
pub fn guide(
    (phase, quality): (i16, i16),
    (re, im): (i16, i16),
    threshold: i16,
    total_quality: i16,
) -> Guide {
    let (mean, magnitude) = polar(re, im);
    let by_strength = |first: usize| {
        let [strong, weak, none] = [0, 1, 2].map(|k| PENALTIES[first + k]);
        let penalty = if magnitude > total_quality >> 2 { strong } else { weak };
        if magnitude > total_quality >> 3 { penalty } else { none }
    };
    let correction = mean.wrapping_sub(phase).wrapping_add(1 << 10) & CORRECTION;
    let (valid, masked) = (by_strength(1), by_strength(FIRST_MASKED));
    let if_valid = if magnitude > threshold { correction | valid } else { 0 };
    if quality == 0 { correction | masked } else { if_valid }
}

/// The phase that is unwrapped in the pixel's place.
#[inline(always)]
pub fn guide_phase(phase: i16, guide: Guide) -> i16 {
    phase.wrapping_add(guide & CORRECTION)
}

/// Whether the pixel with this guide is masked, or too noisy to be trusted.
pub fn is_doubtful(guide: Guide) -> bool {
    let correction = guide >> (16 - CORRECTION_BITS);
    guide & !CORRECTION >= PENALTIES[FIRST_WEAK] || correction.abs() >= MIN_DOUBTFUL_CORRECTION
}

/// The cost of the edge between the middle two of four guide phases in a line, whose pixels have
/// these `guides`. An aliased difference is far from those beside it, and so it costs much.
/// 64 times the cosine.
#[inline(always)]
pub fn cost([a, b, c, d]: [i16; 4], guides: [Guide; 2]) -> i16 {
    let slope = |from: i16, to: i16| to.wrapping_sub(from) >> 8;
    let bend = |other: i16| slope(b, c).wrapping_sub(other).wrapping_abs();
    let penalty = (guides[0] & !CORRECTION).max(guides[1] & !CORRECTION);
    bend(slope(a, b)).wrapping_add(bend(slope(c, d))).wrapping_add(penalty)
}
