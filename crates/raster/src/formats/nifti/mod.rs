//! NIfTI, as `.nii` or `.nii.gz`. Its first axis is the fastest, so the array's axes are those of the file in reverse.

mod header;

use std::fs::File;
use std::io::{self, BufReader, Read, Write};
use std::path::Path;

use bytemuck::{cast_slice, cast_slice_mut};
use flate2::Compression;
use flate2::read::MultiGzDecoder;
use flate2::write::GzEncoder;
pub use header::Header;
use header::{BITPIX, DATATYPE, DIM, PIXDIM, SCALING, UNITS, VOX_OFFSET, WRITTEN_BYTES};
use ndarray::ArrayD;

use crate::atomic::Output;
use crate::error::Problem;
use crate::metadata::Step;
use crate::samples::with_type;
use crate::{Dtype, Metadata, Raster, Samples, layout, with_samples};

const TYPES: [(u16, Dtype); 12] = [
    (2, Dtype::U8),
    (4, Dtype::I16),
    (8, Dtype::I32),
    (16, Dtype::F32),
    (32, Dtype::Complex64),
    (64, Dtype::F64),
    (256, Dtype::I8),
    (512, Dtype::U16),
    (768, Dtype::U32),
    (1024, Dtype::I64),
    (1280, Dtype::U64),
    (1792, Dtype::Complex128),
];
const LENGTH_UNITS: [(u8, &str); 3] = [(1, "m"), (2, "mm"), (3, "µm")];
const TIME_UNITS: [(u8, &str); 3] = [(8, "s"), (16, "ms"), (24, "µs")];
/// Deflate shrinks nothing by more than this.
const MAX_COMPRESSION: u64 = 1040;
/// Two files are on the same voxels if none is this many voxels apart.
const TOLERANCE: f64 = 0.1;

fn fill(input: &mut impl Read, bytes: &mut [u8]) -> Result<(), Problem> {
    input.read_exact(bytes).map_err(problem)
}

fn problem(fault: io::Error) -> Problem {
    match fault.kind() {
        io::ErrorKind::UnexpectedEof => Problem::Truncated,
        io::ErrorKind::InvalidInput | io::ErrorKind::InvalidData => Problem::damaged(fault),
        _ => fault.into(),
    }
}

pub fn read(path: &Path, is_compressed: bool) -> Result<Raster<'static>, Problem> {
    let file = File::open(path)?;
    let room =
        file.metadata()?.len().saturating_mul(if is_compressed { MAX_COMPRESSION } else { 1 });
    let mut input: Box<dyn Read> = if is_compressed {
        Box::new(MultiGzDecoder::new(file))
    } else {
        Box::new(BufReader::new(file))
    };
    let header = Header::read(&mut input)?;
    let (dim, code) = (header.get(DIM), header.get(DATATYPE)[0]);
    let axes = dim[0] as usize;
    if !(1..=7).contains(&axes) || dim[1..=axes].iter().any(|&side| side < 1.0) {
        return Err(Problem::damaged(format!("the dimensions {dim:?}")));
    }
    let shape = Vec::from_iter(dim[1..=axes].iter().rev().map(|&side| side as usize));
    let dtype = TYPES.iter().find(|known| f64::from(known.0) == code).map(|known| known.1);
    let dtype = dtype.ok_or_else(|| {
        Problem::unsupported(
            format!("samples of NIfTI's type {code}"),
            "save integers, floats or complex numbers",
        )
    })?;
    let len = layout::checked_len(&shape, dtype)?;
    if (len * dtype.bytes()) as u64 > room {
        return Err(Problem::Truncated);
    }
    pellicle_runtime::require_memory(len * dtype.bytes())?;
    // Some writers leave the offset 0.
    let extensions =
        (header.get(VOX_OFFSET)[0] as u64).saturating_sub(header.bytes().len() as u64).max(4);
    io::copy(&mut input.by_ref().take(extensions), &mut io::sink()).map_err(problem)?;
    let samples: Samples = with_type!(dtype, T => {
        let mut samples: Vec<T> = pellicle_runtime::zeroed(len);
        fill(&mut input, cast_slice_mut(&mut samples))?;
        if header.is_big_endian != cfg!(target_endian = "big") {
            cast_slice_mut::<T, u8>(&mut samples).chunks_exact_mut(dtype.part_bytes()).for_each(<[u8]>::reverse);
        }
        ArrayD::from_shape_vec(shape, samples).expect("as many").into()
    });
    // The checksum of gzip is at its end.
    io::copy(&mut input.take(1 << 20), &mut io::sink()).map_err(problem)?;
    Ok(Raster::new(samples).with_metadata(metadata(header, axes)))
}

