//! The one writer: an image that is written a window at a time, in any order, and then replaces its
//! file in one step.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use bytemuck::Pod;
use ndarray::{Array3, s};

use crate::atomic::{self, Replacement, check_place, real_path};
use crate::error::{Error, Problem};
use crate::format::{Format, extension_of, split_band};
use crate::formats::{self, Encoder, Header, Packing, Placement, Plan, raw};
use crate::samples::with_type;
use crate::strided::Strided;
use crate::tiles::Tiles;
use crate::{
    Dtype, Member, Metadata, Raster, RawOptions, Samples, Staged, Window, layout, with_samples,
};

/// Far more than a disk holds, and few enough that no offset overflows.
const MAX_SAMPLES: u64 = 1 << 56;

/// An output that is being written. Dropping it leaves the old one as it was.
pub struct Sink {
    path: PathBuf,
    shape: Vec<usize>,
    dtype: Dtype,
    metadata: Box<Metadata>,
    target: Target,
}

enum Target {
    /// A temporary file of this process's own.
    Temporary(Replacement, Mutex<File>, Plan),
    /// A file that outlives the process, and that other processes may write too.
    Draft(PathBuf, Plan),
    /// A picture of bytes, which its format encodes whole.
    Picture(Mutex<Array3<u8>>, Encoder),
}

impl Sink {
    /// The side of a tile. The windows of a tiled image start at multiples of it.
    pub const TILE: usize = Tiles::SIDE;

    /// Takes all its room on the disk now, where the file system lets it.
    ///
    /// # Errors
    /// The format cannot hold such an image, or the file system refuses.
    pub fn create(path: &Path, header: Header, options: &RawOptions) -> Result<Self, Error> {
        let is_picture =
            header.dtype == Dtype::U8 && matches!(Format::of(path), Format::Png | Format::Pgm);
        Self::new(path, header, || {
            if let Some(encode) = formats::encoder(path).filter(|_| is_picture) {
                pellicle_runtime::require_memory(layout::checked_len(header.shape, header.dtype)?)?;
                let (rows, columns) = layout::size(header.shape);
                let planes = Array3::zeros((layout::planes(header.shape), rows, columns));
                return Ok(Target::Picture(planes.into(), encode));
            }
            let plan = formats::plan(path, header, options)?;
            let (replacement, mut file) = Replacement::create(path)?;
            plan.lay_out(&mut file)?;
            Ok(Target::Temporary(replacement, file.into(), plan))
        })
    }

    /// One that is built in the file `draft`, which must be on the file system of `path`. It touches no
    /// file before [`prepare`](Self::prepare).
    ///
    /// # Errors
    /// The format cannot hold such an image, or its folder is missing.
    pub fn in_draft(
        path: &Path,
        draft: &Path,
        header: Header,
        options: &RawOptions,
    ) -> Result<Self, Error> {
        Self::new(path, header, || {
            Ok(Target::Draft(draft.into(), formats::plan(path, header, options)?))
        })
    }

    fn new(
        path: &Path,
        header: Header,
        target: impl FnOnce() -> Result<Target, Problem>,
    ) -> Result<Self, Error> {
        check_output(path)?;
        let target = check_size(header.shape).and_then(|()| target());
        let target = target.map_err(|problem| problem.writing(path))?;
        let Header { shape, dtype, metadata, .. } = header;
        Ok(Self {
            path: path.into(),
            shape: shape.into(),
            dtype,
            metadata: metadata.clone().into(),
            target,
        })
    }

    fn attempt<T>(&self, job: impl FnOnce() -> Result<T, Problem>) -> Result<T, Error> {
        job().map_err(|problem| problem.writing(&self.path))
    }

    /// Makes the draft, or keeps the samples of one that is there.
    ///
    /// # Errors
    /// The file system refuses.
    pub fn prepare(&self) -> Result<(), Error> {
        let Target::Draft(draft, plan) = &self.target else { return Ok(()) };
        self.attempt(|| {
            plan.lay_out(&mut File::options().write(true).create(true).truncate(false).open(draft)?)
        })
    }

    /// Whether the file is in tiles of [`TILE`](Self::TILE).
    pub fn is_tiled(&self) -> bool {
        matches!(&self.target, Target::Temporary(_, _, plan) | Target::Draft(_, plan) if matches!(plan.samples, Placement::Tiled(_)))
    }

