//! A kernel with its names resolved and its constants folded.

use std::ops::Range;

use super::scope::Net;
use crate::kernel::Format;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Op {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    BitAnd,
    BitOr,
    BitXor,
    Shl,
    Shr,
    And,
    Or,
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
}

impl Op {
    pub fn symbol(self) -> &'static str {
        match self {
            Self::Add => "+",
            Self::Sub => "-",
            Self::Mul => "*",
            Self::Div => "/",
            Self::Rem => "%",
            Self::BitAnd => "&",
            Self::BitOr => "|",
            Self::BitXor => "^",
            Self::Shl => "<<",
            Self::Shr => ">>",
            Self::And => "&&",
            Self::Or => "||",
            Self::Eq => "==",
            Self::Ne => "!=",
            Self::Lt => "<",
            Self::Le => "<=",
            Self::Gt => ">",
            Self::Ge => ">=",
        }
    }

    pub fn compares(self) -> bool {
        matches!(self, Self::Eq | Self::Ne | Self::Lt | Self::Le | Self::Gt | Self::Ge)
    }

    /// Flags are 0 and 1.
    pub fn apply(self, a: i128, b: i128) -> i128 {
        match self {
            Self::Add => a + b,
            Self::Sub => a - b,
            Self::Mul => a * b,
            Self::Div => a / b,
            Self::Rem => a % b,
            Self::BitAnd | Self::And => a & b,
            Self::BitOr | Self::Or => a | b,
            Self::BitXor => a ^ b,
            Self::Shl => a << b,
            Self::Shr => a >> b,
            Self::Eq => (a == b).into(),
            Self::Ne => (a != b).into(),
            Self::Lt => (a < b).into(),
            Self::Le => (a <= b).into(),
            Self::Gt => (a > b).into(),
            Self::Ge => (a >= b).into(),
        }
    }
}

/// A net, or one lane of it.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Place {
    pub net: usize,
    pub lane: Option<Box<Expr>>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Expr {
    Constant(i128),
    /// A constant that has this path in the kernel.
    Named(String, i128),
    /// The index of a loop that stays a loop; only in a lane's number.
    LoopIndex(String),
    Read(Place),
    Not(Box<Expr>),
    Binary(Box<Expr>, Op, Box<Expr>),
}

impl Expr {
    /// `a op b`, folded as far as its constants allow. Arithmetic on a named constant keeps its name.
    pub fn binary(a: Expr, op: Op, b: Expr) -> Self {
        use Op::*;
        let has_name = [&a, &b].iter().any(|it| !matches!(it, Self::Constant(_)));
        let is_printable = matches!(op, Add | Sub | Mul | BitAnd | BitOr | BitXor | Shl);
        match (a.value(), op, b.value()) {
            (Some(a), op, Some(b)) if !(has_name && is_printable) => Self::Constant(op.apply(a, b)),
            (Some(0), And, _) | (_, And, Some(0)) => Self::Constant(0),
            (Some(1), Or, _) | (_, Or, Some(1)) => Self::Constant(1),
            (_, And | Or, Some(_)) | (_, Mul, Some(1)) => a,
            (_, Add | Sub | BitOr | Shl | Shr, Some(0))
                if a.value().is_none() || b == Self::Constant(0) =>
            {
                a
            }
            (Some(_), And | Or, _) => b,
            (Some(0), Add | BitOr, _) if a == Self::Constant(0) => b,
            _ => Self::Binary(Box::new(a), op, Box::new(b)),
        }
    }

    /// The opposite of a flag.
    pub fn negated(self) -> Self {
        match self {
            Self::Constant(flag @ 0..=1) => Self::Constant(1 - flag),
            Self::Not(flag) => *flag,
            flag => Self::Not(Box::new(flag)),
        }
    }

    /// Its value, if it is constant.
    pub fn value(&self) -> Option<i128> {
        self.lane_number(&[])
    }

    /// The minimum and the maximum value that it can take.
    pub fn bounds(&self, nets: &[Net]) -> (i128, i128) {
        if let Some(value) = self.value() {
            return (value, value);
        }
        match self {
            Self::Read(place) => {
                let format = nets[place.net].shape.format;
                (format.min(), format.max())
            }
            Self::Binary(a, op, b) if !self.is_flag(nets) => {
                let (a, b) = (a.bounds(nets), b.bounds(nets));
                if matches!(op, Op::BitAnd | Op::BitOr | Op::BitXor) {
                    let format = Format::holding(a.0.min(b.0), a.1.max(b.1));
                    return (format.min(), format.max());
                }
                let corners = [(a.0, b.0), (a.0, b.1), (a.1, b.0), (a.1, b.1)];
                let values = corners.map(|(a, b)| op.apply(a, b));
                values
                    .iter()
                    .fold((i128::MAX, i128::MIN), |(min, max), &v| (min.min(v), max.max(v)))
            }
            _ => (0, 1),
        }
    }

