//! Deconvolution: every backend against direct sums, and tiles, PSFs and gaps against known truths.

use ndarray::{Array, Array2, Array3, ArrayD, Axis, Dimension, Ix3, indices, s, stack};
use pellicle::deconvolve::{DeconvolveOptions, Edges, deconvolve};
use pellicle::psf::{Model, PsfOptions, psf};
use pellicle::{Backend, Execution, Outcome, Raster};
use proptest::prelude::*;

use crate::support::{gpus, on, optimised, seeded};

const EDGES: [Edges; 3] = [Edges::Masked, Edges::Zero, Edges::Periodic];

fn with(change: impl FnOnce(&mut DeconvolveOptions)) -> DeconvolveOptions {
    let mut options = DeconvolveOptions::default();
    change(&mut options);
    options
}

fn run<D: Dimension>(
    image: &Array<f64, D>,
    psfs: &[&Array<f64, D>],
    options: &DeconvolveOptions,
    execution: &Execution,
) -> Outcome {
    let psfs = Vec::from_iter(psfs.iter().map(|psf| Raster::new(psf.view())));
    deconvolve(&Raster::new(image.view()), &psfs, options, execution).unwrap()
}

fn values<D: Dimension>(raster: Raster) -> Array<f64, D> {
    ArrayD::<f32>::try_from(raster.samples).unwrap().mapv(f64::from).into_dimensionality().unwrap()
}

fn sharpen<D: Dimension>(
    image: &Array<f64, D>,
    psf: &Array<f64, D>,
    options: &DeconvolveOptions,
) -> Array<f64, D> {
    values(run(image, &[psf], options, &on(Backend::Cpu)).raster)
}

/// NaN if either has one.
fn worst<D: Dimension>(a: &Array<f64, D>, b: &Array<f64, D>) -> f64 {
    (a - b).abs().into_iter().max_by(f64::total_cmp).unwrap()
}

fn peak<D: Dimension>(values: &Array<f64, D>) -> f64 {
    values.fold(0.0, |peak, value| value.max(peak))
}

fn error(found: &Array2<f64>, truth: &Array2<f64>) -> f64 {
    (found - truth).pow2().mean().unwrap().sqrt()
}

/// Sheared, so that it is not separable.
fn gaussian(side: usize, deviation: f64) -> Array2<f64> {
    let offset = |at: usize| (at as f64 - (side / 2) as f64) / deviation;
    let psf = Array2::from_shape_fn((side, side), |(i, j)| {
        (-(offset(i).powi(2) + offset(j).powi(2) + 0.6 * offset(i) * offset(j)) / 2.0).exp()
    });
    &psf / psf.sum()
}

/// Blocks and beads that go on past the image, and their blurred and noisy image.
fn scene(shape: (usize, usize), psf: &Array2<f64>) -> (Array2<f64>, Array2<f64>) {
    let (mut random, reach) = (fastrand::Rng::with_seed(3), psf.nrows() / 2);
    let world = Array2::from_shape_fn((shape.0 + 2 * reach, shape.1 + 2 * reach), |(i, j)| {
        [60.0, 400.0, 900.0][(i / 11 + 2 * (j / 13)) % 3]
            + 3000.0 * f64::from(random.u16(..300) == 0)
    });
    let image = Array2::from_shape_fn(shape, |(i, j)| {
        let light = (&world.slice(s![i..=i + 2 * reach, j..=j + 2 * reach])
            * &psf.slice(s![..;-1, ..;-1]))
            .sum();
        light + (random.f64() - 0.5) * (12.0 * light).sqrt()
    });
    (world.slice(s![reach..reach + shape.0, reach..reach + shape.1]).to_owned(), image)
}

