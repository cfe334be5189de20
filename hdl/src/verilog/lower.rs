//! From `rust_hdl`'s syntax tree to ours.
//!
//! A loop whose index only picks lanes stays a loop, which keeps the Verilog short. Any other is
//! unrolled.

use rust_hdl_core::ast::{
    VerilogBlockOrConditional, VerilogConditional, VerilogExpression, VerilogLink, VerilogLoop,
    VerilogOp, VerilogOpUnary, VerilogStatement,
};

use super::scope::{Role, Scope, Symbol, literal_value};
use super::syntax::{Expr, Op, Place, Statement};

pub(super) fn lower(scope: &Scope, kernel: &[VerilogStatement]) -> Result<Vec<Statement>, String> {
    let mut lowering = Lowering { scope, loops: Vec::new(), set_up: vec![false; scope.nets.len()] };
    lowering.block(kernel, Position::default()).map_err(|stop| match stop {
        Stop::Refused(reason) => reason,
        Stop::Unroll(index) => format!("`{index}` is used outside its loop"),
    })
}

/// Where a statement is in its kernel's source, as the remarks there are found.
#[derive(Clone, Copy, Default)]
struct Position {
    /// The assignments before it.
    assignments: usize,
    /// The branches and loops around it. In a macro there is no source.
    depth: usize,
}

impl Position {
    const NOWHERE: Self = Self { assignments: 0, depth: usize::MAX / 2 };

    fn within(self) -> Self {
        Self { depth: self.depth + 1, ..self }
    }

    fn after(self, block: &[VerilogStatement]) -> Self {
        block.iter().fold(self, |position, statement| match statement {
            VerilogStatement::Assignment(..) | VerilogStatement::Link(_) => {
                Self { assignments: position.assignments + 1, ..position }
            }
            VerilogStatement::If(it) => position.after(&it.then).after(otherwise_of(it)),
            VerilogStatement::Loop(it) => position.after(&it.block),
            _ => position,
        })
    }
}

fn otherwise_of(conditional: &VerilogConditional) -> &[VerilogStatement] {
    match &conditional.otherwise {
        VerilogBlockOrConditional::Block(block) => block,
        VerilogBlockOrConditional::Conditional(next) => std::slice::from_ref(&**next),
        VerilogBlockOrConditional::None => &[],
    }
}

enum Stop {
    Refused(String),
    /// The value of this loop index is needed now.
    Unroll(String),
}

fn refuse<T>(reason: impl Into<String>) -> Result<T, Stop> {
    Err(Stop::Refused(reason.into()))
}

/// What a path names: a symbol's path so far, and a lane if it has reached a bus.
type Path = (String, Option<Box<Expr>>);

struct Lowering<'a> {
    scope: &'a Scope,
    /// The open loops, each with its value if it is being unrolled.
    loops: Vec<(String, Option<usize>)>,
    /// The registers that have been told to hold.
    set_up: Vec<bool>,
}

