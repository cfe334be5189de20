//! GDAL's masks, and alpha.

use super::forge::{Page, flat_values, forge, open, values_of};
use crate::assert_refused;

const FLAGS: &str = r#"<GDALMetadata><Item name="INTERNAL_MASK_FLAGS_1">2</Item></GDALMetadata>"#;

fn mask(width: u32, bits: u8) -> Page {
    Page::new(width, 1, &[bits]).set(254, &[4]).set(258, &[1]).set(262, &[4])
}

fn two_bands() -> Page {
    Page::new(2, 1, &[1, 2, 3, 4]).set(277, &[2])
}

#[test]
fn an_internal_mask_applies_to_every_band_of_its_own_page() {
    let overview = Page::new(1, 1, &[9]).set(254, &[1]);
    let pages = [two_bands(), overview, mask(1, 0).set(254, &[5]), mask(2, 0x40)];
    assert_eq!(flat_values(&pages), [-1.0, 3.0, -1.0, 4.0]);
    let pages = [Page::of(1), mask(2, 0x80), Page::of(2), Page::of(3), mask(2, 0x40)];
    assert_eq!(flat_values(&pages), [1.0, -1.0, 2.0, 2.0, -1.0, 3.0]);
}

#[test]
fn a_mask_may_lie_beside_the_file() {
    let missing = |image: &[Page], mask: Vec<u8>| {
        let values = values_of(&[("a.tif", forge(image)), ("a.tif.msk", mask)])?;
        Ok(values.iter().map(|value| value.is_nan()).collect::<Vec<_>>())
    };
    let file = |page: Page| forge(&[page.text(42112, FLAGS)]);
    let one = file(Page::new(2, 1, &[255, 0]));
    assert_eq!(missing(&[two_bands()], one.clone()).unwrap(), [false, true, false, true]);
    let each = file(Page::new(2, 1, &[255, 0, 0, 1]).set(277, &[2]));
    assert_eq!(missing(&[two_bands()], each).unwrap(), [false, true, true, false]);
    assert_eq!(missing(&[Page::of(1), mask(2, 0x40)], one).unwrap(), [true, false]);
    assert_eq!(missing(&[Page::of(1)], vec![0; 2]).unwrap(), [false; 2]);
    assert_refused(missing(&[Page::of(1)], file(Page::new(1, 1, &[0]))), "a.tif.msk");
}

#[test]
fn the_last_band_is_alpha_only_if_the_file_says_so() {
    let has_alpha = |bands: u32, photometric, extra: &[u32]| {
        let page =
            Page::new(1, 1, &vec![1; bands as usize]).set(277, &[bands]).set(262, &[photometric]);
        open(&[page.set(338, extra)]).unwrap().metadata.has_alpha()
    };
    assert!(has_alpha(4, 2, &[2]) && has_alpha(4, 2, &[1]) && has_alpha(4, 1, &[0, 0, 2]));
    assert!(has_alpha(2, 1, &[999]));
    assert!(!has_alpha(4, 2, &[]) && !has_alpha(4, 2, &[0]) && !has_alpha(4, 1, &[2]));
}
