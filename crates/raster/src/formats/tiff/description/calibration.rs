//! ImageJ's keys for units and spacing, which users of tifffile put in its JSON too.

use serde_json::Value;

use crate::metadata::{Spacing, Step};

/// ImageJ's unit for an axis that has no calibration.
pub const NO_UNIT: &str = "pixel";

/// Adds to the pixel size that the resolution tags gave.
pub fn read(spacing: &mut Spacing, lookup: impl Fn(&str) -> Option<String>) {
    let unit_for = |key| lookup(key).or_else(|| lookup("unit"));
    for (step, key) in [(&mut spacing.x, "unit"), (&mut spacing.y, "yunit")] {
        if let Some(unit) = unit_for(key) {
            let size = match step {
                // Micro-Manager gives pixels a centimetre, and ImageJ converts them for this unit alone.
                Some(Step { size, unit: Some(own) }) if own == "cm" && unit == "um" => *size * 1e4,
                Some(step) => step.size,
                None => 1.0,
            };
            *step = Step::new(size, Some(&unit));
        }
    }
    let step = |key, unit: Option<String>| {
        Step::new(lookup(key)?.parse::<f64>().ok()?.abs(), unit.as_deref())
    };
    spacing.z = step("spacing", unit_for("zunit"));
    spacing.time = step("finterval", lookup("tunit"));
}

pub fn entries(spacing: &Spacing) -> Vec<(&'static str, Value)> {
    // ImageJ does not read this tag as UTF-8, and shows "um" as "µm".
    let unit =
        |step: &Option<Step>| Some(Value::from(step.as_ref()?.unit.as_ref()?.replace('µ', "u")));
    let own_unit = |step| unit(step).filter(|own| Some(own) != unit(&spacing.x).as_ref());
    let size = |step: &Option<Step>| Some(Value::from(step.as_ref()?.size));
    let entries = [
        ("unit", unit(&spacing.x)),
        ("yunit", own_unit(&spacing.y)),
        ("zunit", own_unit(&spacing.z)),
        ("spacing", size(&spacing.z)),
        ("tunit", unit(&spacing.time)),
        ("finterval", size(&spacing.time)),
    ];
    entries.into_iter().filter_map(|(key, value)| Some((key, value?))).collect()
}

/// A string without its quotes, or a number.
pub fn plain_text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}
