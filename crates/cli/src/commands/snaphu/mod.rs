mod install;

use std::ffi::OsString;
use std::ops::ControlFlow;
use std::path::Path;

use clap::Args;
use pellicle_snaphu::Terminal;

use crate::console::Console;

/// They are listed for the help. SNAPHU's grammar is not clap's, so [`run`] takes the words as they are.
#[derive(Args)]
#[command(disable_help_flag = true)]
pub struct Arguments {
    /// SNAPHU's options, its input and the input's line length; or --install DIR [--force], which puts a program named
    /// snaphu in DIR
    #[arg(value_name = "ARGS", trailing_var_arg = true, allow_hyphen_values = true)]
    words: Vec<OsString>,
}

/// The stand-in's arguments, if that is what the line asks for.
pub fn words_of(line: &[OsString]) -> Option<&[OsString]> {
    match line {
        [program, words @ ..]
            if Path::new(program).file_stem().is_some_and(|name| name == "snaphu") =>
        {
            Some(words)
        }
        [_, command, words @ ..] if command == "snaphu" => Some(words),
        _ => None,
    }
}

/// `launcher` starts this command, if this process's executable alone does not.
pub fn run(words: &[OsString], launcher: &[OsString]) -> u8 {
    let console = Console::new(false);
    if words.iter().any(|word| word.as_encoded_bytes().starts_with(b"--install")) {
        let outcome = install::run(words, launcher, &console);
        return console.finish(outcome);
    }
    let status = pellicle_snaphu::run(words, &console);
    console.finish(Ok(())).max(status)
}

impl Terminal for Console {
    fn say(&self, line: &str) {
        self.line(line);
    }

    fn complain(&self, line: &str) {
        self.tell_plainly(line);
    }

    fn progress(&self, share: f64) -> ControlFlow<()> {
        Console::progress(self)(share)
    }
}
