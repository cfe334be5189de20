//! A result as the kernels give it: a word of four bytes for each pixel of each plane.

use ndarray::{Array3, ArrayD, ArrayView3};
use pellicle_raster::{Dtype, Raster, Samples};

/// What the four bytes of a word are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pixel {
    /// The bits of a `float32`.
    Float,
    /// Red, green, blue and alpha, in the order of memory. One plane of words is four of the image.
    Colour,
}

impl Pixel {
    /// The shape and the type of an image of so many planes, rows and columns of words.
    pub fn image(self, [planes, rows, columns]: [usize; 3]) -> (Vec<usize>, Dtype) {
        match self {
            Self::Colour => (vec![4, rows, columns], Dtype::U8),
            Self::Float if planes == 1 => (vec![rows, columns], Dtype::F32),
            Self::Float => (vec![planes, rows, columns], Dtype::F32),
        }
    }

    /// The same memory as (planes, rows, columns) of that type.
    pub fn view(self, words: &[u32], [planes, rows, columns]: [usize; 3]) -> Samples<'_> {
        match self {
            Self::Float => {
                let floats = bytemuck::cast_slice::<u32, f32>(words);
                ArrayView3::from_shape((planes, rows, columns), floats)
                    .expect("a float a word")
                    .into()
            }
            Self::Colour => colours(words, (rows, columns)).into(),
        }
    }

    /// That image.
    pub fn raster(self, words: Array3<u32>) -> Raster<'static> {
        let (shape, _) = self.image(words.dim().into());
        let words = words.into_raw_vec_and_offset().0;
        if self == Self::Colour {
            let mut planes = Array3::zeros([4, shape[1], shape[2]]);
            planes.assign(&colours(&words, (shape[1], shape[2])));
            return Raster::new(planes);
        }
        let floats = bytemuck::cast_vec::<u32, f32>(words);
        Raster::new(ArrayD::from_shape_vec(shape, floats).expect("a float a word"))
    }
}

fn colours(words: &[u32], (rows, columns): (usize, usize)) -> ArrayView3<'_, u8> {
    let pixels = ArrayView3::from_shape((rows, columns, 4), bytemuck::cast_slice(words));
    pixels.expect("a pixel a word").permuted_axes([2, 0, 1])
}
