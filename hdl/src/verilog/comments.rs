//! The comments of the kernels' Rust, which `build.rs` collects.

use std::panic::Location;

const WIDTH: usize = 100;

/// The comments of one kernel, or of one bundle of ports.
pub(super) struct Source {
    file: &'static str,
    line: u32,
    name: &'static str,
    /// That of the struct.
    pub doc: &'static str,
    /// The name, the type and the comment of each.
    fields: &'static [(&'static str, &'static str, &'static str)],
    /// The comments in `update`, each after so many assignments and within so many branches and loops.
    /// An empty one stands for a blank line.
    pub remarks: &'static [(usize, usize, &'static str)],
}

include!(concat!(env!("OUT_DIR"), "/comments.rs"));

/// The number of the kernel whose constructor is at `location`. A kernel of another crate has none.
pub(crate) fn source_at(location: &Location) -> Option<usize> {
    let file = location.file().replace('\\', "/");
    SOURCES.iter().rposition(|source| file.ends_with(source.file) && source.line < location.line())
}

impl Source {
    pub fn numbered(number: usize) -> &'static Self {
        &SOURCES[number]
    }

    /// The comment of a field, of one of its bundles' fields, or of a constant that it names.
    pub fn of(&self, name: &str) -> &'static str {
        let bundle = self.fields.iter().find(|field| field.0 == "io");
        let bundle = bundle.and_then(|field| SOURCES.iter().find(|source| source.name == field.1));
        let mut fields = self.fields.iter().chain(bundle.into_iter().flat_map(|it| it.fields));
        if let Some(field) = fields.find(|field| field.0 == name) {
            return field.2;
        }
        // A constant is in the kernel's own file, or in one that its folder shares.
        let shared =
            |file: &str| file.bytes().zip(self.file.bytes()).take_while(|(a, b)| a == b).count();
        let constants = CONSTANTS.iter().filter(|constant| constant.1 == name);
        constants.max_by_key(|constant| shared(constant.0)).map_or("", |constant| constant.2)
    }
}

/// `text` as lines of Verilog comment, for a place that is indented by `indent`.
pub(super) fn comment(text: &str, indent: usize) -> String {
    // Rustdoc's links become plain names.
    let text = text.replace("[`", "`").replace("`]", "`").replace("Self::", "");
    let width = WIDTH.saturating_sub(indent + "// ".len());
    // Indented lines are formulas, tables and commands, which must stay whole.
    let lines = text.lines().flat_map(|line| match line.starts_with(' ') {
        true => vec![line.into()],
        false => textwrap::wrap(line, width),
    });
    lines.map(|line| format!("// {line}").trim_end().to_owned() + "\n").collect()
}
