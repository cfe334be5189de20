//! The colours of ImageJ's channels, which lie in two tags of its own: the lengths of some blocks, and
//! the blocks. The first lists the kinds of the others, in the file's byte order.

use tiff_reader::{Tag, TagValue};

use crate::formats::tiff::directory::Directory;
use crate::formats::tiff::tag::{IMAGEJ_BLOCKS as BLOCKS, IMAGEJ_LENGTHS as LENGTHS};

const MAGIC: u32 = u32::from_be_bytes(*b"IJIJ");
const LUTS: u32 = u32::from_be_bytes(*b"luts");

pub fn read(directory: &Directory) -> Option<Vec<Vec<u8>>> {
    let lengths = directory.numbers(LENGTHS)?;
    let mut rest = directory.bytes(BLOCKS)?;
    let mut blocks = lengths.iter().map_while(|&length| rest.split_off(..length as usize));
    let (magic, kinds) = blocks.next()?.as_chunks::<4>().0.split_first()?;
    let number =
        if *magic == MAGIC.to_be_bytes() { u32::from_be_bytes } else { u32::from_le_bytes };
    for &[kind, count] in kinds.as_chunks().0 {
        let own = Vec::from_iter(blocks.by_ref().take(number(count) as usize));
        if number(kind) == LUTS {
            return Some(own.into_iter().map(<[u8]>::to_vec).collect());
        }
    }
    None
}

pub fn tags(luts: &[Vec<u8>]) -> [Tag; 2] {
    let header = [MAGIC, LUTS, luts.len() as u32].map(u32::to_ne_bytes).concat();
    let blocks = [&[header], luts].concat();
    let lengths = blocks.iter().map(|block| block.len() as u32).collect();
    [Tag::new(LENGTHS, TagValue::Long(lengths)), Tag::new(BLOCKS, TagValue::Byte(blocks.concat()))]
}
