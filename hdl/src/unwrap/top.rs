use super::analysis::Analysis;
use super::axi::{MemoryPorts, Reader, Writer};
use super::demodulator::Demodulator;
use super::receiver::Receiver;
use super::reconstruction::Reconstruction;
use super::tree::Solver;
use super::{Config, header};
use crate::cells::{Delay, Reg};
use crate::kernel::*;
use crate::stream::{Fifo, RingBuffer, Stream, StreamPorts};

/// AXI's incrementing burst.
const INCR: i128 = 0b01;
/// AXI's normal memory, which is bufferable but not cacheable.
const NORMAL_MEMORY: i128 = 0b0011;

/// The top of the unwrapping core.
#[derive(LogicBlock)]
pub struct Core {
    title: Title,
    names: Names,
    io: StreamPorts,
    /// The AXI4 master.
    pub m_axi: MemoryPorts,
    receiver: Receiver,
    demodulator: Vec<Demodulator>,
    /// Whether there is a pixel, and whether it is the first, beside the demodulator.
    marks: Delay,
    /// The fields of an input pixel that is already a phase.
    phase: Reg,
    quality: Reg,
    /// It takes the next frame's pixels while the first pass flushes the last rows of this one.
    input_buffer: RingBuffer,
    analysis: Analysis,
    solver: Solver,
    frame_store: Vec<RingBuffer>,
    writer: Vec<Writer>,
    reader: Vec<Reader>,
    reconstruction: Reconstruction,
    fifo: Fifo,
    /// There was a framing error, or an error response, in the last clock.
    has_error: Reg<bool>,
    phase_bits: Const,
    quality_at: Const,
    first_at: Const,
    burst_length: Const,
    burst_size: Const,
}

impl Core {
    pub(super) fn new(config: &Config) -> Self {
        let (raster, words, region) = (config.raster(), config.words(), config.region());
        let field = |bits| Format::unsigned(if config.demodulation().is_none() { bits } else { 0 });
        let internal = || RingBuffer::new(config.store_depth(), words.guided(), 1);
        let mut core = Self {
            title: Title::new("top", header::of(config)),
            names: names![INCR, NORMAL_MEMORY],
            io: StreamPorts::new(config.input(), config.output()),
            m_axi: MemoryPorts::new(region),
            receiver: Receiver::new(config.input().unpadded()),
            demodulator: config
                .demodulation()
                .map(|it| Demodulator::new(config, it))
                .into_iter()
                .collect(),
            marks: Delay::with_reset(Format::unsigned(2), config.input_clocks() - Receiver::CLOCKS),
            phase: Reg::new(field(words.bits)),
            quality: Reg::new(field(words.input().bits - words.bits)),
            input_buffer: RingBuffer::new(
                config.input_depth(),
                Format::unsigned(words.input().bits + 1),
                config.input_clocks(),
            ),
            analysis: Analysis::new(raster, words, config.stored_words()),
            solver: Solver::new(raster, words, config.pace(), config.video),
            frame_store: region.is_none().then(internal).into_iter().collect(),
            writer: region.map(|it| Writer::new(it, words.guided())).into_iter().collect(),
            reader: region.map(|it| Reader::new(it, words.guided())).into_iter().collect(),
            reconstruction: Reconstruction::new(raster, words, config.stored_words(), config.video),
            fifo: Fifo::gapless(config.output(), 1),
            has_error: Reg::default(),
            phase_bits: words.bits.into(),
            quality_at: words.bits.next_multiple_of(8).into(),
            first_at: words.input().bits.into(),
            burst_length: (region.map_or(0, |it| it.burst_beats() - 1)).into(),
            burst_size: (region.map_or(0, |it| clog2(it.data_bits / 8))).into(),
        };
        core.connect_all();
        core
    }
}

