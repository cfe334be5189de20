//! Signals, memory limits and failed writes.
#![cfg(target_os = "linux")]

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use pellicle::ndarray::{Array2, Array3};
use pellicle_checks::generated::Fringes;

use crate::bad_input::is_refused;
use crate::deconvolve::sandbox_with;
use crate::{Sandbox, picture};

/// The command, from a shell that has first run `setup`.
fn after(sandbox: &Sandbox, setup: &str, line: &str) -> Command {
    let mut shell = Command::new("sh");
    let script = format!("{setup}; exec \"$0\" {line}");
    shell.args(["-c", &script, env!("CARGO_BIN_EXE_pellicle")]);
    shell.current_dir(&sandbox.folder).envs(sandbox.environment.clone());
    shell
}

fn send(signal: &str, job: &Child) {
    let kill = format!("kill -{signal} {}", job.id());
    assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
}

fn names(sandbox: &Sandbox, folder: &str) -> Vec<String> {
    let entries = fs::read_dir(sandbox.path(folder)).unwrap();
    let mut names: Vec<_> =
        entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

#[test]
fn signals_that_were_ignored_stay_ignored_and_the_others_stop_the_job() {
    let sandbox = sandbox_with(&[4, 160, 160]);
    let status_after = |signals: &[&str], iterations: usize| {
        let line = format!("deconvolve in.tif --psf psf.tif -o out.npy --iterations {iterations}");
        let mut command = after(&sandbox, "trap '' HUP INT", &line);
        let mut job = command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
        // Its first line shows that it runs. After that, nobody reads its messages.
        BufReader::new(job.stderr.take().unwrap()).read_line(&mut String::new()).unwrap();
        signals.iter().for_each(|signal| send(signal, &job));
        job.wait().unwrap().code()
    };
    assert_eq!(status_after(&["HUP", "INT", "HUP"], 300), Some(0));
    assert_eq!(status_after(&["TERM"], 99_999), Some(130));
}

#[test]
fn a_batch_is_finished_whatever_becomes_of_its_report() {
    let sandbox = Sandbox::new();
    for name in ["a.npy", "b.npy"] {
        sandbox.save(name, Fringes::noisy(20).unwrap().wrapped.samples);
    }
    for (setup, status) in [("exec >&- 2>&-", 0), ("exec 2>/dev/full", 0), ("exec >/dev/full", 1)] {
        let output = after(&sandbox, setup, "unwrap a.npy b.npy -o all/").output().unwrap();
        assert_eq!(output.status.code(), Some(status), "{setup}");
        assert_eq!(names(&sandbox, "all"), ["a.unw.npy", "b.unw.npy"], "{setup}");
        fs::remove_dir_all(sandbox.path("all")).unwrap();
    }
}

#[test]
fn a_limit_on_file_size_is_an_error_that_keeps_the_old_outputs() {
    let sandbox = Sandbox::new();
    sandbox.save("in.npy", Fringes::noisy(200).unwrap().wrapped.samples);
    fs::write(sandbox.path("out.f32"), "kept").unwrap();
    let line = "unwrap in.npy -o out.f32 --preview out.png";
    let output = after(&sandbox, "ulimit -f 64", line).output().unwrap();
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.code() == Some(1) && said.contains("cannot write out."), "{said}");
    assert_eq!(names(&sandbox, ""), ["in.npy", "out.f32"]);
    assert_eq!(fs::read(sandbox.path("out.f32")).unwrap(), b"kept");
}

#[test]
fn a_job_that_is_killed_while_it_writes_leaves_nothing_for_good() {
    let sandbox = Sandbox::new();
    sandbox.save("in.npy", Array3::from_elem((2, 2000, 2000), 7_u8));
    let folder = sandbox.path("out");
    fs::create_dir(&folder).unwrap();
    let line = "spectral index in.npy --bands 1,2 -o out/index.tif";
    let mut job =
        sandbox.command(line).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    let (open_files, folder) = (format!("/proc/{}/fd", job.id()), folder.canonicalize().unwrap());
    let is_writing = || {
        fs::read_dir(&open_files).into_iter().flatten().flatten().any(|open| {
            fs::read_link(open.path()).is_ok_and(|file| file.starts_with(&folder))
                && fs::metadata(open.path()).is_ok_and(|file| file.len() > 1 << 20)
        })
    };
    while job.try_wait().unwrap().is_none() && !is_writing() {
        std::thread::yield_now();
    }
    job.kill().unwrap();
    job.wait().unwrap();
    sandbox.succeeds(line);
    assert_eq!(names(&sandbox, "out"), ["index.tif"]);
}

