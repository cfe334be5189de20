//! GDAL's items: the names of bands, and what else a file says in words.

use std::collections::BTreeMap;

use super::{Bands, Metadata, Stack};

pub(crate) const DESCRIPTION: &str = "DESCRIPTION";
pub(crate) const UNIT: &str = "UNITTYPE";
pub(crate) const COLOUR: &str = "COLORINTERP";

/// For an attribute or an element of XML. The result is ASCII.
pub fn xml_text(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for letter in text.chars() {
        match letter {
            '&' => escaped += "&amp;",
            '<' => escaped += "&lt;",
            '>' => escaped += "&gt;",
            '"' => escaped += "&quot;",
            // GDAL skips the spaces that an element starts with.
            ' ' if escaped.is_empty() => escaped += "&#32;",
            ' '..='~' if letter != '\'' => escaped.push(letter),
            _ if is_xml(letter) => escaped += &format!("&#{};", u32::from(letter)),
            _ => escaped.push(' '),
        }
    }
    escaped
}

/// Whether XML 1.0 allows it, even escaped.
pub(crate) fn is_xml(letter: char) -> bool {
    matches!(letter, '\t' | '\n' | '\r' | ' '..='\u{fffd}' | '\u{10000}'..)
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Item {
    pub name: String,
    /// `None` for one about the whole file.
    pub band: Option<usize>,
    /// The group that it is in, such as `IMAGERY`; empty for most.
    pub domain: String,
    /// It is a band's [`DESCRIPTION`], [`UNIT`] or [`COLOUR`], which GDAL keeps apart from the rest.
    pub is_property: bool,
    pub text: String,
}

impl Item {
    pub fn new(name: &str, band: Option<usize>, text: &str) -> Self {
        let is_property = band.is_some() && [DESCRIPTION, UNIT, COLOUR].contains(&name);
        Self { name: name.into(), band, domain: String::new(), is_property, text: text.into() }
    }

    /// Whether the domain holds one document of XML or JSON, not names and values.
    pub fn is_document(&self) -> bool {
        self.domain.starts_with("xml:") || self.domain.starts_with("json:")
    }

    fn has_word(&self, words: &str) -> bool {
        // `validRange` is two words, and `NoData` is one as well as two.
        let mut spaced = String::new();
        for letter in self.name.chars() {
            if letter.is_ascii_uppercase()
                && spaced.ends_with(|last: char| last.is_ascii_lowercase())
            {
                spaced.push(' ');
            }
            spaced.push(letter);
        }
        let is_gap = |letter: char| !letter.is_ascii_alphanumeric();
        self.name.split(is_gap).chain(spaced.split(is_gap)).any(|word| is_among(word, words))
    }

    /// Of netCDF's `variable#attribute`, the attribute counts.
    fn is_named(&self, names: &str) -> bool {
        is_among(self.name.rsplit('#').next().unwrap_or_default(), names)
    }

    /// Whether it says what the samples are, or how to turn them into a quantity.
    fn is_about_values(&self) -> bool {
        const WORDS: &str = "scale scaling scalefactor offset addoffset gain gains bias mult add \
            unit units unittype min max minimum maximum mean median stddev nodata nodatavalue fill fillvalue \
            missing valid saturated saturation quantification quantize calibration calibrated flag";
        const UNLESS: &str = "wavelength wavelengths bandwidth fwhm angle zenith azimuth incidence \
            heading time date orbit baseline lat latitude lon longitude x y cloud doppler";
        // Readers infer Sentinel-2's offset from its processing baseline.
        const NAMES: &str = "data_type datatype file_type product_type layer_type processing_baseline \
            representationtype long_name standard_name actual_range _unsigned nbits pixeltype \
            tifftag_minsamplevalue tifftag_maxsamplevalue tifftag_software ovr_resampling_alg";
        self.has_word("statistics histogram")
            || self.is_named(NAMES)
            || (self.has_word(WORDS) && !self.has_word(UNLESS))
    }

    /// Whether it counts pixels, or gives their size or place.
    fn is_about_pixels(&self) -> bool {
        const WORDS: &str = "ncols nrows rows cols columns lines samples width length looks alooks \
            rlooks multilook pix pixel pixels spacing resolution gsd step posting geotransform";
        const NAMES: &str = "x_first y_first ref_x ref_y xmin xmax ymin ymax range_n azimuth_n \
            near_range_metres starting_range";
        self.domain.eq_ignore_ascii_case("GEOLOCATION")
            || (self.has_word(WORDS) && !self.has_word("wave"))
            || self.is_named(NAMES)
    }

    /// A file of one band often says these of the whole file.
    fn is_about_a_band(&self) -> bool {
        const WORDS: &str = "band bands bandname bandwidth wavelength wavelengths fwhm irradiance \
            description";
        self.band.is_some() || self.has_word(WORDS)
    }
}

fn is_among(word: &str, words: &str) -> bool {
    words.split(' ').any(|known| known.eq_ignore_ascii_case(word))
}

/// In an order of their own, so that the order in a file does not matter.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Items(BTreeMap<Key, Item>);

/// The band, the domain, whether it is a property, and the name in upper case.
type Key = (Option<usize>, String, bool, String);

impl Items {
    /// Replaces any of that name. Leaves out what GDAL says about the layout of one file.
    pub fn insert(&mut self, item: Item) {
        const DOMAINS: &str = "IMAGE_STRUCTURE SUBDATASETS DERIVED_SUBDATASETS ENVI ROI_PAC ISCE \
            TILING_SCHEME xml:ESRI";
        if !is_among(&item.domain, DOMAINS) && !item.is_named("area_or_point") {
            let name = item.name.to_ascii_uppercase();
            self.0.insert((item.band, item.domain.clone(), item.is_property, name), item);
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = &Item> {
        self.0.values()
    }

    /// The items of one band, or of the file, domain by domain.
    pub fn of(&self, band: Option<usize>) -> impl Iterator<Item = &Item> {
        let from = self.0.range((band, String::new(), false, String::new())..);
        from.map(|(_, item)| item).take_while(move |item| item.band == band)
    }

    /// The items of the file, with those of one band renumbered as the first band's.
    pub fn of_band(&self, band: usize) -> Self {
        let mut own = Self::default();
        for item in self.of(None).chain(self.of(Some(band))) {
            own.insert(Item { band: item.band.map(|_| 0), ..item.clone() });
        }
        own
    }

    pub fn remove(&mut self, name: &str) {
        self.0.retain(|_, item| !item.name.eq_ignore_ascii_case(name));
    }

    pub fn forget_values(&mut self) {
        self.0.retain(|_, item| !item.is_about_values());
    }

    pub fn forget_pixels(&mut self) {
        self.0.retain(|_, item| !item.is_about_pixels());
    }

    /// What else is said of an only band, such as its date, holds for a result from it.
    pub fn forget_bands(&mut self, had_several: bool) {
        self.0.retain(|_, item| item.band.is_none() || !(had_several || item.is_property));
    }
}

#[doc(hidden)]
impl Metadata {
    /// Each item's name, its band if it has one, and its text. A band's name is its `DESCRIPTION`,
    /// and its unit is its `UNITTYPE`.
    pub fn items(&self) -> Vec<(String, Option<usize>, String)> {
        let (properties, others): (Vec<_>, Vec<_>) =
            self.items.iter().partition(|item| item.is_property);
        let all = properties.into_iter().chain(others).filter(|item| !item.is_document());
        all.map(|item| (item.name.clone(), item.band, item.text.trim().into())).collect()
    }

    /// The text of an item about a band, or about the file. Its name matches in any letter case.
    pub fn item(&self, name: &str, band: Option<usize>) -> Option<&str> {
        let named = self.items.of(band).filter(|item| item.name.eq_ignore_ascii_case(name));
        named.min_by_key(|item| !item.is_property).map(|item| item.text.as_str())
    }

    /// Adds an item about a band or about the file, or replaces it.
    pub fn set_item(&mut self, name: &str, band: Option<usize>, text: &str) {
        self.items.insert(Item::new(name, band, text));
    }

    /// Adds an item about the whole file.
    #[must_use]
    pub fn with_item(mut self, name: &str, text: &str) -> Self {
        self.set_item(name, None, text);
        self
    }

    /// Sets the unit of the first band.
    #[must_use]
    pub fn with_unit(mut self, unit: &str) -> Self {
        self.set_item(UNIT, Some(0), unit);
        self
    }

    /// Marks the first band as phase in radians.
    #[must_use]
    pub fn in_radians(self) -> Self {
        self.with_unit("radian")
    }

    /// Metadata for new bands with these names and the same georeferencing.
    #[must_use]
    pub fn for_bands(&self, names: &[String]) -> Self {
        let bands = Bands { colour: false, alpha: None, interleaved: false };
        let mut metadata = Self {
            bands: (names.len() > 1).then_some(bands),
            stack: Stack::default(),
            ..self.for_one_band()
        };
        metadata.items.0.retain(|_, item| !item.is_about_a_band());
        for (band, name) in names.iter().enumerate() {
            metadata.set_item(DESCRIPTION, Some(band), name);
        }
        metadata
    }
}
