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

const INTEGER_BITS: usize = 32;
/// Starts the declaration of a constant that fits them.
pub(super) const CONSTANT: &str = "localparam integer ";

type Printed = Result<String, String>;

/// Prints the expressions of one module, and notes which bits they read.
pub(super) struct Printer<'a> {
    pub nets: &'a [Net],
    /// The loops around the statement being printed.
    pub loops: Vec<(String, Range<usize>)>,
    /// The named constants so far, by their paths.
    pub constants: Vec<(String, Constant)>,
    /// For each lane of each net, a mask of the bits read.
    bits_read: Vec<Vec<u128>>,
}

impl<'a> Printer<'a> {
    pub fn new(nets: &'a [Net]) -> Self {
        let bits_read = nets.iter().map(|net| vec![0; net.shape.lanes]).collect();
        Self { nets, loops: Vec::new(), constants: Vec::new(), bits_read }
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
            return Ok((
                self.select(target, &Expr::Constant(0), bits),
                self.at_width(value, bits)?,
            ));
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
            Expr::Constant(value @ ..0) if width > 1 && value.unsigned_abs() <= mask(width) => {
                Ok(format!("-{width}'d{}", value.unsigned_abs()))
            }
            Expr::Constant(value) => Ok(format!("{width}'d{}", *value as u128 & mask(width))),
            Expr::Named(path, value) => {
                let name = self.constant(path, *value, width);
                Ok(if width == 1 {
                    format!("{name}[0]")
                } else {
                    format!("{name}[{}:0]", width - 1)
                })
            }
            Expr::Read(place) => self.bits_from(place, &Expr::Constant(0), width),
            Expr::LoopIndex(index) => Err(format!("`{index}` is used as a value")),
            _ if width > 1 && expression.is_flag(self.nets) => {
                Ok(format!("{{{}'d0, {}}}", width - 1, self.operand(expression, 1)?))
            }
            Expr::Not(flag) if flag.is_flag(self.nets) => Ok(not(self.at_width(flag, 1)?)),
            Expr::Not(_) => Err("`!` is for flags; invert an integer with `^`".into()),
            Expr::Binary(a, op, b) if op.compares() => self.comparison(a, *op, b),
            Expr::Binary(a, op, b) => match (&**a, op, b.value()) {
                (Expr::Read(place), Op::Shr, Some(_)) => self.bits_from(place, b, width),
                (_, Op::Shl, Some(_)) => {
                    Ok(format!("{} << {}", self.operand(a, width)?, parenthesised(self.index(b))))
                }
                (_, Op::Shl | Op::Shr, _) => {
                    Err("a shift must be by a constant, and a right shift must be of a net".into())
                }
                // The same bits as an unsigned product, but synthesis can then drop the copies of
                // the signs, and so takes one multiplier and not four.
                (_, Op::Mul, _) if a.bounds(self.nets).0 < 0 || b.bounds(self.nets).0 < 0 => {
                    let (a, b) = (self.at_width(a, width)?, self.at_width(b, width)?);
                    Ok(format!("$unsigned($signed({a}) * $signed({b}))"))
                }
                _ => {
                    let (a, b) = (
                        self.operand_of(*op, true, a, width)?,
                        self.operand_of(*op, false, b, width)?,
                    );
                    Ok(format!("{a} {} {b}", op.symbol()))
                }
            },
        }
    }

    fn operand(&mut self, expression: &Expr, width: usize) -> Printed {
        self.at_width(expression, width).map(parenthesised)
    }

    /// An operand of `outer`. A chain of one operator, and a comparison among flags, need no parentheses.
    fn operand_of(&mut self, outer: Op, is_left: bool, inner: &Expr, width: usize) -> Printed {
        let is_plain = match (outer, inner) {
            (Op::And | Op::Or, Expr::Binary(_, op, _)) => op.compares() || *op == outer,
            (Op::Add | Op::Sub, Expr::Binary(_, Op::Add | Op::Sub, _)) => is_left,
            (Op::BitAnd | Op::BitOr | Op::BitXor, Expr::Binary(_, op, _)) => *op == outer,
            _ => false,
        };
        if is_plain { self.at_width(inner, width) } else { self.operand(inner, width) }
    }

    /// Notes that `width` bits of a named constant are used, and gives its name.
    fn constant(&mut self, path: &str, value: i128, width: usize) -> String {
        let needed = Format::holding(value.min(-1), value.max(0)).bits.max(width);
        let at = self.constants.iter().position(|known| known.0 == path).unwrap_or_else(|| {
            self.constants.push((path.into(), Constant { value, bits: INTEGER_BITS }));
            self.constants.len() - 1
        });
        let known = &mut self.constants[at].1;
        known.bits = known.bits.max(needed);
        path.to_uppercase()
    }

    /// Arithmetic on loop indices and constants, which are Verilog integers.
    fn index(&mut self, expression: &Expr) -> String {
        match expression {
            Expr::Binary(a, op, b) => {
                let is_sum =
                    matches!(op, Op::Add) && matches!(**a, Expr::Binary(_, Op::Mul | Op::Add, _));
                let a = if is_sum { self.index(a) } else { parenthesised(self.index(a)) };
                format!("{a} {} {}", op.symbol(), parenthesised(self.index(b)))
            }
            Expr::LoopIndex(name) => name.clone(),
            Expr::Constant(value) => value.to_string(),
            Expr::Named(path, value) => self.constant(path, *value, INTEGER_BITS),
            Expr::Read(_) | Expr::Not(_) => {
                unreachable!("`lanes_of` refuses a lane that reads a net")
            }
        }
    }

    fn comparison(&mut self, a: &Expr, op: Op, b: &Expr) -> Printed {
        let ((a_min, a_max), (b_min, b_max)) = (a.bounds(self.nets), b.bounds(self.nets));
        if let ((0, 1), Op::Eq | Op::Ne, &Expr::Constant(bit @ 0..=1)) = ((a_min, a_max), op, b) {
            let flag = self.operand(a, 1)?;
            return Ok(if (op == Op::Eq) == (bit == 1) { flag } else { not(flag) });
        }
        // Synthesis would spend a carry chain on a comparison with 0.
        if let (Expr::Read(place), Op::Lt | Op::Ge, Some(0)) = (a, op, b.value()) {
            let top = self.nets[place.net].shape.format.bits - 1;
            let sign = self.bits_from(place, &Expr::Constant(top as i128), 1)?;
            return Ok(if op == Op::Lt { sign } else { not(sign) });
        }
        let Format { bits, signed } = Format::holding(a_min.min(b_min), a_max.max(b_max));
        let (a, op, b) = (self.operand(a, bits)?, op.symbol(), self.operand(b, bits)?);
        Ok(if signed { format!("$signed({a}) {op} $signed({b})") } else { format!("{a} {op} {b}") })
    }

    fn is_whole_bus(&self, place: &Place) -> bool {
        self.nets[place.net].is_bus && place.lane.is_none()
    }

    /// `width` bits of `place` from bit `low` up, extended by its sign or by zeros.
    fn bits_from(&mut self, place: &Place, from: &Expr, width: usize) -> Printed {
        if self.is_whole_bus(place) {
            return Err(format!("the bus `{}` is used as one value", self.nets[place.net].name));
        }
        let Format { bits, signed } = self.nets[place.net].shape.format;
        let low = from.value().expect("a shift is constant") as usize;
        if low >= bits && !signed {
            return Ok(format!("{width}'d0"));
        }
        let sign = Expr::Constant(bits as i128 - 1);
        let (from, low) = if low < bits { (from, low) } else { (&sign, bits - 1) };
        let taken = width.min(bits - low);
        for lane in self.lanes_of(place)? {
            self.bits_read[place.net][lane] |= mask(taken) << low;
        }
        let slice = self.select(place, from, taken);
        Ok(match width - taken {
            0 => slice,
            fill if signed => {
                format!("{{{{{fill}{{{}}}}}, {slice}}}", self.select(place, &sign, 1))
            }
            fill => format!("{{{fill}'d0, {slice}}}"),
        })
    }

    fn select(&mut self, place: &Place, low: &Expr, count: usize) -> String {
        let Net { name, shape, .. } = &self.nets[place.net];
        if count == shape.bits() {
            return name.clone();
        }
        let lane = place.lane.as_deref().cloned().unwrap_or(Expr::Constant(0));
        let lane_start = Expr::binary(lane, Op::Mul, Expr::Constant(shape.format.bits as i128));
        match (Expr::binary(lane_start, Op::Add, low.clone()), count) {
            (start, 1) => format!("{name}[{}]", self.index(&start)),
            (Expr::Constant(start), _) => format!("{name}[{}:{start}]", start as usize + count - 1),
            (start, _) => format!("{name}[{} +: {count}]", self.index(&start)),
        }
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

/// A named constant, as the logic uses it.
pub(super) struct Constant {
    value: i128,
    /// The most bits that are taken from it, or that it needs. An integer has 32.
    bits: usize,
}

impl Constant {
    pub fn declaration(&self, path: &str) -> String {
        let (Self { value, bits }, name) = (self, path.to_uppercase());
        match *bits {
            INTEGER_BITS => format!("{CONSTANT}{name} = {value};\n"),
            _ => format!(
                "localparam [{}:0] {name} = {bits}'h{:x};\n",
                bits - 1,
                *value as u128 & mask(*bits)
            ),
        }
    }
}

/// Whether `text` needs no parentheses as an operand: it has no operator outside its brackets.
fn is_primary(text: &str) -> bool {
    let mut depth = 0;
    text.chars().all(|letter| {
        depth += i32::from("([{".contains(letter)) - i32::from(")]}".contains(letter));
        letter != ' ' || depth > 0
    })
}

fn parenthesised(text: String) -> String {
    if is_primary(&text) { text } else { format!("({text})") }
}

fn not(flag: String) -> String {
    match flag.strip_prefix('!') {
        Some(inner) if is_primary(&flag) => inner.into(),
        _ => format!("!{}", parenthesised(flag)),
    }
}

fn mask(bits: usize) -> u128 {
    u128::MAX >> (128 - bits)
}
