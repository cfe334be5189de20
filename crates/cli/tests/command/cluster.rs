//! `deconvolve`, `unwrap` and `network` with `--mpi`, under Open MPI's `mpirun`.

#[cfg(not(feature = "mpi"))]
#[test]
#[ignore = "the cluster is not tested without --features mpi; tests/run has it"]
fn the_cluster() {
    panic!("this build has no MPI");
}

#[cfg(not(feature = "mpi"))]
#[test]
fn a_build_without_mpi_says_how_to_get_it() {
    let job = "deconvolve in.tif --psf psf.tif -o out.npy --mpi";
    crate::bad_input::is_refused(&crate::Sandbox::new(), job, 1, "--features mpi");
}

#[cfg(feature = "mpi")]
mod with_mpi {
    use std::fs;
    use std::process::Command;

    use serde_json::Value;

    use crate::Sandbox;
    use crate::deconvolve::{floats, same_bytes, sandbox_with, under_way};

    const JOB: &str = "deconvolve in.tif --psf psf.tif --iterations 4 --tile 20 --json -o";

    /// Each group is the options of `mpirun` for some ranks.
    fn mpirun(sandbox: &Sandbox, groups: &[&[&str]], job: &str) -> Command {
        let mut command = Command::new("mpirun");
        command.args([
            "--allow-run-as-root",
            "--oversubscribe",
            "--bind-to",
            "none",
            "--timeout",
            "200",
        ]);
        for (index, group) in groups.iter().enumerate() {
            command
                .args((index > 0).then_some(":"))
                .args(*group)
                .arg(env!("CARGO_BIN_EXE_pellicle"));
            command.args(job.split(' ')).arg("--mpi");
        }
        // Its claims are then its own.
        command
            .current_dir(&sandbox.folder)
            .envs(sandbox.environment.clone())
            .env("TMPDIR", sandbox.folder.path());
        command
    }

    fn report(mut command: Command) -> Value {
        let output = command.output().expect("`tests/run` installs mpirun");
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        serde_json::from_slice(&output.stdout).unwrap()
    }

