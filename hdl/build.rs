//! Collects the kernels' comments, which `rust_hdl`'s macros drop, for the Verilog writer.
//!
//! It reads lines, and relies on the layout that rustfmt gives them.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

/// The indentation of a statement that is in no branch and no loop of `update`.
const BODY_INDENT: usize = 8;

/// What `src/verilog/comments.rs` calls a `Source`.
#[derive(Default)]
struct Kernel {
    name: String,
    line: usize,
    doc: String,
    fields: Vec<(String, String, String)>,
    remarks: Vec<(usize, usize, String)>,
}

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=src");
    let (mut kernels, mut constants) = (String::new(), String::new());
    for path in sources(Path::new("src"))? {
        let file = path.to_string_lossy().replace('\\', "/");
        let (found, named) = scan(&fs::read_to_string(&path)?);
        for Kernel { name, line, doc, fields, remarks } in found {
            kernels += &format!(
                "Source {{ file: {file:?}, line: {line}, name: {name:?}, doc: {doc:?}, \
                 fields: &{fields:?}, remarks: &{remarks:?} }},\n"
            );
        }
        constants
            .extend(named.iter().map(|(name, doc)| format!("({file:?}, {name:?}, {doc:?}),\n")));
    }
    let tables = format!(
        "static SOURCES: &[Source] = &[{kernels}];\nstatic CONSTANTS: &[(&str, &str, &str)] = &[{constants}];\n"
    );
    fs::write(
        PathBuf::from(env::var_os("OUT_DIR").expect("Cargo sets it")).join("comments.rs"),
        tables,
    )
}

fn sources(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.is_dir() {
            found.extend(sources(&path)?);
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            found.push(path);
        }
    }
    found.sort();
    Ok(found)
}

/// The kernels of a file, and its constants with their docs.
fn scan(text: &str) -> (Vec<Kernel>, Vec<(String, String)>) {
    let (mut kernels, mut constants) = (Vec::<Kernel>::new(), Vec::new());
    let (mut comment, mut in_struct, mut in_update, mut assignments) =
        (String::new(), false, false, 0);
    let mut starts_paragraph = false;
    for (line, raw) in (1..).zip(text.lines()) {
        let code = raw.trim();
        if let Some(words) = code.strip_prefix("//") {
            let words = words.trim_start_matches('/').trim();
            comment += if words.is_empty() {
                "\n\n"
            } else if comment.is_empty() || comment.ends_with('\n') {
                ""
            } else {
                " "
            };
            comment += words;
            continue;
        }
        if code.is_empty() {
            starts_paragraph = true;
            continue;
        }
        let doc = std::mem::take(&mut comment);
        let has_remark = std::mem::take(&mut starts_paragraph) || !doc.is_empty();
        let words: Vec<&str> = code
            .split([' ', ':', '<', '{', ','])
            .filter(|word| !word.is_empty() && !word.starts_with("pub"))
            .collect();
        match (&words[..], kernels.last_mut()) {
            _ if code == "#[derive(LogicBlock)]" => {
                kernels.push(Kernel { line, doc, ..Kernel::default() });
                in_struct = true;
            }
            _ if code == "#[hdl_gen]" => (in_update, assignments) = (true, 0),
            _ if code.starts_with("#[") => comment = doc,
            _ if raw == "}" => (in_struct, in_update) = (false, false),
            (["const", name, ..], _) if !doc.is_empty() => constants.push(((*name).into(), doc)),
            (["struct", name, ..], Some(kernel)) if in_struct => kernel.name = (*name).into(),
            ([name, kind, ..], Some(kernel)) if in_struct => {
                kernel.fields.push(((*name).into(), (*kind).into(), doc));
            }
            (_, Some(kernel)) if in_update => {
                if has_remark {
                    let depth = (raw.len() - code.len() - BODY_INDENT) / 4;
                    kernel.remarks.push((assignments, depth, doc));
                }
                assignments += code.matches(".next =").count() + code.matches("::join(").count();
            }
            _ => {}
        }
    }
    (kernels, constants)
}
