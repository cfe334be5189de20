use super::DelayLine;
use crate::kernel::*;

/// A window that slides along a stream. Tap k is the input of k x `spacing` steps ago.
#[derive(LogicBlock)]
pub(crate) struct Taps {
    title: Title,
    pub clock: Signal<In, Clock>,
    pub restart: Flag<In>,
    pub ce: Flag<In>,
    pub din: Wire<In>,
    pub tap: Bus<Out>,
    line: Vec<DelayLine>,
}

impl Taps {
    pub fn new(format: Format, taps: usize, spacing: usize) -> Self {
        Self {
            title: Title::new(
                "taps",
                format!("A window of {taps} words that are {spacing} enabled clocks apart."),
            ),
            clock: Signal::default(),
            restart: Flag::default(),
            ce: Flag::default(),
            din: Wire::new(format),
            tap: Bus::new(Shape::row(format, taps)),
            line: (1..taps).map(|_| DelayLine::new(format, spacing)).collect(),
        }
    }
}

impl Logic for Taps {
    #[hdl_gen]
    fn update(&mut self) {
        for k in 0..self.line.len() {
            self.line[k].clock.next = self.clock.val();
        }

        self.tap[0].next = self.din.val();
        self.line[0].din.next = self.din.val();
        for k in 1..self.line.len() {
            self.line[k].din.next = self.line[k - 1].dout.val();
        }
        for k in 0..self.line.len() {
            self.line[k].restart.next = self.restart.val();
            self.line[k].ce.next = self.ce.val();
            self.tap[k + 1].next = self.line[k].dout.val();
        }
    }
}