/// The iteration as a sparse matrix, from the manual's words alone.
fn by_direct_sums(
    image: &Array3<f64>,
    psf: &Array3<f64>,
    options: &DeconvolveOptions,
) -> Array3<f64> {
    let (shape, taps) = (<[usize; 3]>::from(image.dim()), <[usize; 3]>::from(psf.dim()));
    let margin = [shape[0].div_ceil(8), taps[1], taps[2]].map(|margin| margin as isize);
    let source = |axis: usize, seen: usize, tap: usize| {
        let (at, length) =
            ((seen + (taps[axis] - 1) / 2) as isize - tap as isize, shape[axis] as isize);
        let at = match options.edges {
            Edges::Zero => (0..length).contains(&at).then_some(at)?,
            Edges::Periodic => at.rem_euclid(length),
            _ => at.clamp(-margin[axis], length - 1 + margin[axis]),
        };
        Some((at + margin[axis]) as usize)
    };
    let (mut entries, total) = (Vec::new(), psf.sum());
    for (seen, (tap, share)) in
        indices(shape).into_iter().flat_map(|seen| psf.indexed_iter().map(move |tap| (seen, tap)))
    {
        if let [Some(z), Some(y), Some(x)] =
            [source(0, seen.0, tap.0), source(1, seen.1, tap.1), source(2, seen.2, tap.2)]
        {
            entries.push((seen, (z, y, x), share / total));
        }
    }
    let nearest =
        |axis: usize, at: usize| at.saturating_sub(margin[axis] as usize).min(shape[axis] - 1);
    let object = [0, 1, 2].map(|axis| shape[axis] + 2 * margin[axis] as usize);
    let mut estimate = Array3::from_shape_fn(object, |(z, y, x)| {
        image[(nearest(0, z), nearest(1, y), nearest(2, x))]
    });
    let project = |values: &Array3<f64>| {
        let mut sums = Array3::<f64>::zeros(object);
        entries.iter().for_each(|&(seen, source, share)| sums[source] += share * values[seen]);
        sums
    };
    let seen = project(&Array3::ones(shape));
    let weights = seen
        .mapv(|weight| if options.edges == Edges::Masked && weight > 0.0 { weight } else { 1.0 });
    let mut last = estimate.clone();
    for k in 0..options.iterations {
        let momentum = if options.accelerate { k as f64 / (k + 3) as f64 } else { 0.0 };
        let mut start = &estimate + momentum * (&estimate - &last);
        start.zip_mut_with(&estimate, |start, &own| *start = start.max(own / 4.0));
        let mut blurred = Array3::<f64>::zeros(shape);
        entries.iter().for_each(|&(seen, source, share)| blurred[seen] += share * start[source]);
        last = std::mem::replace(&mut estimate, start * project(&(image / blurred)) / &weights);
    }
    let [z, y, x] = [0, 1, 2].map(|axis| margin[axis]..margin[axis] + shape[axis] as isize);
    estimate.slice(s![z, y, x]).to_owned()
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn every_backend_gives_the_direct_sums(
        (planes, depth) in prop_oneof![Just((1, 1)), (2..10usize, 2..8usize)],
        (rows, columns) in (1..22usize, 1..22usize),
        taps in (1..7usize, 1..7usize),
        (edges, accelerate, seed) in (0..3usize, any::<bool>(), any::<u64>()),
    ) {
        let mut random = fastrand::Rng::with_seed(seed);
        let image = Array3::from_shape_simple_fn((planes, rows, columns), || 1.0 + 999.0 * random.f64().powi(4));
        let psf = Array3::from_shape_simple_fn((depth, taps.0, taps.1), || 0.5 + random.f64());
        let options = with(|options| {
            (options.iterations, options.psf_as_is) = (4, true);
            (options.edges, options.accelerate) = (EDGES[edges], accelerate);
        });
        let expected = by_direct_sums(&image, &psf, &options);
        let found = |execution: &Execution| values::<Ix3>(run(&image, &[&psf], &options, execution).raster);
        prop_assert!(worst(&found(&on(Backend::Reference)), &expected) < 1e-6 * peak(&expected));
        let first = found(&on(Backend::Cpu));
        for execution in optimised().iter().chain(&gpus()) {
            let found = found(execution);
            prop_assert!(worst(&found, &expected) < 2e-5 * peak(&expected), "{execution:?}");
            prop_assert!(execution.backend == Backend::Cuda || found == first, "{execution:?}");
        }
    }
}

#[test]
fn the_default_beats_the_blurred_image_and_zero_edges_and_keeps_the_scale() {
    let psf = gaussian(13, 2.0);
    let (truth, image) = scene((90, 100), &psf);
    let sharp = sharpen(&image, &psf, &with(|_| ()));
    let dark_edged = sharpen(&image, &psf, &with(|options| options.edges = Edges::Zero));
    assert!(error(&sharp, &truth) < 0.9 * error(&image, &truth).min(error(&dark_edged, &truth)));
    assert!((sharp.sum() / truth.sum() - 1.0).abs() < 0.01);

    // A PSF that is deeper and wider than the image leaves a flat one flat.
    let (flat, wide) = (Array3::from_elem((3, 8, 9), 70.0), Array3::ones((15, 21, 21)));
    assert!(worst(&sharpen(&flat, &wide, &with(|_| ())), &flat) < 0.01);
}

#[test]
fn tiles_have_no_seam_and_the_same_bytes_on_any_threads() {
    let psf = gaussian(9, 1.5);
    let (_, image) = scene((150, 170), &psf);
    for (edges, accelerate) in EDGES.into_iter().flat_map(|edges| [(edges, false), (edges, true)]) {
        let mut options = with(|options| (options.edges, options.accelerate) = (edges, accelerate));
        let whole = sharpen(&image, &psf, &options);
        options.tile = Some(45);
        let [one, three] = [1, 3].map(|threads| {
            let mut execution = on(Backend::Cpu);
            execution.threads = Some(threads);
            values(run(&image, &[&psf], &options, &execution).raster)
        });
        assert_eq!(one, three);
        assert!(worst(&one, &whole) < 0.01 * whole.mean().unwrap(), "{edges} {accelerate}");
        options.guard = Some(0);
        assert!(worst(&sharpen(&image, &psf, &options), &whole) > 0.1 * whole.mean().unwrap());
    }
}

#[test]
fn thirty_accelerated_iterations_fit_as_well_as_a_hundred_plain_ones() {
    let psf = gaussian(13, 2.0);
    let (_, image) = scene((80, 80), &psf);
    let divergence = |iterations, accelerate| {
        let sharp = sharpen(
            &image,
            &psf,
            &with(|options| (options.iterations, options.accelerate) = (iterations, accelerate)),
        );
        let term = |(window, g): (ndarray::ArrayView2<f64>, &f64)| {
            let blurred = (&window * &psf).sum();
            g * (g / blurred).ln() - g + blurred
        };
        sharp
            .windows((13, 13))
            .into_iter()
            .zip(image.slice(s![6..74, 6..74]))
            .map(term)
            .sum::<f64>()
    };
    assert!(divergence(30, true) < divergence(100, false));
}

