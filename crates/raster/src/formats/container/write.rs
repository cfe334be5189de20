//! Writes one raster as netCDF-4, which programs that read HDF5 open too.

use std::io::Write;

use bytemuck::{Pod, cast_slice};
use ndarray::{ArrayViewD, Axis};
use netcdf_writer::{
    DimensionId, NcAttrValue, NcCompoundField, NcFileBuilder, NcFillValueType, NcType,
    NcWriteFormat, NcWriteOptions, VariableId,
};

use super::coordinates::PIXELS;
use super::metadata::{GRIDLINE, NODE_OFFSET};
use crate::atomic::Output;
use crate::convert::{Number, Sample};
use crate::error::Problem;
use crate::metadata::{Grid, UNIT};
use crate::{Dtype, Metadata, Raster, Samples, layout};

type Built<T> = Result<T, netcdf_writer::Error>;

/// An attribute's limit is 64 KiB.
const MAX_TEXT: usize = 60_000;

/// The dataset is `data`, with its first row first.
pub fn write(output: &mut Output, raster: &Raster) -> Result<Dtype, Problem> {
    encode(output, raster, false)
}

/// As GMT writes a grid: the variable is `z`, and y rises.
pub fn write_grid(output: &mut Output, raster: &Raster) -> Result<Dtype, Problem> {
    // GMT has no unsigned integers, and none of 64 bits.
    let dtype = match raster.samples.dtype() {
        Dtype::Complex64 | Dtype::Complex128 => {
            return Err(Problem::CannotHold("complex samples".into()));
        }
        Dtype::U8 => Dtype::I16,
        Dtype::U16 | Dtype::U32 | Dtype::U64 | Dtype::I64 => Dtype::I32,
        _ => return encode(output, raster, true),
    };
    let converted = Raster::new(raster.samples.converted(dtype)?);
    encode(output, &converted.with_metadata(raster.metadata.clone()), true)
}

fn encode(output: &mut Output, raster: &Raster, is_for_gmt: bool) -> Result<Dtype, Problem> {
    let (shape, dtype, metadata) =
        (raster.samples.shape(), raster.samples.dtype(), &raster.metadata);
    let is_alike = |band| {
        metadata.scaling(band) == metadata.scaling(0)
            && metadata.values.nodata_of(band) == metadata.values.nodata_of(0)
    };
    if !(0..layout::planes(shape)).all(is_alike) {
        return Err(Problem::CannotHold("bands with different scales or nodata".into()));
    }
    // The library holds the samples, and then the whole file.
    pellicle_runtime::require_memory(4 * dtype.bytes() * layout::checked_len(shape, dtype)?)?;
    let file = Writer { file: NcFileBuilder::new(), raster, is_for_gmt }
        .build()
        .map_err(Problem::output)?;
    file.write(&mut *output, NcWriteOptions { format: NcWriteFormat::Nc4 })
        .map_err(Problem::output)?;
    output.flush()?;
    Ok(dtype)
}

struct Writer<'a> {
    file: NcFileBuilder,
    raster: &'a Raster<'a>,
    is_for_gmt: bool,
}

fn text(text: &str) -> NcAttrValue {
    NcAttrValue::Chars(text.into())
}

