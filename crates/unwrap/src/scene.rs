use ndarray::Array2;
use pellicle_runtime::turns::{max, min};

/// The longest side. With [`MAX_PIXELS`] it keeps indices and the flow's costs within 32 bits.
pub const MAX_SIDE: usize = 1 << 20;
/// The largest image.
pub const MAX_PIXELS: usize = 1 << 30;
/// The largest input phase, beyond which `f32` holds too little of its fraction.
pub const MAX_TURNS: f32 = 4096.0;
/// Coherence is clamped to this range, so that no pixel has zero or unbounded weight.
pub const COHERENCE: [f64; 2] = [0.05, 0.95];

/// The input of unwrapping. Images are in row-major order.
#[derive(Clone, Copy, Debug)]
pub struct Scene<'a> {
    /// Rows and columns, within the limits and not 0.
    pub shape: (usize, usize),
    /// Wrapped phase in turns; NaN where it is masked.
    pub phase: &'a [f32],
    /// From 0 to 1, if it is known.
    pub coherence: Option<&'a [f32]>,
    /// The looks that were averaged into each pixel; at least 1.
    pub looks: f32,
}

impl Scene<'_> {
    pub(crate) fn image<T>(&self, values: Vec<T>) -> Array2<T> {
        Array2::from_shape_vec(self.shape, values).expect("a value for each pixel")
    }

    pub(crate) fn widened(&self, values: &[f32]) -> Array2<f64> {
        self.image(values.iter().map(|&value| value.into()).collect())
    }
}

/// Clamps to [`COHERENCE`]. NaN becomes the minimum.
#[inline(always)]
pub fn clamped(coherence: f32) -> f32 {
    min(max(coherence, COHERENCE[0] as f32), COHERENCE[1] as f32)
}
