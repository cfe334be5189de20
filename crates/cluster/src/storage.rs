//! Where tiles are read from and written to.

use std::ops::Deref;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use ndarray::{Array3, ArrayD, s};
use pellicle_deconv::tiles::{Job, Storage, Window};
use pellicle_raster::{Dtype, Header, Metadata, Raster, RawOptions, Sink, Source};
use pellicle_runtime::Error;

use crate::journal::Folder;

/// The image of a job.
pub struct Input<'a> {
    source: Source<'a>,
    /// Whether the samples are owned, rather than borrowed from the caller.
    is_ours: bool,
}

impl<'a> Deref for Input<'a> {
    type Target = Source<'a>;

    fn deref(&self) -> &Source<'a> {
        &self.source
    }
}

impl<'a> Input<'a> {
    /// From a file.
    pub fn open(path: &Path, raw: &RawOptions) -> Result<Self, Error> {
        Ok(Self { source: Source::open(path, raw)?, is_ours: true })
    }

    /// From the caller's array.
    pub fn of(raster: &'a Raster) -> Result<Self, Error> {
        Ok(Self { source: Source::lent(raster)?, is_ours: false })
    }

    /// Samples that are stored as `value` are missing too.
    pub fn with_nodata(self, value: Option<f64>) -> Self {
        Self { source: self.source.with_nodata(value), ..self }
    }

    /// The number of its samples.
    pub fn samples(&self) -> f64 {
        self.shape().iter().map(|&length| length as f64).product()
    }

    /// What the job keeps of it: the list of its planes, and a file that was read whole, twice for its decoder.
    pub fn held_bytes(&self) -> f64 {
        const PAGE_BYTES: f64 = 4096.0;
        let whole = (self.is_ours && self.is_in_memory())
            .then(|| 2.0 * self.samples() * f64::from(self.dtype().bits() / 8));
        PAGE_BYTES * self.planes() as f64 + whole.unwrap_or(0.0)
    }

    /// What a worker takes to read it.
    pub fn scratch_bytes(&self) -> f64 {
        self.source.scratch_bytes() as f64
    }

    /// With NaN for missing samples.
    pub fn read(&self, window: &Window) -> Result<Array3<f32>, Error> {
        Ok(self.values(&in_file(window))?.into_owned())
    }
}

fn in_file<'a>(window: &Window<'a>) -> pellicle_raster::Window<'a> {
    let Window { planes, rows, columns } = window.clone();
    pellicle_raster::Window { planes, rows, columns }
}

/// The storage of a job from an array to an array.
pub struct InMemory<'a> {
    input: &'a Input<'a>,
    /// As (planes, rows, columns).
    result: Mutex<Option<Array3<f32>>>,
    estimate: Mutex<Array3<f32>>,
}

impl<'a> InMemory<'a> {
    /// A single tile becomes the result. For more, its memory is taken now, so that the tiles plan with
    /// what is left.
    pub fn new(input: &'a Input, job: &Job) -> Result<Self, Error> {
        let shape = (input.planes(), input.size().0, input.size().1);
        let mut result = None;
        if job.tiles() > 1 {
            pellicle_runtime::require_memory(size_of::<f32>() * shape.0 * shape.1 * shape.2)?;
            result = Some(Array3::zeros(shape));
        }
        let shape = job.estimate_shape().unwrap_or_default();
        pellicle_runtime::require_memory(size_of::<f32>() * shape.iter().product::<usize>())?;
        Ok(Self { input, result: result.into(), estimate: Array3::zeros(shape).into() })
    }

    /// Once every tile has been written.
    pub fn into_result(self) -> ArrayD<f32> {
        let result = self.result.into_inner().unwrap_or_else(PoisonError::into_inner);
        let result = result.expect("every tile has been written");
        result.into_shape_with_order(self.input.shape()).expect("it has the image's samples")
    }
}

