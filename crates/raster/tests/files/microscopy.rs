//! TIFFs as microscopes' software writes them.

use pellicle_raster::{Dtype, Metadata, Raster};

use crate::tiff::forge::{Page, flat_values, forge, longs, open, run_of};
use crate::{assert_refused, decode, encode, noise, round_trip};

/// The axes and their lengths, such as `Z3 C2`, after a `!` if they are not known to be one stack.
fn axes(Raster { samples, metadata, .. }: &Raster) -> String {
    let shape = samples.shape();
    let named = metadata.axes(shape.len()).into_iter().zip(shape);
    let named: Vec<_> = named.map(|(axis, length)| format!("{axis}{length}")).collect();
    let mark = if metadata.has_several_series(shape.len()) { "!" } else { "" };
    format!("{mark}{}", named.join(" "))
}

fn described(text: impl AsRef<[u8]>, pages: u8) -> Raster<'static> {
    open(&run_of(Page::of(0).described(text), pages)).unwrap()
}

fn image(sizes: [usize; 3], inside: &str) -> String {
    let [c, z, t] = sizes;
    format!(
        r#"<Image><Pixels DimensionOrder="XYCZT" SizeX="2" SizeY="1" SizeC="{c}" SizeZ="{z}" SizeT="{t}"
        PhysicalSizeZ="0.5">{inside}</Pixels></Image>"#
    )
}

