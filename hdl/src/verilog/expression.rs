//! The width and sign of every operation, defined once.
//!
//! An expression is printed at the width of what it drives, with each operand extended or cut to
//! that width. Sums, products, left shifts and bitwise operations then equal the exact result
//! modulo 2^width, which is what an assignment keeps. A comparison is printed at a width that
//! holds both sides exactly. A right shift is a slice of a net.

use std::ops::Range;

use super::scope::Net;
use super::syntax::{Expr, Op, Place};
use crate::kernel::Format;

type Printed = Result<String, String>;

/// Prints the expressions of one module, and notes which bits they read.
pub(super) struct Printer<'a> {
    pub nets: &'a [Net],
    /// The loops around the statement being printed.
    pub loops: Vec<(String, Range<usize>)>,
    /// For each lane of each net, a mask of the bits read.
    bits_read: Vec<Vec<u128>>,
}

impl<'a> Printer<'a> {
    pub fn new(nets: &'a [Net]) -> Self {
        let bits_read = nets.iter().map(|net| vec![0; net.shape.lanes]).collect();
        Self { nets, loops: Vec::new(), bits_read }
    }

    pub fn is_wholly_read(&self, net: usize) -> bool {
        let all = mask(self.nets[net].shape.format.bits);
        self.bits_read[net].iter().all(|&read| read == all)
    }

    /// Both sides of an assignment.
    pub fn assignment(&mut self, target: &Place, value: &Expr) -> Result<(String, String), String> {
        let net = &self.nets[target.net];
        if !self.is_whole_bus(target) {
            self.lanes_of(target)?;
            let bits = net.shape.format.bits;
            return Ok((self.select(target, 0, bits), self.at_width(value, bits)?));
        }
        match value {
            Expr::Read(source) if self.nets[source.net].shape == net.shape => {
                self.bits_read[source.net].fill(mask(net.shape.format.bits));
                Ok((net.name.clone(), self.nets[source.net].name.clone()))
            }
            _ => Err(format!("`{}` is assigned whole from a bus of another shape", net.name)),
        }
    }

    /// `expression` modulo 2^`width`, as Verilog of exactly that width.
    pub fn at_width(&mut self, expression: &Expr, width: usize) -> Printed {
        match expression {
            Expr::Constant(value) => Ok(format!("{width}'d{}", *value as u128 & mask(width))),
            Expr::Read(place) => self.bits_from(place, 0, width),
            Expr::LoopIndex(index) => Err(format!("`{index}` is used as a value")),
            _ if width > 1 && self.is_flag(expression) => {
                Ok(format!("{{{}'d0, {}}}", width - 1, self.operand(expression, 1)?))
            }
            Expr::Not(flag) if self.is_flag(flag) => Ok(format!("!{}", self.operand(flag, 1)?)),
            Expr::Not(_) => Err("`!` is for flags; invert an integer with `^`".into()),
            Expr::Binary(a, op, b) if op.compares() => self.comparison(a, *op, b),
            Expr::Binary(a, op, b) => match (&**a, op, &**b) {
                (Expr::Read(place), Op::Shr, &Expr::Constant(by)) => {
                    self.bits_from(place, by as usize, width)
                }
                (_, Op::Shl, Expr::Constant(by)) => {
                    Ok(format!("{} << {by}", self.operand(a, width)?))
                }
                (_, Op::Shl | Op::Shr, _) => {
                    Err("a shift must be by a constant, and a right shift must be of a net".into())
                }
                // The same bits as an unsigned product, but synthesis can then drop the copies of
                // the signs, and so takes one multiplier and not four.
                (_, Op::Mul, _) if self.bounds(a).0 < 0 || self.bounds(b).0 < 0 => {
                    let (a, b) = (self.at_width(a, width)?, self.at_width(b, width)?);
                    Ok(format!("$unsigned($signed({a}) * $signed({b}))"))
                }
                _ => {
                    let (a, b) = (self.operand(a, width)?, self.operand(b, width)?);
                    Ok(format!("{a} {} {b}", op.symbol()))
                }
            },
        }
    }

    fn operand(&mut self, expression: &Expr, width: usize) -> Printed {
        let text = self.at_width(expression, width)?;
        Ok(if matches!(expression, Expr::Binary(..) | Expr::Not(_)) {
            format!("({text})")
        } else {
            text
        })
    }

    fn comparison(&mut self, a: &Expr, op: Op, b: &Expr) -> Printed {
        let ((a_min, a_max), (b_min, b_max)) = (self.bounds(a), self.bounds(b));
        let extremes = (op.apply(a_min, b_max), op.apply(a_max, b_min));
        if !matches!(op, Op::Eq | Op::Ne) && extremes.0 == extremes.1 {
            // Lint warns of a comparison that the widths decide.
            return Ok(format!("1'd{}", extremes.0));
        }
        // Synthesis would spend a carry chain on a comparison with 0.
        if let (Expr::Read(place), Op::Lt | Op::Ge, Expr::Constant(0)) = (a, op, b) {
            let sign = self.bits_from(place, self.nets[place.net].shape.format.bits - 1, 1)?;
            return Ok(if op == Op::Lt { sign } else { format!("!{sign}") });
        }
        let Format { bits, signed } = Format::holding(a_min.min(b_min), a_max.max(b_max));
        let (a, op, b) = (self.operand(a, bits)?, op.symbol(), self.operand(b, bits)?);
        Ok(if signed { format!("$signed({a}) {op} $signed({b})") } else { format!("{a} {op} {b}") })
    }

