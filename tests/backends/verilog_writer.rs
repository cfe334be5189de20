//! The Verilog writer: every operation, at many widths and signs, in `rust_hdl` and in Verilator.

use std::process::Command;

use pellicle_hdl::cells::Reg;
use pellicle_hdl::kernel::*;
use pellicle_hdl::verilog;
use pellicle_runtime::Progress;
use proptest::prelude::*;
use proptest::test_runner::TestRunner;
use rust_hdl_core::simulate::simulate;

use crate::support::{seeded, verilator};

const UNITS: usize = 60;
const RESULTS: usize = 24;
const WORD: Format = Format { bits: 64, signed: false };

#[derive(LogicBlock)]
struct Unit {
    title: Title,
    clock: Signal<In, Clock>,
    a: Wire<In>,
    b: Wire<In>,
    r: Bus<Out>,
    early: Wire<Local>,
    held: Reg,
    shift: Const,
    k: Const,
}

impl Unit {
    fn new(random: &mut fastrand::Rng) -> Self {
        let mut format = || {
            let widest = [2, 9, 40][random.usize(..3)];
            Format { bits: random.usize(1..=widest), signed: random.bool() }
        };
        Self {
            title: Title::new("unit", "Every operation."),
            clock: Signal::default(),
            a: Wire::new(format()),
            b: Wire::new(format()),
            r: Bus::new(Shape::row(format(), RESULTS)),
            early: Wire::new(format()),
            held: Reg::new(format()),
            shift: random.usize(..12).into(),
            k: random.usize(..300).into(),
        }
    }
}

impl Logic for Unit {
    #[hdl_gen]
    #[allow(clippy::precedence)]
    fn update(&mut self) {
        dff_setup!(self, clock, held);
        self.early.next = self.a.val() + self.b.val();
        self.held.d.next = self.a.val() - self.k.val();
        self.r[0].next = self.a.val();
        self.r[1].next = self.a.val() + self.b.val();
        self.r[2].next = self.a.val() - self.b.val() - self.k.val();
        self.r[3].next = self.a.val() - (self.b.val() - self.k.val());
        self.r[4].next = self.a.val() * self.b.val() + -self.a.val();
        self.r[5].next = self.a.val() & self.b.val();
        self.r[6].next = self.a.val() | self.b.val() ^ self.k.val();
        self.r[7].next = self.a.val() + self.b.val() << self.shift.val();
        self.r[8].next = self.a.val() >> self.shift.val();
        self.r[9].next = self.early.val();
        self.r[10].next = self.held.q.val();
        self.r[11].next = (self.a.val() < self.b.val()).into();
        self.r[12].next = (self.a.val() <= self.k.val()).into();
        self.r[13].next = (self.a.val() + self.b.val() > self.early.val()).into();
        self.r[14].next = (self.a.val() - self.b.val() >= -1).into();
        self.r[15].next = (self.a.val() & self.b.val() == self.a.val()).into();
        self.r[16].next = (self.a.val() != self.b.val()).into();
        self.r[17].next = (self.a.val() * self.b.val() < self.k.val()).into();
        self.r[18].next = (self.a.val() >> self.shift.val() == self.b.val()).into();
        self.r[19].next = (self.a.val() << self.shift.val() > self.b.val()).into();
        self.r[20].next = (!(self.a.val() == 0 || self.b.val() < 0 && self.a.val() > 1)).into();
        self.r[21].next = ((self.a.val() < 0) != (self.b.val() & 1 == 1)).into();
        self.r[22].next = ((self.a.val() > 0) ^ (self.b.val() > 0)).into();
        self.r[23].next = -self.k.val();
        if self.a.val() > self.b.val() {
            self.r[23].next = self.b.val();
        } else if self.k.val() > 100 && self.a.val() & 1 == 1 {
            self.r[23].next = self.a.val();
        }
    }
}

