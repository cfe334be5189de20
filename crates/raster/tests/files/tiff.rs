pub mod forge;
mod masks;
mod strips;

use std::io::Cursor;

use ndarray::{Array2, array};
use pellicle_raster::{Dtype, Raster};
use tiff_reader::constants::Compression;
use tiff_reader::{ColorMap, PhotometricInterpretation, Tag, TagValue, TiffFile};
use tiff_writer::{ImageBuilder, TiffWriter, WriteOptions};

use crate::{DTYPES, assert_refused, decode, encode, noise, round_trip};

const PIXEL_SCALE: u16 = 33550;
const TIE_POINTS: u16 = 33922;
const TRANSFORMATION: u16 = 34264;
const GDAL_METADATA: u16 = 42112;
const NODATA: u16 = 42113;

/// Pages of one block each. A page with no samples is sparse.
pub fn tiff(pages: Vec<(ImageBuilder, &[u8])>) -> Vec<u8> {
    let mut writer = TiffWriter::new(Cursor::new(Vec::new()), WriteOptions::auto()).unwrap();
    for (builder, samples) in pages {
        let handle = writer.add_image(builder).unwrap();
        match samples {
            [] => writer.write_block_sparse(&handle, 0).unwrap(),
            _ => writer.write_block(&handle, 0, samples).unwrap(),
        }
    }
    writer.finish().unwrap().into_inner()
}

pub fn described(description: &str) -> ImageBuilder {
    page().tag(text(270, description))
}

fn page() -> ImageBuilder {
    ImageBuilder::new(2, 1)
}

fn text(code: u16, value: &str) -> Tag {
    Tag::new(code, TagValue::Ascii(value.to_owned()))
}

fn read(pages: Vec<(ImageBuilder, &[u8])>) -> Raster<'static> {
    decode("a.tif", &tiff(pages)).unwrap()
}

fn written_tag(raster: &Raster, code: u16) -> Option<TagValue> {
    let file = TiffFile::from_bytes(encode("a.tif", raster).unwrap()).unwrap();
    file.ifds()[0].tag(code).map(|tag| tag.value.clone())
}

#[test]
fn every_type_round_trips_as_grey_stack_and_colour() {
    let colour = round_trip("a.png", &Raster::new(noise(&[3, 1, 1], Dtype::U8))).metadata;
    for dtype in DTYPES {
        for shape in [&[5, 7][..], &[1, 5, 7], &[3, 5, 7], &[2, 1, 4, 5, 7]] {
            let raster = Raster::new(noise(shape, dtype));
            assert_eq!(round_trip("a.tif", &raster), raster);
            let coloured = round_trip("a.tif", &raster.with_metadata(colour.clone()));
            assert_eq!(coloured.samples, noise(shape, dtype));
            assert_eq!(coloured.metadata.is_colour(), matches!(shape, [.., 3 | 4, _, _]));
        }
    }
}

#[test]
fn more_than_ten_thousand_pages_are_read() {
    let raster = Raster::new(noise(&[10_001, 1, 2], Dtype::U8));
    assert_eq!(round_trip("a.tif", &raster), raster);
}

#[test]
fn a_strip_taller_than_a_window_is_read_whole() {
    let image =
        Array2::from_shape_fn((3000, 3000), |(row, column)| (row / 13 + column / 700) as u8);
    for compression in [Compression::None, Compression::Deflate] {
        let builder = ImageBuilder::new(3000, 3000).strips(3000).compression(compression);
        assert!(read(vec![(builder, image.as_slice().unwrap())]).samples == image.clone().into());
    }
}

#[test]
fn overviews_are_skipped_and_other_sizes_refused() {
    let small = ImageBuilder::new(1, 1);
    let pyramid = read(vec![(page(), &[1, 2]), (small.clone().overview(), &[3])]);
    assert_eq!(pyramid.samples, array![[1_u8, 2]].into());
    assert_refused(
        decode("a.tif", &tiff(vec![(page(), &[1, 2]), (small, &[3])])),
        "different sizes",
    );
}

#[test]
fn a_sparse_block_reads_as_nodata() {
    let raster = read(vec![(page().sample_type::<i16>().tag(text(NODATA, "-9999.0")), &[])]);
    assert_eq!(raster.samples, array![[-9999_i16, -9999]].into());
    assert_eq!(raster.metadata.nodata(), Some(-9999.0));
}