    /// The minimum and the maximum value that `expression` can take.
    fn bounds(&self, expression: &Expr) -> (i128, i128) {
        match expression {
            Expr::Constant(value) => (*value, *value),
            Expr::Read(place) => {
                let format = self.nets[place.net].shape.format;
                (format.min(), format.max())
            }
            Expr::Binary(a, op, b) if !self.is_flag(expression) => {
                let (a, b) = (self.bounds(a), self.bounds(b));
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

    fn is_flag(&self, expression: &Expr) -> bool {
        match expression {
            Expr::Read(place) => self.nets[place.net].is_flag,
            Expr::Not(_) | Expr::Binary(_, Op::And | Op::Or, _) => true,
            Expr::Binary(a, Op::BitAnd | Op::BitOr | Op::BitXor, b) => {
                self.is_flag(a) && self.is_flag(b)
            }
            Expr::Binary(_, op, _) => op.compares(),
            Expr::Constant(_) | Expr::LoopIndex(_) => false,
        }
    }

    fn is_whole_bus(&self, place: &Place) -> bool {
        self.nets[place.net].is_bus && place.lane.is_none()
    }

    /// `width` bits of `place` from bit `low` up, extended by its sign or by zeros.
    fn bits_from(&mut self, place: &Place, low: usize, width: usize) -> Printed {
        if self.is_whole_bus(place) {
            return Err(format!("the bus `{}` is used as one value", self.nets[place.net].name));
        }
        let Format { bits, signed } = self.nets[place.net].shape.format;
        if low >= bits && !signed {
            return Ok(format!("{width}'d0"));
        }
        let low = low.min(bits - 1);
        let taken = width.min(bits - low);
        for lane in self.lanes_of(place)? {
            self.bits_read[place.net][lane] |= mask(taken) << low;
        }
        let slice = self.select(place, low, taken);
        Ok(match width - taken {
            0 => slice,
            fill if signed => {
                format!("{{{{{fill}{{{}}}}}, {slice}}}", self.select(place, bits - 1, 1))
            }
            fill => format!("{{{fill}'d0, {slice}}}"),
        })
    }

    fn select(&self, place: &Place, low: usize, count: usize) -> String {
        let Net { name, shape, .. } = &self.nets[place.net];
        if count == shape.bits() {
            return name.clone();
        }
        let lane = place.lane.as_deref().cloned().unwrap_or(Expr::Constant(0));
        let lane_start = Expr::binary(lane, Op::Mul, Expr::Constant(shape.format.bits as i128));
        let start = index(&Expr::binary(lane_start, Op::Add, Expr::Constant(low as i128)));
        if count == 1 { format!("{name}[{start}]") } else { format!("{name}[{start} +: {count}]") }
    }

    /// The lanes that `place` names as the loops around it run.
    fn lanes_of(&self, place: &Place) -> Result<Vec<usize>, String> {
        let Some(lane) = &place.lane else {
            return Ok(vec![0]);
        };
        let mut settings = vec![Vec::new()];
        for (index, range) in &self.loops {
            let extend = |outer: &Vec<_>| -> Vec<_> {
                range
                    .clone()
                    .map(|value| [outer, &[(index.as_str(), value)][..]].concat())
                    .collect()
            };
            settings = settings.iter().flat_map(extend).collect();
        }
        let Net { name, shape, .. } = &self.nets[place.net];
        let number = |indices: &Vec<_>| match lane.lane_number(indices) {
            Some(number) if (0..shape.lanes as i128).contains(&number) => Ok(number as usize),
            _ => Err(format!("a lane of `{name}` is out of range, or depends on a net")),
        };
        settings.iter().map(number).collect()
    }
}

/// Arithmetic on loop indices, which are Verilog integers.
fn index(expression: &Expr) -> String {
    let operand = |operand: &Expr| match operand {
        Expr::Binary(..) => format!("({})", index(operand)),
        _ => index(operand),
    };
    match expression {
        Expr::Binary(a, op, b) => format!("{} {} {}", operand(a), op.symbol(), operand(b)),
        Expr::LoopIndex(name) => name.clone(),
        Expr::Constant(value) => value.to_string(),
        Expr::Read(_) | Expr::Not(_) => unreachable!("`lanes_of` refuses a lane that reads a net"),
    }
}

fn mask(bits: usize) -> u128 {
    u128::MAX >> (128 - bits)
}
