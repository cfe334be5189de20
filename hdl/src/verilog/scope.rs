//! A kernel's hierarchy as plain data, gathered through `rust_hdl`'s visitor.

use std::collections::HashMap;

use rust_hdl_core::prelude::{Atom, AtomKind, Block, Probe, TypeKind, Verilog, VerilogLiteral};

use super::comments::Source;
use crate::cells::{REGISTER_TEMPLATE, is_cell};
use crate::kernel::{Format, Row, Shape, TIED, Title, Value};

/// What a net is to the module that declares it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Input,
    Output,
    Local,
    Register,
    ChildInput,
    ChildOutput,
}

impl Role {
    /// Whether the module's kernel drives it without a clock.
    pub fn is_combinational(self) -> bool {
        matches!(self, Self::Output | Self::Local | Self::ChildInput)
    }
}

#[derive(Clone, Debug)]
pub(super) struct Net {
    /// Its name in the Verilog.
    pub name: String,
    /// Its field in the kernel, if it has one.
    pub path: String,
    pub role: Role,
    pub shape: Shape,
    pub is_flag: bool,
    pub is_bus: bool,
}

/// What a path in a kernel stands for.
#[derive(Clone, Copy, Debug)]
pub(super) enum Symbol {
    /// An index into [`Scope::nets`].
    Net(usize),
    /// The `d` of the register with that index.
    RegisterInput(usize),
    /// A flag or a table's entry that is constant, or a net of no bits.
    Constant(i128),
    /// A constant whose name the Verilog keeps.
    Named(i128),
    Clock,
}

/// One instance of a kernel.
#[derive(Default)]
pub(super) struct Scope {
    pub instance: String,
    pub title: String,
    pub summary: String,
    pub source: Option<&'static Source>,
    /// A cell's parameters, and those of its inputs that are tied to a level.
    pub parameters: Vec<(String, i128)>,
    pub tied: Vec<(String, i128)>,
    pub clocked: bool,
    pub nets: Vec<Net>,
    /// By path, with `$` between fields and indices, as `rust_hdl` spells them.
    pub symbols: HashMap<String, Symbol>,
    pub children: Vec<Scope>,
    pub code: Verilog,
}

impl Scope {
    pub fn of(top: &dyn Block) -> Self {
        let mut walk = Walk { open: Vec::new(), bundles: Vec::new(), top: Scope::default() };
        top.accept("top", &mut walk);
        walk.top
    }

    pub fn ports(&self) -> impl Iterator<Item = &Net> {
        self.nets.iter().filter(|net| matches!(net.role, Role::Input | Role::Output))
    }

    /// Whether its Verilog is a template with parameters.
    pub fn is_cell(&self) -> bool {
        is_cell(&self.title)
    }

    /// The net of this module on a `port` of its `child`.
    pub fn outer(&self, child: &Scope, port: &Net) -> usize {
        match self.symbols[&format!("{}${}", child.instance, port.path)] {
            Symbol::Net(id) => id,
            _ => unreachable!("each port has a net"),
        }
    }

