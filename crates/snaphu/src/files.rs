//! SNAPHU's raw files. They have no header, and are in this machine's byte order.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::Range;

use bytemuck::{Pod, cast_slice, cast_slice_mut};
use pellicle::Error;
use pellicle::num_complex::Complex32;
use pellicle_runtime::{require_memory, zeroed};
use rayon::prelude::*;

use crate::Settings;
use crate::settings::Setting;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Layout {
    Complex,
    Float,
    /// Two bands of floats, line by line.
    AltLine,
    /// Two bands of floats, sample by sample.
    AltSample,
    Bytes,
}

impl Layout {
    pub fn named(settings: &Settings, keyword: &str, default: Self) -> Self {
        let all = [Self::Complex, Self::Float, Self::AltLine, Self::AltSample];
        all.into_iter().find(|one| Some(one.name()) == settings.text(keyword)).unwrap_or(default)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Complex => "COMPLEX_DATA",
            Self::Float => "FLOAT_DATA",
            Self::AltLine => "ALT_LINE_DATA",
            Self::AltSample => "ALT_SAMPLE_DATA",
            Self::Bytes => "bytes",
        }
    }

    fn bytes(self) -> u64 {
        match self {
            Self::Bytes => 1,
            Self::Float => 4,
            _ => 8,
        }
    }
}

/// The size of the whole image, and the rows and columns of it that are unwrapped.
pub struct Frame {
    pub rows: usize,
    pub columns: usize,
    pub piece: [Range<usize>; 2],
}

impl Frame {
    /// Of the piece.
    pub fn shape(&self) -> (usize, usize) {
        (self.piece[0].len(), self.piece[1].len())
    }
}

#[derive(Clone, Copy)]
pub struct Input<'a> {
    pub setting: &'a Setting,
    pub layout: Layout,
    /// The keyword that sets the layout.
    format: Option<&'static str>,
}

impl<'a> Input<'a> {
    pub fn named(
        settings: &'a Settings,
        keyword: &str,
        format: &'static str,
        default: Layout,
    ) -> Option<Self> {
        let layout = Layout::named(settings, format, default);
        Some(Self { setting: settings.get(keyword)?, layout, format: Some(format) })
    }

    pub fn of_bytes(setting: &'a Setting) -> Self {
        Self { setting, layout: Layout::Bytes, format: None }
    }

    /// An error that suggests checking the layout.
    pub fn fault(&self, why: &str) -> Error {
        let format = self.format.map_or(String::new(), |format| format!(" and {format}"));
        self.setting.fault(format!("{why}; check the line length{format}"))
    }

    /// An error for values that make no sense.
    pub fn unreadable(&self, why: &str) -> Error {
        self.fault(&format!("{why}, as if its bytes were not in this machine's order"))
    }

    /// How many lines it has. `width` is the setting that gave `columns`.
    pub fn rows(&self, width: &Setting, columns: usize) -> Result<usize, Error> {
        let (len, line) = (open(self.setting)?.1, columns as u64 * self.layout.bytes());
        if len == 0 {
            return Err(self.setting.fault("it is empty; write it again"));
        }
        if !len.is_multiple_of(line) {
            return Err(self.fault(&format!(
                "its {len} bytes are not whole lines of {columns} pixels ({}) of {}",
                width.place,
                self.layout.name()
            )));
        }
        Ok((len / line) as usize)
    }

    pub fn open(&self, Frame { rows, columns, .. }: &Frame) -> Result<File, Error> {
        let (file, len) = open(self.setting)?;
        let wanted = (rows * columns) as u64 * self.layout.bytes();
        if len != wanted {
            let layout = self.layout.name();
            return Err(self.fault(&format!(
                "it has {len} bytes, but {rows} lines of {columns} pixels of {layout} take {wanted}"
            )));
        }
        Ok(file)
    }

    /// The piece of a file whose pixels are each one `T`.
    pub fn samples<T: Pod>(&self, frame: &Frame) -> Result<Vec<T>, Error> {
        read_piece(self.setting, &self.open(frame)?, 0, frame.columns, &frame.piece)
    }

    /// The piece of the first or the second band. A file of floats has one band for both.
    pub fn band(&self, frame: &Frame, band: usize) -> Result<Vec<f32>, Error> {
        match self.layout {
            Layout::AltLine => {
                let first = (4 * band * frame.columns) as u64;
                read_piece(self.setting, &self.open(frame)?, first, 2 * frame.columns, &frame.piece)
            }
            Layout::AltSample => {
                Ok(self.samples::<[f32; 2]>(frame)?.iter().map(|pair| pair[band]).collect())
            }
            Layout::Complex => Ok(magnitudes(&self.samples(frame)?)),
            _ => self.samples(frame),
        }
    }
}

pub fn magnitudes(samples: &[Complex32]) -> Vec<f32> {
    let magnitude = |sample: &Complex32| {
        (f64::from(sample.re).powi(2) + f64::from(sample.im).powi(2)).sqrt() as f32
    };
    samples.par_iter().with_min_len(1 << 14).map(magnitude).collect()
}

fn unread(setting: &Setting) -> impl Fn(io::Error) -> Error {
    move |why| setting.fault(format!("cannot read it: {why}; check the path"))
}

/// With its length.
pub fn open(setting: &Setting) -> Result<(File, u64), Error> {
    let about = std::fs::metadata(&setting.value).map_err(unread(setting))?;
    if !about.is_file() {
        return Err(setting.fault("it is a folder, a pipe or a device; name a file"));
    }
    Ok((File::open(&setting.value).map_err(unread(setting))?, about.len()))
}

/// Some rows and columns of an array that starts at byte `first`, and whose rows are `stride` samples apart.
pub fn read_piece<T: Pod>(
    setting: &Setting,
    mut file: &File,
    first: u64,
    stride: usize,
    [rows, columns]: &[Range<usize>; 2],
) -> Result<Vec<T>, Error> {
    let len = rows.len() * columns.len();
    require_memory(len * size_of::<T>())?;
    let mut samples: Vec<T> = zeroed(len);
    let together = if stride == columns.len() { len } else { columns.len() };
    for (part, row) in samples.chunks_mut(together.max(1)).zip(rows.clone()) {
        let start = first + ((row * stride + columns.start) * size_of::<T>()) as u64;
        let read =
            file.seek(SeekFrom::Start(start)).and_then(|_| file.read_exact(cast_slice_mut(part)));
        read.map_err(unread(setting))?;
    }
    Ok(samples)
}

/// Writes the phase, after the magnitude if the layout has two bands.
pub fn write_phase(
    output: &mut dyn Write,
    layout: Layout,
    columns: usize,
    [magnitude, phase]: [&[f32]; 2],
) -> io::Result<()> {
    if layout == Layout::Float {
        return output.write_all(cast_slice(phase));
    }
    for (magnitude, phase) in magnitude.chunks(columns).zip(phase.chunks(columns)) {
        if layout == Layout::AltLine {
            output.write_all(cast_slice(magnitude))?;
            output.write_all(cast_slice(phase))?;
        } else {
            let pairs: Vec<[f32; 2]> = magnitude.iter().zip(phase).map(|(&a, &b)| [a, b]).collect();
            output.write_all(cast_slice(&pairs))?;
        }
    }
    Ok(())
}
