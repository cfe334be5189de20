//! netCDF before version 4.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use netcdf_reader::{NcAttribute, NcFile, NcSliceInfo, NcSliceInfoElem, NcType};

use super::variable::{Attribute, Attributes, Container, Variable, bytes_of};
use crate::Dtype;
use crate::error::Problem;

pub struct Classic(Arc<NcFile>);

impl Classic {
    pub fn open(path: &Path) -> Result<Self, Problem> {
        Ok(Self(NcFile::open(path).map_err(Problem::damaged)?.into()))
    }
}

impl Container for Classic {
    fn paths(&self) -> Result<Vec<String>, Problem> {
        let variables = self.0.variables().map_err(Problem::damaged)?;
        Ok(variables.iter().map(|variable| format!("/{}", variable.name())).collect())
    }

    fn variable(&self, path: &str) -> Result<Option<Variable>, Problem> {
        let Ok(variable) = self.0.variable(&path[1..]) else { return Ok(None) };
        let attributes = attributes(variable.attributes());
        // The format had no unsigned types.
        let is_unsigned =
            attributes.text("_Unsigned").is_some_and(|text| text.eq_ignore_ascii_case("true"));
        let either = |signed, unsigned| Some(if is_unsigned { unsigned } else { signed });
        macro_rules! reading {
            ($type:ty, $dtype:expr) => {{
                let read: fn(&NcFile, &str, &NcSliceInfo) -> _ = |file, name, block| {
                    file.read_variable_slice::<$type>(name, block).map(bytes_of)
                };
                (read, $dtype)
            }};
        }
        let (read, dtype) = match variable.dtype() {
            NcType::Byte => reading!(i8, either(Dtype::I8, Dtype::U8)),
            NcType::Short => reading!(i16, either(Dtype::I16, Dtype::U16)),
            NcType::Int => reading!(i32, either(Dtype::I32, Dtype::U32)),
            NcType::Int64 => reading!(i64, Some(Dtype::I64)),
            NcType::UShort => reading!(u16, Some(Dtype::U16)),
            NcType::UInt => reading!(u32, Some(Dtype::U32)),
            NcType::UInt64 => reading!(u64, Some(Dtype::U64)),
            NcType::Float => reading!(f32, Some(Dtype::F32)),
            NcType::Double => reading!(f64, Some(Dtype::F64)),
            other => reading!(u8, (*other == NcType::UByte).then_some(Dtype::U8)),
        };
        let (file, name) = (self.0.clone(), variable.name().to_owned());
        let slice = |range: &Range<usize>| NcSliceInfoElem::Slice {
            start: range.start as u64,
            end: range.end as u64,
            step: 1,
        };
        Ok(Some(Variable {
            path: path.into(),
            shape: variable.shape().iter().map(|&length| length as usize).collect(),
            dtype,
            attributes,
            fill: dtype.filter(|dtype| dtype.is_float()).map(|_| netcdf_writer::NC_FILL_DOUBLE),
            chunk: Vec::new(),
            scratch_bytes: 0,
            read: Box::new(move |block| {
                let block = NcSliceInfo { selections: block.iter().map(slice).collect() };
                read(&file, &name, &block).map_err(Problem::damaged)
            }),
        }))
    }

    fn coordinates(&self, variable: &Variable, axis: usize) -> Option<String> {
        Some(format!("/{}", self.0.variable(variable.name()).ok()?.dimensions().get(axis)?.name))
    }

    fn attributes(&self) -> Attributes {
        attributes(self.0.global_attributes().unwrap_or_default())
    }
}

fn attributes(all: &[NcAttribute]) -> Attributes {
    let convert = |NcAttribute { name, value }: &NcAttribute| {
        let number =
            || Some(Attribute::Number(value.as_f64_vec().filter(|all| all.len() == 1)?[0]));
        Some((name.clone(), value.as_string().map(Attribute::Text).or_else(number)?))
    };
    Attributes(all.iter().filter_map(convert).collect())
}
