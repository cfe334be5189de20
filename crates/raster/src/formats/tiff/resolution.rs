//! Pixel size as baseline TIFF has it: pixels per inch, per centimetre, or per no stated unit.

use num_rational::Ratio;
use tiff_reader::{Tag, TagValue};

use super::tag::{RESOLUTION_UNIT, X_RESOLUTION, Y_RESOLUTION};
use super::{Directory, numbers_tag, shorts_tag};
use crate::metadata::{Spacing, Step};

const NO_UNIT: u16 = 1;
const INCH: u16 = 2;
const CENTIMETRE: u16 = 3;

pub fn read(directory: &Directory) -> Spacing {
    let unit = match shorts_tag(directory, RESOLUTION_UNIT).as_deref() {
        None | Some([INCH]) => Some("inch"),
        Some([CENTIMETRE]) => Some("cm"),
        Some(_) => None,
    };
    let step = |code| Step::new(numbers_tag(directory, code)?.first()?.recip(), unit);
    Spacing { x: step(X_RESOLUTION), y: step(Y_RESOLUTION), ..Spacing::default() }
}

/// Whether these tags say all that there is to say.
pub fn suffices(spacing: &Spacing) -> bool {
    let has_other_unit =
        unit_code(spacing) == NO_UNIT && spacing.x.as_ref().is_some_and(|x| x.unit.is_some());
    !has_other_unit && spacing.z.is_none() && spacing.time.is_none()
}

pub fn tags(spacing: &Spacing) -> Vec<Tag> {
    let resolution = |code, step: &Option<Step>| {
        let ratio = Ratio::<u32>::approximate_float_unsigned(step.as_ref()?.size.recip())?;
        Some(Tag::new(code, TagValue::Rational(vec![ratio.into_raw().into()])))
    };
    match (resolution(X_RESOLUTION, &spacing.x), resolution(Y_RESOLUTION, &spacing.y)) {
        (Some(x), Some(y)) => {
            vec![x, y, Tag::new(RESOLUTION_UNIT, TagValue::Short(vec![unit_code(spacing)]))]
        }
        _ => Vec::new(),
    }
}

fn unit_code(spacing: &Spacing) -> u16 {
    match spacing.x.as_ref().and_then(|x| x.unit.as_deref()) {
        Some("inch") => INCH,
        Some("cm") => CENTIMETRE,
        _ => NO_UNIT,
    }
}
