//! The list of jobs, and which structs of options each one takes.

use pellicle::deconvolve::DeconvolveOptions;
use pellicle::dprt::{ConvolveOptions, InverseOptions};
use pellicle::hdl::{ConvCore, DprtCore, RelaxCore, UnwrapCore};
use pellicle::insar::InsarOptions;
use pellicle::network::NetworkOptions;
use pellicle::oqm::OqmOptions;
use pellicle::psf::PsfOptions;
use pellicle::spectral::{SceneOptions, SpectralOptions};
use pellicle::unwrap::UnwrapOptions;
use pellicle::{Backend, Error, Execution, RawOptions, RtlOptions};
use pellicle_runtime::options::{Options, Spec};

use crate::{Answer, Request, cores, deconvolution, interferometry, network, spectral, transform};

type Run = fn(Request, &Execution) -> Result<Answer, Error>;

/// A job, as every front end knows it.
pub struct Job {
    /// The words that follow `pellicle` on a command line.
    pub name: &'static str,
    /// Empty if it takes no [`Execution`].
    pub backends: &'static [Backend],
    /// Which options of [`RtlOptions`] its core has.
    pub core: &'static [&'static str],
    own: fn() -> Vec<Spec>,
    pub(crate) run: Run,
}

const ALL: &[Backend] =
    &[Backend::Auto, Backend::Reference, Backend::Cpu, Backend::Cuda, Backend::Rtl];
const NO_CORE: &[Backend] = ALL.split_at(4).0;
const CPU_ONLY: &[Backend] = ALL.split_at(3).0;
const DPRT_CORE: &[&str] = &["rows", "lanes", "bits", "simulator"];
const CONV_CORE: &[&str] = &["n", "convolvers", "rows", "lanes", "bits", "simulator"];
const RELAX_CORE: &[&str] = &["stages", "lanes", "max_width", "simulator"];

/// Every job.
pub const JOBS: &[Job] = &[
    Job::new("unwrap", ALL, of_arrays::<UnwrapOptions>, interferometry::unwrap).on(RELAX_CORE),
    Job::new("network", CPU_ONLY, of_arrays::<NetworkOptions>, network::network),
    Job::new("insar", CPU_ONLY, of_arrays::<InsarOptions>, interferometry::insar),
    Job::new(
        "oqm",
        NO_CORE,
        || [OqmOptions::specs(), RawOptions::specs()].concat(),
        interferometry::oqm,
    ),
    Job::new("deconvolve", NO_CORE, of_arrays::<DeconvolveOptions>, deconvolution::deconvolve),
    Job::new("psf", CPU_ONLY, || [PsfOptions::specs(), of_tiffs()].concat(), deconvolution::psf),
    Job::new("spectral reflectance", NO_CORE, || product("reflectance"), spectral::compute),
    Job::new("spectral composite", NO_CORE, || product("composite"), spectral::compute),
    Job::new("spectral index", NO_CORE, || product("index"), spectral::compute),
    Job::new("spectral temperature", NO_CORE, || product("temperature"), spectral::compute),
    Job::new("dprt forward", ALL, raw_files, transform::forward).on(DPRT_CORE),
    Job::new("dprt inverse", ALL, of_arrays::<InverseOptions>, transform::inverse).on(DPRT_CORE),
    Job::new("dprt convolve", ALL, of_arrays::<ConvolveOptions>, transform::convolve).on(CONV_CORE),
    Job::new("hdl generate dprt", &[], DprtCore::specs, cores::generate),
    Job::new("hdl generate idprt", &[], DprtCore::specs, cores::generate),
    Job::new("hdl generate conv", &[], ConvCore::specs, cores::generate),
    Job::new("hdl generate relax", &[], RelaxCore::specs, cores::generate),
    Job::new("hdl generate unwrap", &[], UnwrapCore::specs, cores::generate),
];

impl Job {
    const fn new(
        name: &'static str,
        backends: &'static [Backend],
        own: fn() -> Vec<Spec>,
        run: Run,
    ) -> Self {
        Self { name, backends, core: &[], own, run }
    }

    const fn on(self, core: &'static [&'static str]) -> Self {
        Self { core, ..self }
    }

    /// Finds one of [`JOBS`].
    pub fn named(name: &str) -> Option<&'static Self> {
        JOBS.iter().find(|job| job.name == name)
    }

    /// The last word of its name, which is the product or the kind of core.
    pub fn variant(&self) -> &'static str {
        self.name.rsplit(' ').next().unwrap_or_default()
    }

    /// Whether it takes an [`Execution`].
    pub fn computes(&self) -> bool {
        !self.backends.is_empty()
    }

    /// Every option that it accepts.
    pub fn specs(&self) -> Vec<Spec> {
        let mut specs = (self.own)();
        if self.computes() {
            let core = RtlOptions::specs();
            let is_common = |spec: &Spec| core.iter().all(|of_core| of_core.name != spec.name);
            let execution = Execution::specs().into_iter();
            specs
                .extend(execution.filter(|spec| is_common(spec) || self.core.contains(&spec.name)));
        }
        specs
    }

    /// Whether an option can have an effect. Those of a backend that the job lacks are not listed in its help.
    pub fn uses(&self, spec: &Spec) -> bool {
        match spec.name {
            "device" => self.backends.contains(&Backend::Cuda),
            "trace" => self.backends.contains(&Backend::Rtl),
            _ => true,
        }
    }
}

/// For a job that the bindings give arrays, so that only the command reads its files.
fn of_arrays<O: Options>() -> Vec<Spec> {
    [O::specs(), raw_files()].concat()
}

fn raw_files() -> Vec<Spec> {
    RawOptions::specs().into_iter().map(Spec::for_files).collect()
}

fn of_tiffs() -> Vec<Spec> {
    RawOptions::specs().into_iter().filter(|spec| spec.is_for_files).collect()
}

/// The options that apply to one product.
fn product(name: &str) -> Vec<Spec> {
    let mut specs = SpectralOptions::specs();
    specs.retain(|spec| {
        let mut about_product = spec.needs.iter().filter(|condition| condition.name == "product");
        spec.name != "product" && about_product.all(|condition| condition.values.contains(&name))
    });
    specs.extend(SceneOptions::specs());
    specs
}
