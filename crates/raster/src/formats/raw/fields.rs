//! The named values of a sidecar, whatever their order.

use std::collections::BTreeMap;
use std::str::FromStr;

use crate::error::Problem;
use crate::metadata::Keys;

/// Names match in any letter case, and with spaces for underscores. Where several spellings are
/// present, as in MintPy's files, the one that is asked for counts.
#[derive(Default)]
pub struct Fields(BTreeMap<String, Vec<(String, String)>>);

/// In lower case, with one underscore between words.
pub fn plain(name: &str) -> String {
    let words: Vec<_> = name.split([' ', '\t', '_']).filter(|word| !word.is_empty()).collect();
    words.join("_").to_ascii_lowercase()
}

impl Fields {
    pub fn add(&mut self, name: &str, value: &str) {
        let field = (name.trim().to_owned(), value.trim().to_owned());
        self.0.entry(plain(name.trim())).or_default().push(field);
    }

    fn values(&self, name: &str) -> Vec<&str> {
        let fields = self.0.get(&plain(name)).map_or(&[][..], Vec::as_slice);
        let has_exact = fields.iter().any(|(spelling, _)| spelling == name);
        let chosen = fields.iter().filter(|(spelling, _)| !has_exact || spelling == name);
        chosen.map(|(_, value)| value.as_str()).collect()
    }

    /// `None` also if it is given twice, with values that differ.
    pub fn text(&self, name: &str) -> Option<&str> {
        self.agreed(name).ok().flatten()
    }

    /// Refuses values that differ.
    pub fn agreed(&self, name: &str) -> Result<Option<&str>, Problem> {
        let values = self.values(name);
        let Some(&smallest) = values.iter().min() else { return Ok(None) };
        match values.iter().find(|value| !agree(smallest, value)) {
            None => Ok(Some(smallest)),
            Some(other) => Err(Problem::BadField(format!(
                "`{name}` is given as both {:?} and {:?}",
                short(smallest),
                short(other)
            ))),
        }
    }

    pub fn optional<T: FromStr>(&self, name: &str) -> Result<Option<T>, Problem> {
        self.agreed(name)?.map(|text| text.parse().map_err(|_| self.invalid(name))).transpose()
    }

    pub fn required<T: FromStr>(&self, name: &str) -> Result<T, Problem> {
        self.optional(name)?.ok_or_else(|| Problem::BadField(format!("`{name}` is missing")))
    }

    pub fn number(&self, name: &str) -> Result<Option<f64>, Problem> {
        match self.optional::<f64>(name)? {
            Some(number) if !number.is_finite() => Err(self.invalid(name)),
            number => Ok(number),
        }
    }

    /// For a byte order given as `l` or `b`, or as a word such as `big-endian`, `MSB` or `ieee-be`.
    pub fn says_big_endian(&self, name: &str) -> Result<Option<bool>, Problem> {
        let Some(text) = self.agreed(name)?.map(str::to_ascii_lowercase) else { return Ok(None) };
        match text.trim_start_matches("ieee-").chars().next() {
            None => Ok(None),
            Some('l') => Ok(Some(false)),
            Some('b' | 'm') => Ok(Some(true)),
            Some(_) => Err(self.invalid(name)),
        }
    }

    pub fn invalid(&self, name: &str) -> Problem {
        let value = short(self.text(name).unwrap_or_default());
        Problem::BadField(format!("`{name}` cannot be {value:?}"))
    }

    /// As the file spells them, the fields whose [`plain`] names are `wanted` and that have one value.
    pub fn keys(&self, wanted: impl Fn(&str) -> bool) -> Keys {
        let mut by_spelling = BTreeMap::<_, Vec<_>>::new();
        for (name, value) in self.0.iter().filter(|(name, _)| wanted(name)).flat_map(|(_, all)| all)
        {
            by_spelling.entry(name).or_default().push(value);
        }
        let agreed = |(name, values): (&String, Vec<&String>)| {
            let smallest = *values.iter().min()?;
            let is_usable = !name.is_empty() && !smallest.is_empty();
            (is_usable && values.iter().all(|value| agree(smallest, value)))
                .then(|| (name.clone(), smallest.clone()))
        };
        by_spelling.into_iter().filter_map(agreed).collect()
    }
}

fn agree(one: &str, other: &str) -> bool {
    one.eq_ignore_ascii_case(other)
        || one.parse::<f64>().is_ok_and(|number| other.parse() == Ok(number))
}

fn short(text: &str) -> String {
    text.chars().take(100).collect()
}
