use super::Config;
use super::input_framer::InputFramer;
use super::output_framer::OutputFramer;
use super::registers::Registers;
use super::stage::Stage;
use crate::kernel::*;
use crate::lite::{ADDRESS, LiteSlave, RESPONSE, STROBES, WORD};
use crate::stream::{Fifo, SkidBuffer, Stream, StreamPorts};

/// The top of the core. Its public fields are the Verilog's AXI4-Lite ports.
#[allow(missing_docs)]
#[derive(LogicBlock)]
pub struct Core {
    title: Title,
    io: StreamPorts,
    pub s_axil_awaddr: Wire<In>,
    pub s_axil_awvalid: Flag<In>,
    pub s_axil_awready: Flag<Out>,
    pub s_axil_wdata: Wire<In>,
    pub s_axil_wstrb: Wire<In>,
    pub s_axil_wvalid: Flag<In>,
    pub s_axil_wready: Flag<Out>,
    pub s_axil_bresp: Wire<Out>,
    pub s_axil_bvalid: Flag<Out>,
    pub s_axil_bready: Flag<In>,
    pub s_axil_araddr: Wire<In>,
    pub s_axil_arvalid: Flag<In>,
    pub s_axil_arready: Flag<Out>,
    pub s_axil_rdata: Wire<Out>,
    pub s_axil_rresp: Wire<Out>,
    pub s_axil_rvalid: Flag<Out>,
    pub s_axil_rready: Flag<In>,
    lite: LiteSlave,
    registers: Registers,
    skid: SkidBuffer,
    input_framer: InputFramer,
    stage: Vec<Stage>,
    output_framer: OutputFramer,
    fifo: Fifo,
    last: Const<usize>,
}
ports!(Core, StreamPorts);

impl Core {
    pub(super) fn new(header: String, config: &Config) -> Self {
        let (ports, beats) = (config.layout((1, 1)), config.max_width.div_ceil(config.lanes));
        let layout = ports.unpadded();
        let mut core = Self {
            title: Title::new("top", header),
            io: StreamPorts::new(ports, ports),
            s_axil_awaddr: Wire::new(ADDRESS),
            s_axil_awvalid: Flag::default(),
            s_axil_awready: Flag::default(),
            s_axil_wdata: Wire::new(WORD),
            s_axil_wstrb: Wire::new(STROBES),
            s_axil_wvalid: Flag::default(),
            s_axil_wready: Flag::default(),
            s_axil_bresp: Wire::new(RESPONSE),
            s_axil_bvalid: Flag::default(),
            s_axil_bready: Flag::default(),
            s_axil_araddr: Wire::new(ADDRESS),
            s_axil_arvalid: Flag::default(),
            s_axil_arready: Flag::default(),
            s_axil_rdata: Wire::new(WORD),
            s_axil_rresp: Wire::new(RESPONSE),
            s_axil_rvalid: Flag::default(),
            s_axil_rready: Flag::default(),
            lite: LiteSlave::new(),
            registers: Registers::new(config),
            skid: SkidBuffer::new(layout),
            input_framer: InputFramer::new(config),
            stage: (0..config.stages).map(|_| Stage::new(beats, config.lanes)).collect(),
            output_framer: OutputFramer::new(config),
            fifo: Fifo::new(layout, config.pipeline_clocks()),
            last: (config.stages - 1).into(),
        };
        core.connect_all();
        core
    }
}

impl Logic for Core {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, lite, registers, skid, input_framer, output_framer, fifo);

        self.lite.rst.next = self.rst.val();
        self.lite.awaddr.next = self.s_axil_awaddr.val();
        self.lite.awvalid.next = self.s_axil_awvalid.val();
        self.lite.wdata.next = self.s_axil_wdata.val();
        self.lite.wstrb.next = self.s_axil_wstrb.val();
        self.lite.wvalid.next = self.s_axil_wvalid.val();
        self.lite.bready.next = self.s_axil_bready.val();
        self.lite.araddr.next = self.s_axil_araddr.val();
        self.lite.arvalid.next = self.s_axil_arvalid.val();
        self.lite.rready.next = self.s_axil_rready.val();
        self.lite.write_ok.next = self.registers.write_ok.val();
        self.lite.read_data.next = self.registers.read_data.val();
        self.lite.read_ok.next = self.registers.read_ok.val();
        self.s_axil_awready.next = self.lite.wready.val();
        self.s_axil_wready.next = self.lite.wready.val();
        self.s_axil_bresp.next = self.lite.bresp.val();
        self.s_axil_bvalid.next = self.lite.bvalid.val();
        self.s_axil_arready.next = self.lite.arready.val();
        self.s_axil_rdata.next = self.lite.rdata.val();
        self.s_axil_rresp.next = self.lite.rresp.val();
        self.s_axil_rvalid.next = self.lite.rvalid.val();

        self.registers.rst.next = self.rst.val();
        self.registers.writing.next = self.lite.writing.val();
        self.registers.write.next = self.lite.write.val();
        self.registers.write_address.next = self.lite.write_address.val();
        self.registers.write_data.next = self.lite.write_data.val();
        self.registers.read_address.next = self.lite.read_address.val();
        self.registers.busy.next = self.input_framer.busy.val();
        self.registers.saturated.next = self.output_framer.saturated.val();

        self.skid.rst.next = self.rst.val();
        Stream::join(&mut self.io.s_axis, &mut self.skid.s_axis);

        self.input_framer.rst.next = self.rst.val();
        self.input_framer.run.next = self.registers.run.val();
        self.input_framer.width.next = self.registers.width.val();
        self.input_framer.height.next = self.registers.height.val();
        self.input_framer.room.next = self.fifo.room.val();
        self.input_framer.frame_done.next = self.output_framer.frame_done.val();
        Stream::join(&mut self.skid.m_axis, &mut self.input_framer.s_axis);
        self.error.next = self.input_framer.error.val();

        self.stage[0].in_sideband.next = self.input_framer.sideband.val();
        self.stage[0].in_beat.next = self.input_framer.beat.val();
        for k in 1..self.stage.len() {
            self.stage[k].in_sideband.next = self.stage[k - 1].out_sideband.val();
            self.stage[k].in_beat.next = self.stage[k - 1].out_beat.val();
        }
        for k in 0..self.stage.len() {
            self.stage[k].clock.next = self.clock.val();
            self.stage[k].rst.next = self.rst.val();
            self.stage[k].step.next = self.registers.step[k].val();
            self.stage[k].misfit_gain.next = self.registers.misfit_gain.val();
            self.stage[k].target_gain.next = self.registers.target_gain.val();
        }

        self.output_framer.rst.next = self.rst.val();
        self.output_framer.height.next = self.registers.height.val();
        self.output_framer.sideband.next = self.stage[self.last.val()].out_sideband.val();
        self.output_framer.beat.next = self.stage[self.last.val()].out_beat.val();

        self.fifo.rst.next = self.rst.val();
        Stream::join(&mut self.output_framer.m_axis, &mut self.fifo.s_axis);
        Stream::join(&mut self.fifo.m_axis, &mut self.io.m_axis);
    }
}
