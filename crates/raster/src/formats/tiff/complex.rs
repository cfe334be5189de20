//! The SampleFormat of complex floats, which `tiff-writer` lacks.

pub const FLOATS: u16 = 6;
