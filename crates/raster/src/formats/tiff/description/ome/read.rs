//! Finds the planes that are in this file, and their places in their image.

use std::collections::BTreeSet;

use roxmltree::Node;

use super::microscope;
use crate::formats::gdal::with_xml;
use crate::formats::tiff::description::{Description, Outcome, Pages, shaped};
use crate::layout;
use crate::metadata::{Spacing, Stack, Step};

/// The axes of an image, the slowest first.
pub type Axes = [(char, usize); 3];

pub fn is_ome(text: &str) -> bool {
    text.starts_with('<') && (text.contains("<OME") || text.contains(":OME"))
}

/// It reads only the root's tag, since each of a thousand files may repeat the XML of all.
pub fn has_other_uuid(text: &str, expected: &str) -> bool {
    let mut tags = text.split('<').map(|tag| tag.split('>').next().unwrap_or_default());
    let root =
        tags.find(|tag| tag.split_whitespace().next().is_some_and(|name| name.ends_with("OME")));
    root.is_some_and(|tag| tag.contains("UUID=") && !tag.contains(expected))
}

/// Some writers leave other text after it.
pub fn trimmed(text: &str) -> &str {
    text.rfind("OME>").map_or(text, |end| &text[..end + "OME>".len()])
}

pub fn read(pages: &Pages, description: &mut Description) -> Outcome {
    let Some(text) = pages.descriptions().find(|text| is_ome(text)) else { return Ok(false) };
    // Until the XML shows otherwise. One file of a set may have no more than a link to the XML.
    description.stack.is_ambiguous = true;
    with_xml(trimmed(text), |root| Ok(read_images(root, pages, description))).unwrap_or(Ok(false))
}

fn read_images(root: Node, pages: &Pages, description: &mut Description) -> Outcome {
    let mut images: Vec<_> =
        root.descendants().filter(|node| node.has_tag_name("Pixels")).collect();
    // The others are labels and thumbnails.
    let size = [pages.first.pixels.width, pages.first.pixels.height].map(Some);
    let is_full_size = |image: &Node| ["SizeX", "SizeY"].map(|name| number(*image, name)) == size;
    if images.iter().any(is_full_size) {
        images.retain(is_full_size);
    }

    let own = OwnFile::find(&images, root.attribute("UUID"), pages.file_name);
    images.retain(|&image| runs(image).next().is_none() || runs(image).any(|run| own.holds(run)));
    let Some(&image) = images.first() else { return Ok(false) };
    description.stack.prefers_ome = true;
    description.spacing = spacing(image);
    // Such an axis holds angles, phases or tiles between its planes.
    let has_folded_depth = root.descendants().any(|node| node.has_tag_name("ModuloAlongZ"));
    if images.len() == 1 && !has_folded_depth {
        read_axes(image, &own, pages, description);
        // Users of tifffile pass the XML on to arrays of other shapes.
        if description.stack.is_ambiguous {
            shaped::read(pages, description)?;
        }
        // The optics of a single channel hold even if the acquisition was stopped.
        if description.stack.is_ambiguous
            && number(image, "SizeC") == Some(1)
            && let Some(axes) = axes_of(image, 1)
        {
            read_channels(image, &axes, (0..1, &[]), &mut description.stack);
        }
    }
    Ok(true)
}

