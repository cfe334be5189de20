//! The planes that the tasks pass to each other, and the results.

use std::path::{Path, PathBuf};

use pellicle_raster::{IfgramStack, StackHeader};

use super::dates::compact;
use super::inputs::Inputs;
use super::store::{Element, Store};
use crate::{Error, Metadata, RawOptions, Staged};

const MAPS: [&str; 4] =
    ["displacement.tif", "velocity.tif", "temporal_coherence.tif", "open_triangles.tif"];
const STACK: &str = "ifgramStack.h5";

/// The folder of the results, and the one in which they are built.
#[derive(Clone, Copy)]
pub struct Folders<'a> {
    /// How the results are compressed.
    pub raw: RawOptions,
    pub output: &'a Path,
    pub work: &'a Path,
}

/// The names of the results, in the order in which they are staged.
pub fn output_names(inputs: &Inputs) -> Vec<String> {
    let of_pairs = |suffix| {
        (0..inputs.pairs.len()).map(move |pair| format!("{}.{suffix}", inputs.pairs.name(pair)))
    };
    let others = MAPS.into_iter().chain([STACK]).map(String::from);
    of_pairs("unw.tif").chain(of_pairs("conncomp.tif")).chain(others).collect()
}

/// A plane for each pair, in one store or in one each.
pub struct ByPair<T>(pub Vec<Store<T>>);

impl<T> ByPair<T> {
    /// Its store, and its plane there.
    pub fn of(&self, pair: usize) -> (&Store<T>, usize) {
        if self.0.len() == 1 { (&self.0[0], pair) } else { (&self.0[pair], 0) }
    }
}

pub struct Workspace {
    /// Each pair as it was read, and then as it is unwrapped alone.
    pub alone: Store<f32>,
    pub alone_labels: Store<u32>,
    pub coherence: Option<Store<f32>>,
    /// The turns of each date.
    pub dates: Store<f32>,
    pub radians: ByPair<f32>,
    pub labels: ByPair<u32>,
    /// As [`MAPS`] names them.
    pub maps: [Store<f32>; 4],
    /// The path of the stack, and of its draft.
    stack: Option<[PathBuf; 2]>,
}

impl Workspace {
    /// It is in memory unless there are `folders`, which must exist.
    pub fn new(inputs: &Inputs, folders: Option<Folders>) -> Result<Self, Error> {
        fn working<T: Element>(
            name: &str,
            shape: [usize; 4],
            folders: Option<Folders>,
        ) -> Result<Store<T>, Error> {
            let path = folders.map(|folders| folders.work.join(name));
            Store::new(
                &shape,
                &Metadata::default(),
                path.as_deref().map(|path| [path; 2]),
                &RawOptions::default(),
            )
        }
        fn result<T: Element>(
            name: &str,
            shape: &[usize],
            metadata: &Metadata,
            folders: Option<Folders>,
        ) -> Result<Store<T>, Error> {
            let paths = folders.map(|folders| [folders.output.join(name), folders.work.join(name)]);
            let raw = folders.map(|folders| folders.raw.for_tiff()).unwrap_or_default();
            Store::new(shape, metadata, paths.as_ref().map(|[path, draft]| [&**path, draft]), &raw)
        }
        fn by_pair<T: Element>(
            inputs: &Inputs,
            names: &[String],
            adapt: fn(Metadata) -> Metadata,
            folders: Option<Folders>,
        ) -> Result<ByPair<T>, Error> {
            let (pairs, (rows, columns)) = (&inputs.pairs, inputs.size);
            if folders.is_none() {
                return Ok(ByPair(vec![result(
                    "",
                    &[pairs.len(), rows, columns],
                    &adapt(Metadata::default()),
                    None,
                )?]));
            }
            let of_pair = |(pair, name): (usize, &String)| {
                let [first, second] = pairs.dates_of(pair).map(|date| date.to_string());
                let metadata = inputs.metadata[pairs.inputs[pair].0]
                    .clone()
                    .with_radar_dates([&first, &second]);
                result(name, &[rows, columns], &adapt(with_wavelength(metadata, inputs)), folders)
            };
            names.iter().enumerate().map(of_pair).collect::<Result<_, _>>().map(ByPair)
        }

        let ((rows, columns), pairs, dates) =
            (inputs.size, inputs.pairs.len(), &inputs.pairs.dates);
        // With four axes, no shape is taken for colour.
        let (of_pairs, of_dates) = ([1, pairs, rows, columns], [1, dates.len(), rows, columns]);
        let names = output_names(inputs);
        let [first, last] = [dates[0], dates[dates.len() - 1]].map(|date| date.to_string());
        let place = inputs.metadata[inputs.pairs.inputs[0].0].for_place();
        let common = with_wavelength(place.with_radar_dates([&first, &last]), inputs);
        let unit = if inputs.wavelength.is_some() { "m" } else { "radian" };
        let map = |index: usize, bands: &[String], unit: &str| {
            let mut metadata = common.for_bands(bands).with_nodata(f64::NAN);
            (0..bands.len())
                .filter(|_| !unit.is_empty())
                .for_each(|band| metadata.set_item("UNITTYPE", Some(band), unit));
            result(
                MAPS[index],
                &[bands.len(), rows, columns][usize::from(index > 0)..],
                &metadata,
                folders,
            )
        };
        Ok(Self {
            alone: working("alone.npy", of_pairs, folders)?,
            alone_labels: working("labels.npy", of_pairs, folders)?,
            coherence: inputs
                .has_coherence
                .then(|| working("coherence.npy", of_pairs, folders))
                .transpose()?,
            dates: working("dates.npy", of_dates, folders)?,
            radians: by_pair(
                inputs,
                &names[..pairs],
                |own| own.with_nodata(f64::NAN).in_radians(),
                folders,
            )?,
            labels: by_pair(inputs, &names[pairs..2 * pairs], |own| own, folders)?,
            maps: [
                map(0, &Vec::from_iter(dates.iter().map(ToString::to_string)), unit)?,
                map(1, &["Velocity".into()], &format!("{unit}/year"))?,
                map(2, &["Temporal coherence".into()], "")?,
                map(3, &["Open triangles".into()], "")?,
            ],
            stack: folders.map(|folders| [folders.output.join(STACK), folders.work.join(STACK)]),
        })
    }

