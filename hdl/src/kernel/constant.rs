//! What a kernel knows before it runs: its constants and its title.

use std::panic::Location;

use rust_hdl_core::prelude::{
    Atom, AtomKind, BlackBox, PinConstraint, Probe, TypeDescriptor, TypeKind, VCDValue,
    VerilogLiteral,
};

use super::{Block, Logic, Value, Verilog};
use crate::verilog::source_at;

/// A number fixed when the core is generated: `i128` to compute with, `usize` to index with, or
/// `bool`. The writer folds away any branch that it rules out, and gives a number its name.
pub struct Const<T = i128> {
    value: T,
    literal: i128,
    /// The [`Value::KIND`] of a net that could carry it.
    kind: &'static str,
}

impl<T: Copy> Const<T> {
    /// The constant's value.
    pub fn val(&self) -> T {
        self.value
    }
}

impl Const {
    /// A constant that may be negative.
    pub fn signed(value: i128) -> Self {
        Self { value, literal: value, kind: i128::KIND }
    }
}

impl From<usize> for Const<i128> {
    fn from(value: usize) -> Self {
        Self { value: value as i128, literal: value as i128, kind: i128::KIND }
    }
}

impl From<usize> for Const<usize> {
    fn from(value: usize) -> Self {
        Self { value, literal: value as i128, kind: i128::KIND }
    }
}

impl From<bool> for Const<bool> {
    fn from(value: bool) -> Self {
        Self { value, literal: value.into(), kind: bool::KIND }
    }
}

impl<T> Logic for Const<T> {
    fn update(&mut self) {}
}

impl<T> Block for Const<T> {
    fn connect_all(&mut self) {}

    fn update_all(&mut self) {}

    fn has_changed(&self) -> bool {
        false
    }

    fn accept(&self, name: &str, probe: &mut dyn Probe) {
        probe.visit_atom(name, self);
    }
}

impl<T> Atom for Const<T> {
    fn bits(&self) -> usize {
        128
    }

    fn connected(&self) -> bool {
        true
    }

    fn changed(&self) -> bool {
        false
    }

    fn kind(&self) -> AtomKind {
        AtomKind::Constant
    }

    fn descriptor(&self) -> TypeDescriptor {
        TypeDescriptor { name: self.kind.into(), kind: TypeKind::Signed(128) }
    }

    fn vcd(&self) -> VCDValue {
        VCDValue::String(self.literal.to_string())
    }

    fn id(&self) -> usize {
        0
    }

    fn verilog(&self) -> VerilogLiteral {
        (self.literal as u128).into()
    }

    fn constraints(&self) -> Vec<PinConstraint> {
        Vec::new()
    }
}

/// The Rust constants that a kernel uses by name. `#[hdl_gen]` keeps only the name, so the writer
/// finds the value here.
pub(crate) struct Names(Vec<(&'static str, Const)>);

/// [`Names`] of integer constants.
macro_rules! names {
    ($($name:ident),+) => {
        $crate::kernel::Names::new(&[$((stringify!($name), $name as i128)),+])
    };
}
pub(crate) use names;

impl Names {
    pub fn new(names: &[(&'static str, i128)]) -> Self {
        Self(names.iter().map(|&(name, value)| (name, Const::signed(value))).collect())
    }
}

impl Logic for Names {
    fn update(&mut self) {}
}

impl Block for Names {
    fn connect_all(&mut self) {}

    fn update_all(&mut self) {}

    fn has_changed(&self) -> bool {
        false
    }

    fn accept(&self, _: &str, probe: &mut dyn Probe) {
        self.0.iter().for_each(|(name, constant)| constant.accept(name, probe));
    }
}

/// Names a kernel's Verilog module and says, in its header, what it does.
pub struct Title {
    name: &'static str,
    summary: String,
    /// A cell's parameters, or else the number of the kernel's comments.
    numbers: Names,
}

impl Title {
    pub(crate) const SOURCE: &str = "source";

    /// The module is called `<prefix>__<name>`. It gets the comments of the kernel that calls this.
    #[track_caller]
    pub fn new(name: &'static str, summary: impl Into<String>) -> Self {
        let source = source_at(Location::caller()).map(|number| (Self::SOURCE, number as i128));
        Self { name, summary: summary.into(), numbers: Names::new(source.as_slice()) }
    }

    /// A cell whose Verilog is the template of this name.
    pub(crate) fn cell(name: &'static str, parameters: &[(&'static str, usize)]) -> Self {
        let numbers: Vec<_> =
            parameters.iter().map(|&(name, value)| (name, value as i128)).collect();
        Self { name, summary: String::new(), numbers: Names::new(&numbers) }
    }
}

impl Logic for Title {
    fn update(&mut self) {}

    /// `rust_hdl` shows a visitor no type names, so the title travels as an empty black box.
    fn hdl(&self) -> Verilog {
        Verilog::Blackbox(BlackBox { name: self.name.into(), code: self.summary.clone() })
    }
}

impl Block for Title {
    fn connect_all(&mut self) {}

    fn update_all(&mut self) {}

    fn has_changed(&self) -> bool {
        false
    }

    fn accept(&self, name: &str, probe: &mut dyn Probe) {
        probe.visit_start_scope(name, self);
        self.numbers.accept(name, probe);
        probe.visit_end_scope(name, self);
    }
}