    pub fn is_flag(&self, nets: &[Net]) -> bool {
        match self {
            Self::Read(place) => nets[place.net].is_flag,
            Self::Not(_) | Self::Binary(_, Op::And | Op::Or, _) => true,
            Self::Binary(a, Op::BitAnd | Op::BitOr | Op::BitXor, b) => {
                a.is_flag(nets) && b.is_flag(nets)
            }
            Self::Binary(_, op, _) => op.compares(),
            Self::Constant(_) | Self::Named(..) | Self::LoopIndex(_) => false,
        }
    }

    /// A comparison that the widths decide becomes its result.
    pub fn decided(self, nets: &[Net]) -> Self {
        let Self::Binary(a, op, b) = &self else { return self };
        if !op.compares() {
            return self;
        }
        let ((a_min, a_max), (b_min, b_max)) = (a.bounds(nets), b.bounds(nets));
        let are_apart = a_max < b_min || b_max < a_min;
        let extremes = (op.apply(a_min, b_max), op.apply(a_max, b_min));
        let is_decided =
            if matches!(op, Op::Eq | Op::Ne) { are_apart } else { extremes.0 == extremes.1 };
        if is_decided { Self::Constant(extremes.0) } else { self }
    }

    fn reads(&self, net: usize) -> bool {
        match self {
            Self::Read(place) => place.net == net,
            Self::Not(inner) => inner.reads(net),
            Self::Binary(a, _, b) => a.reads(net) || b.reads(net),
            Self::Constant(_) | Self::Named(..) | Self::LoopIndex(_) => false,
        }
    }

    /// The number of a lane, given the values of the loop indices.
    pub fn lane_number(&self, indices: &[(&str, usize)]) -> Option<i128> {
        match self {
            Self::Constant(value) | Self::Named(_, value) => Some(*value),
            Self::LoopIndex(name) => {
                indices.iter().rfind(|(index, _)| index == name).map(|&(_, value)| value as i128)
            }
            Self::Binary(a, op, b) => {
                Some(op.apply(a.lane_number(indices)?, b.lane_number(indices)?))
            }
            Self::Read(_) | Self::Not(_) => None,
        }
    }
}

#[derive(Clone, Debug)]
pub(super) enum Statement {
    Assign(Place, Expr),
    If(Expr, Vec<Statement>, Vec<Statement>),
    For(String, Range<usize>, Vec<Statement>),
    /// Starts a paragraph, with this comment if it is not empty.
    Remark(&'static str),
}

impl Statement {
    /// The statement of a block that has just one, apart from remarks.
    pub fn only(block: &[Self]) -> Option<&Self> {
        let mut statements = block.iter().filter(|statement| !matches!(statement, Self::Remark(_)));
        statements.next().filter(|_| statements.next().is_none())
    }

    pub fn reads(&self, net: usize) -> bool {
        let any = |block: &[Self]| block.iter().any(|statement| statement.reads(net));
        match self {
            Self::Assign(_, value) => value.reads(net),
            Self::If(test, then, otherwise) => test.reads(net) || any(then) || any(otherwise),
            Self::For(_, _, body) => any(body),
            Self::Remark(_) => false,
        }
    }
}

/// The statements that drive the nets that `wanted` picks, in the same branches, loops and paragraphs.
pub(super) fn driving(block: &[Statement], wanted: &dyn Fn(usize) -> bool) -> Vec<Statement> {
    let keep = |statement: &Statement| match statement {
        Statement::Assign(place, _) => wanted(place.net).then(|| statement.clone()),
        Statement::If(test, then, otherwise) => {
            match (driving(then, wanted), driving(otherwise, wanted)) {
                (then, otherwise) if !then.is_empty() => {
                    Some(Statement::If(test.clone(), then, otherwise))
                }
                (_, otherwise) if otherwise.is_empty() => None,
                (none, otherwise) => Some(Statement::If(test.clone().negated(), otherwise, none)),
            }
        }
        Statement::For(index, range, body) => {
            let body = driving(body, wanted);
            (!body.is_empty()).then(|| Statement::For(index.clone(), range.clone(), body))
        }
        Statement::Remark(_) => None,
    };
    let (mut kept, mut remark) = (Vec::new(), None);
    for statement in block {
        if let Statement::Remark(_) = statement {
            remark = Some(statement.clone());
        } else if let Some(statement) = keep(statement) {
            kept.extend(remark.take().into_iter().chain([statement]));
        }
    }
    kept
}

/// The statements that drive one net, without those that a later one always overrides.
pub(super) fn live(mut block: Vec<Statement>) -> Vec<Statement> {
    let overrides = |it: &Statement| matches!(it, Statement::Assign(Place { lane: None, .. }, _));
    block.split_off(block.iter().rposition(overrides).unwrap_or(0))
}