    /// The Rust's comment on a field. Of a list only the first entry has it, and of a stream its data.
    pub fn comment(&self, path: &str) -> &'static str {
        self.source
            .map_or("", |source| source.of(path.trim_end_matches("$0").trim_end_matches("$tdata")))
    }

    fn declare(&mut self, net: Net) -> usize {
        self.nets.push(net);
        self.nets.len() - 1
    }

    fn add_atom(&mut self, path: &str, atom: &dyn Atom) {
        let descriptor = atom.descriptor();
        let format = match descriptor.kind {
            TypeKind::Signed(bits) => Format { bits, signed: true },
            TypeKind::Bits(bits) => Format::unsigned(bits),
            _ => Format::unsigned(atom.bits()),
        };
        let symbol = if atom.kind() == AtomKind::Constant {
            let value = literal_value(&atom.verilog());
            if descriptor.name == TIED {
                self.tied.push((path.into(), value));
            }
            let is_named = descriptor.name == i128::KIND && !path.contains('$');
            if is_named { Symbol::Named(value) } else { Symbol::Constant(value) }
        } else if path == "clock" {
            self.clocked = true;
            Symbol::Clock
        } else if atom.bits() == 0 {
            Symbol::Constant(0)
        } else {
            Symbol::Net(self.declare(Net {
                name: verilog_name(path),
                path: path.into(),
                role: match atom.kind() {
                    AtomKind::InputParameter => Role::Input,
                    AtomKind::OutputParameter => Role::Output,
                    _ => Role::Local,
                },
                shape: Shape::row(format, atom.bits() / format.bits),
                is_flag: descriptor.name == bool::KIND,
                is_bus: descriptor.name == Row::KIND,
            }))
        };
        self.symbols.insert(path.into(), symbol);
    }

    /// A register becomes a `reg` of this module.
    fn add_register(&mut self, register: Scope) {
        let path = &register.instance;
        let (d, q) = match register.nets.into_iter().next() {
            Some(net) => {
                let id = self.declare(Net {
                    name: verilog_name(path),
                    path: path.clone(),
                    role: Role::Register,
                    ..net
                });
                (Symbol::RegisterInput(id), Symbol::Net(id))
            }
            None => (Symbol::Constant(0), Symbol::Constant(0)),
        };
        for (port, symbol) in [("clock", Symbol::Clock), ("d", d), ("q", q)] {
            self.symbols.insert(format!("{path}${port}"), symbol);
        }
    }

    /// Each port of a child gets a net of this module, called `<instance>_<port>`.
    fn add_child(&mut self, child: Scope) {
        let mut outer = HashMap::new();
        for (id, port) in child.nets.iter().enumerate() {
            let role = match port.role {
                Role::Input => Role::ChildInput,
                Role::Output => Role::ChildOutput,
                _ => continue,
            };
            let name = child.outer_name(port);
            outer.insert(id, self.declare(Net { name, path: String::new(), role, ..port.clone() }));
        }
        for (path, &symbol) in &child.symbols {
            let seen_from_outside = match symbol {
                Symbol::Net(id) => outer.get(&id).copied().map(Symbol::Net),
                Symbol::RegisterInput(_) => None,
                Symbol::Named(value) => Some(Symbol::Constant(value)),
                Symbol::Constant(_) | Symbol::Clock => Some(symbol),
            };
            if let Some(symbol) = seen_from_outside {
                self.symbols.insert(format!("{}${path}", child.instance), symbol);
            }
        }
        self.children.push(child);
    }

    /// The name of the parent's net on `port`.
    fn outer_name(&self, port: &Net) -> String {
        format!("{}_{}", verilog_name(&self.instance), port.name)
    }
}

pub(super) fn verilog_name(path: &str) -> String {
    path.replace('$', "_")
}

/// `rust_hdl` gives a literal's value only as text: `<width>'h<digits>`.
pub(super) fn literal_value(literal: &VerilogLiteral) -> i128 {
    let text = format!("{literal:x}");
    let digits = text.rsplit('h').next().unwrap_or_default();
    u128::from_str_radix(digits, 16).expect("literals are unsigned and fit 128 bits") as i128
}

/// A field that has no kernel only bundles ports, which belong to the kernel that holds it. Their
/// names start with the field's, unless it has this one.
const MAIN_BUNDLE: &str = "io";

struct Walk {
    open: Vec<Scope>,
    /// What each open bundle adds to the start of its paths.
    bundles: Vec<String>,
    top: Scope,
}

impl Probe for Walk {
    fn visit_start_scope(&mut self, name: &str, node: &dyn Block) {
        match node.hdl() {
            Verilog::Empty if !self.open.is_empty() => {
                self.bundles.push(if name == MAIN_BUNDLE {
                    String::new()
                } else {
                    format!("{name}$")
                });
            }
            code => self.open.push(Scope { instance: name.into(), code, ..Scope::default() }),
        }
    }

    fn visit_atom(&mut self, name: &str, atom: &dyn Atom) {
        let Some(scope) = self.open.last_mut() else { return };
        if let Verilog::Blackbox(_) = scope.code {
            scope.parameters.push((name.into(), literal_value(&atom.verilog())));
        } else {
            scope.add_atom(&format!("{}{name}", self.bundles.concat()), atom);
        }
    }

    fn visit_end_scope(&mut self, _: &str, _: &dyn Block) {
        let Some(scope) = self.open.pop_if(|_| self.bundles.pop().is_none()) else {
            return;
        };
        let Some(parent) = self.open.last_mut() else {
            self.top = scope;
            return;
        };
        match scope.code {
            Verilog::Blackbox(title) => {
                (parent.title, parent.summary) = (title.name, title.code);
                match &scope.parameters[..] {
                    [(name, number)] if name == Title::SOURCE => {
                        parent.source = Some(Source::numbered(*number as usize))
                    }
                    _ => parent.parameters = scope.parameters,
                }
            }
            Verilog::Custom(ref text) if text == REGISTER_TEMPLATE => parent.add_register(scope),
            _ => parent.add_child(scope),
        }
    }
}
