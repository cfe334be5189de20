//! The library's messages name the command's flags. Here they name the options.

/// Those that are not the flag less its dashes.
const RENAMED: [(&str, &str); 9] = [
    ("--warp or --no-coregister", "coregister as the warp, or as false"),
    ("--no-coregister", "coregister=false"),
    ("--no-flatten", "flatten=false"),
    ("--ramp", "flatten's ramp"),
    ("--no-unwrap", "unwrap=false"),
    ("--warp", "coregister's warp"),
    ("`dprt inverse --size", "`idprt, size"),
    ("`dprt forward`", "`dprt`"),
    ("--simulator", "core's simulator"),
];

/// `--psf-as-is` becomes `psf_as_is`.
pub fn with_option_names(text: &str) -> String {
    let text = RENAMED.iter().fold(text.to_owned(), |text, (flag, name)| text.replace(flag, name));
    let word =
        |word: &str| word.strip_prefix("--").map_or(word.into(), |flag| flag.replace('-', "_"));
    Vec::from_iter(text.split(' ').map(word)).join(" ")
}
