//! `network`, against a known motion.

use std::f32::consts::{PI, TAU};
use std::fs;
use std::process::Stdio;

use pellicle::ndarray::{Array2, ArrayD, Axis, s};
use pellicle::num_complex::Complex32;

use crate::Sandbox;
use crate::bad_input::is_refused;

const DATES: [&str; 7] =
    ["20240101", "20240113", "20240125", "20240206", "20240218", "20240301", "20240313"];
const SHAPE: (usize, usize) = (90, 110);
const MAPS: [&str; 4] =
    ["displacement.tif", "velocity.tif", "temporal_coherence.tif", "open_triangles.tif"];

/// Radians in 12 days. The bowl aliases in any longer pair.
fn rate((row, column): (usize, usize)) -> f32 {
    let squared = (row as f32 - 40.0).powi(2) + (column as f32 - 35.0).powi(2);
    32.0 * (-squared / 200.0).exp() + 0.11 * column as f32
}

fn history(date: usize, pixel: (usize, usize)) -> f32 {
    date as f32 * rate(pixel) + 0.4 * (pixel.0 as f32 / 20.0 + 2.0 * date as f32).sin()
}

fn pairs() -> impl Iterator<Item = [usize; 2]> {
    (0..DATES.len())
        .flat_map(|first| (first + 1..DATES.len()).take(3).map(move |second| [first, second]))
}

fn name([first, second]: [usize; 2]) -> String {
    format!("{}_{}", DATES[first], DATES[second])
}

/// With a little noise, and a constant of its own.
fn truth([first, second]: [usize; 2], shape: (usize, usize)) -> Array2<f32> {
    let mut random = fastrand::Rng::with_seed((10 * first + second) as u64);
    let constant = TAU * random.f32();
    Array2::from_shape_fn(shape, |pixel| {
        history(second, pixel) - history(first, pixel) + constant + 0.3 * (random.f32() - 0.5)
    })
}

fn phasors(phase: &Array2<f32>) -> Array2<Complex32> {
    phase.mapv(Complex32::cis)
}

/// Saves the pairs as `PAIR.int.tif`, and gives the command.
pub fn save_network(sandbox: &Sandbox, shape: (usize, usize)) -> String {
    save(sandbox, pairs(), |pair| phasors(&truth(pair, shape)))
}

fn save<T: Into<pellicle::Samples<'static>>>(
    sandbox: &Sandbox,
    pairs: impl Iterator<Item = [usize; 2]>,
    image: impl Fn([usize; 2]) -> T,
) -> String {
    pairs.fold("network".into(), |line, pair| {
        sandbox.save(&format!("{}.int.tif", name(pair)), image(pair));
        format!("{line} {}.int.tif", name(pair))
    })
}

fn floats(sandbox: &Sandbox, name: &str) -> ArrayD<f32> {
    sandbox.load(name).convert(pellicle::Dtype::F32).unwrap().try_into().unwrap()
}

/// The pixels that do not differ from the truth by the same whole cycles as the first.
fn wrong(sandbox: &Sandbox, pair: [usize; 2]) -> usize {
    let cycles =
        (floats(sandbox, &format!("out/{}.unw.tif", name(pair))) - truth(pair, SHAPE)) / TAU;
    cycles.iter().filter(|own| (*own - cycles[[0, 0]].round()).abs() > 1e-3).count()
}

/// In radians a year.
fn assert_velocity(sandbox: &Sandbox, reference: (usize, usize), scale: f32) {
    let velocity = floats(sandbox, "out/velocity.tif");
    for pixel in [(40, 35), (50, 42), (0, 0), (89, 109), reference] {
        let expected = (rate(pixel) - rate(reference)) * 365.25 / 12.0;
        let found = velocity[[pixel.0, pixel.1]] / scale;
        assert!((found - expected).abs() < 10.0, "{pixel:?}: {found} and not {expected}");
    }
}

pub fn assert_same_results(sandbox: &Sandbox, one: &str, other: &str) {
    let names = Vec::from_iter(
        fs::read_dir(sandbox.path(one)).unwrap().map(|entry| entry.unwrap().file_name()),
    );
    assert_eq!(names.len(), 2 * pairs().count() + 6, "{names:?}");
    for name in names {
        let [one, other] =
            [one, other].map(|folder| fs::read(sandbox.path(folder).join(&name)).unwrap());
        assert!(one == other, "{name:?} differs");
    }
}

