//! The results of a flow, as JSON and as Markdown.

use std::fmt;

use pellicle_runtime::{Message, message};
use serde::Serialize;
use serde_json::{Map, Value};

use crate::fit::unwrap_fits;
use crate::yosys::{self, Primitives};
use crate::{Cells, CriticalPath, Flow, Manifest, Part};

/// A core on a part. It prints as Markdown.
#[derive(Clone, Debug, Serialize)]
pub struct Datasheet {
    top: String,
    parameters: Map<String, Value>,
    part: Part,
    #[serde(flatten)]
    pub(crate) cells: Cells,
    capacity: Cells,
    pub(crate) fits: bool,
    /// Why it does not fit, and what to do.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub misfit: Option<String>,
    target_mhz: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    fmax_mhz: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    meets_timing: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    critical_path: Option<CriticalPath>,
    cycles_per_frame: u64,
    frame_interval: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    timed_frame: Option<[u32; 2]>,
    /// At `fmax_mhz`, or without it at `target_mhz`.
    frames_per_second: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pixel_updates_per_second: Option<f64>,
    primitives: Primitives,
    pub(crate) tools: Vec<String>,
}

const SMALLER: &str = "`pellicle hdl explore` finds a core that fits";

impl Datasheet {
    pub(crate) fn new(core: &Manifest, flow: &Flow, primitives: Primitives, tool: String) -> Self {
        let (part, cells) = (flow.part, yosys::count(&primitives));
        let shortages = part.shortages(cells);
        let misfit = (!shortages.is_empty()).then(|| {
            let larger = part.larger_for(cells).map(|larger| format!("it fits an {larger}, or "));
            let (needs, larger) = (shortages.join(", "), larger.unwrap_or_default());
            let smaller =
                core.unwrapping().map_or(SMALLER.into(), |it| it.largest(&unwrap_fits(part)));
            format!("the core does not fit an {part}: it needs {needs}; {larger}{smaller}")
        });
        let mut sheet = Self {
            top: core.top.clone(),
            parameters: core.parameters(),
            part,
            cells,
            capacity: part.capacity,
            fits: misfit.is_none(),
            misfit,
            target_mhz: flow.mhz,
            fmax_mhz: None,
            meets_timing: None,
            critical_path: None,
            cycles_per_frame: core.cycles_per_frame.get(),
            frame_interval: core.frame_interval.get(),
            timed_frame: core.timed_frame,
            frames_per_second: 0.0,
            pixel_updates_per_second: None,
            primitives,
            tools: vec![tool],
        };
        sheet.set_rates(core);
        sheet
    }

    pub(crate) fn set_routed(&mut self, core: &Manifest, mhz: f64, path: Option<CriticalPath>) {
        (self.fmax_mhz, self.meets_timing) = (Some(mhz), Some(mhz >= self.target_mhz));
        self.critical_path = path;
        self.set_rates(core);
    }

    pub(crate) fn set_unplaced(&mut self, why: &str) {
        let part = self.part;
        self.fits = false;
        self.misfit =
            Some(format!("the core does not fit an {part}: nextpnr says \"{why}\"; {SMALLER}"));
    }

    fn set_rates(&mut self, core: &Manifest) {
        let frames = self.mhz() * 1e6 / self.frame_interval as f64;
        self.frames_per_second = frames;
        self.pixel_updates_per_second = core.pixel_updates().map(|updates| updates * frames);
    }

    fn mhz(&self) -> f64 {
        self.fmax_mhz.unwrap_or(self.target_mhz)
    }

    /// What to do, if the routed core is slower than was asked.
    pub fn missed_clock(&self) -> Option<Message> {
        let (fmax, target) = (self.fmax_mhz?, self.target_mhz);
        (fmax < target).then(|| {
            let own = self.parameters.get("part").and_then(Value::as_str).and_then(Part::named);
            let is_portable = own.is_none_or(|own| own.family != self.part.family);
            let primitives = is_portable
                .then(|| message!("generate it with ", [part = self.part.to_string()], ", or "));
            message!(
                "the core reaches {fmax:.1} MHz, not {target}: ",
                primitives.unwrap_or_default(),
                "try another ",
                [seed],
                ", or a smaller core"
            )
        })
    }

    fn write_speed(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let (mhz, target) = (self.mhz(), self.target_mhz);
        match self.fmax_mhz {
            Some(_) => writeln!(
                out,
                "- Clock: {mhz:.1} MHz, aiming for {target}. This is nextpnr's estimate after \
                 routing, at speed grade 6,\n  out of context: paths through the ports are not timed."
            )?,
            None => writeln!(out, "- Clock: not routed, so the rates below assume {mhz} MHz.")?,
        }
        if let Some(CriticalPath { signals, logic_ns, routing_ns }) = &self.critical_path {
            writeln!(
                out,
                "- Critical path: {logic_ns} ns of logic and {routing_ns} ns of routing."
            )?;
            signals.iter().try_for_each(|signal| writeln!(out, "  - through `{signal}`"))?;
        }
        let size = self.timed_frame.map(|[rows, columns]| format!(" of {rows} x {columns}"));
        let (clocks, size) = (self.cycles_per_frame, size.unwrap_or_default());
        writeln!(
            out,
            "- Latency of a frame{size}: {clocks} clocks, or {:.2} us.",
            clocks as f64 / mhz
        )?;
        let (interval, frames) = (self.frame_interval, self.frames_per_second);
        writeln!(out, "- Initiation interval: {interval} clocks, or {frames:.1} frames a second.")?;
        match self.pixel_updates_per_second {
            Some(rate) => {
                writeln!(out, "- That is {:.0} million pixel updates a second.", rate / 1e6)
            }
            None => Ok(()),
        }
    }
}

impl fmt::Display for Datasheet {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let parameters = self.parameters.iter().map(|(key, value)| format!("{key} = {value}"));
        writeln!(out, "# {} on {}\n", self.top, self.part)?;
        writeln!(out, "`{}`\n", Vec::from_iter(parameters).join(", "))?;
        writeln!(
            out,
            "| Cells      |    Used |      Of | Share |\n|------------|--------:|--------:|------:|"
        )?;
        for (kind, name) in Cells::NAMES.into_iter().enumerate() {
            let (used, has) = (self.cells.counts()[kind], self.capacity.counts()[kind]);
            let percent = 100.0 * self.part.shares(self.cells)[kind];
            writeln!(out, "| {name:<10} | {used:>7} | {has:>7} | {percent:>4.0}% |")?;
        }
        let verdict = if self.fits { "fits" } else { "does not fit" };
        writeln!(out, "\n- The core {verdict}. The cells are Yosys's count.")?;
        self.write_speed(out)?;
        writeln!(out, "\nMeasured with:")?;
        self.tools.iter().try_for_each(|tool| writeln!(out, "- {tool}"))
    }
}
