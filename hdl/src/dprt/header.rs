//! The comment at the head of a core's top file.

use super::{Config, Direction};

pub(super) const PATENTS: &str = "This core follows designs by Carranza, Llamocca and Pattichis, which \
    are the subject of US patents 10,049,469, 10,943,322 and 11,593,907. Nobody has assessed the status \
    of those patents, or whether they cover this core.";

pub(super) fn purpose(config: &Config) -> String {
    let Config { direction, n, pixel, rows, .. } = *config;
    let bits = pixel.bits;
    let purpose = match direction {
        Direction::Forward => format!(
            "The discrete periodic Radon transform (FastScaleDPRT) of {n} x {n} images f of \
             {pixel} pixels, in strips of {rows} rows. With N = {n} and indices modulo N:

    R(m, d) = sum over i of f(i, d + m i)    for m < N
    R(N, d) = sum over j of f(d, j)

The rows of f go in. The rows of R come out, directions m = 0 to N in order, exact."
        ),
        Direction::Inverse => format!(
            "The inverse discrete periodic Radon transform (FastScaleDPRT) for {n} x {n} images f \
             of {pixel} pixels, in strips of {rows} rows. With N = {n} and indices modulo N:

    f(i, j) = (sum over m < N of R(m, j - m i) - S + R(N, i)) / N
    S = sum over d of R(0, d)

The rows of R go in, directions m = 0 to N in order. The rows of f come out.

An input that is no exact transform of such an image is not detected, and raises no error. The core \
reads only the low {bits} bits of each sample and computes modulo 2^{bits}, so it then gives the \
numerator above times {} (which is 1 / N there), modulo 2^{bits}. That is not the rounded \
quotient, and may be far from it.",
            config.projection().reciprocal_of_n()
        ),
    };
    format!(
        "{purpose}

{PATENTS}",
    )
}
