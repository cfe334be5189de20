//! `unwrap` past its memory, and batches that are run again.

use std::f32::consts::TAU;
use std::fs;

use pellicle::ndarray::{Array2, ArrayD, Axis, s, stack};
use pellicle::num_complex::Complex32;

use crate::Sandbox;
use crate::bad_input::is_refused;

const SHAPE: (usize, usize) = (700, 900);
/// It leaves a debug build about 6 MiB for its pieces.
const SMALL: &str = if cfg!(debug_assertions) { "--memory 50M" } else { "--memory 29M" };

fn hills((row, column): (usize, usize)) -> f32 {
    40.0 * (column as f32 / 70.0).sin() * (row as f32 / 90.0).cos()
}

pub fn wrapped(shape: (usize, usize), seed: u64) -> Array2<f32> {
    let mut random = fastrand::Rng::with_seed(seed);
    Array2::from_shape_fn(shape, |pixel| {
        let phase = hills(pixel) + 2.6 * (random.f32() - random.f32()) * random.f32();
        phase - TAU * (phase / TAU).round()
    })
}

fn floats(sandbox: &Sandbox, name: &str) -> ArrayD<f32> {
    sandbox.load(name).convert(pellicle::Dtype::F32).unwrap().try_into().unwrap()
}

/// Runs `job` whole and in pieces, with `@` in the names of its outputs, and compares them.
fn assert_alike(sandbox: &Sandbox, job: &str, outputs: &[&str]) {
    let whole = sandbox.json(&job.replace('@', "whole"));
    let pieces = sandbox.json(&format!("{} {SMALL}", job.replace('@', "pieces")));
    assert!(whole["pieces"] == 1 && pieces["pieces"].as_u64().unwrap() >= 6, "{job}: {pieces}");
    for key in ["residues", "components", "notes", "warnings", "shape", "dtype"] {
        assert_eq!(whole[key], pieces[key], "{job}: {key}");
    }
    for name in outputs {
        let [whole, pieces] =
            ["whole", "pieces"].map(|how| floats(sandbox, &name.replace('@', how)));
        let differing =
            whole.iter().zip(&pieces).filter(|(a, b)| a.to_bits() != b.to_bits()).count();
        assert!(
            whole.shape() == pieces.shape() && differing <= whole.len() / 5000,
            "{job}: {differing} in {name}"
        );
    }
}

#[test]
fn pieces_give_the_result_of_the_whole() {
    let sandbox = Sandbox::bare();
    let phase = wrapped(SHAPE, 1);
    let mut mask = Array2::<u8>::ones(SHAPE);
    mask.slice_mut(s![.., 300..304]).fill(0);
    mask.slice_mut(s![20..25, 300..304]).fill(1);
    mask.slice_mut(s![330.., 560..]).fill(0);
    // In bytes, of which the first piece has only the lowest.
    let coherence = Array2::from_shape_fn(
        SHAPE,
        |(row, column)| if row.max(column) < 400 { 1_u8 } else { 200 },
    );
    sandbox.save("in.tif", phase.clone());
    sandbox.save("in.npy", phase.mapv(|phase| Complex32::from_polar(2.0, phase)));
    sandbox.save("stack.npy", stack![Axis(0), phase, wrapped(SHAPE, 2)].mapv(f64::from));
    sandbox.save("mask.npy", mask);
    sandbox.save("coherence.tif", coherence);
    sandbox.save("estimate.npy", Array2::from_shape_fn(SHAPE, |pixel| 0.9 * hills(pixel) + 100.0));
    for (job, outputs) in [
        ("in.tif --mask mask.npy -o @.tif --components @.cc.tif", &["@.tif", "@.cc.tif"][..]),
        ("in.npy --mask mask.npy -o @.unw --components @.conncomp", &["@.unw", "@.conncomp"]),
        ("stack.npy -o @.npy --threads 3", &["@.npy"]),
        ("in.tif --estimate estimate.npy -o @.npy", &["@.npy"]),
        ("whole.tif --unwrapped -o @.npy --components @.cc.npy", &["@.npy", "@.cc.npy"]),
        ("in.tif --coherence coherence.tif -o @.npy --components @.cc.npy", &["@.cc.npy"]),
    ] {
        assert_alike(&sandbox, &format!("unwrap {job}"), outputs);
    }
    let is_hidden = |entry: &fs::DirEntry| entry.file_name().to_string_lossy().starts_with('.');
    assert!(!fs::read_dir(&sandbox.folder).unwrap().flatten().any(|entry| is_hidden(&entry)));
}

#[test]
fn a_piece_that_lies_within_the_fill_is_fill() {
    let sandbox = Sandbox::bare();
    let mut phase = wrapped(SHAPE, 1);
    phase.slice_mut(s![..450, ..500]).fill(0.0);
    sandbox.save("in.npy", phase);
    assert_alike(&sandbox, "unwrap in.npy -o @.npy --components @.cc.npy", &["@.npy", "@.cc.npy"]);
    assert!(
        floats(&sandbox, "pieces.npy").slice(s![..450, ..500]).iter().all(|&value| value == 0.0)
    );

    // Labelling an unwrapped phase does not move it to join the fill.
    sandbox.save(
        "far.npy",
        floats(&sandbox, "whole.npy").mapv(|at| if at == 0.0 { at } else { at + 500.0 }),
    );
    sandbox.succeeds("unwrap far.npy --unwrapped -o same.npy --components labels.npy");
    assert_eq!(floats(&sandbox, "same.npy"), floats(&sandbox, "far.npy"));
}

