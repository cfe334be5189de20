use ndarray::array;
use pellicle_raster::{Dtype, Samples, with_samples};

use crate::{DTYPES, assert_refused};

#[test]
fn floats_round_to_nearest() {
    let floats = Samples::from(array![[-0.4, 0.5, 1.5, 2.6, 255.4]]);
    assert_eq!(floats.convert(Dtype::U8).unwrap(), array![[0_u8, 0, 2, 3, 255]].into());
}

#[test]
fn wide_integers_stay_exact() {
    let signed = Samples::from(array![[i64::MAX - 1]]);
    assert_eq!(signed.convert(Dtype::U64).unwrap(), array![[(1_u64 << 63) - 2]].into());
}

#[test]
fn a_value_that_does_not_fit_is_named_with_the_range() {
    let convert = |value: f64, dtype| Samples::from(array![[value]]).convert(dtype);
    assert_refused(convert(255.5, Dtype::U8), "255.5 does not fit uint8 (0 to 255)");
    assert_refused(convert(f64::NAN, Dtype::I32), "NaN");
    assert_refused(convert(2_f64.powi(63), Dtype::I64), "int64");
    assert_refused(convert(1e39, Dtype::F32), "1e39");
    assert_refused(Samples::from(array![[-1_i8]]).convert(Dtype::U64), "-1");
    assert_eq!(convert(f64::INFINITY, Dtype::F32).unwrap(), array![[f32::INFINITY]].into());
}

#[test]
fn names_parse_back() {
    for dtype in DTYPES {
        assert_eq!(dtype.to_string().parse::<Dtype>().unwrap(), dtype);
        assert_eq!(format!("{dtype:?}").to_lowercase().parse::<Dtype>().unwrap(), dtype);
    }
    assert_refused("byte".parse::<Dtype>(), "use uint8");
}

#[test]
fn a_view_is_not_copied() {
    let image = array![[1_u16, 2]];
    let address = with_samples!(&Samples::from(image.view()), array => array.as_ptr().addr());
    assert_eq!(address, image.as_ptr().addr());
}
