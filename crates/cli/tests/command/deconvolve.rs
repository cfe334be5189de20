//! `deconvolve` and `psf`.

use std::fs;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use pellicle::ndarray::{Array, Array2, ArrayD, Axis, IxDyn};

use crate::bad_input::is_refused;
use crate::{Sandbox, picture};

pub const OPTICS: &str = "--na 1.2 --wavelength 520 --index 1.33";

/// With `in.tif`, a stack of this shape, and `psf.tif`.
pub fn sandbox_with(shape: &[usize]) -> Sandbox {
    let (sandbox, mut random) = (Sandbox::new(), fastrand::Rng::with_seed(1));
    sandbox.save(
        "in.tif",
        Array::from_shape_simple_fn(IxDyn(shape), || (50.0 + 900.0 * random.f32().powi(9)) as u16),
    );
    sandbox.succeeds(&format!("psf --model gaussian {OPTICS} --voxel 600x130x130 -o psf.tif"));
    sandbox
}

pub fn floats(sandbox: &Sandbox, name: &str) -> ArrayD<f32> {
    sandbox.load(name).try_into().unwrap()
}

pub fn same_bytes(sandbox: &Sandbox, a: &str, b: &str) -> bool {
    fs::read(sandbox.path(a)).unwrap() == fs::read(sandbox.path(b)).unwrap()
}

/// Starts a job, and returns once its journal has some tiles.
pub fn under_way(sandbox: &Sandbox, mut command: Command) -> Child {
    let mut child = command.stderr(Stdio::null()).stdout(Stdio::null()).spawn().unwrap();
    let started = Instant::now();
    while fs::read_to_string(sandbox.path("out.tif.resume/journal"))
        .map_or(0, |text| text.lines().count())
        < 4
    {
        assert!(child.try_wait().unwrap().is_none() && started.elapsed().as_secs() < 120);
        std::thread::sleep(Duration::from_millis(2));
    }
    child
}

#[test]
fn every_format_and_tiling_gives_what_the_library_does() {
    let sandbox = sandbox_with(&[2, 3, 40, 50]);
    let [image, psf] =
        ["in.tif", "psf.tif"].map(|name| pellicle::read(sandbox.path(name)).unwrap());
    let mut options = pellicle::deconvolve::DeconvolveOptions::default();
    (options.tile, options.iterations) = (Some(24), 3);
    let expected = pellicle::deconvolve::deconvolve(&image, &[psf], &options, &Default::default());
    let expected = expected.unwrap().raster.samples;
    pellicle::write(sandbox.path("in.npy"), &image).unwrap();
    for (input, output) in [("in.tif", "out.npy"), ("in.npy", "out.tif")] {
        let report = sandbox.json(&format!(
            "deconvolve {input} --psf psf.tif -o {output} --tile 24 --iterations 3 --preview p.png"
        ));
        assert_eq!(sandbox.load(output), expected);
        assert!(
            report["tiles"] == 12
                && report["backend"] == "cpu"
                && report["compute_seconds"].is_f64()
        );
        assert_eq!(sandbox.load("p.png").shape(), [3, 40, 50]);
        assert!(!sandbox.path(&format!("{output}.resume")).exists());
    }
    let plan = sandbox.succeeds("deconvolve in.tif --psf psf.tif -o dry.tif --dry-run").stdout;
    assert!(plan.starts_with("2 tiles of 40 x 50") && !sandbox.path("dry.tif").exists());
    assert!(
        sandbox
            .with("LD_LIBRARY_PATH", pellicle_cuda_emulator::folder())
            .succeeds("verify deconvolve")
            .stdout
            .contains("cuda (emulated)")
    );
}

