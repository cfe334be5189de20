//! What an image says in GDAL's metadata items.

use pellicle_raster::Metadata;

/// A name, the band if it is about one, and the text.
pub(super) struct Items(Vec<(String, Option<usize>, String)>);

impl Items {
    pub fn of(metadata: &Metadata) -> Self {
        Self(metadata.items())
    }

    /// Each band that has the item, and its text.
    fn all(&self, name: &str) -> impl Iterator<Item = (Option<usize>, &str)> {
        let named = self.0.iter().filter(move |item| item.0.eq_ignore_ascii_case(name));
        named.map(|(_, band, text)| (*band, text.as_str()))
    }

    /// Whether the file or any band has it.
    pub fn has(&self, name: &str) -> bool {
        self.all(name).next().is_some()
    }

    /// The text of each of the first `count` bands.
    pub fn of_bands(&self, name: &str, count: usize) -> Vec<Option<&str>> {
        let mut texts = vec![None; count];
        for (band, text) in self.all(name) {
            if let Some(slot) = band.and_then(|band| texts.get_mut(band)) {
                *slot = Some(text).filter(|text| !text.is_empty());
            }
        }
        texts
    }

    /// Of a band, or else of the file, or else of the first band that has it.
    pub fn nearest(&self, name: &str, band: usize) -> Option<&str> {
        let nearest = self.all(name).min_by_key(|&(of, _)| (of != Some(band), of));
        nearest.map(|(_, text)| text)
    }

    /// Whether the item holds `word`, in any case.
    pub fn says(&self, name: &str, word: &str) -> bool {
        let word = word.to_uppercase();
        self.all(name).any(|(_, text)| text.to_uppercase().contains(&word))
    }
}
