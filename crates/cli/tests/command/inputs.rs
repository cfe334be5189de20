//! How every job handles nodata, masks, scale, bands and grids.

use std::f32::consts::TAU;
use std::fs;

use pellicle::ndarray::{Array2, ArrayD, Axis, Ix2, SliceInfo, SliceInfoElem, array, s, stack};
use pellicle::{Metadata, Raster, Samples};

use crate::Sandbox;
use crate::bad_input::is_refused;

const SHAPE: (usize, usize) = (60, 80);

fn image(mut value: impl FnMut(f32, f32) -> f32) -> Array2<f32> {
    Array2::from_shape_fn(SHAPE, |(row, column)| value(row as f32, column as f32))
}

fn hill() -> Array2<f32> {
    image(|y, x| 15.0 * (-((x - 37.0).powi(2) + (y - 30.0).powi(2)) / 400.0).exp() + 0.08 * x)
}

fn wrap(phase: &Array2<f32>) -> Array2<f32> {
    phase.mapv(|phase| phase - TAU * (phase / TAU).round())
}

/// Uniform, from -1 to 1.
fn noise(seed: u64) -> Array2<f32> {
    let mut random = fastrand::Rng::with_seed(seed);
    image(|_, _| 2.0 * random.f32() - 1.0)
}

fn result(sandbox: &Sandbox, job: &str) -> ArrayD<f32> {
    sandbox.succeeds(&format!("{job} -o result.npy"));
    sandbox.load("result.npy").convert(pellicle::Dtype::F32).unwrap().try_into().unwrap()
}

fn assert_hill(phase: &ArrayD<f32>) {
    let error = phase - &hill();
    assert_eq!(phase.shape(), hill().shape());
    assert!(error.iter().all(|each| (each - error[[0, 0]]).abs() < 1e-3), "{error}");
}

fn save_bands(sandbox: &Sandbox, name: &str, bands: &[(&str, &Array2<f32>)]) {
    let planes: Vec<_> = bands.iter().map(|(_, plane)| plane.view()).collect();
    let names: Vec<_> = bands.iter().map(|(name, _)| name.to_string()).collect();
    let raster = Raster::new(stack(Axis(0), &planes).unwrap());
    pellicle::write(
        sandbox.path(name),
        &raster.with_metadata(Metadata::default().for_bands(&names)),
    )
    .unwrap();
}

/// With a world file, from the corner of the first pixel and the steps along x and y.
fn save_placed(
    sandbox: &Sandbox,
    name: &str,
    samples: impl Into<Samples<'static>>,
    [left, top, x, y]: [f64; 4],
) {
    sandbox.save(&format!("{name}.tif"), samples);
    let text = format!("{x}\n0\n0\n{y}\n{}\n{}\n", left + x / 2.0, top + y / 2.0);
    fs::write(sandbox.path(&format!("{name}.tfw")), text).unwrap();
}

#[test]
fn phase_that_wraps_at_another_range_is_refused() {
    let sandbox = Sandbox::new();
    let steep = image(|y, x| 1.1 * x + 0.71 * y);
    for (number, phase) in
        [hill(), hill() + 0.5 * noise(1), hill() + 2.0 * noise(2), steep].iter().enumerate()
    {
        for scale in [1.0 / TAU, 2.0 / TAU, 0.00117, 0.5, 1.5] {
            sandbox.save(&format!("{number}.npy"), wrap(phase) * scale);
            is_refused(&sandbox, &format!("unwrap {number}.npy -o out.npy"), 1, "--period");
        }
    }
    let halves = wrap(&(hill() + 0.3 * noise(3))) * (2.0 / TAU);
    let spoilt = |part: SliceInfo<[SliceInfoElem; 2], Ix2, Ix2>, value| {
        let mut image = halves.clone();
        image.slice_mut(part).fill(value);
        image
    };
    let one_fringe = wrap(&(hill() * 0.22)) * (2.0 / TAU);
    let hovering = wrap(&(3.1 + 0.3 * noise(4) + 0.3 * noise(5))) * (2.0 / TAU);
    let images = [
        spoilt(s![.., ..20], -2.0),
        spoilt(s![.., ..30], 0.0),
        spoilt(s![5..6, 5..6], 3.0),
        one_fringe,
        hovering,
    ];
    for (number, image) in images.into_iter().enumerate() {
        sandbox.save(&format!("odd{number}.npy"), image);
        is_refused(&sandbox, &format!("unwrap odd{number}.npy -o out.npy"), 1, "--period");
    }
    sandbox.save("halves.npy", wrap(&hill()) * (2.0 / TAU));
    assert_hill(&result(&sandbox, "unwrap halves.npy --period 2"));
}

