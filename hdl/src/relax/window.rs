use super::line_buffer::LineBuffer;
use super::words::*;
use crate::cells::Reg;
use crate::kernel::*;

/// The beat that lies a row and a slot before the one on `beat`, and the neighbours of its pixels.
#[derive(LogicBlock)]
pub(super) struct Window {
    title: Title,
    pub clock: Signal<In, Clock>,
    /// `sideband`, two clocks ahead.
    pub sideband_ahead: Wire<In>,
    pub sideband: Wire<In>,
    pub beat: Bus<In>,
    pub centre: Bus<Out>,
    pub above: Bus<Out>,
    pub left: Bus<Out>,
    pub below: Bus<Out>,
    pub right: Bus<Out>,
    middle: LineBuffer,
    top: LineBuffer,
    /// The beat at the centre of the window.
    centres: Reg<Row>,
    /// The beat above it.
    aboves: Reg<Row>,
    /// The beat below it.
    belows: Reg<Row>,
    /// The last pixel of the beat before the centre.
    leftmost: Reg,
    last: Const<usize>,
}

impl Window {
    pub fn new(beats: usize, lanes: usize) -> Self {
        Self {
            title: Title::new("window", "Gives each pixel its four neighbours."),
            clock: Signal::default(),
            sideband_ahead: Wire::new(SIDEBAND),
            sideband: Wire::new(SIDEBAND),
            beat: Bus::new(beat(lanes)),
            centre: Bus::new(beat(lanes)),
            above: Bus::new(beat(lanes)),
            left: Bus::new(beat(lanes)),
            below: Bus::new(beat(lanes)),
            right: Bus::new(beat(lanes)),
            middle: LineBuffer::new(beats, lanes),
            top: LineBuffer::new(beats, lanes),
            centres: Reg::new(beat(lanes)),
            aboves: Reg::new(beat(lanes)),
            belows: Reg::new(beat(lanes)),
            leftmost: Reg::new(PIXEL),
            last: (lanes - 1).into(),
        }
    }
}

impl Logic for Window {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, centres, aboves, belows, leftmost);
        clock!(self, clock, middle, top);

        self.middle.read_sideband.next = self.sideband_ahead.val();
        self.middle.write_sideband.next = self.sideband.val();
        self.middle.write_beat.next = self.beat.val();
        self.top.read_sideband.next = self.sideband_ahead.val();
        self.top.write_sideband.next = self.sideband.val();
        self.top.write_beat.next = self.middle.read_beat.val();

        if self.sideband.val() != 0 {
            self.belows.d.next = self.beat.val();
            self.centres.d.next = self.middle.read_beat.val();
            self.aboves.d.next = self.top.read_beat.val();
            self.leftmost.d.next = self.centres.q[self.last.val()].val();
        }

        self.centre.next = self.centres.q.val();
        self.above.next = self.aboves.q.val();
        self.below.next = self.belows.q.val();
        self.left[0].next = self.leftmost.q.val();
        for j in 0..self.last.val() {
            self.left[j + 1].next = self.centres.q[j].val();
            self.right[j].next = self.centres.q[j + 1].val();
        }
        self.right[self.last.val()].next = self.middle.read_beat[0].val();
    }
}
