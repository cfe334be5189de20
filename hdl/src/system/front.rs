use super::framer::Framer;
use super::input_buffer::InputBuffer;
use super::tiler::Tiler;
use crate::kernel::*;
use crate::stream::{Layout, Stream, StreamPorts};

/// All that comes between the port and a core that works in tiles.
#[derive(LogicBlock)]
pub(super) struct Front {
    title: Title,
    io: StreamPorts,
    buffer: Vec<InputBuffer>,
    framer: Framer,
    tiler: Vec<Tiler>,
    has_buffer: Const<bool>,
    has_tiler: Const<bool>,
}
ports!(Front, StreamPorts);

impl Front {
    /// It takes `frames`, and gives the core's `tiles`.
    pub fn new(
        [frames, tiles]: [Layout; 2],
        buffer: Option<InputBuffer>,
        framer: Framer,
        tiler: Option<Tiler>,
    ) -> Self {
        Self {
            title: Title::new("front", "Takes whole frames, and gives the core its tiles."),
            io: StreamPorts::new(frames, tiles),
            has_buffer: buffer.is_some().into(),
            has_tiler: tiler.is_some().into(),
            buffer: buffer.into_iter().collect(),
            framer,
            tiler: tiler.into_iter().collect(),
        }
    }
}

impl Logic for Front {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, framer);

        if !self.has_buffer.val() {
            Stream::join(&mut self.io.s_axis, &mut self.framer.s_axis);
        }
        for k in 0..self.buffer.len() {
            self.buffer[k].clock.next = self.clock.val();
            self.buffer[k].rst.next = self.rst.val();
            Stream::join(&mut self.io.s_axis, &mut self.buffer[k].s_axis);
            Stream::join(&mut self.buffer[k].m_axis, &mut self.framer.s_axis);
        }

        self.framer.rst.next = self.rst.val();
        self.error.next = self.framer.error.val();

        if !self.has_tiler.val() {
            Stream::join(&mut self.framer.m_axis, &mut self.io.m_axis);
        }
        for k in 0..self.tiler.len() {
            self.tiler[k].clock.next = self.clock.val();
            self.tiler[k].rst.next = self.rst.val();
            Stream::join(&mut self.framer.m_axis, &mut self.tiler[k].s_axis);
            Stream::join(&mut self.tiler[k].m_axis, &mut self.io.m_axis);
        }
    }
}
