use super::words::*;
use crate::cells::{Delay, Ram, Reg};
use crate::kernel::*;

/// A line buffer. For each slot on its read side it outputs the beat last written to that column,
/// or masked pixels if there is none. Each side counts columns from its sideband.
#[derive(LogicBlock)]
pub(super) struct LineBuffer {
    title: Title,
    names: Names,
    pub clock: Signal<In, Clock>,
    pub read_sideband: Wire<In>,
    pub read_beat: Bus<Out>,
    pub write_sideband: Wire<In>,
    pub write_beat: Bus<In>,
    ram: Ram,
    /// The column of the next beat on each side.
    read_column: Reg,
    write_column: Reg,
    /// The RAM's output is a beat of this frame.
    found: Delay,
}

impl LineBuffer {
    /// From `read_sideband` to `read_beat`.
    pub const CLOCKS: usize = Ram::STEPS;

    pub fn new(beats: usize, lanes: usize) -> Self {
        Self {
            title: Title::new("line_buffer", format!("A line buffer of {beats} beats.")),
            names: names![BEAT, PADDING, FRESH],
            clock: Signal::default(),
            read_sideband: Wire::new(SIDEBAND),
            read_beat: Bus::new(beat(lanes)),
            write_sideband: Wire::new(SIDEBAND),
            write_beat: Bus::new(beat(lanes)),
            ram: Ram::new(beats, beat(lanes)),
            read_column: Reg::new(Format::index(beats)),
            write_column: Reg::new(Format::index(beats)),
            found: Delay::free_running(unsigned(1), Self::CLOCKS),
        }
    }
}

impl Logic for LineBuffer {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, read_column, write_column);
        clock!(self, clock, ram, found);

        self.ram.write.next = (self.write_sideband.val() & BEAT) != 0;
        self.ram.write_address.next = self.write_column.q.val();
        self.ram.write_data.next = self.write_beat.val();
        if (self.write_sideband.val() & PADDING) != 0 {
            self.write_column.d.next = 0;
        } else if (self.write_sideband.val() & BEAT) != 0 {
            self.write_column.d.next = self.write_column.q.val() + 1;
        }

        self.ram.ce.next = true;
        self.ram.read_address.next = self.read_column.q.val();
        if (self.read_sideband.val() & PADDING) != 0 {
            self.read_column.d.next = 0;
        } else if (self.read_sideband.val() & BEAT) != 0 {
            self.read_column.d.next = self.read_column.q.val() + 1;
        }

        self.found.din.next = ((self.read_sideband.val() & (BEAT | FRESH)) == BEAT).into();
        for j in 0..self.read_beat.lanes() {
            if self.found.dout.val() == 1 {
                self.read_beat[j].next = self.ram.read_data[j].val();
            } else {
                self.read_beat[j].next = 0;
            }
        }
    }
}