#[test]
fn an_imagej_stack_with_one_directory_gives_every_plane() {
    let file = |images| {
        let mut writer = TiffWriter::new(Cursor::new(Vec::new()), WriteOptions::auto()).unwrap();
        let handle = writer.add_image(described(&format!("ImageJ=1\nimages={images}\n"))).unwrap();
        writer.write_block_raw_segmented(&handle, 0, &[], &[1, 2], &[3, 4]).unwrap();
        writer.finish().unwrap().into_inner()
    };
    assert_eq!(decode("a.tif", &file(2)).unwrap().samples, array![[[1_u8, 2]], [[3, 4]]].into());
    assert_refused(decode("a.tif", &file(3)), "shorter than its header");
    assert_refused(decode("a.tif", &file(3000)), "shorter than its header");
}

#[test]
fn ome_planes_go_where_the_xml_puts_them() {
    let xml = r#"<OME><Pixels DimensionOrder="XYZCT" SizeZ="2" SizeC="1" SizeT="1" PhysicalSizeZ="0.5">
        <TiffData IFD="1" FirstZ="0"/><TiffData IFD="0" FirstZ="1"/></Pixels></OME>"#;
    let raster = read(vec![(described(xml), &[1, 2]), (page(), &[3, 4])]);
    assert_eq!(raster.samples, array![[[3_u8, 4]], [[1, 2]]].into());
    assert_eq!(round_trip("a.tif", &raster), raster);
}

#[test]
fn a_description_of_some_other_file_is_ignored() {
    let raster = read(vec![(described(r#"{"shape": [5, 1, 2]}"#), &[1, 2])]);
    assert_eq!(raster.samples.shape(), [1, 2]);
}

#[test]
fn new_values_keep_band_names_and_lose_nodata_scale_and_palette() {
    let name = r#"<Item name="DESCRIPTION" sample="0" role="description">red</Item>"#;
    let items =
        format!(r#"<GDALMetadata>{name}<Item sample="0" role="scale">2</Item></GDALMetadata>"#);
    let palette = ColorMap::from_tag_values(&[7; 768]).unwrap();
    let builder = page().photometric(PhotometricInterpretation::Palette).color_map(palette);
    let raster =
        read(vec![(builder.tag(text(GDAL_METADATA, &items)).tag(text(NODATA, "nan")), &[1, 2])]);
    assert_eq!(round_trip("a.tif", &raster), raster);

    let fresh = raster.clone().with_metadata(raster.metadata.for_new_values());
    let kept = format!("<GDALMetadata>{name}</GDALMetadata>");
    assert_eq!(written_tag(&fresh, GDAL_METADATA), Some(TagValue::Ascii(kept)));
    assert_eq!(written_tag(&fresh, NODATA), None);
    assert_eq!(written_tag(&fresh, tiff_reader::constants::TAG_COLOR_MAP), None);
}

#[test]
fn the_origin_moves_in_each_form_of_georeferencing() {
    let moved = |builder: ImageBuilder, code, numbers: &[f64]| {
        let raster =
            read(vec![(builder.tag(Tag::new(code, TagValue::Double(numbers.to_vec()))), &[1, 2])]);
        let metadata = raster.metadata.with_origin_at(-2, 3);
        written_tag(&raster.with_metadata(metadata), code).unwrap().as_f64_vec().unwrap()
    };
    let grid = page().tag(Tag::new(PIXEL_SCALE, TagValue::Double(vec![10., 20., 0.])));
    let point = [0., 0., 0., 500., 900., 0.];
    assert_eq!(moved(grid, TIE_POINTS, &point), [0., 0., 0., 530., 940., 0.]);
    assert_eq!(moved(page(), TIE_POINTS, &point), [-3., 2., 0., 500., 900., 0.]);
    let matrix = [[10., 1., 0., 500.], [2., -20., 0., 900.], [0.; 4], [0., 0., 0., 1.]];
    let matrix = moved(page(), TRANSFORMATION, matrix.as_flattened());
    assert_eq!((matrix[3], matrix[7]), (528., 946.));
}

#[test]
fn snaps_bands_have_their_names() {
    let band = |name: &str, is_virtual: bool| {
        format!(
            "<Spectral_Band_Info><BAND_NAME>{name}</BAND_NAME><VIRTUAL_BAND>{is_virtual}</VIRTUAL_BAND></Spectral_Band_Info>"
        )
    };
    let bands = [band("i_VV", false), band("Phase_VV", true), band("q_VV", false)].concat();
    let xml = format!(
        "<Dimap_Document><Image_Interpretation>{bands}</Image_Interpretation></Dimap_Document>"
    );
    let page = forge::Page::new(1, 1, &[3, 4]).set(277, &[2]).text(65000, xml);
    let metadata = forge::open(&[page]).unwrap().metadata;
    assert_eq!(
        [0, 1].map(|band| metadata.item("DESCRIPTION", Some(band))),
        [Some("i_VV"), Some("q_VV")]
    );
}
