use super::Reg;
use crate::kernel::*;

/// The angle of `re + i im`, and 1.65 times its magnitude, by a pipelined CORDIC.
#[derive(LogicBlock)]
pub(crate) struct Cordic {
    title: Title,
    pub clock: Signal<In, Clock>,
    pub ce: Flag<In>,
    pub re: Wire<In>,
    pub im: Wire<In>,
    /// The angle, which wraps at a whole cycle.
    pub angle: Wire<Out>,
    pub magnitude: Wire<Out>,
    /// All ones if y is negative, and if it is not. To negate is to invert and add one.
    if_below: Vec<Wire<Local>>,
    if_above: Vec<Wire<Local>>,
    is_below: Vec<Wire<Local>>,
    is_above: Vec<Wire<Local>>,
    turn: Vec<Wire<Local>>,
    /// The vector after each rotation, from the one into the right half-plane on.
    x: Vec<Reg>,
    y: Vec<Reg>,
    /// The sum of the rotations so far.
    turned: Vec<Reg>,
    shift: Vec<Const>,
    step_angle: Vec<Const>,
    half_cycle: Const,
    sign_at: Const,
    last: Const<usize>,
}

impl Cordic {
    /// Steps from the input to the output, with so many `angles`.
    pub const fn steps(angles: usize) -> usize {
        angles + 1
    }

    /// `angles` are atan(2^-k).
    pub fn new(format: Format, angle: Format, angles: &[i32]) -> Self {
        let steps = angles.len();
        let summary =
            format!("Rotates a vector onto the x axis in {steps} steps, and adds up the angle.");
        Self {
            title: Title::new("cordic", summary),
            clock: Signal::default(),
            ce: Flag::default(),
            re: Wire::new(format),
            im: Wire::new(format),
            angle: Wire::new(angle),
            magnitude: Wire::new(format),
            if_below: Wire::many(steps, Format::signed(1).into()),
            if_above: Wire::many(steps, Format::signed(1).into()),
            is_below: Wire::many(steps, Format::unsigned(1).into()),
            is_above: Wire::many(steps, Format::unsigned(1).into()),
            turn: Wire::many(steps, angle.into()),
            x: Reg::many(steps + 1, format),
            y: Reg::many(steps + 1, format),
            turned: Reg::many(steps + 1, angle),
            shift: (0..steps).map(Const::from).collect(),
            step_angle: angles.iter().map(|&angle| Const::signed(angle.into())).collect(),
            half_cycle: (1usize << (angle.bits - 1)).into(),
            sign_at: (format.bits - 1).into(),
            last: steps.into(),
        }
    }
}

impl Logic for Cordic {
    #[hdl_gen]
    fn update(&mut self) {
        for k in 0..self.x.len() {
            self.x[k].clock.next = self.clock.val();
            self.x[k].d.next = self.x[k].q.val();
        }
        for k in 0..self.y.len() {
            self.y[k].clock.next = self.clock.val();
            self.y[k].d.next = self.y[k].q.val();
        }
        for k in 0..self.turned.len() {
            self.turned[k].clock.next = self.clock.val();
            self.turned[k].d.next = self.turned[k].q.val();
        }

        for k in 0..self.shift.len() {
            self.is_below[k].next = self.y[k].q.val() >> self.sign_at.val();
            self.is_above[k].next = self.is_below[k].val() ^ 1;
            self.if_below[k].next = self.is_below[k].val();
            self.if_above[k].next = self.is_above[k].val();
            if self.is_below[k].val() == 1 {
                self.turn[k].next = -self.step_angle[k].val();
            } else {
                self.turn[k].next = self.step_angle[k].val();
            }
        }
        if self.ce.val() {
            if self.re.val() < 0 {
                self.x[0].d.next = -self.re.val();
                self.y[0].d.next = -self.im.val();
                self.turned[0].d.next = self.half_cycle.val();
            } else {
                self.x[0].d.next = self.re.val();
                self.y[0].d.next = self.im.val();
                self.turned[0].d.next = 0;
            }
            for k in 0..self.shift.len() {
                self.x[k + 1].d.next = self.x[k].q.val()
                    + ((self.y[k].q.val() >> self.shift[k].val()) ^ self.if_below[k].val())
                    + self.is_below[k].val();
                self.y[k + 1].d.next = self.y[k].q.val()
                    + ((self.x[k].q.val() >> self.shift[k].val()) ^ self.if_above[k].val())
                    + self.is_above[k].val();
                self.turned[k + 1].d.next = self.turned[k].q.val() + self.turn[k].val();
            }
        }
        self.angle.next = self.turned[self.last.val()].q.val();
        self.magnitude.next = self.x[self.last.val()].q.val();
    }
}
