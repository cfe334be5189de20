//! What a raw file needs if it has no sidecar, or a wrong one.

use clap::Args;
use pellicle::{RasterError, RawOptions};

#[derive(Args)]
pub struct RawArguments {
    /// The samples in a row of a raw file
    #[arg(long, value_name = "W")]
    width: Option<usize>,
    /// Raw files are big-endian, as GAMMA's are
    #[arg(long)]
    big_endian: bool,
    /// Raw files are little-endian, whatever their sidecars say
    #[arg(long, conflicts_with = "big_endian")]
    little_endian: bool,
    /// The type of a raw image, whatever its extension: such as uint16, float32, complex64, or
    /// cint16 for GAMMA's SCOMPLEX
    #[arg(long, value_name = "TYPE", value_parser = raw_type)]
    raw_type: Option<String>,
    /// The type of a raw mask, coherence or height that has no sidecar
    #[arg(long, value_name = "TYPE", value_parser = raw_type)]
    layer_type: Option<String>,
}

fn raw_type(name: &str) -> Result<String, RasterError> {
    RawOptions::default().with_type(name).map(|_| name.to_owned())
}

impl RawArguments {
    pub fn options(&self) -> RawOptions {
        let mut raw = RawOptions::default();
        raw.width = self.width;
        raw.big_endian = self.big_endian;
        raw.little_endian = self.little_endian;
        if let Some(name) = &self.raw_type {
            raw = raw.with_type(name).expect("it has been parsed");
        }
        if let Some(name) = &self.layer_type {
            raw = raw.with_layer_type(name).expect("it has been parsed");
        }
        raw
    }
}
