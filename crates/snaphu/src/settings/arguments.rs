//! The command line, whose flags each stand for keywords.

use std::ffi::OsString;
use std::slice::Iter;

use super::Settings;

/// The keyword and the value that a flag sets by itself.
fn switch(flag: &str) -> Option<(&'static str, &'static str)> {
    Some(match flag {
        "-u" => ("UNWRAPPED_IN", "TRUE"),
        "-G" => ("REGROWCONNCOMPS", "TRUE"),
        "-t" => ("STATCOSTMODE", "TOPO"),
        "-d" => ("STATCOSTMODE", "DEFO"),
        "-s" => ("STATCOSTMODE", "SMOOTH"),
        "-n" => ("STATCOSTMODE", "NOSTATCOSTS"),
        "-i" => ("INITONLY", "TRUE"),
        "-S" => ("SINGLETILEREOPTIMIZE", "TRUE"),
        "-k" => ("RMTMPTILE", "FALSE"),
        "-v" => ("VERBOSE", "TRUE"),
        "--mst" => ("INITMETHOD", "MST"),
        "--mcf" => ("INITMETHOD", "MCF"),
        "--debug" | "--dumpall" => ("DEBUG", "TRUE"),
        "--assemble" => ("ASSEMBLEONLY", "TRUE"),
        _ => return None,
    })
}

/// The keywords whose values follow a flag.
fn operands(flag: &str) -> &'static [&'static str] {
    match flag {
        "-o" => &["OUTFILE"],
        "-c" => &["CORRFILE"],
        "-m" => &["MAGFILE"],
        "-M" => &["BYTEMASKFILE"],
        "-a" => &["AMPFILE"],
        "-A" => &["PWRFILE"],
        "-e" => &["ESTIMATEFILE"],
        "-w" => &["WEIGHTFILE"],
        "-g" | "-G" => &["CONNCOMPFILE"],
        "-b" => &["BPERP"],
        "-p" => &["PLPN"],
        "-l" => &["LOGFILE"],
        "--aa" => &["AMPFILE", "AMPFILE2"],
        "--AA" => &["PWRFILE", "PWRFILE2"],
        "--costinfile" => &["COSTINFILE"],
        "--costoutfile" => &["COSTOUTFILE"],
        "--nproc" => &["NPROC"],
        "--tiledir" => &["TILEDIR"],
        "--tile" => &["NTILEROW", "NTILECOL", "ROWOVRLP", "COLOVRLP"],
        "--piece" => &["PIECEFIRSTROW", "PIECEFIRSTCOL", "PIECENROW", "PIECENCOL"],
        _ => &[],
    }
}

impl Settings {
    /// Applies the arguments in order, and reads the configuration files that they name.
    pub(crate) fn of_arguments(arguments: &[OsString]) -> Self {
        let mut settings = Self::default();
        let mut words = arguments.iter();
        while let Some(word) = words.next().filter(|_| !settings.wants_help) {
            let text = word.to_string_lossy();
            if text.starts_with("--") || text == "-" {
                settings.apply(&text, &mut words);
            } else if let Some(letters) = text.strip_prefix('-') {
                for (at, letter) in letters.char_indices() {
                    // In a cluster such as -dvo, only the last flag can take a value.
                    let is_last = at + letter.len_utf8() == letters.len();
                    let values = if is_last { &mut words } else { &mut [].iter() };
                    settings.apply(&format!("-{letter}"), values);
                    if settings.fault.is_some() && !is_last {
                        break;
                    }
                }
            } else {
                settings.positional(word);
            }
        }
        settings
    }

    fn positional(&mut self, word: &OsString) {
        const PLACE: &str = "the command line";
        self.other_files.push(word.clone());
        match ["INFILE", "LINELENGTH"].into_iter().find(|keyword| self.get(keyword).is_none()) {
            Some(keyword) => self.set(keyword, word, PLACE),
            None => {
                let why =
                    format!("the input and its line length are already given; leave out {word:?}");
                self.refuse(PLACE, why);
            }
        }
    }

    fn apply(&mut self, flag: &str, words: &mut Iter<OsString>) {
        let (switch, operands) = (switch(flag), operands(flag));
        let count = if matches!(flag, "-f" | "-C") { 1 } else { operands.len() };
        let values: Vec<_> = words.take(count).collect();
        match flag {
            _ if values.len() < count => {
                let wanted = if count == 1 { "a value".into() } else { format!("{count} values") };
                self.refuse(flag, format!("give {wanted} after it, with a space between"));
            }
            "-h" | "--help" | "--info" | "--copyright" => self.wants_help = true,
            "-f" => self.read_config_file(values[0].as_ref(), flag),
            "-C" => self.read_line(&values[0].to_string_lossy(), flag),
            "-q" => {
                self.refuse(flag, "Pellicle does not evaluate SNAPHU's costs; run SNAPHU itself")
            }
            _ if switch.is_none() && operands.is_empty() => {
                self.refuse(flag, "there is no such option; type snaphu -h for help");
            }
            _ => {
                if let Some((keyword, value)) = switch {
                    self.set(keyword, value.as_ref(), flag);
                }
                operands
                    .iter()
                    .zip(values)
                    .for_each(|(keyword, value)| self.set(keyword, value, flag));
            }
        }
    }
}
