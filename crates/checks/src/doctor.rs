//! What is installed, what is missing, and how to get it.

use std::process::Command;

use pellicle::Spelling;
use pellicle_gpu::Description;
use pellicle_runtime::Isa;
use pellicle_sim::Verilator;
use pellicle_synth::{NEXTPNR, YOSYS};

/// One thing that Pellicle can use.
#[derive(Debug, serde::Serialize)]
pub struct Finding {
    /// What it is.
    pub name: &'static str,
    /// Its version or a description; `None` if it is missing.
    pub found: Option<String>,
    /// What it is for.
    pub needed_for: String,
    /// How to get it, if it is missing.
    pub install: Option<String>,
}

/// Looks at this machine.
pub fn examine(spelling: Spelling) -> Vec<Finding> {
    let finding = |name, found: Option<String>, needed_for: &str, install: &str| Finding {
        name,
        install: found.is_none().then(|| install.into()),
        found,
        needed_for: needed_for.into(),
    };
    let sets = Vec::from_iter(Isa::available().into_iter().map(Isa::name)).join(", ");
    let cpu = format!("{} threads; {sets}", rayon::current_num_threads());
    let verilator = Verilator::find().ok().map(|verilator| {
        format!("{}; builds are kept in {}", verilator.version(), verilator.cache().display())
    });
    let (gpus, without_one) = match pellicle_gpu::devices() {
        Ok(all) => {
            let describe = |(number, gpu): (usize, &Description)| {
                format!("{number}: {} ({} MiB)", gpu.name, gpu.bytes >> 20)
            };
            (Some(Vec::from_iter(all.iter().enumerate().map(describe)).join("; ")), String::new())
        }
        Err(error) => (None, pellicle::Error::from(error).message().spell(spelling)),
    };
    let backend = |name: &str| spelling("backend", &name.into());
    vec![
        finding("processor", Some(cpu), &backend("cpu"), ""),
        finding("NVIDIA GPU", gpus, &backend("cuda"), &without_one),
        finding(
            "cuFFT",
            pellicle_gpu::fft_version()
                .ok()
                .map(|code| format!("{}.{}", code / 1000, code % 1000 / 100)),
            "deconvolve, and the methods lp and ls, on a GPU",
            "pip install nvidia-cufft-cu12, and put its lib on LD_LIBRARY_PATH",
        ),
        finding(
            "MPI",
            version("mpirun", "--version").filter(|_| pellicle_cluster::HAS_MPI),
            "deconvolve on a cluster",
            "apt install openmpi-bin libopenmpi-dev libclang-dev, and build with --features mpi",
        ),
        finding("Verilator 5", verilator, &backend("rtl"), Verilator::INSTALL),
        finding(
            "C++ compiler",
            version("c++", "--version"),
            "Verilator's builds",
            "apt install g++",
        ),
        finding("make", version("make", "--version"), "Verilator's builds", "apt install make"),
        finding(
            "Icarus Verilog",
            version("iverilog", "-V"),
            "a generated core's testbench",
            "apt install iverilog, or brew install icarus-verilog",
        ),
        finding(YOSYS.name, YOSYS.version(), "`pellicle hdl synth`", YOSYS.install),
        finding(NEXTPNR.name, NEXTPNR.version(), "routing on an ECP5", NEXTPNR.install),
        finding("z3", version("z3", "--version"), "proofs", "apt install z3, or brew install z3"),
        finding("cocotb", package("cocotb"), "a core's cocotb test", "pip install cocotb"),
        finding(
            "cocotbext-axi",
            package("cocotbext-axi"),
            "a core's cocotb test",
            "pip install cocotbext-axi",
        ),
        finding(
            "FuseSoC",
            version("fusesoc", "--version"),
            "a core's .core file",
            "pip install fusesoc",
        ),
        finding(
            "C compiler",
            version("cc", "--version"),
            "the baseline of `pellicle bench`",
            "apt install gcc",
        ),
    ]
}

fn version(program: &str, option: &str) -> Option<String> {
    first_line(Command::new(program).arg(option))
}

/// The version of a package in the Python that is on the path.
fn package(name: &str) -> Option<String> {
    let program = "import importlib.metadata, sys; print(importlib.metadata.version(sys.argv[1]))";
    first_line(Command::new("python3").args(["-c", program, name]))
}

fn first_line(command: &mut Command) -> Option<String> {
    let answer = command.output().ok()?;
    String::from_utf8_lossy(&answer.stdout).lines().next().map(str::to_owned)
}
