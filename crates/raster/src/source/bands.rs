//! One band of a source, and complex samples that are stored as two bands.

use std::path::Path;

use super::{Source, Store};
use crate::Dtype;
use crate::error::{Error, Problem};

/// Parts `FILE:BAND`, unless a file has that very name.
pub fn split_band(path: &Path) -> (&Path, Option<&str>) {
    let parts = path.to_str().and_then(|text| text.rsplit_once(':'));
    match parts.filter(|(file, _)| !path.exists() && Path::new(file).is_file()) {
        Some((file, band)) => (Path::new(file), Some(band)),
        None => (path, None),
    }
}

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

    /// One plane, by its band's name or by its number from 1.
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
        let [[real, imaginary]] = self.quadrature_pairs()[..] else { return self };
        let (shape, metadata) = (self.shape[1..].to_vec(), self.metadata.of_band(real));
        self.derive(Dtype::Complex64, shape, metadata, |inner| {
            Store::Quadrature(inner, [real, imaginary])
        })
    }

    /// The real and the imaginary band of each complex image that the bands' names show.
    pub fn quadrature_pairs(&self) -> Vec<[usize; 2]> {
        const PREFIXES: [[&str; 2]; 4] =
            [["i", "q"], ["re", "im"], ["real", "imag"], ["real", "imaginary"]];
        if self.dtype.is_complex() {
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
