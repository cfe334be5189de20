//! LZF, the compression that h5py adds to HDF5.

pub const FILTER: u16 = 32000;

/// A control byte below 32 starts that many literal bytes and one more. Any other starts a copy of earlier output: its
/// top three bits are the length less two, which another byte extends if they are 7, and its other five bits and the
/// next byte are the distance less one. `None` if the stream is cut short or refers to nothing.
pub fn decompress(mut input: &[u8]) -> Option<Vec<u8>> {
    let mut output = Vec::with_capacity(2 * input.len());
    while let Some(&control) = input.split_off_first() {
        let control = usize::from(control);
        if control < 32 {
            output.extend_from_slice(input.split_off(..=control)?);
            continue;
        }
        let extension = if control >> 5 == 7 { *input.split_off_first()? } else { 0 };
        let end = output.len() + (control >> 5) + usize::from(extension) + 2;
        let distance = ((control & 31) << 8 | usize::from(*input.split_off_first()?)) + 1;
        let start = output.len().checked_sub(distance)?;
        // A copy may overlap its own result, and then repeats.
        while output.len() < end {
            output.extend_from_within(start..output.len().min(start + end - output.len()));
        }
    }
    Some(output)
}

#[cfg(test)]
mod tests {
    use super::decompress;

    #[test]
    fn literals_and_overlapping_copies_are_expanded() {
        let stream = [2, b'a', b'b', b'c', 0xe0, 1, 1, 0, b'd', 0x20, 13];
        assert_eq!(decompress(&stream).unwrap(), b"abcbcbcbcbcbcdabc");
        assert_eq!(decompress(&stream[..6]), None);
        assert_eq!(decompress(&[0, b'a', 0x20, 1]), None);
    }
}
