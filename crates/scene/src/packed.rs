//! A result as the kernels give it: one packed `u32` for each pixel of each plane.

use ndarray::{Array3, ArrayD, ArrayView3};
use pellicle_raster::{Dtype, Raster, Samples};

/// What the four bytes of a packed pixel are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PixelFormat {
    /// The bits of a `float32`.
    Float,
    /// Red, green, blue and alpha, in the order of memory. One plane of packed pixels is four of the image.
    Colour,
}

impl PixelFormat {
    /// The shape and the type of the image that has these planes, rows and columns of packed pixels.
    pub fn image(self, [planes, rows, columns]: [usize; 3]) -> (Vec<usize>, Dtype) {
        match self {
            Self::Colour => (vec![4, rows, columns], Dtype::U8),
            Self::Float if planes == 1 => (vec![rows, columns], Dtype::F32),
            Self::Float => (vec![planes, rows, columns], Dtype::F32),
        }
    }

    /// The same memory as (planes, rows, columns) of that type.
    pub fn view(self, packed: &[u32], [planes, rows, columns]: [usize; 3]) -> Samples<'_> {
        match self {
            Self::Float => {
                let floats = bytemuck::cast_slice::<u32, f32>(packed);
                ArrayView3::from_shape((planes, rows, columns), floats)
                    .expect("one float for each u32")
                    .into()
            }
            Self::Colour => colours(packed, (rows, columns)).into(),
        }
    }

    /// Converts packed pixels to that image.
    pub fn raster(self, packed: Array3<u32>) -> Raster<'static> {
        let (shape, _) = self.image(packed.dim().into());
        let packed = packed.into_raw_vec_and_offset().0;
        if self == Self::Colour {
            let mut planes = Array3::zeros([4, shape[1], shape[2]]);
            planes.assign(&colours(&packed, (shape[1], shape[2])));
            return Raster::new(planes);
        }
        let floats = bytemuck::cast_vec::<u32, f32>(packed);
        Raster::new(ArrayD::from_shape_vec(shape, floats).expect("one float for each u32"))
    }
}

fn colours(packed: &[u32], (rows, columns): (usize, usize)) -> ArrayView3<'_, u8> {
    let pixels = ArrayView3::from_shape((rows, columns, 4), bytemuck::cast_slice(packed));
    pixels.expect("one pixel for each u32").permuted_axes([2, 0, 1])
}
