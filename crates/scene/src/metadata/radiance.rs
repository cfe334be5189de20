//! From radiance to what a band measures.

use std::f64::consts::PI;

use pellicle_runtime::{Message, message};
use pellicle_spectral::SignalKind;
use toml::value::Datetime;

use super::Calibration;
use crate::sensor::SensorBand;

/// For a radiance of `gain count + bias`, with the sun at a `distance` in astronomical units.
pub(super) fn calibration(
    [gain, bias]: [f64; 2],
    band: &SensorBand,
    distance: impl FnOnce() -> Result<f64, Message>,
    fill: Option<f64>,
) -> Result<Calibration, Message> {
    if band.is_thermal() {
        let constants = band.k1.zip(band.k2).ok_or(message!(
            "its K1 and K2 are not known: give a ",
            [sensor],
            " that has them"
        ))?;
        return Ok(Calibration::new(gain, bias, SignalKind::Planck(constants.into()), fill));
    }
    let e0 =
        band.e0.ok_or(message!("its E0 is not known: give a ", [sensor], " that has its e0"))?;
    let factor = PI * distance()?.powi(2) / e0;
    Ok(Calibration::new(factor * gain, factor * bias, SignalKind::Sunlit, fill))
}

/// The distance of the sun on a date such as 1988-08-14.
pub(super) fn distance_on(date: &str) -> Result<f64, String> {
    const DAYS_BEFORE: [u16; 12] = [0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334];
    let parsed = date.trim().parse::<Datetime>().ok().and_then(|moment| moment.date);
    let date = parsed.ok_or_else(|| format!("{date:?} is not a date: write it as 1988-08-14"))?;
    let is_leap = date.year % 4 == 0 && (date.year % 100 != 0 || date.year % 400 == 0);
    let day = DAYS_BEFORE[usize::from(date.month - 1)]
        + u16::from(date.day)
        + u16::from(is_leap && date.month > 2);
    Ok(1.0 - 0.01672 * (0.9856 * (f64::from(day) - 4.0)).to_radians().cos())
}