#[test]
fn a_grid_of_psfs_blends_their_results_whatever_the_tiles() {
    let psfs = [0.9, 1.2, 1.5, 1.8, 1.0, 1.4].map(|deviation| gaussian(11, deviation));
    let (_, image) = scene((80, 120), &psfs[2]);
    for edges in EDGES {
        let mut options = with(|options| (options.iterations, options.edges) = (5, edges));
        let each = psfs.each_ref().map(|psf| sharpen(&image, psf, &options));
        let share = |node: usize, at: usize, last: f64| {
            (1.0 - (((at as f64 + 0.5) / 40.0 - 0.5).clamp(0.0, last) - node as f64).abs()).max(0.0)
        };
        let expected = Array2::from_shape_fn(image.dim(), |(i, j)| {
            (0..6)
                .map(|node| share(node / 3, i, 1.0) * share(node % 3, j, 2.0) * each[node][(i, j)])
                .sum()
        });
        options.psf_grid = (2, 3);
        let in_one_file =
            [Raster::new(stack(Axis(0), &psfs.each_ref().map(|psf| psf.view())).unwrap())];
        for tile in [None, Some(33)] {
            options.tile = tile;
            let found =
                deconvolve(&Raster::new(image.view()), &in_one_file, &options, &on(Backend::Cpu));
            let found = values(found.unwrap().raster);
            assert!(worst(&found, &expected) < 0.005 * image.mean().unwrap(), "{edges} {tile:?}");
            assert_eq!(
                values(run(&image, &psfs.each_ref(), &options, &on(Backend::Cpu)).raster),
                found
            );
        }
    }
}

#[test]
fn a_psf_as_users_bring_it_gives_the_result_of_the_clean_one() {
    let (clean, mut random) = (gaussian(21, 2.0), fastrand::Rng::with_seed(5));
    let (_, image) = scene((60, 60), &clean);
    let expected = sharpen(&image, &clean, &with(|_| ()));
    let mut bead = Array2::zeros((64, 48));
    bead.slice_mut(s![30..51, 9..30]).assign(&(&clean * 4e5));
    let noisy = bead.mapv(|light| light + 12.0 * (random.f64() - random.f64()));
    let (mut padded, mut hot) = (Array2::zeros((80, 80)), noisy.clone());
    padded.slice_mut(s![9..73, ..48]).assign(&(&noisy + 100.0));
    hot[(10, 40)] = 3e4;
    let finer = with(|options| {
        (options.voxel, options.psf_voxel) = (Some([0.0, 100.0, 100.0]), Some([0.0, 50.0, 50.0]))
    });
    for (psf, options, note, tolerance) in [
        (bead.clone(), with(|_| ()), "centred on its peak, at [40, 19]", 1e-4),
        (&bead + 100.0, with(|_| ()), "background of 100.0000 was removed", 1e-4),
        (&noisy + 100.0, with(|_| ()), "background of", 0.01),
        (padded, with(|_| ()), "background of", 0.01),
        (hot, with(|_| ()), "at [40, 19]", 0.01),
        (&bead / 100.0 + 1000.0, with(|_| ()), "background of 1000.0000", 1e-4),
        (noisy.mapv(|tap| tap.max(0.0)), with(|_| ()), "background of", 0.01),
        (noisy, with(|_| ()), "background of", 0.01),
        (gaussian(41, 4.0), finer, "resampled in x", 0.03),
    ] {
        let Outcome { raster, report, .. } = run(&image, &[&psf], &options, &on(Backend::Cpu));
        assert!(report.notes[0].contains(note), "{:?}", report.notes);
        assert!(worst(&values(raster), &expected) < tolerance * peak(&expected), "{note}");
    }

    // These are no backgrounds, and have no better centre than their middle.
    let ring = gaussian(15, 3.0).mapv(|tap| tap * (-150.0 * tap).exp());
    let lobes = Array2::from_shape_fn((21, 21), |(i, j)| {
        let lobe = |at: f64| (-(i as f64 - 10.0).hypot(j as f64 - at).powi(2) / 4.0).exp();
        lobe(5.0) + 0.9 * lobe(15.0)
    });
    let airy = |pixel, side| {
        let mut options = PsfOptions::new(1.4, 520.0, 1.515, [0.0, pixel, pixel]);
        options.size = Some([1, side, side]);
        values(psf(&options, &Execution::default()).unwrap().raster)
    };
    let wide = [gaussian(9, 3.0), gaussian(31, 9.0), Array2::ones((11, 11))];
    for psf in wide.into_iter().chain([ring, lobes, airy(65.0, 9), airy(20.0, 33)]) {
        let as_is = sharpen(&image, &psf, &with(|options| options.psf_as_is = true));
        assert_eq!(sharpen(&image, &psf, &with(|_| ())), as_is);
    }
    let tight = run(&image, &[&(gaussian(7, 2.0) + 0.02)], &with(|_| ()), &on(Backend::Cpu));
    assert!(tight.report.notes[0].contains("of its light is a floor"));
}

