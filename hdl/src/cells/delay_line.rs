use super::{Memory, Reg};
use crate::kernel::*;

/// A longer delay is made of RAM.
const MAX_REGISTERS: usize = 8;

/// A delay of any length, such as a line buffer. What it gives before it has filled is undefined.
#[derive(LogicBlock)]
pub(crate) struct DelayLine {
    title: Title,
    pub clock: Signal<In, Clock>,
    /// Must be high for a clock before the first use.
    pub restart: Flag<In>,
    pub ce: Flag<In>,
    pub din: Wire<In>,
    pub dout: Wire<Out>,
    stage: Vec<Reg>,
    ram: Vec<Memory>,
    read_pointer: Reg,
    /// The word that was read in the previous step.
    write_pointer: Reg,
    last_address: Const,
    last_stage: Const<usize>,
    in_ram: Const<bool>,
    is_wire: Const<bool>,
}

impl DelayLine {
    /// A delay of `steps`, which may be none.
    pub fn new(format: Format, steps: usize) -> Self {
        let in_ram = steps > MAX_REGISTERS;
        let depth = if in_ram { steps + 1 - Memory::STEPS } else { 1 };
        let pointer = Format::unsigned(clog2(depth));
        Self {
            title: Title::new(
                "delay_line",
                format!("Delays {format} words by {steps} enabled clocks."),
            ),
            clock: Signal::default(),
            restart: Flag::optional(in_ram),
            ce: Flag::default(),
            din: Wire::new(format),
            dout: Wire::new(format),
            stage: Reg::many(if in_ram { 0 } else { steps }, format),
            ram: in_ram.then(|| Memory::new(depth, format)).into_iter().collect(),
            read_pointer: Reg::new(pointer),
            write_pointer: Reg::new(pointer),
            last_address: (depth - 1).into(),
            last_stage: steps.saturating_sub(1).into(),
            in_ram: in_ram.into(),
            is_wire: (steps == 0).into(),
        }
    }
}

impl Logic for DelayLine {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, read_pointer, write_pointer);
        for k in 0..self.stage.len() {
            self.stage[k].clock.next = self.clock.val();
            self.stage[k].d.next = self.stage[k].q.val();
        }
        for k in 0..self.ram.len() {
            self.ram[k].clock.next = self.clock.val();
        }

        if self.in_ram.val() {
            if self.ce.val() {
                self.write_pointer.d.next = self.read_pointer.q.val();
                if self.read_pointer.q.val() == self.last_address.val() {
                    self.read_pointer.d.next = 0;
                } else {
                    self.read_pointer.d.next = self.read_pointer.q.val() + 1;
                }
            }
            if self.restart.val() {
                self.read_pointer.d.next = 0;
                self.write_pointer.d.next = self.last_address.val();
            }
            for k in 0..self.ram.len() {
                self.ram[k].write.next = self.ce.val();
                self.ram[k].write_address.next = self.write_pointer.q.val();
                self.ram[k].write_data.next = self.din.val();
                self.ram[k].ce.next = self.ce.val();
                self.ram[k].read_address.next = self.read_pointer.q.val();
                self.dout.next = self.ram[k].read_data.val();
            }
        } else if self.is_wire.val() {
            self.dout.next = self.din.val();
        } else {
            if self.ce.val() {
                for k in 0..self.stage.len() {
                    if k == 0 {
                        self.stage[k].d.next = self.din.val();
                    } else {
                        self.stage[k].d.next = self.stage[k - 1].q.val();
                    }
                }
            }
            self.dout.next = self.stage[self.last_stage.val()].q.val();
        }
    }
}