#[test]
fn no_output_replaces_or_removes_an_input() {
    let sandbox = Sandbox::new();
    sandbox.save("two.tif", Array3::from_elem((2, 9, 9), 1_f32));
    is_refused(&sandbox, "unwrap two.tif:2 -o two.tif", 2, "would overwrite an input");
    sandbox.save("old.tif", picture(9, 9));
    fs::copy(sandbox.path("old.tif"), sandbox.path("old.tif.msk")).unwrap();
    is_refused(
        &sandbox,
        "unwrap two.tif:2 --mask old.tif.msk -o old.tif",
        2,
        "would remove the input",
    );
}

/// Raises the limit until the job succeeds, from the least under which the program starts.
fn sweep(sandbox: &Sandbox, limit: &str, line: &str) {
    const STEP_KIB: usize = 3000;
    let run = |kibibytes: usize, line: &str| {
        after(sandbox, &format!("ulimit {limit} {kibibytes}"), line).output().unwrap()
    };
    let caps = || (1..200).map(|step| step * STEP_KIB);
    let first = caps().find(|&cap| run(cap, "--version").status.success()).unwrap();
    fs::write(sandbox.path("out.npy"), "kept").unwrap();
    for cap in caps().filter(|&cap| cap >= first) {
        let output = run(cap, line);
        if output.status.success() {
            assert!(cap > first, "{line} was never short of memory");
            return;
        }
        let said = String::from_utf8_lossy(&output.stderr);
        let is_remark = |line: &&str| {
            ["note:", "plan:", "warning:"].iter().any(|label| line.starts_with(label))
        };
        let errors: Vec<_> = said.lines().filter(|line| !is_remark(line)).collect();
        assert!(
            output.status.code() == Some(1)
                && matches!(errors[..], [error] if error.starts_with("error: ") && error.contains("memory")),
            "ulimit {limit} {cap}; {line}: {}: {said}",
            output.status
        );
        assert_eq!(fs::read(sandbox.path("out.npy")).unwrap(), b"kept");
    }
    panic!("{line} never succeeded");
}

#[test]
fn too_little_memory_is_one_line_at_any_limit() {
    let sandbox = sandbox_with(&[4, 300, 300]);
    sandbox.save("phase.tif", Fringes::noisy(600).unwrap().wrapped.samples);
    sandbox.save("bytes.npy", picture(1000, 1000));
    sandbox.save("bands.npy", Array3::from_elem((2, 1000, 1000), 7_u16));
    let mut cameras = String::new();
    for camera in 0..4 {
        let mixed =
            |(_, x): (usize, usize)| 2.0 + 2.0 * (0.1 * x as f32 + 1.57 * camera as f32).cos();
        sandbox.save(&format!("m{camera}.npy"), Array2::from_shape_fn((300, 300), mixed));
        cameras += &format!(
            "[[camera]]\nmixed = 'm{camera}.npy'\nsignal = '1.npy'\nreference = '1.npy'\ndark = '0.npy'\n"
        );
    }
    sandbox.save("0.npy", Array2::<f32>::zeros((300, 300)));
    sandbox.save("1.npy", Array2::<f32>::ones((300, 300)));
    fs::write(sandbox.path("scan.toml"), cameras).unwrap();
    for job in [
        "unwrap phase.tif",
        "unwrap phase.tif --threads 8",
        "dprt forward bytes.npy",
        "oqm scan.toml",
        "deconvolve in.tif --psf psf.tif --iterations 1",
        "spectral index bands.npy --bands 1,2",
    ] {
        for limit in ["-v", "-d"] {
            sweep(&sandbox, limit, &format!("{job} -o out.npy"));
        }
    }
}

#[cfg(feature = "mpi")]
#[test]
fn ranks_whose_gpus_fail_go_on_with_their_cores() {
    let sandbox = sandbox_with(&[3, 40, 60]);
    let job = "deconvolve in.tif --psf psf.tif --iterations 4 --tile 20 --json -o";
    sandbox.succeeds(&format!("{job} threads.tif"));
    // The first 15 launches are the trial's.
    for fault in ["EMU_WRONG=1", "EMU_FAIL=cufftPlan3d:17", "EMU_FAIL=cuLaunchKernel:719:20"] {
        let output = Command::new("mpirun")
            .args(["--allow-run-as-root", "--oversubscribe", "--timeout", "200", "-n", "2"])
            .args(["-x", fault, "-x"])
            .arg(format!("LD_LIBRARY_PATH={}", pellicle_cuda_emulator::folder().display()))
            .arg(env!("CARGO_BIN_EXE_pellicle"))
            .args(format!("{job} out.tif --mpi").split(' '))
            .current_dir(&sandbox.folder)
            .env("TMPDIR", sandbox.folder.path())
            .output()
            .unwrap();
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success() && said.contains("the CPU took over"), "{fault}: {said}");
        assert!(crate::deconvolve::same_bytes(&sandbox, "out.tif", "threads.tif"), "{fault}");
    }
}
