//! Union-find with offsets: the members of a set differ by known numbers of cycles.

pub struct UnionFind {
    /// Each member's parent, and its offset in cycles from that parent.
    links: Vec<(u32, i32)>,
}

impl UnionFind {
    pub fn new(members: usize) -> Self {
        Self { links: (0..members as u32).map(|member| (member, 0)).collect() }
    }

    /// The root, which is the lowest member of the set, and this member's offset from it.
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

    /// Joins the sets so that `b` is `rise` cycles above `a`. Returns false on a contradiction.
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
