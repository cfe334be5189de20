//! Makes a flag of each option that the library defines. This is the only place that spells an option as `--flag`.

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser, ValueParser};
use clap::{Arg, ArgAction, ArgMatches, Command, ValueHint};
use pellicle::spectral::SceneOptions;
use pellicle::{Backend, RawOptions, RtlOptions, Value};
use pellicle_calls::{JOBS, Job};
use pellicle_runtime::options::{Given, Kind, Options, Spec};

/// Flags that are not the name of their option.
const RENAMED: [(&str, &str); 2] =
    [("path-difference", "opd"), ("no-kernel-signed", "kernel-unsigned")];

/// The command's [`Spelling`](pellicle::Spelling): `--psf-grid 2x3`, or `--no-filter` for one that is off.
pub fn spell(name: &str, value: &Value) -> String {
    match value {
        Value::None | Value::Bool(true) => format!("--{}", flag(name, false)),
        Value::Bool(false) => format!("--{}", flag(name, true)),
        value => format!("--{} {}", flag(name, false), typed(name, value)),
    }
}

fn flag(name: &str, is_off: bool) -> String {
    let flag = format!("{}{}", if is_off { "no-" } else { "" }, name.replace('_', "-"));
    RENAMED.iter().find(|(plain, _)| *plain == flag).map_or(flag, |&(_, own)| own.into())
}

/// A value of the option `name`, as one would type it.
fn typed(name: &str, value: &Value) -> String {
    let text = value.to_string();
    let is_size = |spec: Spec| spec.name == name && is_size(spec.kind);
    match value {
        Value::List(_) if JOBS.iter().flat_map(Job::specs).any(is_size) => text.replace(',', "x"),
        _ if text.is_empty() || text.contains(char::is_whitespace) => format!("{text:?}"),
        _ => text,
    }
}

fn is_size(kind: Kind) -> bool {
    matches!(kind, Kind::Shape | Kind::Volume | Kind::Voxel)
}

/// The library's options that the command with these `words` takes.
fn specs_of(words: &[&str]) -> Vec<Spec> {
    let only = |mut specs: Vec<Spec>, names: &[&str]| {
        specs.retain(|spec| names.contains(&spec.name));
        specs
    };
    let job = |name: &str| Job::named(name).expect("it is listed");
    let with_core = |of: &str| {
        let core = only(RtlOptions::specs(), job(of).core).into_iter();
        RawOptions::specs()
            .into_iter()
            .chain(core.map(|spec| spec.under("Options of the core")))
            .collect()
    };
    let mut specs = match words {
        ["verify", "dprt"] => with_core("dprt forward"),
        ["verify", "unwrap"] => with_core("unwrap"),
        ["verify", "oqm" | "deconvolve"] => RawOptions::specs(),
        ["verify", "spectral"] => SceneOptions::specs(),
        ["view"] => SceneOptions::specs(),
        ["hdl", "explore", "unwrap"] => {
            let mut specs = job("hdl generate unwrap").specs();
            specs.retain(|spec| !["name", "part", "mhz"].contains(&spec.name));
            for spec in specs.iter_mut().filter(|spec| spec.name == "frame_store") {
                spec.default = Value::None;
            }
            specs
        }
        // The search chooses the rest.
        ["hdl", "explore", kind] => only(
            job(&format!("hdl generate {kind}")).specs(),
            &[
                "n",
                "bits",
                "signed",
                "kernel_bits",
                "kernel_signed",
                "sum_bits",
                "wrap",
                "max_width",
                "width",
                "height",
                "kernel_size",
                "pixel_rate",
                "pad_tdata",
                "video",
            ],
        ),
        _ => Job::named(&words.join(" ")).map(Job::specs).unwrap_or_default(),
    };
    if matches!(words, ["verify" | "view", ..]) {
        specs.retain(|spec| !["compress", "cog"].contains(&spec.name));
    }
    specs
}

/// Adds the flags to `command`, which follows these `words`, and to the commands below it whose names are wanted.
pub fn add(command: Command, words: &[&str], is_wanted: &dyn Fn(&str) -> bool) -> Command {
    let job = Job::named(&words.join(" "));
    let command = command.args(specs_of(words).iter().map(|spec| argument(spec, job)));
    command.mut_subcommands(|below| {
        let name = below.get_name().to_owned();
        if is_wanted(&name) { add(below, &[words, &[&name]].concat(), is_wanted) } else { below }
    })
}

