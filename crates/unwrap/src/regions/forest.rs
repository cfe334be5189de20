//! Disjoint sets whose members stand a known number of cycles apart.

pub struct Forest {
    /// Each member's parent, and the cycles by which it stands above that.
    links: Vec<(u32, i32)>,
}

impl Forest {
    pub fn new(members: usize) -> Self {
        Self { links: (0..members as u32).map(|member| (member, 0)).collect() }
    }

    /// The first member of this one's set, and the cycles by which this one stands above it.
    pub fn find(&mut self, mut member: usize) -> (usize, i32) {
        let mut height = 0;
        loop {
            let (parent, above_parent) = self.links[member];
            if parent as usize == member {
                return (member, height);
            }
            let (grandparent, above_grandparent) = self.links[parent as usize];
            self.links[member] = (grandparent, above_parent + above_grandparent);
            height += above_parent + above_grandparent;
            member = grandparent as usize;
        }
    }

    /// Puts `b` `rise` cycles above `a`. False if they are already joined at another height.
    pub fn join(&mut self, a: usize, b: usize, rise: i32) -> bool {
        let ((a, a_height), (b, b_height)) = (self.find(a), self.find(b));
        let rise = a_height + rise - b_height;
        match a.cmp(&b) {
            std::cmp::Ordering::Less => self.links[b] = (a as u32, rise),
            std::cmp::Ordering::Greater => self.links[a] = (b as u32, -rise),
            std::cmp::Ordering::Equal => return rise == 0,
        }
        true
    }
}
