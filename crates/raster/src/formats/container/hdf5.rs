//! HDF5, which netCDF-4 is too.

use std::collections::BTreeSet;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use bytemuck::cast_slice;
use half::f16;
use hdf5_reader::error::{Error, Result as Hdf5Result};
use hdf5_reader::{
    ByteOrder, CompoundField, Dataset, Datatype, FileStorage, FilterRegistry, H5Type, Hdf5File,
    OpenOptions, SliceInfo, SliceInfoElem,
};

use super::lzf;
use super::variable::{Attribute, Attributes, Container, Variable, numbers};
use crate::Dtype;
use crate::error::Problem;

/// A whole row of a wide image's chunks fits, so that reading in strips decodes each once.
const CACHE_BYTES: usize = 64 << 20;
/// HDF5's own limit.
const MAX_CHUNK_BYTES: usize = u32::MAX as usize;

pub struct Hdf5(Hdf5File);

impl Hdf5 {
    pub fn open(path: &Path) -> Result<Self, Problem> {
        let mut filters = FilterRegistry::new();
        let damaged = || Error::DecompressionError("the LZF stream is damaged".into());
        filters.register(
            lzf::FILTER,
            Box::new(move |_, data, _| lzf::decompress(data).ok_or_else(damaged)),
        );
        let options = OpenOptions::default()
            .with_filter_registry(filters)
            .with_chunk_cache_bytes(CACHE_BYTES)
            .with_max_chunk_bytes(MAX_CHUNK_BYTES);
        let storage = Arc::new(FileStorage::open(path).map_err(problem)?);
        let file = Hdf5File::from_storage_with_options(storage, options).map_err(problem)?;
        if file.storage().len() < file.superblock().eof_address {
            return Err(Problem::Truncated);
        }
        Ok(Self(file))
    }
}

fn problem(error: Error) -> Problem {
    match error {
        Error::Context { source, .. } => problem(*source),
        Error::UnsupportedFilter(which) => Problem::unsupported(
            format!("datasets with this compression ({which})"),
            "convert it with h5repack -f GZIP=1",
        ),
        Error::UnsupportedLayoutClass(3) => {
            Problem::unsupported("virtual datasets", "name the dataset that holds the samples")
        }
        other => Problem::damaged(other),
    }
}

impl Container for Hdf5 {
    fn paths(&self) -> Result<Vec<String>, Problem> {
        let (mut paths, mut seen) = (Vec::new(), BTreeSet::new());
        let mut open = vec![(String::new(), self.0.root_group().map_err(problem)?)];
        while let Some((path, group)) = open.pop() {
            // Links can form cycles.
            if seen.insert(group.address()) {
                let (groups, datasets) = group.member_names().map_err(problem)?;
                paths.extend(datasets.iter().map(|name| format!("{path}/{name}")));
                for name in groups {
                    open.push((format!("{path}/{name}"), group.group(&name).map_err(problem)?));
                }
            }
        }
        paths.sort();
        Ok(paths)
    }

    fn variable(&self, path: &str) -> Result<Option<Variable>, Problem> {
        let dataset = match self.0.dataset(path) {
            Err(error) if is_absence(&error) || self.0.group(path).is_ok() => return Ok(None),
            opened => opened.map_err(problem)?,
        };
        let (element, shape) = (Element::of(dataset.dtype()), dataset.shape());
        let chunk: Vec<usize> = dataset
            .chunks()
            .iter()
            .flatten()
            .take(shape.len())
            .map(|&side| side as usize)
            .collect();
        let fill = dataset.fill_value().and_then(|fill| fill.value.clone());
        let chunk_bytes = chunk.iter().fold(16_usize, |bytes, &side| bytes.saturating_mul(side));
        Ok(Some(Variable {
            path: path.into(),
            shape: shape.iter().map(|&length| length as usize).collect(),
            dtype: element.map(Element::dtype),
            attributes: attributes(dataset.attributes()),
            fill: element.zip(fill).and_then(|(element, bytes)| element.number(bytes)),
            scratch_bytes: if chunk.is_empty() {
                0
            } else {
                CACHE_BYTES + chunk_bytes.min(MAX_CHUNK_BYTES)
            },
            chunk,
            read: Box::new(move |block| {
                let element = element.expect("only numbers are read");
                let read = match element.bytes() {
                    1 => read::<1>,
                    2 => read::<2>,
                    4 => read::<4>,
                    8 => read::<8>,
                    _ => read::<16>,
                };
                Ok(element.decode(read(&dataset, block).map_err(problem)?))
            }),
        }))
    }

    /// The first dimension scale that is attached to the axis.
    fn coordinates(&self, variable: &Variable, axis: usize) -> Option<String> {
        let dataset = self.0.dataset(&variable.path).ok()?;
        let list = dataset.attribute("DIMENSION_LIST").ok()?.raw_data;
        let scales = list.chunks_exact(dataset.vlen_reference_size()).nth(axis)?;
        let references = dataset.resolve_vlen_reference_bytes(scales, size_of::<u64>()).ok()?;
        let address = u64::from_le_bytes(*references.first_chunk()?);
        variable.paths_in_scope("").into_iter().find_map(|group| {
            Some(
                group.clone()
                    + &self.0.group(&group).ok()?.child_name_by_address(address).ok()??,
            )
        })
    }

    fn attributes(&self) -> Attributes {
        attributes(self.0.root_group().and_then(|root| root.attributes()).unwrap_or_default())
    }
}

fn is_absence(error: &Error) -> bool {
    match error {
        Error::Context { source, .. } => is_absence(source),
        other => matches!(other, Error::DatasetNotFound(_) | Error::GroupNotFound(_)),
    }
}