#[test]
fn fill_beside_smooth_phase_is_judged_for_the_whole_plane() {
    let sandbox = Sandbox::bare();
    // The phase rises along the left half of the boundary alone. Noisy spots give the image its residues.
    let noise = wrapped(SHAPE, 1);
    let phase = Array2::from_shape_fn(SHAPE, |(row, column)| {
        let smooth = 0.1 * column.min(450) as f32 + 0.003 * column as f32 + 0.05 * row as f32;
        match row {
            ..250 => 1.0,
            270..280 if column % 100 < 10 => {
                noise[[row, column]] + 3.0 * ((row * column) % 3) as f32 - 3.0
            }
            _ => smooth - TAU * (smooth / TAU).round(),
        }
    });
    sandbox.save("in.npy", phase);
    assert_alike(&sandbox, "unwrap in.npy -o @.npy --components @.cc.npy", &["@.cc.npy"]);
    assert!(floats(&sandbox, "pieces.npy").slice(s![..250, ..]).iter().all(|&value| value == 1.0));
}

#[test]
fn too_little_memory_or_scratch_space_is_refused_with_the_need() {
    let sandbox = Sandbox::bare();
    sandbox.save("in.npy", wrapped(SHAPE, 1));
    let refusal = sandbox.run("unwrap in.npy -o out.npy --memory 1M").stderr;
    let needed = refusal.split("at least ").nth(1).and_then(|rest| rest.split(' ').next()).unwrap();
    is_refused(
        &sandbox,
        &format!("unwrap in.npy -o out.npy {SMALL} --scratch absent"),
        1,
        "3 MiB of scratch",
    );
    is_refused(
        &sandbox,
        &format!("unwrap in.npy -o out.h5 {SMALL}"),
        1,
        "uncompressed TIFF or raw",
    );
    sandbox.succeeds(&format!("unwrap in.npy -o out.npy --memory {needed}M"));
}

#[cfg(target_os = "linux")]
#[test]
fn a_plane_or_a_batch_larger_than_the_memory_keeps_to_it() {
    let (sandbox, mut random) = (Sandbox::bare(), fastrand::Rng::with_seed(3));
    sandbox.save("in.npy", wrapped((2000, 2500), 1));
    sandbox.save(
        "speckled.npy",
        Array2::from_shape_simple_fn((2000, 2500), || u8::from(random.f32() > 0.3)),
    );
    let job = "unwrap in.npy --mask speckled.npy -o out.tif --components cc.tif --memory 100M --threads 4";
    let peak = crate::deconvolve::peak_kibibytes(&sandbox, job);
    assert!((1..100 << 10).contains(&peak), "{peak} KiB");

    (0..8).for_each(|seed| sandbox.save(&format!("{seed}.npy"), wrapped(SHAPE, seed)));
    let job =
        "unwrap 0.npy 1.npy 2.npy 3.npy 4.npy 5.npy 6.npy 7.npy -o out --memory 100M --threads 8";
    let peak = crate::deconvolve::peak_kibibytes(&sandbox, job);
    assert!((1..100 << 10).contains(&peak), "{peak} KiB for a batch");
}

#[test]
fn planes_and_files_side_by_side_do_not_depend_on_the_threads() {
    let sandbox = Sandbox::bare();
    let planes = Vec::from_iter((0..5).map(|seed| wrapped((90, 110), seed)));
    sandbox.save(
        "stack.npy",
        pellicle::ndarray::stack(Axis(0), &Vec::from_iter(planes.iter().map(|plane| plane.view())))
            .unwrap(),
    );
    planes
        .into_iter()
        .enumerate()
        .for_each(|(index, plane)| sandbox.save(&format!("{index}.npy"), plane));
    sandbox.succeeds("unwrap stack.npy -o one.npy --threads 1");
    sandbox.succeeds("unwrap stack.npy -o three.npy --threads 3");
    let report = sandbox.json("unwrap 0.npy 1.npy 2.npy 3.npy 4.npy -o out --threads 3");
    assert_eq!(sandbox.load("one.npy"), sandbox.load("three.npy"));
    for (index, plane) in floats(&sandbox, "one.npy").outer_iter().enumerate() {
        assert_eq!(report["results"][index]["input"], format!("{index}.npy"));
        assert_eq!(floats(&sandbox, &format!("out/{index}.unw.npy")), plane);
    }
}

#[test]
fn a_batch_skips_only_what_is_still_right() {
    let sandbox = Sandbox::bare();
    let save = |name: &str, seed| sandbox.save(name, wrapped((40, 50), seed));
    let skipped = |more: &str| {
        let report = sandbox
            .json(&format!("unwrap a.npy b.npy --coherence c.npy -o out --components out{more}"));
        [0, 1].map(|index| report["results"][index]["skipped"].as_bool().unwrap())
    };
    save("a.npy", 1);
    save("b.npy", 2);
    sandbox.save("c.npy", Array2::from_elem((40, 50), 0.5_f32));
    assert_eq!(skipped(""), [false, false]);
    assert_eq!(skipped(" --threads 1 --memory 1G"), [true, true]);
    save("b.npy", 3);
    assert_eq!(skipped(""), [true, false]);
    fs::remove_file(sandbox.path("out/a.conncomp.npy")).unwrap();
    assert_eq!(skipped(""), [false, true]);
    save("out/b.unw.npy", 4);
    assert_eq!(skipped(""), [true, false]);
    sandbox.save("c.npy", Array2::from_elem((40, 50), 0.6_f32));
    assert_eq!(skipped(""), [false, false]);
    assert_eq!(skipped(" --restart"), [false, false]);
    assert_eq!(skipped(" --looks 9"), [false, false]);
    assert_eq!(skipped(" --looks 9"), [true, true]);
}
