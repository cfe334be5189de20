//! The ports of a streaming core, on a Verilator model.

use pellicle_hdl::stream::{Beat, Layout};

use super::Model;
use crate::pins::{Inputs, Outputs, Pins};

/// In the order of [`NAMES`].
enum Port {
    Clk,
    Rst,
    SData,
    SValid,
    SReady,
    SLast,
    MData,
    MValid,
    MReady,
    MLast,
    Error,
    SUser,
    MUser,
}

const NAMES: [&str; 13] = [
    "clk",
    "rst",
    "s_axis_tdata",
    "s_axis_tvalid",
    "s_axis_tready",
    "s_axis_tlast",
    "m_axis_tdata",
    "m_axis_tvalid",
    "m_axis_tready",
    "m_axis_tlast",
    "error",
    "s_axis_tuser",
    "m_axis_tuser",
];

pub struct StreamPorts {
    pub model: Model,
    pub output: Layout,
}

impl StreamPorts {
    pub fn names(output: Layout) -> &'static [&'static str] {
        if output.video { &NAMES } else { &NAMES[..Port::SUser as usize] }
    }

    fn get(&mut self, port: Port) -> bool {
        self.model.port(port as usize)[0] != 0
    }

    fn set(&mut self, port: Port, high: bool) {
        self.model.port(port as usize)[0] = high.into();
    }
}

impl Pins for StreamPorts {
    fn clock(&mut self, inputs: &Inputs) -> Outputs {
        let (Beat { data, last, user }, video) = (inputs.s_beat, self.output.video);
        self.model.port(Port::SData as usize)[..data.len()].copy_from_slice(data);
        self.set(Port::Rst, inputs.rst);
        self.set(Port::SValid, inputs.s_valid);
        self.set(Port::SLast, *last);
        if video {
            self.set(Port::SUser, *user);
        }
        self.set(Port::MReady, inputs.m_ready);
        self.set(Port::Clk, false);
        self.model.settle();

        let outputs = Outputs {
            s_ready: self.get(Port::SReady),
            m_beat: self.get(Port::MValid).then(|| Beat {
                data: self.model.port(Port::MData as usize)[..self.output.beat().bits() / 8].into(),
                last: self.get(Port::MLast),
                user: video && self.get(Port::MUser),
            }),
            error: self.get(Port::Error),
        };
        self.set(Port::Clk, true);
        self.model.settle();
        outputs
    }
}
