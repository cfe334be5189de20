use std::path::{Path, PathBuf};
use std::{fmt, io};

/// Why a file could not be read or written, or samples converted.
///
/// It prints as one line that names the file, the cause and the way out.
#[derive(Debug)]
pub struct Error {
    subject: Subject,
    problem: Box<Problem>,
}

#[derive(Debug)]
enum Subject {
    Input(PathBuf),
    Output(PathBuf),
    NoFile,
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let problem = &self.problem;
        let message = match &self.subject {
            Subject::Input(path) => format!("cannot read {}: {problem}", path.display()),
            Subject::Output(path) => format!("cannot write {}: {problem}", path.display()),
            Subject::NoFile => problem.to_string(),
        };
        // File names, and the pieces of a file that decoders quote, can hold line breaks.
        formatter.write_str(&message.replace(char::is_control, " "))
    }
}

impl std::error::Error for Error {}

impl Error {
    #[doc(hidden)]
    pub fn is_about_a_file(&self) -> bool {
        !matches!(self.subject, Subject::NoFile)
    }

    #[doc(hidden)]
    pub fn is_out_of_memory(&self) -> bool {
        matches!(*self.problem, Problem::Memory(_))
    }
}

/// A cause and its way out, before it is known which file they concern.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Problem {
    #[error("{0}; check the path, its permissions and the disk")]
    Io(#[from] io::Error),
    #[error(transparent)]
    Memory(#[from] pellicle_runtime::Error),
    #[error("there is no such file; check the path")]
    Missing,
    #[error("the folder {} does not exist; create it first", .0.display())]
    MissingFolder(PathBuf),
    #[error("it is a folder or a device; name a file")]
    NotAFile,
    #[error("the file is empty; copy or export it again")]
    Empty,
    #[error(
        "the extension is not one that can be read; use .npy, .tif, .png, .jpg or .pgm, a raw extension such as .f32, .int, .slc, .unw, .cor, .i8 or .u8, put an ENVI .hdr, ISCE .xml, ROI_PAC .rsc, GAMMA .par or a .vrt beside it, or give its type with --raw-type"
    )]
    UnreadableExtension,
    #[error(
        "the extension is not one that can be written; use .npy, .tif, .png or .pgm, or for raw samples .f32, .unw, .cor, .int, .c64, .u8, .msk, .conncomp, .byt or .img"
    )]
    UnwritableExtension,
    #[error(
        "it is damaged or not what its extension says ({0}); check the extension, or copy or export it again"
    )]
    Damaged(String),
    #[error("its header promises more than the file holds; copy or export it again")]
    Truncated,
    #[error(
        "it is raw and has no .hdr, .xml, .rsc, .par or .vrt of its own; give its width with --width"
    )]
    NoWidth,
    #[error("its {len} bytes are not whole rows of {width} {samples}; {way_out}")]
    WrongWidth { len: u64, width: usize, samples: String, way_out: String },
    #[error("its values make sense only in the other byte order; {0}")]
    WrongByteOrder(&'static str),
    #[error(
        "its lines show neither one band nor amplitude and values in turn; name a single band .f32, or put a sidecar beside it"
    )]
    UnknownBands,
    #[error("its values make no sense as complex64; for GAMMA's SCOMPLEX, give --raw-type cint16")]
    NotComplexFloats,
    #[error(
        "it is a raw layer whose extension names no type; give --layer-type, or put a sidecar beside it"
    )]
    NoLayerType,
    #[error(
        "with --raw-type it would be {described}, but it has {len} bytes; check --raw-type, or give --width too"
    )]
    WrongType { described: String, len: u64 },
    #[error("its data file {}: {}", .0.display(), .1)]
    InDataFile(PathBuf, Box<Problem>),
    #[error(
        "{0:?} is not a type of raw samples; use uint8, int8, uint16, int16, uint32, int32, uint64, int64, float32, float64, complex64, complex128, cint16 or cint32"
    )]
    UnknownRawType(String),
    #[error("its header would replace that of {}; give it another name", .0.display())]
    HeaderTaken(PathBuf),
    #[error("its sidecar would replace {}, which describes another file; give it another name", .0.display())]
    SidecarTaken(PathBuf),
    #[error("its sidecar {}: {}", .0.display(), .1)]
    InSidecar(PathBuf, Box<Problem>),
    #[error("{0}; correct the sidecar, or move it away and give --width")]
    BadField(String),
    #[error(
        "it describes {described}, but the file has {len} bytes; copy the file again, or correct or remove the sidecar"
    )]
    WrongLength { described: String, len: u64 },
    #[error("{what} are not supported; {way_out}")]
    Unsupported { what: String, way_out: &'static str },
    #[error(
        "an array of shape {0:?} is not an image; it needs rows, columns and at least one sample"
    )]
    NotAnImage(Vec<usize>),
    #[error(
        "{dtype} samples of shape {shape:?} are over the limit of {max_gib} GiB a file; split the image"
    )]
    TooLarge { shape: Vec<usize>, dtype: String, max_gib: u64 },
    #[error("the format cannot hold {0}; use .npy or .tif")]
    CannotHold(String),
    #[error("the value {value} does not fit {dtype} ({range}); choose a type that holds it")]
    OutOfRange { value: String, dtype: String, range: String },
    #[error("{from} samples cannot become {to}; take their phase, magnitude or real part first")]
    ComplexToReal { from: String, to: String },
    #[error(
        "{0:?} is not a sample type; use uint8, int8, uint16, int16, uint32, int32, uint64, int64, float32, float64, complex64 or complex128"
    )]
    UnknownDtype(String),
    #[error("the samples are {found}, not {wanted}; convert them first")]
    OtherDtype { found: String, wanted: String },
    #[error("it has no band {wanted:?}; give {choices}")]
    NoSuchBand { wanted: String, choices: String },
    #[error(
        "it is on another grid than the image: {0}; resample it to the image's grid, for example with gdalwarp"
    )]
    OtherGrid(&'static str),
}

impl Problem {
    pub fn damaged(detail: impl fmt::Display) -> Self {
        Self::Damaged(detail.to_string().trim().to_owned())
    }

    pub fn unsupported(what: impl Into<String>, way_out: &'static str) -> Self {
        Self::Unsupported { what: what.into(), way_out }
    }

    /// For an encoder's error: what it is given has been checked, so only the output can fail.
    pub fn output(error: impl std::error::Error + Send + Sync + 'static) -> Self {
        Self::Io(io::Error::other(error))
    }

    pub fn reading(self, path: &Path) -> Error {
        self.about(Subject::Input(path.to_owned()))
    }

    pub fn writing(self, path: &Path) -> Error {
        self.about(Subject::Output(path.to_owned()))
    }

    pub fn without_file(self) -> Error {
        self.about(Subject::NoFile)
    }

    fn about(self, subject: Subject) -> Error {
        Error { subject, problem: Box::new(self) }
    }
}
