//! `--backend cuda`: under the emulator, and with drivers that are absent or broken.

use std::ffi::OsString;
use std::fs;
use std::process::Command;

use pellicle_checks::generated::Fringes;
use serde_json::Value;

use crate::bad_input::is_refused;
use crate::{Sandbox, picture};

const JOBS: [&str; 6] = [
    "dprt forward in.npy",
    "dprt inverse radon.npy",
    "dprt convolve in.npy in.npy",
    "unwrap phase.npy",
    "unwrap phase.npy --arithmetic fixed",
    "unwrap phase.npy --method arm --levels 1 --sweeps 9",
];

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::bare();
    sandbox.save("in.npy", picture(23, 19));
    sandbox.succeeds("dprt forward in.npy -o radon.npy");
    sandbox.save("phase.npy", Fringes::noisy(60).unwrap().wrapped.samples);
    sandbox
}

fn emulated() -> Sandbox {
    sandbox().with("LD_LIBRARY_PATH", pellicle_cuda_emulator::folder())
}

/// With the driver that `make` leaves at the path that it is given.
fn with_driver(make: impl FnOnce(&std::path::Path)) -> Sandbox {
    let sandbox = sandbox();
    let folder = sandbox.path("driver");
    fs::create_dir(&folder).unwrap();
    make(&folder.join("libcuda.so"));
    sandbox.with("LD_LIBRARY_PATH", folder)
}

/// The emulator under another name, for what happens only with a real GPU.
fn disguised() -> Sandbox {
    let mut library = fs::read(pellicle_cuda_emulator::folder().join("libcuda.so")).unwrap();
    while let Some(at) = library.windows(12).position(|bytes| bytes == b"emulated GPU") {
        library[at..at + 8].copy_from_slice(b"imitated");
    }
    with_driver(|path| fs::write(path, library).unwrap())
}

/// The same with cuFFT, and with claims of its own.
fn disguised_with_cufft() -> Sandbox {
    let sandbox = disguised();
    let cufft = pellicle_cuda_emulator::folder().join("libcufft.so");
    fs::copy(cufft, sandbox.path("driver/libcufft.so")).unwrap();
    let claims = sandbox.path("driver");
    sandbox.with("TMPDIR", claims)
}

/// Asserts that the CPU did the job, and that a note names this `cause`.
fn assert_taken_over(report: &Value, cause: &str) {
    let mut notes = report["notes"].as_array().unwrap().iter().flat_map(Value::as_str);
    let is_told = notes.any(|note| note.contains("GPU") && note.contains(cause));
    assert!(report["backend"] == "cpu" && is_told, "{report}");
}

fn assert_unusable(sandbox: &Sandbox, cause: &str) {
    for job in JOBS {
        is_refused(sandbox, &format!("{job} --backend cuda -o out.npy"), 1, cause);
    }
    assert_eq!(sandbox.succeeds("unwrap phase.npy -o cpu.npy").stderr, "");
}

#[test]
fn every_job_gives_the_cpu_s_file_and_says_that_it_was_emulated() {
    let sandbox = emulated();
    for job in JOBS {
        assert_eq!(sandbox.json(&format!("{job} -o cpu.npy"))["backend"], "cpu");
        let text = sandbox.succeeds(&format!("{job} --backend cuda -o first.npy")).stdout;
        assert!(text.contains("on cuda (emulated)") && !text.contains("kernels"), "{text}");
        let report = sandbox.json(&format!("{job} --backend cuda --device 1 -o second.npy"));
        assert!(report["backend"] == "cuda" && report["emulated"] == true);
        assert_eq!(report["device"], "emulated GPU, threads reversed");
        assert!(report["kernel_seconds"].is_null() && report["transfer_seconds"].is_null());
        assert!(!report["launches"].as_object().unwrap().is_empty());
        let read = |name| fs::read(sandbox.path(name)).unwrap();
        assert!(
            read("first.npy") == read("cpu.npy") && read("second.npy") == read("cpu.npy"),
            "{job}"
        );
    }
    fs::copy(sandbox.path("phase.npy"), sandbox.path("other.npy")).unwrap();
    assert_eq!(sandbox.json("unwrap phase.npy other.npy --backend cuda -o all/")["emulated"], true);
}

