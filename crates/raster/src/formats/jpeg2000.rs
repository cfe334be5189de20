//! JPEG 2000, which OpenJPEG decodes a window at a time, with the georeferencing of GeoJP2 or of GMLJP2.

use jpeg2k::{DecodeArea, DecodeParameters, Image};
use ndarray::Array3;
use num_traits::AsPrimitive;

use super::gdal::with_xml;
use super::gdal::xml::{attribute, decimal, is_named};
use super::reader::Reader;
use super::tiff;
use crate::error::Problem;
use crate::metadata::{Bands, Georeferencing, Grid};
use crate::{Dtype, Member, Metadata, Samples, Window};

/// It starts the box that holds a GeoTIFF.
const GEOJP2: [u8; 16] = 0xb14bf8bd_083d_4b43_a5ae_8cd7d5a6ce03_u128.to_be_bytes();
/// The markers SOC and SIZ, with which a codestream starts.
const CODESTREAM: [u8; 4] = [0xff, 0x4f, 0xff, 0x51];
const MAX_BOXES: usize = 256;
const MAX_XML_BYTES: u64 = 1 << 20;
/// Larger tiles are read in windows of this side.
const MAX_UNIT: usize = 1024;
/// The most tiles that the format allows, and the most bands that are read.
const MAX_TILES: u64 = 65535;
const MAX_BANDS: usize = 256;

fn number(bytes: &[u8]) -> u64 {
    bytes.iter().fold(0, |number, &byte| number << 8 | u64::from(byte))
}

/// Adds the type and the content of each box, with those within an association.
fn list_boxes(whole: &Member, boxes: &mut Vec<([u8; 4], Member)>) -> Result<(), Problem> {
    let mut at = 0;
    while at + 8 <= whole.len() && boxes.len() < MAX_BOXES {
        let head = whole.read(at, 8)?;
        let (start, len) = match number(&head[..4]) {
            0 => (8, whole.len() - at),
            1 => (16, number(&whole.read(at + 8, 8)?)),
            len => (8, len),
        };
        let content = whole.part(at + start, len.checked_sub(start).ok_or(Problem::Truncated)?)?;
        boxes.push((head[4..].try_into().expect("it has four"), content.clone()));
        if &head[4..] == b"asoc" {
            list_boxes(&content, boxes)?;
        }
        at += len;
    }
    Ok(())
}

/// Only in UTM, whose axes have one order. GML gives the centre of the first pixel.
fn read_gml(text: &str) -> Option<Georeferencing> {
    let read = |root: roxmltree::Node| {
        let grid = root.descendants().find(|&node| is_named(node, "RectifiedGrid"))?;
        let pairs = |name| {
            let nodes = grid.descendants().filter(move |&node| is_named(node, name));
            nodes.filter_map(|node| {
                <[f64; 2]>::try_from(
                    node.text()?.split_whitespace().map(decimal).collect::<Option<Vec<_>>>()?,
                )
                .ok()
            })
        };
        let (origin, mut steps) = (pairs("pos").next()?, pairs("offsetVector"));
        let (across, down) = (steps.next()?, steps.next()?);
        let system = grid.descendants().find_map(|node| attribute(node, "srsName"))?;
        let code: u16 = system.rsplit([':', '/']).next()?.parse().ok()?;
        let [x, y] = [0, 1].map(|axis| [origin[axis], across[axis], down[axis]]);
        matches!(code, 32601..=32660 | 32701..=32760)
            .then(|| Georeferencing::on_grid(Grid::from_centre(x, y), None).with_epsg(code))
    };
    with_xml(text, |root| Ok(read(root))).ok()?
}

fn georeferencing(boxes: &[([u8; 4], Member)]) -> Georeferencing {
    let of_kind = |wanted: &'static [u8; 4]| {
        boxes.iter().filter(move |(kind, _)| kind == wanted).map(|(_, content)| content)
    };
    let geotiff =
        of_kind(b"uuid").filter(|content| content.read(0, 16).is_ok_and(|start| start == GEOJP2));
    let geotiff = geotiff.filter_map(|content| {
        tiff::georeferencing(content.part(16, content.len() - 16).ok()?).ok()
    });
    let xml = of_kind(b"xml ")
        .filter_map(|content| content.read(0, content.len().min(MAX_XML_BYTES)).ok());
    let gml = xml.filter_map(|bytes| read_gml(&String::from_utf8_lossy(&bytes)));
    geotiff.chain(gml).find(|place| place.grid().is_some()).unwrap_or_default()
}

/// What the marker SIZ says: see ITU-T T.800, A.5.1.
#[derive(Clone)]
struct Stream {
    file: Member,
    /// Down and across: where the image starts and ends on the reference grid, and the side of a tile.
    start: [usize; 2],
    end: [usize; 2],
    tile: [usize; 2],
    bands: usize,
    dtype: Dtype,
}

