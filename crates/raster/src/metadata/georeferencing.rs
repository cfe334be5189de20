/// Where the pixels lie on the ground, as GeoTIFF puts it. A part that the file lacks is empty.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Georeferencing {
    /// The size of a pixel in x, y and z. Map y falls as the row rises.
    pub pixel_scale: Vec<f64>,
    /// Six numbers a point: column, row, 0, then x, y, z.
    pub tie_points: Vec<f64>,
    /// A 4 x 4 matrix, by rows, from (column, row, 0, 1) to (x, y, z, 1).
    pub transformation: Vec<f64>,
    /// A satellite's camera model: two error terms, the row and column offsets, then the rest.
    pub rational_polynomials: Vec<f64>,
    /// The coordinate system, which [`crs`](super::crs) interprets.
    pub keys: Vec<u16>,
    pub key_numbers: Vec<f64>,
    pub key_text: String,
}

impl Georeferencing {
    /// Makes (`row`, `column`) the new pixel (0, 0).
    pub fn move_origin(&mut self, row: f64, column: f64) {
        for [point_column, point_row, _, x, y, _] in self.tie_points.as_chunks_mut().0 {
            if let [width, height, ..] = self.pixel_scale[..] {
                // Many readers take it for granted that a grid is tied at its corner.
                *x += column * width;
                *y -= row * height;
            } else {
                *point_column -= column;
                *point_row -= row;
            }
        }
        for [per_column, per_row, _, offset] in self.transformation.as_chunks_mut().0 {
            *offset += column * *per_column + row * *per_row;
        }
        if let [_, _, row_offset, column_offset, ..] = &mut self.rational_polynomials[..] {
            *row_offset -= row;
            *column_offset -= column;
        }
    }

    /// Makes each `rows` x `columns` pixels one, from the top left corner.
    pub fn coarsen(&mut self, rows: f64, columns: f64) {
        let origin = self.origin();
        self.move_origin(origin * (rows - 1.0), origin * (columns - 1.0));
        for [column, row, ..] in self.tie_points.as_chunks_mut::<6>().0 {
            (*column, *row) = (*column / columns, *row / rows);
        }
        if let [width, height, ..] = &mut self.pixel_scale[..] {
            (*width, *height) = (*width * columns, *height * rows);
        }
        for [per_column, per_row, _, _] in self.transformation.as_chunks_mut().0 {
            (*per_column, *per_row) = (*per_column * columns, *per_row * rows);
        }
        // A camera model always counts from the first pixel's centre.
        if let [_, _, row, column, _, _, _, row_scale, column_scale, ..] =
            &mut self.rational_polynomials[..]
        {
            for (offset, scale, by) in [(row, row_scale, rows), (column, column_scale, columns)] {
                (*offset, *scale) = ((*offset - (0.5 - origin) * (by - 1.0)) / by, *scale / by);
            }
        }
    }
}
