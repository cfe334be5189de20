//! The size of a pixel, a slice and a frame.

/// The distance between neighbouring samples along each axis.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Spacing {
    pub x: Option<Step>,
    pub y: Option<Step>,
    pub z: Option<Step>,
    pub time: Option<Step>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Step {
    pub size: f64,
    pub unit: Option<String>,
}

impl Step {
    /// `None` for a size that means nothing, such as the 0 that some writers put for unknown.
    pub fn new(size: f64, unit: Option<&str>) -> Option<Self> {
        size.is_normal().then(|| Self { size, unit: unit.map(str::to_owned) })
    }

    /// A picture's dots an inch, or a centimetre, give a size that no microscope has.
    pub fn nanometres(&self) -> Option<f64> {
        const COARSEST: f64 = 20e3;
        let unit = match self.length_unit()? {
            "pm" => 1e-3,
            "Å" => 0.1,
            "nm" => 1.0,
            "µm" => 1e3,
            "mm" => 1e6,
            "m" => 1e9,
            "cm" => return Some(1e7 * self.size).filter(|&size| size < COARSEST),
            _ => return None,
        };
        Some(unit * self.size.abs())
    }

    /// The unit's symbol as OME spells it, if it is one of length.
    pub fn length_unit(&self) -> Option<&'static str> {
        let unit = self.unit.as_deref()?.trim().to_lowercase().replace("metre", "meter");
        Some(match unit.strip_suffix('s').unwrap_or(&unit) {
            _ if unit == "ms" => return None,
            "pm" | "picometer" => "pm",
            "å" | "angstrom" => "Å",
            "nm" | "nanometer" => "nm",
            "µm" | "μm" | "um" | "\\u00b5m" | "micron" | "micrometer" => "µm",
            "mm" | "millimeter" => "mm",
            "cm" | "centimeter" => "cm",
            "m" | "meter" => "m",
            "km" | "kilometer" => "km",
            "in" | "inch" => "in",
            _ => return None,
        })
    }

    /// The unit's symbol as OME spells it, if it is one of time.
    pub fn time_unit(&self) -> Option<&'static str> {
        Some(match self.unit.as_deref()?.trim().to_lowercase().as_str() {
            "ns" => "ns",
            "µs" | "μs" | "us" | "usec" => "µs",
            "ms" | "msec" | "millisecond" | "milliseconds" => "ms",
            "s" | "sec" | "second" | "seconds" => "s",
            "min" | "minute" | "minutes" => "min",
            "h" | "hr" | "hour" | "hours" => "h",
            "d" | "day" | "days" => "d",
            _ => return None,
        })
    }
}