#[derive(LogicBlock)]
struct Zoo {
    title: Title,
    clock: Signal<In, Clock>,
    a: Wire<In>,
    b: Wire<In>,
    results: Bus<Out>,
    unit: Vec<Unit>,
    each: Const<usize>,
}

impl Logic for Zoo {
    #[hdl_gen]
    fn update(&mut self) {
        for u in 0..self.unit.len() {
            self.unit[u].clock.next = self.clock.val();
            self.unit[u].a.next = self.a.val();
            self.unit[u].b.next = self.b.val();
            for j in 0..self.each.val() {
                self.results[u * self.each.val() + j].next = self.unit[u].r[j].val();
            }
        }
    }
}

fn zoo() -> Zoo {
    let mut random = fastrand::Rng::with_seed(1);
    let mut zoo = Zoo {
        title: Title::new("zoo", "Units of many formats."),
        clock: Signal::default(),
        a: Wire::new(WORD),
        b: Wire::new(WORD),
        results: Bus::new(Shape::row(WORD, UNITS * RESULTS)),
        unit: (0..UNITS).map(|_| Unit::new(&mut random)).collect(),
        each: RESULTS.into(),
    };
    zoo.connect_all();
    zoo
}

#[test]
fn verilator_computes_what_the_kernel_does() {
    let files = verilog::write(&zoo(), "zoo").unwrap();
    let model = verilator().load(&files, &["clk", "a", "b", "results"], 1, Progress::none());
    let both = std::cell::RefCell::new((zoo(), model.unwrap()));
    let edge = (0..41u32, -2..=2i64).prop_map(|(bit, off)| (1i64 << bit) + off);
    let operand =
        || prop_oneof![any::<i64>(), -3..=3i64, edge.clone(), edge.clone().prop_map(|v| -v)];

    let outcome = TestRunner::new(seeded(2000)).run(&(operand(), operand()), |(a, b)| {
        let (zoo, model) = &mut *both.borrow_mut();
        (zoo.a.next, zoo.b.next) = (a.into(), b.into());
        model.port(1).copy_from_slice(&a.to_le_bytes());
        model.port(2).copy_from_slice(&b.to_le_bytes());
        for clk in [false, true] {
            zoo.clock.next = Clock { clk };
            prop_assert!(simulate(zoo, 100));
            model.port(0)[0] = clk.into();
            model.settle();
        }
        for (lane, &bytes) in model.port(3).as_chunks().0.iter().enumerate() {
            let (unit, line) = (lane / RESULTS, lane % RESULTS);
            let verilated = i128::from(u64::from_le_bytes(bytes));
            prop_assert_eq!(verilated, zoo.results[lane].val(), "unit {}, r[{}]", unit, line);
        }
        Ok(())
    });
    outcome.unwrap();
}

#[test]
fn every_operation_passes_lint() {
    let folder = tempfile::tempdir().unwrap();
    let files = verilog::write(&zoo(), "zoo").unwrap();
    files
        .iter()
        .for_each(|file| std::fs::write(folder.path().join(&file.path), &file.text).unwrap());
    let mut lint = Command::new("verilator");
    let lint = lint.args(["--lint-only", "-Wall", "zoo.v"]).current_dir(&folder).output().unwrap();
    assert!(lint.status.success(), "{}", String::from_utf8_lossy(&lint.stderr));
}

#[derive(LogicBlock)]
struct Unsupported {
    title: Title,
    a: Wire<In>,
    r: Wire<Out>,
}

impl Logic for Unsupported {
    #[hdl_gen]
    fn update(&mut self) {
        self.r.next = (self.a.val() + 1) >> 1;
    }
}

#[test]
fn what_it_cannot_write_exactly_is_refused() {
    let mut kernel =
        Unsupported { title: Title::new("halve", ""), a: Wire::new(WORD), r: Wire::new(WORD) };
    kernel.connect_all();
    let error = verilog::write(&kernel, "top").unwrap_err().to_string();
    assert!(error.contains("`halve`") && error.contains("right shift"), "{error}");
}
