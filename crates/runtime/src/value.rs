//! The value of an option, whichever front end it came from.

use std::fmt;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

/// The value of an option. Unlike JSON, it holds NaN and paths that are not UTF-8.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[non_exhaustive]
pub enum Value {
    /// The option is not set.
    #[default]
    None,
    /// On or off.
    Bool(bool),
    /// A whole number.
    Integer(i128),
    /// A floating-point number.
    Number(f64),
    /// A name or a word.
    Text(String),
    /// A file or a folder.
    Path(PathBuf),
    /// Several values, such as rows and columns.
    List(Vec<Value>),
}

impl Value {
    /// Returns the value as a number, if it is one.
    pub fn number(&self) -> Option<f64> {
        match *self {
            Self::Integer(whole) => Some(whole as f64),
            Self::Number(number) => Some(number),
            _ => None,
        }
    }

    /// Returns the items of a list. Any other value is returned as a single item.
    pub fn items(&self) -> &[Value] {
        match self {
            Self::List(items) => items,
            other => std::slice::from_ref(other),
        }
    }
}

/// Formats the value as it is typed on a command line: strings have no quotes, and lists have commas.
impl fmt::Display for Value {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::None => out.write_str("none"),
            Self::Bool(value) => value.fmt(out),
            Self::Integer(value) => value.fmt(out),
            Self::Number(value) => value.fmt(out),
            Self::Text(value) => value.fmt(out),
            Self::Path(value) => value.display().fmt(out),
            Self::List(items) => {
                let items: Vec<String> = items.iter().map(Self::to_string).collect();
                out.write_str(&items.join(","))
            }
        }
    }
}

macro_rules! from {
    ($($type:ty => $variant:ident),+) => {$(
        impl From<$type> for Value {
            fn from(value: $type) -> Self {
                Self::$variant(value.into())
            }
        }
    )+};
}

from!(
    bool => Bool, i32 => Integer, u32 => Integer, u64 => Integer, f64 => Number, &str => Text,
    &String => Text, String => Text, &std::path::Path => Path
);

impl From<usize> for Value {
    fn from(value: usize) -> Self {
        Self::Integer(value as i128)
    }
}

impl<T: Into<Value>, const N: usize> From<[T; N]> for Value {
    fn from(items: [T; N]) -> Self {
        Self::List(items.into_iter().map(Into::into).collect())
    }
}
