use pellicle::spectral::SceneOptions;
use pellicle::{Execution, RawOptions, RtlOptions, Value};
use pellicle_calls::JOBS;
use pellicle_calls::spelling::python_name;
use pellicle_cli::flags::{placeholder, spell};
use pellicle_runtime::options::{Kind, Options, Spec};

use super::{assert_current, explanation};

const INTRODUCTION: &str = "# Options

This page lists the options that the command and the bindings share. A job's `--help` also lists those of the command
alone, such as `--mpi`. It is generated from the definitions in the library, which also give the
command's help and the keywords of the bindings. [The command](command.md) describes `-o`, `--preview` and `--json`.

The first column is the command's flag. The second is the keyword in [Python](python.md). [C and MATLAB](matlab.md) use
the same keyword, but write `lambda` for `lambda_`. Where the command reads an image from a file, the bindings take an
array. Where it writes a further result, they return one.
";

fn row(spec: &Spec) -> String {
    let flag = format!("{} {}", spec.mention().spell(spell), placeholder(spec));
    let keyword = match spec.kind {
        _ if spec.is_for_files => String::new(),
        Kind::Output => "a result".into(),
        Kind::Switch => format!("`{}=False`", spec.name),
        _ => format!("`{}`", python_name(spec.name)),
    };
    let in_backticks = |name: &str, value: &Value| format!("`{}`", spell(name, value));
    let mut meaning = explanation(spec, in_backticks);
    if spec.kind == Kind::Switch {
        meaning = spec.description().spell(in_backticks);
    }
    format!("| `{}` | {keyword} | {meaning} |\n", flag.trim_end().replace('|', "\\|"))
}

fn table(specs: &[Spec]) -> String {
    let rows: String = specs.iter().map(row).collect();
    format!("| Flag | Keyword | Meaning |\n|---|---|---|\n{rows}")
}

fn without(mut specs: Vec<Spec>, others: &[Spec]) -> Vec<Spec> {
    specs.retain(|spec| {
        others
            .iter()
            .all(|other| (other.name, other.description()) != (spec.name, spec.description()))
    });
    specs
}

#[test]
fn the_manual_has_every_option() {
    let common = [
        ("Every job that computes", without(Execution::specs(), &RtlOptions::specs())),
        ("Every job that reads raw files", RawOptions::specs()),
        ("Scenes, in `spectral` and `view`", without(SceneOptions::specs(), &RawOptions::specs())),
    ];
    let mut page = INTRODUCTION.to_owned();
    for (title, specs) in &common {
        page += &format!("\n## {title}\n\n{}", table(specs));
    }
    for job in JOBS {
        let own = common.iter().fold(job.specs(), |own, (_, specs)| without(own, specs));
        page += &format!("\n## `{}`\n\n", job.name);
        if job.computes() {
            let backends: Vec<String> =
                job.backends.iter().map(|backend| format!("`{backend}`")).collect();
            page += &format!("Its backends are {}.\n\n", backends.join(", "));
        }
        page += &table(&own);
    }
    assert_current("docs/options.md", &page);
}
