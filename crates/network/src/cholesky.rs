//! Solves many positive definite systems with one pattern, one in each lane of a vector.
//!
//! The unknowns are eliminated in the order of minimum degree, so a network of near neighbours costs a few operations
//! for each pair, and so does one with a single reference date.

use std::collections::{BTreeSet, HashMap};

/// The pattern of a matrix and of its factors L D L^T.
pub struct Cholesky {
    /// The entries off the diagonal, by their row and column, the lower first. Entry k is the diagonal of unknown k.
    places: HashMap<[usize; 2], usize>,
    /// In the order of elimination: an unknown, and each later one that it is coupled to, with their entry.
    columns: Vec<(usize, Vec<[u32; 2]>)>,
    /// For each column in turn, the entry of every two of its later unknowns.
    updates: Vec<u32>,
}

impl Cholesky {
    pub fn new(unknowns: usize, edges: &[[usize; 2]]) -> Self {
        let mut neighbours = vec![BTreeSet::new(); unknowns];
        for &[a, b] in edges {
            neighbours[a].insert(b);
            neighbours[b].insert(a);
        }
        let (mut places, mut columns, mut updates) = (HashMap::new(), Vec::new(), Vec::new());
        let mut entry = |a: usize, b: usize| {
            let next = unknowns + places.len();
            if a == b {
                a as u32
            } else {
                *places.entry([a.min(b), a.max(b)]).or_insert(next) as u32
            }
        };
        let mut left = Vec::from_iter(0..unknowns);
        while let Some(place) = (0..left.len()).min_by_key(|&place| neighbours[left[place]].len()) {
            let pivot = left.remove(place);
            let later = Vec::from_iter(std::mem::take(&mut neighbours[pivot]));
            for (index, &a) in later.iter().enumerate() {
                neighbours[a].remove(&pivot);
                neighbours[a].extend(later.iter().filter(|&&b| b != a));
                updates.extend(later[..=index].iter().map(|&b| entry(a, b)));
            }
            columns.push((pivot, later.iter().map(|&a| [a as u32, entry(pivot, a)]).collect()));
        }
        Self { places, columns, updates }
    }

    pub fn entries(&self) -> usize {
        self.columns.len() + self.places.len()
    }

    /// The place of one of the matrix's entries.
    pub fn entry(&self, a: usize, b: usize) -> usize {
        if a == b { a } else { self.places[&[a.min(b), a.max(b)]] }
    }

    /// Replaces the right-hand sides by the solutions, and the matrices by their factors.
    #[inline(always)]
    pub fn solve<const LANES: usize>(
        &self,
        matrix: &mut [[f64; LANES]],
        sides: &mut [[f64; LANES]],
    ) {
        #[inline(always)]
        fn subtract<const LANES: usize>(from: &mut [f64; LANES], a: [f64; LANES], b: [f64; LANES]) {
            (0..LANES).for_each(|lane| from[lane] -= a[lane] * b[lane]);
        }

        let mut updates = self.updates.iter();
        for (pivot, later) in &self.columns {
            let inverse = matrix[*pivot].map(f64::recip);
            for (index, &[a, entry]) in later.iter().enumerate() {
                let factor =
                    std::array::from_fn(|lane| matrix[entry as usize][lane] * inverse[lane]);
                for (&[_, other], &target) in later[..=index].iter().zip(&mut updates) {
                    let other = matrix[other as usize];
                    subtract(&mut matrix[target as usize], factor, other);
                }
                let side = sides[*pivot];
                subtract(&mut sides[a as usize], factor, side);
            }
            matrix[*pivot] = inverse;
        }
        for (pivot, later) in self.columns.iter().rev() {
            let mut side = sides[*pivot];
            for &[a, entry] in later {
                subtract(&mut side, matrix[entry as usize], sides[a as usize]);
            }
            sides[*pivot] = std::array::from_fn(|lane| side[lane] * matrix[*pivot][lane]);
        }
    }
}
