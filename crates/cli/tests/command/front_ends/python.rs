use pellicle_calls::spelling::{self, python_name};
use pellicle_runtime::options::{Kind, Spec};

use super::{assert_current, explanation, keywords, read, wrapped};

const HEAD: &str = r#""""The keyword options of each function.

This file is generated from the definitions in Rust, by the command's test `front_ends`.
"""

# fmt: off
import datetime
import os
from collections.abc import Mapping, Sequence
from typing import Literal, TypedDict

from numpy.typing import ArrayLike
"#;

/// The module, the function, the class of its options, and its jobs.
const FUNCTIONS: [(&str, &str, &str, &[&str]); 14] = [
    ("_unwrapping", "unwrap", "Unwrap", &["unwrap"]),
    ("_network", "network", "Network", &["network"]),
    ("_radar", "insar", "Insar", &["insar"]),
    ("_microscopy", "oqm", "Oqm", &["oqm"]),
    ("_deconvolution", "deconvolve", "Deconvolve", &["deconvolve"]),
    ("_deconvolution", "psf", "Psf", &["psf"]),
    ("_spectral", "reflectance", "Reflectance", &["spectral reflectance"]),
    ("_spectral", "composite", "Composite", &["spectral composite"]),
    ("_spectral", "index", "Index", &["spectral index"]),
    ("_spectral", "temperature", "Temperature", &["spectral temperature"]),
    ("_transform", "dprt", "Dprt", &["dprt forward"]),
    ("_transform", "idprt", "Idprt", &["dprt inverse"]),
    ("_transform", "convolve", "Convolve", &["dprt convolve"]),
    (
        "_cores",
        "generate_core",
        "Core",
        &[
            "hdl generate conv",
            "hdl generate dprt",
            "hdl generate idprt",
            "hdl generate relax",
            "hdl generate unwrap",
        ],
    ),
];

/// The options that a function has as parameters of its own.
fn parameters(module: &str, function: &str) -> Vec<String> {
    let source = read(&format!("crates/python/pellicle/{module}.py"));
    let signature =
        source.split_once(&format!("def {function}(")).unwrap().1.split_once("**").unwrap().0;
    let names = signature.split(':').filter_map(|part| part.split_whitespace().last());
    names.map(str::to_owned).collect()
}

fn annotation(spec: &Spec) -> String {
    let text = match spec.kind {
        _ if spec.name == "date" => "str | datetime.date",
        Kind::Switch if matches!(spec.name, "coregister" | "flatten") => "bool | ArrayLike",
        Kind::Flag | Kind::Switch => "bool",
        Kind::Integer => "int",
        Kind::IntegerOrAuto => "int | Literal[\"auto\"]",
        Kind::Number => "float",
        Kind::Text => "str",
        Kind::Choice(names) => &format!("Literal{names:?}"),
        Kind::Names => "Sequence[int | str]",
        Kind::Path if spec.name == "mask" => "ArrayLike | os.PathLike[str]",
        Kind::Path | Kind::OutputPath => "str | os.PathLike[str]",
        Kind::Bytes => "int | str",
        Kind::Period => "float | str",
        Kind::Looks => "float | tuple[int, int]",
        Kind::Shape => "int | tuple[int, int]",
        Kind::Pixel => "tuple[int, int]",
        Kind::Volume => "Sequence[int]",
        Kind::Voxel => "Sequence[float]",
        Kind::Gains => "float | Sequence[float]",
        Kind::Pair | Kind::Numbers | Kind::Warp | Kind::Angle => "ArrayLike",
        Kind::Unset | Kind::Input | Kind::Output => {
            panic!("{} must be a parameter of the function", spec.name)
        }
    };
    format!("{text} | None")
}

#[test]
fn python_has_every_option() {
    let covered: Vec<&str> = FUNCTIONS.iter().flat_map(|function| function.3).copied().collect();
    for job in pellicle_calls::JOBS {
        assert!(covered.contains(&job.name), "Python has no function for {}", job.name);
    }

    let mut text = HEAD.to_owned();
    for (module, function, class, jobs) in FUNCTIONS {
        let mut specs: Vec<Spec> = Vec::new();
        for spec in jobs.iter().flat_map(|job| keywords(job)) {
            if specs.iter().all(|earlier| earlier.name != spec.name) {
                specs.push(spec);
            }
        }
        text +=
            &format!("\n\nclass {class}Options(TypedDict, total=False):\n    \"\"\"Options:\n\n");
        let job = pellicle_calls::Job::named(jobs[0]).unwrap();
        for spec in specs.iter().filter(|spec| job.uses(spec)) {
            let help =
                format!("{}: {}", python_name(spec.name), explanation(spec, spelling::python));
            text += &wrapped(&help, "    ", "        ", 100);
        }
        text += "    \"\"\"\n\n";
        let own = parameters(module, function);
        for spec in specs.iter().filter(|spec| own.iter().all(|name| name != spec.name)) {
            text += &format!("    {}: {}\n", python_name(spec.name), annotation(spec));
        }
        if specs.iter().any(|spec| spec.name == "backend") {
            text += "    core: Mapping[str, int | str] | None\n";
        }
    }
    assert_current("crates/python/pellicle/_options.py", &text);
}
