//! Richardson-Lucy, and models of the PSF.

use pellicle::Execution;
use pellicle::deconvolve::DeconvolveOptions;
use pellicle::psf::PsfOptions;

use crate::{Answer, Failure, Request, set};

/// Along z, y and x, from those three or the last two.
fn volume<T: serde::de::DeserializeOwned + Copy>(
    request: &mut Request,
    name: &'static str,
    flat: T,
) -> Result<Option<[T; 3]>, Failure> {
    match request.take::<Vec<T>>(name)?.as_deref() {
        None => Ok(None),
        Some(&[y, x]) => Ok(Some([flat, y, x])),
        Some(&[z, y, x]) => Ok(Some([z, y, x])),
        Some(_) => Err(Failure::input(format!("give {name} along z, y and x, or along y and x"))),
    }
}

#[derive(serde::Deserialize)]
#[serde(untagged, expecting = "it is a number of bytes, or a text such as 500M")]
enum Bytes {
    Count(u64),
    Text(String),
}

impl Bytes {
    fn count(self) -> Result<u64, Failure> {
        match self {
            Self::Count(count) => Ok(count),
            Self::Text(text) => (parse_size::Config::new().with_binary().parse_size(&text))
                .map_err(|_| {
                    Failure::input(format!("memory {text:?} is no size: write it as 500M or 1.5G"))
                }),
        }
    }
}

pub fn deconvolve(mut request: Request, execution: &Execution) -> Result<Answer, Failure> {
    let (image, psfs, mut options) =
        (request.array("image")?, request.arrays("psf"), DeconvolveOptions::default());
    if psfs.is_empty() {
        return Err(Failure::input("give the array psf"));
    }
    request.choose("edges", &mut options.edges)?;
    set!(
        request, options, iterations, accelerate, flat_start, offset, nodata, axes, psf_grid,
        psf_as_is, tile, guard
    );
    options.memory = request.take::<Bytes>("memory")?.map(Bytes::count).transpose()?;
    (options.voxel, options.psf_voxel) =
        (volume(&mut request, "voxel", 0.0)?, volume(&mut request, "psf_voxel", 0.0)?);
    request.finish()?;
    Ok(pellicle::deconvolve::deconvolve(&image, &psfs, &options, execution)?.into())
}

pub fn psf(mut request: Request, execution: &Execution) -> Result<Answer, Failure> {
    let voxel = volume(&mut request, "voxel", 0.0)?
        .ok_or_else(|| Failure::input("give the option voxel"))?;
    let mut options = PsfOptions::new(
        request.needed("na")?,
        request.needed("wavelength")?,
        request.needed("index")?,
        voxel,
    );
    request.choose("model", &mut options.model)?;
    options.size = volume(&mut request, "size", 1)?;
    request.finish()?;
    Ok(pellicle::psf::psf(&options, execution)?.into())
}
