//! Decodes a file once, for a job whose windows would each decode whole strips of it.

use pellicle_runtime::{Error, Progress};

use super::{Source, Store};
use crate::formats::Reader;
use crate::samples::with_type;
use crate::strided::Strided;
use crate::{Scratch, Window, with_samples};

/// About this many samples are decoded at a time.
const BAND_SAMPLES: usize = 1 << 18;

impl Source<'static> {
    /// The scratch space that [`spooled`](Self::spooled) takes, if it is worth it for windows of this width.
    pub fn spool_bytes(&self, columns: usize) -> Option<u64> {
        let samples: usize = self.shape.iter().product();
        (self.unit()[2] > columns).then(|| (samples * self.dtype.bytes()) as u64)
    }

    /// The same source, whose samples are read from `scratch`.
    ///
    /// # Errors
    /// The file is damaged, or the file system refuses.
    pub fn spooled(self, scratch: Scratch, progress: Progress) -> Result<Self, Error> {
        let ((rows, columns), dtype, mut first) = (self.size(), self.dtype, 0);
        let step = BAND_SAMPLES.div_ceil(columns).next_multiple_of(self.unit()[1]);
        for plane in 0..self.planes() {
            for top in (0..rows).step_by(step) {
                let band = Window {
                    planes: &[plane],
                    rows: top..rows.min(top + step),
                    columns: 0..columns,
                };
                with_samples!(self.stored(&band)?, array => {
                    scratch.write(first, array.as_standard_layout().as_slice().expect("standard layout"))?;
                });
                first += band.rows.len() * columns;
                progress.report(first, self.planes() * rows * columns)?;
            }
        }
        let (shape, metadata, has_mask) =
            (self.shape.clone(), self.metadata.clone(), self.store.has_mask());
        let layout = Strided::new(0, &shape, 0..shape.len());
        let read = move |window: &Window| {
            Ok(with_type!(dtype, T => layout.read::<T>(&scratch.file(), window)?.into()))
        };
        Ok(self.derive(dtype, shape.clone(), metadata.clone(), |inner| {
            let mask = move |window: &Window| Ok(inner.store.mask(window)?.expect("it has a mask"));
            Store::File(Box::new(Reader {
                shape,
                dtype,
                metadata,
                unit: [1; 3],
                scratch_bytes: 0,
                read: Box::new(read),
                mask: has_mask.then(|| Box::new(mask) as _),
                reduced: None,
            }))
        }))
    }
}