#[test]
fn a_wide_field_bead_loses_its_background_and_keeps_its_haze() {
    let mut options = PsfOptions::new(1.4, 520.0, 1.515, [300.0, 130.0, 130.0]);
    options.size = Some([21, 15, 15]);
    let clean = values::<Ix3>(psf(&options, &Execution::default()).unwrap().raster);
    let mut random = fastrand::Rng::with_seed(6);
    let bead =
        clean.mapv(|tap| 2e4 * tap / peak(&clean) + 100.0 + 8.0 * (random.f64() - random.f64()));
    let image = Array3::from_shape_simple_fn((8, 20, 20), || 50.0 + 900.0 * random.f64().powi(9));
    let as_is = sharpen(&image, &bead, &with(|options| options.psf_as_is = true));
    let [found, expected] = [bead, clean].map(|psf| sharpen(&image, &psf, &with(|_| ())));
    // The PSF's own tail, 5 counts at the edge, goes with the background: that and the noise cost 3%.
    assert!(worst(&found, &expected) < 0.05 * peak(&expected));
    assert!(worst(&as_is, &expected) > 3.0 * worst(&found, &expected));
}

#[test]
fn gaps_negatives_darkness_and_any_scale_give_no_nan() {
    let psf = gaussian(9, 1.5);
    let (_, image) = scene((40, 44), &psf);
    let mut flawed = image.clone();
    flawed.row_mut(7).fill(f64::NAN);
    (flawed[(0, 0)], flawed[(20, 5)]) = (f64::INFINITY, -3.0);
    flawed.slice_mut(s![25.., ..15]).fill(0.0);
    let options = with(|options| options.iterations = 6);
    let expected = values(run(&flawed, &[&psf], &options, &on(Backend::Reference)).raster);
    for execution in [on(Backend::Cpu), gpus()[0]] {
        let Outcome { raster, report, .. } = run(&flawed, &[&psf], &options, &execution);
        assert!(
            report.warnings[0].starts_with("45 sample(s) are NaN")
                && report.warnings[1].starts_with("1 sample(s) are below 0")
        );
        assert!(worst(&values(raster), &expected) < 1e-4 * peak(&expected));
    }
    let clean = sharpen(&image, &psf, &options);
    let [above, of_clean] =
        [&expected, &clean].map(|values| values.slice(s![2..14, ..]).to_owned());
    assert!(error(&above, &of_clean) < 0.1 * clean.mean().unwrap());

    for scale in [1e-30, 1e30] {
        assert!(
            worst(&(sharpen(&(&image * scale), &psf, &options) / scale), &clean)
                < 1e-4 * peak(&clean)
        );
    }
    let with_offset = with(|options| (options.iterations, options.offset) = (6, 100.0));
    assert!(worst(&sharpen(&(&image + 100.0), &psf, &with_offset), &clean) < 1e-4 * peak(&clean));
    for level in [0.0, -1.0, f64::NAN] {
        let dark = run(&Array2::from_elem((9, 9), level), &[&psf], &options, &on(Backend::Cpu));
        assert!(dark.report.warnings.last().unwrap().contains("all 0"));
        assert_eq!(values::<ndarray::Ix2>(dark.raster), Array2::<f64>::zeros((9, 9)));
    }
}

#[test]
fn the_models_have_the_zeros_and_the_widths_of_the_theory() {
    let (na, wavelength, index) = (1.2, 600.0, 1.33);
    let (ring, null) = (0.6098 * wavelength / na, 2.0 * index * wavelength / (na * na));
    let mut options =
        PsfOptions::new(na, wavelength, index, [null / 20.0, ring / 20.0, ring / 20.0]);
    options.size = Some([41, 41, 41]);
    let [diffracted, like_it] = [Model::BornWolf, Model::Gaussian].map(|model| {
        options.model = model;
        let taps = values::<Ix3>(psf(&options, &Execution::default()).unwrap().raster);
        assert!((taps.sum() - 1.0).abs() < 1e-5);
        &taps / taps[(20, 20, 20)]
    });
    assert!(diffracted[(0, 20, 20)] < 1e-3 && diffracted[(20, 40, 20)] < 1e-3);
    // Halfway to them: (sin x / x)^2 at pi / 2, and (2 J1(v) / v)^2 at 1.916.
    assert!(
        (diffracted[(10, 20, 20)] - 0.4053).abs() < 2e-3
            && (diffracted[(20, 20, 10)] - 0.3676).abs() < 2e-3
    );
    assert!(
        [(23, 20, 20), (20, 23, 20)].iter().all(|&at| (diffracted[at] - like_it[at]).abs() < 2e-3)
    );
}

/// A Gaussian spot, which may lie between samples.
fn spot(shape: [usize; 3], centre: [f64; 3], deviation: f64) -> Array3<f64> {
    Array3::from_shape_fn(shape, |(z, y, x)| {
        let squares =
            [z, y, x].into_iter().zip(centre).map(|(at, centre)| (at as f64 - centre).powi(2));
        (-squares.sum::<f64>() / (2.0 * deviation * deviation)).exp()
    })
}

fn centroid(values: &Array3<f64>) -> [f64; 3] {
    [0, 1, 2].map(|axis| {
        let faces = values.axis_iter(Axis(axis)).enumerate();
        faces.map(|(at, face)| at as f64 * face.sum()).sum::<f64>() / values.sum()
    })
}

