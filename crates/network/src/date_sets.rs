//! Union-find over the dates of one pixel: the members of a set differ by known phases.

#[derive(Clone)]
pub struct DateSets {
    /// Each date's parent, and its phase above that parent.
    links: Vec<(u32, f32)>,
}

impl DateSets {
    pub fn new(dates: usize) -> Self {
        Self { links: (0..dates as u32).map(|date| (date, 0.0)).collect() }
    }

    pub fn clear(&mut self) {
        self.links.iter_mut().zip(0..).for_each(|(link, date)| *link = (date, 0.0));
    }

    /// The earliest date of the set, and this date's phase above it.
    #[inline]
    pub fn find(&mut self, mut date: usize) -> (usize, f32) {
        let mut phase = 0.0;
        loop {
            let (parent, above_parent) = self.links[date];
            let (grandparent, above_grandparent) = self.links[parent as usize];
            phase += above_parent + above_grandparent;
            if parent == grandparent {
                return (parent as usize, phase);
            }
            self.links[date] = (grandparent, above_parent + above_grandparent);
            date = grandparent as usize;
        }
    }

    /// The phase of `second` above `first`, if they are in one set.
    pub fn between(&mut self, first: usize, second: usize) -> Option<f32> {
        let ((a, from), (b, to)) = (self.find(first), self.find(second));
        (a == b).then_some(to - from)
    }

    /// Joins two sets so that `second` is `rise` above `first`. Returns false if they were one already.
    #[inline]
    pub fn join(&mut self, first: usize, second: usize, rise: f32) -> bool {
        let ((a, from), (b, to)) = (self.find(first), self.find(second));
        let rise = from + rise - to;
        if a != b {
            self.links[a.max(b)] = (a.min(b) as u32, if a < b { rise } else { -rise });
        }
        a != b
    }
}
