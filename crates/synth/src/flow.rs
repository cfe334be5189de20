//! Runs Yosys, and then nextpnr if it supports the part and the core fits.

use std::fs;
use std::path::Path;

use pellicle_runtime::{Message, message};

use crate::nextpnr::{self, NEXTPNR, Placer, Routing};
use crate::yosys::{self, YOSYS};
use crate::{Datasheet, Error, Family, Manifest, Part, Target, Tool, Watcher};

/// The folder, among a flow's results, with the Verilog that they are from.
pub const SOURCES: &str = "rtl";

/// How a core is measured.
#[derive(Clone, Copy, Debug)]
pub struct Flow {
    /// The FPGA.
    pub part: Part,
    /// The clock to aim for.
    pub mhz: f64,
    /// Whether to place and route, where that can be done.
    pub route: bool,
    /// The placer's seed.
    pub seed: u32,
}

impl Flow {
    /// Measures the core in `folder`. The empty folder `work` gets the script, the logs, the
    /// netlists, and the copy of the Verilog that they are from.
    pub fn run(
        &self,
        (manifest, folder): (&Manifest, &Path),
        work: &Path,
        watcher: Watcher,
    ) -> Result<Datasheet, Error> {
        let Self { part, mhz, seed, .. } = *self;
        Target::check_clock(mhz)?;
        let is_foreign = |own: &Part| own.family == Family::Ecp5 && part.family != own.family;
        if let Some(own) = manifest.part().filter(is_foreign) {
            return Err(Error::input(message!(
                "the core has the primitives of an {own}: generate it again with ",
                [part = part.to_string()]
            )));
        }
        let find = |tool: Tool, otherwise: Message| {
            let found = tool.find();
            // Ctrl-C also ends the tool that is being asked, which then seems broken.
            watcher.progress.report(0, 1)?;
            found.map_err(|why| Error::backend(message!(why, otherwise)))
        };
        let sources = copy_sources(manifest, folder, work)?;
        let synthesizer = find(YOSYS, Message::default())?;
        let router = match part.device.filter(|_| self.route) {
            Some(device) => {
                let otherwise = message!("; or give ", [route = false], " for the size alone");
                Some((find(NEXTPNR, otherwise)?, device))
            }
            None => None,
        };

        let synthesis = if router.is_some() { 0.15 } else { 1.0 };
        let between =
            |from, to| Watcher { progress: watcher.progress.between(from, to), ..watcher };
        let design = (manifest.top.as_str(), &sources[..]);
        let primitives =
            yosys::synthesize(&synthesizer, part.family, design, work, between(0.0, synthesis))?;
        let mut sheet = Datasheet::new(manifest, self, primitives, synthesizer.version);
        if let Some((router, device)) = router.filter(|_| sheet.fits) {
            let [.., dsps] = part.shares(sheet.cells);
            let placer = Placer::for_dsps(dsps);
            match nextpnr::route(
                &router,
                device,
                (mhz, seed, placer),
                work,
                between(synthesis, 1.0),
            )? {
                Routing::Done { fmax_mhz, path } => sheet.set_routed(manifest, fmax_mhz, path),
                Routing::NoRoom(why) => sheet.set_unplaced(&why),
            }
            sheet.tools.push(format!("{}, seed {seed}", router.version));
        }
        Ok(sheet)
    }
}

fn copy_sources(manifest: &Manifest, folder: &Path, work: &Path) -> Result<Vec<String>, Error> {
    fs::create_dir(work.join(SOURCES)).map_err(Error::writing(work))?;
    let copy = |file: &String| {
        let (source, copy) = (folder.join(file), format!("{SOURCES}/{file}"));
        let text = fs::read(&source).map_err(|fault| {
            Error::input(format!("cannot read {source:?}: {fault}; generate the core again"))
        })?;
        fs::write(work.join(&copy), text).map_err(Error::writing(work))?;
        Ok(copy)
    };
    manifest.files.iter().map(copy).collect()
}
