use std::path::{Path, PathBuf};
use std::{fmt, io};

use pellicle_runtime::{ErrorKind, Message, message};

/// An error in reading or writing a file, or in converting samples.
///
/// It prints as one line that names the file, the cause and the remedy, and converts to the error of the jobs.
#[derive(Debug)]
pub struct Error(pellicle_runtime::Error);

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

impl std::error::Error for Error {}

impl From<Error> for pellicle_runtime::Error {
    fn from(error: Error) -> Self {
        error.0
    }
}

impl From<Error> for Message {
    fn from(error: Error) -> Self {
        error.0.into()
    }
}

/// A cause and its remedy, before it is known which file they concern.
#[derive(Debug)]
pub(crate) enum Problem {
    Io(io::Error),
    Memory(pellicle_runtime::Error),
    Missing,
    MissingFolder(PathBuf),
    NotAFile,
    Empty,
    UnreadableExtension,
    UnwritableExtension,
    Damaged(String),
    Truncated,
    NoWidth,
    WrongWidth {
        len: u64,
        width: usize,
        samples: String,
        remedy: Message,
    },
    WrongByteOrder(Message),
    UnknownBands,
    NotComplexFloats,
    NoLayerType,
    WrongType {
        described: String,
        len: u64,
    },
    InDataFile(PathBuf, Box<Problem>),
    UnknownRawType(String),
    HeaderTaken(PathBuf),
    SidecarTaken(PathBuf),
    InSidecar(PathBuf, Box<Problem>),
    BadField(String),
    WrongLength {
        described: String,
        len: u64,
    },
    Unsupported {
        what: String,
        remedy: &'static str,
    },
    NotAnImage(Vec<usize>),
    TooLarge {
        shape: Vec<usize>,
        dtype: String,
        max_gib: u64,
    },
    CannotHold(String),
    OutOfRange {
        value: String,
        dtype: String,
        range: String,
    },
    ComplexToReal {
        from: String,
        to: String,
    },
    UnknownDtype(String),
    OtherDtype {
        found: String,
        wanted: String,
    },
    NoSuchBand {
        wanted: String,
        choices: String,
    },
    NoSuchDataset {
        what: String,
        choices: Vec<String>,
    },
    NoSuchSeries {
        count: usize,
    },
    /// In a file that this one is made of.
    InSource(Error),
    OtherAcquisition,
    MissingPlanes {
        missing: usize,
        planes: usize,
    },
    OtherGrid(&'static str),
}

impl From<io::Error> for Problem {
    fn from(fault: io::Error) -> Self {
        Self::Io(fault)
    }
}

impl From<pellicle_runtime::Error> for Problem {
    fn from(error: pellicle_runtime::Error) -> Self {
        Self::Memory(error)
    }
}

impl Problem {
    pub fn damaged(detail: impl fmt::Display) -> Self {
        Self::Damaged(detail.to_string().trim().to_owned())
    }

    pub fn unsupported(what: impl Into<String>, remedy: &'static str) -> Self {
        Self::Unsupported { what: what.into(), remedy }
    }

    /// For an encoder's error: what it is given has been checked, so only the output can fail.
    pub fn output(error: impl std::error::Error + Send + Sync + 'static) -> Self {
        Self::Io(io::Error::other(error))
    }

    pub fn reading(self, path: &Path) -> Error {
        self.into_error(ErrorKind::File, format!("cannot read {}: ", path.display()))
    }

    pub fn writing(self, path: &Path) -> Error {
        self.into_error(ErrorKind::File, format!("cannot write {}: ", path.display()))
    }

    pub fn without_file(self) -> Error {
        self.into_error(ErrorKind::Input, String::new())
    }

    fn into_error(self, kind: ErrorKind, subject: String) -> Error {
        let kind = if matches!(self, Self::Memory(_)) { ErrorKind::Memory } else { kind };
        Error(pellicle_runtime::Error::new(kind, message!(subject, self.message())))
    }