#[test]
fn each_channel_and_each_colour_has_its_own_psf() {
    let sandbox = Sandbox::new();
    let planes = ArrayD::from_shape_fn(IxDyn(&[4, 20, 30]), |at| {
        picture(24, 30)[(at[0] + at[1], at[2])].max(1)
    });
    sandbox.save("rgba.png", planes.clone());
    sandbox.save("stack.tif", planes.slice_axis(Axis(0), (..3).into()).to_owned());
    let expected = Vec::from_iter((0..3).map(|band| {
        sandbox.save("one.npy", planes.index_axis(Axis(0), band).to_owned());
        sandbox
            .succeeds(&format!("psf {OPTICS} --voxel {} --size 7x7 -o {band}.npy", 90 + 40 * band));
        sandbox.succeeds(&format!(
            "deconvolve one.npy --psf {band}.npy -o out.npy --tile 16 --guard 9"
        ));
        floats(&sandbox, "out.npy")
    }));
    for job in [
        "rgba.png -o out.tif",
        "rgba.png -o out.npy",
        "rgba.png -o out.f32",
        "stack.tif --axes CYX -o out.npy",
    ] {
        sandbox.succeeds(&format!(
            "deconvolve --psf 0.npy --psf 1.npy --psf 2.npy --tile 16 --guard 9 {job}"
        ));
        let found = floats(&sandbox, job.rsplit(' ').next().unwrap());
        assert!(
            found.outer_iter().zip(&expected).all(|(found, expected)| found == expected),
            "{job}"
        );
        for alpha in found.outer_iter().skip(3) {
            assert!(
                (&alpha - &planes.index_axis(Axis(0), 3).mapv(f32::from))
                    .iter()
                    .all(|error| error.abs() < 0.01)
            );
        }
    }
}

#[test]
fn a_killed_job_is_resumed_with_only_its_unfinished_and_spoilt_tiles() {
    let sandbox = sandbox_with(&[4, 160, 160]);
    let job = "deconvolve in.tif --psf psf.tif --tile 20 --threads 1 --iterations 30 -o";
    sandbox.succeeds(&format!("{job} whole.tif"));
    let mut child = under_way(&sandbox, sandbox.command(&format!("{job} out.tif")));
    child.kill().unwrap();
    child.wait().unwrap();
    assert!(!sandbox.path("out.tif").exists());
    is_refused_after_its_plan(
        &sandbox,
        &format!("{job} out.tif --resume --accelerate"),
        "accelerate false, not true",
    );
    for other in ["--edges zero", "--offset 3", "--guard 2", "--psf-voxel 9x9 --voxel 18x18"] {
        is_refused_after_its_plan(&sandbox, &format!("{job} out.tif {other}"), "--restart");
    }
    sandbox.succeeds(&format!("{job} out.tif --restart --dry-run"));
    assert_eq!(sandbox.run(&format!("{job} out.tif --restart --memory 1M")).status, Some(1));
    is_refused_after_its_plan(
        &sandbox,
        &format!("{} out.tif --resume", job.replace("20", "40")),
        "leave out --tile",
    );

    // As after a power cut: a tile is in the journal but not on the disk, and the last line is torn.
    let (journal, draft) =
        (sandbox.path("out.tif.resume/journal"), sandbox.path("out.tif.resume/draft"));
    let text = fs::read_to_string(&journal).unwrap();
    let tile: usize = text.lines().nth(1).unwrap().split(' ').next().unwrap().parse().unwrap();
    let mut bytes = fs::read(&draft).unwrap();
    bytes[16 + 4 * (tile / 8 * 20 * 160 + tile % 8 * 20)..][..4].fill(0);
    fs::write(draft, bytes).unwrap();
    fs::write(journal, &text[..text.len() - 5]).unwrap();
    let report = sandbox.json(&format!("{job} out.tif"));
    let kept = text.lines().count() - 3;
    assert!(
        report["resumed_tiles"] == kept && report["workers"][0]["tiles"] == 64 - kept,
        "{report}"
    );
    assert!(
        same_bytes(&sandbox, "out.tif", "whole.tif") && !sandbox.path("out.tif.resume").exists()
    );
}