impl Lowering<'_> {
    fn block(
        &mut self,
        block: &[VerilogStatement],
        mut at: Position,
    ) -> Result<Vec<Statement>, Stop> {
        let remarks = self.scope.source.map_or(&[][..], |source| source.remarks);
        let is_repeated = self.loops.iter().any(|(_, value)| value.is_some_and(|value| value > 0));
        let mut lowered = Vec::new();
        for statement in block {
            let remark = remarks.iter().find(|it| (it.0, it.1) == (at.assignments, at.depth));
            lowered
                .extend(remark.filter(|_| !is_repeated).map(|remark| Statement::Remark(remark.2)));
            lowered.extend(match statement {
                VerilogStatement::Assignment(VerilogExpression::Signal(target), value) => {
                    Vec::from_iter(self.assignment(target, value)?)
                }
                VerilogStatement::If(conditional) => self.conditional(conditional, at)?,
                VerilogStatement::Loop(repetition) => self.repetition(repetition, at)?,
                VerilogStatement::Link(links) => {
                    let links: Result<Vec<_>, _> = links.iter().map(|it| self.link(it)).collect();
                    links?.concat()
                }
                VerilogStatement::Macro(expansion) => self.block(expansion, Position::NOWHERE)?,
                other => return refuse(format!("no translation for {other:?}")),
            });
            at = at.after(std::slice::from_ref(statement));
        }
        Ok(lowered)
    }

    fn assignment(
        &mut self,
        target: &str,
        value: &VerilogExpression,
    ) -> Result<Option<Statement>, Stop> {
        let (path, lane) = self.path(&parse(target)?)?;
        let net = match self.symbol(&path)? {
            Symbol::Constant(_) | Symbol::Named(_) => return Ok(None),
            Symbol::Clock => {
                return match value {
                    VerilogExpression::Signal(source) if source == "clock" => Ok(None),
                    _ => refuse(format!("`{path}` is not on the module's clock")),
                };
            }
            Symbol::Net(net) if self.scope.nets[net].role.is_combinational() => net,
            Symbol::Net(_) => return refuse(format!("`{path}` is driven from elsewhere")),
            Symbol::RegisterInput(net) => net,
        };
        let (place, value) = (Place { net, lane }, self.expression(value)?);
        if self.scope.nets[net].role == Role::Register && !self.set_up[net] {
            // A Verilog register holds by itself; a `rust_hdl` one must be told to.
            self.set_up[net] = place.lane.is_none() && value == Expr::Read(place);
            return match self.set_up[net] {
                true => Ok(None),
                false => refuse(format!("`{path}` is assigned before its `dff_setup!`")),
            };
        }
        Ok(Some(Statement::Assign(place, value)))
    }

    /// One signal of a stream that is joined to another. Buses of two shapes are joined lane by lane.
    fn link(&mut self, link: &VerilogLink) -> Result<Vec<Statement>, Stop> {
        let (signal, from, to) = match link {
            VerilogLink::Forward(it) => (&it.my_name, &it.owner_name, &it.other_name),
            VerilogLink::Backward(it) => (&it.my_name, &it.other_name, &it.owner_name),
            VerilogLink::Bidirectional(_) => return refuse("a link goes both ways"),
        };
        let [from, to] = [from, to].map(|end| format!("{end}${signal}"));
        let whole = self.assignment(&to, &VerilogExpression::Signal(from))?;
        let Some(Statement::Assign(target, Expr::Read(source))) = &whole else {
            return Ok(Vec::from_iter(whole));
        };
        let [to, from] = [target, source].map(|place| &self.scope.nets[place.net]);
        if !to.is_bus || to.shape == from.shape {
            return Ok(Vec::from_iter(whole));
        }
        let lane = |net, index: &Expr| Place { net, lane: Some(Box::new(index.clone())) };
        let each = |lanes: std::ops::Range<usize>, value: &dyn Fn(&Expr) -> Expr| {
            let assign = |index: Expr| Statement::Assign(lane(target.net, &index), value(&index));
            match lanes.len() {
                0 => None,
                1 => Some(assign(Expr::Constant(lanes.start as i128))),
                _ => Some(Statement::For(
                    "j".into(),
                    lanes,
                    vec![assign(Expr::LoopIndex("j".into()))],
                )),
            }
        };
        let shared = to.shape.lanes.min(from.shape.lanes);
        let copied = each(0..shared, &|index| Expr::Read(lane(source.net, index)));
        Ok(copied.into_iter().chain(each(shared..to.shape.lanes, &|_| Expr::Constant(0))).collect())
    }

    fn conditional(
        &mut self,
        conditional: &VerilogConditional,
        at: Position,
    ) -> Result<Vec<Statement>, Stop> {
        let (then, otherwise) = (&conditional.then, otherwise_of(conditional));
        let is_chain = matches!(conditional.otherwise, VerilogBlockOrConditional::Conditional(_));
        let later = if is_chain { at.after(then) } else { at.after(then).within() };
        match self.expression(&conditional.test)? {
            Expr::Constant(0) => self.block(otherwise, later),
            Expr::Constant(_) => self.block(then, at.within()),
            test => Ok(vec![Statement::If(
                test,
                self.block(then, at.within())?,
                self.block(otherwise, later)?,
            )]),
        }
    }

    fn repetition(
        &mut self,
        repetition: &VerilogLoop,
        at: Position,
    ) -> Result<Vec<Statement>, Stop> {
        let VerilogLoop { index, from, to, block } = repetition;
        let range = from.as_usize()..to.as_usize();
        let mut body_with = |value| {
            self.loops.push((index.clone(), value));
            let body = self.block(block, at.within());
            self.loops.pop();
            body
        };
        if range.len() > 1 {
            match body_with(None) {
                Err(Stop::Unroll(needed)) if needed == *index => {}
                body => return Ok(vec![Statement::For(index.clone(), range, body?)]),
            }
        }
        let bodies: Result<Vec<_>, _> = range.map(|value| body_with(Some(value))).collect();
        Ok(bodies?.concat())
    }

    fn expression(&self, expression: &VerilogExpression) -> Result<Expr, Stop> {
        Ok(match expression {
            VerilogExpression::Literal(literal) => Expr::Constant(literal_value(literal)),
            VerilogExpression::Paren(inner) => self.expression(inner)?,
            VerilogExpression::Signal(text) => match self.read(&parse(text)?)? {
                Expr::LoopIndex(index) => return Err(Stop::Unroll(index)),
                value => value,
            },
            VerilogExpression::Unary(VerilogOpUnary::Neg, inner) => {
                Expr::binary(Expr::Constant(0), Op::Sub, self.expression(inner)?)
            }
            VerilogExpression::Unary(VerilogOpUnary::Not, inner) => {
                self.expression(inner)?.negated()
            }
            VerilogExpression::Binary(a, op, b) => {
                Expr::binary(self.expression(a)?, operator(op), self.expression(b)?)
                    .decided(&self.scope.nets)
            }
            other => return refuse(format!("no translation for {other:?}")),
        })
    }

    fn read(&self, source: &syn::Expr) -> Result<Expr, Stop> {
        let (path, lane) = self.path(source)?;
        if let Some((index, value)) = self.loops.iter().rfind(|(index, _)| *index == path) {
            let unrolled = value.map(|value| Expr::Constant(value as i128));
            return Ok(unrolled.unwrap_or_else(|| Expr::LoopIndex(index.clone())));
        }
        match self.symbol(&path)? {
            Symbol::Net(net) => Ok(Expr::Read(Place { net, lane })),
            Symbol::Constant(value) => Ok(Expr::Constant(value)),
            Symbol::Named(value) => Ok(Expr::Named(path, value)),
            Symbol::RegisterInput(_) | Symbol::Clock => refuse(format!("`{path}` cannot be read")),
        }
    }

    fn symbol(&self, path: &str) -> Result<Symbol, Stop> {
        match self.scope.symbols.get(path) {
            Some(&symbol) => Ok(symbol),
            None => refuse(format!("`{path}` is not a net or a constant")),
        }
    }

    fn path(&self, source: &syn::Expr) -> Result<Path, Stop> {
        match source {
            syn::Expr::Path(syn::ExprPath { path, .. }) if path.segments.len() == 1 => {
                Ok((path.segments[0].ident.to_string(), None))
            }
            syn::Expr::MethodCall(call) if call.method == "val" => self.path(&call.receiver),
            syn::Expr::Field(syn::ExprField {
                base, member: syn::Member::Named(field), ..
            }) => {
                let (path, lane) = self.path(base)?;
                Ok((if field == "next" { path } else { format!("{path}${field}") }, lane))
            }
            syn::Expr::Index(syn::ExprIndex { expr, index, .. }) => {
                let ((path, _), index) = (self.path(expr)?, self.index(index)?);
                if self.scope.symbols.contains_key(&path) {
                    return Ok((path, Some(Box::new(index))));
                }
                Ok((format!("{path}${}", known_now(&index)?), None))
            }
            _ => refuse("a path holds something other than fields, indices and `val()`"),
        }
    }

    fn index(&self, source: &syn::Expr) -> Result<Expr, Stop> {
        match source {
            syn::Expr::Paren(paren) => self.index(&paren.expr),
            syn::Expr::Lit(syn::ExprLit { lit: syn::Lit::Int(number), .. }) => {
                number.base10_parse().map(Expr::Constant).or_else(|fault| refuse(fault.to_string()))
            }
            syn::Expr::Binary(binary) => {
                let op = match binary.op {
                    syn::BinOp::Add(_) => Op::Add,
                    syn::BinOp::Sub(_) => Op::Sub,
                    syn::BinOp::Mul(_) => Op::Mul,
                    syn::BinOp::Div(_) => Op::Div,
                    syn::BinOp::Rem(_) => Op::Rem,
                    _ => return refuse("an index may use only + - * / %"),
                };
                Ok(Expr::binary(self.index(&binary.left)?, op, self.index(&binary.right)?))
            }
            _ => self.read(source),
        }
    }
}

