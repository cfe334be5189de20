//! Small text files that people write or keep beside their images.

use std::path::Path;

use pellicle_runtime::{Error, Message, message};
use serde::de::DeserializeOwned;

/// One line that names the file.
pub fn fault(path: &Path, why: impl Into<Message>) -> Error {
    Error::file(message!("{path:?}: ", why))
}

/// `other` is said of a folder, or of a file of over `max_bytes`.
pub fn read(path: &Path, max_bytes: u64, other: &str) -> Result<String, Error> {
    let unreadable = |why| fault(path, format!("{why}; check the path"));
    let about = path.metadata().map_err(unreadable)?;
    if !about.is_file() || about.len() > max_bytes {
        return Err(fault(path, other));
    }
    Ok(encoding_rs::UTF_8.decode(&std::fs::read(path).map_err(unreadable)?).0.into_owned())
}

/// `remedy` gets the line at fault, and what is wrong with it.
pub fn toml<T: DeserializeOwned>(
    text: &str,
    remedy: fn(&str, &str) -> &'static str,
) -> Result<T, String> {
    toml::from_str(text).map_err(|error| {
        let before = &text.as_bytes()[..error.span().map_or(0, |span| span.start).min(text.len())];
        let number = before.iter().filter(|&&byte| byte == b'\n').count();
        let line: String =
            text.lines().nth(number).unwrap_or_default().trim().chars().take(80).collect();
        let remedy = match line.contains(['“', '”', '‘', '’']) {
            true => "use straight quotes",
            false => remedy(&line, error.message()),
        };
        format!("line {}, `{line}`: {}; {remedy}", number + 1, error.message().trim())
    })
}