/// The files of format 1, as its first release wrote them. Every later one must resume from them.
#[test]
fn a_journal_of_format_1_is_resumed() {
    let sandbox = Sandbox::new();
    sandbox.save("in.npy", picture(8, 16));
    sandbox.save("psf.npy", Array2::<u8>::ones((1, 2)));
    fs::create_dir(sandbox.path("out.f32.resume")).unwrap();
    fs::write(sandbox.path("out.f32.resume/draft"), 7f32.to_le_bytes().repeat(128)).unwrap();
    fs::write(sandbox.path("out.f32.resume/journal"), include_str!("journal-1.txt")).unwrap();
    assert_eq!(
        sandbox.json("deconvolve in.npy --psf psf.npy --tile 8 -o out.f32 --resume")["resumed_tiles"],
        1
    );
    assert_eq!(floats(&sandbox, "out.f32").iter().filter(|&&value| value == 7.0).count(), 64);
}

/// The release that wrote format 1 made these files, and centred this PSF half a sample off.
#[test]
fn a_journal_of_format_1_keeps_its_centring_until_a_restart() {
    let sandbox = Sandbox::new();
    sandbox.save(
        "in.npy",
        Array2::from_shape_fn((16, 24), |(i, j)| ((7 * i * i + 13 * j) % 50 + 10) as u8),
    );
    let (down, across) = ([1u8, 5, 10, 10, 5, 1], [0, 0, 0, 1, 3, 3, 1, 0]);
    sandbox.save("psf.npy", Array2::from_shape_fn((6, 8), |(i, j)| down[i] * across[j]));
    let released = include_bytes!("journal-1-off-centre.f32");
    let job = "deconvolve in.npy --psf psf.npy --tile 8 -o";
    sandbox.succeeds(&format!("{job} fresh.f32"));
    let fresh = fs::read(sandbox.path("fresh.f32")).unwrap();
    assert_ne!(fresh, released);
    for (option, resumed, expected) in [("", 2, &released[..]), (" --restart", 0, &fresh)] {
        let mut draft = released.to_vec();
        draft[released.len() / 2..].fill(0);
        fs::create_dir(sandbox.path("out.f32.resume")).unwrap();
        fs::write(sandbox.path("out.f32.resume/draft"), draft).unwrap();
        let journal = include_str!("journal-1-off-centre.txt");
        fs::write(sandbox.path("out.f32.resume/journal"), journal).unwrap();
        assert_eq!(sandbox.json(&format!("{job} out.f32{option}"))["resumed_tiles"], resumed);
        assert_eq!(fs::read(sandbox.path("out.f32")).unwrap(), expected);
    }
}

/// The release that wrote format 1 knew no depth of this stack's voxel, and no nodata of a PSF.
#[test]
fn a_journal_of_format_1_keeps_the_psf_that_it_began_with() {
    use pellicle::{Metadata, Raster};

    let sandbox = Sandbox::new();
    let image = ArrayD::from_shape_fn(IxDyn(&[2, 8, 16]), |at| (7 * at[1] + at[2] + 9) as u8);
    let psf = ArrayD::from_shape_fn(IxDyn(&[3, 3, 3]), |at| {
        (0..3).map(|axis| [1u8, 2, 1][at[axis]]).product::<u8>()
    });
    for (name, samples, metadata) in [
        ("in.tif", image, Metadata::of_volume([1000.0, 100.0, 100.0], true)),
        ("psf.tif", psf, Metadata::of_volume([500.0, 100.0, 100.0], true).with_nodata(1.0)),
    ] {
        pellicle::write(sandbox.path(name), &Raster::new(samples).with_metadata(metadata)).unwrap();
    }
    fs::create_dir(sandbox.path("out.f32.resume")).unwrap();
    let released = include_bytes!("journal-1-stack.f32");
    fs::write(sandbox.path("out.f32.resume/draft"), released).unwrap();
    fs::write(sandbox.path("out.f32.resume/journal"), include_str!("journal-1-stack.txt")).unwrap();
    let job = "deconvolve in.tif --psf psf.tif --tile 8 -o out.f32";
    let other = format!("{job} --voxel 1000x100x100 --psf-voxel 500x100x100");
    is_refused_after_its_plan(&sandbox, &other, "--restart");
    assert_eq!(sandbox.json(job)["resumed_tiles"], 1);
    assert_eq!(fs::read(sandbox.path("out.f32")).unwrap(), released);
}

