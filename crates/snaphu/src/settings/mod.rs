//! The last value of each keyword, and where it was given.

mod arguments;
mod config;
pub mod keywords;

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::fmt::Display;
use std::str::FromStr;

use keywords::Kind;
use pellicle::Error;

/// What a command line and its configuration files say.
///
/// Reading goes on after a fault, so that the outputs are known even then.
#[derive(Debug, Default)]
pub struct Settings {
    values: BTreeMap<&'static str, Setting>,
    /// The first fault.
    pub(crate) fault: Option<String>,
    pub(crate) wants_help: bool,
    /// The configuration files, and the words that were not understood and so may name inputs.
    pub(crate) other_files: Vec<OsString>,
}

#[derive(Clone, Debug)]
pub(crate) struct Setting {
    pub keyword: &'static str,
    pub value: OsString,
    /// A flag, or a file and a line.
    pub place: String,
}

impl Setting {
    /// An error that says where this was given.
    pub fn fault(&self, why: impl Display) -> Error {
        Error::input(format!("{}: {} {:?}: {why}", self.place, self.keyword, self.value))
    }
}

impl Settings {
    fn refuse(&mut self, place: &str, why: impl Display) {
        self.fault.get_or_insert_with(|| format!("{place}: {why}"));
    }

    fn set(&mut self, word: &str, value: &OsStr, place: &str) {
        let Some((keyword, kind)) = keywords::find(word) else {
            self.other_files.push(value.into());
            let remedy = match keywords::find(&word.to_uppercase()) {
                Some(_) => "write it in capitals",
                None => "correct it, or start the line with # to make it a comment",
            };
            return self.refuse(place, format!("there is no keyword {word:?}; {remedy}"));
        };
        if let Err(wanted) = kind.check(&value.to_string_lossy()) {
            return self.refuse(place, format!("{keyword} takes {wanted}, and not {value:?}"));
        }
        // SNAPHU keeps amplitudes and powers in one place, and two files of them are always floats.
        match keyword {
            "AMPFILE" => drop(self.values.remove("PWRFILE")),
            "PWRFILE" => drop(self.values.remove("AMPFILE")),
            "AMPFILE2" | "PWRFILE2" => self.set("AMPFILEFORMAT", "FLOAT_DATA".as_ref(), place),
            _ => {}
        }
        self.values.insert(keyword, Setting { keyword, value: value.into(), place: place.into() });
    }

    pub(crate) fn get(&self, keyword: &str) -> Option<&Setting> {
        debug_assert!(keywords::find(keyword).is_some(), "{keyword} is a keyword");
        self.values.get(keyword)
    }

    pub(crate) fn text(&self, keyword: &str) -> Option<&str> {
        self.get(keyword)?.value.to_str()
    }

    pub(crate) fn is_on(&self, keyword: &str) -> bool {
        self.text(keyword).and_then(keywords::boolean) == Some(true)
    }

    /// Its value if that is from `min` to `max`, or `default` if it was not given.
    pub(crate) fn number<T: FromStr + PartialOrd + Display>(
        &self,
        keyword: &str,
        default: T,
        [min, max]: [T; 2],
    ) -> Result<T, Error> {
        let Some(setting) = self.get(keyword) else { return Ok(default) };
        let value = self.text(keyword).and_then(|text| text.parse().ok());
        value
            .filter(|value| min <= *value && *value <= max)
            .ok_or_else(|| setting.fault(format!("give a value from {min} to {max}")))
    }

    pub(crate) fn files(&self) -> impl Iterator<Item = &Setting> {
        let is_file = |setting: &&Setting| {
            keywords::find(setting.keyword).is_some_and(|(_, kind)| kind == Kind::File)
        };
        self.values.values().filter(is_file)
    }

    /// The settings as a configuration file.
    pub fn to_config(&self) -> String {
        let line = |Setting { keyword, value, .. }: &Setting| match value.to_str() {
            Some(text) if !text.contains(char::is_whitespace) => format!("{keyword:<22}{text}\n"),
            // The grammar has no way to quote it.
            _ => format!("# {keyword:<20}{value:?}\n"),
        };
        self.values.values().map(line).collect()
    }
}