/// The number of a child or of a constant in a `Vec`.
fn known_now(index: &Expr) -> Result<i128, Stop> {
    match index {
        Expr::Constant(value) | Expr::Named(_, value) => Ok(*value),
        Expr::LoopIndex(name) => Err(Stop::Unroll(name.clone())),
        Expr::Binary(a, op, b) => Ok(op.apply(known_now(a)?, known_now(b)?)),
        Expr::Read(_) | Expr::Not(_) => refuse("an index depends on a net"),
    }
}

/// `#[hdl_gen]` keeps a path as its source text, with `$` for `.`, and line breaks in long ones.
fn parse(text: &str) -> Result<syn::Expr, Stop> {
    let source = text.replace('\n', "").replace('$', ".").replace("self.", "");
    syn::parse_str(&source).or_else(|fault| refuse(format!("`{source}`: {fault}")))
}

fn operator(op: &VerilogOp) -> Op {
    match op {
        VerilogOp::Add => Op::Add,
        VerilogOp::Sub => Op::Sub,
        VerilogOp::Mul => Op::Mul,
        VerilogOp::LogicalAnd => Op::And,
        VerilogOp::LogicalOr => Op::Or,
        VerilogOp::BitXor => Op::BitXor,
        VerilogOp::BitAnd => Op::BitAnd,
        VerilogOp::BitOr => Op::BitOr,
        VerilogOp::Shl => Op::Shl,
        VerilogOp::Shr => Op::Shr,
        VerilogOp::Eq => Op::Eq,
        VerilogOp::Lt => Op::Lt,
        VerilogOp::Le => Op::Le,
        VerilogOp::Ne => Op::Ne,
        VerilogOp::Ge => Op::Ge,
        VerilogOp::Gt => Op::Gt,
    }
}
