//! Configuration files: a keyword and a value on each line.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use super::Settings;

/// SNAPHU's own template, with every keyword and its comment, has 20 kB.
const MAX_BYTES: u64 = 1 << 22;

impl Settings {
    /// The file may be a pipe.
    pub(super) fn read_config_file(&mut self, path: &Path, place: &str) {
        self.other_files.push(path.into());
        let mut bytes = Vec::new();
        match File::open(path).and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes)) {
            Err(why) => self.refuse(place, format!("cannot read {path:?}: {why}; check the path")),
            Ok(len) if len as u64 > MAX_BYTES => {
                let why = format!("{path:?} has over {MAX_BYTES} bytes; give a configuration file");
                self.refuse(place, why);
            }
            Ok(_) => self.read_config(&bytes, &path.to_string_lossy()),
        }
    }

    /// Applies the contents of a configuration file, which messages call `name`.
    pub fn read_config(&mut self, bytes: &[u8], name: &str) {
        let text = encoding_rs::UTF_8.decode(bytes).0.replace("\r\n", "\n");
        for (line, number) in text.split(['\n', '\r']).zip(1..) {
            self.read_line(line, &format!("{name}:{number}"));
        }
    }

    /// A line that starts with no letter or digit is a comment, and so is all that follows the value.
    pub(super) fn read_line(&mut self, line: &str, place: &str) {
        let mut words = line.split_whitespace();
        let keyword = words
            .next()
            .filter(|word| word.starts_with(|first: char| first.is_ascii_alphanumeric()));
        let Some(keyword) = keyword else { return };
        // Binary data has long words.
        let keyword: String = keyword.chars().take(40).collect();
        match words.next() {
            Some(value) if is_cut_path(&keyword, value, words.next()) => {
                let why = format!("the path of {keyword} has a space; rename it, or use a flag");
                self.refuse(place, why);
            }
            Some(value) => self.set(&keyword, value.as_ref(), place),
            None => {
                self.refuse(place, format!("{keyword:?} is alone; give a keyword and then a value"))
            }
        }
    }
}

/// Whether a path seems to go on after a space. SNAPHU would use its first word, and so another file.
fn is_cut_path(keyword: &str, value: &str, next: Option<&str>) -> bool {
    let goes_on = |word: &str| {
        word.starts_with(char::is_alphanumeric) && word.trim_end_matches('.').contains(['/', '.'])
    };
    let is_open_quote = value.starts_with('"') && !value.ends_with('"');
    keyword.contains("FILE")
        && !keyword.ends_with("FORMAT")
        && (is_open_quote || next.is_some_and(goes_on))
}