#[test]
fn a_job_that_leaves_the_gpu_idle_says_so() {
    let sandbox = emulated();
    sandbox.save("level.npy", pellicle::ndarray::Array2::from_elem((9, 9), 1.0_f32));
    let told =
        |input| sandbox.succeeds(&format!("unwrap {input} --backend cuda -o out.npy")).stderr;
    assert!(told("level.npy").contains("the GPU had no work") && told("phase.npy").is_empty());
}

#[test]
fn verify_and_doctor_know_the_gpu() {
    let on_cuda = |report: &Value| {
        assert_eq!(report["agree"], true);
        report["checks"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|check| check["emulated"] == true)
            .count()
    };
    assert_eq!(on_cuda(&emulated().json("verify dprt --n 5")), 3);
    assert_eq!(on_cuda(&emulated().json("verify unwrap --n 40 --stages 1 --device 1")), 6);
    assert_eq!(on_cuda(&emulated().json("verify oqm")), 1);
    assert!(emulated().succeeds("doctor").stdout.contains("0: emulated GPU"));

    assert!(sandbox().succeeds("verify dprt --n 5").stderr.contains("cuda was left out"));
    for (name, value) in [("EMU_FAIL", "cuDevicePrimaryCtxRetain:46"), ("EMU_MEMORY", "1000")] {
        let unfit = emulated().with(name, value);
        assert!(unfit.succeeds("verify dprt --n 5").stderr.contains("cuda was left out"));
        is_refused(&unfit, "verify dprt --n 5 --device 0", 1, "GPU");
    }
    is_refused(&sandbox(), "verify dprt --device 0", 1, "NVIDIA driver");
    let doctor = sandbox().succeeds("doctor");
    assert!(doctor.stdout.contains("missing  NVIDIA GPU") && doctor.stderr.is_empty());
}

#[test]
fn bench_gives_no_time_of_the_emulator_s() {
    let report = emulated().json("bench cuda --n 3");
    let jobs = report["cuda"]["jobs"].as_array().unwrap();
    assert!(jobs.len() == 7 && report["cuda"]["emulated"] == true);
    for row in jobs.iter().chain(jobs.iter().flat_map(|job| job["kernels"].as_array().unwrap())) {
        assert!(!row.as_object().unwrap().values().any(Value::is_f64), "{row}");
    }
}

#[test]
fn a_real_gpu_is_named_and_timed() {
    let text = disguised().succeeds("dprt forward in.npy --backend cuda -o out.npy").stdout;
    assert!(text.contains("cuda (imitated GPU)") && text.contains("in transfers"), "{text}");
}

#[test]
fn auto_tries_a_real_gpu_for_a_long_run_and_says_why_it_did_not_serve() {
    let sandbox = disguised().with("EMU_MEMORY", "1000");
    let run = |sweeps: usize| {
        sandbox.json(&format!(
            "unwrap phase.npy --method arm --levels 0 --sweeps {sweeps} --threads 1 -o out.npy"
        ))
    };
    assert_eq!(run(100)["notes"], Value::Array(Vec::new()));
    let long = run(560_000);
    assert!(
        long["backend"] == "cpu" && long["notes"][0].as_str().unwrap().contains("MiB on the GPU")
    );
}

#[test]
fn auto_does_not_unwrap_on_a_gpu_that_computes_wrongly() {
    let job = "unwrap phase.npy --method arm --levels 0 --sweeps 560000 --threads 1 -o out.npy";
    assert_taken_over(&disguised().with("EMU_WRONG", "1").json(job), "differs from the CPU's");
}

#[test]
fn auto_deconvolves_on_the_cpu_if_the_gpu_is_wrong_or_fails_later() {
    let run = |variable, value| {
        let sandbox = disguised_with_cufft().with(variable, value).with("EMU_UUID", "6");
        sandbox.save("in.npy", picture(120, 120));
        sandbox.save("psf.npy", pellicle::ndarray::array![[0_u8, 1, 0], [1, 4, 1], [0, 1, 0]]);
        let job = "deconvolve in.npy --psf psf.npy --iterations 70000 --threads 1 -o out.npy";
        (sandbox.json(job), sandbox)
    };
    let (wrong, first) = run("EMU_WRONG", "1");
    assert_taken_over(&wrong, "differs from the CPU's");
    // The trial takes 15 launches.
    let (failed, second) = run("EMU_FAIL", "cuLaunchKernel:719:40");
    assert_taken_over(&failed, "CUDA error 719");
    assert_eq!(first.load("out.npy"), second.load("out.npy"));

    let claims = |sandbox: &Sandbox| {
        let entries = |folder| fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
        let folder = entries(sandbox.path("driver")).find(|path| path.is_dir()).unwrap();
        let mut names: Vec<_> =
            entries(folder).map(|path| path.file_name().unwrap().to_owned()).collect();
        names.sort();
        names
    };
    let uuids = ["06", "07"].map(|end| OsString::from(format!("gpu-{}{end}", "ee".repeat(15))));
    assert_eq!(claims(&first), uuids);
    // There is one tile, and the first GPU had passed its trial.
    assert_eq!(claims(&second), uuids[..1]);
}

