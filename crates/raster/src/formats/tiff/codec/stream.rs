//! Compressions of any bytes. Each fills as much of `output` as it can, and returns how much that is.

use std::io::{self, Read};

use flate2::{Decompress, FlushDecompress, Status};

use crate::error::Problem;

/// How far past the wanted bytes a stream is followed to reach its checksum, beyond as many again.
const MAX_EXCESS: usize = 16 << 20;

/// A checksum that is missing is no error, but one that is wrong is.
pub fn deflate(stored: &[u8], output: &mut [u8]) -> Result<usize, Problem> {
    // libdeflate is the faster, but takes only a whole stream that fits.
    if let Ok(len) = libdeflater::Decompressor::new().zlib_decompress(stored, output) {
        return Ok(len);
    }
    let mut decoder = Decompress::new(true);
    let mut excess = [0; 4096];
    loop {
        let (read, written) = (decoder.total_in() as usize, decoder.total_out() as usize);
        let rest = if written < output.len() { &mut output[written..] } else { &mut excess[..] };
        let status = decoder
            .decompress(&stored[read..], rest, FlushDecompress::None)
            .map_err(|error| Problem::damaged(format!("deflate: {error}")))?;
        let total = decoder.total_out() as usize;
        let is_stuck = decoder.total_in() as usize == read && total == written;
        if status == Status::StreamEnd || is_stuck || total > 2 * output.len() + MAX_EXCESS {
            return Ok(total.min(output.len()));
        }
    }
}

pub fn pack_bits(mut stored: &[u8], output: &mut [u8]) -> Result<usize, Problem> {
    let mut written = 0;
    while let [header, rest @ ..] = stored
        && written < output.len()
    {
        let header = header.cast_signed();
        let count = (usize::from(header.unsigned_abs()) + 1).min(output.len() - written);
        let run = &mut output[written..written + count];
        stored = rest;
        if header == i8::MIN {
            continue;
        }
        match stored.split_off(..if header < 0 { 1 } else { count }) {
            Some(&[byte]) => run.fill(byte),
            Some(bytes) => run.copy_from_slice(bytes),
            None => break,
        }
        written += count;
    }
    Ok(written)
}

pub fn zstd(stored: &[u8], output: &mut [u8]) -> Result<usize, Problem> {
    let failed = |error: &dyn std::error::Error| Problem::damaged(format!("zstd: {error}"));
    let decoder = zstd::Decoder::with_buffer(stored).map_err(|error| failed(&error))?;
    let mut decoder = decoder.single_frame();
    fill(&mut decoder, output).map_err(|error| failed(&error))
}

pub fn lzma(stored: &[u8], output: &mut [u8]) -> Result<usize, Problem> {
    // The strongest preset has a dictionary of 64 MiB.
    const MAX_KIB: u32 = 128 << 10;
    let mut decoder = lzma_rust2::XzReader::new_mem_limit(stored, false, MAX_KIB);
    fill(&mut decoder, output).map_err(|error| Problem::damaged(format!("LZMA: {error}")))
}

fn fill(decoder: &mut dyn Read, output: &mut [u8]) -> io::Result<usize> {
    let mut written = 0;
    // A decoder may buffer all that it is asked for.
    for piece in output.chunks_mut(1 << 16) {
        let mut piece = io::Cursor::new(piece);
        let len = piece.get_ref().len() as u64;
        written += io::copy(&mut decoder.take(len), &mut piece)? as usize;
        if piece.position() < len {
            return Ok(written);
        }
    }
    io::copy(&mut decoder.take(MAX_EXCESS as u64), &mut io::sink())?;
    Ok(written)
}