#[test]
fn tiles_of_another_input_or_format_are_kept_and_a_renamed_input_resumes() {
    let sandbox = sandbox_with(&[4, 160, 160]);
    let job = "deconvolve --psf psf.tif -o out.tif --tile 20 --threads 1 --iterations 30";
    let mut child = under_way(&sandbox, sandbox.command(&format!("{job} in.tif")));
    child.kill().unwrap();
    child.wait().unwrap();
    sandbox.save("other.tif", ArrayD::from_elem(IxDyn(&[4, 160, 160]), 9u16));
    is_refused_after_its_plan(&sandbox, &format!("{job} other.tif"), "another input, \"in.tif\"");
    is_refused_after_its_plan(&sandbox, &format!("{job} in.tif --nodata 50"), "nodata null, not");

    let journal = sandbox.path("out.tif.resume/journal");
    let text = fs::read_to_string(&journal).unwrap();
    fs::write(&journal, text.replace("\"format\":2", "\"format\":3")).unwrap();
    is_refused_after_its_plan(&sandbox, &format!("{job} in.tif"), "format 3, not 2");
    fs::write(journal, text).unwrap();
    fs::rename(sandbox.path("in.tif"), sandbox.path("renamed.tif")).unwrap();
    assert!(sandbox.json(&format!("{job} renamed.tif"))["resumed_tiles"].as_u64() >= Some(3));
}

fn is_refused_after_its_plan(sandbox: &Sandbox, line: &str, cause: &str) {
    let run = sandbox.run(line);
    assert!(
        run.status == Some(1) && run.stderr.lines().last().unwrap().contains(cause),
        "{}",
        run.stderr
    );
}

#[test]
fn a_full_disk_and_a_second_job_are_found_before_the_work() {
    let sandbox = sandbox_with(&[4, 160, 160]);
    fs::write(sandbox.path("out.tif"), "kept").unwrap();
    let job = "deconvolve in.tif --psf psf.tif -o out.tif --tile 20 --threads 1 --iterations";
    let limited = format!("trap '' XFSZ; ulimit -f 64; exec \"$0\" {job} 99999");
    let mut shell = Command::new("sh");
    let output = shell
        .args(["-c", &limited, env!("CARGO_BIN_EXE_pellicle")])
        .current_dir(&sandbox.folder)
        .output()
        .unwrap();
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(
        output.status.code() == Some(1)
            && said.contains("cannot write out.tif")
            && said.contains("the disk"),
        "{said}"
    );
    assert!(!sandbox.path("out.tif.resume").exists());

    let mut first = under_way(&sandbox, sandbox.command(&format!("{job} 200")));
    is_refused_after_its_plan(&sandbox, &format!("{job} 1"), "another job is writing");
    assert!(
        Command::new("kill").args(["-TERM", &first.id().to_string()]).status().unwrap().success()
    );
    assert_eq!(first.wait().unwrap().code(), Some(130));
    assert_eq!(fs::read(sandbox.path("out.tif")).unwrap(), b"kept");
    is_refused_after_its_plan(&sandbox, &format!("{job} 1"), "iterations 200, not 1");
    assert_eq!(sandbox.json(&format!("{job} 1 --restart"))["resumed_tiles"], 0);
}

