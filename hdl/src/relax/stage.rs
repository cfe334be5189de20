use super::line::Line;
use super::sweep::Sweep;
use super::weigher::Weigher;
use super::words::*;
use crate::cells::{Pipe, Reg};
use crate::kernel::*;

const ABOVE_AT: u32 = WEIGHTS_AT[0];
const LEFT_AT: u32 = WEIGHTS_AT[1];

/// One [`Step`]: the sweep, and then new weights for the edges from above and from the left.
#[derive(LogicBlock)]
pub(super) struct Stage {
    title: Title,
    names: Names,
    pub clock: Signal<In, Clock>,
    pub rst: Flag<In>,
    pub step: Wire<In>,
    pub misfit_gain: Wire<In>,
    pub target_gain: Wire<In>,
    pub in_marks: Wire<In>,
    pub in_beat: Bus<In>,
    pub out_marks: Wire<Out>,
    pub out_beat: Bus<Out>,
    sweep: Sweep,
    swept_marks: Pipe,
    swept: Vec<Pipe>,
    above: Line,
    from_above: Vec<Weigher>,
    from_left: Vec<Weigher>,
    passing_marks: Pipe,
    passing: Vec<Pipe>,
    leftmost: Reg,
    done: Reg<Row>,
    last: Const<usize>,
}

impl Stage {
    /// A pixel leaves [`Sweep::ROWS`] rows, one slot and this many clocks after it came.
    pub const CLOCKS: usize = Sweep::CLOCKS + Line::CLOCKS + Weigher::CLOCKS + 1;

    pub fn new(beats: usize, lanes: usize) -> Self {
        let pipes = |clocks| (0..lanes).map(|_| Pipe::new(PIXEL, clocks)).collect();
        let weighers = || (0..lanes).map(|_| Weigher::default()).collect();
        Self {
            title: Title::new("stage", "A red and a black half-sweep, and then new weights."),
            names: names![ABOVE_AT, LEFT_AT, BUT_WEIGHTS],
            clock: Signal::default(),
            rst: Flag::default(),
            step: Wire::new(STEP),
            misfit_gain: Wire::new(GAIN),
            target_gain: Wire::new(GAIN),
            in_marks: Wire::new(MARKS),
            in_beat: Bus::new(beat(lanes)),
            out_marks: Wire::new(MARKS),
            out_beat: Bus::new(beat(lanes)),
            sweep: Sweep::new(beats, lanes),
            swept_marks: Pipe::with_reset(MARKS, Line::CLOCKS),
            swept: pipes(Line::CLOCKS),
            above: Line::new(beats, lanes),
            from_above: weighers(),
            from_left: weighers(),
            passing_marks: Pipe::with_reset(MARKS, Weigher::CLOCKS + 1),
            passing: pipes(Weigher::CLOCKS),
            leftmost: Reg::new(PIXEL),
            done: Reg::new(beat(lanes)),
            last: (lanes - 1).into(),
        }
    }
}

impl Logic for Stage {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, leftmost, done);
        clock!(self, clock, sweep, swept_marks, above, passing_marks);

        self.sweep.rst.next = self.rst.val();
        self.sweep.step.next = self.step.val();
        self.sweep.in_marks.next = self.in_marks.val();
        self.sweep.in_beat.next = self.in_beat.val();

        self.swept_marks.rst.next = self.rst.val();
        self.swept_marks.early.next = self.sweep.out_marks.val();
        self.above.read_marks.next = self.sweep.out_marks.val();
        self.above.write_marks.next = self.swept_marks.late.val();
        self.passing_marks.rst.next = self.rst.val();
        self.passing_marks.early.next = self.swept_marks.late.val();
        self.out_marks.next = self.passing_marks.late.val();

        if self.swept_marks.late.val() != 0 {
            self.leftmost.d.next = self.swept[self.last.val()].late.val();
        }
        self.from_left[0].earlier.next = self.leftmost.q.val();
        for j in 1..self.swept.len() {
            self.from_left[j].earlier.next = self.swept[j - 1].late.val();
        }

        for j in 0..self.swept.len() {
            self.swept[j].clock.next = self.clock.val();
            self.swept[j].early.next = self.sweep.out_beat[j].val();
            self.above.write_beat[j].next = self.swept[j].late.val();
            self.passing[j].clock.next = self.clock.val();
            self.passing[j].early.next = self.swept[j].late.val();

            self.from_above[j].clock.next = self.clock.val();
            self.from_above[j].has_phase.next = self.sweep.has_phase.val();
            self.from_above[j].misfit_gain.next = self.misfit_gain.val();
            self.from_above[j].target_gain.next = self.target_gain.val();
            self.from_above[j].later.next = self.swept[j].late.val();
            self.from_above[j].earlier.next = self.above.read_beat[j].val();

            self.from_left[j].clock.next = self.clock.val();
            self.from_left[j].has_phase.next = self.sweep.has_phase.val();
            self.from_left[j].misfit_gain.next = self.misfit_gain.val();
            self.from_left[j].target_gain.next = self.target_gain.val();
            self.from_left[j].later.next = self.swept[j].late.val();

            if self.sweep.reweighs.val() {
                self.done.d[j].next = (self.passing[j].late.val() & BUT_WEIGHTS)
                    | (self.from_above[j].weight.val() << ABOVE_AT)
                    | (self.from_left[j].weight.val() << LEFT_AT);
            } else {
                self.done.d[j].next = self.passing[j].late.val();
            }
        }
        self.out_beat.next = self.done.q.val();
    }
}