impl Storage for InMemory<'_> {
    fn read(&self, window: &Window) -> Result<Array3<f32>, Error> {
        self.input.read(window)
    }

    fn write(&self, window: &Window, values: Array3<f32>) -> Result<(), Error> {
        let mut result = self.result.lock().unwrap_or_else(PoisonError::into_inner);
        let Some(result) = &mut *result else {
            *result = Some(values);
            return Ok(());
        };
        assign(result, window, &values);
        Ok(())
    }

    fn read_estimate(&self, window: &Window) -> Result<Array3<f32>, Error> {
        let estimate = self.estimate.lock().unwrap_or_else(PoisonError::into_inner);
        let mut values =
            Array3::zeros((window.planes.len(), window.rows.len(), window.columns.len()));
        for (&plane, mut values) in window.planes.iter().zip(values.outer_iter_mut()) {
            values.assign(&estimate.slice(s![plane, window.rows.clone(), window.columns.clone()]));
        }
        Ok(values)
    }

    fn write_estimate(&self, window: &Window, values: Array3<f32>) -> Result<(), Error> {
        assign(&mut self.estimate.lock().unwrap_or_else(PoisonError::into_inner), window, &values);
        Ok(())
    }
}

fn assign(whole: &mut Array3<f32>, window: &Window, values: &Array3<f32>) {
    for (&plane, values) in window.planes.iter().zip(values.outer_iter()) {
        whole.slice_mut(s![plane, window.rows.clone(), window.columns.clone()]).assign(&values);
    }
}

/// The storage of a job from a file to a file.
pub struct Files {
    /// The image.
    pub input: Input<'static>,
    /// The draft of the result.
    pub sink: Sink,
    /// The metadata of the result.
    pub metadata: Metadata,
    /// Whether other hosts write too.
    pub is_shared: bool,
    /// What the tiles exchange, if they do.
    pub estimate: Option<Sink>,
}

impl Files {
    /// See [`Input::with_nodata`].
    pub fn with_nodata(self, value: Option<f64>) -> Self {
        Self { input: self.input.with_nodata(value), ..self }
    }

    /// With a file for what the tiles of `job` exchange. It touches no file.
    pub fn for_job(self, job: &Job, output: &Path) -> Result<Self, Error> {
        let sink = |shape: [usize; 3]| {
            let (metadata, raw) = (&Metadata::default(), &RawOptions::default());
            let header = Header { shape: &shape, dtype: Dtype::F32, metadata, tiled: false };
            let name = output.with_added_extension("npy");
            Sink::in_draft(&name, &Folder::of(output).estimate(), header, raw)
        };
        let estimate = job.estimate_shape().map(sink).transpose()?;
        Ok(Self { estimate, ..self }.with_nodata(job.nodata))
    }

    fn estimate(&self) -> &Sink {
        self.estimate.as_ref().expect("the files are for a job that exchanges")
    }

    fn write_to(&self, sink: &Sink, window: &Window, values: Array3<f32>) -> Result<(), Error> {
        sink.write(&in_file(window), &values.into())?;
        if self.is_shared { sink.sync().map_err(Error::from) } else { Ok(()) }
    }

    /// Reads part of the result back.
    pub fn written(&self, window: &Window) -> Result<Array3<f32>, Error> {
        Ok(self.sink.read_back(&in_file(window))?)
    }
}

impl Storage for Files {
    fn read(&self, window: &Window) -> Result<Array3<f32>, Error> {
        self.input.read(window)
    }

    fn write(&self, window: &Window, values: Array3<f32>) -> Result<(), Error> {
        self.write_to(&self.sink, window, values)
    }

    fn read_estimate(&self, window: &Window) -> Result<Array3<f32>, Error> {
        Ok(self.estimate().read_back(&in_file(window))?)
    }

    fn write_estimate(&self, window: &Window, values: Array3<f32>) -> Result<(), Error> {
        self.write_to(self.estimate(), window, values)
    }
}
