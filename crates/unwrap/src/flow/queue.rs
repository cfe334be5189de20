//! The priority queue of Dijkstra's search: two levels of buckets, so that each operation takes constant time.

/// The near buckets each hold one distance. A far one holds this many.
const NEAR: usize = 256;
/// A ring that spans more than the largest reduced cost, which is the sum of two costs.
const FAR: usize = 1024;
const WORD: usize = u64::BITS as usize;

#[derive(Clone, Copy)]
struct Entry {
    node: u32,
    next: u32,
    /// The distance modulo [`NEAR`].
    near: u8,
    by: u8,
}

/// Linked lists of entries, and a bit for each that is not empty.
pub struct Queue {
    radius: u64,
    entries: Vec<Entry>,
    free: u32,
    len: usize,
    /// The near buckets, and then the far ones.
    heads: [u32; NEAR + FAR],
    filled: [u64; (NEAR + FAR) / WORD],
}

const NONE: u32 = u32::MAX;

impl Queue {
    pub fn new() -> Self {
        Self {
            radius: 0,
            entries: Vec::new(),
            free: NONE,
            len: 0,
            heads: [NONE; NEAR + FAR],
            filled: [0; _],
        }
    }

    pub fn clear(&mut self) {
        self.entries.clear();
        (self.radius, self.free, self.len, self.filled) = (0, NONE, 0, [0; _]);
    }

    /// The distance of the last node that was popped.
    pub fn radius(&self) -> u64 {
        self.radius
    }

    /// Adds a node that lies `beyond` the radius, with the move that reaches it.
    #[inline(always)]
    pub fn push(&mut self, beyond: u32, node: usize, by: u8) {
        let distance = self.radius + u64::from(beyond);
        let (far, near) = ((distance / NEAR as u64) as usize, distance as u8);
        let is_near = far == (self.radius / NEAR as u64) as usize;
        let entry = Entry { node: node as u32, next: NONE, near, by };
        let mut index = self.free;
        if let Some(unused) = self.entries.get_mut(index as usize) {
            self.free = std::mem::replace(unused, entry).next;
        } else {
            index = self.entries.len() as u32;
            self.entries.push(entry);
        }
        self.len += 1;
        self.link(index, if is_near { near.into() } else { NEAR + far % FAR });
    }

    #[inline(always)]
    fn link(&mut self, index: u32, bucket: usize) {
        let (word, bit) = (&mut self.filled[bucket / WORD], 1 << (bucket % WORD));
        self.entries[index as usize].next =
            if *word & bit == 0 { NONE } else { self.heads[bucket] };
        *word |= bit;
        self.heads[bucket] = index;
    }

    /// The nearest node that `is_wanted`, and the move that reaches it. The others on the way are dropped.
    #[inline(always)]
    pub fn pop(&mut self, is_wanted: impl Fn(usize) -> bool) -> Option<(usize, u8)> {
        while self.len > 0 {
            let Some(word) = self.filled[..NEAR / WORD].iter().position(|&word| word != 0) else {
                self.spread_next_far_bucket(&is_wanted);
                continue;
            };
            let bucket = word * WORD + self.filled[word].trailing_zeros() as usize;
            let Entry { node, next, near, by } = self.release(self.heads[bucket]);
            self.heads[bucket] = next;
            self.filled[word] &= !(u64::from(next == NONE) << (bucket % WORD));
            if is_wanted(node as usize) {
                self.radius = self.radius / NEAR as u64 * NEAR as u64 + u64::from(near);
                return Some((node as usize, by));
            }
        }
        None
    }

    #[inline(always)]
    fn release(&mut self, index: u32) -> Entry {
        let entry = self.entries[index as usize];
        self.entries[index as usize].next = std::mem::replace(&mut self.free, index);
        self.len -= 1;
        entry
    }

    #[inline(always)]
    fn spread_next_far_bucket(&mut self, is_wanted: impl Fn(usize) -> bool) {
        let mut far = (self.radius / NEAR as u64) as usize + 1;
        let bucket = loop {
            let bucket = NEAR + far % FAR;
            match self.filled[bucket / WORD] >> (bucket % WORD) {
                0 => far += WORD - bucket % WORD,
                ahead => {
                    far += ahead.trailing_zeros() as usize;
                    break NEAR + far % FAR;
                }
            }
        };
        self.radius = (far * NEAR) as u64;
        self.filled[bucket / WORD] &= !(1 << (bucket % WORD));
        let mut index = self.heads[bucket];
        while let Some(&Entry { node, next, near, .. }) = self.entries.get(index as usize) {
            if is_wanted(node as usize) {
                self.link(index, near.into());
            } else {
                self.release(index);
            }
            index = next;
        }
    }
}
