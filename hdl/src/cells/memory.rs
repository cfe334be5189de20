use super::{Ram, Reg};
use crate::kernel::*;

/// The banks whose words are merged in one clock, in a memory of [`Memory::LONG_STEPS`].
const GROUP_BANKS: usize = 8;

/// A RAM of any depth that keeps up with the clock.
///
/// A block RAM's output is too slow to feed logic. The memory is therefore cut into banks that are
/// one block deep, and each bank's output is registered before the banks are merged.
#[derive(LogicBlock)]
pub(crate) struct Memory {
    title: Title,
    pub clock: Signal<In, Clock>,
    pub write: Flag<In>,
    pub write_address: Wire<In>,
    pub write_data: Wire<In>,
    /// Advances the read pipeline. Writes do not need it.
    pub ce: Flag<In>,
    pub read_address: Wire<In>,
    pub read_data: Wire<Out>,
    write_bank: Wire<Local>,
    merged: Vec<Wire<Local>>,
    total: Vec<Wire<Local>>,
    banks: Vec<Ram>,
    read_bank: Reg,
    bank_data: Vec<Reg>,
    /// All ones for the bank that is read.
    selected: Reg<Row>,
    group_data: Vec<Reg>,
    data: Reg,
    number: Vec<Const>,
    bank_bits: Const,
    starts_group: Vec<Const<bool>>,
    group_end: Vec<Const<usize>>,
    last_group: Const<usize>,
    is_long: Const<bool>,
}

impl Memory {
    /// Steps from `read_address` to `read_data`.
    pub const STEPS: usize = 3;
    /// The same for a memory that may span the chip.
    pub const LONG_STEPS: usize = 4;

    pub fn new(depth: usize, format: Format) -> Self {
        Self::with_steps(depth, format, Self::STEPS)
    }

    pub fn with_steps(depth: usize, format: Format, steps: usize) -> Self {
        // The deepest shape of an 18 Kb block that wastes no width.
        let bank_depth =
            if format.bits <= 4 { 16_384 / format.bits.next_power_of_two() } else { 2048 };
        let (banks, is_long) = (depth.div_ceil(bank_depth), steps == Self::LONG_STEPS);
        let group_banks = if is_long { GROUP_BANKS } else { banks };
        let groups = banks.div_ceil(group_banks);
        let (address, bank_number) = (Format::index(depth), Format::index(banks));
        let bank = |k: usize| Ram::new(bank_depth.min(depth - k * bank_depth), format.into());
        let summary = format!("A RAM of {depth} {format} words, read in {steps} pipeline stages.");
        Self {
            title: Title::new("memory", summary),
            clock: Signal::default(),
            write: Flag::default(),
            write_address: Wire::new(address),
            write_data: Wire::new(format),
            ce: Flag::default(),
            read_address: Wire::new(address),
            read_data: Wire::new(format),
            write_bank: Wire::new(bank_number),
            merged: Wire::many(banks, format.into()),
            total: Wire::many(groups, format.into()),
            banks: (0..banks).map(bank).collect(),
            read_bank: Reg::new(bank_number),
            bank_data: Reg::many(banks, format),
            selected: Reg::new(Shape::row(Format::signed(1), banks)),
            group_data: Reg::many(groups, format),
            data: Reg::new(if is_long { format } else { Format::unsigned(0) }),
            number: (0..banks).map(Const::from).collect(),
            bank_bits: clog2(bank_depth).into(),
            starts_group: (0..banks).map(|k| (k % group_banks == 0).into()).collect(),
            group_end: (1..=groups).map(|k| (banks.min(k * group_banks) - 1).into()).collect(),
            last_group: (groups - 1).into(),
            is_long: is_long.into(),
        }
    }
}

impl Logic for Memory {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, read_bank, selected, data);
        for k in 0..self.bank_data.len() {
            self.bank_data[k].clock.next = self.clock.val();
            self.bank_data[k].d.next = self.bank_data[k].q.val();
        }
        for k in 0..self.group_data.len() {
            self.group_data[k].clock.next = self.clock.val();
            self.group_data[k].d.next = self.group_data[k].q.val();
        }
        for k in 0..self.banks.len() {
            self.banks[k].clock.next = self.clock.val();
        }

        self.write_bank.next = self.write_address.val() >> self.bank_bits.val();
        for k in 0..self.banks.len() {
            self.banks[k].write.next =
                self.write.val() && self.write_bank.val() == self.number[k].val();
            self.banks[k].write_address.next = self.write_address.val();
            self.banks[k].write_data[0].next = self.write_data.val();
            self.banks[k].read.next = self.ce.val();
            self.banks[k].read_address.next = self.read_address.val();
        }
        for k in 0..self.banks.len() {
            if self.starts_group[k].val() {
                self.merged[k].next = self.bank_data[k].q.val() & self.selected.q[k].val();
            } else {
                self.merged[k].next = self.merged[k - 1].val()
                    | (self.bank_data[k].q.val() & self.selected.q[k].val());
            }
        }
        self.total[0].next = self.group_data[0].q.val();
        for k in 1..self.group_data.len() {
            self.total[k].next = self.total[k - 1].val() | self.group_data[k].q.val();
        }

        if self.ce.val() {
            self.read_bank.d.next = self.read_address.val() >> self.bank_bits.val();
            for k in 0..self.banks.len() {
                self.bank_data[k].d.next = self.banks[k].read_data[0].val();
                self.selected.d[k].next = (self.read_bank.q.val() == self.number[k].val()).into();
            }
            for k in 0..self.group_data.len() {
                self.group_data[k].d.next = self.merged[self.group_end[k].val()].val();
            }
            self.data.d.next = self.total[self.last_group.val()].val();
        }
        if self.is_long.val() {
            self.read_data.next = self.data.q.val();
        } else {
            self.read_data.next = self.total[0].val();
        }
    }
}