#[test]
fn short_pairs_mend_long_ones_and_give_the_motion() {
    let sandbox = Sandbox::new();
    let job = save_network(&sandbox, SHAPE);
    let report = sandbox.json(&format!("{job} -o out --wavelength 0.056 --reference-point 80,100"));
    assert_eq!(pairs().map(|pair| wrong(&sandbox, pair)).sum::<usize>(), 0);
    assert!(report["corrected_pixels"].as_u64().unwrap() > 2000);
    assert_eq!(
        (&report["triangles"], &report["open_pixels"], &report["unit"]),
        (&13.into(), &0.into(), &"m".into())
    );
    assert_eq!(report["warnings"], serde_json::json!([]));

    let metres = -0.056 / (4.0 * PI);
    assert_velocity(&sandbox, (80, 100), metres);
    let displacement = floats(&sandbox, "out/displacement.tif");
    let since_first = |date, pixel| history(date, pixel) - history(0, pixel);
    for date in 0..DATES.len() {
        let expected = since_first(date, (40, 35)) - since_first(date, (80, 100));
        assert!((displacement[[date, 40, 35]] / metres - expected).abs() < 0.4, "{date}");
        assert_eq!(displacement[[date, 80, 100]], 0.0);
    }
    assert!(floats(&sandbox, "out/temporal_coherence.tif").iter().all(|&value| value > 0.95));
    let stacked = floats(&sandbox, "out/ifgramStack.h5:/unwrapPhase");
    assert_eq!(
        stacked.index_axis(Axis(0), 2),
        floats(&sandbox, &format!("out/{}.unw.tif", name([0, 3])))
    );
    assert!(fs::read_to_string(sandbox.path("out/network.svg")).unwrap().contains("2024-01-13"));
}

#[test]
fn a_band_of_snow_is_crossed_by_the_motion_of_the_other_dates() {
    let sandbox = Sandbox::new();
    let job = save(&sandbox, pairs(), |pair| {
        let (mut phase, mut random) =
            (truth(pair, SHAPE), fastrand::Rng::with_seed(pair[0] as u64 + 7 * pair[1] as u64));
        if pair.contains(&3) {
            phase.slice_mut(s![.., 66..96]).mapv_inplace(|_| TAU * random.f32());
        }
        phasors(&phase)
    });
    sandbox.succeeds(&format!("{job} -o out"));
    for pair in pairs() {
        let error = floats(&sandbox, &format!("out/{}.unw.tif", name(pair))) - truth(pair, SHAPE);
        assert!((error[[70, 5]] - error[[70, 105]]).abs() < 1e-3, "{pair:?}");
        let labels = floats(&sandbox, &format!("out/{}.conncomp.tif", name(pair)));
        assert_eq!(labels[[70, 5]] == labels[[70, 105]], !pair.contains(&3), "{pair:?}");
    }
}

/// The radians by which the displacement of each date differs from the `motion` of that date at a pixel.
fn series_errors(
    sandbox: &Sandbox,
    reference: (usize, usize),
    motion: impl Fn(usize, (usize, usize)) -> f32,
) -> ArrayD<f32> {
    let mut errors = floats(sandbox, "out/displacement.tif");
    let since_first = |date, pixel| motion(date, pixel) - motion(0, pixel);
    for (at, error) in errors.indexed_iter_mut() {
        *error -= since_first(at[0], (at[1], at[2])) - since_first(at[0], reference);
    }
    errors
}

