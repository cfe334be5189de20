//! The comment at the head of the core's top file.

use super::{Config, Frame};
use crate::dprt::{self, header::PATENTS};
use crate::package::describe_ports;

pub(super) fn of(config: &Config, name: &str) -> String {
    let Config { transform, weight, sum, can_wrap, convolvers } = *config;
    let dprt::Config { n, pixel, rows, lanes, video, .. } = transform;
    let [image, convolve, correlate] =
        [Frame::Image, Frame::Convolve, Frame::Correlate].map(|frame| frame as u8);
    let exactness = match can_wrap {
        true => {
            format!("A result is exact if it fits {} bits, and wraps silently if not.", sum.bits)
        }
        false => "Every result is exact.".into(),
    };
    let flag = |option, given| if given { option } else { "" };
    let samples = format!("{pixel} pixels or {weight} weights");
    format!(
        "Circular convolution or correlation of {n} x {n} images f with a kernel k of the same size, \
through the discrete periodic Radon transform. Strips of {rows} rows; directions convolved at once: \
{convolvers}. s_axis_tdest selects the type of a frame. With indices modulo {n}:

    {image}    an image f; the core outputs the rows of g
    {convolve}    a kernel for the images after it: g(y, x) = sum over u, v of k(u, v) f(y - u, x - v)
    {correlate}    a kernel for the images after it: g(y, x) = sum over u, v of k(u, v) f(y + u, x + v)

A kernel gives no output. After a reset the kernel is all zeros. Any other s_axis_tdest, or one that \
changes within a frame, is a framing error. For a linear convolution, pad both with zeros. \
{exactness}

{}

{PATENTS}

Made by:
    pellicle hdl generate conv --n {n} --bits {}{} --kernel-bits {}{} --sum-bits {}{} --rows {rows} \
--convolvers {convolvers} --lanes {lanes}{} --name {name} -o DIR",
        describe_ports(config, &samples),
        pixel.bits,
        flag(" --signed", pixel.signed),
        weight.bits,
        flag(" --kernel-unsigned", !weight.signed),
        sum.bits,
        flag(" --wrap", can_wrap),
        flag(" --video", video),
    )
}