#[test]
fn a_ramp_of_few_levels_is_radians_though_it_fills_no_cycle() {
    let sandbox = Sandbox::new();
    for slope in [0.9, TAU / 7.0, TAU / 8.0 + 0.001, TAU / 5.0, -1.25] {
        for ramp in [image(|_, x| 0.1 + slope * x), image(|y, _| 0.1 + slope * y)] {
            sandbox.save("ramp.npy", wrap(&ramp));
            let error = result(&sandbox, "unwrap ramp.npy") - ramp;
            assert!(error.iter().all(|one| (one - error[[0, 0]]).abs() < 1e-3), "{slope}");
        }
    }
}

#[test]
fn small_phase_that_does_not_wrap_is_left_as_it_is() {
    let sandbox = Sandbox::new();
    let bars = image(|_, x| f32::from(x % 16.0 < 8.0));
    let wedge = image(|y, x| {
        if (15.0..45.0).contains(&y) && (5.0..65.0).contains(&x) { (x - 5.0) / 60.0 } else { 0.0 }
    });
    let images = [
        hill() / 21.0,
        hill() / 21.0 + 0.1 * noise(1),
        image(|_, x| x / 79.0),
        noise(2),
        noise(3).mapv(|value| (3.0 * value).clamp(-1.0, 1.0)),
        &bars + 0.02 * noise(4),
        &bars + 0.4 * noise(5),
        bars,
        &wedge + 0.03 * noise(6),
        wedge,
        image(|_, _| 0.3),
        image(|y, x| (8.0 / (y - 29.5)).atan() * (-(x - 40.0).powi(2) / 700.0).exp())
            + 0.05 * noise(7),
    ];
    for (number, phase) in images.into_iter().enumerate() {
        sandbox.save(&format!("{number}.npy"), phase.clone());
        let error = result(&sandbox, &format!("unwrap {number}.npy")) - phase;
        assert!(error.iter().all(|error| error.abs() < 1e-6), "{number}");
    }
}

#[test]
fn bands_are_picked_by_name_or_number_and_i_and_q_are_joined() {
    let sandbox = Sandbox::new();
    let (i, q, other) = (hill().mapv(f32::cos), hill().mapv(f32::sin), noise(1) + 50.0);
    save_bands(&sandbox, "pair.tif", &[("q_ifg_VV", &q), ("Intensity", &other), ("i_ifg_VV", &i)]);
    save_bands(
        &sandbox,
        "dual.tif",
        &[("i_VH", &other), ("q_VH", &other), ("i_VV", &i), ("q_VV", &q)],
    );
    save_bands(&sandbox, "two.tif", &[("amplitude", &other), ("phase", &wrap(&hill()))]);
    for input in [
        "pair.tif",
        "dual.tif --band VV",
        "two.tif --band 2",
        "two.tif --band Phase",
        "two.tif:2",
        "two.tif:phase",
    ] {
        assert_hill(&result(&sandbox, &format!("unwrap {input}")));
    }
    is_refused(&sandbox, "unwrap dual.tif -o out.npy", 1, "\"VH\" or \"VV\"");
    is_refused(&sandbox, "unwrap two.tif -o out.npy", 1, "--band");
    is_refused(&sandbox, "unwrap two.tif:3 -o out.npy", 1, "1 to 2, \"amplitude\", \"phase\"");
    assert_eq!(sandbox.run("unwrap two.tif:2 -o two.tif").status, Some(2));
}

#[test]
fn coherence_in_a_second_band_or_a_little_over_one() {
    let sandbox = Sandbox::new();
    sandbox.save("in.npy", wrap(&hill()));
    let (mut coherence, amplitude) =
        (image(|y, _| if y < 20.0 { 0.05 } else { 1.0 }), noise(1) + 300.0);
    sandbox.save("plain.npy", coherence.clone());
    save_bands(
        &sandbox,
        "named.tif",
        &[("height", &(0.5 + 0.1 * noise(2))), ("coh_VV", &coherence), ("phase", &noise(3))],
    );
    sandbox.save("second.npy", stack![Axis(0), amplitude, coherence]);
    coherence.slice_mut(s![20..;3, ..;5]).fill(1.2);
    sandbox.save("over.npy", coherence);
    let labels = |name: &str| {
        sandbox.succeeds(&format!(
            "unwrap in.npy --coherence {name} -o out.npy --components labels.npy"
        ));
        ArrayD::<u32>::try_from(sandbox.load("labels.npy")).unwrap()
    };
    let expected = labels("plain.npy");
    assert_eq!((expected[[5, 40]], expected[[50, 40]]), (0, 1));
    for name in ["named.tif", "second.npy", "over.npy"] {
        assert_eq!(labels(name), expected, "{name}");
    }
}

