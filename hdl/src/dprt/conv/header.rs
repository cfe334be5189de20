//! The comment at the head of the core's top file.

use super::{Config, Frame};
use crate::dprt::{self, header::PATENTS};

pub(super) fn purpose(config: &Config) -> String {
    let Config { transform, weight, sum, can_wrap, convolvers, .. } = *config;
    let dprt::Config { n, pixel, rows, .. } = transform;
    let [image, convolve, correlate] =
        [Frame::Image, Frame::Convolve, Frame::Correlate].map(|frame| frame as u8);
    let exactness = match can_wrap {
        true => {
            format!(
                "A result is exact if it fits {} bits, and wraps if not. `overflow` reports every image for which that is possible.",
                sum.bits
            )
        }
        false => "Every result is exact.".into(),
    };
    format!(
        "Circular convolution or correlation of {n} x {n} images f with a kernel k of the same size, \
through the discrete periodic Radon transform. Strips of {rows} rows; directions convolved at once: \
{convolvers}. s_axis_tdest selects the type of a frame. With indices modulo {n}:

    {image}    an image f; the core outputs the rows of g
    {convolve}    a kernel for the images after it: g(y, x) = sum over u, v of k(u, v) f(y - u, x - v)
    {correlate}    a kernel for the images after it: g(y, x) = sum over u, v of k(u, v) f(y + u, x + v)

Pixels are {pixel}, and weights {weight}. A kernel gives no output. After a reset the kernel is all zeros. Any other s_axis_tdest, or one that \
changes within a frame, is a framing error. For a linear convolution, pad both with zeros. \
{exactness}

{PATENTS}",
    )
}