impl Logic for Core {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, phase, quality, has_error);
        clock!(self, clock, receiver, marks, input_buffer, analysis, solver, reconstruction, fifo);
        for k in 0..self.demodulator.len() {
            self.demodulator[k].clock.next = self.clock.val();
        }
        for k in 0..self.frame_store.len() {
            self.frame_store[k].clock.next = self.clock.val();
        }
        for k in 0..self.writer.len() {
            self.writer[k].clock.next = self.clock.val();
        }
        for k in 0..self.reader.len() {
            self.reader[k].clock.next = self.clock.val();
        }

        self.s_axis.tready.next = self.input_buffer.room.val();
        self.receiver.rst.next = self.rst.val();
        self.receiver.accepted.next = self.s_axis.tvalid.val() && self.input_buffer.room.val();
        self.receiver.tdata.next = self.s_axis.tdata[0].val();
        self.receiver.tlast.next = self.s_axis.tlast.val();
        self.receiver.tuser.next = self.s_axis.tuser.val();
        self.marks.rst.next = self.rst.val();
        if self.receiver.valid.val() && self.receiver.first.val() {
            self.marks.din.next = 3;
        } else {
            self.marks.din.next = self.receiver.valid.val().into();
        }
        self.phase.d.next = self.receiver.data.val();
        self.quality.d.next = self.receiver.data.val() >> self.quality_at.val();
        self.input_buffer.rst.next = self.rst.val();
        self.input_buffer.write.next = self.marks.dout.val() != 0;
        self.input_buffer.write_data.next = (self.marks.dout.val() >> 1) << self.first_at.val()
            | self.quality.q.val() << self.phase_bits.val()
            | self.phase.q.val();
        for k in 0..self.demodulator.len() {
            self.demodulator[k].samples.next = self.receiver.data.val();
            self.input_buffer.write_data.next = (self.marks.dout.val() >> 1) << self.first_at.val()
                | self.demodulator[k].pixel.val();
        }
        self.input_buffer.commit.next = true;
        self.input_buffer.rollback.next = false;

        self.analysis.rst.next = self.rst.val();
        self.analysis.may_start.next = self.solver.has_buffer.val();
        Stream::join(&mut self.input_buffer.m_axis, &mut self.analysis.s_axis);
        self.analysis.s_axis.tuser.next =
            self.input_buffer.m_axis.tdata[0].val() >> self.first_at.val() == 1;
        self.solver.rst.next = self.rst.val();
        self.solver.analysis_restart.next = self.analysis.restart.val();
        self.solver.analysis_done.next = self.analysis.done.val();
        self.solver.span.next = self.analysis.span.val();
        self.solver.span_valid.next = self.analysis.span_valid.val();
        self.solver.anchor_is_valid.next = self.analysis.anchor_is_valid.val();
        self.solver.anchor_phase.next = self.analysis.anchor_phase.val();
        self.solver.reconstruction_restart.next = self.reconstruction.restart.val();
        self.solver.reconstruction_done.next = self.reconstruction.done.val();
        self.reconstruction.rst.next = self.rst.val();
        self.reconstruction.may_start.next = self.solver.has_result.val();
        self.reconstruction.room.next = self.fifo.room.val();
        self.reconstruction.anchor_valid.next = self.solver.anchor_valid.val();
        self.reconstruction.anchor_cycles.next = self.solver.anchor_cycles.val();
        self.reconstruction.offset.next = self.solver.offset.val();
        self.reconstruction.frame_is_doubtful.next = self.solver.frame_is_doubtful.val();

        for k in 0..self.frame_store.len() {
            self.frame_store[k].rst.next = self.rst.val();
            self.frame_store[k].write.next = self.analysis.guided_valid.val();
            self.frame_store[k].write_data.next = self.analysis.guided.val();
            self.frame_store[k].commit.next = self.analysis.done.val();
            self.frame_store[k].rollback.next = self.analysis.aborted.val();
            self.analysis.room.next = self.frame_store[k].room.val();
            Stream::join(&mut self.frame_store[k].m_axis, &mut self.reconstruction.s_axis);
            self.has_error.d.next = self.receiver.error.val();
        }
        for k in 0..self.writer.len() {
            self.writer[k].rst.next = self.rst.val();
            self.writer[k].write.next = self.analysis.guided_valid.val();
            self.writer[k].write_data.next = self.analysis.guided.val();
            self.writer[k].done.next = self.analysis.done.val();
            self.writer[k].aborted.next = self.analysis.aborted.val();
            self.writer[k].released.next = self.reconstruction.done.val();
            self.analysis.room.next = self.writer[k].room.val();
            self.reader[k].rst.next = self.rst.val();
            self.reader[k].stored.next = self.writer[k].stored.val();
            Stream::join(&mut self.reader[k].m_axis, &mut self.reconstruction.s_axis);
            self.reconstruction.s_axis.tuser.next =
                self.reader[k].m_axis.tuser.val() || self.writer[k].frame_has_failed.val();
            self.has_error.d.next = self.receiver.error.val()
                || self.writer[k].error.val()
                || self.reader[k].error.val();

            self.m_axi.awaddr.next = self.writer[k].awaddr.val();
            self.m_axi.awvalid.next = self.writer[k].awvalid.val();
            self.writer[k].awready.next = self.m_axi.awready.val();
            self.m_axi.wdata.next = self.writer[k].wdata.val();
            self.m_axi.wlast.next = self.writer[k].wlast.val();
            self.m_axi.wvalid.next = self.writer[k].wvalid.val();
            self.writer[k].wready.next = self.m_axi.wready.val();
            self.writer[k].bresp.next = self.m_axi.bresp.val();
            self.writer[k].bvalid.next = self.m_axi.bvalid.val();
            self.m_axi.araddr.next = self.reader[k].araddr.val();
            self.m_axi.arvalid.next = self.reader[k].arvalid.val();
            self.reader[k].arready.next = self.m_axi.arready.val();
            self.reader[k].rdata.next = self.m_axi.rdata.val();
            self.reader[k].rresp.next = self.m_axi.rresp.val();
            self.reader[k].rvalid.next = self.m_axi.rvalid.val();

            self.m_axi.awid.next = 0;
            self.m_axi.awlen.next = self.burst_length.val();
            self.m_axi.awsize.next = self.burst_size.val();
            self.m_axi.awburst.next = INCR;
            self.m_axi.awlock.next = false;
            self.m_axi.awcache.next = NORMAL_MEMORY;
            self.m_axi.awprot.next = 0;
            self.m_axi.wstrb.next = -1;
            self.m_axi.bready.next = true;
            self.m_axi.arid.next = 0;
            self.m_axi.arlen.next = self.burst_length.val();
            self.m_axi.arsize.next = self.burst_size.val();
            self.m_axi.arburst.next = INCR;
            self.m_axi.arlock.next = false;
            self.m_axi.arcache.next = NORMAL_MEMORY;
            self.m_axi.arprot.next = 0;
            self.m_axi.rready.next = true;
        }
        if self.rst.val() {
            self.has_error.d.next = false;
        }
        self.error.next = self.has_error.q.val();

        self.fifo.rst.next = self.rst.val();
        self.fifo.s_axis.tdata[0].next = self.reconstruction.pixel.val();
        self.fifo.s_axis.tlast.next = self.reconstruction.last.val();
        self.fifo.s_axis.tuser.next = self.reconstruction.user.val();
        self.fifo.s_axis.tvalid.next = self.reconstruction.valid.val();
        Stream::join(&mut self.fifo.m_axis, &mut self.io.m_axis);
    }
}
ports!(Core, StreamPorts);