/// As NumPy's `ifftshift`, along these axes.
fn in_fft_order(psf: &Array3<f64>, axes: &[usize]) -> Array3<f64> {
    Array3::from_shape_fn(psf.dim(), |(z, y, x)| {
        let mut at = [z, y, x];
        for &axis in axes {
            at[axis] = (at[axis] + psf.len_of(Axis(axis)) / 2) % psf.len_of(Axis(axis));
        }
        psf[at]
    })
}

#[test]
fn a_psf_of_one_lobe_neither_moves_nor_blurs_a_point() {
    for (shape, centre, deviation, rolled) in [
        ([1, 32, 32], [0.0, 15.5, 15.5], 2.0, &[][..]),
        ([1, 32, 32], [0.0, 16.0, 16.0], 2.0, &[]),
        ([1, 21, 21], [0.0, 10.3, 9.6], 1.2, &[]),
        ([1, 25, 40], [0.0, 7.25, 30.5], 1.5, &[]),
        ([1, 8, 8], [0.0, 3.5, 3.5], 0.9, &[]),
        ([1, 64, 64], [0.0, 32.0, 32.0], 2.0, &[1, 2]),
        ([1, 15, 16], [0.0, 7.0, 7.5], 1.5, &[1, 2]),
        ([12, 14, 14], [5.5, 6.5, 6.5], 1.3, &[]),
        ([17, 15, 15], [5.7, 8.2, 7.0], 1.3, &[]),
        ([12, 14, 15], [6.0, 7.0, 7.0], 1.3, &[0, 1, 2]),
        ([13, 14, 14], [6.0, 7.0, 7.0], 1.3, &[1, 2]),
        ([12, 13, 13], [6.0, 6.0, 6.0], 1.3, &[0]),
    ] {
        let size = [if shape[0] > 1 { 21 } else { 1 }, 21, 21];
        let middle = size.map(|side| (side / 2) as f64);
        let ideal = spot(size, middle, deviation);
        let psf = in_fft_order(&spot(shape, centre, deviation), rolled);
        let [found, expected] = [&psf, &ideal].map(|psf| sharpen(&ideal, psf, &with(|_| ())));
        let moved = (0..3).map(|axis| (centroid(&found)[axis] - middle[axis]).abs());
        assert!(moved.fold(0.0, f64::max) < 0.02, "{centre:?}: {:?}", centroid(&found));
        assert!(worst(&found, &expected) < 0.03 * peak(&expected), "{centre:?}");
    }
}

#[test]
fn a_psf_of_several_lobes_keeps_the_middle_of_its_array() {
    let pair = |shape, [z, y, x]: [f64; 3], [dy, dx]: [f64; 2], weight: f64| {
        spot(shape, [z, y - dy, x - dx], 1.5) + weight * spot(shape, [z, y + dy, x + dx], 1.5)
    };
    let ring = |[planes, rows, columns]: [usize; 3], [_, y, x]: [f64; 3]| {
        Array3::from_shape_fn((planes, rows, columns), |(_, i, j)| {
            let (i, j) = (i as f64 - y, j as f64 - x);
            (1.0 + 0.04 * j) * (-(i.hypot(j) - 5.0).powi(2) / 3.0).exp()
        })
    };
    let helix = |shape @ [planes, rows, columns]: [usize; 3], [z, y, x]: [f64; 3]| {
        let mut psf = Array3::zeros(shape);
        for plane in 0..planes {
            let defocus = plane as f64 - z;
            let (dy, dx) = (0.3 * defocus).sin_cos();
            let lobes = pair([1, rows, columns], [0.0, y, x], [4.0 * dy, 4.0 * dx], 0.7);
            psf.slice_mut(s![plane..=plane, .., ..])
                .assign(&(lobes * (-defocus.powi(2) / 20.0).exp()));
        }
        psf
    };
    type Maker<'a> = &'a dyn Fn([usize; 3], [f64; 3]) -> Array3<f64>;
    let makers: [(usize, Maker); 6] = [
        (1, &|shape, at| pair(shape, at, [0.0, 6.0], 0.75)),
        (1, &|shape, at| pair(shape, at, [0.0, 5.0], 0.2)),
        (1, &|shape, at| pair(shape, at, [3.0, -4.0], 0.5)),
        (1, &|shape, at| pair(shape, at, [0.0, 2.5], 0.8)),
        (1, &ring),
        (9, &helix),
    ];
    for (index, (planes, make)) in makers.into_iter().enumerate() {
        let z = (planes / 2) as f64;
        let odd = make([planes, 33, 33], [z, 16.0, 16.0]);
        let image = &odd + 1e-3;
        let expected = sharpen(&image, &odd, &with(|options| options.psf_as_is = true));
        assert_eq!(sharpen(&image, &odd, &with(|_| ())), expected, "{index}");
        let even = |at: f64| make([planes, 34, 34], [z, at, at]);
        for (form, psf) in
            [even(16.5), even(17.0), in_fft_order(&even(17.0), &[0, 1, 2])].iter().enumerate()
        {
            let found = sharpen(&image, psf, &with(|_| ()));
            assert!(worst(&found, &expected) < 0.02 * peak(&expected), "{index} {form}");
        }
    }
}

/// Counts of photons, by Knuth's product.
fn photons(light: &Array3<f64>, seed: u64) -> Array3<f64> {
    let mut random = fastrand::Rng::with_seed(seed);
    light.mapv(|mean| {
        let (mut count, mut left) = (0.0, mean + random.f64().ln());
        while left > 0.0 {
            count += 1.0;
            left += random.f64().ln();
        }
        count
    })
}

