use super::Config;
use crate::cells::{AdderTree, Delay, Fanout, Multiplier, Reg};
use crate::kernel::*;

/// Correlates two projections. It gives one d in each clock, from N multipliers, and never stalls.
#[derive(LogicBlock)]
pub(super) struct Convolver {
    title: Title,
    pub clock: Signal<In, Clock>,
    pub rst: Flag<In>,
    /// `f` and `g` are taken in the next clock; at most once in N clocks.
    pub starting: Flag<In>,
    pub f: Bus<In>,
    pub g: Bus<In>,
    /// `c` is valid in the next clock, and in that clock only.
    pub finishing: Flag<Out>,
    pub c: Bus<Out>,
    /// `f` and `g` are taken.
    loads: Fanout,
    /// f, which stays in place.
    fixed: Reg<Row>,
    /// g, which rotates by one lane in each clock.
    ring: Reg<Row>,
    multiplier: Vec<Multiplier>,
    /// The products. An FPGA's DSP blocks lie in a few long rows, so this copy is beside the adders.
    term: Reg<Row>,
    tree: AdderTree,
    /// The results, which shift in from the top lane.
    sums: Reg<Row>,
    /// Follows a direction from its start to its result.
    in_flight: Delay,
    n: Const<usize>,
    /// The last lane, N - 1.
    last: Const<usize>,
}

impl Convolver {
    pub fn new(config: &Config) -> Self {
        let (factors, sums) = (config.forward().sum_row(), config.inverse().sum_row());
        let (n, factor) = (factors.lanes, factors.format);
        let multiplier = || Multiplier::of_two_clocks(factor, sums.format.bits);
        Self {
            title: Title::new(
                "convolver",
                "The circular correlation of two projections: c(d) = sum over k of f(k) g(k - d).",
            ),
            clock: Signal::default(),
            rst: Flag::default(),
            starting: Flag::default(),
            f: Bus::new(factors),
            g: Bus::new(factors),
            finishing: Flag::default(),
            c: Bus::new(sums),
            loads: Fanout::flag(n),
            fixed: Reg::new(factors),
            ring: Reg::new(factors),
            multiplier: (0..n).map(|_| multiplier()).collect(),
            term: Reg::new(sums),
            tree: AdderTree::new(n, sums.format.into(), sums.format.bits),
            sums: Reg::new(sums),
            in_flight: Delay::flag(Self::clocks(n)),
            n: n.into(),
            last: (n - 1).into(),
        }
    }

    /// From `starting` to `finishing`.
    pub fn clocks(n: usize) -> usize {
        let (load, multiply) = (1, 3);
        load + multiply + AdderTree::steps(n) + n
    }
}

impl Logic for Convolver {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, fixed, ring, term, sums);
        clock!(self, clock, loads, tree, in_flight);

        self.loads.ce.next = true;
        self.loads.din.next = self.starting.val().into();
        for k in 0..self.n.val() {
            if self.loads.lane[k].val() == 1 {
                self.fixed.d[k].next = self.f[k].val();
                self.ring.d[k].next = self.g[k].val();
            } else {
                self.ring.d[k].next = self.ring.q[(k + self.last.val()) % self.n.val()].val();
            }
        }
        for k in 0..self.multiplier.len() {
            self.multiplier[k].clock.next = self.clock.val();
            self.multiplier[k].a.next = self.fixed.q[k].val();
            self.multiplier[k].b.next = self.ring.q[k].val();
            self.term.d[k].next = self.multiplier[k].product.val();
        }

        self.tree.ce[0].next = 1;
        for k in 0..self.n.val() {
            self.tree.term[k][0].next = self.term.q[k].val();
        }
        for d in 0..self.last.val() {
            self.sums.d[d].next = self.sums.q[d + 1].val();
        }
        self.sums.d[self.last.val()].next = self.tree.sum[0].val();
        self.c.next = self.sums.q.val();

        self.in_flight.rst.next = self.rst.val();
        self.in_flight.ce.next = true;
        self.in_flight.din.next = self.starting.val().into();
        self.finishing.next = self.in_flight.dout.val() == 1;
    }
}