fn metadata(header: Header, axes: usize) -> Metadata {
    let mut metadata =
        Metadata::default().with_axes(["", "Z", "TZ", "CTZ"].get(axes - 2).unwrap_or(&""));
    if let [slope, offset] = header.get(SCALING)[..]
        && slope.is_normal()
    {
        metadata.set_scaling(0, [slope, if offset.is_finite() { offset } else { 0.0 }]);
    }
    let (pixdim, units) = (header.get(PIXDIM), header.get(UNITS)[0] as u8);
    let step = |axis: usize, names: [(u8, &str); 3], code: u8| {
        let unit = names.iter().find(|known| known.0 == code).map(|known| known.1);
        Step::new(pixdim[axis], unit).filter(|_| axis <= axes)
    };
    let spacing = &mut metadata.spacing;
    [spacing.x, spacing.y, spacing.z] = [1, 2, 3].map(|axis| step(axis, LENGTH_UNITS, units & 7));
    spacing.time = step(4, TIME_UNITS, units & 56);
    metadata.origin.nifti = Some(header);
    metadata
}

/// For an image that is not from NIfTI: the size of its voxels, and no orientation.
fn with_spacing(metadata: &Metadata) -> Header {
    let millimetres = |step: &Option<Step>| Some(step.as_ref()?.nanometres()? / 1e6);
    let sizes = [&metadata.spacing.x, &metadata.spacing.y, &metadata.spacing.z].map(millimetres);
    let [x, y, z] = sizes.map(|size| size.unwrap_or(1.0));
    let mut header = Header::new();
    header.set(PIXDIM, &[1.0, x, y, z, 1.0, 1.0, 1.0, 1.0]);
    header.set(UNITS, &[if sizes[0].is_some() { 2.0 } else { 0.0 }]);
    header
}

pub fn write(output: &mut Output, raster: &Raster) -> Result<Dtype, Problem> {
    encode(output, raster)
}

pub fn write_compressed(output: &mut Output, raster: &Raster) -> Result<Dtype, Problem> {
    // The low bits of a measurement are noise, so a slower level gains little.
    let mut encoder = GzEncoder::new(output, Compression::new(2));
    let dtype = encode(&mut encoder, raster)?;
    encoder.finish()?;
    Ok(dtype)
}

fn encode(
    output: &mut impl Write,
    Raster { samples, metadata, .. }: &Raster,
) -> Result<Dtype, Problem> {
    let (shape, dtype) = (samples.shape(), samples.dtype());
    if shape.len() > 7 || shape.iter().any(|&side| side > i16::MAX as usize) {
        return Err(Problem::CannotHold("over 7 axes, or over 32767 samples along one".into()));
    }
    if (0..layout::planes(shape)).any(|band| metadata.scaling(band) != metadata.scaling(0)) {
        return Err(Problem::CannotHold("bands with different scales".into()));
    }
    let mut dim = vec![1.0; 8];
    dim[0] = shape.len() as f64;
    dim[1..].iter_mut().zip(shape.iter().rev()).for_each(|(dim, &side)| *dim = side as f64);
    let own = metadata.origin.nifti.as_ref().filter(|own| own.get(DIM)[1..3] == dim[1..3]);
    let mut header = own.map_or_else(|| with_spacing(metadata), Header::geometry);
    header.set(DIM, &dim);
    header.set(
        DATATYPE,
        &[TYPES.iter().find(|known| known.1 == dtype).expect("it has every type").0.into()],
    );
    header.set(BITPIX, &[dtype.bits().into()]);
    header.set(VOX_OFFSET, &[WRITTEN_BYTES as f64]);
    header.set(SCALING, &metadata.scaling(0).unwrap_or([1.0, 0.0]));
    output.write_all(header.bytes())?;
    with_samples!(samples, array => output.write_all(cast_slice(array.as_standard_layout().as_slice().expect("standard layout")))?);
    Ok(dtype)
}

#[doc(hidden)]
impl Metadata {
    pub fn is_nifti(&self) -> bool {
        self.origin.nifti.is_some()
    }

    /// Whether both are NIfTI with an orientation, and the same indices are different places in them.
    pub fn has_other_voxels(&self, other: &Self) -> bool {
        let (Some(own), Some(other)) = (&self.origin.nifti, &other.origin.nifti) else {
            return false;
        };
        let Some((a, b)) = own.affine().zip(other.affine()) else { return false };
        let (dim, voxel) = (own.get(DIM), a[0].hypot(a[4]).hypot(a[8]));
        let reach = [dim[1], dim[2], if dim[0] > 2.0 { dim[3] } else { 0.0 }, 1.0];
        let shift = |row: usize| {
            (0..4).map(|at| (a[4 * row + at] - b[4 * row + at]).abs() * reach[at]).sum::<f64>()
        };
        (0..3).any(|row| shift(row) > TOLERANCE * voxel)
    }
}