fn argument(spec: &Spec, job: Option<&Job>) -> Arg {
    let arg = Arg::new(spec.name)
        .long(flag(spec.name, spec.kind == Kind::Switch))
        .help(help(spec))
        .help_heading(spec.heading)
        .required(spec.is_required)
        .hide(job.is_some_and(|job| !job.uses(spec)));
    let arg = match spec.name {
        "colour_map" => arg.aliases(["colormap", "color-map"]),
        "bands" if job.is_some_and(|job| job.variant() == "temperature") => {
            arg.long("band").visible_alias("bands")
        }
        _ => arg,
    };
    let kind = spec.kind;
    let parser: ValueParser = match kind {
        Kind::Flag | Kind::Switch => return arg.action(ArgAction::SetTrue),
        Kind::Choice(names) => {
            let is_lacking = |name: &str| {
                let lacks =
                    |job: &Job| name.parse().is_ok_and(|one: Backend| !job.backends.contains(&one));
                spec.name == "backend" && job.is_some_and(lacks)
            };
            let values = names.iter().map(|&name| choice(name).hide(is_lacking(name)));
            PossibleValuesParser::new(values).map(Value::from).into()
        }
        _ if names_a_file(kind) => clap::builder::PathBufValueParser::new().map(Value::Path).into(),
        _ => (move |text: &str| kind.parse(text)).into(),
    };
    arg.value_parser(parser)
        .value_name(placeholder(spec))
        .value_hint(if names_a_file(kind) { ValueHint::AnyPath } else { ValueHint::Unknown })
        .action(if kind == Kind::Names { ArgAction::Append } else { ArgAction::Set })
        .allow_hyphen_values(matches!(kind, Kind::Number | Kind::Pair | Kind::Warp))
}

/// One of an option's possible values.
pub fn choice(name: &'static str) -> PossibleValue {
    PossibleValue::new(name).aliases((name == "grey").then_some("gray"))
}

fn names_a_file(kind: Kind) -> bool {
    matches!(kind, Kind::Path | Kind::Input | Kind::Output | Kind::OutputPath | Kind::Angle)
}

/// Stands for the option's value in a usage line.
pub fn placeholder(spec: &Spec) -> String {
    let usual = match spec.kind {
        Kind::Flag | Kind::Switch => "",
        Kind::Integer => "N",
        Kind::Names => "B,B,..",
        Kind::Input | Kind::Output => "F",
        Kind::Bytes => "SIZE",
        Kind::Shape => "ROWSxCOLS",
        Kind::Volume | Kind::Voxel => "[Zx]YxX",
        Kind::Gains => "G|R,G,B",
        Kind::Angle => "DEG|GRID",
        _ => &spec.name.to_uppercase(),
    };
    spec.placeholder.unwrap_or(usual).into()
}

fn help(spec: &Spec) -> String {
    let mut text = spec.description().spell(spell);
    if spec.kind == Kind::Output {
        text = format!("Also writes {}{}", text[..1].to_lowercase(), &text[1..]);
    }
    match spec.shown_default() {
        Some(value) if is_size(spec.kind) => {
            text + &format!(" [default: {}]", value.to_string().replace(',', "x"))
        }
        Some(value) => text + &format!(" [default: {value}]"),
        None => text,
    }
}

/// The options that the line gave to its command.
pub fn given(mut matches: &ArgMatches) -> Given {
    let mut words = Vec::new();
    while let Some((word, below)) = matches.subcommand() {
        words.push(word);
        matches = below;
    }
    let mut given = Given::default();
    for Spec { name, kind, .. } in specs_of(&words) {
        match kind {
            Kind::Flag | Kind::Switch if matches.get_flag(name) => {
                given.insert(name, kind == Kind::Flag)
            }
            Kind::Flag | Kind::Switch => {}
            Kind::Names => {
                if let Some(lists) = matches.get_many::<Value>(name) {
                    given
                        .insert(name, Value::List(lists.flat_map(Value::items).cloned().collect()));
                }
            }
            _ => given.insert(name, matches.get_one::<Value>(name).cloned().unwrap_or_default()),
        }
    }
    given
}
