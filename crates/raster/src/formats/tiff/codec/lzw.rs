//! TIFF's LZW. Measurements are noisy, so most of their strings have one or two bytes, and a decoder that follows links
//! spends its time on mispredicted branches. Here every string lies in what was decoded, and is one copy of fixed length.

use crate::error::Problem;

const CLEAR: usize = 256;
const END: usize = 257;
const CODES: usize = 4096;
/// So many bytes are copied for any string that is no longer.
const SHORT: usize = 16;

/// Fills as much of `output` as it can, and returns how much that is. It needs no end code.
pub fn lzw(stored: &[u8], output: &mut [u8]) -> Result<usize, Problem> {
    match stored {
        // Before TIFF 5, codes had their lowest bit first, as the clear code at the start shows, and widened one later.
        [0, second, ..] if second & 1 == 1 => decode::<true>(stored, output),
        _ => decode::<false>(stored, output),
    }
}

fn decode<const IS_OLD: bool>(stored: &[u8], output: &mut [u8]) -> Result<usize, Problem> {
    // The single bytes come before the output.
    let end = (CLEAR + output.len()).min(u32::MAX as usize);
    let mut bytes = vec![0; end + CODES + SHORT];
    let (mut starts, mut lengths) = ([0_u32; CODES], [1_u16; CODES]);
    for byte in 0..CLEAR {
        (bytes[byte], starts[byte]) = (byte as u8, byte as u32);
    }
    let (mut bit, mut width, mut next, mut at) = (0, 9, END + 1, CLEAR);
    while at < end {
        let word = match stored[bit / 8..].first_chunk() {
            Some(&word) => word,
            None if bit + width > 8 * stored.len() => break,
            None => std::array::from_fn(|index| stored.get(bit / 8 + index).copied().unwrap_or(0)),
        };
        let code = match IS_OLD {
            true => (u32::from_le_bytes(word) >> (bit % 8)) & ((1 << width) - 1),
            false => (u32::from_be_bytes(word) << (bit % 8)) >> (32 - width),
        } as usize
            % CODES;
        bit += width;
        if code | 1 == END {
            if code == END {
                break;
            }
            (width, next) = (9, END + 1);
            continue;
        }
        let (start, length) = (starts[code] as usize, usize::from(lengths[code]));
        if length <= SHORT && code + 1 < next {
            let string: [u8; SHORT] = *bytes[start..].first_chunk().expect("it has room to spare");
            bytes[at..at + SHORT].copy_from_slice(&string);
        } else if code < next {
            // The newest string ends in its own first byte.
            bytes.copy_within(start..start + length - 1, at);
            bytes[at + length - 1] = bytes[start + length - 1];
        } else {
            return Err(Problem::damaged("LZW: invalid code"));
        }
        // This string and the first byte of the next.
        if next < CODES {
            (starts[next], lengths[next]) = (at as u32, length as u16 + 1);
            next += 1;
            if next == (1 << width) + usize::from(IS_OLD) && width < 12 {
                width += 1;
            }
        }
        at += length;
    }
    let decoded = &bytes[CLEAR..at.min(end)];
    output[..decoded.len()].copy_from_slice(decoded);
    Ok(decoded.len())
}

#[cfg(test)]
mod tests {
    use weezl::BitOrder;
    use weezl::encode::Encoder;

    use super::lzw;

    #[test]
    fn it_undoes_another_encoder_in_both_styles_and_stops_where_either_side_does() {
        let mut random = fastrand::Rng::with_seed(1);
        for levels in [0, 1, 7, 255] {
            let plain = Vec::from_iter((0..100_000).map(|_| random.u8(..=levels)));
            for mut encoder in
                [Encoder::with_tiff_size_switch(BitOrder::Msb, 8), Encoder::new(BitOrder::Lsb, 8)]
            {
                let stored = encoder.encode(&plain).unwrap();
                for (room, cut) in [(100_000, 0), (777, 0), (200_000, 0), (100_000, 9)] {
                    let mut output = vec![0; room];
                    let len = lzw(&stored[..stored.len() - cut], &mut output).unwrap();
                    assert!(
                        output[..len] == plain[..len] && (len == room.min(100_000)) == (cut == 0)
                    );
                }
            }
        }
        assert!(lzw(&[0x80, 0x7f, 0xff], &mut [0; 9]).is_err());
    }
}
