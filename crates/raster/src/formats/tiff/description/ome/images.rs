//! The images that the XML lists, whichever files hold their planes.

use roxmltree::Node;

use super::read::{
    OwnFile, axes_of, child, extent, file_of, number, read_channels, runs, spacing, trimmed,
};
use crate::error::Problem;
use crate::formats::gdal::with_xml;
use crate::formats::tiff::description::Description;
use crate::layout;

/// The most planes of an image.
const MAX_PLANES: usize = 1 << 22;

/// The XML, and the name of the file that has it.
pub struct Xml {
    pub text: String,
    pub file_name: String,
    /// Whether that file holds nothing else.
    pub is_companion: bool,
}

pub struct Image {
    /// The width and the height.
    pub size: [usize; 2],
    pub planes: usize,
    pub runs: Vec<Run>,
}

/// Some pages of one file that are consecutive planes.
pub struct Run {
    /// `None` for the file that has the XML.
    pub file: Option<String>,
    /// That of the file.
    pub uuid: Option<String>,
    pub directory: usize,
    pub first_plane: usize,
    /// It may also end with its file.
    pub max_count: usize,
}

fn all_pixels<'a, 'input>(root: Node<'a, 'input>) -> Vec<Node<'a, 'input>> {
    let images = root.children().filter(|node| node.has_tag_name("Image"));
    images.filter_map(|image| child(image, "Pixels")).collect()
}

fn bands(pixels: Node) -> usize {
    child(pixels, "Channel")
        .and_then(|channel| number(channel, "SamplesPerPixel"))
        .unwrap_or(1)
        .max(1)
}

impl Xml {
    /// The file that has the whole XML, if this one only names it.
    pub fn link(&self) -> Result<Option<String>, Problem> {
        with_xml(trimmed(&self.text), |root| {
            Ok(child(root, "BinaryOnly")
                .and_then(|own| own.attribute("MetadataFile"))
                .map(str::to_owned))
        })
    }

    /// `None` stands for one whose axes are not described.
    pub fn images(&self) -> Result<Vec<Option<Image>>, Problem> {
        with_xml(trimmed(&self.text), |root| {
            let all = all_pixels(root);
            let own = OwnFile::find(&all, root.attribute("UUID"), &self.file_name);
            // A file that was renamed is known only if it is alone.
            let is_alone = all.iter().flat_map(|&pixels| runs(pixels)).all(|run| own.holds(run));
            let is_own =
                |run: Node| is_alone || !matches!(own, OwnFile::Renamed(_)) && own.holds(run);
            let has_folded_depth = root.descendants().any(|node| node.has_tag_name("ModuloAlongZ"));
            let image = |&pixels: &Node| {
                let axes = axes_of(pixels, bands(pixels)).filter(|_| !has_folded_depth)?;
                let planes = layout::product(&axes.map(|(_, length)| length));
                let planes = planes.filter(|planes| (1..=MAX_PLANES).contains(planes))?;
                let run = |run: Node| {
                    let (first_plane, max_count) = extent(run, &axes)?;
                    let file = match file_of(run).filter(|_| self.is_companion || !is_own(run)) {
                        Some(file) => Some(file.attribute("FileName")?.to_owned()),
                        None => None,
                    };
                    Some(Run {
                        file,
                        uuid: file_of(run).and_then(|file| Some(file.text()?.trim().into())),
                        directory: number(run, "IFD").unwrap_or(0),
                        first_plane,
                        max_count,
                    })
                };
                let size = [number(pixels, "SizeX")?, number(pixels, "SizeY")?];
                Some(Image { size, planes, runs: runs(pixels).map(run).collect::<Option<_>>()? })
            };
            Ok(all.iter().map(image).collect())
        })
    }

    /// The axes and the metadata of one of the [`images`](Self::images).
    pub fn describe(&self, index: usize) -> Result<Description, Problem> {
        with_xml(trimmed(&self.text), |root| {
            let pixels = all_pixels(root)[index];
            let axes = axes_of(pixels, bands(pixels)).expect("it is described");
            let mut description =
                Description { spacing: spacing(pixels), ..Description::default() };
            description.set_axes(axes);
            description.stack.prefers_ome = true;
            let channels =
                axes.iter().find(|(axis, _)| *axis == 'C').map_or(1, |(_, length)| *length);
            let planes = Vec::from_iter(0..axes.iter().map(|(_, length)| length).product());
            read_channels(pixels, &axes, (0..channels, &planes), &mut description.stack);
            Ok(description)
        })
    }
}
