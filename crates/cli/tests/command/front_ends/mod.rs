//! Every front end and the manual must have every option. Their lists are generated from the definitions.
//! `PELLICLE_UPDATE=1 cargo test --test command front_ends` writes them again.

mod manual;
mod matlab;
mod python;

use std::fs;
use std::path::{Path, PathBuf};

use pellicle::{Message, Spelling, Value};
use pellicle_calls::{JOBS, Job};
use pellicle_cli::flags::spell;
use pellicle_runtime::message;
use pellicle_runtime::options::{Kind, Spec};

use crate::Sandbox;

fn path_of(file: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(file)
}

fn read(file: &str) -> String {
    fs::read_to_string(path_of(file)).unwrap()
}

fn assert_current(file: &str, text: &str) {
    if std::env::var_os("PELLICLE_UPDATE").is_some() {
        fs::write(path_of(file), text).unwrap();
    }
    assert!(
        read(file) == text,
        "{file} does not list today's options: run this test with PELLICLE_UPDATE=1"
    );
}

/// The options that a binding takes by name.
fn keywords(job: &str) -> Vec<Spec> {
    let job = Job::named(job).unwrap();
    let mut specs = job.specs();
    specs.retain(|spec| !spec.is_for_files && spec.kind != Kind::Output);
    specs.retain(|spec| job.uses(spec) || spec.name == "device");
    if let Some(backend) = specs.iter_mut().find(|spec| spec.name == "backend") {
        backend.kind = Kind::Choice(&pellicle::Backend::NAMES[..job.backends.len()]);
    }
    specs
}

/// The help of an option, with its values, its range and its default.
fn explanation(spec: &Spec, spelling: Spelling) -> String {
    let mut text = match spec.kind {
        Kind::Switch => {
            let help = spec.description().spell(spelling);
            message!(spec.mention(), " ", help[..1].to_lowercase(), help[1..].to_owned())
        }
        _ => spec.description(),
    };
    if let Kind::Choice(names) = spec.kind {
        text = message!(text, " One of ", names.join(", "), ".");
    }
    if let Some(range) = spec.range.as_ref().filter(|range| *range.end() < 2e3) {
        text = message!(text, format!(" From {} to {}.", range.start(), range.end()));
    }
    for condition in spec.needs.iter().filter(|condition| condition.name != "product") {
        text = message!(text, " It needs ", condition.mention(), ".");
    }
    if let Some(default) = spec.shown_default() {
        text = message!(text, " The default is ", Message::setting(spec.name, default), ".");
    }
    text.spell(spelling)
}

fn wrapped(text: &str, first_indent: &str, indent: &str, width: usize) -> String {
    let options =
        textwrap::Options::new(width).initial_indent(first_indent).subsequent_indent(indent);
    textwrap::fill(
        text,
        options.break_words(false).word_splitter(textwrap::WordSplitter::NoHyphenation),
    ) + "\n"
}

#[test]
fn the_command_has_every_option() {
    let sandbox = Sandbox::new();
    for job in JOBS {
        let help = sandbox.succeeds(&format!("{} --help", job.name)).stdout;
        for spec in job.specs().iter().filter(|spec| job.uses(spec)) {
            let flag = spec.mention().spell(spell);
            let mut words = help.split(|letter: char| letter.is_whitespace() || letter == ']');
            assert!(words.any(|word| word == flag), "{} lacks {flag}", job.name);
        }
    }
}

#[test]
fn rules_and_help_name_only_options_that_exist() {
    let all: Vec<Spec> = JOBS.iter().flat_map(Job::specs).collect();
    let exists = |name: &str| name == "product" || all.iter().any(|spec| spec.name == name);
    for spec in &all {
        let help = spec.description().spell(|name, _| format!("<{name}>"));
        assert!(help.ends_with('.'), "the help of {} is not a sentence", spec.name);
        let in_help = help.split('<').skip(1).filter_map(|rest| Some(rest.split_once('>')?.0));
        let in_rules =
            spec.needs.iter().map(|condition| condition.name).chain(spec.conflicts.clone());
        for name in in_help.chain(in_rules.map(|name| -> &str { name })) {
            assert!(exists(name), "{} names {name}", spec.name);
        }
    }
}

#[test]
fn one_rule_is_refused_in_the_spelling_of_each_front_end() {
    use pellicle_calls::spelling::{json, matlab, python};

    let phase =
        || vec![("phase".into(), pellicle::Raster::new(pellicle::ndarray::Array2::<f32>::eye(9)))];
    let expected: [(Spelling, _); 4] = [
        (spell, ["--lambda has", "give --method arm"]),
        (python, ["`lambda_` has", "give `method=\"arm\"`"]),
        (json, ["\"lambda\" has", "give \"method\": \"arm\""]),
        (matlab, ["'lambda' has", "give ('method', 'arm')"]),
    ];
    for (spelling, [start, end]) in expected {
        // It is refused even at its default value.
        let result =
            pellicle_calls::call("unwrap", phase(), r#"{"lambda": 0.1}"#, spelling, &mut || false);
        let message = result.err().unwrap().message;
        assert!(message.starts_with(start) && message.ends_with(end), "{message}");
    }
    assert_eq!(spell("psf_grid", &[2, 3].into()), "--psf-grid 2x3");
    assert_eq!(spell("filter", &Value::Bool(false)), "--no-filter");

    let mut options = pellicle::unwrap::UnwrapOptions::default();
    options.looks = 0.5;
    let error = pellicle::unwrap::unwrap(&phase()[0].1, &options, &Default::default()).unwrap_err();
    assert!(error.to_string().starts_with("`looks = 0.5` is out of range"), "{error}");
}
