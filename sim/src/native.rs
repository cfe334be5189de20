//! A core in `rust_hdl`'s simulator.

use pellicle_hdl::kernel::{Clock, Lane};
use pellicle_hdl::stream::{Beat, Core};

use crate::pins::{Inputs, Outputs, Pins};

/// A signal crosses one level of the hierarchy in a pass; no core needs a tenth of these.
const MAX_PASSES: usize = 1000;

fn settle(core: &mut Core, clk: bool) {
    core.clock.next = Clock { clk };
    assert!(rust_hdl_core::simulate::simulate(core, MAX_PASSES), "a kernel has a logic loop");
}

impl Pins for Core {
    fn clock(&mut self, inputs: &Inputs) -> Outputs {
        let lane = |bytes: &[u8]| Lane {
            next: bytes.iter().rev().fold(0, |value, &byte| value << 8 | i128::from(byte)),
        };
        let lane_bytes = self.s_axis_tdata.shape().format.bits / 8;
        self.rst.next = inputs.rst;
        self.s_axis_tdata.next = inputs.s_beat.data.chunks(lane_bytes).map(lane).collect();
        self.s_axis_tvalid.next = inputs.s_valid;
        self.s_axis_tlast.next = inputs.s_beat.last;
        self.s_axis_tuser.next = inputs.s_beat.user;
        self.m_axis_tready.next = inputs.m_ready;
        settle(self, false);

        let lane_bytes = self.m_axis_tdata.shape().format.bits / 8;
        let bytes = |lane: &Lane| lane.val().to_le_bytes().into_iter().take(lane_bytes);
        let outputs = Outputs {
            s_ready: self.s_axis_tready.val(),
            m_beat: self.m_axis_tvalid.val().then(|| Beat {
                data: self.m_axis_tdata.val().iter().flat_map(bytes).collect(),
                last: self.m_axis_tlast.val(),
                user: self.m_axis_tuser.val(),
            }),
            error: self.error.val(),
        };
        settle(self, true);
        outputs
    }
}
