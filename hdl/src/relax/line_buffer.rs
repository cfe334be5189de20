use super::words::*;
use crate::cells::{Ram, Reg};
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
    found: Reg<bool>,
    /// A block RAM's output arrives too late in the clock to feed logic, so it is registered.
    beat: Reg<Row>,
}

impl LineBuffer {
    /// From `read_sideband` to `read_beat`.
    pub const CLOCKS: usize = 2;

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
            found: Reg::default(),
            beat: Reg::new(beat(lanes)),
        }
    }
}

impl Logic for LineBuffer {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, read_column, write_column, found, beat);
        clock!(self, clock, ram);

        self.ram.write.next = (self.write_sideband.val() & BEAT) != 0;
        self.ram.write_address.next = self.write_column.q.val();
        self.ram.write_data.next = self.write_beat.val();
        if (self.write_sideband.val() & PADDING) != 0 {
            self.write_column.d.next = 0;
        } else if (self.write_sideband.val() & BEAT) != 0 {
            self.write_column.d.next = self.write_column.q.val() + 1;
        }

        self.ram.read.next = (self.read_sideband.val() & BEAT) != 0;
        self.ram.read_address.next = self.read_column.q.val();
        if (self.read_sideband.val() & PADDING) != 0 {
            self.read_column.d.next = 0;
        } else if (self.read_sideband.val() & BEAT) != 0 {
            self.read_column.d.next = self.read_column.q.val() + 1;
        }

        self.found.d.next = (self.read_sideband.val() & (BEAT | FRESH)) == BEAT;
        if self.found.q.val() {
            self.beat.d.next = self.ram.read_data.val();
        } else {
            for j in 0..self.read_beat.lanes() {
                self.beat.d[j].next = 0;
            }
        }
        self.read_beat.next = self.beat.q.val();
    }
}