    /// `samples` are (planes, rows, columns) of the sink's type. The bands of a pixel are best written together, and in
    /// a draft or in tiles they must be.
    ///
    /// # Errors
    /// The file system refuses.
    pub fn write(&self, window: &Window, samples: &Samples) -> Result<(), Error> {
        assert_eq!(samples.dtype(), self.dtype, "the samples are of the sink's type");
        let write = |plan: &Plan, file: &File| with_samples!(samples, array => plan.write(file, window, layout::as_planes(array.view())));
        self.attempt(|| {
            match (&self.target, samples) {
                (Target::Temporary(_, file, plan), _) => {
                    write(plan, &file.lock().unwrap_or_else(PoisonError::into_inner))?;
                }
                (Target::Draft(draft, plan), _) => {
                    write(plan, &File::options().write(true).open(draft)?)?
                }
                (Target::Picture(planes, ..), Samples::U8(bytes)) => {
                    let mut planes = planes.lock().unwrap_or_else(PoisonError::into_inner);
                    let bytes = layout::as_planes(bytes.view());
                    for (&plane, bytes) in window.planes.iter().zip(bytes.outer_iter()) {
                        planes
                            .slice_mut(s![plane, window.rows.clone(), window.columns.clone()])
                            .assign(&bytes);
                    }
                }
                (Target::Picture(..), _) => unreachable!("a picture is of bytes"),
            }
            Ok(())
        })
    }

    /// Waits until other hosts can see what has been written to a draft.
    ///
    /// # Errors
    /// The file system refuses.
    pub fn sync(&self) -> Result<(), Error> {
        let Target::Draft(draft, _) = &self.target else { return Ok(()) };
        self.attempt(|| Ok(File::options().write(true).open(draft)?.sync_data()?))
    }

    /// What has been written to a draft in strips, whose samples are of the type `T`.
    ///
    /// # Errors
    /// The file system refuses.
    ///
    /// # Panics
    /// It is no such draft.
    pub fn read_back<T: Pod>(&self, window: &Window) -> Result<Array3<T>, Error> {
        let Target::Draft(draft, Plan { samples: Placement::Strided(samples), .. }) = &self.target
        else {
            panic!("only a draft in strips is read back");
        };
        let read = File::open(draft).and_then(|file| samples.read(&file, window));
        read.map_err(|fault| Problem::from(fault).reading(draft))
    }

    /// Once every window is written. A draft stays where it is unless the result is committed.
    ///
    /// # Errors
    /// The format cannot hold the picture, or the file system refuses.
    pub fn stage(self) -> Result<Staged, Error> {
        let Self { path, shape, dtype, metadata, target } = self;
        let from_spool = |file: &File, encode| {
            let planes: Vec<usize> = (0..layout::planes(&shape)).collect();
            let whole = Window::whole(&planes, layout::size(&shape));
            let spool = Strided::new(0, &shape, 0..shape.len());
            let samples: Samples = with_type!(dtype, T => {
                layout::reshaped(spool.read::<T>(file, &whole)?.into_dyn(), &shape).into()
            });
            encoded(&path, &Raster::new(samples).with_metadata((*metadata).clone()), encode)
        };
        let staged = match target {
            Target::Temporary(_plain, file, Plan { packing: Some(packing), .. }) => {
                let file = file.into_inner().unwrap_or_else(PoisonError::into_inner);
                packed(&path, Member::whole(file), &packing, dtype)
            }
            Target::Draft(draft, Plan { packing: Some(packing), .. }) => {
                packed(&path, Member::open(&draft), &packing, dtype)
                    .map(|staged| Staged { stale: [staged.stale, vec![draft]].concat(), ..staged })
            }
            Target::Temporary(_spool, file, _) if let Some(encode) = formats::encoder(&path) => {
                from_spool(&file.into_inner().unwrap_or_else(PoisonError::into_inner), encode)
            }
            Target::Draft(draft, _) if let Some(encode) = formats::encoder(&path) => {
                let staged = File::open(&draft)
                    .map_err(Problem::from)
                    .and_then(|file| from_spool(&file, encode));
                staged
                    .map(|staged| Staged { stale: [staged.stale, vec![draft]].concat(), ..staged })
            }
            Target::Temporary(replacement, _, plan) => {
                staged(&path, replacement, &plan.sidecars, dtype)
            }
            Target::Draft(draft, plan) => Replacement::of_draft(&draft, &path)
                .map_err(Problem::from)
                .and_then(|replacement| staged(&path, replacement, &plan.sidecars, dtype)),
            Target::Picture(planes, encode) => {
                let planes = planes.into_inner().unwrap_or_else(PoisonError::into_inner);
                encoded(&path, &Raster::new(planes).with_metadata(*metadata), encode)
            }
        };
        staged.map_err(|problem| problem.writing(&path))
    }
}