#[test]
fn noise_is_no_lobe_and_hides_none() {
    let (shape, middle) = ([1, 41, 41], [0.0, 20.0, 20.0]);
    let pair = spot(shape, [0.0, 20.0, 14.0], 1.6) + 0.75 * spot(shape, [0.0, 20.0, 26.0], 1.6);
    let bead = |deviation| {
        (spot(shape, middle, deviation), spot([1, 40, 40], [0.0, 16.0, 23.0], deviation))
    };
    for ((image, light), level, height) in [
        (bead(3.0), 100.0, 200.0),
        (bead(3.0), 100.0, 100.0),
        (bead(4.0), 0.0, 30.0),
        ((pair.clone(), pair), 100.0, 150.0),
    ] {
        for seed in 0..10 {
            let psf = photons(&(&light * height + level), seed);
            let found = centroid(&sharpen(&image, &psf, &with(|options| options.iterations = 3)));
            assert!((1..3).all(|axis| (found[axis] - 20.0).abs() < 0.6), "{height} {found:?}");
        }
    }
}

#[test]
fn lobes_that_do_not_lie_round_the_middle_are_centred_or_refused() {
    let at = |y, x, deviation| spot([1, 41, 41], [0.0, y, x], deviation);
    let ring = |y, x| at(y, x, 3.0) - at(y, x, 2.0);
    let point = at(20.0, 20.0, 1.5);
    for (image, psf) in [
        (&point, at(14.0, 24.0, 1.5) + 0.2 * at(33.0, 6.0, 1.5)),
        (&point, at(18.0, 19.0, 1.5) + 0.2 * at(5.0, 35.0, 1.5)),
        (&ring(20.0, 20.0), ring(10.0, 28.0)),
        (&ring(20.0, 20.0), ring(18.0, 22.0)),
    ] {
        let found = centroid(&sharpen(image, &psf, &with(|_| ())));
        assert!((1..3).all(|axis| (found[axis] - 20.0).abs() < 0.1), "{found:?}");
    }
    let two_beads = [Raster::new(at(14.0, 24.0, 1.5) + 0.9 * at(33.0, 6.0, 1.5))];
    let refusal = deconvolve(&Raster::new(point), &two_beads, &with(|_| ()), &on(Backend::Cpu));
    assert!(refusal.unwrap_err().to_string().contains("crop it to one bead"));
}

#[test]
fn hot_pixels_are_no_part_of_a_bead() {
    for planes in [1, 7] {
        let z = (planes / 2) as f64;
        let image = 1e3 * spot([planes, 31, 31], [z, 15.0, 15.0], 1.5) + 50.0;
        let bead = photons(&(500.0 * spot([planes, 32, 32], [z, 12.0, 19.0], 1.5) + 100.0), 1);
        let expected = sharpen(&image, &bead, &with(|_| ()));
        for value in [1200.0, 65535.0] {
            let mut hot = bead.clone();
            hot.slice_mut(s![.., 25, 5..7]).fill(value);
            hot[(0, 31, 0)] = value;
            let found = sharpen(&image, &hot, &with(|_| ()));
            assert!(worst(&found, &expected) < 0.01 * peak(&expected), "{planes} {value}");
        }
    }
    let narrow = photons(&(2e4 * spot([1, 21, 21], [0.0, 8.0, 12.0], 0.45) + 100.0), 1);
    let notes = run(&counts([1, 9, 9]), &[&narrow], &with(|_| ()), &on(Backend::Cpu)).report.notes;
    assert!(notes[0].contains("at [8, 12]") && !notes[0].contains("hot"), "{notes:?}");
}

#[test]
fn a_lopsided_psf_stays_where_its_maker_centred_it() {
    let (_, image) = scene((30, 30), &gaussian(9, 1.5));
    // Its centroid lies two samples past its peak.
    let comet = |peak: f64| {
        Array2::from_shape_fn((31, 31), |(i, j)| {
            let (down, across) = ((i as f64 - 15.0) / 1.5, j as f64 - peak);
            let across = across / if across < 0.0 { 1.0 } else { 3.507 };
            (-(down * down + across * across) / 2.0).exp()
        })
    };
    for psf in [comet(15.0), comet(13.0)] {
        let as_is = sharpen(&image, &psf, &with(|options| options.psf_as_is = true));
        assert_eq!(sharpen(&image, &psf, &with(|_| ())), as_is);
    }
}

fn counts(shape: [usize; 3]) -> Array3<f64> {
    let mut random = fastrand::Rng::with_seed(8);
    Array3::from_shape_simple_fn(shape, || f64::from(random.u8(40..=60)))
}

fn backends() -> [Execution<'static>; 3] {
    [on(Backend::Reference), on(Backend::Cpu), gpus()[0]]
}

