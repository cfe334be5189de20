use super::words::*;
use crate::cells::{Ram, Reg};
use crate::kernel::*;

/// A line buffer. For each slot on its reading side it gives the beat of that column that was last
/// written, or masked pixels if there is none. Each side finds its column by the marks.
#[derive(LogicBlock)]
pub(super) struct Line {
    title: Title,
    names: Names,
    pub clock: Signal<In, Clock>,
    pub read_marks: Wire<In>,
    pub read_beat: Bus<Out>,
    pub write_marks: Wire<In>,
    pub write_beat: Bus<In>,
    ram: Ram,
    read_column: Reg,
    write_column: Reg,
    found: Reg<bool>,
    /// A block RAM's output is too late in its clock to compute with.
    beat: Reg<Row>,
}

impl Line {
    /// From `read_marks` to `read_beat`.
    pub const CLOCKS: usize = 2;

    pub fn new(beats: usize, lanes: usize) -> Self {
        Self {
            title: Title::new("line", format!("A line buffer of {beats} beats.")),
            names: names![BEAT, PADDING, FRESH],
            clock: Signal::default(),
            read_marks: Wire::new(MARKS),
            read_beat: Bus::new(beat(lanes)),
            write_marks: Wire::new(MARKS),
            write_beat: Bus::new(beat(lanes)),
            ram: Ram::new(beats, beat(lanes)),
            read_column: Reg::new(Format::index(beats)),
            write_column: Reg::new(Format::index(beats)),
            found: Reg::default(),
            beat: Reg::new(beat(lanes)),
        }
    }
}

impl Logic for Line {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, read_column, write_column, found, beat);
        clock!(self, clock, ram);

        self.ram.write.next = (self.write_marks.val() & BEAT) != 0;
        self.ram.write_address.next = self.write_column.q.val();
        self.ram.write_data.next = self.write_beat.val();
        if (self.write_marks.val() & PADDING) != 0 {
            self.write_column.d.next = 0;
        } else if (self.write_marks.val() & BEAT) != 0 {
            self.write_column.d.next = self.write_column.q.val() + 1;
        }

        self.ram.read.next = (self.read_marks.val() & BEAT) != 0;
        self.ram.read_address.next = self.read_column.q.val();
        if (self.read_marks.val() & PADDING) != 0 {
            self.read_column.d.next = 0;
        } else if (self.read_marks.val() & BEAT) != 0 {
            self.read_column.d.next = self.read_column.q.val() + 1;
        }

        self.found.d.next = (self.read_marks.val() & (BEAT | FRESH)) == BEAT;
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
