//! The options, the files and the report that every computing command has.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use pellicle::tools::check_output;
use pellicle::tools::preview::{Palette, picture};
use pellicle::{Backend, Execution, Instructions, Outcome, Report, RtlOptions, Simulator};
use serde_json::{Value, json};

use crate::console::{Console, Failure, duration};

/// A parser for one of `names`, which `--help` lists.
pub fn one_of<T>(names: &'static [&'static str]) -> impl TypedValueParser<Value = T>
where
    T: FromStr<Err = pellicle::Error> + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(names).try_map(|name| name.parse::<T>())
}

#[derive(Args)]
pub struct JobArguments {
    /// The result: .npy, .tif, .png or .pgm
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// Also write a picture of the result
    #[arg(long, value_name = "F.png")]
    preview: Option<PathBuf>,
    /// What does the work
    #[arg(long, default_value_t, value_parser = one_of::<Backend>(Backend::NAMES))]
    backend: Backend,
    /// Threads [default: all]
    #[arg(long, value_name = "N")]
    threads: Option<usize>,
    /// Vector instructions for the cpu backend [default: the widest]
    #[arg(long, value_name = "SET", value_parser = one_of::<Instructions>(Instructions::NAMES))]
    instructions: Option<Instructions>,
    #[command(flatten)]
    core: CoreArguments,
}

#[derive(Args, Default, PartialEq)]
#[command(next_help_heading = "Options of the rtl backend")]
pub struct CoreArguments {
    /// The core's strip height [default: 16, or N if that is less]
    #[arg(long, value_name = "H")]
    rows: Option<usize>,
    /// Samples a beat [default: a whole row]
    #[arg(long, value_name = "L")]
    lanes: Option<usize>,
    /// The core's pixel width [default: the whole bytes that the image needs]
    #[arg(long, value_name = "B")]
    bits: Option<usize>,
    /// What runs the core: its Verilog under Verilator, or rust_hdl's own simulator
    #[arg(long, value_parser = one_of::<Simulator>(Simulator::NAMES))]
    pub simulator: Option<Simulator>,
}

impl CoreArguments {
    pub fn options(&self) -> RtlOptions {
        let mut options = RtlOptions::default();
        (options.rows, options.lanes, options.bits) = (self.rows, self.lanes, self.bits);
        options.simulator = self.simulator.unwrap_or_default();
        options
    }
}

impl JobArguments {
    /// Checks the outputs, runs `job`, writes what it gives, and reports.
    pub fn run(
        &self,
        console: &Console,
        palette: Palette,
        job: impl FnOnce(&Execution) -> Result<Outcome, pellicle::Error>,
    ) -> Result<(), Failure> {
        self.check()?;
        let progress = console.progress();
        let mut execution = Execution::default();
        (execution.backend, execution.threads) = (self.backend, self.threads);
        (execution.instructions, execution.rtl) = (self.instructions, self.core.options());
        execution.progress = Some(&progress);
        let Outcome { raster, report, .. } = job(&execution)?;

        console.check_interrupt()?;
        pellicle::write(&self.output, &raster).map_err(|error| {
            // A warning may be why the result does not fit the file.
            let warnings = report.warnings.iter().map(|warning| format!(" ({warning})"));
            Failure::Job(error.to_string() + &String::from_iter(warnings))
        })?;
        if let Some(path) = &self.preview {
            pellicle::write(path, &picture(&raster, palette)?)?;
        }

        console.tell("note", &report.notes);
        console.tell("warning", &report.warnings);
        let (shape, dtype) = (raster.samples.shape(), raster.samples.dtype());
        let size = Vec::from_iter(shape.iter().map(usize::to_string)).join(" x ");
        let colour = if raster.metadata.is_colour() { " colour" } else { "" };
        let text = format!(
            "wrote {}: {size} {dtype}{colour}, on {} in {}",
            self.output.display(),
            describe_backend(&report),
            describe_cost(&report)
        );
        let mut json = report_json(&report);
        json["output"] = self.output.to_string_lossy().into();
        json["shape"] = shape.into();
        json["dtype"] = dtype.to_string().into();
        console.report(&text, &json)
    }

    fn check(&self) -> Result<(), Failure> {
        let usage = |why: &str| Err(Failure::Usage(why.into()));
        if self.backend != Backend::Rtl && self.core != CoreArguments::default() {
            return usage(
                "--rows, --lanes, --bits and --simulator are for a core: add --backend rtl",
            );
        }
        if self.instructions.is_some() && !matches!(self.backend, Backend::Auto | Backend::Cpu) {
            return usage("--instructions is for the processor: use --backend cpu");
        }
        if let Some(preview) = &self.preview {
            if !preview.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("png")) {
                return usage("--preview writes a PNG: give it a name that ends in .png");
            }
            if absolute(preview) == absolute(&self.output) {
                return usage("--preview would overwrite the output: give it another name");
            }
            check_output(preview)?;
        }
        Ok(check_output(&self.output)?)
    }
}

fn absolute(path: &Path) -> PathBuf {
    std::path::absolute(path).unwrap_or_else(|_| path.into())
}

/// Such as `cpu (avx2)`.
pub fn describe_backend(report: &Report) -> String {
    match (report.instructions, report.simulator) {
        (Some(instructions), _) => format!("{} ({instructions})", report.backend),
        (_, Some(simulator)) => format!("{} ({simulator})", report.backend),
        _ => report.backend.to_string(),
    }
}

pub fn describe_cost(report: &Report) -> String {
    let time = duration(report.compute_seconds);
    report.cycles.map_or(time.clone(), |cycles| format!("{time}, {cycles} clocks"))
}

pub fn report_json(report: &Report) -> Value {
    let mut json = json!({
        "backend": report.backend.to_string(),
        "compute_seconds": report.compute_seconds,
        "instructions": report.instructions.map(|instructions| instructions.to_string()),
        "simulator": report.simulator.map(|simulator| simulator.to_string()),
        "cycles": report.cycles,
        "notes": report.notes,
        "warnings": report.warnings,
    });
    if let Some(fields) = json.as_object_mut() {
        fields.retain(|_, value| !value.is_null());
    }
    json
}
