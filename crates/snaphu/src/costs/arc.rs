//! SNAPHU's cost of a flow on one arc, and convex functions that stand in for it.

/// As `sigsq`, it makes every flow free.
const FREE: i16 = 32000;
/// As `laycost`, it says that there is no shelf.
const NO_SHELF: i16 = -32000;

/// SNAPHU rounds each cost down. What it drops is kept in much smaller units, to decide between equal totals.
const UNIT: i64 = 1 << 16;
const FRACTIONS: i64 = 1 << 6;

/// With x = flow x cycle + offset, the cost is x^2 / sigsq. It levels off at `laycost`, the shelf, and rises again
/// beyond x = `dzmax`.
#[derive(Clone, Copy)]
pub struct Arc {
    offset: i16,
    sigsq: i16,
    dzmax: i16,
    laycost: i16,
    /// The shelf is only on the side of `dzmax`, as that of layover is.
    is_one_sided: bool,
}

/// What all arcs share.
#[derive(Clone, Copy)]
pub struct Scale {
    /// The units of `offset` in a cycle.
    pub cycle: i64,
    /// The parabola beyond `dzmax` is this many times flatter.
    pub falloff: i64,
}

impl Arc {
    pub const FREE: Self =
        Self { offset: 0, sigsq: FREE, dzmax: FREE, laycost: NO_SHELF, is_one_sided: false };

    pub fn smooth([offset, sigsq]: [i16; 2]) -> Self {
        Self { offset, sigsq, ..Self::FREE }
    }

    pub fn shelved([offset, sigsq, dzmax, laycost]: [i16; 4], is_one_sided: bool) -> Self {
        Self { offset, sigsq, dzmax, laycost, is_one_sided }
    }

    pub fn is_valid(self) -> bool {
        self.sigsq > 0
    }

    pub fn is_free(self) -> bool {
        self.sigsq == FREE
    }

    pub fn has_shelf(self) -> bool {
        self.laycost != NO_SHELF && !self.is_free()
    }

    /// The flow at the bottom of the parabola.
    pub fn centre(self, scale: Scale) -> i32 {
        (scale.cycle - 2 * i64::from(self.offset)).div_euclid(2 * scale.cycle) as i32
    }

    /// In units that [`whole`] converts to SNAPHU's.
    pub fn cost(self, flow: i32, scale: Scale) -> i64 {
        if self.is_free() {
            return 0;
        }
        let parabola = |x: i64, divisor: i64| {
            // No flow that is worth having comes near this, and it keeps the sums in range.
            let square = x.abs().min(1 << 21).pow(2);
            square / divisor * UNIT + square % divisor * FRACTIONS / divisor
        };
        let (x, sigsq) =
            (i64::from(flow) * scale.cycle + i64::from(self.offset), self.sigsq.into());
        if !self.has_shelf() {
            return parabola(x, sigsq);
        }
        let x = if !self.is_one_sided {
            x.abs()
        } else if self.dzmax < 0 {
            -x
        } else {
            x
        };
        let (end, shelf) = (i64::from(self.dzmax).abs(), i64::from(self.laycost) * UNIT);
        match x {
            ..=0 => parabola(x, sigsq),
            _ if x > end => shelf + parabola(x - end, scale.falloff * sigsq),
            _ => parabola(x, sigsq).min(shelf),
        }
    }
}

pub fn whole(cost: i64) -> i64 {
    cost.div_euclid(UNIT)
}

/// A convex function that equals an arc's cost at the flow `anchor`, and is nowhere below it.
#[derive(Clone, Copy)]
pub struct Majorant {
    pub arc: Arc,
    pub scale: Scale,
    pub anchor: i32,
    /// Where the cost is concave at the anchor, a convex function can follow it on one side only. This chooses the
    /// side where it falls, and not the one where it is level.
    pub follows_descent: bool,
}

impl Majorant {
    /// Its value at `flow + 1` minus that at `flow`.
    pub fn slope(self, flow: i32) -> i64 {
        let slope = |flow| self.arc.cost(flow + 1, self.scale) - self.arc.cost(flow, self.scale);
        let (mut below, mut above) = (slope(self.anchor - 1), slope(self.anchor));
        if below > above {
            let is_below_steeper = below.abs() > above.abs();
            below = if is_below_steeper == self.follows_descent { below } else { above };
            above = below;
        }
        if flow >= self.anchor {
            (self.anchor + 1..=flow).map(slope).fold(above, i64::max)
        } else {
            (flow..self.anchor - 1).map(slope).fold(below, i64::min)
        }
    }

    /// The flow nearest to the anchor at which it is least.
    pub fn best_flow(self) -> i32 {
        let mut flow = self.anchor;
        while self.slope(flow) < 0 {
            flow += 1;
        }
        while self.slope(flow - 1) > 0 {
            flow -= 1;
        }
        flow
    }
}
