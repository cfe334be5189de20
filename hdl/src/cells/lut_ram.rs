use crate::kernel::*;

/// A small memory that is read without a clock, and so is made of LUTs.
#[derive(LogicBlock)]
pub(crate) struct LutRam {
    title: Title,
    pub clock: Signal<In, Clock>,
    pub address: Wire<In>,
    pub write: Flag<In>,
    pub write_data: Wire<In>,
    pub read_data: Wire<Out>,
    _words: Vec<i128>,
}

impl LutRam {
    /// `depth` is a power of two.
    pub fn new(depth: usize, format: Format) -> Self {
        Self {
            title: Title::cell("lut_ram", &[("WIDTH", format.bits), ("DEPTH", depth)]),
            clock: Signal::default(),
            address: Wire::new(Format::index(depth)),
            write: Flag::default(),
            write_data: Wire::new(format),
            read_data: Wire::new(format),
            _words: vec![0; depth],
        }
    }
}

impl Logic for LutRam {
    fn update(&mut self) {
        let word = &mut self._words[self.address.val() as usize];
        if self.clock.pos_edge() && self.write.val() {
            *word = self.write_data.val();
        }
        self.read_data.next = *word;
    }

    by_hand!(read_data);
}