#[test]
fn any_status_but_0_is_a_failure() {
    let job = "unwrap phase.npy --method lp --backend cuda -o out.npy";
    for (call, cause) in [
        ("cufftPlan2d:17", "cuFFT error 17"),
        ("cufftExecR2C:17", "cuFFT error 17"),
        ("cufftExecC2R:20", "cuFFT error 20"),
        ("cuLaunchKernel:1000", "CUDA error 1000"),
        ("cuStreamSynchronize:1001", "CUDA error 1001"),
    ] {
        is_refused(&emulated().with("EMU_FAIL", call), job, 1, cause);
    }
}

#[test]
fn no_driver_and_stubs_of_one() {
    assert_unusable(&sandbox(), "NVIDIA driver");
    let without_functions = with_driver(|path| {
        let mut compiler = Command::new("g++");
        assert!(
            compiler
                .args(["-shared", "-xc", "/dev/null", "-o"])
                .arg(path)
                .status()
                .unwrap()
                .success()
        );
    });
    assert_unusable(&without_functions, "only a stub");
    for (code, cause) in [(34, "only a stub"), (100, "finds no GPU"), (803, "CUDA error 803")] {
        assert_unusable(&emulated().with("EMU_FAIL", format!("cuInit:{code}")), cause);
    }
}

#[test]
fn too_little_memory_is_refused_before_any_launch() {
    let sandbox = emulated().with("EMU_MEMORY", "3000").with("EMU_FAIL", "cuLaunchKernel:719");
    assert_unusable(&sandbox, "MiB on the GPU");
    assert_unusable(&emulated().with("EMU_FAIL", "cuMemAllocAsync:2"), "MiB on the GPU");
}

#[test]
fn a_gpu_that_fails_at_any_call() {
    let calls = [
        "cuDevicePrimaryCtxRetain",
        "cuMemGetInfo_v2",
        "cuMemcpyHtoDAsync_v2",
        "cuModuleLoadData",
        "cuEventCreate",
        "cuLaunchKernel",
        "cuStreamSynchronize",
        "cuMemcpyDtoHAsync_v2",
    ];
    for call in calls {
        assert_unusable(&emulated().with("EMU_FAIL", format!("{call}:700")), "CUDA error 700");
    }
}

#[test]
fn lp_needs_cufft_and_says_when_that_fails() {
    let job = "unwrap phase.npy --method lp --backend cuda -o out.npy";
    assert!(emulated().json(job)["launches"]["fft"].as_u64().unwrap() > 0);
    for (call, cause) in [("cufftPlan2d:2", "out of memory"), ("cufftExecC2R:6", "cuFFT error 6")] {
        is_refused(&emulated().with("EMU_FAIL", call), job, 1, cause);
    }
    is_refused(&emulated().with("EMU_MEMORY", "3000"), job, 1, "MiB on the GPU");

    let without = disguised();
    // A machine with CUDA's toolkit has the library whatever the path.
    if without.succeeds("doctor").stdout.contains("missing  cuFFT") {
        is_refused(&without, job, 1, "nvidia-cufft-cu12");
        let verified = without.succeeds("verify unwrap --n 30 --stages 1");
        assert!(verified.stderr.contains("lp was left out on cuda"));
    }
}

#[test]
fn options_that_do_not_fit() {
    let sandbox = emulated();
    for (line, status, cause) in [
        ("dprt forward in.npy --backend cuda --device 2", 1, "give --device 0 (emulated GPU) or 1"),
        ("dprt forward in.npy --backend cpu --device 0", 2, "give --backend cuda"),
        ("unwrap phase.npy --backend cuda --method arm --order natural", 1, "serial"),
        ("unwrap phase.npy --backend cuda --method arm --arithmetic fixed --mu 0.001", 1, "--mu"),
    ] {
        is_refused(&sandbox, &format!("{line} -o out.npy"), status, cause);
    }
}
