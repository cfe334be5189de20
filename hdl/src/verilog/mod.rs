//! Writes kernels as Verilog-2005.
//!
//! `rust_hdl`'s own writer leaves widths and precedence to Verilog's rules, which are not Rust's.
//! This one reads the same syntax tree, parenthesises every operation and gives every operand its
//! width, so that the Verilog computes what [`kernel`](crate::kernel) defines. It refuses what it
//! does not know.
//!
//! `scope` walks the hierarchy, `lower` resolves a kernel into the `syntax` of this writer, and
//! `expression`, `statement` and `module` print that. The Rust's `comments` and the names of its
//! constants carry over. `prune` removes idle logic, and `library` names the modules.

mod aliases;
mod census;
mod comments;
mod expression;
mod library;
mod lower;
mod module;
mod names;
mod prune;
mod scope;
mod statement;
mod syntax;

pub(crate) use census::Census;
pub(crate) use comments::source_at;
use library::Library;
use rust_hdl_core::prelude::{Block, check_all};
use scope::{Role, Scope};

use crate::Error;
use crate::part::Family;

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
    write_for(None, top, name, "")
}

/// The same with the cells of one `family`, and with a last paragraph for the top's header.
pub fn write_for(
    family: Option<Family>,
    top: &dyn Block,
    name: &str,
    remark: &str,
) -> Result<Vec<File>, Error> {
    let mut scope = Scope::of(top);
    scope.summary += remark;
    names::check(name, &scope)?;
    check_all(top).map_err(|fault| untranslatable(&scope, &format!("{fault:?}")))?;
    prune::prune(&mut scope);
    Library::files(&scope, name, family)
}

fn untranslatable(scope: &Scope, reason: &str) -> Error {
    Error::backend(format!("cannot write module `{}` as Verilog: {reason}", scope.title))
}
