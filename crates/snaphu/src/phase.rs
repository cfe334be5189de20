//! The input's phase and magnitude, and which pixels are left out.

use std::f64::consts::TAU;

use pellicle::ndarray::ArrayView2;
use pellicle::num_complex::Complex32;
use pellicle::{Error, Raster};

use crate::files::{Layout, magnitudes};
use crate::request::Request;

/// `f32` holds no fraction of a cycle beyond this. In the wrong byte order, 40% of a file's values are.
const MAX_RADIANS: f32 = 1e8;

/// In the wrong byte order, 17% of the values are beyond this.
const MAX_COMPONENT: f32 = 1e25;

enum Samples {
    Complex(Vec<Complex32>),
    Radians(Vec<f32>),
}

pub struct Phase {
    shape: (usize, usize),
    samples: Samples,
    /// If a file gives it apart from complex samples.
    magnitude: Option<Vec<f32>>,
    /// 0 where a pixel is left out, and else 1.
    pub mask: Vec<u8>,
}

impl Phase {
    pub fn read(request: &Request) -> Result<Self, Error> {
        let Request { frame, input, .. } = request;
        let (samples, mut mask): (_, Vec<u8>) = if input.layout == Layout::Complex {
            let samples = input.samples::<Complex32>(frame)?;
            let is_absurd = |z: &&Complex32| z.is_finite() & (z.re.abs() > MAX_COMPONENT);
            if 20 * samples.iter().filter(is_absurd).count() > samples.len() {
                return Err(
                    input.unreadable("many of its values are far too large for an interferogram")
                );
            }
            let is_valid = |z: &Complex32| z.is_finite() & ((z.re != 0.0) | (z.im != 0.0));
            let mask = samples.iter().map(|sample| is_valid(sample).into()).collect();
            (Samples::Complex(samples), mask)
        } else {
            let mut radians = input.band(frame, 1)?;
            let absurd = radians
                .iter()
                .filter(|radians| radians.is_finite() & (radians.abs() > MAX_RADIANS));
            if 10 * absurd.count() > radians.len() {
                return Err(input.unreadable("many of its values are far too large for radians"));
            }
            if !request.only_labels {
                let outliers = radians.iter_mut().filter(|radians| radians.abs() > TAU as f32);
                outliers.for_each(|radians| *radians = f64::from(*radians).rem_euclid(TAU) as f32);
            }
            let mask = radians.iter().map(|radians| radians.is_finite().into()).collect();
            (Samples::Radians(radians), mask)
        };

        let has_two_bands = matches!(input.layout, Layout::AltLine | Layout::AltSample);
        let source = request.magnitude.or(has_two_bands.then_some(*input));
        let magnitude = source.map(|source| source.band(frame, 0)).transpose()?;
        if let Some((source, magnitude)) = source.zip(magnitude.as_ref()) {
            if request.magnitude.is_none() && magnitude.iter().any(|&value| value < 0.0) {
                return Err(
                    source.fault("its first band is negative in places, and so is no magnitude")
                );
            }
            keep_where(&mut mask, magnitude, |value| value.is_finite() & (value != 0.0));
        }
        if let Some(file) = request.mask {
            keep_where(&mut mask, &file.samples::<u8>(frame)?, |byte| byte != 0);
        }
        let ([rows, columns], [kept_rows, kept_columns]) = (&frame.piece, &request.unmasked);
        if kept_rows.len() < frame.rows || kept_columns.len() < frame.columns {
            for (row, mask) in rows.clone().zip(mask.chunks_mut(columns.len())) {
                for (column, valid) in columns.clone().zip(mask) {
                    *valid &= u8::from(kept_rows.contains(&row) && kept_columns.contains(&column));
                }
            }
        }
        Ok(Self { shape: frame.shape(), samples, magnitude, mask })
    }

    /// An image of the phase's shape.
    pub fn image<'a, T>(&self, values: &'a [T]) -> ArrayView2<'a, T> {
        ArrayView2::from_shape(self.shape, values).expect("a value for each pixel")
    }

    pub fn raster(&self) -> Raster<'_> {
        match &self.samples {
            Samples::Complex(samples) => Raster::new(self.image(samples)),
            Samples::Radians(radians) => Raster::new(self.image(radians)),
        }
    }

    /// A pixel's phase as it was read, or 0 if it has none.
    pub fn radians(&self, pixel: usize) -> f64 {
        let radians = match &self.samples {
            Samples::Complex(samples) => {
                f64::from(samples[pixel].im).atan2(samples[pixel].re.into())
            }
            Samples::Radians(radians) => radians[pixel].into(),
        };
        if radians.is_finite() { radians } else { 0.0 }
    }

    /// It is 0 where a pixel is left out, and otherwise 1 if no file gives it.
    pub fn magnitude(&self) -> Vec<f32> {
        let mut values = match (&self.magnitude, &self.samples) {
            (Some(values), _) => values.clone(),
            (None, Samples::Complex(samples)) => magnitudes(samples),
            (None, Samples::Radians(radians)) => vec![1.0; radians.len()],
        };
        for (value, &valid) in values.iter_mut().zip(&self.mask) {
            *value = if valid == 0 { 0.0 } else { *value };
        }
        values
    }
}

pub fn keep_where<T: Copy>(mask: &mut [u8], values: &[T], is_valid: impl Fn(T) -> bool) {
    mask.iter_mut().zip(values).for_each(|(valid, &value)| *valid &= u8::from(is_valid(value)));
}
