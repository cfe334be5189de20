use crate::kernel::*;

/// The writer recognises a register by this template, and inlines it into its parent's module.
pub(crate) const REGISTER_TEMPLATE: &str = "always @(posedge clk) q <= d;";

/// Flip-flops for a flag, an integer or a row. Set it up with [`dff_setup!`](crate::dff_setup).
#[derive(LogicBlock)]
pub struct Reg<V: Value = i128> {
    /// The clock.
    pub clock: Signal<In, Clock>,
    /// The value after the next rising edge.
    pub d: Net<In, V>,
    /// The value now.
    pub q: Net<Out, V>,
}

impl<V: Value> Reg<V> {
    /// A register with no reset of its own.
    pub fn new(shape: impl Into<Shape>) -> Self {
        let shape = shape.into();
        Self { clock: Signal::default(), d: Net::new(shape), q: Net::new(shape) }
    }

    /// `count` registers of one shape.
    pub fn many(count: usize, shape: impl Into<Shape> + Copy) -> Vec<Self> {
        (0..count).map(|_| Self::new(shape)).collect()
    }
}

impl Default for Reg<bool> {
    fn default() -> Self {
        Self::new(Shape::FLAG)
    }
}

impl<V: Value> Logic for Reg<V> {
    fn update(&mut self) {
        if self.clock.pos_edge() {
            self.q.next = self.d.val();
        }
    }

    fn connect(&mut self) {
        self.q.connect();
    }

    fn hdl(&self) -> Verilog {
        Verilog::Custom(REGISTER_TEMPLATE.into())
    }
}
