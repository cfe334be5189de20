//! The start of an HDF5 file whose datasets lie whole after it, so that they can be written by windows.
//!
//! The library that writes the other containers holds a whole file in memory. This follows the HDF5 File Format
//! Specification, version 3: a superblock and object headers of version 2, and one group with its links in its header.

use hdf5_reader::checksum::jenkins_lookup3;

const UNDEFINED: [u8; 8] = [0xff; 8];
const SUPERBLOCK_BYTES: usize = 48;
/// Samples start at a multiple of this.
const ALIGNMENT: u64 = 4096;

const DATASPACE: u8 = 1;
const LINK_INFO: u8 = 2;
const DATATYPE: u8 = 3;
const FILL_VALUE: u8 = 5;
const LINK: u8 = 6;
const LAYOUT: u8 = 8;
const GROUP_INFO: u8 = 10;
const ATTRIBUTE: u8 = 12;

/// Numbers are in this machine's byte order.
#[derive(Clone, Copy)]
pub enum Element {
    F32,
    I16,
    /// As h5py stores it.
    Bool,
    /// UTF-8 of so many bytes.
    Text(usize),
}

impl Element {
    fn bytes(self) -> usize {
        match self {
            Self::F32 => 4,
            Self::I16 => 2,
            Self::Bool => 1,
            Self::Text(bytes) => bytes,
        }
    }

    /// The class and the version, three bytes of flags, the size, and the class's own fields.
    fn message(self) -> Vec<u8> {
        let (size, order) =
            ((self.bytes() as u32).to_le_bytes(), u8::from(cfg!(target_endian = "big")));
        let integer =
            [&[0x10, 0x08 | order, 0, 0], &size[..], &[0, 0, 8 * size[0].min(2), 0]].concat();
        match self {
            Self::F32 => [
                &[0x11, 0x20 | order, 31, 0],
                &size[..],
                &[0, 0, 32, 0, 23, 8, 0, 23, 127, 0, 0, 0],
            ]
            .concat(),
            Self::I16 => integer,
            Self::Bool => {
                [&[0x18, 2, 0, 0], &size[..], &integer, b"FALSE\0\0\0TRUE\0\0\0\0", &[0, 1]]
                    .concat()
            }
            Self::Text(_) => [[0x13, 0x11, 0, 0], size].concat(),
        }
    }
}

pub struct Dataset<'a> {
    pub name: &'static str,
    pub element: Element,
    pub shape: &'a [usize],
}

fn dataspace(shape: &[usize]) -> Vec<u8> {
    let sides = shape.iter().flat_map(|&side| (side as u64).to_le_bytes());
    [2, shape.len() as u8, 0, u8::from(!shape.is_empty())].into_iter().chain(sides).collect()
}

fn with_checksum(bytes: Vec<u8>) -> Vec<u8> {
    [&bytes[..], &jenkins_lookup3(&bytes).to_le_bytes()].concat()
}

fn object_header(messages: impl IntoIterator<Item = (u8, Vec<u8>)>) -> Vec<u8> {
    let framed = |(kind, body): (u8, Vec<u8>)| {
        [&[kind][..], &(body.len() as u16).to_le_bytes(), &[0], &body].concat()
    };
    let messages = Vec::from_iter(messages.into_iter().flat_map(framed));
    with_checksum(
        [&b"OHDR\x02\x02"[..], &(messages.len() as u32).to_le_bytes(), &messages].concat(),
    )
}

fn attribute(name: &str, text: &str) -> (u8, Vec<u8>) {
    let parts =
        [[name.as_bytes(), &[0]].concat(), Element::Text(text.len()).message(), dataspace(&[])];
    let sizes = parts.each_ref().map(|part| (part.len() as u16).to_le_bytes()).concat();
    (ATTRIBUTE, [&[3, 0][..], &sizes, &[1], &parts.concat(), text.as_bytes()].concat())
}

/// The first bytes of the file; and where each dataset starts, followed by the file's length. Attributes that are
/// empty, or too long for a header, are left out.
pub fn lay_out<'a>(
    datasets: &[Dataset],
    attributes: impl Iterator<Item = (&'a str, &'a str)> + Clone,
) -> (Vec<u8>, Vec<u64>) {
    let encode = |first: u64| {
        let (mut headers, mut starts) = (Vec::new(), vec![first]);
        let mut root = vec![
            (LINK_INFO, [&[0, 0][..], &UNDEFINED, &UNDEFINED].concat()),
            (GROUP_INFO, vec![0, 0]),
        ];
        for Dataset { name, element, shape } in datasets {
            let (start, bytes) = (
                starts[starts.len() - 1],
                (element.bytes() * shape.iter().product::<usize>()) as u64,
            );
            let address = (SUPERBLOCK_BYTES + headers.len()) as u64;
            root.push((
                LINK,
                [&[1, 0, name.len() as u8], name.as_bytes(), &address.to_le_bytes()].concat(),
            ));
            headers.extend(object_header([
                (DATASPACE, dataspace(shape)),
                (DATATYPE, element.message()),
                // The room is allocated early, and there is no fill value.
                (FILL_VALUE, vec![3, 0x09]),
                (LAYOUT, [&[3, 1][..], &start.to_le_bytes(), &bytes.to_le_bytes()].concat()),
            ]));
            starts.push((start + bytes).next_multiple_of(ALIGNMENT));
        }
        let fitting = attributes
            .clone()
            .filter(|(name, text)| !text.is_empty() && name.len() + text.len() < 60_000);
        root.extend(fitting.map(|(name, text)| attribute(name, text)));
        let (end, root_address) =
            (starts[datasets.len()], (SUPERBLOCK_BYTES + headers.len()) as u64);
        let superblock = [
            &b"\x89HDF\r\n\x1a\n\x02\x08\x08\x00"[..],
            &[0; 8],
            &UNDEFINED,
            &end.to_le_bytes(),
            &root_address.to_le_bytes(),
        ];
        ([with_checksum(superblock.concat()), headers, object_header(root)].concat(), starts)
    };
    // No address changes the length of the headers.
    encode((encode(0).0.len() as u64).next_multiple_of(ALIGNMENT))
}
