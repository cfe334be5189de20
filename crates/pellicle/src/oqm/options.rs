use pellicle_runtime::options;
use pellicle_runtime::options::{option, output};

use crate::unwrap::{ArmOptions, Method, for_arm, method_option, norm_option};

options! {
    /// How to unwrap, and which results to give besides the phase. Start from the default and set what you need.
    #[derive(Clone, Copy, Debug)]
    pub struct OqmOptions: Default {
        /// The wrapped phase.
        pub wrapped: bool = false => output(),
        /// The amplitude of the field.
        pub amplitude: bool = false => output(),
        /// The optical path difference, in the unit of the wavelength.
        pub path_difference: bool = false => output(),
        /// The wavelength of the light. By default it is the one that the acquisition gives.
        pub wavelength: Option<f64> = None => option().shown_as("L").needs("path_difference"),
        /// The method of unwrapping.
        pub method: Method = Method::Relax => method_option(),
        /// The exponent of the norm that [`Method::Lp`] minimises.
        pub p: f64 = 0.0 => norm_option(),
        /// The parameters of [`Method::Arm`].
        pub arm: ArmOptions = ArmOptions::default() => { group for_arm },
    }
}
