//! The options that a user gave.

use std::path::Path;

use super::Setting;
use crate::{Error, Message, Value, message};

/// Values by the names of their options, as a front end has collected them.
#[derive(Clone, Debug, Default)]
pub struct Given(Vec<(String, Value)>);

impl Given {
    /// Sets an option. [`Value::None`] unsets it.
    pub fn insert(&mut self, name: &str, value: impl Into<Value>) {
        self.remove(name);
        let value = value.into();
        if value != Value::None {
            self.0.push((name.into(), value));
        }
    }

    /// Unsets an option, and gives the value that it had.
    pub fn remove(&mut self, name: &str) -> Option<Value> {
        let place = self.0.iter().position(|(own, _)| own == name)?;
        Some(self.0.remove(place).1)
    }

    /// The value of an option.
    pub fn get(&self, name: &str) -> Option<&Value> {
        self.0.iter().find(|(own, _)| own == name).map(|(_, value)| value)
    }

    /// The value of an option that no struct holds.
    ///
    /// # Errors
    /// It is not of that type.
    pub fn value<T: Setting>(&self, name: &str) -> Result<Option<T>, Error> {
        let value = self.get(name).cloned().map(T::from_value).transpose();
        value.map_err(|why| Error::input(message!("cannot use ", Message::option(name), ": ", why)))
    }

    /// The file that an option names.
    pub fn path(&self, name: &str) -> Option<&Path> {
        match self.get(name)? {
            Value::Path(path) => Some(path),
            Value::Text(text) => Some(Path::new(text)),
            _ => None,
        }
    }

    /// The names of the options that are set.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|(name, _)| name.as_str())
    }
}