impl Writer<'_> {
    fn build(mut self) -> Built<NcFileBuilder> {
        let Raster { samples, metadata, .. } = self.raster;
        let shape = samples.shape();
        let mut axes = Vec::new();
        for (axis, &length) in shape[..shape.len() - 2].iter().enumerate() {
            let name = if axis == shape.len() - 3 { "band".into() } else { format!("axis{axis}") };
            axes.push(self.file.add_dimension(name, length as u64)?);
        }
        let is_upright = |grid: &Grid| grid.x[2] == 0.0 && grid.y[1] == 0.0;
        let grid = metadata.georeferencing.grid().filter(is_upright);
        let is_flipped = self.add_coordinates(grid, &mut axes)?;

        macro_rules! add_real {
            ($($variant:ident),*) => {
                match samples {
                    $(Samples::$variant(array) => self.add_real(array.view(), &axes, is_flipped)?,)*
                    Samples::Complex64(array) => self.add_complex(array.view(), NcType::Float, &axes, is_flipped)?,
                    Samples::Complex128(array) => self.add_complex(array.view(), NcType::Double, &axes, is_flipped)?,
                }
            };
        }
        let variable = add_real!(U8, I8, U16, I16, U32, I32, U64, I64, F32, F64);
        let file = &mut self.file;
        if let Some(unit) = metadata.item(UNIT, Some(0)).filter(|unit| unit.len() < MAX_TEXT) {
            file.add_variable_attribute(variable, "units", text(unit))?;
        }
        for (name, value) in
            ["scale_factor", "add_offset"].iter().zip(metadata.scaling(0).iter().flatten())
        {
            file.add_variable_attribute(variable, *name, NcAttrValue::Doubles(vec![*value]))?;
        }
        if let Some(wkt) = grid.and(metadata.georeferencing.wkt()) {
            let mapping = file.add_variable::<i32>("grid_mapping", &[])?;
            file.write_variable(mapping, &[0])?;
            file.add_variable_attribute(mapping, "crs_wkt", text(&wkt))?;
            file.add_variable_attribute(mapping, "spatial_ref", text(&wkt))?;
            file.add_variable_attribute(variable, "grid_mapping", text("grid_mapping"))?;
        }
        file.add_attribute("Conventions", text("CF-1.7"))?;
        file.add_attribute(
            NODE_OFFSET,
            NcAttrValue::Ints(vec![is_pixel_registered(metadata).into()]),
        )?;
        for item in metadata.items.of(None).filter(|item| item.domain.is_empty()) {
            if item.text.len() + item.name.len() < MAX_TEXT && !item.name.starts_with('_') {
                // netCDF takes only some names, and each once. Other items are left out.
                let _ = file.add_attribute(&item.name, text(&item.text));
            }
        }
        Ok(self.file)
    }

    /// Adds the last two axes, and tells whether the rows are to be stored from the last to the first.
    fn add_coordinates(&mut self, grid: Option<Grid>, axes: &mut Vec<DimensionId>) -> Built<bool> {
        let metadata = &self.raster.metadata;
        let (rows, columns) = layout::size(self.raster.samples.shape());
        let Grid { x, y } = grid.unwrap_or(Grid::upright(0.0, 1.0, rows as f64, -1.0));
        let place = &metadata.georeferencing;
        let labels = match grid {
            None => [["y", "units", PIXELS], ["x", "units", PIXELS]],
            Some(_) if place.is_geographic() => {
                [["lat", "units", "degrees_north"], ["lon", "units", "degrees_east"]]
            }
            Some(_) if place.wkt().is_none() => [["y", "long_name", "y"], ["x", "long_name", "x"]],
            Some(_) => [
                ["y", "standard_name", "projection_y_coordinate"],
                ["x", "standard_name", "projection_x_coordinate"],
            ],
        };
        let is_flipped = self.is_for_gmt && y[2] < 0.0;
        let y = if is_flipped { [y[0] + rows as f64 * y[2], -y[2]] } else { [y[0], y[2]] };
        let inset = if is_pixel_registered(metadata) { 0.0 } else { 0.5 };
        let both = [("Y", y, rows), ("X", [x[0], x[1]], columns)];
        for ([name, key, label], (letter, [edge, step], count)) in labels.into_iter().zip(both) {
            let axis = self.file.add_dimension(name, count as u64)?;
            let variable = self.file.add_variable::<f64>(name, &[axis])?;
            let centres: Vec<f64> =
                (0..count).map(|index| edge + (index as f64 + 0.5) * step).collect();
            self.file.write_variable(variable, &centres)?;
            let [from, to] = [inset, count as f64 - inset].map(|pixels| edge + pixels * step);
            let range = NcAttrValue::Doubles(vec![from.min(to), from.max(to)]);
            self.file.add_variable_attribute(variable, "actual_range", range)?;
            self.file.add_variable_attribute(variable, key, text(label))?;
            self.file.add_variable_attribute(variable, "axis", text(letter))?;
            axes.push(axis);
        }
        Ok(is_flipped)
    }

    fn name(&self) -> &'static str {
        if self.is_for_gmt { "z" } else { "data" }
    }

    fn add_real<T: NcFillValueType + Sample>(
        &mut self,
        array: ArrayViewD<T>,
        axes: &[DimensionId],
        is_flipped: bool,
    ) -> Built<VariableId> {
        let variable = self.file.add_variable::<T>(self.name(), axes)?;
        let samples = in_order(array, is_flipped);
        let nodata = self.raster.metadata.nodata();
        if let Some(fill) = nodata.and_then(|nodata| T::narrow(Number::Float(nodata))) {
            self.file.set_variable_fill_value(variable, fill)?;
        }
        // GMT takes the range of a grid's values from here, and not from the values.
        if self.is_for_gmt {
            let [scale, offset] = self.raster.metadata.scaling(0).unwrap_or([1.0, 0.0]);
            let nodata = self.raster.samples.dtype().as_stored(nodata);
            let values = samples.iter().filter_map(|sample| f64::narrow(sample.widen()));
            let values =
                values.filter(|&value| value != nodata).map(|value| value * scale + offset);
            let range =
                values.fold([f64::NAN; 2], |[low, high], value| [low.min(value), high.max(value)]);
            self.file.add_variable_attribute(
                variable,
                "actual_range",
                NcAttrValue::Doubles(range.into()),
            )?;
        }
        self.file.write_variable(variable, &samples)?;
        Ok(variable)
    }

    /// As h5py does: a compound of `r` and `i`.
    fn add_complex<T: Pod>(
        &mut self,
        array: ArrayViewD<T>,
        part: NcType,
        axes: &[DimensionId],
        is_flipped: bool,
    ) -> Built<VariableId> {
        let field = |(name, offset): (&str, usize)| NcCompoundField {
            name: name.into(),
            offset: offset as u64,
            dtype: part.clone(),
        };
        let fields = [("r", 0), ("i", size_of::<T>() / 2)].map(field).into();
        let compound = NcType::Compound { size: size_of::<T>() as u32, fields };
        let variable = self.file.add_user_defined_variable(self.name(), axes, compound)?;
        self.file.write_user_defined_variable_bytes(
            variable,
            cast_slice(&in_order(array, is_flipped)),
        )?;
        Ok(variable)
    }
}

/// GMT refuses to combine grids that differ in this.
fn is_pixel_registered(metadata: &Metadata) -> bool {
    metadata.item(GRIDLINE[0], None) != Some(GRIDLINE[1])
}

fn in_order<T: Copy>(mut array: ArrayViewD<T>, is_flipped: bool) -> Vec<T> {
    if is_flipped {
        array.invert_axis(Axis(array.ndim() - 2));
    }
    array.as_standard_layout().into_owned().into_raw_vec_and_offset().0
}
