//! The error of every job and every algorithm.

use std::ops::RangeInclusive;
use std::path::Path;
use std::{fmt, io};

use serde::{Deserialize, Serialize};

use crate::{Cancelled, Message, Value, message};

/// The error of a job. It prints as one line, with the cause and the remedy.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Error {
    kind: ErrorKind,
    message: Message,
}

/// The kinds of error that a caller may want to tell apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The data or the options are invalid for the job.
    Input,
    /// A file could not be read or written.
    File,
    /// The backend is missing, cannot do the job, or has failed.
    Backend,
    /// The progress callback asked to stop.
    Cancelled,
    /// There is too little memory for the job.
    Memory,
}

impl Error {
    /// Creates an error of the given kind.
    pub fn new(kind: ErrorKind, message: impl Into<Message>) -> Self {
        Self { kind, message: message.into() }
    }

    /// An error of the kind [`ErrorKind::Input`].
    pub fn input(message: impl Into<Message>) -> Self {
        Self::new(ErrorKind::Input, message)
    }

    /// An error of the kind [`ErrorKind::File`].
    pub fn file(message: impl Into<Message>) -> Self {
        Self::new(ErrorKind::File, message)
    }

    /// An error of the kind [`ErrorKind::Backend`].
    pub fn backend(message: impl Into<Message>) -> Self {
        Self::new(ErrorKind::Backend, message)
    }

    /// An error of the kind [`ErrorKind::Memory`].
    pub fn memory(message: impl Into<Message>) -> Self {
        Self::new(ErrorKind::Memory, message)
    }

    /// Converts a failure to write `path`, for use with `map_err`.
    pub fn writing(path: &Path) -> impl Fn(io::Error) -> Self {
        move |fault| {
            Self::file(format!(
                "cannot write {path:?}: {fault}; check the path, its permissions and the disk"
            ))
        }
    }

    /// What kind of error this is.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The cause and the remedy, as a message whose options a front end can write in its own syntax.
    pub fn message(&self) -> &Message {
        &self.message
    }
}

/// Checks that a value of the option `name` is within its range.
///
/// # Errors
/// The value is out of range, or is NaN.
pub fn within<T: PartialOrd + fmt::Display + Into<Value>>(
    name: &str,
    value: T,
    range: RangeInclusive<T>,
) -> Result<(), Error> {
    if range.contains(&value) {
        return Ok(());
    }
    let (min, max) = range.into_inner();
    let setting = Message::setting(name, value);
    Err(Error::input(message!(setting, " is out of range: use {min} to {max}")))
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.message.plain())
    }
}

impl std::error::Error for Error {}

impl From<Cancelled> for Error {
    fn from(_: Cancelled) -> Self {
        Self::new(ErrorKind::Cancelled, "cancelled")
    }
}

impl From<Error> for Message {
    fn from(error: Error) -> Self {
        error.message
    }
}