fn ome(images: &str) -> String {
    format!(r#"<?xml version="1.0"?><OME UUID="urn:own">{images}</OME>"#)
}

/// One plane of some file.
fn plane(page: usize, channel: usize, slice: usize, uuid: &str, name: &str) -> String {
    format!(
        r#"<TiffData IFD="{page}" FirstC="{channel}" FirstZ="{slice}"><UUID FileName="{name}">{uuid}</UUID></TiffData>"#
    )
}

/// Bytes after the first page's that no directory mentions.
fn with_hidden(page: Page, planes: &[u8]) -> Page {
    page.strips(1, vec![[&[0, 0], planes].concat()]).counts(&[2])
}

#[test]
fn a_second_description_is_read_too() {
    let both = |first: &str, second: &str| {
        axes(&open(&run_of(Page::of(0).described(first).described(second), 6)).unwrap())
    };
    let imagej = "ImageJ=1.53\r\nchannels=3\r\nslices=2\r\n";
    assert_eq!(both(&ome(&image([2, 3, 1], "<TiffData/>")), imagej), "Z3 C2");
    assert_eq!(both(&ome("<BinaryOnly/>"), imagej), "Z2 C3");
    let shaped = r#"{"shape": [2, 3, 1, 2], "axes": "TZYX", "gain": NaN}"#;
    assert_eq!(both("pair 3", shaped), "T2 Z3");
    assert_eq!(both("ImageJ=1\nimages=8\nchannels=8", shaped), "T2 Z3");
    assert_eq!(both(&ome(&image([2, 9, 1], "")), shaped), "T2 Z3");
    assert_eq!(both("{", "shape=(3, 2, 1, 2)"), "?3 ?2");
}

#[test]
fn tags_that_are_not_needed_may_be_broken() {
    let far = longs(&[1 << 30]);
    let page = Page::of(7)
        .entry(65000, 99, 1 << 20, &far)
        .entry(305, 2, 50, &far)
        .entry(270, 2, 50, &far)
        .entry(282, 5, 1, &far)
        .entry(34665, 4, u32::MAX, &far)
        .entry(256, 4, 1, &longs(&[900]))
        .entry(296, 3, 0, &[])
        .entry(277, 8, 1, &[1])
        .set(258, &[8, 8, 8])
        .set(262, &[3]);
    assert_eq!(flat_values(&[page]), [7.0; 2]);
    assert_refused(open(&[Page::of(7).entry(42113, 2, 50, &far)]), "shorter than its header");
    assert_refused(open(&[Page::of(7).entry(339, 99, 1, &[2])]), "tag 339");
}

#[test]
fn a_chain_may_end_in_a_loop_or_in_zeros_but_not_outside_the_file() {
    let linked = |pages: &[Page], link: fn(&[u8]) -> u32, tail: usize| {
        let mut file = forge(pages);
        let (link, at) = (link(&file), file.len() - 4);
        file[at..].copy_from_slice(&link.to_le_bytes());
        decode("a.tif", &[file, vec![0; tail]].concat()).map(|raster| axes(&raster))
    };
    let plain = run_of(Page::of(0), 2);
    assert_eq!(linked(&plain, |file| file[4].into(), 0).unwrap(), "?2");
    assert_eq!(linked(&plain, |file| file.len() as u32, 40).unwrap(), "?2");
    assert_refused(linked(&plain, |file| file.len() as u32, 0), "shorter than its header");
    let scanimage = run_of(Page::of(0).text(305, "SI.hChannels.channelSave = 1"), 2);
    assert_eq!(linked(&scanimage, |file| file.len() as u32, 0).unwrap(), "T2");
    let imagej = [with_hidden(Page::of(0), &[1, 1, 2, 2]).described("ImageJ=1\nimages=3")];
    assert_eq!(linked(&imagej, |_| 9000, 0).unwrap(), "Z3");
    let cut = run_of(Page::of(0).described("ImageJ=1\nimages=3"), 2);
    assert_refused(linked(&cut, |_| 9000, 0), "shorter than its header");
}

#[test]
fn text_is_utf8_latin1_or_escaped() {
    for unit in ["µm".as_bytes(), b"\xb5m", b"\\u00B5m", b"micron", "μm".as_bytes()] {
        let raster = described([b"ImageJ=1\nslices=2\nspacing=0.25\nunit=", unit].concat(), 2);
        assert_eq!(raster.metadata.voxel(), [Some(250.0), Some(1e3), Some(1e3)]);
    }
    let xml = ome(&image([1, 2, 1], "<Channel Name=\"?\x01\"/>"));
    let latin1: Vec<_> =
        xml.replace("Name=\"?", "Name=\"é").chars().map(|letter| letter as u8).collect();
    assert_eq!(axes(&described([b"\xef\xbb\xbf\n", &latin1[..], b"\0junk"].concat(), 2)), "Z2");
}

#[test]
fn imagej_leaves_out_its_defaults() {
    let depth =
        |text: &str| described(format!("ImageJ=1\nimages=2\n{text}"), 2).metadata.voxel()[0];
    assert_eq!(depth("slices=2\nunit=micron"), Some(1e3));
    assert_eq!(depth("unit=micron\nzunit=nm"), Some(1.0));
    assert_eq!(depth("unit=nm\nspacing=-200"), Some(200.0));
    assert_eq!(depth("frames=2\nunit=micron"), None);
    assert_eq!(depth("slices=2"), None);

    let timed = described("ImageJ=1\nframes=2\nfinterval=2.5\nunit=\\u00C5", 2);
    let file = encode("a.ome.tif", &timed).unwrap();
    let xml = String::from_utf8_lossy(&file);
    assert!(xml.contains(r#"TimeIncrement="2.5" TimeIncrementUnit="s""#), "{xml}");
    assert_eq!(round_trip("a.tif", &timed).metadata.voxel()[2], Some(0.1));
}

#[test]
fn an_unknown_spacing_stays_unknown_when_it_is_written() {
    let metadata = Metadata::default().with_axes("Z").with_voxel([0.0, 100.0, 100.0]);
    let raster = Raster::new(noise(&[2, 3, 4], Dtype::U16)).with_metadata(metadata);
    assert_eq!(round_trip("a.tif", &raster).metadata.voxel(), [None, Some(100.0), Some(100.0)]);
}

#[test]
fn micro_managers_order_and_centimetres_are_understood() {
    let page = Page::of(0).entry(282, 5, 1, &longs(&[40_000, 1])).set(296, &[3]);
    let page = page.described("ImageJ=1\nchannels=2\nslices=3\norder=zct\nunit=um");
    let raster = open(&run_of(page, 6)).unwrap();
    assert_eq!(axes(&raster), "C2 Z3");
    assert!((raster.metadata.voxel()[2].unwrap() - 250.0).abs() < 1e-9);
}

#[test]
fn imagejs_calibration_gives_the_values_of_every_plane() {
    let wide = |value: u16| Page::new(1, 1, &value.to_le_bytes()).set(258, &[16]);
    let signed = "ImageJ=1\nimages=2\ncf=0\nc0=-32768.0\nc1=1.0\nvunit=Gray Value\n";
    let pages = [wide(32763).described(signed), wide(32868)];
    assert_eq!(flat_values(&pages), [-5.0, 100.0]);
    let again = round_trip("a.tif", &open(&pages).unwrap());
    assert_eq!(again.metadata.scaling(1), Some([1.0, -32768.0]));
    assert_eq!(
        flat_values(&[wide(5).set(339, &[2]).described(signed.replace("images=2", ""))]),
        [5.0]
    );

    let page = |text: &str| [Page::new(2, 1, &[2, 51]).described(format!("ImageJ=1\n{text}"))];
    assert_eq!(flat_values(&page("cf=1\nc0=1\nc1=2\nc2=3")), [17.0, 7906.0]);
    assert_eq!(flat_values(&page("cf=5\nc0=0.5\nc1=2")), [2.0, 1300.5]);
    assert_eq!(flat_values(&page("cf=0\nc0=-10\nc1=2\nzeroclip=true")), [0.0, 92.0]);
    assert_eq!(flat_values(&page("cf=20\nvunit=Gray Value")), [2.0, 51.0]);
    assert!((flat_values(&page("cf=21"))[1] - 5_f64.log10()).abs() < 1e-6);
    assert_refused(open(&page("cf=7\nc0=1\nc1=2")), "function 7");
}

#[test]
fn a_description_that_disagrees_never_hides_a_page() {
    for (text, pages, expected) in [
        ("ImageJ=1\nimages=9\nslices=9", 1, ""),
        ("ImageJ=1\nimages=9\nslices=9", 4, "?4"),
        ("ImageJ=1\nunit=nm", 4, "?4"),
        ("ImageJ=1\nimages=2\nslices=2", 4, "!?4"),
        ("ImageJ=1\nimages=8\nchannels=2\nslices=4", 4, "!?4"),
        ("ImageJ=1\nimages=4\nchannels=2\nslices=4", 4, "!?4"),
        (r#"{"shape": [2, 1, 2]}"#, 4, "!?4"),
        (r#"{"shape": [1, 2]}"#, 4, "?4"),
        (r#"{"shape": [4, 7, 7]}"#, 4, "?4"),
        (&ome(&image([1, 2, 1], "")), 4, "!?4"),
        ("<OME><Image", 4, "!?4"),
    ] {
        assert_eq!(axes(&described(text, pages)), expected, "{text}");
    }
}

#[test]
fn a_truncated_series_gives_every_plane_or_is_refused() {
    let truncated = r#"{"shape": [3, 1, 2], "truncated": true}"#;
    let first = |planes: &[u8]| with_hidden(Page::of(0), planes).described(truncated);
    assert_eq!(flat_values(&[first(&[1, 1, 2, 2])]), [0.0, 0.0, 1.0, 1.0, 2.0, 2.0]);
    assert_refused(open(&[first(&[1, 1])]), "shorter than its header");
    let single = Page::of(9).described(r#"{"shape": [1, 2]}"#);
    assert_refused(open(&[first(&[1, 1, 2, 2]), single.clone()]), "several series");
    assert_refused(open(&[single, first(&[1, 1, 2, 2])]), "several series");
}

#[test]
fn one_file_of_an_ome_set_has_the_axes_of_its_own_planes() {
    let file = |channel, uuid, name| [0, 1].map(|z| plane(1 - z, channel, z, uuid, name)).concat();
    let channels = r#"<Channel Name="DAPI"/><Channel Name="GFP"/>"#;
    for (uuid, name) in [("urn:own", "old.tif"), ("urn:lost", "a.tif")] {
        let planes = format!("{channels}{}{}", file(0, "urn:b", "b.tif"), file(1, uuid, name));
        let raster = described(ome(&image([2, 2, 1], &planes)), 2);
        assert_eq!(axes(&raster), "Z2");
        assert_eq!(raster.samples, ndarray::array![[[1_u8, 1]], [[0, 0]]].into());
        let written = encode("a.tif", &raster).unwrap();
        assert!(String::from_utf8_lossy(&written).contains("GFP"));
    }
    let positions = [("urn:b", "b.tif"), ("urn:c", "c.tif")]
        .map(|(uuid, name)| image([1, 2, 1], &file(0, uuid, name)));
    assert_eq!(axes(&described(ome(&positions.concat()), 2)), "Z2");
    let slab = file(0, "urn:own", "a.tif") + &plane(0, 0, 2, "urn:b", "b.tif");
    assert_eq!(axes(&described(ome(&image([1, 3, 1], &slab)), 2)), "!?2");
    let series =
        [0, 2].map(|page| image([1, 2, 1], &format!(r#"<TiffData IFD="{page}" PlaneCount="2"/>"#)));
    assert_eq!(axes(&described(ome(&series.concat()), 4)), "!?4");
}

#[test]
fn a_metamorph_stack_has_one_directory() {
    let stack = |distance: u32, planes: &[u8]| {
        let table: Vec<_> = (0..3).flat_map(|time| [distance, 10, 0, time, 0, 0]).collect();
        // The calibration lies at offset 14, after the samples.
        let tail = [planes, &longs(&[1, 8, 3]), b"um\0"].concat();
        let page = with_hidden(Page::of(0), if planes.len() == 4 { &tail } else { planes });
        let settings = longs(&[3, 1, 4, 14, 5, 14, 6, 22]);
        [page.entry(33629, 5, 3, &longs(&table)).entry(33628, 4, 4, &settings)]
    };
    let planes = [1, 1, 2, 2];
    assert_eq!(flat_values(&stack(3, &planes)), [0.0, 0.0, 1.0, 1.0, 2.0, 2.0]);
    let raster = open(&stack(3, &planes)).unwrap();
    assert_eq!(axes(&raster), "Z3");
    assert_eq!(raster.metadata.voxel(), [Some(300.0), Some(125.0), Some(125.0)]);
    assert_eq!(axes(&open(&stack(0, &planes)).unwrap()), "T3");
    assert_refused(open(&stack(3, &[1, 1])), "shorter than its header");
    assert_refused(open(&stack(3, &planes).map(|page| page.set(259, &[5]))), "MetaMorph");
}

#[test]
fn an_lsm_file_has_axes_and_thumbnails() {
    let mut info = longs(&[0x0400_494c, 120, 2, 1, 2, 2, 3, 0, 0, 0]);
    info.extend([1e-7_f64, 1e-7, 5e-7, 0.0, 0.0, 0.0].map(f64::to_le_bytes).concat());
    info.extend([6].into_iter().chain([0; 31]));
    // PackBits, with the byte counts from before compression.
    let plane = |value: u8| {
        let page = Page::of(0).set(277, &[2]).set(284, &[2]).set(262, &[2]).set(259, &[32773]);
        page.strips(1, vec![vec![1, value, value]; 2]).counts(&[2, 2])
    };
    let thumbnail = Page::new(2, 1, &[9; 4]).set(277, &[2]).set(254, &[1]);
    let mut pages: Vec<_> = (0..6).flat_map(|value| [plane(value), thumbnail.clone()]).collect();
    pages[0] = plane(0).entry(34412, 1, 120, &info);
    let raster = open(&pages).unwrap();
    assert_eq!(axes(&raster), "T3 Z2 S2");
    assert_eq!(raster.metadata.voxel().map(|size| size.unwrap().round()), [500.0, 100.0, 100.0]);
    assert_eq!(flat_values(&pages)[20..], [5.0; 4]);
}

#[test]
fn a_fluoview_header_names_the_axes() {
    let mut header = vec![0; 284];
    for (name, length, step) in [("X", 2, 0.1), ("Y", 1, 0.1), ("Z", 3, 0.5), ("Ch", 2, 1.0_f64)] {
        header.extend(format!("{name:\0<16}").bytes().chain(longs(&[length, 0, 0])));
        header.extend(step.to_le_bytes().into_iter().chain(format!("{:\0<64}", "um").bytes()));
    }
    header.resize(1284, 0);
    let raster = open(&run_of(Page::of(0).entry(34361, 1, 1284, &header), 6)).unwrap();
    assert_eq!(axes(&raster), "C2 Z3");
    assert_eq!(raster.metadata.voxel(), [Some(500.0), Some(100.0), Some(100.0)]);
}

#[test]
fn scanimages_channels_are_not_slices() {
    let read = |settings: &str| {
        let text = format!("SI.hChannels.channelSave = [1;3]\n{}", settings.replace("h", "SI.h"));
        axes(&open(&run_of(Page::of(0).text(305, text), 12)).unwrap())
    };
    assert_eq!(read("hStackManager.framesPerSlice = Inf"), "T6 C2");
    assert_eq!(read("hStackManager.framesPerSlice = 2"), "Z3 T2 C2");
    assert_eq!(read("hStackManager.enable = false\nhStackManager.numSlices = 3"), "T6 C2");
    let volumes = "hStackManager.numSlices = 3\nhFastZ.enable = true";
    assert_eq!(read(volumes), "T2 Z3 C2");
    assert_eq!(read(&format!("{volumes}\nhFastZ.numDiscardFlybackFrames = 1")), "!?12");
    let old = "state.acq.numberOfZSlices=3\rstate.acq.numberOfChannelsSave=2\r";
    assert_eq!(axes(&described(old, 6)), "Z3 C2");
}

#[test]
fn previews_are_skipped_but_no_full_size_page_is() {
    let small = Page::new(1, 1, &[9]);
    let pages = [
        small.clone().set(254, &[1]),
        Page::of(1),
        small.set(255, &[2]),
        Page::of(2).set(254, &[1]),
    ];
    assert_eq!(flat_values(&pages), [1.0, 1.0, 2.0, 2.0]);
}

#[test]
fn a_name_that_ends_in_ome_gives_ome() {
    let written = |shape: &[usize], letters: &str, dtype| {
        let raster =
            Raster::new(noise(shape, dtype)).with_metadata(Metadata::default().with_axes(letters));
        let file = encode("a.OME.tiff", &raster)?;
        assert!(String::from_utf8_lossy(&file).contains("</OME>"));
        decode("a.tif", &file).map(|raster| axes(&raster))
    };
    for (shape, letters, expected) in [
        (&[5, 7][..], "", ""),
        (&[3, 5, 7], "", "Z3"),
        (&[2, 1, 3, 5, 7], "", "T2 Z3"),
        (&[2, 3, 4, 5, 7], "", "T2 Z3 C4"),
        (&[2, 3, 4, 5, 7], "CQZ", "C2 T3 Z4"),
    ] {
        assert_eq!(written(shape, letters, Dtype::F32).unwrap(), expected);
    }
    assert_refused(written(&[5, 7], "", Dtype::I64), "int64 samples in OME-TIFF");
    assert_refused(written(&[2, 2, 2, 2, 5, 7], "", Dtype::U8), "more axes");
}

#[test]
fn the_fourth_plane_of_an_array_is_not_alpha() {
    let planes =
        Page::of(0).set(258, &[8; 4]).set(262, &[2]).set(277, &[4]).set(284, &[2]).set(338, &[2]);
    let planes = planes.strips(1, vec![vec![7, 7], vec![7, 7], vec![7, 7], vec![0, 7]]);
    assert!(open(std::slice::from_ref(&planes)).unwrap().metadata.has_alpha());
    let array = open(&[planes.described(r#"{"shape": [4, 1, 2]}"#)]).unwrap();
    assert!(!array.metadata.has_alpha());
}

#[test]
fn a_page_after_a_stack_of_one_directory_does_not_hide_its_planes() {
    let stack = with_hidden(
        Page::of(0).described("ImageJ=1.53\nimages=4\nslices=4\n"),
        &[1, 1, 2, 2, 3, 3],
    );
    assert_refused(open(&[stack, Page::of(9)]), "pages after an ImageJ stack");
}
