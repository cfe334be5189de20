//! A block on a GPU, by `spectral.cu` in `kernels/`.

use ndarray::{Array3, ArrayViewMut3};
use pellicle_gpu::{Error, Gpu, Grid, launch};

use super::Constants;
use crate::{Area, Counts, Difference};

pub fn run(
    terms: &Constants,
    counts: &[Counts],
    area: Area,
    mut words: ArrayViewMut3<u32>,
    gpu: &Gpu,
) -> Result<(), Error> {
    let Area { rows, columns } = area;
    let mut floats = Array3::zeros((counts.len(), rows.len, columns.len));
    for (counts, plane) in counts.iter().zip(floats.outer_iter_mut()) {
        counts.copy(Area::over(area.size(), 1), plane);
    }
    let inputs: [&[u32]; 7] = [
        bytemuck::cast_slice(floats.as_slice().expect("it is new")),
        bytemuck::cast_slice(&terms.bands),
        bytemuck::cast_slice(&terms.tables),
        bytemuck::cast_slice(&terms.grids),
        bytemuck::cast_slice(&terms.nodes),
        bytemuck::cast_slice(&terms.stretches),
        &terms.ramp,
    ];
    let (mut buffers, result) = gpu.allocate(|memory| {
        let buffers =
            inputs.map(|input| (!input.is_empty()).then(|| memory.take::<u32>(input.len())));
        (buffers, memory.take::<u32>(words.len()))
    })?;
    for (buffer, input) in buffers.iter_mut().zip(inputs) {
        buffer.as_mut().map_or(Ok(()), |buffer| buffer.write(input))?;
    }
    let [floats, bands, tables, grids, nodes, stretches, ramp] =
        buffers.each_ref().map(Option::as_ref);
    let is_difference = terms.difference.is_some();
    let is_signed = terms.difference == Some(Difference::Signed);
    launch!(gpu, "spectral_pass", Grid::pixels(area.size());
        floats, bands, counts.len(), tables, grids, nodes, is_difference, is_signed, stretches, ramp,
        terms.is_cyclic, (rows.first, columns.first), (rows.step, columns.step), &result, area.size())?;
    if let Some(words) = words.as_slice_mut() {
        return result.read_into(words);
    }
    let mut block = Array3::zeros(words.dim());
    result.read_into(block.as_slice_mut().expect("it is new"))?;
    words.assign(&block);
    Ok(())
}
