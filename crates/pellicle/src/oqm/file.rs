//! The TOML file that lists an acquisition's images.

use std::path::{Path, PathBuf};

use pellicle_interfero::oqm::Affine;
use pellicle_raster::text;
use pellicle_raster::text::fault;
use pellicle_runtime::{Message, message};
use serde::Deserialize;

use super::{Acquisition, Alignment, Camera};
use crate::{Error, RawOptions, read_with};

/// Far more than four cameras need; a larger file is an image given by mistake.
const MAX_BYTES: u64 = 64 << 10;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Listing {
    background: Option<PathBuf>,
    wavelength: Option<f64>,
    #[serde(default)]
    camera: Vec<ListedCamera>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ListedCamera {
    mixed: PathBuf,
    signal: PathBuf,
    reference: PathBuf,
    dark: PathBuf,
    target: Option<PathBuf>,
    // These are vectors, since arrays would silently drop extra entries.
    matrix: Option<Vec<Vec<f64>>>,
    offset: Option<Vec<f64>>,
}

impl Acquisition<'static> {
    /// Reads the TOML file at `path`, and every image that it names. `raw` applies to raw images.
    ///
    /// # Errors
    /// A file cannot be read, or the TOML does not list four cameras with four images each.
    pub fn read(path: impl AsRef<Path>, raw: &RawOptions) -> Result<Self, Error> {
        let (mut acquisition, background) = read_one(path.as_ref(), raw)?;
        if let Some(path) = background {
            let (background, its_own) = read_one(&path, raw)?;
            if its_own.is_some() {
                return Err(fault(
                    &path,
                    "a background cannot have its own background: remove that line",
                ));
            }
            acquisition.background = Some(Box::new(background));
        }
        Ok(acquisition)
    }
}

fn read_one(
    path: &Path,
    raw: &RawOptions,
) -> Result<(Acquisition<'static>, Option<PathBuf>), Error> {
    let Listing { background, wavelength, camera } = parse(path)?;
    if camera.len() != 4 {
        let count = camera.len();
        return Err(fault(
            path,
            format!(
                "it has {count} [[camera]] tables: list four, in the order of their quarter turns"
            ),
        ));
    }
    if wavelength.is_some_and(|wavelength| !(wavelength > 0.0 && wavelength.is_finite())) {
        return Err(fault(path, "the wavelength must be a number over 0"));
    }
    let images = camera.iter().flat_map(|one| [&one.mixed, &one.signal, &one.reference, &one.dark]);
    let raw = &raw.among(images.filter_map(|name| beside(path, name.clone()).ok()));
    let mut cameras = Vec::new();
    for (number, listed) in camera.into_iter().enumerate() {
        let blame = |why: Message| fault(path, message!("camera {number}: ", why));
        let alignment = listed.alignment().map_err(|why| blame(why.into()))?;
        let locate = |name: PathBuf| beside(path, name).map_err(|why| blame(why.into()));
        let read = |file: &PathBuf| read_with(file, raw).map_err(|why| blame(why.into()));
        let [m, s, r, d] = [listed.mixed, listed.signal, listed.reference, listed.dark].map(locate);
        let (m, s, r, d, target) = (m?, s?, r?, d?, listed.target.map(locate).transpose()?);
        cameras.push(Camera {
            mixed: read(&m)?,
            signal: read(&s)?,
            reference: read(&r)?,
            dark: read(&d)?,
            alignment,
            target: target.as_ref().map(read).transpose()?,
            files: [Some(m), Some(s), Some(r), Some(d), target],
        });
    }
    let cameras = cameras.try_into().expect("there are four");
    let background = background.map(|name| beside(path, name).map_err(|why| fault(path, why)));
    Ok((
        Acquisition { cameras, background: None, wavelength, file: Some(path.into()) },
        background.transpose()?,
    ))
}

fn parse(path: &Path) -> Result<Listing, Error> {
    let other = "it is not an acquisition file: give the TOML file that lists the images";
    let remedy = |line: &str, why: &str| match line.split('=').next().unwrap_or_default().trim() {
        _ if line.contains('\\') => "write a path with /, or in 'single quotes'",
        "background" | "wavelength" if why.starts_with("unknown field") => {
            "put it above the first [[camera]]"
        }
        _ if line.starts_with("[camera") => "start each camera with [[camera]]",
        _ => "see `pellicle oqm --help` for an example",
    };
    text::toml(&text::read(path, MAX_BYTES, other)?, remedy).map_err(|why| fault(path, why))
}

/// A file that was listed on Windows may have \ between its folders.
fn beside(listing: &Path, name: PathBuf) -> Result<PathBuf, String> {
    let (name, folder) = (name.to_string_lossy(), listing.parent().unwrap_or(Path::new("")));
    if name.contains(char::is_control) {
        return Err(format!(
            "the path {name:?} has an escape: write it with /, or in 'single quotes'"
        ));
    }
    Ok(folder.join(name.replace('\\', "/")))
}

impl ListedCamera {
    fn alignment(&self) -> Result<Option<Alignment>, &'static str> {
        let pair = |numbers: &Vec<f64>| <[f64; 2]>::try_from(&numbers[..]).ok();
        let square = |rows: &Vec<Vec<f64>>| {
            rows.iter().map(pair).collect::<Option<Vec<_>>>()?.try_into().ok()
        };
        let Affine { matrix, offset } = Affine::IDENTITY;
        let matrix = self.matrix.as_ref().map_or(Some(matrix), square);
        let offset = self.offset.as_ref().map_or(Some(offset), pair);
        let alignment = Alignment {
            matrix: matrix.ok_or("the matrix is not 2 x 2: write it as [[1, 0], [0, 1]]")?,
            offset: offset.ok_or("the offset is not two numbers: write it as [x, y]")?,
        };
        Ok((self.matrix.is_some() || self.offset.is_some()).then_some(alignment))
    }
}
