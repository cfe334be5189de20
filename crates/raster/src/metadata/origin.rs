//! Which program's files a raster came from, so that a result can go back to that program.

use std::collections::BTreeMap;

/// Names and values, as a sidecar spells them.
pub(crate) type Keys = BTreeMap<String, String>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Sidecar {
    Envi,
    Isce,
    RoiPac,
    Vrt,
}

/// The default stands for any other file, and for an ENVI header that says nothing more.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Origin {
    /// The kinds that the input had, each with its keys that are about neither the samples nor
    /// the grid.
    pub sidecars: BTreeMap<Sidecar, Keys>,
    /// ENVI's lists with an entry for each band, such as their wavelengths.
    pub band_keys: Keys,
    /// The input was GAMMA's, and this tells whether it was big-endian.
    pub gamma: Option<bool>,
    /// The input was NIfTI, and this is its header.
    pub nifti: Option<crate::formats::nifti::Header>,
}

/// These names are in lower case, without underscores or spaces.
const RANGE_STEPS: [&str; 2] = ["rangepixelsize", "rangepixelspacing"];
const NEAR_RANGES: [&str; 2] = ["startingrange", "nearrangeslc"];
const PER_COLUMN: [&str; 3] = ["rlooks", "rangelooks", "ncorrlooks"];
const PER_ROW: [&str; 7] = [
    "alooks",
    "azimuthlooks",
    "ncorrlooks",
    "azimuthpixelsize",
    "azimuthpixelspacing",
    "deltalineutc",
    "azimuthlinetime",
];
/// A name with one of these in it may count pixels, or be about the image's edge or centre.
const OF_THE_FRAME: [&str; 22] = [
    "pix", "look", "lks", "line", "samp", "range", "rng", "azimuth", "spacing", "start", "first",
    "last", "end", "cent", "ref", "subset", "min", "max", "dopp", "corner", "post", "offset",
];

impl super::Metadata {
    pub(crate) fn roi_pac_keys(&self) -> Option<&Keys> {
        self.origin.sidecars.get(&Sidecar::RoiPac)
    }

    /// The mean perpendicular baseline of a pair in metres, if a sidecar of ROI_PAC's gives it.
    #[doc(hidden)]
    pub fn perpendicular_baseline(&self) -> Option<f64> {
        let at = |name: &str| self.roi_pac_keys()?.get(name)?.parse::<f64>().ok();
        Some(f64::midpoint(at("P_BASELINE_TOP_HDR")?, at("P_BASELINE_BOTTOM_HDR")?))
    }
}

impl Origin {
    /// Makes (`row`, `column`) the new pixel (0, 0).
    pub fn move_origin(&mut self, row: f64, column: f64) {
        if [row, column] != [0.0; 2] {
            self.resample(column, 1.0, 1.0);
        }
    }

    /// Makes each `rows` x `columns` pixels one.
    pub fn coarsen(&mut self, rows: f64, columns: f64) {
        if [rows, columns] != [1.0; 2] {
            self.resample((columns - 1.0) / 2.0, rows, columns);
        }
    }

    pub fn forget_bands(&mut self) {
        self.band_keys.clear();
    }

    /// The first new pixel has its centre on the old `column`.
    fn resample(&mut self, column: f64, rows: f64, columns: f64) {
        self.nifti = None;
        let squeezed = |name: &str| name.replace(['_', ' '], "").to_ascii_lowercase();
        for keys in self.sidecars.values_mut() {
            let range_step = keys.iter().find(|(name, _)| RANGE_STEPS.contains(&&*squeezed(name)));
            let range_step = range_step.and_then(|(_, value)| value.parse::<f64>().ok());
            keys.retain(|name, value| {
                let name = squeezed(name);
                let is_across = PER_COLUMN.contains(&&*name) || RANGE_STEPS.contains(&&*name);
                let is_down = PER_ROW.contains(&&*name);
                let old = value.parse::<f64>().ok();
                let new = if NEAR_RANGES.contains(&&*name) {
                    old.zip(range_step).map(|(range, step)| range + column * step)
                } else if is_across || is_down {
                    let across = if is_across { columns } else { 1.0 };
                    old.map(|old| old * across * if is_down { rows } else { 1.0 })
                } else {
                    let is_of_frame = OF_THE_FRAME.iter().any(|word| name.contains(word));
                    return !is_of_frame || name.contains("baseline") || name.ends_with("date");
                };
                new.map(|new| *value = new.to_string()).is_some()
            });
        }
    }
}
