use super::Reg;
use crate::kernel::*;

/// Carries a word alongside a pipeline that never stalls.
#[derive(LogicBlock)]
pub(crate) struct Pipe {
    title: Title,
    pub clock: Signal<In, Clock>,
    pub rst: Flag<In>,
    pub din: Wire<In>,
    pub dout: Wire<Out>,
    step: Vec<Reg>,
    last: Const<usize>,
}

impl Pipe {
    /// A delay of `clocks`, at least one, with no `rst`.
    pub fn new(format: Format, clocks: usize) -> Self {
        let mut pipe = Self { rst: Flag::optional(false), ..Self::with_reset(format, clocks) };
        pipe.rst.connect();
        pipe
    }

    /// The same delay, cleared by `rst`.
    pub fn with_reset(format: Format, clocks: usize) -> Self {
        Self {
            title: Title::new("pipe", format!("Delays {format} words by {clocks} clocks.")),
            clock: Signal::default(),
            rst: Flag::default(),
            din: Wire::new(format),
            dout: Wire::new(format),
            step: Reg::many(clocks, format),
            last: (clocks - 1).into(),
        }
    }
}

impl Logic for Pipe {
    #[hdl_gen]
    fn update(&mut self) {
        for k in 0..self.step.len() {
            self.step[k].clock.next = self.clock.val();
            self.step[k].d.next = self.step[k].q.val();
        }
        self.step[0].d.next = self.din.val();
        for k in 1..self.step.len() {
            self.step[k].d.next = self.step[k - 1].q.val();
        }
        if self.rst.val() {
            for k in 0..self.step.len() {
                self.step[k].d.next = 0;
            }
        }
        self.dout.next = self.step[self.last.val()].q.val();
    }
}