/// Like [`write_with()`](crate::write_with), but does not commit, so that several outputs can be replaced together.
///
/// # Errors
/// Those of [`write()`](crate::write).
pub fn stage(path: &Path, raster: &Raster, options: &RawOptions) -> Result<Staged, Error> {
    let failed = |problem: Problem| problem.writing(path);
    check_output(path)?;
    layout::checked_len(raster.samples.shape(), raster.samples.dtype()).map_err(failed)?;
    if let Some(encode) = formats::encoder(path) {
        return encoded(path, raster, encode).map_err(failed);
    }
    let fitted = crate::fitted::fit(path, raster, options)?;
    let (shape, dtype) = (fitted.shape(), fitted.dtype());
    let header = Header { shape, dtype, metadata: &raster.metadata, tiled: false };
    let sink = Sink::create(path, header, options)?;
    // The last axis before the rows goes together, since it may be the bands of a pixel.
    let together = shape.iter().rev().nth(2).copied().unwrap_or(1);
    let planes: Vec<usize> = (0..layout::planes(shape)).collect();
    for (page, planes) in planes.chunks(together).enumerate() {
        let samples = with_samples!(&fitted, array => layout::page(array.view(), page).into());
        sink.write(&Window::whole(planes, layout::size(shape)), &samples)?;
    }
    sink.stage()
}

/// Finds, before a long job does, that the format of `path` cannot hold a result of this shape and type.
/// It stages one zero for each plane, so the verdict is the writer's own.
///
/// # Errors
/// Those of [`write()`](crate::write), but for values that do not fit.
pub fn check_fits(path: &Path, shape: &[usize], dtype: Dtype) -> Result<(), Error> {
    layout::checked_len(shape, dtype).map_err(|problem| problem.writing(path))?;
    let pixel = [&shape[..shape.len() - 2], &[1, 1]].concat();
    let zeros = Samples::from(ndarray::ArrayD::<u8>::zeros(pixel)).convert(dtype)?;
    stage(path, &Raster::new(zeros), &RawOptions::default()).map(drop)
}

fn encoded(path: &Path, raster: &Raster, encode: Encoder) -> Result<Staged, Problem> {
    // An encoder holds the samples again in its own order, and then compressed.
    let bytes =
        raster.samples.shape().iter().product::<usize>() * raster.samples.dtype().bytes().min(2);
    pellicle_runtime::require_memory(3 * bytes)?;
    let (file, dtype) = Replacement::write(path, |output| encode(output, raster))?;
    staged(path, file, &[], dtype)
}

fn packed(
    path: &Path,
    plain: io::Result<Member>,
    packing: &Packing,
    dtype: Dtype,
) -> Result<Staged, Problem> {
    let target = real_path(path);
    let folder = target.parent().unwrap_or(Path::new("."));
    let (file, ()) = Replacement::write(path, |output| packing.pack(plain?, folder, output))?;
    staged(path, file, &[], dtype)
}

fn staged(
    path: &Path,
    file: Replacement,
    sidecars: &[(PathBuf, String)],
    dtype: Dtype,
) -> Result<Staged, Problem> {
    let mut files = Vec::new();
    for (sidecar, text) in sidecars {
        let written = Replacement::write(sidecar, |output| Ok(output.write_all(text.as_bytes())?));
        let in_sidecar = |problem| Problem::InSidecar(sidecar.clone(), Box::new(problem));
        files.push(check_place(sidecar).and(written).map_err(in_sidecar)?.0);
    }
    files.push(file);
    let mut stale = formats::companions(path);
    stale.retain(|old| sidecars.iter().all(|(new, _)| new != old));
    Ok(Staged { path: path.into(), files, stale, dtype })
}

fn check_size(shape: &[usize]) -> Result<(), Problem> {
    layout::check_is_image(shape)?;
    match layout::product(shape) {
        Some(samples) if samples as u64 <= MAX_SAMPLES => Ok(()),
        _ => Err(Problem::unsupported("images of over 2^56 samples", "split it")),
    }
}

/// Finds a mistake in the name of an output before a long job does. It leaves nothing behind.
///
/// # Errors
/// The extension is not one that can be written, the folder is missing or cannot be written, or `path`
/// is a folder.
pub fn check_output(path: impl AsRef<Path>) -> Result<(), Error> {
    let path = path.as_ref();
    if matches!(split_band(path), (file, Some(_)) if Format::of(file).has_datasets()) {
        let remedy = "name a file alone, which will hold only the result";
        return Err(Problem::unsupported("outputs inside a container", remedy).writing(path));
    }
    let checked = check_place(path).and_then(|()| match Format::of(path) {
        Format::Raw => raw::check_output(path),
        Format::Jpeg | Format::Jpeg2000 => Err(Problem::UnwritableExtension),
        Format::Tiff if matches!(&*extension_of(path), "stk" | "lsm") => {
            Err(Problem::UnwritableExtension)
        }
        _ => Ok(()),
    });
    let checked = checked.and_then(|()| Ok(atomic::check_writable(path)?));
    checked.map_err(|problem| problem.writing(path))
}