#[test]
fn hot_samples_count_as_unmeasured_and_keep_their_values() {
    let marker = f64::from(u32::MAX);
    for planes in [1, 5] {
        let psf = spot([planes, 7, 7], [(planes / 2) as f64, 3.0, 3.0], 1.2);
        for (places, value) in [
            (vec![s![0..1, 5..6, 5..6]], marker),
            (vec![s![0..1, 0..1, 0..1], s![-1.., 19..21, 19..21], s![0..1, 30..31, 8..9]], 1e30),
            (vec![s![.., .., 20..21], s![.., 11..12, ..]], 1e8),
            (vec![s![.., 14..26, ..]], marker),
            (vec![s![0..1, 0..1, 0..1], s![.., 19..21, 19..21], s![0..1, 39..40, 8..9]], 65535.0),
            (vec![s![.., .., 20..21]], 1e6),
        ] {
            let [image, gapped] = [value, f64::NAN].map(|value| {
                let mut image = counts([planes, 40, 40]);
                places.iter().for_each(|place| image.slice_mut(place).fill(value));
                image
            });
            for (execution, tile) in backends().iter().zip([None, Some(20), None]) {
                let options = with(|options| (options.iterations, options.tile) = (4, tile));
                let mut expected = values::<Ix3>(run(&gapped, &[&psf], &options, execution).raster);
                places
                    .iter()
                    .for_each(|place| expected.slice_mut(place).fill(f64::from(value as f32)));
                let Outcome { raster, report, .. } = run(&image, &[&psf], &options, execution);
                assert_eq!(values(raster), expected, "{planes} {value} {execution:?}");
                let count = gapped.iter().filter(|sample| sample.is_nan()).count();
                assert!(
                    report.warnings[0].starts_with(&format!("{count} sample(s) are too bright"))
                );
            }
        }
    }
}

#[test]
fn photons_and_stars_are_never_hot() {
    let shape = [1, 40, 40];
    let stars = |deviation| {
        let places = [[0.0, 9.0, 9.0], [0.0, 20.5, 30.5], [0.0, 30.3, 10.5], [0.0, -1.5, 25.0]];
        let light = places.map(|place| 6e4 * spot(shape, place, deviation));
        photons(&light.iter().fold(Array3::from_elem(shape, 3.0), |all, star| all + star), 2)
    };
    for (image, deviation) in [
        (photons(&Array3::from_elem(shape, 0.05), 1) * 4000.0, 1.5),
        (stars(0.3), 0.3),
        (stars(0.5), 0.5),
        (stars(0.6), 0.6),
        (stars(0.6), 2.0),
        (stars(1.5), 1.5),
    ] {
        let psf = spot([1, 13, 13], [0.0, 6.0, 6.0], deviation);
        let report = run(&image, &[&psf], &with(|_| ()), &on(Backend::Cpu)).report;
        assert!(report.warnings.is_empty(), "{deviation} {:?}", report.warnings);
    }
}

/// The largest error at any sample, as a share of that sample and the background of 50.
fn worst_share(found: &Array3<f64>, expected: &Array3<f64>) -> f64 {
    worst(&((found - expected) / (expected + 50.0)), &Array3::zeros(found.dim()))
}

#[test]
fn stars_a_billion_times_their_background_give_the_direct_sums() {
    let disc = spot([1, 7, 7], [0.0, 3.0, 3.0], 2.0).mapv(|tap| f64::from(tap > 0.3));
    let lopsided = spot([3, 5, 7], [1.2, 2.0, 2.6], 1.1);
    for (psf, planes) in [(spot([1, 7, 7], [0.0, 3.0, 3.0], 1.2), 1), (disc, 1), (lopsided, 4)] {
        let (mut image, (depth, rows, columns)) = (counts([planes, 30, 33]), psf.dim());
        image.slice_mut(s![..depth, 4..4 + rows, 6..6 + columns]).scaled_add(5e10, &psf);
        image.slice_mut(s![..depth, 20..20 + rows, 20..20 + columns]).scaled_add(1e7, &psf);
        // One lies beyond the image, and only its rim shows.
        if planes > 1 {
            image
                .slice_mut(s![..depth, 2..2 + rows, 32..])
                .scaled_add(1e10, &psf.slice(s![.., .., ..1]));
        }
        for (edges, accelerate) in EDGES.into_iter().zip([false, false, true]) {
            let options = with(|options| {
                (options.iterations, options.psf_as_is) = (5, true);
                (options.edges, options.accelerate) = (edges, accelerate);
            });
            let expected = by_direct_sums(&image, &psf, &options);
            for execution in backends() {
                let found = values(run(&image, &[&psf], &options, &execution).raster);
                assert!(worst_share(&found, &expected) < 1e-3, "{planes} {edges} {execution:?}");
            }
        }
    }
}

#[test]
fn no_brightness_harms_what_lies_beyond_its_reach_whatever_the_tiles() {
    let psf = spot([1, 7, 7], [0.0, 3.0, 3.0], 1.2);
    let dim = counts([1, 60, 90]);
    let expected = sharpen(&dim, &psf, &with(|_| ()));
    let [mut star, mut block] = [dim.clone(), dim];
    block.slice_mut(s![.., 20..40, 10..34]).fill(9.97e36);
    star.slice_mut(s![.., 26..33, 27..34]).scaled_add(1e10, &psf);
    let blinding = star.mapv(|sample| if sample > 100.0 { sample * 1e15 } else { sample });
    for image in [star, blinding, block] {
        let whole = sharpen(&image, &psf, &with(|_| ()));
        let [far, of_dim] = [&whole, &expected].map(|all| all.slice(s![.., .., 55..]).to_owned());
        assert!(worst(&far, &of_dim) < 0.05);
        assert!((whole.sum() / image.sum() - 1.0).abs() < 0.01);
        let [one, three] = [1, 3].map(|threads| {
            let mut execution = on(Backend::Cpu);
            execution.threads = Some(threads);
            values(
                run(&image, &[&psf], &with(|options| options.tile = Some(30)), &execution).raster,
            )
        });
        assert_eq!(one, three);
        assert!(worst_share(&one, &whole) < 0.01, "{}", worst_share(&one, &whole));
    }
}

