//! Writes kernels as Verilog-2005.
//!
//! `rust_hdl`'s own writer leaves widths and precedence to Verilog's rules, which are not Rust's.
//! This one reads the same syntax tree, parenthesises every operation and gives every operand its
//! width, so that the Verilog computes what [`kernel`](crate::kernel) defines. It refuses what it
//! does not know.
//!
//! `scope` walks the hierarchy, `lower` resolves a kernel into the `syntax` of this writer, and
//! `expression`, `statement` and `module` print that.

mod census;
mod expression;
mod lower;
mod module;
mod names;
mod scope;
mod statement;
mod syntax;

use std::collections::HashMap;

pub(crate) use census::Census;
use rust_hdl_core::prelude::{Block, check_all};
use scope::{Role, Scope};

use crate::Error;

/// A file of an IP package.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct File {
    /// Its path, relative to the package's folder.
    pub path: String,
    /// What it holds.
    pub text: String,
}

/// A port of a module.
pub(crate) struct Port {
    pub name: String,
    pub bits: usize,
    pub is_input: bool,
}

/// All but `clk`.
pub(crate) fn ports(top: &dyn Block) -> Vec<Port> {
    let scope = Scope::of(top);
    let ports = scope.ports().map(|net| Port {
        name: net.name.clone(),
        bits: net.shape.bits(),
        is_input: net.role == Role::Input,
    });
    ports.collect()
}

/// One file for each distinct module, the top first. The top is called `name`, and every other
/// module starts with it. `top` must have been through `connect_all`.
pub fn write(top: &dyn Block, name: &str) -> Result<Vec<File>, Error> {
    let scope = Scope::of(top);
    names::check(name, &scope)?;
    check_all(top).map_err(|fault| untranslatable(&scope, &format!("{fault:?}")))?;
    let mut library = Library { prefix: name, files: Vec::new(), known: HashMap::new() };
    let body = library.body(&scope)?;
    let mut files = vec![module::file(name, &scope.summary, &body)];
    files.append(&mut library.files);
    Ok(files)
}

fn untranslatable(scope: &Scope, reason: &str) -> Error {
    Error::backend(format!("cannot write module `{}` as Verilog: {reason}", scope.title))
}

/// The modules below the top, each once.
struct Library<'a> {
    prefix: &'a str,
    files: Vec<File>,
    /// The bodies that have been written under each title.
    known: HashMap<String, Vec<String>>,
}

impl Library<'_> {
    fn body(&mut self, scope: &Scope) -> Result<String, Error> {
        let children = scope.children.iter().map(|child| self.add(child));
        let child_modules = children.collect::<Result<Vec<_>, _>>()?;
        module::body(scope, &child_modules).map_err(|reason| untranslatable(scope, &reason))
    }

    /// Returns the name of the module for `scope`.
    fn add(&mut self, scope: &Scope) -> Result<String, Error> {
        let body = self.body(scope)?;
        let variants = self.known.entry(scope.title.clone()).or_default();
        let seen = variants.iter().position(|known| *known == body);
        let name = match seen.unwrap_or(variants.len()) {
            0 => format!("{}_{}", self.prefix, scope.title),
            variant => format!("{}_{}_{}", self.prefix, scope.title, variant + 1),
        };
        if seen.is_none() {
            self.files.push(module::file(&name, &scope.summary, &body));
            variants.push(body);
        }
        Ok(name)
    }
}
