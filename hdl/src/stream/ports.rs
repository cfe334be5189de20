use super::{Layout, Sink, Source};
use crate::kernel::*;

/// The ports that every core has.
#[allow(missing_docs)]
#[derive(LogicBlock)]
pub struct StreamPorts {
    pub clock: Signal<In, Clock>,
    pub rst: Flag<In>,
    pub s_axis: Sink,
    pub m_axis: Source,
    pub error: Flag<Out>,
    pub overflow: Flag<Out>,
}

impl StreamPorts {
    pub(crate) fn new(input: Layout, output: Layout) -> Self {
        Self {
            clock: Signal::default(),
            rst: Flag::default(),
            s_axis: Sink::new(input),
            m_axis: Source::new(output),
            error: Flag::default(),
            overflow: Flag::optional(false),
        }
    }

    /// Those of a kernel that checks no framing.
    pub(crate) fn without_error(self) -> Self {
        Self { error: Flag::optional(false), ..self }
    }
}

impl Logic for StreamPorts {
    fn update(&mut self) {}

    /// `rust_hdl` lets a top's own inputs be driven from outside, but not those of its bundle.
    fn connect(&mut self) {
        self.clock.connect();
        self.rst.connect();
        self.s_axis.connect_signals();
        self.m_axis.connect_signals();
    }
}