#[test]
fn a_psf_that_leaves_an_edge_dark_gives_what_the_reference_does() {
    let psf = spot([1, 21, 21], [0.0, 3.0, 4.0], 1.0);
    let options = with(|options| {
        (options.iterations, options.psf_as_is, options.edges) = (5, true, Edges::Zero);
    });
    let [expected, found, on_gpu] = backends()
        .map(|execution| values(run(&counts([1, 30, 30]), &[&psf], &options, &execution).raster));
    assert!(worst_share(&found, &expected) < 1e-4 && worst_share(&on_gpu, &expected) < 1e-4);
}

/// Beads, and a PSF that is deep, lopsided and as wide as a tile.
fn deep_scene(shape: (usize, usize, usize)) -> (Array3<f64>, Array3<f64>) {
    let mut random = fastrand::Rng::with_seed(8);
    let image = Array3::from_shape_simple_fn(shape, || 100.0 + 400.0 * random.f64().powi(6));
    let psf = Array3::from_shape_fn((8, 7, 6), |(z, y, x)| {
        1.0 / (1.0 + (z.abs_diff(3) + 2 * y.abs_diff(3) + x.abs_diff(2) + z / 6) as f64).powi(2)
    });
    (image, psf)
}

/// With the least memory at which the job is not refused, and `spare` bytes more.
fn in_least_memory(
    (image, psf): &(Array3<f64>, Array3<f64>),
    options: &DeconvolveOptions,
    execution: &Execution,
    spare: u64,
) -> Outcome {
    let (image, psfs) = (Raster::new(image.view()), [Raster::new(psf.view())]);
    let within = |memory: u64| {
        let mut options = options.clone();
        options.memory = Some(memory);
        deconvolve(&image, &psfs, &options, execution)
    };
    let refusal = within(1).unwrap_err().to_string();
    let least: u64 =
        refusal.split_once("needs ").unwrap().1.split(' ').next().unwrap().parse().unwrap();
    within((least << 20) + spare).unwrap()
}

#[test]
fn tiles_that_exchange_after_each_iteration_give_the_result_of_one_piece() {
    let mut scene = deep_scene((40, 30, 34));
    scene.0[(20, 15, 17)] = f64::NAN;
    for (edges, accelerate) in [(Edges::Masked, true), (Edges::Zero, false)] {
        let mut options = with(|options| {
            (options.iterations, options.psf_as_is) = (4, true);
            (options.edges, options.accelerate) = (edges, accelerate);
        });
        let whole = sharpen(&scene.0, &scene.1, &options);
        (options.exchange, options.tile) = (Some(1), Some(17));
        for execution in [on(Backend::Reference), on(Backend::Cpu)].into_iter().chain(gpus().pop())
        {
            let tiled = in_least_memory(&scene, &options, &execution, 0);
            assert!(
                execution.backend != Backend::Reference || tiled.report.details["depth_guard"] == 4
            );
            assert!(
                worst(&values(tiled.raster), &whole) < 2e-5 * peak(&whole),
                "{edges} {execution:?}"
            );
        }
    }
}

#[test]
fn tiles_in_depth_have_no_seams() {
    let scene = deep_scene((400, 24, 24));
    let cases =
        EDGES.map(|edges| (edges, 0)).into_iter().chain([(Edges::Masked, 1), (Edges::Masked, 3)]);
    for (edges, exchange) in cases {
        let mut options = with(|options| {
            (options.iterations, options.psf_as_is, options.edges) = (10, true, edges);
        });
        let whole = sharpen(&scene.0, &scene.1, &options);
        (options.exchange, options.tile) = (Some(exchange), Some(24));
        let tiled = in_least_memory(&scene, &options, &on(Backend::Cpu), 1 << 20);
        assert!(tiled.report.details["tile_planes"].as_u64() < Some(400));
        let allowed = if exchange == 1 { 2e-4 } else { 0.01 } * whole.mean().unwrap();
        assert!(worst(&values(tiled.raster), &whole) < allowed, "{edges} {exchange}");
    }
}

#[test]
fn auto_iterations_are_nearly_the_best_whatever_the_tiles_and_the_backend() {
    let psf = gaussian(15, 2.0);
    let (truth, image) = scene((128, 128), &psf);
    for accelerate in [false, true] {
        let with_count =
            |count| with(|options| (options.iterations, options.accelerate) = (count, accelerate));
        let errors = (0..16).map(|step| 1.4_f64.powi(step) as usize);
        let errors = errors.map(|count| error(&sharpen(&image, &psf, &with_count(count)), &truth));
        let mut options = with_count(DeconvolveOptions::AUTO_ITERATIONS);
        let auto = run(&image, &[&psf], &options, &on(Backend::Cpu));
        assert!(error(&values(auto.raster), &truth) < 1.1 * errors.fold(f64::INFINITY, f64::min));
        options.tile = Some(64);
        let tiled = run(&image, &[&psf], &options, &optimised()[1]);
        assert_eq!(tiled.report.details["iterations"], auto.report.details["iterations"]);
    }
}
