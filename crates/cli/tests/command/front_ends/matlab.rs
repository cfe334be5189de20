use pellicle::RawOptions;
use pellicle_calls::{Job, spelling};
use pellicle_runtime::options::Options;

use super::{assert_current, explanation, keywords, read, wrapped};

const HEADING: &str = "% Options:\n";
/// Each function, and its job.
const FUNCTIONS: [(&str, &str); 6] = [
    ("unwrap", "unwrap"),
    ("oqm", "oqm"),
    ("deconvolve", "deconvolve"),
    ("dprt", "dprt forward"),
    ("idprt", "dprt inverse"),
    ("convolve", "dprt convolve"),
];

#[test]
fn matlabs_help_has_every_option() {
    for (function, job) in FUNCTIONS {
        let file = format!("crates/capi/matlab/+pellicle/{function}.m");
        let source = read(&file);
        let (head, rest) = source.split_once(HEADING).unwrap();
        let code: String =
            rest.split_inclusive('\n').skip_while(|line| line.starts_with('%')).collect();
        let mut text = format!("{head}{HEADING}");
        // MATLAB passes arrays, so nothing is read from raw files.
        let is_raw = |name| RawOptions::specs().iter().any(|raw| raw.name == name);
        for spec in keywords(job)
            .iter()
            .filter(|spec| Job::named(job).unwrap().uses(spec) && !is_raw(spec.name))
        {
            let help = format!("'{}': {}", spec.name, explanation(spec, spelling::matlab));
            text += &wrapped(&help, "%   ", "%       ", 120);
        }
        assert_current(&file, &(text + &code));
    }
}