impl Stream {
    fn read(file: Member, codestream: &Member) -> Result<Self, Problem> {
        let head = codestream.read(0, 42)?;
        let pair = |at: usize| [at + 4, at].map(|at| number(&head[at..at + 4]) as usize);
        let (end, start, tile, bands) = (pair(8), pair(16), pair(24), number(&head[40..]) as usize);
        let tiles = [0, 1]
            .map(|axis| end[axis].saturating_sub(start[axis]).div_ceil(tile[axis].max(1)) as u64);
        if head[..4] != CODESTREAM
            || bands == 0
            || tile.contains(&0)
            || !(1..=MAX_TILES).contains(&(tiles[0] * tiles[1]))
        {
            return Err(Problem::damaged("it has no valid size"));
        }
        let components = codestream.read(42, 3 * bands as u64)?;
        let (depth, components) = (components[0], components.as_chunks::<3>().0);
        if components.iter().any(|own| *own != [depth, 1, 1])
            || depth & 127 >= 16
            || bands > MAX_BANDS
        {
            let what =
                "JPEG 2000 files with unlike or subsampled bands, over 16 bits or over 256 bands";
            return Err(Problem::unsupported(what, "convert it with gdal_translate"));
        }
        let dtype = match depth {
            0..8 => Dtype::U8,
            8..128 => Dtype::U16,
            _ => Dtype::I16,
        };
        Ok(Self { file, start, end, tile, bands, dtype })
    }

    /// A window of the image after it has been halved so many times.
    fn decode(&self, window: &Window, halvings: u32) -> Result<Samples<'static>, Problem> {
        let [rows, columns] = [(0, &window.rows), (1, &window.columns)].map(|(axis, range)| {
            [range.start, range.end]
                .map(|at| (self.start[axis] + (at << halvings)).min(self.end[axis]) as u32)
        });
        let area = DecodeArea::new(columns[0], rows[0], columns[1], rows[1]);
        let how = DecodeParameters::new().strict(true).reduce(halvings).decode_area(Some(area));
        let image = Image::from_bytes_with(&self.file.map()?, how.ignore_pclr_cmap_cdef());
        let image = image.map_err(|why| Problem::damaged(format!("JPEG 2000: {why}")))?;
        let [_, height, width] = window.shape();
        let plane = |&plane: &usize| {
            let own = image.components().get(plane).map(|own| own.data());
            own.filter(|own| own.len() == height * width)
                .ok_or_else(|| Problem::damaged("a band has the wrong size"))
        };
        fn narrowed<T: Copy + 'static>(planes: &[&[i32]], shape: [usize; 3]) -> Array3<T>
        where
            i32: AsPrimitive<T>,
        {
            let mut samples = Vec::with_capacity(shape.iter().product());
            planes
                .iter()
                .for_each(|plane| samples.extend(plane.iter().map(|&sample| sample.as_())));
            Array3::from_shape_vec(shape, samples).expect("as many as the window has")
        }
        let planes = window.planes.iter().map(plane).collect::<Result<Vec<_>, _>>()?;
        Ok(match self.dtype {
            Dtype::U8 => narrowed::<u8>(&planes, window.shape()).into(),
            Dtype::U16 => narrowed::<u16>(&planes, window.shape()).into(),
            _ => narrowed::<i16>(&planes, window.shape()).into(),
        })
    }

    fn reader(self, metadata: Metadata, halvings: u32) -> Reader {
        let size = [0, 1].map(|axis| (self.end[axis] - self.start[axis]).div_ceil(1 << halvings));
        let unit = self.tile.map(|side| (side.min(MAX_UNIT) >> halvings).max(1));
        Reader {
            shape: Some(self.bands).filter(|&bands| bands > 1).into_iter().chain(size).collect(),
            dtype: self.dtype,
            metadata,
            unit: [self.bands, unit[0], unit[1]],
            scratch_bytes: 3 * self.bands * unit[0] * unit[1] * size_of::<i32>(),
            read: Box::new(move |window| self.decode(window, halvings)),
            mask: None,
            reduced: None,
        }
    }
}

pub fn open(file: Member) -> Result<Reader, Problem> {
    let mut boxes = Vec::new();
    if file.read(0, 4)? == CODESTREAM {
        boxes.push((*b"jp2c", file.clone()));
    } else if file.read(4, 4)? == b"jP  " {
        list_boxes(&file, &mut boxes)?;
    }
    let codestream = boxes.iter().find(|(kind, _)| kind == b"jp2c");
    let stream =
        Stream::read(file, &codestream.ok_or_else(|| Problem::damaged("it is not JPEG 2000"))?.1)?;
    let colour = stream.bands == 3 && stream.dtype == Dtype::U8;
    let bands = (stream.bands > 1).then_some(Bands { colour, alpha: None, interleaved: true });
    let metadata =
        Metadata { bands, georeferencing: georeferencing(&boxes), ..Metadata::default() };
    let mut reader = stream.clone().reader(metadata.clone(), 0);
    reader.reduced = Some(Box::new(move |factor| {
        let has_level = stream.start == [0; 2]
            && stream.decode(&Window::whole(&[0], (1, 1)), factor.ilog2()).is_ok();
        has_level.then(|| stream.clone().reader(metadata.clone(), factor.ilog2()))
    }));
    Ok(reader)
}
