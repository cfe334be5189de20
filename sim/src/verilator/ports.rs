//! The ports of a core, on a Verilator model.

use pellicle_hdl::stream::Beat;

use super::Model;
use crate::pins::{Inputs, LiteInputs, LiteOutputs, MemoryInputs, MemoryOutputs, Outputs, Pins};
use crate::{Frames, Waveform};

/// In the order of [`STREAM_NAMES`].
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

const STREAM_NAMES: [&str; 13] = [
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

/// In the order of [`CorePorts::drive_lite`].
const LITE_INPUTS: [&str; 9] = [
    "s_axil_awaddr",
    "s_axil_awvalid",
    "s_axil_wdata",
    "s_axil_wstrb",
    "s_axil_wvalid",
    "s_axil_bready",
    "s_axil_araddr",
    "s_axil_arvalid",
    "s_axil_rready",
];

/// In the order of [`CorePorts::watch_lite`].
const LITE_OUTPUTS: [&str; 8] = [
    "s_axil_awready",
    "s_axil_wready",
    "s_axil_bvalid",
    "s_axil_bresp",
    "s_axil_arready",
    "s_axil_rvalid",
    "s_axil_rresp",
    "s_axil_rdata",
];

pub struct CorePorts {
    pub model: Model,
    pub frames: Frames,
    pub waveform: Option<Waveform>,
}

impl CorePorts {
    pub fn names(frames: Frames) -> Vec<&'static str> {
        let streams = STREAM_NAMES.into_iter().take(Self::framing_ports(frames));
        let dest = (frames.input.kinds > 1).then_some("s_axis_tdest");
        let lite = LITE_INPUTS.into_iter().chain(LITE_OUTPUTS).filter(|_| frames.has_lite);
        let memory = MemoryInputs::NAMES.into_iter().chain(MemoryOutputs::NAMES);
        let (memory, overflow) =
            (memory.filter(|_| frames.region.is_some()), frames.can_wrap.then_some("overflow"));
        streams.chain(dest).chain(overflow).chain(lite).chain(memory).collect()
    }

    /// The number of ports up to `tlast` and `tuser`; `tdest` is the next.
    fn framing_ports(frames: Frames) -> usize {
        if frames.output.video { STREAM_NAMES.len() } else { Port::SUser as usize }
    }

    fn stream_ports(&self) -> usize {
        Self::framing_ports(self.frames) + usize::from(self.frames.input.kinds > 1)
    }

    fn settle(&mut self, clk: bool) {
        self.set(Port::Clk, clk);
        self.model.settle();
        if let Some(waveform) = &self.waveform
            && let Some(time) = waveform.next_time()
        {
            waveform.append(self.model.dump(time));
        }
    }

    fn get(&mut self, port: Port) -> bool {
        self.model.port(port as usize)[0] != 0
    }

    fn set(&mut self, port: Port, high: bool) {
        self.model.port(port as usize)[0] = high.into();
    }

    fn drive_lite(&mut self, lite: LiteInputs) {
        let values: [u32; LITE_INPUTS.len()] = [
            lite.awaddr.into(),
            lite.awvalid.into(),
            lite.wdata,
            lite.wstrb.into(),
            lite.wvalid.into(),
            lite.bready.into(),
            lite.araddr.into(),
            lite.arvalid.into(),
            lite.rready.into(),
        ];
        self.drive_bus(values.map(u64::from));
    }

    /// Sets the inputs of the one bus that follows the streams.
    fn drive_bus<const N: usize>(&mut self, values: [u64; N]) {
        for (index, value) in (self.stream_ports()..).zip(values) {
            let bytes = self.model.port(index).iter_mut().zip(value.to_le_bytes());
            bytes.for_each(|(pin, byte)| *pin = byte);
        }
    }

    /// The outputs of that bus, which follow so many `inputs`.
    fn watch_bus<const N: usize>(&mut self, inputs: usize) -> [u64; N] {
        let first = self.stream_ports() + inputs;
        std::array::from_fn(|index| {
            let bytes = self.model.port(first + index).iter().rev();
            bytes.fold(0, |value, &byte| value << 8 | u64::from(byte))
        })
    }

    fn watch_lite(&mut self) -> LiteOutputs {
        let [awready, wready, bvalid, bresp, arready, rvalid, rresp, rdata] =
            self.watch_bus(LITE_INPUTS.len());
        LiteOutputs {
            awready: awready == 1,
            wready: wready == 1,
            write_response: (bvalid == 1).then_some(bresp as u8),
            arready: arready == 1,
            read_response: (rvalid == 1).then_some((rresp as u8, rdata as u32)),
        }
    }
}

impl Pins for CorePorts {
    fn clock(&mut self, inputs: &Inputs) -> Outputs {
        let Frames { input, output, has_lite, can_wrap, region, .. } = self.frames;
        let (Beat { data, last, user, dest }, video) = (inputs.s_beat, output.video);
        self.model.port(Port::SData as usize)[..data.len()].copy_from_slice(data);
        self.set(Port::Rst, inputs.rst);
        self.set(Port::SValid, inputs.s_valid);
        self.set(Port::SLast, *last);
        if video {
            self.set(Port::SUser, *user);
        }
        self.set(Port::MReady, inputs.m_ready);
        if input.kinds > 1 {
            self.model.port(Self::framing_ports(self.frames))[0] = *dest;
        }
        if has_lite {
            self.drive_lite(inputs.lite);
        }
        if region.is_some() {
            self.drive_bus(inputs.memory.values());
        }
        self.settle(false);

        let outputs = Outputs {
            s_ready: self.get(Port::SReady),
            m_beat: self.get(Port::MValid).then(|| Beat {
                data: self.model.port(Port::MData as usize)[..output.beat().bits() / 8].into(),
                last: self.get(Port::MLast),
                user: video && self.get(Port::MUser),
                dest: 0,
            }),
            error: self.get(Port::Error),
            overflow: can_wrap && self.watch_bus(0) == [1],
            lite: if has_lite { self.watch_lite() } else { LiteOutputs::default() },
            memory: region.map_or_else(MemoryOutputs::default, |_| {
                MemoryOutputs::from_values(self.watch_bus(MemoryInputs::NAMES.len()))
            }),
        };
        self.settle(true);
        outputs
    }
}
