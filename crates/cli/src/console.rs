//! All that the command shows, and Ctrl-C.

use std::fmt::Display;
use std::io::{self, Write};
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};
use pellicle::{ErrorKind, Report};

use crate::flags::spell;

const INTERRUPTED_STATUS: u8 = 130;
const BAR_STEPS: u64 = 1000;
/// A job that ends sooner shows no bar.
const BAR_DELAY: Duration = Duration::from_millis(300);
/// What a job gets after a second signal, to stop the tool that it runs. `timeout` sends two.
const GRACE: Duration = Duration::from_millis(300);

static INTERRUPTED: AtomicBool = AtomicBool::new(false);
static WRITING: Mutex<()> = Mutex::new(());

/// Why the command ends with a status other than 0.
pub enum Failure {
    Job(String),
    Usage(String),
    Interrupted,
}

impl From<pellicle::Error> for Failure {
    fn from(error: pellicle::Error) -> Self {
        match error.kind() {
            ErrorKind::Cancelled => Self::Interrupted,
            _ => Self::Job(error.message().spell(spell)),
        }
    }
}

impl From<pellicle::RasterError> for Failure {
    fn from(error: pellicle::RasterError) -> Self {
        pellicle::Error::from(error).into()
    }
}

pub struct Console {
    json: bool,
    /// The progress bar, which is shown on stderr only if that is a terminal.
    bar: ProgressBar,
    started: Instant,
    /// The notes and the warnings so far, for the JSON.
    told: Mutex<[Vec<String>; 2]>,
    /// Why a line of the report could not be printed. The job continues, and fails once it is done.
    unprinted: OnceLock<String>,
}

impl Console {
    pub fn new(json: bool) -> Self {
        // The first Ctrl-C lets the job stop and tidy up; a second waits only for a write.
        crate::signals::handle(|| {
            if INTERRUPTED.swap(true, Ordering::Relaxed) {
                std::thread::sleep(GRACE);
                let _writing = WRITING.lock();
                std::process::exit(INTERRUPTED_STATUS.into());
            }
        });
        let style = ProgressStyle::with_template("{bar:40} {percent:>3}%  {elapsed}");
        let bar = ProgressBar::new(BAR_STEPS).with_style(style.expect("a valid template"));
        Self {
            json,
            bar,
            started: Instant::now(),
            told: Mutex::default(),
            unprinted: OnceLock::new(),
        }
    }

    /// The callback for a job's progress.
    pub fn progress(&self) -> impl Fn(f64) -> ControlFlow<()> + Sync {
        move |share| self.show(share)
    }

    /// The progress callback for job `index` of `count`.
    pub fn progress_of_part(
        &self,
        index: usize,
        count: usize,
    ) -> impl Fn(f64) -> ControlFlow<()> + Sync {
        move |share| self.show((index as f64 + share) / count as f64)
    }

    /// The progress callback for one of `count` jobs that may run side by side. The bar follows the job if it is
    /// alone, and otherwise counts those that have finished.
    pub fn progress_among(&self, count: usize) -> impl Fn(f64) -> ControlFlow<()> + Sync {
        move |share| self.show(if count == 1 { share } else { 0.0 })
    }

    pub fn count_finished(&self, finished: usize, count: usize) {
        let _ = self.show(finished as f64 / count as f64);
    }

    /// The bar never goes back.
    fn show(&self, share: f64) -> ControlFlow<()> {
        if self.started.elapsed() > BAR_DELAY {
            self.bar.set_position(self.bar.position().max((share * BAR_STEPS as f64) as u64));
        }
        match self.check_interrupt() {
            Ok(()) => ControlFlow::Continue(()),
            Err(_) => ControlFlow::Break(()),
        }
    }

    pub fn check_interrupt(&self) -> Result<(), Failure> {
        if INTERRUPTED.load(Ordering::Relaxed) { Err(Failure::Interrupted) } else { Ok(()) }
    }

    /// While this is held, no Ctrl-C ends the process, which would leave temporary files.
    pub fn hold_exit(&self) -> MutexGuard<'static, ()> {
        WRITING.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Lines for stderr, each behind its `label`.
    pub fn tell(&self, label: &str, lines: impl IntoIterator<Item = impl Display>) {
        for line in lines {
            self.tell_plainly(format_args!("{label}: {line}"));
        }
    }

    pub fn tell_plainly(&self, line: impl Display) {
        let _ = self.bar.suspend(|| writeln!(io::stderr(), "{line}"));
    }

    /// Prints notes and warnings on stderr now, and keeps them for the JSON report.
    pub fn remark(&self, notes: &[String], warnings: &[String]) {
        self.tell("note", notes);
        self.tell("warning", warnings);
        let mut told = self.told.lock().unwrap_or_else(PoisonError::into_inner);
        told[0].extend_from_slice(notes);
        told[1].extend_from_slice(warnings);
    }

    /// Prints and keeps the notes and the warnings of a job.
    pub fn remark_on(&self, report: &Report) {
        let [notes, warnings] = report.remarks(spell);
        self.remark(&notes, &warnings);
    }

    /// A line of the text report, ahead of the rest.
    pub fn line(&self, text: &str) {
        if !self.json
            && let Err(Failure::Job(why)) = self.bar.suspend(|| print(text))
        {
            let _ = self.unprinted.set(why);
        }
    }

    /// The report, in the form that was asked for.
    pub fn report(&self, text: &str, json: &serde_json::Value) -> Result<(), Failure> {
        self.bar.finish_and_clear();
        if !self.json {
            return print(text.trim_end());
        }
        let ([notes, warnings], mut json) =
            (self.told.lock().unwrap_or_else(PoisonError::into_inner).clone(), json.clone());
        (json["notes"], json["warnings"]) = (notes.into(), warnings.into());
        print(&json.to_string())
    }

    pub fn finish(self, outcome: Result<(), Failure>) -> u8 {
        self.bar.finish_and_clear();
        let printed = self.unprinted.get().map_or(Ok(()), |why| Err(Failure::Job(why.clone())));
        let (status, why) = match outcome.and(printed) {
            Ok(()) => return 0,
            Err(Failure::Job(why)) => (1, why),
            Err(Failure::Usage(why)) => (2, why),
            Err(Failure::Interrupted) => {
                (INTERRUPTED_STATUS, "interrupted; nothing is half written".into())
            }
        };
        self.tell("error", [why]);
        status
    }
}

fn print(text: &str) -> Result<(), Failure> {
    match writeln!(io::stdout(), "{text}") {
        Err(fault) if !has_no_reader(&fault) => {
            Err(Failure::Job(format!("cannot print the report: {fault}")))
        }
        _ => Ok(()),
    }
}

/// A pipe was closed, or the terminal has hung up.
fn has_no_reader(fault: &io::Error) -> bool {
    #[cfg(unix)]
    if fault.raw_os_error() == Some(libc::EIO) {
        use std::os::fd::AsFd;
        use std::os::unix::fs::FileTypeExt;

        // A terminal that has hung up no longer says that it is one.
        let stdout = io::stdout().as_fd().try_clone_to_owned().map(std::fs::File::from);
        let kind = stdout.and_then(|file| file.metadata()).map(|file| file.file_type());
        return kind.is_ok_and(|kind| kind.is_char_device());
    }
    fault.kind() == io::ErrorKind::BrokenPipe
}

/// Seconds as people read them.
pub fn duration(seconds: f64) -> String {
    if seconds < 1.0 { format!("{:.2} ms", seconds * 1e3) } else { format!("{seconds:.2} s") }
}
