//! The modules of a design, each once, and their names.

use std::collections::BTreeSet;

use super::expression::CONSTANT;
use super::scope::{Scope, verilog_name};
use super::{File, module, untranslatable};
use crate::Error;
use crate::cells::{CELL_PREFIX, template};
use crate::part::Family;

/// Stands around a module's number, until the module has a name.
const MARK: char = '\0';

/// A module that is written from a kernel.
#[derive(Clone)]
struct Module {
    title: String,
    /// The instances that lead to its first use, from the top down.
    path: Vec<String>,
    header: String,
    body: String,
}

#[derive(Default)]
pub(super) struct Library {
    modules: Vec<Module>,
    cells: BTreeSet<String>,
    family: Option<Family>,
}

impl Library {
    /// The files of `top` and of all below it, the top first.
    pub fn files(top: &Scope, name: &str, family: Option<Family>) -> Result<Vec<File>, Error> {
        let mut library = Self { family, ..Self::default() };
        let body = library.body(top, &[])?;
        // No core's name has two underscores together, so no two cores share a module's name.
        let prefix = format!("{name}__");
        let (modules, uses) = shared(&library.modules);
        let names = names(&modules, &library.cells);
        let named = |body: &str| -> String {
            let parts = body.split(MARK).enumerate().map(|(index, part)| match index % 2 {
                0 => part.replace(CELL_PREFIX, &prefix),
                _ => {
                    let (module, parameters) =
                        &uses[part.parse::<usize>().expect("it is a number")];
                    format!("{prefix}{}{parameters}", names[*module])
                }
            });
            parts.collect()
        };

        let mut files = vec![module::file(
            name,
            &module::header(top),
            &format!("module {name} {}", named(&body)),
        )];
        for (Module { header, body, .. }, name) in modules.iter().zip(&names) {
            let name = format!("{prefix}{name}");
            files.push(module::file(&name, header, &format!("module {name} {}", named(body))));
        }
        for cell in &library.cells {
            let text = named(&template(cell, family));
            let (header, module) = text.split_at(text.find("module ").expect("it has a module"));
            files.push(module::file(&format!("{prefix}{cell}"), header, module));
        }
        Ok(files)
    }

    fn body(&mut self, scope: &Scope, path: &[String]) -> Result<String, Error> {
        let children = scope.children.iter().map(|child| self.add(child, path));
        let child_modules = children.collect::<Result<Vec<_>, _>>()?;
        module::body(scope, &child_modules).map_err(|reason| untranslatable(scope, &reason))
    }

    /// Gives what stands for the name of the module for `scope`.
    fn add(&mut self, scope: &Scope, above: &[String]) -> Result<String, Error> {
        if scope.is_cell() {
            self.add_cell(&scope.title);
            return Ok(format!("{CELL_PREFIX}{}", scope.title));
        }
        let path = [above, &[verilog_name(&scope.instance)]].concat();
        let (title, header, body) =
            (scope.title.clone(), module::header(scope), self.body(scope, &path)?);
        let known = self.modules.iter().position(|it| it.title == title && it.body == body);
        let number = known.unwrap_or_else(|| {
            self.modules.push(Module { title, path, header, body });
            self.modules.len() - 1
        });
        Ok(format!("{MARK}{number}{MARK}"))
    }

    fn add_cell(&mut self, name: &str) {
        if self.cells.insert(name.into()) {
            let text = template(name, self.family);
            let used = text.split(CELL_PREFIX).skip(1);
            used.filter_map(|rest| rest.split_whitespace().next())
                .for_each(|name| self.add_cell(name));
        }
    }
}

/// The name and the value of the constant that `line` declares.
fn constant(line: &str) -> Option<(&str, &str)> {
    line.trim().strip_prefix(CONSTANT)?.strip_suffix(';')?.split_once(" = ")
}

/// Modules that differ only in the values of constants become one, of which those are the parameters.
/// For each of the `variants`, this also gives its module's index and its parameters.
fn shared(variants: &[Module]) -> (Vec<Module>, Vec<(usize, String)>) {
    let form = |it: &'_ Module| {
        let lines = it.body.lines().map(|line| constant(line).map_or(line, |constant| constant.0));
        lines.chain([&*it.title, &*it.header]).collect::<String>()
    };
    let forms: Vec<String> = variants.iter().map(form).collect();
    let (mut modules, mut uses) = (Vec::<Module>::new(), Vec::<(usize, String)>::new());
    for (variant, form) in variants.iter().zip(&forms) {
        let alike = || variants.iter().zip(&forms).filter(|other| other.1 == form);
        let varies = |line: &&str| alike().any(|other| !other.0.body.lines().any(|it| it == *line));
        let parameters: Vec<_> =
            variant.body.lines().filter(|it| constant(it).is_some()).filter(varies).collect();
        let first = forms.iter().position(|other| other == form).expect("it has its own form");
        let index = uses.get(first).map_or(modules.len(), |earlier| earlier.0);
        if index == modules.len() {
            let opened = |body: String, line: &&str| {
                body.replace(line, &line.replace("localparam", "parameter"))
            };
            modules.push(Module {
                body: parameters.iter().fold(variant.body.clone(), opened),
                ..variant.clone()
            });
        }
        let values: Vec<_> = parameters
            .into_iter()
            .filter_map(constant)
            .map(|(name, value)| format!(".{name}({value})"))
            .collect();
        uses.push((
            index,
            if values.is_empty() { String::new() } else { format!(" #({})", values.join(", ")) },
        ));
    }
    (modules, uses)
}

/// A module is named by its title. If several have that title, each is named after its instance too,
/// and after as many of the instances above it as tell it from the others.
fn names(modules: &[Module], cells: &BTreeSet<String>) -> Vec<String> {
    let name = |Module { title, path, .. }: &Module, depth: usize| {
        let mut words: Vec<&str> = path[path.len() - depth..].iter().map(String::as_str).collect();
        words.pop_if(|instance| title.contains(*instance));
        if !words.last().is_some_and(|instance| instance.contains(title.as_str())) {
            words.push(title);
        }
        words.join("_")
    };
    let mut depths = vec![0; modules.len()];
    loop {
        let names: Vec<_> =
            modules.iter().zip(&depths).map(|(it, &depth)| name(it, depth)).collect();
        let is_taken =
            |name: &String| names.iter().chain(cells).filter(|other| *other == name).count() > 1;
        let mut is_settled = true;
        for ((depth, name), module) in depths.iter_mut().zip(&names).zip(modules) {
            if is_taken(name) && *depth < module.path.len() {
                *depth += 1;
                is_settled = false;
            }
        }
        if is_settled {
            return names;
        }
    }
}
