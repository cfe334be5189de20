//! Shell completions and man pages, generated from the command's own description.

use std::path::PathBuf;

use clap::{Args, Command};
use clap_complete::Shell;
use serde_json::json;

use crate::console::{Console, Failure};

#[derive(Args)]
pub struct Completions {
    /// The shell. For bash, put `source <(pellicle completions bash)` in ~/.bashrc
    shell: Shell,
}

#[derive(Args)]
pub struct Man {
    /// A folder for all the pages, such as ~/.local/share/man/man1
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,
}

fn show(text: &[u8], console: &Console) -> Result<(), Failure> {
    let text = String::from_utf8_lossy(text);
    console.report(&text, &json!({ "text": text }))
}

impl Completions {
    pub fn run(self, mut command: Command, console: &Console) -> Result<(), Failure> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut command, "pellicle", &mut script);
        show(&script, console)
    }
}

impl Man {
    pub fn run(self, command: Command, console: &Console) -> Result<(), Failure> {
        let command = command.disable_help_subcommand(true);
        let Some(folder) = self.output else {
            let mut page = Vec::new();
            clap_mangen::Man::new(command).render(&mut page).expect("memory takes it");
            return show(&page, console);
        };
        let written = std::fs::create_dir_all(&folder)
            .and_then(|()| clap_mangen::generate_to(command, &folder));
        written.map_err(|why| {
            Failure::Job(format!(
                "cannot write to {folder:?}: {why}; check the path and its permissions"
            ))
        })?;
        console.report(
            &format!("wrote the pages to {}", folder.display()),
            &json!({ "output": folder.to_string_lossy() }),
        )
    }
}