    fn of_workers<'a>(report: &'a Value, field: &str) -> Vec<&'a Value> {
        report["workers"].as_array().unwrap().iter().map(|worker| &worker[field]).collect()
    }

    #[test]
    fn ranks_share_a_network() {
        let sandbox = Sandbox::new();
        let job = crate::network::save_network(&sandbox, (90, 110));
        sandbox.succeeds(&format!("{job} -o threads"));
        assert_eq!(
            report(mpirun(&sandbox, &[&["-n", "3"]], &format!("{job} --json -o ranks")))["triangles"],
            13
        );
        crate::network::assert_same_results(&sandbox, "threads", "ranks");
    }

    #[test]
    fn ranks_give_the_bytes_of_threads_with_the_files_or_without() {
        let sandbox = sandbox_with(&[4, 80, 100]);
        sandbox.succeeds(&format!("{JOB} threads.tif --nodata 51"));
        // Another file of the same name must not be taken for the master's.
        fs::create_dir(sandbox.path("elsewhere")).unwrap();
        fs::copy(sandbox.path("psf.tif"), sandbox.path("elsewhere/in.tif")).unwrap();
        let groups: [&[&str]; 2] = [&["-n", "2"], &["-n", "1", "-wdir", "elsewhere"]];
        let report = report(mpirun(&sandbox, &groups, &format!("{JOB} out.tif --nodata 51")));
        assert!(same_bytes(&sandbox, "out.tif", "threads.tif"));
        assert_eq!(of_workers(&report, "shared_storage"), [true, true, false]);
        assert_eq!(
            of_workers(&report, "tiles").iter().flat_map(|tiles| tiles.as_u64()).sum::<u64>(),
            20
        );
    }

    #[test]
    fn ranks_exchange_overlaps_with_the_files_or_without() {
        let sandbox = sandbox_with(&[4, 80, 100]);
        sandbox.succeeds(&format!("{JOB} threads.tif --exchange 3"));
        fs::create_dir(sandbox.path("elsewhere")).unwrap();
        let groups: [&[&str]; 2] = [&["-n", "2"], &["-n", "1", "-wdir", "elsewhere"]];
        let report = report(mpirun(&sandbox, &groups, &format!("{JOB} out.tif --exchange 3")));
        assert!(same_bytes(&sandbox, "out.tif", "threads.tif") && report["exchange"] == 3);
    }

    #[test]
    fn ranks_claim_the_gpus_first_and_then_the_cores() {
        let sandbox = sandbox_with(&[3, 40, 60]);
        sandbox.succeeds(&format!("{JOB} threads.tif"));
        let driver = format!("LD_LIBRARY_PATH={}", pellicle_cuda_emulator::folder().display());
        let gpus = |groups: &[&[&str]]| {
            let report = report(mpirun(&sandbox, groups, &format!("{JOB} out.tif")));
            let error = floats(&sandbox, "out.tif") - floats(&sandbox, "threads.tif");
            assert!(error.iter().all(|error| error.abs() < 0.1));
            Vec::from_iter(of_workers(&report, "emulated").iter().map(|emulated| *emulated == true))
        };
        assert_eq!(gpus(&[&["-n", "2"], &["-n", "1", "-x", &driver]]), [false, false, true]);
        // The emulator has two, and the last job's claim has died with it.
        assert_eq!(
            gpus(&[&["-n", "3", "-x", &driver]]).iter().filter(|&&has_one| has_one).count(),
            2
        );
    }

    #[test]
    fn a_job_that_loses_a_rank_ends_and_is_resumed() {
        let sandbox = sandbox_with(&[4, 160, 160]);
        let job = JOB.replace("--iterations 4", "--iterations 40");
        sandbox.succeeds(&format!("{job} threads.tif"));
        let mut launcher =
            under_way(&sandbox, mpirun(&sandbox, &[&["-n", "3"]], &format!("{job} out.tif")));
        let children =
            fs::read_to_string(format!("/proc/{0}/task/{0}/children", launcher.id())).unwrap();
        let rank = children.split_whitespace().last().unwrap();
        assert!(Command::new("kill").args(["-KILL", rank]).status().unwrap().success());
        assert_eq!(launcher.wait().unwrap().code(), Some(128 + 9));
        let report = report(mpirun(&sandbox, &[&["-n", "2"]], &format!("{job} out.tif")));
        let done =
            of_workers(&report, "tiles").iter().flat_map(|tiles| tiles.as_u64()).sum::<u64>();
        assert!(done <= 61 && report["resumed_tiles"] == 64 - done);
        assert!(same_bytes(&sandbox, "out.tif", "threads.tif"));
    }

    #[test]
    fn a_failure_on_any_rank_ends_the_job_with_one_message() {
        let sandbox = sandbox_with(&[3, 40, 60]);
        let driver = format!("LD_LIBRARY_PATH={}", pellicle_cuda_emulator::folder().display());
        let (plain, with_gpu): (&[&str], &[&str]) = (&["-n", "1"], &["-n", "1", "-x", &driver]);
        let faulty = [with_gpu, &["-x", "EMU_FAIL=cuLaunchKernel:719"]].concat();
        for (groups, options, cause) in [
            ([plain, plain], "--psf absent.tif", "error: cannot read absent.tif"),
            ([with_gpu, plain], "--backend cuda", "error: rank 1: "),
            ([with_gpu, &faulty], "--backend cuda", "error: rank 1: the GPU failed"),
        ] {
            let output =
                mpirun(&sandbox, &groups, &format!("{JOB} out.tif {options}")).output().unwrap();
            let said = String::from_utf8_lossy(&output.stderr);
            assert!(output.status.code() == Some(1) && said.contains(cause), "{said}");
            assert!(
                said.matches("error: ").count() == 1 && !sandbox.path("out.tif").exists(),
                "{said}"
            );
        }
    }

    #[test]
    fn the_ranks_share_a_batch_and_a_second_run_does_the_rest() {
        let sandbox = Sandbox::new();
        let names = Vec::from_iter((0..7).map(|index| format!("{index}.npy")));
        (0..6).for_each(|seed| {
            sandbox.save(&names[seed], crate::large::wrapped((60, 70), seed as u64))
        });
        let job = format!("unwrap {} --json -o", names.join(" "));
        let run = || {
            let mut command = mpirun(&sandbox, &[&["-n", "3"]], &format!("{job} shared"));
            let output = command.env("PELLICLE_CACHE", sandbox.path("cache")).output().unwrap();
            (output.status.success(), serde_json::from_slice::<Value>(&output.stdout).unwrap())
        };
        let (is_done, report) = run();
        assert!(
            !is_done && report["failures"][0]["input"] == "6.npy" && report["skipped"] == 0,
            "{report}"
        );
        sandbox.save("6.npy", crate::large::wrapped((60, 70), 6));
        let (is_done, report) = run();
        assert!(is_done && report["skipped"] == 6, "{report}");
        sandbox.succeeds(&format!("{job} alone"));
        for index in 0..7 {
            assert!(same_bytes(
                &sandbox,
                &format!("shared/{index}.unw.npy"),
                &format!("alone/{index}.unw.npy")
            ));
        }

        // A rank in another folder would write its results there.
        fs::create_dir(sandbox.path("elsewhere")).unwrap();
        let elsewhere = sandbox.path("elsewhere");
        let groups: [&[&str]; 2] =
            [&["-n", "1"], &["-n", "1", "--wdir", elsewhere.to_str().unwrap()]];
        let output = mpirun(&sandbox, &groups, &format!("{job} shared")).output().unwrap();
        assert!(
            !output.status.success()
                && String::from_utf8_lossy(&output.stderr).contains("rank 1: ")
        );
    }
}
