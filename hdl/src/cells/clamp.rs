use crate::kernel::*;

/// Saturates a signed value to fewer bits, combinationally.
#[derive(LogicBlock)]
pub(crate) struct Clamp {
    title: Title,
    pub wide: Wire<In>,
    pub narrow: Wire<Out>,
    pub saturated: Flag<Out>,
}

impl Clamp {
    pub fn new(wide: Format, narrow: Format) -> Self {
        Self {
            title: Title::cell("clamp", &[("WIDE_BITS", wide.bits), ("NARROW_BITS", narrow.bits)]),
            wide: Wire::new(wide),
            narrow: Wire::new(narrow),
            saturated: Flag::default(),
        }
    }
}

impl Logic for Clamp {
    fn update(&mut self) {
        let (wide, format) = (self.wide.val(), self.narrow.shape().format);
        self.narrow.next = wide.clamp(format.min(), format.max());
        self.saturated.next = self.narrow.next != wide;
    }

    by_hand!(narrow, saturated);
}
