//! Which planes of the inputs form each volume.

use pellicle_raster::Source;

/// The volumes of one input. Those that differ only along the axis before the depth are echoes.
pub struct Layout {
    /// The axes before the rows.
    leading: Vec<usize>,
    /// Which of them is the depth.
    depth_axis: usize,
}

impl Layout {
    pub fn of(source: &Source) -> Self {
        let shape = source.shape();
        let leading = if shape.len() == 2 { vec![1] } else { shape[..shape.len() - 2].to_vec() };
        let named = source.metadata().axes(shape.len()).iter().position(|&axis| axis == 'Z');
        Self { depth_axis: named.unwrap_or(leading.len() - 1), leading }
    }

    pub fn depth(&self) -> usize {
        self.leading[self.depth_axis]
    }

    /// The axes that are not the depth.
    pub fn others(&self) -> Vec<usize> {
        [&self.leading[..self.depth_axis], &self.leading[self.depth_axis + 1..]].concat()
    }

    pub fn volumes(&self) -> usize {
        self.others().iter().product()
    }

    /// The plane at this depth of a volume.
    pub fn plane(&self, volume: usize, depth: usize) -> usize {
        let inner: usize = self.leading[self.depth_axis + 1..].iter().product();
        (volume / inner * self.depth() + depth) * inner + volume % inner
    }
}
