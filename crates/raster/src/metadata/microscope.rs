//! What OME-XML says of the optics and of the stage.

use super::Metadata;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Microscope {
    /// For each channel.
    pub optics: Vec<Optics>,
    /// The attributes of these elements, ready to be written.
    pub objective: String,
    pub objective_settings: String,
    pub stage_label: String,
    /// For each page of the array: its position on the stage, and its times.
    pub planes: Vec<String>,
}

/// What is known of how a channel was imaged. Wavelengths are in nanometres.
#[doc(hidden)]
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Optics {
    pub aperture: Option<f64>,
    /// Of the immersion medium.
    pub index: Option<f64>,
    pub emission: Option<f64>,
    pub excitation: Option<f64>,
    /// OME's AcquisitionMode.
    pub mode: Option<String>,
}

impl Metadata {
    /// Those of one of so many channels. If the file has another number, only the objective is known.
    #[doc(hidden)]
    pub fn optics(&self, channel: usize, channels: usize) -> Optics {
        match &self.stack.microscope.optics[..] {
            all if all.len() == channels => all[channel].clone(),
            [Optics { aperture, index, .. }, ..] => {
                Optics { aperture: *aperture, index: *index, ..Optics::default() }
            }
            [] => Optics::default(),
        }
    }
}
