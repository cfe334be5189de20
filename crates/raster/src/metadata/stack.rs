//! The axes of a stack, and the size of its voxels.

use super::{Metadata, Microscope, Spacing, Step};

/// The axes that come before the bands.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Stack {
    /// A letter an axis, such as `TZC` for time, depth and channel; empty if they have no names.
    pub axes: String,
    /// Its pages are several images, or a part of one, or not those that its description counts.
    pub is_ambiguous: bool,
    /// It must be written as an OME-TIFF, as the output's name says.
    pub is_ome: bool,
    /// It came from an OME-TIFF, and so goes back to one if that can hold it.
    pub prefers_ome: bool,
    /// How ImageJ shows the channels: `composite`, `color` or `grayscale`.
    pub mode: Option<&'static str>,
    /// ImageJ's lookup table for each channel.
    pub luts: Vec<Vec<u8>>,
    /// For each channel, the attributes that name it in OME-XML, ready to be written.
    pub channels: Vec<String>,
    pub microscope: Microscope,
}

impl Metadata {
    /// A letter for each axis before the rows of an array of `count` axes, if the file named them:
    /// `T` for time, `Z` for depth, `C` for channel and `S` for the bands of a pixel. Otherwise `?`.
    #[doc(hidden)]
    pub fn axes(&self, count: usize) -> Vec<char> {
        let bands = self.bands.filter(|_| count > 2).map(|_| 'S');
        let pages = count.saturating_sub(2 + bands.iter().len());
        let named = Some(&self.stack.axes).filter(|axes| axes.len() == pages);
        named.map_or("?".repeat(pages), String::clone).chars().chain(bands).collect()
    }

    /// Whether an array of `count` axes is pages that its file does not describe as one image.
    #[doc(hidden)]
    pub fn has_several_series(&self, count: usize) -> bool {
        self.stack.is_ambiguous && self.axes(count).iter().any(|axis| !"TZCS".contains(*axis))
    }

    /// The voxel size along z, y and x, in nanometres, where the file has a microscope's unit of length.
    #[doc(hidden)]
    pub fn voxel(&self) -> [Option<f64>; 3] {
        let Spacing { z, y, x, .. } = &self.spacing;
        [z, y, x].map(|step| step.as_ref()?.nanometres())
    }

    /// Metadata for a z-stack or a plane, with voxels of this many nanometres along z, y and x.
    #[doc(hidden)]
    pub fn of_volume(voxel: [f64; 3], is_stack: bool) -> Self {
        let [z, y, x] = voxel.map(|size| Step::new(size / 1e3, Some("µm")));
        let stack = Stack { axes: if is_stack { "Z" } else { "" }.into(), ..Stack::default() };
        Self {
            stack,
            spacing: Spacing { x, y, z: z.filter(|_| is_stack), time: None },
            ..Self::default()
        }
    }

    /// Sets the letters of the axes before the bands and the rows.
    #[doc(hidden)]
    #[must_use]
    pub fn with_axes(mut self, letters: &str) -> Self {
        self.stack.axes = letters.into();
        self
    }

    /// Sets the voxel size, in nanometres along z, y and x. A size of 0 leaves that axis unchanged.
    #[doc(hidden)]
    #[must_use]
    pub fn with_voxel(mut self, voxel: [f64; 3]) -> Self {
        let Spacing { z, y, x, .. } = &mut self.spacing;
        for (step, size) in [z, y, x].into_iter().zip(voxel).filter(|&(_, size)| size > 0.0) {
            *step = Step::new(size / 1e3, Some("µm"));
        }
        self
    }
}
