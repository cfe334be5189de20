//! One band of a source, and complex samples that are stored as two bands.

use super::{Source, Store};
use crate::Dtype;
use crate::error::{Error, Problem};

impl Source<'_> {
    /// The name of each band of a pixel, or an empty one.
    pub fn band_names(&self) -> Vec<String> {
        let mut names = vec![String::new(); if self.shape.len() == 3 { self.bands() } else { 1 }];
        for (item, band, text) in self.metadata.items() {
            if let Some(name) =
                band.filter(|_| item == "DESCRIPTION").and_then(|band| names.get_mut(band))
            {
                *name = text;
            }
        }
        names
    }

    /// One plane, by its band's name or by its number from 1; or the complex image of the bands `i_NAME` and
    /// `q_NAME`, by that `NAME`.
    ///
    /// # Errors
    /// There is no such band.
    pub fn band(self, wanted: &str) -> Result<Self, Error> {
        let (wanted, names) = (wanted.trim(), self.band_names());
        let by_number =
            wanted.parse::<usize>().ok().filter(|number| (1..=self.planes()).contains(number));
        let by_name =
            names.iter().position(|name| !name.is_empty() && name.eq_ignore_ascii_case(wanted));
        if let Some(plane) = by_number.map(|number| number - 1).or(by_name) {
            return Ok(self.plane(plane));
        }
        if let Some(pair) =
            self.quadrature_names().iter().position(|name| name.eq_ignore_ascii_case(wanted))
        {
            let pair = self.quadrature_pairs()[pair];
            return Ok(self.quadrature(pair));
        }
        let mut choices = format!("a number from 1 to {}", self.planes());
        for name in names.iter().filter(|name| !name.is_empty()).take(20) {
            choices += &format!(", {name:?}");
        }
        Err(self.failed(Problem::NoSuchBand { wanted: wanted.into(), choices }))
    }

    /// One plane, counted from 0.
    #[must_use]
    pub fn plane(self, plane: usize) -> Self {
        let (dtype, shape) = (self.dtype, self.shape[self.shape.len() - 2..].to_vec());
        let metadata = self.metadata.of_band(self.band_of(plane));
        self.derive(dtype, shape, metadata, |inner| Store::Plane(inner, plane))
    }

    /// Complex samples, if just one pair of bands is named as their parts: `i_NAME` and `q_NAME`, as SNAP
    /// has it, or `real` and `imag`. Any other source stays as it is.
    #[must_use]
    pub fn join_quadrature(self) -> Self {
        let [pair] = self.quadrature_pairs()[..] else { return self };
        self.quadrature(pair)
    }

    /// For each complex image that the bands' names show, the name that its two parts share.
    pub fn quadrature_names(&self) -> Vec<String> {
        let names = self.band_names();
        let shared = |[real, _]: [usize; 2]| {
            let rest = names[real].trim_start_matches(char::is_alphabetic);
            rest.trim_start_matches(|letter: char| !letter.is_alphanumeric()).to_owned()
        };
        self.quadrature_pairs().into_iter().map(shared).collect()
    }

    fn quadrature(self, [real, imaginary]: [usize; 2]) -> Self {
        let (shape, metadata) = (self.shape[1..].to_vec(), self.metadata.of_band(real));
        self.derive(Dtype::Complex64, shape, metadata, |inner| {
            Store::Quadrature(inner, [real, imaginary])
        })
    }

    /// The real and the imaginary band of each complex image that the bands' names show.
    fn quadrature_pairs(&self) -> Vec<[usize; 2]> {
        const PREFIXES: [[&str; 2]; 4] =
            [["i", "q"], ["re", "im"], ["real", "imag"], ["real", "imaginary"]];
        if self.dtype.is_complex() || self.shape.len() != 3 {
            return Vec::new();
        }
        let names: Vec<String> = self.band_names().iter().map(|name| name.to_lowercase()).collect();
        let partner = |name: &str, [real, imaginary]: [&str; 2]| {
            let rest =
                name.strip_prefix(real).filter(|rest| !rest.starts_with(char::is_alphanumeric))?;
            names.iter().position(|other| other.strip_prefix(imaginary) == Some(rest))
        };
        let pair = |(band, name): (usize, &String)| {
            Some([band, PREFIXES.into_iter().find_map(|prefixes| partner(name, prefixes))?])
        };
        names.iter().enumerate().filter_map(pair).collect()
    }
}
