use pellicle_checks::doctor::{Finding, examine};
use serde_json::json;

use crate::console::{Console, Failure};
use crate::flags::spell;

pub fn run(console: &Console) -> Result<(), Failure> {
    let findings = examine(spell);
    let line = |Finding { name, found, needed_for, install }: &Finding| match found {
        Some(found) => format!("ok       {name:<15} {found}\n"),
        None => format!(
            "missing  {name:<15} for {needed_for}: {}\n",
            install.as_deref().unwrap_or_default()
        ),
    };
    console.report(&String::from_iter(findings.iter().map(line)), &json!({ "findings": findings }))
}
