use std::path::PathBuf;

use clap::{Args, Subcommand};
use pellicle::hdl::{DprtCore, Generated, RelaxCore};
use serde_json::json;

use super::cores::{Image, Kernel};
use crate::console::{Console, Failure};

#[derive(Subcommand)]
pub enum Core {
    /// FastScaleDPRT: images in, transforms out
    Dprt(DprtArguments),
    /// Its inverse: transforms in, images out
    Idprt(DprtArguments),
    /// Exact convolution and correlation through the DPRT, with a kernel loaded at run time
    Conv(ConvArguments),
    /// Red-black relaxation, for phase unwrapping; also writes a C header
    Relax(RelaxArguments),
}

#[derive(Args)]
pub struct DprtArguments {
    #[command(flatten)]
    image: Image,
    /// The strip height, 1 to N: more is faster and larger [default: 16, or N if that is less]
    #[arg(long, value_name = "H")]
    rows: Option<usize>,
    /// Samples a beat; 1 suits a camera or a DMA engine [default: a whole row]
    #[arg(long, value_name = "L")]
    lanes: Option<usize>,
    #[command(flatten)]
    delivery: DeliveryArguments,
}

#[derive(Args)]
pub struct ConvArguments {
    #[command(flatten)]
    transform: DprtArguments,
    #[command(flatten)]
    kernel: Kernel,
    /// Directions that are convolved at once, each by N multipliers: 1 to N
    #[arg(long, value_name = "J", default_value_t = 1)]
    convolvers: usize,
}

#[derive(Args)]
pub struct RelaxArguments {
    /// Sweeps in one trip through the core, 1 to 16
    #[arg(long, value_name = "K", default_value_t = RelaxCore::default().stages)]
    stages: usize,
    /// Pixels a clock, 1 to 16
    #[arg(long, value_name = "L", default_value_t = RelaxCore::default().lanes)]
    lanes: usize,
    /// The widest frame, 1 to 16384; the size itself is set at run time
    #[arg(long, value_name = "W", default_value_t = RelaxCore::default().max_width)]
    max_width: usize,
    #[command(flatten)]
    delivery: DeliveryArguments,
}

#[derive(Args)]
struct DeliveryArguments {
    /// Mark a frame's first beat with tuser, and every row's last with tlast
    #[arg(long)]
    video: bool,
    /// The top module, and the prefix of all others [default: the core's name]
    #[arg(long)]
    name: Option<String>,
    /// The folder to write into
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
}

impl DprtArguments {
    fn generate(&self, of_side: fn(usize) -> DprtCore) -> Result<Generated, pellicle::Error> {
        let mut core = self.image.transform(of_side);
        (core.rows, core.lanes) = (self.rows, self.lanes);
        (core.video, core.name) = (self.delivery.video, self.delivery.name.clone());
        core.generate(&self.delivery.output)
    }
}

impl ConvArguments {
    fn generate(&self) -> Result<Generated, pellicle::Error> {
        let DprtArguments { image, rows, lanes, delivery } = &self.transform;
        let mut core = image.convolution(&self.kernel);
        (core.rows, core.lanes, core.convolvers) = (*rows, *lanes, self.convolvers);
        (core.video, core.name) = (delivery.video, delivery.name.clone());
        core.generate(&delivery.output)
    }
}

impl RelaxArguments {
    fn generate(&self) -> Result<Generated, pellicle::Error> {
        let mut core = RelaxCore::default();
        (core.stages, core.lanes, core.max_width) = (self.stages, self.lanes, self.max_width);
        (core.video, core.name) = (self.delivery.video, self.delivery.name.clone());
        core.generate(&self.delivery.output)
    }
}

pub fn run(core: &Core, console: &Console) -> Result<(), Failure> {
    let (made, DeliveryArguments { output, .. }, frame) = match core {
        Core::Dprt(it) => (it.generate(DprtCore::forward)?, &it.delivery, "a frame".into()),
        Core::Idprt(it) => (it.generate(DprtCore::inverse)?, &it.delivery, "a frame".into()),
        Core::Conv(it) => (it.generate()?, &it.transform.delivery, "a frame".into()),
        Core::Relax(it) => {
            (it.generate()?, &it.delivery, format!("a frame of {0} x {0}", it.max_width))
        }
    };
    let replaced = |other| {
        format!("the core.json of `{other}` was replaced: give each core a folder of its own")
    };
    console.remark(&[], made.displaced.as_ref().map(replaced).as_slice());
    let outdated = |sheet| format!("{sheet:?} is of an earlier core: run `hdl synth` again");
    console.remark(
        &[],
        &Vec::from_iter(pellicle::tools::synth::outdated(output).iter().map(outdated)),
    );

    let text = format!(
        "wrote {}: `{}` in {} modules, with core.json, testbenches, constraints and an example\n\
         {frame} takes {} clocks, and frames can follow every {}",
        output.display(),
        made.top,
        made.files.len(),
        made.cycles_per_frame,
        made.frame_interval
    );
    let json = json!({
        "output": output.to_string_lossy(),
        "top": made.top,
        "files": made.files,
        "cycles_per_frame": made.cycles_per_frame,
        "frame_interval": made.frame_interval,
    });
    console.report(&text, &json)
}
