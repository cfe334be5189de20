use super::*;

/// For each pixel and axis, a weight and the tenths of a step at which a parabola is least.
struct Parabolas {
    columns: usize,
    terms: Vec<[(i64, i64); 2]>,
}

impl Parabolas {
    fn random(shape: (usize, usize), share_free: f32, random: &mut fastrand::Rng) -> Self {
        let mut term = || {
            let weight = if random.f32() < share_free { 0 } else { random.i64(1..20) };
            (weight, random.i64(-25..25))
        };
        Self { columns: shape.1, terms: (0..shape.0 * shape.1).map(|_| [term(), term()]).collect() }
    }

    fn term(&self, edge: Edge) -> (i64, i64) {
        self.terms[edge.row * self.columns + edge.column][edge.axis]
    }

    fn cost(&self, edge: Edge, step: i32) -> i64 {
        let (weight, centre) = self.term(edge);
        weight * (10 * i64::from(step) - centre).pow(2)
    }
}

impl ConvexCosts for Parabolas {
    fn best_step(&self, edge: Edge) -> i32 {
        (self.term(edge).1 as f32 / 10.0).round() as i32
    }

    fn slope(&self, edge: Edge, step: i32) -> i64 {
        self.cost(edge, step + 1) - self.cost(edge, step)
    }

    fn is_free(&self, edge: Edge) -> bool {
        self.term(edge).0 == 0
    }
}

/// A sum of convex functions of differences is least where no set of pixels gains by rising one cycle (Bioucas-Dias
/// and Valadão, 2007).
#[test]
fn no_set_of_pixels_gains_by_another_cycle() {
    let mut random = fastrand::Rng::with_seed(1);
    for case in 0..120 {
        let shape = [(1, 5), (5, 1), (2, 2), (3, 4), (4, 3), (2, 6), (4, 4), (1, 1)][case % 8];
        let costs = Parabolas::random(shape, [0.0, 0.2, 0.5][case % 3], &mut random);
        let total = |cycles: &[i32]| -> i64 {
            Edge::all(shape).map(|edge| costs.cost(edge, edge.step(cycles, shape.1))).sum()
        };
        let cycles = minimise(shape, &costs, Progress::none()).unwrap();
        let least = total(&cycles);
        for set in 0..1_i32 << cycles.len() {
            let raised: Vec<i32> =
                cycles.iter().zip(0..).map(|(cycles, bit)| cycles + (set >> bit & 1)).collect();
            assert!(total(&raised) >= least, "case {case}, set {set:b}");
        }
    }
}