    /// MintPy's file, unless the results are in memory.
    pub fn stack(&self, inputs: &Inputs, reference: [usize; 2]) -> Option<IfgramStack> {
        let ([path, draft], pairs) = (self.stack.as_ref()?, &inputs.pairs);
        let of_pair = |pair: usize| {
            let ([first, second], (input, _)) = (pairs.dates_of(pair), pairs.inputs[pair]);
            let baseline = inputs.metadata[input].perpendicular_baseline().unwrap_or(0.0) as f32;
            (
                [first.min(second), first.max(second)].map(compact),
                if first < second { baseline } else { -baseline },
            )
        };
        let header = StackHeader {
            pairs: &Vec::from_iter((0..pairs.len()).map(of_pair)),
            size: inputs.size,
            metadata: &inputs.metadata[pairs.inputs[0].0],
            wavelength: inputs.wavelength,
            looks: inputs.options.looks,
        };
        Some(IfgramStack::new(path, draft, header, reference))
    }

    /// Takes all the room on the disk.
    pub fn prepare(&self, inputs: &Inputs) -> Result<(), Error> {
        let floats =
            [&self.alone, &self.dates].into_iter().chain(&self.coherence).chain(&self.radians.0);
        floats.chain(&self.maps).try_for_each(Store::prepare)?;
        self.labels.0.iter().chain([&self.alone_labels]).try_for_each(Store::prepare)?;
        Ok(self.stack(inputs, [0, 0]).map_or(Ok(()), |stack| stack.prepare())?)
    }

    pub fn stage(self, inputs: &Inputs) -> Result<Vec<Staged>, Error> {
        let stack = self.stack(inputs, [0, 0]).map(|stack| Ok(stack.stage()?));
        let pairs = self
            .radians
            .0
            .into_iter()
            .map(Store::stage)
            .chain(self.labels.0.into_iter().map(Store::stage));
        pairs.chain(self.maps.map(Store::stage)).chain(stack).collect()
    }
}

fn with_wavelength(metadata: Metadata, inputs: &Inputs) -> Metadata {
    match inputs.wavelength {
        Some(metres) => metadata.with_item("WAVELENGTH_METRES", &metres.to_string()),
        None => metadata,
    }
}