#[test]
fn the_time_series_has_no_value_beyond_a_gap_whose_cycles_cannot_be_known() {
    let sandbox = Sandbox::new();
    // On each date the air is another set of waves, which are shorter than the strait is wide.
    let air = |date: usize, (row, column): (usize, usize)| {
        let mut random = fastrand::Rng::with_seed(date as u64);
        let mut wave = |_| {
            let [down, across, start] = [0.3, 0.3, TAU].map(|most| most * (random.f32() - 0.5));
            1.5 * (down * row as f32 + across * column as f32 + 2.0 * start).sin()
        };
        (0..8).map(&mut wave).sum::<f32>()
    };
    let job = save(&sandbox, pairs(), |[first, second]| {
        Array2::from_shape_fn(SHAPE, |pixel| {
            Complex32::cis(air(second, pixel) - air(first, pixel))
                * f32::from(!(40..80).contains(&pixel.1))
        })
    });
    for (reference, near, far) in [((50, 10), 0..40, 80..110), ((50, 100), 80..110, 0..40)] {
        let report = sandbox
            .json(&format!("{job} -o out --reference-point {},{}", reference.0, reference.1));
        let errors = series_errors(&sandbox, reference, air);
        assert!(errors.slice(s![.., .., near.clone()]).iter().all(|error| error.abs() < 1e-3));
        assert!(errors.slice(s![1.., .., far.clone()]).iter().all(|error| error.is_nan()));
        assert!(floats(&sandbox, "out/velocity.tif")[[9, far.start]].is_nan());
        assert!(
            !floats(&sandbox, &format!("out/{}.unw.tif", name([0, 1])))[[9, far.start]].is_nan()
        );
        assert_eq!(report["valid_pixels"], SHAPE.0 * near.len());
        assert_eq!(report["withheld_pixels"], SHAPE.0 * far.len());
        assert!(report["warnings"].to_string().contains("put --reference-point in it"), "{report}");
    }
}

#[test]
fn a_date_that_is_noise_at_the_reference_point_is_left_out_and_named() {
    let sandbox = Sandbox::new();
    let job = save(&sandbox, pairs(), |pair| {
        let mut phase = truth(pair, SHAPE);
        let mut random = fastrand::Rng::with_seed(pair[0] as u64 + 7 * pair[1] as u64);
        if pair.contains(&3) {
            phase.slice_mut(s![.., 70..]).mapv_inplace(|_| TAU * random.f32());
        }
        phasors(&phase)
    });
    let report = sandbox.json(&format!("{job} -o out --reference-point 80,100"));
    assert!(report["warnings"].to_string().contains("lacks 20240206, which"), "{report}");
    assert_eq!(report["withheld_pixels"], 0);
    assert!(floats(&sandbox, "out/temporal_coherence.tif").iter().all(|&value| value > 0.9));
    for (date, errors) in series_errors(&sandbox, (80, 100), history).outer_iter().enumerate() {
        assert!(
            errors.iter().all(|error| if date == 3 { error.is_nan() } else { error.abs() < 1.0 }),
            "{date}"
        );
    }
    assert_velocity(&sandbox, (80, 100), 1.0);
}

#[test]
fn tiny_and_sparse_pairs_keep_their_whole_time_series() {
    let motion =
        |date: usize, (row, column): (usize, usize)| 0.02 * (date * (row + 2 * column)) as f32;
    for (shape, share) in
        [((1, 1), 1.0), ((2, 3), 1.0), ((1, 50), 1.0), ((9, 7), 1.0), (SHAPE, 0.6)]
    {
        let (sandbox, mut random) = (Sandbox::new(), fastrand::Rng::with_seed(1));
        let mask = Array2::from_shape_fn(shape, |pixel| pixel == (0, 0) || random.f32() < share);
        let job = save(&sandbox, pairs(), |[first, second]| {
            Array2::from_shape_fn(shape, |pixel| {
                Complex32::cis(0.1 + motion(second, pixel) - motion(first, pixel))
                    * f32::from(mask[pixel])
            })
        });
        sandbox.succeeds(&format!("{job} -o out --reference-point 0,0"));
        for errors in series_errors(&sandbox, (0, 0), motion).outer_iter() {
            assert!(
                errors.iter().zip(&mask).all(|(error, &is_valid)| (error.abs() < 1e-3) == is_valid),
                "{shape:?}"
            );
        }
    }
}

