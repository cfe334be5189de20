//! Measures each job and its baseline in the same run.

pub mod cuda;
pub mod deconvolve;
pub mod dprt;
pub mod unwrap;

use pellicle::unwrap::{ArmOptions, Method};

/// `arm` is timed with its published settings, and the other methods take none.
fn arm_for(method: Method) -> ArmOptions {
    if method == Method::Arm { ArmOptions::published() } else { ArmOptions::default() }
}
