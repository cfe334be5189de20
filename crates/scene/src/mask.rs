//! Which pixels a mask or a product's quality band hides.

/// A plane of one of the scene's files.
#[derive(Clone, Copy)]
pub(crate) struct Mask {
    pub file: usize,
    pub plane: usize,
    pub flags: Flags,
}

/// What its values mean.
#[derive(Clone, Copy)]
pub(crate) enum Flags {
    /// 0 hides.
    Valid,
    /// `QA_PIXEL` of Landsat's Collection 2.
    QaPixel,
    /// `BQA` of Landsat's Collection 1.
    Bqa,
    /// Sentinel-2's `SCL`.
    SceneClasses,
}

impl Flags {
    /// Those of a band of this name, which may be that of its file.
    pub fn named(name: &str) -> Option<Self> {
        let name = name.to_uppercase();
        let is_classes =
            name.split(|letter: char| !letter.is_ascii_alphanumeric()).any(|word| word == "SCL");
        is_classes
            .then_some(Self::SceneClasses)
            .or(name.contains("QA_PIXEL").then_some(Self::QaPixel))
    }

    pub fn hides(self, value: f32) -> bool {
        let bits = value as u32;
        value.is_nan()
            || match self {
                Self::Valid => value == 0.0,
                // Fill, dilated cloud, cirrus, cloud and cloud shadow.
                Self::QaPixel => bits & 0b1_1111 != 0,
                // Fill, cloud, and a high confidence of cloud shadow or of cirrus.
                Self::Bqa => bits & 0b1_0001 != 0 || (bits >> 7) & 3 == 3 || (bits >> 11) & 3 == 3,
                // No data, defective, cloud shadow, cloud of medium or high probability, and thin cirrus.
                Self::SceneClasses => matches!(bits, 0 | 1 | 3 | 8..=10),
            }
    }
}
