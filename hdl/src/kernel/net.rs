//! Signals of run-time size, plugged into `rust_hdl`'s simulator and checks.

use std::marker::PhantomData;
use std::ops::{Index, IndexMut};
use std::rc::Rc;

use rust_hdl_core::prelude::{
    Atom, AtomKind, Direction, PinConstraint, Probe, TypeDescriptor, TypeKind, VCDValue,
    VerilogLiteral,
};
use rust_hdl_core::signal::get_signal_id;

use super::{Block, Format, Logic, Shape};

/// Tells the Verilog writer that an input is tied to a level.
pub(crate) const TIED: &str = "tied";

/// One bit, as a `bool`.
pub type Flag<D> = Net<D, bool>;
/// One integer.
pub type Wire<D> = Net<D, i128>;
/// Integers side by side. A kernel assigns it whole, or lane by lane as `bus[j]`.
pub type Bus<D> = Net<D, Row>;

/// What a [`Bus`] carries; shared, since most rows pass through many ports unchanged.
pub type Row = Rc<[Lane]>;

/// One integer of a [`Bus`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Lane {
    /// Assign this to drive the lane.
    pub next: i128,
}

impl Lane {
    /// The lane's value.
    pub fn val(&self) -> i128 {
        self.next
    }
}

impl Logic for Lane {
    fn update(&mut self) {}
}

/// What a [`Net`] can carry.
pub trait Value: Clone + PartialEq {
    /// Tells the Verilog writer which kind of net it has found.
    const KIND: &'static str;
    /// The value at power-up.
    fn zero(lanes: usize) -> Self;
    /// Reduces the value to what `format` holds.
    fn wrap(&mut self, format: Format);
    /// The value of each lane.
    fn lanes(&self) -> Vec<i128>;
}

impl Value for bool {
    const KIND: &'static str = "flag";

    fn zero(_: usize) -> Self {
        false
    }

    fn wrap(&mut self, format: Format) {
        *self &= format.bits > 0;
    }

    fn lanes(&self) -> Vec<i128> {
        vec![i128::from(*self)]
    }
}

impl Value for i128 {
    const KIND: &'static str = "wire";

    fn zero(_: usize) -> Self {
        0
    }

    fn wrap(&mut self, format: Format) {
        *self = format.wrap(*self);
    }

    fn lanes(&self) -> Vec<i128> {
        vec![*self]
    }
}

impl Value for Row {
    const KIND: &'static str = "bus";

    fn zero(lanes: usize) -> Self {
        vec![Lane { next: 0 }; lanes].into()
    }

    fn wrap(&mut self, format: Format) {
        let range = format.min()..=format.max();
        if !self.iter().all(|lane| range.contains(&lane.next)) {
            for lane in Rc::make_mut(self) {
                lane.next = format.wrap(lane.next);
            }
        }
    }

    fn lanes(&self) -> Vec<i128> {
        self.iter().map(Lane::val).collect()
    }
}

/// A port or a local signal. Reading gives its settled value, wherever the kernel assigns it.
pub struct Net<D: Direction, V: Value> {
    /// Assign this to drive the net.
    pub next: V,
    settled: V,
    shape: Shape,
    changed: bool,
    driven: bool,
    is_tied: bool,
    id: usize,
    direction: PhantomData<D>,
}

impl<D: Direction, V: Value> Net<D, V> {
    /// A net that is 0.
    pub fn new(shape: impl Into<Shape>) -> Self {
        let shape = shape.into();
        let zero = V::zero(shape.lanes);
        Self {
            next: zero.clone(),
            settled: zero,
            shape,
            changed: false,
            driven: false,
            is_tied: false,
            id: get_signal_id(),
            direction: PhantomData,
        }
    }

    /// `count` nets of one shape.
    pub fn many(count: usize, shape: Shape) -> Vec<Self> {
        (0..count).map(|_| Self::new(shape)).collect()
    }

    /// The net's value.
    pub fn val(&self) -> V {
        self.settled.clone()
    }

    /// The net's shape.
    pub fn shape(&self) -> Shape {
        self.shape
    }
}

impl<D: Direction> Flag<D> {
    /// A flag that exists only if `present`; otherwise it reads as false.
    pub fn optional(present: bool) -> Self {
        Self::new(Format::unsigned(usize::from(present)))
    }

    /// A cell's input that is always at this `level`.
    pub(crate) fn tied(level: bool) -> Self {
        Self { next: level, settled: level, driven: true, is_tied: true, ..Self::default() }
    }
}

impl<D: Direction> Default for Flag<D> {
    fn default() -> Self {
        Self::new(Shape::FLAG)
    }
}

impl<D: Direction> Bus<D> {
    /// How many lanes.
    pub fn lanes(&self) -> usize {
        self.shape.lanes
    }
}

/// `bus[j].val()` reads the settled value.
impl<D: Direction> Index<usize> for Bus<D> {
    type Output = Lane;

    fn index(&self, lane: usize) -> &Lane {
        &self.settled[lane]
    }
}

/// `bus[j].next = ..` drives the next one.
impl<D: Direction> IndexMut<usize> for Bus<D> {
    fn index_mut(&mut self, lane: usize) -> &mut Lane {
        self.driven = true;
        &mut Rc::make_mut(&mut self.next)[lane]
    }
}

impl<D: Direction, V: Value> Logic for Net<D, V> {
    fn update(&mut self) {}

    fn connect(&mut self) {
        self.driven = true;
    }
}

impl<D: Direction, V: Value> Block for Net<D, V> {
    fn connect_all(&mut self) {}

    fn update_all(&mut self) {
        self.changed = self.next != self.settled && {
            self.next.wrap(self.shape.format);
            self.next != self.settled
        };
        if self.changed {
            self.settled = self.next.clone();
        }
    }

    fn has_changed(&self) -> bool {
        self.changed
    }

    fn accept(&self, name: &str, probe: &mut dyn Probe) {
        probe.visit_atom(name, self);
    }
}

impl<D: Direction, V: Value> Atom for Net<D, V> {
    fn bits(&self) -> usize {
        self.shape.bits()
    }

    fn connected(&self) -> bool {
        self.driven || self.bits() == 0
    }

    fn changed(&self) -> bool {
        self.changed
    }

    fn kind(&self) -> AtomKind {
        if self.is_tied { AtomKind::Constant } else { D::KIND }
    }

    fn descriptor(&self) -> TypeDescriptor {
        let Format { bits, signed } = self.shape.format;
        let kind = if signed { TypeKind::Signed(bits) } else { TypeKind::Bits(bits) };
        TypeDescriptor { name: if self.is_tied { TIED } else { V::KIND }.into(), kind }
    }

    fn vcd(&self) -> VCDValue {
        let bits = |lane: i128| (0..self.shape.format.bits).map(move |bit| lane >> bit & 1 == 1);
        let low_first = self.settled.lanes().into_iter().flat_map(bits);
        VCDValue::Vector(low_first.rev().map(vcd::Value::from).collect())
    }

    fn id(&self) -> usize {
        self.id
    }

    fn verilog(&self) -> VerilogLiteral {
        (self.settled.lanes()[0] as u128).into()
    }

    fn constraints(&self) -> Vec<PinConstraint> {
        Vec::new()
    }
}
