//! The folder `OUT.resume`: the draft of the output, and the journal of its finished tiles.
//!
//! The journal's first line is the settings, as JSON. Each further line is a tile's number and a
//! checksum of its pixels and its result. A tile counts as finished only if the input and the draft
//! still give that checksum, so nothing need reach the disk in any order.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs::{
    File, TryLockError, {self},
};
use std::io::{
    Read, Write, {self},
};
use std::path::{Path, PathBuf};

use pellicle_deconv::richardson_lucy::Side;
use pellicle_deconv::tiles::{Job, checksum};
use pellicle_raster::{RawOptions, Source, real_path};
use pellicle_runtime::{Error, Message, message};
use serde_json::{Value, json};

use crate::TileRecord;

/// Format 1 centred each PSF to the nearest sample, and did not record the input's name, `nodata` or the
/// byte order.
pub const FORMAT: u64 = 2;

/// The checksum that takes back the earlier lines of a tile.
const FORGOTTEN: u64 = 0;

/// The folder beside an output.
pub struct Folder(PathBuf);

impl Folder {
    /// The folder for this output.
    pub fn of(output: &Path) -> Self {
        Self(real_path(output).with_added_extension("resume"))
    }

    /// The output while it is being written.
    pub fn draft(&self) -> PathBuf {
        self.0.join("draft")
    }

    /// What the tiles exchange.
    pub fn estimate(&self) -> PathBuf {
        self.0.join("estimate")
    }

    /// A rank that finds the job's own number here shares the master's storage.
    pub fn token(&self) -> PathBuf {
        self.0.join("token")
    }

    fn journal(&self) -> PathBuf {
        self.0.join("journal")
    }

    /// The settings of its tiles, if it has any.
    pub fn recorded(&self) -> Option<Value> {
        let (recorded, tiles) = parse(&fs::read(self.journal()).unwrap_or_default(), self);
        (!tiles.is_empty()).then_some(recorded)
    }

    /// The error for tiles that cannot be resumed: how they were made, and what would let a job resume from them.
    pub fn refusal(&self, made: impl Into<Message>, remedy: impl Into<Message>) -> Error {
        Error::input(message!(
            "the finished tiles in ",
            format!("{:?}", self.0),
            " were made ",
            made,
            ": ",
            remedy,
            ", or give ",
            [restart],
            " to discard them"
        ))
    }
}

/// Dropping it removes the folder, unless that holds finished tiles.
pub struct Journal {
    /// Where it lies.
    pub folder: Folder,
    file: File,
    /// The checksum of each tile that an earlier run recorded.
    pub earlier: BTreeMap<usize, u64>,
    /// The name of that run's input, if this run's has another.
    pub other_input: Option<String>,
    is_worth_keeping: bool,
}

/// All that decides a tile's result, but for its pixels.
pub fn settings(format: u64, job: &Job, input: &Source, raw: &RawOptions) -> Value {
    let of_psf = |seed, psf: &pellicle_deconv::psf::Psf| {
        let placed = psf
            .shape()
            .into_iter()
            .chain(psf.centre())
            .fold(seed, |seed: u64, at| seed.rotate_left(11) ^ at as u64);
        checksum(placed, &psf.taps().mapv(|tap| tap as f32))
    };
    let iterations = match job.iterations.flat_start {
        true => json!(format!("{} from grey", job.iterations.count)),
        false => json!(job.iterations.count),
    };
    let edges = match job.cuts[0].edge {
        Side::Open => "masked",
        Side::Zero => "zero",
        Side::Wrapped => "periodic",
    };
    let [deep, down, across] = job.cuts;
    let is_varied = job.stacks.iter().any(|stack| stack.iterations != job.iterations.count);
    let mut settings = json!({
        "format": format,
        "shape": input.shape(),
        "axes": [job.stacks.len(), job.stacks.last().map(|stack| (stack.planes[0], &stack.psfs))],
        "iterations": iterations,
        "accelerate": job.iterations.accelerate,
        "edges": edges,
        "offset": job.offset.to_string(),
        "psf": format!("{:016x}", job.psfs.iter().fold(0, of_psf)),
        "psf-grid": [down.nodes, across.nodes],
        "tiles": [down.tiles, across.tiles],
        "guard": down.guard,
        "depth": (deep.tiles > 1).then_some([deep.tiles, deep.guard]),
        "exchange": (job.exchange > 0).then_some(job.exchange),
        "counts": is_varied.then(|| Vec::from_iter(job.stacks.iter().map(|stack| stack.iterations))),
    });
    if format > 1 {
        settings["nodata"] = json!(job.nodata.map(|value| value.to_string()));
        settings["big-endian"] = json!(raw.big_endian);
        settings["input"] =
            json!(input.path().and_then(Path::file_name).map(OsStr::to_string_lossy));
    }
    settings
}

/// Gives a job the tiles that were `recorded`, if they are of such an image. Returns whether it did.
pub fn adopt_tiles(job: &mut Job, recorded: &Value) -> bool {
    let number = |value: &Value| value.as_u64().and_then(|number| u32::try_from(number).ok());
    let tiles = [&recorded["depth"][0], &recorded["tiles"][0], &recorded["tiles"][1]];
    let tiles = tiles.map(|tiles| number(tiles).unwrap_or(1) as usize);
    let exchange = number(&recorded["exchange"]).unwrap_or(0) as usize;
    let fits = job.cuts.iter().zip(tiles).all(|(cut, tiles)| (1..=cut.length).contains(&tiles));
    if !fits || exchange > 0 && !job.can_exchange() {
        return false;
    }
    job.set_exchange(exchange, number(&recorded["guard"]).map(|guard| guard as usize));
    job.cuts.iter_mut().zip(tiles).for_each(|(cut, tiles)| cut.tiles = tiles);
    job.cuts[0].guard = number(&recorded["depth"][1]).map_or(0, |guard| guard as usize);
    true
}