#[test]
fn pairs_that_were_unwrapped_are_corrected_and_otherwise_kept() {
    let sandbox = Sandbox::new();
    let job = save(&sandbox, pairs(), |pair| {
        let mut phase = truth(pair, SHAPE);
        match pair {
            [2, 3] => phase.slice_mut(s![60.., 70..]).mapv_inplace(|value| value + TAU),
            [1, 4] => phase.slice_mut(s![..9, 80..]).mapv_inplace(|value| value - 2.0 * TAU),
            [4, 5] => phase[[5, 6]] = 0.0,
            _ => {}
        }
        phase
    });
    let report = sandbox.json(&format!("{job} -o out"));
    assert_eq!(report["corrected_pixels"], 30 * 40 + 9 * 30);
    for pair in pairs() {
        let error = floats(&sandbox, &format!("out/{}.unw.tif", name(pair))) - truth(pair, SHAPE);
        assert!(error.iter().all(|error| error.is_nan() || error.abs() < 1e-4), "{pair:?}");
        assert_eq!(
            error.iter().filter(|error| error.is_nan()).count(),
            usize::from(pair == [4, 5])
        );
    }
}

#[test]
fn a_fault_that_creeps_under_a_mask_keeps_its_slip() {
    let sandbox = Sandbox::new();
    let slip = |[first, second]: [usize; 2]| {
        Array2::from_shape_fn(SHAPE, |(row, column)| match row {
            ..43 => 0.01 * (second - first) as f32 * (column as f32 - 50.5),
            43..47 => f32::NAN,
            _ => (second - first) as f32 * (0.01 * (column as f32 - 50.5) + 1.2),
        })
    };
    sandbox.succeeds(&format!("{} -o out", save(&sandbox, pairs(), |pair| phasors(&slip(pair)))));
    for pair in pairs() {
        let error = floats(&sandbox, &format!("out/{}.unw.tif", name(pair))) - slip(pair);
        let offset = error[[0, 0]];
        assert!(
            error.iter().all(|error| error.is_nan() || (error - offset).abs() < 1e-3),
            "{pair:?}"
        );
    }
}

#[test]
fn a_step_in_pairs_that_are_named_as_unwrapped_is_kept() {
    let sandbox = Sandbox::new();
    let step = Array2::from_shape_fn(SHAPE, |(row, column)| {
        0.02 * column as f32 + if row < 40 { -3.503 } else { 1.503 }
    });
    sandbox.save("20240101_20240113.unw.tif", step.clone());
    sandbox.succeeds("network 20240101_20240113.unw.tif -o out");
    assert_eq!(floats(&sandbox, "out/20240101_20240113.unw.tif"), step.clone().into_dyn());

    sandbox.save("20240113_20240125.unw.tif", step);
    let job = "network 20240113_20240125.unw.tif -o out";
    is_refused(&sandbox, job, 1, "such as 20240101_20240113.conncomp.tif");
}

#[test]
fn one_image_for_each_date_and_a_reversed_pair_give_the_same_motion() {
    let sandbox = Sandbox::new();
    let linked = (0..DATES.len()).rev().fold("network".to_owned(), |line, date| {
        // The phase of an image falls as the range grows.
        sandbox.save(
            &format!("{}.slc.tif", DATES[date]),
            phasors(&Array2::from_shape_fn(SHAPE, |pixel| -history(date, pixel))),
        );
        format!("{line} {}.slc.tif", DATES[date])
    });
    let reversed =
        pairs().map(|[first, second]| if first == 2 { [second, first] } else { [first, second] });
    for job in [linked, save(&sandbox, reversed, |pair| phasors(&truth(pair, SHAPE)))] {
        assert_eq!(
            sandbox.json(&format!("{job} -o out --reference-point 80,100"))["pairs"]
                .as_array()
                .unwrap()
                .len(),
            15
        );
        assert_velocity(&sandbox, (80, 100), 1.0);
        fs::remove_dir_all(sandbox.path("out")).unwrap();
    }
}