/// How the runs of planes name this file.
pub enum OwnFile<'a> {
    Uuid(&'a str),
    Name(&'a str),
    /// It was renamed, so the first file of the set stands for it.
    Renamed(Option<&'a str>),
}

impl<'a> OwnFile<'a> {
    pub fn find(images: &[Node<'a, '_>], uuid: Option<&'a str>, name: &'a str) -> Self {
        let files = || images.iter().flat_map(|&image| runs(image)).filter_map(file_of);
        let candidates = uuid.map(Self::Uuid).into_iter().chain([Self::Name(name)]);
        let mut found = candidates.filter(|own| files().any(|file| own.is(file)));
        found.next().unwrap_or_else(|| Self::Renamed(files().next().and_then(key_of)))
    }

    fn is(&self, file: Node) -> bool {
        match *self {
            Self::Uuid(uuid) => file.text().map(str::trim) == Some(uuid),
            Self::Name(name) => file.attribute("FileName") == Some(name),
            Self::Renamed(key) => key_of(file) == key,
        }
    }

    pub fn holds(&self, run: Node) -> bool {
        file_of(run).is_none_or(|file| self.is(file))
    }
}

/// Each of these puts a run of pages at a place in the stack.
pub fn runs<'a, 'input>(image: Node<'a, 'input>) -> impl Iterator<Item = Node<'a, 'input>> {
    image.children().filter(|node| node.has_tag_name("TiffData"))
}

pub fn file_of<'a, 'input>(run: Node<'a, 'input>) -> Option<Node<'a, 'input>> {
    run.children().find(|node| node.has_tag_name("UUID"))
}

fn key_of<'a>(file: Node<'a, '_>) -> Option<&'a str> {
    file.attribute("FileName").or(file.text())
}

pub fn child<'a, 'input>(element: Node<'a, 'input>, name: &str) -> Option<Node<'a, 'input>> {
    element.children().find(|node| node.has_tag_name(name))
}

/// For pages of so many bands.
pub fn axes_of(image: Node, bands: usize) -> Option<Axes> {
    // DimensionOrder names the fastest axis first, and SizeC counts the bands of a page too.
    let order = image.attribute("DimensionOrder")?.strip_prefix("XY")?;
    let length = |axis| {
        let size = number(image, &format!("Size{axis}")).filter(|_| "TZC".contains(axis))?;
        Some((axis, if axis == 'C' { size.div_ceil(bands) } else { size }))
    };
    order.chars().rev().map(length).collect::<Option<Vec<_>>>()?.try_into().ok()
}

/// The index in the whole image of a run's first plane, and the most planes that the run has.
pub fn extent(run: Node, axes: &Axes) -> Option<(usize, usize)> {
    let count = number(run, "PlaneCount").or(number(run, "NumPlanes")).filter(|&count| count > 0);
    let count = count.unwrap_or(if number(run, "IFD").is_some() { 1 } else { usize::MAX });
    let first = axes.iter().try_fold(0, |plane, &(axis, length)| {
        let index = number(run, &format!("First{axis}")).unwrap_or(0);
        (index < length).then(|| plane * length + index)
    })?;
    Some((first, count))
}

/// Takes the names and the optics of these channels, and the places of these planes of the image.
pub fn read_channels(
    image: Node,
    axes: &Axes,
    (channels, planes): (impl Iterator<Item = usize>, &[usize]),
    stack: &mut Stack,
) {
    let all = Vec::from_iter(image.children().filter(|node| node.has_tag_name("Channel")));
    let own = Vec::from_iter(channels.map(|channel| all.get(channel).copied()));
    let names = Vec::from_iter(own.iter().map(|&channel| microscope::channel_attributes(channel)));
    if !own.contains(&None) && names.iter().any(|attributes| !attributes.is_empty()) {
        stack.channels = names;
    }
    stack.microscope = microscope::read(image, axes, &own, planes);
}

/// The axes are named if the file has every combination of some times and channels, and all of the
/// depth or one slice of it.
fn read_axes(
    image: Node,
    own: &OwnFile,
    pages: &Pages,
    description: &mut Description,
) -> Option<()> {
    let axes = axes_of(image, pages.first.pixels.bands)?;
    let mut planes = planes_of_pages(image, own, &axes, pages)?;

    let lengths = axes.map(|(_, length)| length);
    let strides = [lengths[1] * lengths[2], lengths[2], 1];
    let taken = [0, 1, 2].map(|axis| {
        planes.iter().map(|plane| plane / strides[axis] % lengths[axis]).collect::<BTreeSet<_>>()
    });
    let own_axes = [0, 1, 2].map(|axis| (axes[axis].0, taken[axis].len()));
    let is_slab =
        (0..3).any(|axis| axes[axis].0 == 'Z' && (2..lengths[axis]).contains(&taken[axis].len()));
    let mut page_order: Vec<_> = (0..planes.len()).collect();
    page_order.sort_by_key(|&page| planes[page]);
    let has_repeats = page_order.windows(2).any(|pair| planes[pair[0]] == planes[pair[1]]);
    if is_slab
        || has_repeats
        || layout::product(&own_axes.map(|(_, length)| length))? != planes.len()
    {
        return None;
    }
    description.page_order = Some(page_order);
    description.set_axes(own_axes);
    let is_whole = own_axes == axes;
    description.is_complete &= is_whole;

    if is_whole || !matches!(own, OwnFile::Renamed(_)) {
        let channels = taken[axes.iter().position(|&(axis, _)| axis == 'C')?].iter().copied();
        planes.sort_unstable();
        read_channels(image, &axes, (channels, &planes), &mut description.stack);
    }
    Some(())
}

/// For each page, the index of its plane in the whole image.
fn planes_of_pages(image: Node, own: &OwnFile, axes: &Axes, pages: &Pages) -> Option<Vec<usize>> {
    let total = layout::product(&axes.map(|(_, length)| length)).filter(|&total| total > 0)?;
    let mut planes = vec![None; pages.count()];
    let mut placed = 0;
    for run in runs(image).filter(|&run| own.holds(run)) {
        let (directory, (first, count)) = (number(run, "IFD"), extent(run, axes)?);
        let page = pages.indices.partition_point(|&index| index < directory.unwrap_or(0));
        for (slot, plane) in planes[page..].iter_mut().zip(first..total).take(count) {
            *slot = Some(plane);
            placed += 1;
        }
        if placed > 2 * pages.count() {
            return None;
        }
    }
    // Where the file has the whole image, a page that no run mentions keeps its place.
    let is_whole = total == pages.count();
    planes.into_iter().enumerate().map(|(page, plane)| plane.or(is_whole.then_some(page))).collect()
}

/// The default units are the schema's.
pub fn spacing(image: Node) -> Spacing {
    let step = |name: &str, default_unit| {
        let unit = image.attribute(format!("{name}Unit").as_str()).unwrap_or(default_unit);
        Step::new(image.attribute(name)?.trim().parse::<f64>().ok()?.abs(), Some(unit))
    };
    Spacing {
        x: step("PhysicalSizeX", "µm"),
        y: step("PhysicalSizeY", "µm"),
        z: step("PhysicalSizeZ", "µm"),
        time: step("TimeIncrement", "s"),
    }
}

pub fn number(element: Node, attribute: &str) -> Option<usize> {
    element.attribute(attribute)?.trim().parse().ok()
}