#[test]
fn a_mask_on_another_grid_is_aligned_or_refused() {
    let sandbox = Sandbox::new();
    save_placed(&sandbox, "in", wrap(&hill()), [5e5, 4e6, 30.0, -30.0]);
    // Water north of row 20 and west of column 10.
    let land = |shape, [left, top, x, y]: [f64; 4]| {
        Array2::from_shape_fn(shape, |(row, column)| {
            u8::from(
                top + y * (row as f64 + 0.5) < 4e6 - 600.0
                    && left + x * (column as f64 + 0.5) > 5e5 + 300.0,
            )
        })
    };
    let expected = image(|y, x| f32::from(y < 20.0 || x < 10.0)).into_dyn();
    for (shape, grid) in [
        (SHAPE, [5e5 + 0.01, 4e6, 30.0, -30.0]),
        (SHAPE, [5e5, 4e6 - 1800.0, 30.0, 30.0]),
        ((90, 100), [5e5 - 90.0, 4e6 + 210.0, 30.0, -30.0]),
        ((31, 40), [5e5, 4e6 + 60.0, 60.0, -60.0]),
    ] {
        save_placed(&sandbox, "mask", land(shape, grid), grid);
        assert_eq!(
            result(&sandbox, "unwrap in.tif --mask mask.tif")
                .mapv(|phase| f32::from(phase.is_nan())),
            expected,
            "{grid:?}"
        );
    }
    for (shape, grid, cause) in [
        (SHAPE, [5e5, 4e6 + 600.0, 30.0, -30.0], "does not cover"),
        ((70, 90), [5e5 - 15.0, 4e6, 30.0, -30.0], "do not line up"),
        ((120, 160), [5e5, 4e6, 15.0, -15.0], "do not line up"),
    ] {
        save_placed(&sandbox, "mask", land(shape, grid), grid);
        is_refused(&sandbox, "unwrap in.tif --mask mask.tif -o out.npy", 1, cause);
        is_refused(&sandbox, "unwrap in.tif --coherence mask.tif -o out.npy", 1, cause);
    }
}

#[test]
fn patterns_pair_files_whose_names_differ() {
    let sandbox = Sandbox::new();
    for (input, layer, pattern) in [
        ("a.int.tif", "a.cor.tif", "{name%.int}.cor.tif"),
        ("b_wrapped_phase.tif", "b_corr.tif", "{dir}/{name%_wrapped_phase}_corr.tif"),
        ("filt_c.tif", "c.tif", "{name#filt_}.tif"),
        ("d_ifg_8.tif", "d_cc_8.tif", "{name/ifg/cc}.tif"),
    ] {
        sandbox.save(input, wrap(&hill()));
        sandbox.save(layer, image(|y, _| f32::from(y > 0.0)));
        let phase =
            result(&sandbox, &format!("unwrap {input} --mask {pattern} --coherence {pattern}"));
        assert_eq!(phase.iter().filter(|phase| phase.is_nan()).count(), SHAPE.1);
    }
    sandbox.succeeds("unwrap a.int.tif -o {name%.int}.unw.tif");
    assert!(sandbox.path("a.unw.tif").exists());
    is_refused(
        &sandbox,
        "unwrap c.tif --mask {name%.int}.cor.tif -o out.npy",
        2,
        "does not fit the name",
    );
}

#[test]
fn the_dprt_sums_values_and_leaves_nodata_out() {
    let sandbox = Sandbox::new();
    sandbox.save("clean.npy", array![[1_i16, 0, 3], [4, 5, 0], [7, 8, 9]]);
    let holed = Raster::new(array![[1_i16, -9999, 3], [4, 5, -9999], [7, 8, 9]]);
    pellicle::write(
        sandbox.path("holed.tif"),
        &holed.with_metadata(Metadata::default().with_nodata(-9999.0)),
    )
    .unwrap();
    sandbox.save("scaled.tif", array![[12_u16, 10, 16], [18, 20, 10], [24, 26, 28]]);
    let band = "<Offset>-5</Offset><Scale>0.5</Scale>";
    fs::write(
        sandbox.path("scaled.tif.aux.xml"),
        format!(r#"<PAMDataset><PAMRasterBand band="1">{band}</PAMRasterBand></PAMDataset>"#),
    )
    .unwrap();
    for job in ["dprt forward IN", "dprt convolve IN clean.npy", "dprt convolve clean.npy IN"] {
        let expected = result(&sandbox, &job.replace("IN", "clean.npy"));
        for input in ["holed.tif", "scaled.tif"] {
            assert_eq!(result(&sandbox, &job.replace("IN", input)), expected, "{job}, {input}");
        }
    }
}

#[test]
fn an_output_that_cannot_hold_the_result_is_refused_before_the_work() {
    let sandbox = Sandbox::new();
    // The work would fail too, but with another message.
    sandbox.save("stack.npy", ArrayD::from_elem(vec![2, 5, 7, 6], f32::NAN));
    for (job, cause) in [
        ("unwrap stack.npy -o out.f32", "cannot hold"),
        ("unwrap stack.npy -o out.unw", "is a stack"),
        ("unwrap stack.npy -o out.npy --components labels.png", "cannot hold"),
        ("dprt forward stack.npy -o out.png", "cannot hold"),
    ] {
        is_refused(&sandbox, job, 1, cause);
    }
}
