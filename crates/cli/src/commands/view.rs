use std::path::{Path, PathBuf};

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use pellicle::spectral::{ColourMap, SceneOptions};
use pellicle_runtime::options::Given;
use pellicle_viewer::{Layer, Server};
use serde_json::json;

use crate::console::{Console, Failure};
use crate::flags::{choice, spell};
use crate::job::{self};

#[derive(Args)]
pub struct Arguments {
    /// Scenes, images, stacks, or the folder of a network. The first two are shown side by side
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// The port on 127.0.0.1 [default: any free port]
    #[arg(long, value_name = "P")]
    port: Option<u16>,
    /// Starts by showing one band in this colour map [default: chosen for each file]
    #[arg(long, aliases = ["colormap", "color-map"], value_name = "MAP", value_parser = colour_maps())]
    colour_map: Option<ColourMap>,
}

fn colour_maps() -> impl TypedValueParser<Value = ColourMap> {
    let names = PossibleValuesParser::new(ColourMap::NAMES.iter().copied().map(choice));
    names.try_map(|name| name.to_lowercase().parse::<ColourMap>())
}

/// A folder that `network` wrote stands for its maps.
fn maps_in(path: &Path) -> Vec<PathBuf> {
    let maps = ["velocity", "displacement", "temporal_coherence", "open_triangles"]
        .map(|name| path.join(format!("{name}.tif")));
    if maps.iter().all(|map| map.is_file()) { maps.into() } else { vec![path.into()] }
}

pub fn run(arguments: &Arguments, given: &Given, console: &Console) -> Result<(), Failure> {
    let mut options: SceneOptions = job::options(given)?;
    options.raw = options.raw.among(&arguments.files);
    let port = arguments.port.unwrap_or(0);
    let failed = |why| {
        Failure::Job(format!("cannot serve on port {port}: {why}; give another --port, or none"))
    };
    let server = Server::bind(port).map_err(failed)?;
    let mut files = Vec::<(Layer, _)>::new();
    for path in &Vec::from_iter(arguments.files.iter().flat_map(|path| maps_in(path))) {
        let layer = match files.first() {
            Some((first, _)) => first.open_beside(path, &options)?,
            None => Layer::open(path, &options)?,
        };
        let description = layer.describe(arguments.colour_map)?;
        files.push((layer, description));
    }
    let url = server.url().map_err(failed)?;
    console.report(&format!("open {url} in a browser; Ctrl-C ends it"), &json!({ "url": url }))?;
    server.run(files, spell, || console.check_interrupt().is_err()).map_err(failed)
}
