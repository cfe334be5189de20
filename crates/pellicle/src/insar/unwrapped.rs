//! The steps after unwrapping: noise, the reference point and displacement.

use std::cmp::Reverse;
use std::f64::consts::PI;

use ndarray::{Array2, ArrayBase, ArrayD, Ix2, IxDyn, RawData, Zip};
use pellicle_interfero::insar::{Noise, NoiseInputs, Speckle};
use pellicle_job::Reporting;
use pellicle_runtime::{Message, message};
use rayon::prelude::*;

use super::InsarOptions;
use crate::unwrap::Unwrapped;
use crate::{Error, Raster, Report, Samples};

pub struct Phase {
    /// The phase, relative to the reference point.
    pub radians: Array2<f32>,
    /// The component labels. They are 0 in noise, which the filter may have made to look coherent.
    pub labels: Array2<u32>,
    /// The displacement, which is NaN in noise.
    pub displacement: Option<Array2<f32>>,
}

impl Phase {
    pub fn of(
        result: Unwrapped,
        noise: &Noise,
        options: &InsarOptions,
        report: &mut Report,
    ) -> Result<Self, Error> {
        report.add_remarks(result.report);
        let labels = result.components.expect("they were asked for").samples;
        let mut labels = plane(ArrayD::<u32>::try_from(labels)?);
        let mut radians = plane(ArrayD::<f32>::try_from(result.raster.samples)?);
        let is_noise = noisy_pixels(noise, &labels);
        unlabel(&mut labels, &is_noise, result.component_count.unwrap_or_default());

        if let Some(point @ (row, column)) = options.reference_point {
            let refuse = |why: &str| {
                Err(Error::input(message!(
                    [reference_point = [row, column]],
                    " {why}: choose another"
                )))
            };
            if radians[point].is_nan() {
                return refuse("is masked or has no data");
            }
            if is_noise[point] {
                return refuse("lies in noise, where the coherence is too low");
            }
            if labels[point] == 0 {
                report.warn("the reference point is in no component, so its phase is not to be trusted: choose another");
            }
            radians -= radians[point];
        }
        let displacement = options.wavelength.map(|wavelength| {
            report.note(convention(options));
            let scale = -wavelength / (4.0 * PI);
            Zip::from(&radians).and(&is_noise).map_collect(|&radians, &is_noise| {
                if is_noise { f32::NAN } else { (f64::from(radians) * scale) as f32 }
            })
        });
        Ok(Self { radians, labels, displacement })
    }
}

fn plane<S: RawData>(array: ArrayBase<S, IxDyn>) -> ArrayBase<S, Ix2> {
    array.into_dimensionality().expect("the chain has one plane")
}

pub fn find_noise<'a>(
    [product, filtered, coherence]: [&'a Raster; 3],
    speckles: [Speckle; 2],
    options: &InsarOptions,
) -> Noise<'a> {
    let (Samples::Complex64(product), Samples::Complex64(filtered), Samples::F32(coherence)) =
        (&product.samples, &filtered.samples, &coherence.samples)
    else {
        unreachable!("the chain's types are fixed")
    };
    let (down, across) = options.looks;
    let independent_looks = |side: usize| {
        let [first, second] =
            speckles.map(|speckle| speckle.independent_looks((side * down, side * across)));
        first.max(second)
    };
    Noise::find(&NoiseInputs {
        product: plane(product.view()),
        filtered: plane(filtered.view()),
        coherence: plane(coherence.view()),
        window: options.window(),
        looks: down * across,
        independent_looks: &independent_looks,
    })
}

fn noisy_pixels(noise: &Noise, labels: &Array2<u32>) -> Array2<bool> {
    let mut is_noise = Array2::from_elem(labels.dim(), false);
    let rows = is_noise.as_slice_mut().expect("standard layout").par_chunks_mut(labels.ncols());
    rows.enumerate().for_each(|(row, is_noise)| {
        let labels = labels.row(row).to_slice().expect("standard layout");
        noise.for_each_in_row(row, labels, |column| is_noise[column] = true);
    });
    is_noise
}

/// Clears the labels in noise, and renumbers the remaining ones of the `count` components by size.
fn unlabel(labels: &mut Array2<u32>, is_noise: &Array2<bool>, count: usize) {
    let mut sizes = vec![0usize; count + 1];
    Zip::from(&mut *labels).and(is_noise).for_each(|label, &is_noise| {
        if is_noise {
            *label = 0;
        }
        sizes[*label as usize] += 1;
    });
    let mut order: Vec<usize> = (1..=count).collect();
    order.sort_by_key(|&label| Reverse(sizes[label]));
    let mut renumbered = vec![0; count + 1];
    order.into_iter().zip(1..).for_each(|(old, new)| renumbered[old] = new);
    labels.mapv_inplace(|label| renumbered[label as usize]);
}

/// The note that says how to read the displacement.
fn convention(options: &InsarOptions) -> Message {
    let unit = match options.unit() {
        Some(unit) => message!("in {unit}"),
        None => message!("in the wavelength's unit (which ", [wavelength_unit], " names)"),
    };
    let offset = match options.reference_point {
        Some(_) => Message::default(),
        None => message!("; with no ", [reference_point], " its offset is arbitrary"),
    };
    message!(
        "displacement is ",
        unit,
        ", along the line of sight, and positive towards the radar",
        offset
    )
}
