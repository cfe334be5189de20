//! The relaxation core's IP package, with its testbench and C header.

use super::map::{self, Settings};
use super::words::*;
use super::{Config, MAX_HEIGHT};
use crate::Error;
use crate::package::{IpPackage, fill_in, flag, hex, testbench_placeholders};
use crate::part::Target;
use crate::verilog::File;

/// One pass of a frame through the core. Pixels are in row order.
#[derive(Clone, Debug)]
pub struct Pass {
    /// The register settings.
    pub settings: Settings,
    /// What goes in.
    pub input: Vec<Pixel>,
    /// What must come out.
    pub output: Vec<Pixel>,
}

/// Every file of the IP package, the manifest last. The testbench checks the core on `passes`.
pub fn package(
    config: &Config,
    name: &str,
    target: Target,
    passes: &[Pass],
) -> Result<Vec<File>, Error> {
    let Config { stages, max_width, video, .. } = *config;
    let square = (max_width, max_width);
    let (header, bench) = (c_header(config, name), testbench(config, name, passes));
    let registers = REGISTERS.map(|(name, offset)| (name.to_lowercase(), offset.into()));
    let parameters = serde_json::json!({
        "core": "relax",
        "stages": stages,
        "max_width": max_width,
        "video": video,
        "pad_tdata": config.pad_tdata,
        "header": header.path,
        "registers": serde_json::Map::from_iter(registers),
        "timed_frame": [square.0, square.1],
    });
    let (layout, timing) = (config.layout(square), config.timing(square));
    let (top, extra_files) = (&config.build(), vec![header]);
    let arguments = config.arguments();
    IpPackage {
        name,
        target,
        arguments,
        top,
        bench,
        extra_files,
        parameters,
        input: layout,
        output: layout,
        timing,
    }
    .files()
}

const REGISTERS: [(&str, u8); 9] = [
    ("CONTROL", map::CONTROL),
    ("STATUS", map::STATUS),
    ("BUILD", map::BUILD),
    ("SATURATED", map::SATURATED),
    ("WIDTH", map::WIDTH),
    ("HEIGHT", map::HEIGHT),
    ("MISFIT_GAIN", map::MISFIT_GAIN),
    ("TARGET_GAIN", map::TARGET_GAIN),
    ("STAGE", map::STAGE),
];

fn c_header(config: &Config, name: &str) -> File {
    let upper = name.to_uppercase();
    let section = |title: &str, values: &[(&str, i128)]| {
        let lines = values.iter().map(|(key, value)| format!("#define {upper}_{key} {value}\n"));
        format!("/* {title} */\n{}", String::from_iter(lines))
    };
    let offsets = REGISTERS.map(|(key, offset)| match offset {
        map::STAGE => format!("#define {upper}_{key}(k) ({offset:#04x} + 4 * (k))\n"),
        _ => format!("#define {upper}_{key} {offset:#04x}\n"),
    });
    let sizes = [
        ("STAGES", config.stages as i128),
        ("LANES", config.lanes as i128),
        ("MAX_WIDTH", config.max_width as i128),
        ("MAX_HEIGHT", MAX_HEIGHT as i128),
    ];
    let steps = [
        ("BYPASS", Action::Bypass as i128),
        ("SWEEP_PHASE", Action::SweepPhase as i128),
        ("SWEEP_LINEAR", Action::SweepLinear as i128),
        ("RESIDUAL", Action::Residual as i128),
        ("REVERSED", REVERSED),
        ("FROZEN", FROZEN),
    ];
    let pixel = [
        ("PIXEL_VALID", VALID),
        ("PIXEL_SATURATED", 1 << SATURATED_AT),
        ("ESTIMATE_AT", ESTIMATE_AT.into()),
        ("TURN", 1 << WIDTHS.phase),
        ("FULL_WEIGHT", WIDTHS.full_weight().into()),
        ("SOURCE_SHIFT", SOURCE_SHIFT.into()),
    ];
    let defines = [
        section("This core.", &sizes),
        format!("/* Byte offsets of the registers. */\n{}", offsets.concat()),
        section(
            "Values of CONTROL, STATUS and the gains.",
            &[("RUN", 1), ("BUSY", 1), ("GAIN_ONE", 1 << GAIN_FRACTION)],
        ),
        section("A STAGE register: one of four actions, ORed with optional flags.", &steps),
        section("A pixel. A right-hand side is (weight * estimate) >> SOURCE_SHIFT.", &pixel),
    ];
    let spare = config.layout((1, 1)).beat().lanes - config.lanes;
    let unused =
        (spare > 0).then(|| format!("\n * Each group of that many is followed by {spare} unused."));
    let placeholders = [
        ("@DEFINES@", defines.join("\n")),
        ("@PADDING@", flag("\n    uint32_t padding;", config.pad_tdata).into()),
        ("@UNUSED@", unused.unwrap_or_default()),
        ("@MIN_MU@", Gains::MIN_MU.to_string()),
        ("@UPPER@", upper.clone()),
        ("@NAME@", name.into()),
    ];
    File { path: format!("{name}.h"), text: fill_in(include_str!("driver.h.in"), &placeholders) }
}

/// The testbench, then its files of vectors.
fn testbench(config: &Config, name: &str, passes: &[Pass]) -> Vec<File> {
    let beats = |pass: &Pass| config.layout(pass.settings.shape).frame_beats();
    let cycles = |pass: &Pass| config.timing(pass.settings.shape).cycles_per_frame;
    let writes = Vec::from_iter(passes.iter().flat_map(|pass| {
        pass.settings.writes().into_iter().map(|(offset, value)| {
            let follows = if offset == map::CONTROL { beats(pass) } else { 0 };
            format!("{follows:08x}_{offset:02x}_{value:08x}\n")
        })
    }));
    let numbers = [
        ("@FRAMES@", passes.len()),
        ("@BITS@", config.layout((1, 1)).beat().bits()),
        ("@BEATS@", passes.iter().map(beats).sum()),
        ("@WRITES@", writes.len()),
        ("@FIRST_BEATS@", beats(&passes[0])),
        ("@FIRST_CYCLES@", cycles(&passes[0])),
        ("@MAX_CLOCKS@", 8 * (passes.iter().map(cycles).sum::<usize>() + writes.len())),
    ];
    let mut placeholders = testbench_placeholders(name, config.video, ["BITS"; 2]);
    placeholders.extend(numbers.map(|(placeholder, number)| (placeholder, number.to_string())));

    let vectors = |side: fn(&Pass) -> &Vec<Pixel>| {
        hex(passes.iter().flat_map(|pass| config.pack(pass.settings.shape, side(pass))))
    };
    let files = [
        ("tb.v", fill_in(include_str!("testbench.v.in"), &placeholders)),
        ("input.hex", vectors(|pass| &pass.input)),
        ("expected.hex", vectors(|pass| &pass.output)),
        ("writes.hex", writes.concat()),
    ];
    files.map(|(file, text)| File { path: format!("tb/{name}_{file}"), text }).into()
}
