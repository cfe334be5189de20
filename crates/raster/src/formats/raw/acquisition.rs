//! The dates and the wavelength of a radar image, which cross between all formats.
//!
//! In [`Metadata`] they are the items that PyRate writes to GeoTIFF.

use super::fields::{Fields, plain};
use crate::Metadata;
use crate::metadata::Keys;

const FIRST_DATE: &str = "FIRST_DATE";
const SECOND_DATE: &str = "SECOND_DATE";
const WAVELENGTH: &str = "WAVELENGTH_METRES";
/// ROI_PAC's name for both dates, which MintPy looks for in every format.
const PAIR: &str = "DATE12";
const METRES_PER_SECOND: f64 = 299_792_458.0;

/// `wavelength` is the sidecar's name for it.
pub fn read(fields: &Fields, wavelength: &str, metadata: &mut Metadata) {
    let pair = fields.text(PAIR).and_then(pair);
    let single = |name| fields.text(name).and_then(date);
    let first = single(FIRST_DATE).or(pair.clone().map(|[first, _]| first)).or(single("DATE"));
    let second = single(SECOND_DATE).or(pair.clone().map(|[_, second]| second));
    let positive = |name| {
        let text = fields.text(name)?.split_whitespace().next()?;
        text.parse().ok().filter(|number: &f64| number.is_normal() && *number > 0.0)
    };
    let metres = (positive(wavelength).or(positive(WAVELENGTH)))
        .or(positive("radar_frequency").map(|hertz| METRES_PER_SECOND / hertz));
    for (name, text) in [
        (FIRST_DATE, first),
        (SECOND_DATE, second),
        (PAIR, pair.and(fields.text(PAIR)).map(str::to_owned)),
        (WAVELENGTH, metres.map(|metres| metres.to_string())),
    ] {
        if let Some(text) = text {
            metadata.set_item(name, None, &text);
        }
    }
}

#[doc(hidden)]
impl Metadata {
    /// The date of an image, or the two of a pair, as YYYY-MM-DD.
    pub fn radar_dates(&self) -> Vec<String> {
        let single = |name| self.item(name, None).and_then(date);
        match (single(FIRST_DATE), single(SECOND_DATE), self.item(PAIR, None).and_then(pair)) {
            (Some(first), Some(second), _) => vec![first, second],
            (_, _, Some(both)) => both.into(),
            (first, ..) => first.into_iter().collect(),
        }
    }

    /// The radar's wavelength in metres.
    pub fn radar_wavelength(&self) -> Option<f64> {
        let text = self.item(WAVELENGTH, None).or(self.item("WAVELENGTH", None))?;
        text.trim().parse().ok().filter(|metres| (0.003..=0.75).contains(metres))
    }

    /// Metadata for a result that is of these two dates, as YYYY-MM-DD.
    #[must_use]
    pub fn with_radar_dates(mut self, dates: [&str; 2]) -> Self {
        self.items.remove(PAIR);
        self.with_item(FIRST_DATE, dates[0]).with_item(SECOND_DATE, dates[1])
    }
}

/// Adds those that `keys` lack.
pub fn add_keys(metadata: &Metadata, wavelength: &str, keys: &mut Keys) {
    let item = |name| metadata.item(name, None);
    let dates = [FIRST_DATE, SECOND_DATE].map(|name| item(name).and_then(date));
    let short = |date: &String| date[2..].replace('-', "");
    let both = match &dates {
        [Some(first), Some(second)] => Some(format!("{}-{}", short(first), short(second))),
        _ => None,
    };
    let given = item(PAIR).filter(|text| pair(text).is_some());
    // Alone, WAVELENGTH may be an optical band's, in nanometres.
    let metres = item(WAVELENGTH).or(given.and(item("WAVELENGTH")));
    let [first, second] = dates;
    for (name, text) in [
        (FIRST_DATE, first),
        (SECOND_DATE, second),
        (PAIR, given.map(str::to_owned).or(both)),
        (wavelength, metres.filter(|text| text.parse::<f64>().is_ok()).map(str::to_owned)),
    ] {
        if let Some(text) = text.filter(|_| keys.keys().all(|key| plain(key) != plain(name))) {
            keys.insert(name.into(), text);
        }
    }
}

fn pair(text: &str) -> Option<[String; 2]> {
    let (first, second) = text.split_once(['-', '_'])?;
    Some([date(first)?, date(second)?])
}

/// `2006-06-19`, from that, `060619`, `20060619` or GAMMA's `2006 6 19 8 28 59`.
fn date(text: &str) -> Option<String> {
    let mut numbers = text.split([' ', '\t', '-', 'T']).filter(|word| !word.is_empty());
    let first = numbers.next()?;
    let whole: u32 = first.parse().ok()?;
    let (year, month, day) = match first.len() {
        4 => (whole, numbers.next()?.parse().ok()?, numbers.next()?.parse().ok()?),
        // As in MintPy: the first of these satellites flew in 1991.
        6 if whole >= 900_000 => (1900 + whole / 10_000, whole / 100 % 100, whole % 100),
        6 => (2000 + whole / 10_000, whole / 100 % 100, whole % 100),
        8 => (whole / 10_000, whole / 100 % 100, whole % 100),
        _ => return None,
    };
    ((1..=12).contains(&month) && (1..=31).contains(&day))
        .then(|| format!("{year:04}-{month:02}-{day:02}"))
}