fn attributes(all: Vec<hdf5_reader::Attribute>) -> Attributes {
    let convert = |one: hdf5_reader::Attribute| {
        let value = match Element::of(&one.datatype) {
            Some(element) => Attribute::Number(element.number(one.raw_data)?),
            None => Attribute::Text(one.read_string().ok()?),
        };
        Some((one.name, value))
    };
    Attributes(all.into_iter().filter_map(convert).collect())
}

/// How a sample is stored.
#[derive(Clone, Copy, PartialEq)]
struct Element {
    /// The type of a real number, or of each part of a complex one. For a float of 16 bits it is `None`.
    part: Option<Dtype>,
    order: ByteOrder,
    /// For a complex number, whether the imaginary part comes first.
    is_reversed: Option<bool>,
}

impl Element {
    fn of(datatype: &Datatype) -> Option<Self> {
        let real = |part, order| Some(Self { part, order, is_reversed: None });
        match *datatype {
            Datatype::FloatingPoint { size: 2, byte_order } => real(None, byte_order),
            Datatype::FloatingPoint { size, byte_order } => {
                real(Some(format!("f{}", 8 * u32::from(size)).parse().ok()?), byte_order)
            }
            Datatype::FixedPoint { size, signed, byte_order } => {
                let name = format!("{}{}", if signed { 'i' } else { 'u' }, 8 * u32::from(size));
                real(Some(name.parse().ok()?), byte_order)
            }
            // h5py's booleans.
            Datatype::Enum { ref base, .. } => Self::of(base),
            Datatype::Compound { size, ref fields } => Self::complex(size as usize, fields),
            _ => None,
        }
    }

    fn complex(size: usize, fields: &[CompoundField]) -> Option<Self> {
        let named = |names: &[&str]| {
            fields.iter().find(|field| names.contains(&&*field.name.to_lowercase()))
        };
        let (real, imaginary) =
            (named(&["r", "re", "real"])?, named(&["i", "im", "imag", "imaginary"])?);
        let part = Self::of(&real.datatype).filter(|part| part.is_reversed.is_none())?;
        let is_packed = size == 2 * part.bytes() && Self::of(&imaginary.datatype) == Some(part);
        is_packed.then_some(Self { is_reversed: Some(real.byte_offset > 0), ..part })
    }

    fn part_bytes(self) -> usize {
        self.part.map_or(2, Dtype::bytes)
    }

    fn bytes(self) -> usize {
        self.part_bytes() * if self.is_reversed.is_some() { 2 } else { 1 }
    }

    fn dtype(self) -> Dtype {
        match (self.is_reversed, self.part) {
            (None, part) => part.unwrap_or(Dtype::F32),
            (_, Some(Dtype::F32)) | (_, None) => Dtype::Complex64,
            _ if self.part_bytes() <= 2 => Dtype::Complex64,
            _ => Dtype::Complex128,
        }
    }

    /// From the file's bytes to those of [`Self::dtype`].
    fn decode(self, mut bytes: Vec<u8>) -> Vec<u8> {
        let size = self.part_bytes();
        if (self.order == ByteOrder::BigEndian) != cfg!(target_endian = "big") {
            bytes.chunks_exact_mut(size).for_each(<[u8]>::reverse);
        }
        if self.is_reversed == Some(true) {
            bytes.chunks_exact_mut(2 * size).for_each(|parts| parts.rotate_left(size));
        }
        let floats: Vec<f32> = match self.part {
            None => {
                bytes.as_chunks().0.iter().map(|&half| f16::from_ne_bytes(half).into()).collect()
            }
            Some(part) if part.is_float() || self.is_reversed.is_none() => return bytes,
            Some(part) if size > 2 => return cast_slice(&numbers(&bytes, part)).to_vec(),
            Some(part) => numbers(&bytes, part).into_iter().map(|value| value as f32).collect(),
        };
        cast_slice(&floats).to_vec()
    }

    /// The one real number that these bytes hold.
    fn number(self, bytes: Vec<u8>) -> Option<f64> {
        let is_one = self.is_reversed.is_none() && bytes.len() == self.bytes();
        is_one.then(|| numbers(&self.decode(bytes), self.dtype()).pop())?
    }
}

/// A sample's bytes, as the file has them.
#[derive(Clone, Copy)]
#[repr(transparent)]
struct Stored<const N: usize>([u8; N]);

impl<const N: usize> H5Type for Stored<N> {
    fn hdf5_type() -> Datatype {
        Datatype::Opaque { size: N as u32, tag: String::new() }
    }

    fn from_bytes(bytes: &[u8], _: &Datatype) -> Hdf5Result<Self> {
        let short = || Error::InvalidData("a sample is cut short".into());
        bytes.first_chunk().copied().map(Self).ok_or_else(short)
    }

    fn element_size(_: &Datatype) -> usize {
        N
    }

    fn native_copy_compatible(_: &Datatype) -> bool {
        true
    }
}

fn read<const N: usize>(dataset: &Dataset, block: &[Range<usize>]) -> Hdf5Result<Vec<u8>> {
    let slice = |range: &Range<usize>| SliceInfoElem::Slice {
        start: range.start as u64,
        end: range.end as u64,
        step: 1,
    };
    let block = SliceInfo { selections: block.iter().map(slice).collect() };
    let (samples, _) = dataset.read_slice_parallel::<Stored<N>>(&block)?.into_raw_vec_and_offset();
    Ok(samples.into_iter().map(|sample| sample.0).collect::<Vec<_>>().into_flattened())
}