    pub fn message(&self) -> Message {
        match self {
            Self::Io(fault) => format!("{fault}; check the path, its permissions and the disk").into(),
            Self::Memory(error) => error.message().clone(),
            Self::Missing => "there is no such file; check the path".into(),
            Self::MissingFolder(path) => format!("the folder {} does not exist; create it first", path.display()).into(),
            Self::NotAFile => "it is a folder or a device; name a file".into(),
            Self::Empty => "the file is empty; copy or export it again".into(),
            Self::UnreadableExtension => message!(
                "the extension is not one that can be read; use .npy, .tif, .h5, .nc, .grd, .nii, .nii.gz, .png, .jpg or .pgm, a \
                 raw extension such as .f32, .int, .slc, .unw, .cor, .i8 or .u8, put an ENVI \
                 .hdr, ISCE .xml, ROI_PAC .rsc, GAMMA .par or a .vrt beside it, or give its type \
                 with ",
                [raw_type]
            ),
            Self::UnwritableExtension => "the extension is not one that can be written; use .npy, .tif, .h5, .nc, .grd, .nii, .nii.gz, .png or .pgm, or for raw samples .f32, .unw, .cor, .int, .c64, .u8, .msk, .conncomp, .byt or .img".into(),
            Self::Damaged(what) => format!("it is damaged or not what its extension says ({what}); check the extension, or copy or export it again").into(),
            Self::Truncated => "it is shorter than its header says; copy or export it again".into(),
            Self::NoWidth => message!(
                "it is raw and has no .hdr, .xml, .rsc, .par or .vrt of its own; give its width \
                 with ",
                [width]
            ),
            Self::WrongWidth { len, width, samples, remedy } => message!(
                "its {len} bytes are not whole rows of {width} {samples}; ",
                remedy
            ),
            Self::WrongByteOrder(remedy) => message!(
                "its values make sense only in the other byte order; ",
                remedy
            ),
            Self::UnknownBands => message!(
                "it is unclear whether it holds one band, or alternating lines of amplitude and \
                 values; name a single band .f32, or put a sidecar beside it"
            ),
            Self::NotComplexFloats => message!(
                "its values make no sense as complex64; for GAMMA's SCOMPLEX, give ",
                [raw_type = "cint16"]
            ),
            Self::NoLayerType => message!(
                "it is a raw layer whose extension names no type; give ",
                [layer_type],
                ", or put a sidecar beside it"
            ),
            Self::WrongType { described, len } => message!(
                "with ",
                [raw_type],
                " it would be {described}, but it has {len} bytes; check ",
                [raw_type],
                ", or give ",
                [width],
                " too"
            ),
            Self::InDataFile(file, problem) => message!(
                "its data file ",
                file.display().to_string(),
                ": ",
                problem.message()
            ),
            Self::UnknownRawType(what) => format!("{what:?} is not a type of raw samples; use uint8, int8, uint16, int16, uint32, int32, uint64, int64, float32, float64, complex64, complex128, cint16 or cint32").into(),
            Self::HeaderTaken(path) => format!("its header would replace that of {}; give it another name", path.display()).into(),
            Self::SidecarTaken(path) => format!("its sidecar would replace {}, which describes another file; give it another name", path.display()).into(),
            Self::InSidecar(file, problem) => message!(
                "its sidecar ",
                file.display().to_string(),
                ": ",
                problem.message()
            ),
            Self::BadField(what) => message!(
                "{what}; correct the sidecar, or move it away and give ",
                [width]
            ),
            Self::WrongLength { described, len } => format!("it describes {described}, but the file has {len} bytes; copy the file again, or correct or remove the sidecar").into(),
            Self::Unsupported { what, remedy } => format!("{what} are not supported; {remedy}").into(),
            Self::NotAnImage(shape) => format!("an array of shape {shape:?} is not an image; it needs rows, columns and at least one sample").into(),
            Self::TooLarge { shape, dtype, max_gib } => format!("{dtype} samples of shape {shape:?} are over the limit of {max_gib} GiB a file; split the image").into(),
            Self::CannotHold(what) => format!("the format cannot hold {what}; use .npy or .tif").into(),
            Self::OutOfRange { value, dtype, range } => format!("the value {value} does not fit {dtype} ({range}); choose a type that holds it").into(),
            Self::ComplexToReal { from, to } => format!("{from} samples cannot become {to}; take their phase, magnitude or real part first").into(),
            Self::UnknownDtype(what) => format!("{what:?} is not a sample type; use uint8, int8, uint16, int16, uint32, int32, uint64, int64, float32, float64, complex64 or complex128").into(),
            Self::OtherDtype { found, wanted } => format!("the samples are {found}, not {wanted}; convert them first").into(),
            Self::NoSuchBand { wanted, choices } => format!("it has no band {wanted:?}; give {choices}").into(),
            Self::NoSuchDataset { choices, .. } if choices.is_empty() => "it has no raster, which is an array of numbers with rows and columns; check the path, or convert an old GMT grid with `gmt grdconvert`".into(),
            Self::NoSuchDataset { what, choices } => format!("{what}; name one of these after a colon, as in FILE:/path: {}", choices.join(", ")).into(),
            Self::NoSuchSeries { count } => format!("it has no such series; name one from FILE:series1 to FILE:series{count}").into(),
            Self::InSource(error) => error.0.message().clone(),
            Self::OtherAcquisition => "it has another UUID than its set expects, so it is of another acquisition; restore the names that the files were saved with".into(),
            Self::MissingPlanes { missing, planes } => message!("{missing} of the image's {planes} planes are in no file; if the acquisition was stopped and its pages are one stack, name no series and give ", [axes = "ZYX"]),
            Self::OtherGrid(what) => format!("it is on another grid than the image: {what}; resample it to the image's grid, for example with gdalwarp").into(),
        }
    }
}
