//! The Verilog against known phases, and against the command's own method.

use std::f64::consts::TAU;

use ndarray::Array2;
use pellicle::unwrap::{Method, UnwrapOptions, unwrap};
use pellicle::{Backend, Raster};
use pellicle_fixed::realtime::{DOUBTFUL_FRAME, DOUBTFUL_PIXEL, unwrapped_of};
use pellicle_hdl::unwrap::Parameters;
use pellicle_runtime::{Progress, with};
use pellicle_sim::Traffic;

use super::scenario::{beats, frame, pixel, word};
use super::{CAMERA, FOUR_STEP, IQ, PLAIN, config, start};
use crate::support::{floats, on};

/// The core's output pixels for each of `frames`.
fn through(core: Parameters, frames: &[Array2<i128>]) -> Vec<Array2<u32>> {
    let sent = beats(&config(core), frames);
    let record = start(core, 1).stream(&sent, frames.len(), Traffic::default(), Progress::none());
    let words: Vec<u32> = record.unwrap().beats.iter().map(word).collect();
    let image = |words: &[u32]| Array2::from_shape_vec(frames[0].dim(), words.into()).unwrap();
    words.chunks(frames[0].len()).map(image).collect()
}

/// NaN is masked.
fn of_truth(core: Parameters, cycles: &Array2<f64>) -> Array2<i128> {
    cycles
        .mapv(|it| if it.is_nan() { pixel(&core, 0.3, 0.0, 0) } else { pixel(&core, it, 0.9, 200) })
}

/// The whole cycles by which every valid pixel of `output` is from the truth.
fn offset(core: Parameters, output: &Array2<u32>, truth: &Array2<f64>) -> f64 {
    let error = output.mapv(|it| f64::from(unwrapped_of(it)) / f64::from(1 << core.bits)) - truth;
    let valid = || error.iter().filter(|error| !error.is_nan());
    let offset = valid().next().unwrap().round();
    assert!(valid().all(|error| (error - offset).abs() < 0.004), "{core:?}: {error:.3}");
    offset
}

fn waves(core: Parameters) -> Array2<f64> {
    Array2::from_shape_fn((core.height, core.width), |(row, column)| {
        3.0 * (row as f64 / 9.0).sin() - 0.3 * column as f64 + (column as f64 / 7.0).cos()
    })
}

#[test]
fn every_kind_of_input_gives_the_true_phase_with_no_flag() {
    for core in [PLAIN, CAMERA, IQ, FOUR_STEP] {
        let output = &through(core, &[of_truth(core, &waves(core))])[0];
        offset(core, output, &waves(core));
        assert!(output.iter().all(|pixel| pixel >> 24 == 0));
    }
}

#[test]
fn the_cpu_gives_the_same_bits_with_a_period_of_256() {
    for (core, seed) in
        [PLAIN, CAMERA].into_iter().flat_map(|core| (0..8).map(move |seed| (core, seed)))
    {
        let checked = config(core);
        let input = frame(&checked, seed);
        let output = &through(core, std::slice::from_ref(&input))[0];
        let pixels = input.mapv(|pixel| checked.phase_and_quality(pixel));
        assert!(output.iter().zip(&pixels).all(|(&output, pixel)| output & 255 == pixel.0));

        let mask = Raster::new(pixels.mapv(|pixel| pixel.1));
        let coherence = Raster::new(pixels.mapv(|pixel| f64::from(pixel.1) / 255.0));
        let options = with!(UnwrapOptions::default(),
            method: Method::Realtime, period: Some(256.0), mask: Some(&mask), coherence: Some(&coherence));
        let phase = Raster::new(pixels.mapv(|pixel| f64::from(pixel.0)));
        let Ok(result) = unwrap(&phase, &options, &on(Backend::Cpu)) else {
            assert!(output.iter().all(|pixel| pixel & DOUBTFUL_PIXEL != 0), "it is not all masked");
            continue;
        };
        for (&output, radians) in output.iter().zip(floats(&result.raster)) {
            assert_eq!(output & DOUBTFUL_FRAME != 0, !result.doubtful.is_empty());
            if radians.is_nan() {
                assert_ne!(output & DOUBTFUL_PIXEL, 0);
            } else {
                assert_eq!(f64::from(unwrapped_of(output)), (radians / TAU * 256.0).round());
            }
        }
    }
}

