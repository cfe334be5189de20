use crate::kernel::*;

/// Saturates a signed value to fewer bits, combinationally.
#[derive(LogicBlock)]
pub(crate) struct Clamp {
    title: Title,
    pub wide: Wire<In>,
    pub narrow: Wire<Out>,
    pub saturated: Flag<Out>,
    /// The bits that must all equal the sign.
    top: Wire<Local>,
    sign: Wire<Local>,
    overflow: Flag<Local>,
    narrow_sign_at: Const,
    wide_sign_at: Const,
    max_value: Const,
}

impl Clamp {
    pub fn new(wide: Format, narrow: Format) -> Self {
        Self {
            title: Title::new("clamp", format!("Saturates {} bits to {}.", wide.bits, narrow.bits)),
            wide: Wire::new(wide),
            narrow: Wire::new(narrow),
            saturated: Flag::default(),
            top: Wire::new(Format::signed(wide.bits - narrow.bits + 1)),
            sign: Wire::new(Format::unsigned(1)),
            overflow: Flag::default(),
            narrow_sign_at: (narrow.bits - 1).into(),
            wide_sign_at: (wide.bits - 1).into(),
            max_value: (narrow.max() as usize).into(),
        }
    }
}

impl Logic for Clamp {
    #[hdl_gen]
    fn update(&mut self) {
        self.top.next = self.wide.val() >> self.narrow_sign_at.val();
        self.sign.next = self.wide.val() >> self.wide_sign_at.val();
        self.overflow.next = self.top.val() != 0 && self.top.val() != -1;
        self.saturated.next = self.overflow.val();
        if !self.overflow.val() {
            self.narrow.next = self.wide.val();
        } else if self.sign.val() == 1 {
            self.narrow.next = -self.max_value.val() - 1;
        } else {
            self.narrow.next = self.max_value.val();
        }
    }
}