#[test]
fn a_network_in_parts_with_no_triangles_says_what_was_not_checked() {
    let sandbox = Sandbox::new();
    let job = save(&sandbox, [[0, 1], [1, 2], [4, 5], [5, 6]].into_iter(), |pair| {
        let mut values = phasors(&truth(pair, SHAPE));
        values[[0, 0]] *= f32::from(pair != [1, 2]);
        values
    });
    let report = sandbox.json(&format!("{job} -o out --reference-point 80,100"));
    let warnings = report["warnings"].to_string();
    assert!(
        warnings.contains("start on 20240101, 20240218") && warnings.contains("no triangles"),
        "{warnings}"
    );
    assert_eq!(
        (&report["parts"], report["unchecked_pairs"].as_array().unwrap().len()),
        (&2.into(), 4)
    );
    let displacement = floats(&sandbox, "out/displacement.tif");
    assert!((displacement[[5, 40, 35]] - 6.0 * (rate((40, 35)) - rate((80, 100)))).abs() < 3.0);
    assert!(displacement[[2, 0, 0]].is_nan() && !displacement[[3, 0, 0]].is_nan());
}

#[test]
fn the_result_depends_on_neither_threads_nor_memory_nor_an_interruption() {
    let sandbox = Sandbox::new();
    let job = save_network(&sandbox, (300, 400));
    sandbox.succeeds(&format!("{job} -o one --threads 1"));
    let memory = if cfg!(debug_assertions) { "--memory 64M" } else { "--memory 43M" };
    let mut child = sandbox
        .command(&format!("{job} -o two --threads 1 {memory}"))
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    while !sandbox.path("two/network.partial/Unwrap(3)").exists() {
        assert!(child.try_wait().unwrap().is_none(), "it ended too soon");
    }
    child.kill().and(child.wait()).unwrap();
    assert!(MAPS.iter().all(|map| !sandbox.path("two").join(map).exists()));
    // As if a crash had lost some of what the first task wrote.
    let mut bytes = fs::read(sandbox.path("two/network.partial/alone.npy")).unwrap();
    bytes[1000..5000].fill(0);
    fs::write(sandbox.path("two/network.partial/alone.npy"), bytes).unwrap();
    let report = sandbox.json(&format!("{job} -o two --threads 3 {memory}"));
    assert!(report["resumed_tasks"].as_u64().unwrap() >= 2, "{report}");
    assert_same_results(&sandbox, "one", "two");
}

#[test]
fn bad_networks_are_refused_by_name() {
    let sandbox = Sandbox::new();
    let job = save(&sandbox, pairs().take(3), |pair| phasors(&truth(pair, SHAPE)));
    let image = phasors(&truth([0, 1], SHAPE));
    for name in ["pair.tif", "20240113-20240101.tif", "20240401.tif"] {
        sandbox.save(name, image.clone());
    }
    sandbox.save("20240113_20240125.tif", image.slice(s![1.., ..]).to_owned());
    sandbox.save("20240113_20240206.tif", &image * 0.0);
    sandbox.save("20240125_20240206.tif", image.mapv(|value| value.arg().to_degrees()));
    sandbox.save("20240113_20240218.tif", Array2::<f32>::zeros(SHAPE));
    fs::create_dir(sandbox.path("out")).unwrap();
    for (more, cause) in [
        ("pair.tif", "\"pair.tif\" has no dates"),
        ("20240113-20240101.tif", "has the same dates as \"20240101_20240113.int.tif\""),
        ("20240401.tif", "only one image for each date"),
        (
            "20240113_20240125.tif",
            "\"20240113_20240125.tif\" and \"20240101_20240113.int.tif\" are on different grids",
        ),
        ("20240113_20240206.tif", "\"20240113_20240206.tif\": every "),
        ("20240113_20240218.tif", "\"20240113_20240218.tif\": every value is 0"),
        ("20240125_20240206.tif", "--period"),
        ("--coherence {pair}.cor.tif", "20240101_20240113.cor.tif"),
        ("--reference-point 90,3", "lies outside"),
        ("--memory 1M", "needs at least"),
    ] {
        is_refused(&sandbox, &format!("{job} {more} -o out"), 1, cause);
        assert_eq!(fs::read_dir(sandbox.path("out")).unwrap().count(), 0, "{more}");
    }
    fs::rename(sandbox.path("pair.tif"), sandbox.path("20240113_20240125.unw.tif")).unwrap();
    is_refused(
        &sandbox,
        &format!("{job} 20240113_20240125.unw.tif -o ."),
        2,
        "would overwrite an input",
    );
}