/// The settings, and the checksum of each tile. With no draft there are no tiles.
fn parse(bytes: &[u8], folder: &Folder) -> (Value, BTreeMap<usize, u64>) {
    let text = encoding_rs::UTF_8.decode(bytes).0;
    let mut lines = text.lines();
    let settings = lines.next().and_then(|line| serde_json::from_str(line).ok());
    let entry = |line: &str| {
        let (tile, checksum) = line.split_once(' ')?;
        Some((tile.parse().ok()?, u64::from_str_radix(checksum, 16).ok()?))
    };
    let has_draft = folder.draft().try_exists().unwrap_or(true);
    let mut tiles = BTreeMap::from_iter(lines.filter_map(entry).filter(|_| has_draft));
    tiles.retain(|_, checksum| *checksum != FORGOTTEN);
    (settings.unwrap_or_default(), tiles)
}

impl Journal {
    /// Opens the journal, and resumes from its tiles unless `restart` discards them.
    pub fn open(output: &Path, settings: &Value, restart: bool) -> Result<Self, Error> {
        let (folder, failed) = (Folder::of(output), Error::writing(output));
        fs::create_dir_all(&folder.0).map_err(&failed)?;
        let mut file = File::options()
            .read(true)
            .append(true)
            .create(true)
            .open(folder.journal())
            .map_err(&failed)?;
        // Some cluster file systems have no locks, which is no reason to refuse a job.
        if let Err(TryLockError::WouldBlock) = file.try_lock() {
            let why = message!(
                "another job is writing {output:?}: wait for it; under mpirun, give ",
                [mpi]
            );
            return Err(Error::input(why));
        }
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes).map_err(&failed)?;
        let (recorded, earlier) = parse(&bytes, &folder);
        // A later format's tiles may be recorded in a way that is not recognised.
        let is_unknown = recorded["format"].as_u64().is_some_and(|format| format > FORMAT);
        let is_worth_keeping = is_unknown || !earlier.is_empty();
        let mut journal = Self { folder, file, earlier, other_input: None, is_worth_keeping };
        if is_worth_keeping && !restart {
            check_same(settings, &recorded, &journal.folder)?;
            let input = recorded["input"].as_str().filter(|&name| settings["input"] != name);
            journal.other_input = input.map(str::to_owned);
            // The last line may have been cut short.
            writeln!(journal.file).map_err(failed)?;
        } else {
            journal.restart(settings).map_err(failed)?;
        }
        Ok(journal)
    }

    fn restart(&mut self, settings: &Value) -> io::Result<()> {
        (self.earlier, self.is_worth_keeping) = (BTreeMap::new(), false);
        self.file.set_len(0)?;
        File::create(self.folder.draft())?;
        let _ = fs::remove_file(self.folder.estimate());
        writeln!(self.file, "{settings}")
    }

    /// Adds a finished tile.
    pub fn record(&mut self, TileRecord { tile, checksum, .. }: TileRecord) -> Result<(), Error> {
        self.is_worth_keeping = true;
        let line = format!("{tile} {checksum:016x}\n");
        self.file.write_all(line.as_bytes()).map_err(Error::writing(&self.folder.journal()))
    }

    /// Takes back what an earlier run recorded of a tile.
    pub fn forget(&mut self, tile: usize) -> Result<(), Error> {
        let record = TileRecord { tile, checksum: FORGOTTEN, sample_counts: Default::default() };
        self.earlier.remove(&tile).map_or(Ok(()), |_| self.record(record))
    }

    /// Removes the folder, once the draft has become the output.
    pub fn remove(mut self) {
        self.is_worth_keeping = false;
    }
}

fn check_same(settings: &Value, recorded: &Value, folder: &Folder) -> Result<(), Error> {
    // An input may have been renamed, so the tiles' checksums judge it.
    let mut fields =
        settings.as_object().into_iter().flatten().filter(|(name, _)| *name != "input");
    let Some((name, value)) = fields.find(|(name, value)| recorded[name] != **value) else {
        return Ok(());
    };
    let made = match name.as_str() {
        "psf" => message!(
            "with another psf, or with another ",
            [psf_as_is],
            ", ",
            [voxel],
            " or ",
            [psf_voxel]
        ),
        "axes" => "with other axes, or another number of PSFs".into(),
        _ => format!("with {name} {}, not {value}", recorded[name]).into(),
    };
    let remedy = match name.as_str() {
        "tiles" => message!("leave out ", [tile]),
        "format" => "finish them with the version of Pellicle that began them".into(),
        _ => "give the same settings".into(),
    };
    Err(folder.refusal(made, remedy))
}

impl Drop for Journal {
    fn drop(&mut self) {
        if !self.is_worth_keeping {
            // File by file, so that nothing of the user's goes with them.
            let folder = &self.folder;
            for path in [folder.draft(), folder.estimate(), folder.token(), folder.journal()] {
                let _ = fs::remove_file(path);
            }
            let _ = fs::remove_dir(&self.folder.0);
        }
    }
}
