use std::path::PathBuf;

use clap::Args;
use pellicle::spectral::ColourMap;
use pellicle::tools::view::Layer;
use pellicle_viewer::Server;
use serde_json::json;

use crate::console::{Console, Failure};
use crate::job::one_of;
use crate::scene::SceneArguments;

#[derive(Args)]
pub struct Arguments {
    /// Scenes, images or stacks; the first two are shown side by side
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// On 127.0.0.1 [default: any that is free]
    #[arg(long, value_name = "P")]
    port: Option<u16>,
    /// Start with one band in these colours [default: what suits each file]
    #[arg(long, aliases = ["colormap", "color-map"], value_name = "MAP", value_parser = one_of::<ColourMap>(ColourMap::NAMES))]
    colour_map: Option<ColourMap>,
    #[command(flatten)]
    scene: SceneArguments,
}

pub fn run(arguments: &Arguments, console: &Console) -> Result<(), Failure> {
    let mut options = arguments.scene.options()?;
    options.raw = options.raw.among(&arguments.files);
    let port = arguments.port.unwrap_or(0);
    let failed = |why| {
        Failure::Job(format!("cannot serve on port {port}: {why}; give another --port, or none"))
    };
    let server = Server::bind(port).map_err(failed)?;
    let mut files = Vec::<(Layer, _)>::new();
    for path in &arguments.files {
        let layer = match files.first() {
            Some((first, _)) => first.open_beside(path, &options)?,
            None => Layer::open(path, &options)?,
        };
        let description = layer.describe(arguments.colour_map)?;
        files.push((layer, description));
    }
    let url = server.url().map_err(failed)?;
    console.report(&format!("open {url} in a browser; Ctrl-C ends it"), &json!({ "url": url }))?;
    server.run(files, || console.check_interrupt().is_err()).map_err(failed)
}
