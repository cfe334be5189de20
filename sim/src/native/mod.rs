//! A core in `rust_hdl`'s simulator.

mod recorder;

use std::ops::DerefMut;

use pellicle_hdl::kernel::{Block, Clock, Lane};
use pellicle_hdl::stream::{self, Beat, StreamPorts};
use pellicle_hdl::{relax, unwrap};

use crate::Waveform;
use crate::pins::{Inputs, LiteOutputs, MemoryOutputs, Outputs, Pins};
use recorder::Recorder;

/// A signal crosses one level of the hierarchy in a pass; no core needs a tenth of these.
const MAX_PASSES: usize = 1000;

pub(crate) struct Native<K> {
    top: K,
    recorder: Option<Recorder>,
}

impl<K: Top> Native<K> {
    pub fn new(top: K, waveform: Option<Waveform>) -> Self {
        Self { recorder: waveform.map(|waveform| Recorder::new(&top, waveform)), top }
    }

    fn record(&mut self) {
        if let Some(recorder) = &mut self.recorder {
            recorder.record(&self.top);
        }
    }
}

impl<K: Top> Pins for Native<K> {
    fn clock(&mut self, inputs: &Inputs) -> Outputs {
        let outputs = self.top.drive(inputs);
        self.record();
        self.top.settle(true);
        self.record();
        outputs
    }
}

pub(crate) trait Top: Block + DerefMut<Target = StreamPorts> + Sized {
    /// The first half of a clock.
    fn drive(&mut self, inputs: &Inputs) -> Outputs {
        self.drive_streams(inputs)
    }

    fn settle(&mut self, clk: bool) {
        self.clock.next = Clock { clk };
        assert!(rust_hdl_core::simulate::simulate(self, MAX_PASSES), "a kernel has a logic loop");
    }

    fn drive_streams(&mut self, inputs: &Inputs) -> Outputs {
        let lane = |bytes: &[u8]| Lane {
            next: bytes.iter().rev().fold(0, |value, &byte| value << 8 | i128::from(byte)),
        };
        let lane_bytes = self.s_axis.tdata.shape().format.bits / 8;
        self.rst.next = inputs.rst;
        self.s_axis.tdata.next = inputs.s_beat.data.chunks(lane_bytes).map(lane).collect();
        self.s_axis.tvalid.next = inputs.s_valid;
        self.s_axis.tlast.next = inputs.s_beat.last;
        self.s_axis.tuser.next = inputs.s_beat.user;
        self.s_axis.tdest.next = inputs.s_beat.dest.into();
        self.m_axis.tready.next = inputs.m_ready;
        self.settle(false);

        let lane_bytes = self.m_axis.tdata.shape().format.bits / 8;
        let bytes = |lane: &Lane| lane.val().to_le_bytes().into_iter().take(lane_bytes);
        Outputs {
            s_ready: self.s_axis.tready.val(),
            m_beat: self.m_axis.tvalid.val().then(|| Beat {
                data: self.m_axis.tdata.val().iter().flat_map(bytes).collect(),
                last: self.m_axis.tlast.val(),
                user: self.m_axis.tuser.val(),
                dest: 0,
            }),
            error: self.error.val(),
            overflow: self.overflow.val(),
            lite: LiteOutputs::default(),
            memory: MemoryOutputs::default(),
        }
    }
}

impl Top for stream::Core {}

impl Top for relax::Core {
    fn drive(&mut self, inputs: &Inputs) -> Outputs {
        let lite = inputs.lite;
        self.s_axil_awaddr.next = lite.awaddr.into();
        self.s_axil_awvalid.next = lite.awvalid;
        self.s_axil_wdata.next = lite.wdata.into();
        self.s_axil_wstrb.next = lite.wstrb.into();
        self.s_axil_wvalid.next = lite.wvalid;
        self.s_axil_bready.next = lite.bready;
        self.s_axil_araddr.next = lite.araddr.into();
        self.s_axil_arvalid.next = lite.arvalid;
        self.s_axil_rready.next = lite.rready;
        let mut outputs = self.drive_streams(inputs);
        outputs.lite = LiteOutputs {
            awready: self.s_axil_awready.val(),
            wready: self.s_axil_wready.val(),
            write_response: self.s_axil_bvalid.val().then(|| self.s_axil_bresp.val() as u8),
            arready: self.s_axil_arready.val(),
            read_response: (self.s_axil_rvalid.val())
                .then(|| (self.s_axil_rresp.val() as u8, self.s_axil_rdata.val() as u32)),
        };
        outputs
    }
}

impl Top for unwrap::Core {
    fn drive(&mut self, inputs: &Inputs) -> Outputs {
        let [awready, wready, arready, bvalid, bresp, rvalid, rdata, rresp, rlast] =
            inputs.memory.values();
        let axi = &mut self.m_axi;
        axi.awready.next = awready == 1;
        axi.wready.next = wready == 1;
        axi.arready.next = arready == 1;
        axi.bvalid.next = bvalid == 1;
        axi.bresp.next = bresp.into();
        axi.rvalid.next = rvalid == 1;
        axi.rdata.next = rdata.into();
        axi.rresp.next = rresp.into();
        axi.rlast.next = rlast == 1;
        let mut outputs = self.drive_streams(inputs);
        let axi = &self.m_axi;
        let values = [
            axi.awvalid.val().into(),
            axi.awaddr.val(),
            axi.awlen.val(),
            axi.awsize.val(),
            axi.awburst.val(),
            axi.arvalid.val().into(),
            axi.araddr.val(),
            axi.arlen.val(),
            axi.arsize.val(),
            axi.arburst.val(),
            axi.wvalid.val().into(),
            axi.wdata.val(),
            axi.wstrb.val(),
            axi.wlast.val().into(),
            axi.bready.val().into(),
            axi.rready.val().into(),
        ];
        outputs.memory = MemoryOutputs::from_values(values.map(|value| value as u64));
        outputs
    }
}