#[test]
fn a_preview_that_fails_at_the_end_leaves_the_old_output_and_the_tiles() {
    let sandbox = sandbox_with(&[4, 160, 160]);
    fs::write(sandbox.path("out.tif"), "kept").unwrap();
    fs::create_dir(sandbox.path("gone")).unwrap();
    let job = "deconvolve in.tif --psf psf.tif -o out.tif --tile 20 --threads 1 --iterations 30";
    let mut child = under_way(&sandbox, sandbox.command(&format!("{job} --preview gone/p.png")));
    fs::remove_dir(sandbox.path("gone")).unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(1));
    assert_eq!(fs::read(sandbox.path("out.tif")).unwrap(), b"kept");
    assert_eq!(sandbox.json(&format!("{job} --preview p.png"))["resumed_tiles"], 64);
    assert_eq!(sandbox.load("p.png").shape(), [3, 160, 160]);
}

#[test]
fn the_voxel_and_the_axes_reach_the_output_and_the_rest_is_kept() {
    let sandbox = sandbox_with(&[4, 12, 14]);
    let about = |name: &str| {
        let metadata = pellicle::read(sandbox.path(name)).unwrap().metadata;
        (metadata.axes(3), metadata.voxel().map(|size| size.map(f64::round)))
    };
    let job = "deconvolve --iterations 1 --psf";
    sandbox.save("flat.npy", Array2::<u8>::ones((3, 3)));
    for name in ["out.tif", "out.ome.tif"] {
        sandbox.succeeds(&format!("{job} psf.tif in.tif --voxel 500x120x110 -o {name}"));
        assert_eq!(about(name), (vec!['Z'], [500.0, 120.0, 110.0].map(Some)));
        sandbox.succeeds(&format!("{job} psf.tif {name} --voxel 90x80 -o finer.tif"));
        assert_eq!(about("finer.tif"), (vec!['Z'], [500.0, 90.0, 80.0].map(Some)));
        sandbox.succeeds(&format!("{job} flat.npy {name} --axes TYX -o film.tif"));
        let (axes, voxel) = about("film.tif");
        assert_eq!((axes, &voxel[1..]), (vec!['T'], &[Some(120.0), Some(110.0)][..]));
    }
}

#[test]
fn nodata_is_unmeasured() {
    let sandbox = Sandbox::new();
    let image =
        |gap| Array2::from_shape_fn((20, 20), |(i, j)| if j == 7 { gap } else { i as f32 + 9.0 });
    sandbox.save("marked.npy", image(65535.0).mapv(|sample| sample as u16));
    sandbox.save("gapped.npy", image(f32::NAN));
    sandbox.save("psf.npy", Array2::<u8>::ones((3, 3)));
    sandbox.succeeds("deconvolve marked.npy --psf psf.npy --nodata 65535 -o out.npy");
    sandbox.succeeds("deconvolve gapped.npy --psf psf.npy -o expected.npy");
    assert!(same_bytes(&sandbox, "out.npy", "expected.npy"));
}

/// The most that a job which succeeds has had resident.
#[cfg(target_os = "linux")]
pub fn peak_kibibytes(sandbox: &Sandbox, job: &str) -> usize {
    let (mut child, mut peak) =
        (sandbox.command(job).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap(), 0);
    while child.try_wait().unwrap().is_none() {
        let status = fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap();
        let kibibytes = status.split_whitespace().skip_while(|&word| word != "VmHWM:").nth(1);
        peak = kibibytes.map_or(peak, |number| number.parse().unwrap());
        std::thread::sleep(Duration::from_millis(10));
    }
    assert!(child.wait().unwrap().success(), "{job}");
    peak
}

#[cfg(target_os = "linux")]
#[test]
fn an_image_larger_than_the_memory_keeps_to_it() {
    let sandbox = sandbox_with(&[3, 9, 9]);
    sandbox.save("large.npy", ArrayD::from_elem(IxDyn(&[4, 1800, 2000]), 7f32));
    let job =
        "deconvolve large.npy --psf psf.tif -o out.npy --iterations 1 --memory 50M --threads 6";
    let peak = peak_kibibytes(&sandbox, job);
    assert!((1..50 << 10).contains(&peak), "{peak} KiB");
    assert!(floats(&sandbox, "out.npy").iter().all(|value| (value - 7.0).abs() < 1e-3));
}

