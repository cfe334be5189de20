//! Seeded inputs, and the backends of this machine.

use ndarray::Array2;
use pellicle::{Backend, Dtype, Execution, Raster, Samples};
use pellicle_hdl::kernel::Format;
use pellicle_hdl::verilog::File;
use pellicle_runtime::Isa;
use pellicle_sim::Verilator;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// The same cases on every run; `PROPTEST_RNG_SEED` picks others.
pub fn seeded(cases: u32) -> ProptestConfig {
    let default = ProptestConfig::default();
    let rng_seed = match default.rng_seed {
        RngSeed::Random => RngSeed::Fixed(1),
        chosen => chosen,
    };
    ProptestConfig { cases, rng_seed, failure_persistence: None, max_shrink_iters: 100, ..default }
}

/// Only every nth slow case runs: every third, or all if `PELLICLE_ALL_CASES` is set, as in `.ci/full`.
pub fn slow_step() -> usize {
    if std::env::var_os("PELLICLE_ALL_CASES").is_some() { 1 } else { 3 }
}

pub fn seeded_slow(cases: u32) -> ProptestConfig {
    seeded(cases / slow_step() as u32)
}

pub fn verilator() -> Verilator {
    let found = Verilator::find().expect("`tests/run` installs Verilator");
    found.with_cache(concat!(env!("CARGO_TARGET_TMPDIR"), "/verilator"))
}

/// Replaces the first occurrence of `right` in `module` with `wrong`.
pub fn with_fault(mut files: Vec<File>, module: &str, right: &str, wrong: &str) -> Vec<File> {
    let file = files.iter_mut().find(|file| file.path == module).unwrap();
    assert!(file.text.contains(right), "{module} no longer has `{right}`");
    file.text = file.text.replacen(right, wrong, 1);
    files
}

/// A test for each core, by the `run_scenarios` and `verilog_of` of the module that calls it.
macro_rules! under_verilator {
    ($($name:ident: $cases:literal of $core:expr;)*) => {$(
        #[test]
        fn $name() {
            run_scenarios($core, &verilog_of($core), $cases).unwrap();
        }
    )*};
}
pub(crate) use under_verilator;

/// What an image is filled with.
#[derive(Clone, Copy, Debug)]
pub enum Fill {
    Maximum,
    Minimum,
    Noise(u64),
    Extremes(u64),
    OnePixel(u64),
}

impl Fill {
    pub fn any() -> impl Strategy<Value = Self> {
        prop_oneof![
            1 => Just(Self::Maximum),
            1 => Just(Self::Minimum),
            4 => any::<u64>().prop_map(Self::Noise),
            2 => any::<u64>().prop_map(Self::Extremes),
            1 => any::<u64>().prop_map(Self::OnePixel),
        ]
    }

    pub fn image(self, size: (usize, usize), pixel: Format) -> Array2<i64> {
        let (min, max) = (pixel.min() as i64, pixel.max() as i64);
        let drawn = |seed, draw: &dyn Fn(&mut fastrand::Rng) -> i64| {
            let mut random = fastrand::Rng::with_seed(seed);
            Array2::from_shape_simple_fn(size, || draw(&mut random))
        };
        match self {
            Self::Maximum => Array2::from_elem(size, max),
            Self::Minimum => Array2::from_elem(size, min),
            Self::Noise(seed) => drawn(seed, &|random| random.i64(min..=max)),
            Self::Extremes(seed) => drawn(seed, &|random| if random.bool() { min } else { max }),
            Self::OnePixel(seed) => {
                let at = (seed as usize % size.0, (seed >> 32) as usize % size.1);
                Array2::from_shape_fn(size, |here| if here == at { min | max } else { 0 })
            }
        }
    }
}

pub fn any_pixel() -> impl Strategy<Value = Format> {
    let bits = prop_oneof![1..=32usize, Just(8), Just(16), Just(32)];
    (bits, any::<bool>()).prop_map(|(bits, signed)| Format { bits, signed })
}

/// `values` in the narrowest machine type for `pixel`.
pub fn raster(values: &Array2<i64>, pixel: Format) -> Raster<'static> {
    let sign = if pixel.signed { "i" } else { "u" };
    let dtype = format!("{sign}{}", pixel.padded().bits.next_power_of_two()).parse().unwrap();
    Raster::new(Samples::from(values.clone()).convert(dtype).unwrap())
}

pub fn integers(raster: &Raster) -> Array2<i64> {
    assert!(!raster.samples.dtype().is_float());
    let Ok(Samples::I64(values)) = raster.samples.convert(Dtype::I64) else { panic!("not i64") };
    values.into_owned().into_dimensionality().unwrap()
}

pub fn floats(raster: &Raster) -> Array2<f64> {
    let Samples::F64(values) = &raster.samples else { panic!("not f64") };
    values.to_owned().into_dimensionality().unwrap()
}

pub fn on(backend: Backend) -> Execution<'static> {
    let mut execution = Execution::default();
    execution.backend = backend;
    execution
}

/// The cuda backend under the emulator, in both orders of its threads.
pub fn gpus() -> Vec<Execution<'static>> {
    let with = |device| {
        let mut execution = on(Backend::Cuda);
        execution.device = device;
        execution
    };
    pellicle_cuda_emulator::devices().into_iter().map(with).collect()
}

/// The cpu backend with each instruction set that this machine has, and then [`gpus`].
pub fn optimised() -> Vec<Execution<'static>> {
    let with = |isa: Isa| {
        let mut execution = on(Backend::Cpu);
        execution.instructions = Some(isa.name().parse().unwrap());
        execution
    };
    Isa::available().into_iter().map(with).chain(gpus()).collect()
}

pub fn reference_and_optimised() -> Vec<Execution<'static>> {
    [vec![on(Backend::Reference)], optimised()].concat()
}
