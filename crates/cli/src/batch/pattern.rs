//! A path that is filled in for each input.
//!
//! `{dir}` is the input's folder, `{pair}` its dates, and `{name}` its name less its extension. As in the shell,
//! `{name%END}` and
//! `{name#START}` leave a part out, and `{name/OLD/NEW}` replaces one.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use pellicle::network::spelled_dates;

use crate::console::Failure;

pub fn is_pattern(path: &Path) -> bool {
    path.to_str().and_then(next_field).is_some()
}

/// `pattern` for one input.
pub fn expand(pattern: &Path, input: &Path) -> Result<PathBuf, Failure> {
    let Some(mut rest) = pattern.to_str() else { return Ok(pattern.into()) };
    let mut path = OsString::new();
    while let Some((before, field, after)) = next_field(rest) {
        path.push(before);
        path.push(fill(field, input).ok_or_else(|| {
            Failure::Usage(format!(
                "{{{field}}} does not fit the name of {input:?}{}: check the pattern",
                if field == "pair" { ", which has no dates" } else { "" }
            ))
        })?);
        rest = after;
    }
    path.push(rest);
    Ok(path.into())
}

/// The text before the first field, what its braces hold, and the text after it. Other braces are text.
fn next_field(text: &str) -> Option<(&str, &str, &str)> {
    text.match_indices('{').find_map(|(start, _)| {
        let (field, after) = text[start + 1..].split_once('}')?;
        let is_name = field
            .strip_prefix("name")
            .is_some_and(|edit| edit.is_empty() || edit.starts_with(['%', '#', '/']));
        (matches!(field, "dir" | "pair") || is_name).then_some((&text[..start], field, after))
    })
}

/// The name of a file less its extension, of which `.nii.gz` is one.
pub fn stem(path: &Path) -> &OsStr {
    pellicle_raster::nifti_stem(path).map(OsStr::new).or(path.file_stem()).unwrap_or_default()
}

fn fill(field: &str, input: &Path) -> Option<OsString> {
    if field == "pair" {
        return spelled_dates(input).map(Into::into);
    }
    let name = stem(input);
    let Some(edit) = field.strip_prefix("name") else {
        let folder = input.parent().filter(|folder| !folder.as_os_str().is_empty());
        return Some(folder.map_or(OsStr::new("."), Path::as_os_str).into());
    };
    let Some((kind, part)) = edit.split_at_checked(1) else { return Some(name.into()) };
    let name = name.to_str()?;
    Some(match kind {
        "%" => name.strip_suffix(part)?.into(),
        "#" => name.strip_prefix(part)?.into(),
        _ => {
            let (old, new) = part.split_once('/').unwrap_or((part, ""));
            name.contains(old).then(|| name.replacen(old, new, 1))?.into()
        }
    })
}