#[test]
fn bad_input() {
    let sandbox = sandbox_with(&[4, 300, 300]);
    sandbox.save("flat.npy", picture(30, 30));
    sandbox.save("zeros.npy", Array2::<f32>::zeros((5, 5)));
    sandbox.save("nan.npy", Array2::from_elem((5, 5), f32::NAN));
    for (arguments, cause) in [
        ("flat.npy --psf zeros.npy", "no sample above 0"),
        ("flat.npy --psf nan.npy", "NaN"),
        ("flat.npy --psf psf.tif", "is 3-D, and the image is 2-D"),
        ("in.tif --psf flat.npy", "is 2-D, and the image is a stack of 4"),
        ("in.tif --psf psf.tif --axes CYX", "--axes ZYX"),
        ("in.tif --psf psf.tif --axes TZYX", "does not fit"),
        ("in.tif --psf psf.tif --axes YXZ", "does not end in YX"),
        ("in.tif --psf psf.tif --psf psf.tif", "the number of PSFs is 2: give 1"),
        ("in.tif --psf psf.tif --psf-grid 2x2", "give 4"),
        ("in.tif --psf psf.tif --memory 1M", "even the smallest tile"),
        ("in.tif --psf psf.tif --memory 35M --tile 300", "leave out --tile"),
        ("in.tif --psf psf.tif --voxel 0.6x0.13x0.13", "too far to resample"),
        ("in.tif --psf psf.tif --voxel 40x9x9 --memory 40M", "all that the memory allows"),
        ("in.tif --psf psf.tif --iterations 0", "--iterations 0"),
        ("in.tif --psf psf.tif --offset nan", "--offset NaN"),
        ("in.tif --psf psf.tif --backend rtl", "no rtl backend"),
        ("in.tif --psf absent.tif", "no such file"),
        ("in.tif --psf psf.tif --na 1.2", "--na is for computing a PSF"),
        ("in.tif --psf psf.tif --exchange 1 --edges periodic", "leave out --exchange"),
        (
            "in.tif --na 1.2 --voxel 90",
            "(--index), the emitted wavelength (--wavelength), the distance between planes",
        ),
        ("flat.npy --na 1 --index 1.3 --voxel 90 --wavelength 500,600", "has 2 values"),
        ("flat.npy --na 1 --index 1.3 --voxel 90 --wavelength 500 --pinhole 1", "(--excitation)"),
    ] {
        is_refused(&sandbox, &format!("deconvolve {arguments} -o out.npy"), 1, cause);
    }
    is_refused(&sandbox, "deconvolve in.tif --psf psf.tif -o out.png", 1, "use .tif");
    is_refused(&sandbox, "deconvolve in.tif --psf psf.tif -o psf.tif", 2, "an input");
    for (arguments, cause) in [
        ("--na 1.4 --wavelength 520 --index 1.33 --voxel 90", "cannot exceed --index"),
        ("--na 1 --wavelength 0.52 --index 1.33 --voxel 90", "nanometres"),
        ("--na 1 --wavelength 520 --index 1.33 --voxel 0.3x0.1x0.1", "nanometres"),
        ("--na 1 --wavelength 520 --index 1.33 --voxel 90 --size 5x9x9", "no depth"),
        ("--na 1 --wavelength 520 --index 1.33 --voxel 90 --size 99999", "another --size"),
    ] {
        is_refused(&sandbox, &format!("psf {arguments} -o out.npy"), 1, cause);
    }
}

#[test]
fn the_simulated_cluster_has_a_row_for_each_size() {
    let report = &Sandbox::new().json("bench deconvolve --n 8")["deconvolve"][0];
    let rows = report["simulation"].as_array().unwrap();
    assert_eq!(Vec::from_iter(rows.iter().map(|row| &row["workers"])), [16, 64, 256, 1024]);
    assert!(rows.iter().all(|row| (0.0..=1.0).contains(&row["efficiency"].as_f64().unwrap())));
}

