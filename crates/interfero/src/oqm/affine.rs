/// An affine map of points (x, y), where x is the column.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Affine {
    /// By rows.
    pub matrix: [[f64; 2]; 2],
    /// Added after the matrix.
    pub offset: [f64; 2],
}

impl Affine {
    /// The identity map.
    pub const IDENTITY: Self = Self { matrix: [[1.0, 0.0], [0.0, 1.0]], offset: [0.0; 2] };

    /// Maps a point.
    pub fn apply(&self, [x, y]: [f64; 2]) -> [f64; 2] {
        [0, 1].map(|k| self.matrix[k][0] * x + self.matrix[k][1] * y + self.offset[k])
    }

    /// `None` if it is singular to within rounding, or is not finite.
    pub fn inverse(&self) -> Option<Self> {
        let [[a, b], [c, d]] = self.matrix;
        let determinant = a * d - b * c;
        let matrix = [[d, -b], [-c, a]].map(|row| row.map(|entry| entry / determinant));
        let offset = Self { matrix, offset: [0.0; 2] }.apply(self.offset).map(|part| -part);
        let is_regular = determinant.abs() > 1e-6 * (a * a + b * b + c * c + d * d);
        (is_regular && offset.iter().all(|part| part.is_finite()))
            .then_some(Self { matrix, offset })
    }

    /// The composition that applies `first` and then `self`.
    pub fn after(&self, first: &Self) -> Self {
        let row =
            |[x, y]: [f64; 2]| [0, 1].map(|k| x * first.matrix[0][k] + y * first.matrix[1][k]);
        Self { matrix: self.matrix.map(row), offset: self.apply(first.offset) }
    }

    /// The index of the pixel nearest to the mapped point, if it is inside an image of this shape.
    pub(super) fn nearest(&self, point: [f64; 2], (rows, columns): crate::Shape) -> Option<usize> {
        let [x, y] = self.apply(point).map(|part| part + 0.5);
        let is_seen = (0.0..columns as f64).contains(&x) && (0.0..rows as f64).contains(&y);
        is_seen.then(|| y as usize * columns + x as usize)
    }

    /// The coefficients in `f32`. For x and for y: per column, per row, and the offset.
    pub(super) fn to_f32(self) -> [[f32; 3]; 2] {
        [0, 1]
            .map(|k| [self.matrix[k][0], self.matrix[k][1], self.offset[k]].map(|term| term as f32))
    }
}
