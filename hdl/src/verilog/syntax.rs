//! A kernel with its names resolved and its constants folded.

use std::ops::Range;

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
    /// The index of a loop that stays a loop; only in a lane's number.
    LoopIndex(String),
    Read(Place),
    Not(Box<Expr>),
    Binary(Box<Expr>, Op, Box<Expr>),
}

impl Expr {
    /// `a op b`, folded as far as its constants allow.
    pub fn binary(a: Expr, op: Op, b: Expr) -> Self {
        use Expr::Constant;
        match (a, op, b) {
            (Constant(a), op, Constant(b)) => Constant(op.apply(a, b)),
            (Constant(0), Op::And, _) | (_, Op::And, Constant(0)) => Constant(0),
            (Constant(1), Op::Or, _) | (_, Op::Or, Constant(1)) => Constant(1),
            (Constant(_), Op::And | Op::Or, rest)
            | (rest, Op::And | Op::Or, Constant(_))
            | (Constant(0), Op::Add, rest)
            | (rest, Op::Mul, Constant(1))
            | (rest, Op::Add | Op::Sub | Op::Shl | Op::Shr, Constant(0)) => rest,
            (a, op, b) => Self::Binary(Box::new(a), op, Box::new(b)),
        }
    }

    /// The number of a lane, given the values of the loop indices.
    pub fn lane_number(&self, indices: &[(&str, usize)]) -> Option<i128> {
        match self {
            Self::Constant(value) => Some(*value),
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
}

/// The statements that drive the nets that `wanted` picks, in the same branches and loops.
pub(super) fn driving(block: &[Statement], wanted: &dyn Fn(usize) -> bool) -> Vec<Statement> {
    let keep = |statement: &Statement| match statement {
        Statement::Assign(place, _) => wanted(place.net).then(|| statement.clone()),
        Statement::If(test, then, otherwise) => {
            let (then, otherwise) = (driving(then, wanted), driving(otherwise, wanted));
            (!then.is_empty() || !otherwise.is_empty())
                .then(|| Statement::If(test.clone(), then, otherwise))
        }
        Statement::For(index, range, body) => {
            let body = driving(body, wanted);
            (!body.is_empty()).then(|| Statement::For(index.clone(), range.clone(), body))
        }
    };
    block.iter().filter_map(keep).collect()
}