#[test]
fn bands_that_are_stored_one_after_another_may_be_slices() {
    let sandbox = sandbox_with(&[4, 12, 14]);
    let bands = pellicle::Metadata::default().for_bands(&["a", "b", "c", "d"].map(String::from));
    let raster = pellicle::Raster::new(sandbox.load("in.tif")).with_metadata(bands);
    pellicle::write(sandbox.path("bands.tif"), &raster).unwrap();
    for name in ["in", "bands"] {
        sandbox
            .succeeds(&format!("deconvolve {name}.tif --psf psf.tif --axes ZYX -o {name}.out.tif"));
    }
    let [stack, bands] =
        ["in.out.tif", "bands.out.tif"].map(|name| pellicle::read(sandbox.path(name)).unwrap());
    assert_eq!((bands.metadata.axes(3), bands.samples), (vec!['Z'], stack.samples));

    // So may a PSF's.
    for name in ["in", "bands"] {
        sandbox.succeeds(&format!("deconvolve in.tif --psf {name}.tif --psf-as-is -o {name}.npy"));
    }
    assert!(same_bytes(&sandbox, "in.npy", "bands.npy"));
}

#[test]
fn a_killed_job_that_exchanges_overlaps_resumes_with_its_own_tiles() {
    let sandbox = sandbox_with(&[2, 4, 160, 160]);
    let job = "deconvolve in.tif --psf psf.tif --threads 1 --iterations 60 --accelerate -o";
    let tiles = "--tile 80 --exchange 2";
    sandbox.succeeds(&format!("{job} whole.tif {tiles}"));
    for is_spoilt in [false, true] {
        let mut child = under_way(&sandbox, sandbox.command(&format!("{job} out.tif {tiles}")));
        let journal = sandbox.path("out.tif.resume/journal");
        while fs::read_to_string(&journal).unwrap().lines().count() < 14 {
            std::thread::sleep(Duration::from_millis(1));
        }
        child.kill().unwrap();
        child.wait().unwrap();
        if is_spoilt {
            fs::remove_file(sandbox.path("out.tif.resume/estimate")).unwrap();
        }
        let report = sandbox.json(&format!("{job} out.tif"));
        assert!(report["exchange"] == 2 && report["tiles"] == 8, "{report}");
        assert!(is_spoilt || report["resumed_tiles"].as_u64() >= Some(12), "{report}");
        assert!(
            same_bytes(&sandbox, "out.tif", "whole.tif")
                && !sandbox.path("out.tif.resume").exists()
        );
    }
}

#[test]
fn a_batch_computes_its_psfs_passes_a_bad_file_and_skips_what_is_finished() {
    let sandbox = sandbox_with(&[5, 30, 40]);
    sandbox.save("other.npy", floats(&sandbox, "psf.tif"));
    fs::write(sandbox.path("bad.tif"), "not an image").unwrap();
    let optics = format!("{OPTICS} --voxel 600x130x130 --iterations auto");
    let job = format!("deconvolve in.tif bad.tif other.npy {optics} -o out");
    for skipped in [0, 2] {
        let done = sandbox.run(&format!("{job} --json"));
        let report: serde_json::Value =
            serde_json::from_str(done.stdout.lines().next().unwrap()).unwrap();
        assert!(done.status == Some(1) && report["skipped"] == skipped, "{report}");
        assert_eq!(report["failures"][0]["input"], "bad.tif");
    }
    let alone = sandbox.succeeds(&format!("deconvolve in.tif {optics} -o alone.tif"));
    assert!(
        alone.stderr.contains("born-wolf, NA 1.2, 520 nm, index 1.33, 9 x "),
        "{}",
        alone.stderr
    );
    assert!(
        same_bytes(&sandbox, "alone.tif", "out/in.sharp.tif")
            && sandbox.path("out/other.sharp.npy").exists()
    );
}