#[test]
fn video_follows_a_drift_while_objects_and_masks_come_and_go() {
    let truths: Vec<_> = (0..12)
        .map(|time| {
            let mut truth = waves(CAMERA) + 0.37 * time as f64;
            for ((row, column), cycles) in truth.indexed_iter_mut() {
                let distance = (row as f64 - 20.0).hypot(column as f64 - 5.0 * time as f64);
                *cycles += 0.04 * (12.0 - distance).max(0.0);
                if time % 3 == 1 && column < 30 {
                    *cycles = f64::NAN;
                }
            }
            truth
        })
        .collect();
    let frames: Vec<_> = truths.iter().map(|truth| of_truth(CAMERA, truth)).collect();
    let outputs = through(CAMERA, &frames);
    let offsets: Vec<_> =
        outputs.iter().zip(&truths).map(|(it, truth)| offset(CAMERA, it, truth)).collect();
    assert!(offsets.iter().all(|&offset| offset == offsets[0]), "{offsets:?}");
}

#[test]
fn a_long_drift_is_centred_again_and_flagged_before_it_overflows() {
    let truths: Vec<_> = (0..150).map(|time| waves(IQ) + 0.45 * f64::from(time)).collect();
    let outputs = through(IQ, &truths.iter().map(|truth| of_truth(IQ, truth)).collect::<Vec<_>>());
    let offsets: Vec<_> =
        outputs.iter().zip(&truths).map(|(it, truth)| offset(IQ, it, truth)).collect();
    let jumps: Vec<_> = (1..150).filter(|&time| offsets[time] != offsets[time - 1]).collect();
    let flagged: Vec<_> =
        (0..150).filter(|&time| outputs[time][(0, 0)] & DOUBTFUL_FRAME != 0).collect();
    assert_eq!((jumps.len(), &jumps), (1, &flagged));
}

#[test]
fn a_pixel_that_the_output_cannot_hold_is_flagged() {
    // The ramp reaches 70 cycles above its mean, and that drifts by 62.
    let ramp = Array2::from_shape_fn((IQ.height, IQ.width), |(row, _)| 0.47 * row as f64);
    let frames: Vec<_> =
        (0..138).map(|time| of_truth(IQ, &(&ramp + 0.45 * f64::from(time)))).collect();
    let output = through(IQ, &frames).pop().unwrap();
    let cycles = |pixel: u32| f64::from(unwrapped_of(pixel)) / 65536.0;
    let error = output.mapv(cycles) - cycles(output[(0, 0)]) - ramp;
    assert_eq!(output.mapv(|pixel| pixel & DOUBTFUL_PIXEL != 0), error.mapv(|it| it.abs() > 0.01));
    assert!(error[(IQ.height - 1, 0)] < -1.0);
}

#[test]
fn video_keeps_its_offset_through_frames_of_noise_and_of_darkness() {
    let mut random = fastrand::Rng::with_seed(1);
    let truths: Vec<_> = (0..20).map(|time| waves(CAMERA) + 0.48 * f64::from(time)).collect();
    let frames = truths.iter().enumerate().flat_map(|(time, truth)| {
        let blocked = truth.mapv(|_| if time % 4 == 0 { f64::NAN } else { random.f64() });
        [of_truth(CAMERA, truth), of_truth(CAMERA, &blocked)]
    });
    let outputs = through(CAMERA, &frames.collect::<Vec<_>>());
    let lit = outputs.iter().step_by(2).zip(&truths);
    let offsets: Vec<_> = lit.map(|(output, truth)| offset(CAMERA, output, truth)).collect();
    assert!(offsets.iter().all(|&offset| offset == offsets[0]), "{offsets:?}");
}
