//! A core as its ports show it, whichever simulator is behind them.

use pellicle_hdl::stream::Beat;

pub struct Inputs<'a> {
    pub rst: bool,
    pub s_valid: bool,
    pub s_beat: &'a Beat,
    pub m_ready: bool,
}

pub struct Outputs {
    pub s_ready: bool,
    /// The beat on offer, if `m_axis_tvalid` is high.
    pub m_beat: Option<Beat>,
    pub error: bool,
}

pub trait Pins {
    /// Drives the inputs, and gives the outputs as the next rising edge finds them.
    fn clock(&mut self, inputs: &Inputs) -> Outputs;
}
