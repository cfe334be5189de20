//! The settings, checked and with SNAPHU's defaults.

use pellicle::Error;
use pellicle_unwrap::{MAX_PIXELS, MAX_SIDE};

use crate::costs::{CostFile, Mode};
use crate::files::{Frame, Input, Layout};
use crate::labels::LabelRules;
use crate::outputs::Outputs;
use crate::settings::keywords::DUMP_FILES;
use crate::{Failure, Settings};

const ANY_SIZE: [usize; 2] = [0, u32::MAX as usize];
const POSITIVE: [usize; 2] = [1, u32::MAX as usize];
const POSITIVE_NUMBER: [f64; 2] = [1e-6, 1e9];

pub struct Request<'a> {
    pub settings: &'a Settings,
    pub frame: Frame,
    pub input: Input<'a>,
    /// Whether the input is only to be labelled.
    pub only_labels: bool,
    pub magnitude: Option<Input<'a>>,
    pub mask: Option<Input<'a>>,
    /// The rows and the columns of the whole image that `EDGEMASK*` leave.
    pub unmasked: [std::ops::Range<usize>; 2],
    pub estimate: Option<Input<'a>>,
    pub coherence: Option<Coherence<'a>>,
    pub looks: f64,
    pub costs: Option<CostFile<'a>>,
    pub outputs: Outputs,
    pub labels: LabelRules,
    pub threads: Option<usize>,
}

pub enum Coherence<'a> {
    File(Input<'a>),
    /// It is estimated in a window of so many rows and columns, from a band of each of two files.
    Brightness {
        bands: [(Input<'a>, usize); 2],
        is_power: bool,
        window: [usize; 2],
    },
}

impl<'a> Request<'a> {
    pub fn new(settings: &'a Settings) -> Result<Self, Failure> {
        if let Some(fault) = &settings.fault {
            return Err(Error::input(fault.clone()).into());
        }
        refuse_what_is_lacking(settings)?;
        let only_labels = settings.is_on("REGROWCONNCOMPS");
        let input = if only_labels || settings.is_on("UNWRAPPED_IN") {
            Input::named(settings, "INFILE", "UNWRAPPEDINFILEFORMAT", Layout::AltLine)
        } else {
            Input::named(settings, "INFILE", "INFILEFORMAT", Layout::Complex)
        };
        let Some(input) = input.filter(|_| settings.get("LINELENGTH").is_some()) else {
            return Err(Failure::Verbatim("not enough input arguments.  type snaphu -h for help"));
        };
        let frame = frame(settings, &input)?;
        check_tiles(settings, &frame)?;

        let magnitude = Input::named(settings, "MAGFILE", "MAGFILEFORMAT", Layout::Float);
        let has_magnitude = magnitude.is_some() || input.layout != Layout::Float;
        let (coherence, looks) = coherence(settings, &frame, has_magnitude)?;
        let margin = |keyword| settings.number(keyword, 0, ANY_SIZE);
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let threads = settings.get("NPROC").map(|_| settings.number("NPROC", 1, POSITIVE));
        Ok(Self {
            settings,
            input,
            only_labels,
            magnitude,
            mask: settings.get("BYTEMASKFILE").map(Input::of_bytes),
            unmasked: [
                margin("EDGEMASKTOP")?..frame.rows.saturating_sub(margin("EDGEMASKBOT")?),
                margin("EDGEMASKLEFT")?..frame.columns.saturating_sub(margin("EDGEMASKRIGHT")?),
            ],
            estimate: Input::named(settings, "ESTIMATEFILE", "ESTFILEFORMAT", Layout::AltLine),
            coherence,
            looks: looks.clamp(1.0, 1e6),
            costs: costs(settings)?,
            outputs: Outputs::new(settings)?,
            labels: LabelRules {
                min_share: settings.number("MINCONNCOMPFRAC", 0.01, [0.0, 1.0])?,
                max_count: settings.number("MAXNCOMPS", 32, [1, i64::MAX as u64])?,
                in_bytes: settings.text("CONNCOMPOUTTYPE") != Some("UINT"),
            },
            threads: threads.transpose()?.map(|count| count.min(cores)),
            frame,
        })
    }
}

fn refuse_what_is_lacking(settings: &Settings) -> Result<(), Error> {
    const DUMPS: &str = "dumps of SNAPHU's solver";
    let is_norm = settings.text("PLPN").is_some_and(|p| p.parse().is_ok_and(|p: f64| p >= 0.0));
    let features = [
        ("WEIGHTFILE", true, "weights for SNAPHU's arcs"),
        ("COSTOUTFILE", true, "statistical costs to write"),
        ("PLPN", is_norm, "Lp norm of SNAPHU's costs"),
        ("STATCOSTMODE", settings.text("STATCOSTMODE") == Some("NOSTATCOSTS"), "unweighted costs"),
        ("ASSEMBLEONLY", settings.is_on("ASSEMBLEONLY"), "tiles to assemble"),
        ("DEBUG", settings.is_on("DEBUG"), DUMPS),
    ];
    let dumps = DUMP_FILES.split_ascii_whitespace().map(|keyword| (keyword, true, DUMPS));
    for (keyword, is_asked, what) in features.into_iter().chain(dumps) {
        if let Some(setting) = settings.get(keyword).filter(|_| is_asked) {
            let why = format!("Pellicle has no {what}; leave it out, or run SNAPHU itself");
            return Err(setting.fault(why));
        }
    }
    Ok(())
}

fn frame(settings: &Settings, input: &Input) -> Result<Frame, Error> {
    let columns = settings.number("LINELENGTH", 0, POSITIVE)?;
    let rows = input.rows(settings.get("LINELENGTH").expect("it is given"), columns)?;
    let span = |first: &str, count: &str, whole: usize| {
        let start = settings.number(first, 1, [1, whole])? - 1;
        // SNAPHU takes a count of 0 for all of them.
        let count = settings.number(count, 0, [0, whole - start])?;
        Ok::<_, Error>(start..if count == 0 { whole } else { start + count })
    };
    let piece =
        [span("PIECEFIRSTROW", "PIECENROW", rows)?, span("PIECEFIRSTCOL", "PIECENCOL", columns)?];
    let frame = Frame { rows, columns, piece };
    let (rows, columns) = frame.shape();
    if rows.max(columns) > MAX_SIDE || rows * columns > MAX_PIXELS {
        return Err(input.setting.fault(format!(
            "it is {rows} x {columns}, and the limits are {MAX_SIDE} a side and {MAX_PIXELS} pixels; \
             check the line length, or use --piece"
        )));
    }
    Ok(frame)
}

/// No tiles are made, but snaphu-py relies on SNAPHU to find a region that is larger than its last tile.
fn check_tiles(settings: &Settings, frame: &Frame) -> Result<(), Failure> {
    let last_side = |count: &str, overlap: &str, whole: usize| {
        let count = settings.number(count, 1, POSITIVE)? as f64;
        let overlap = settings.number(overlap, 0, ANY_SIZE)? as f64;
        let side = ((whole as f64 + (count - 1.0) * overlap) / count).ceil();
        Ok::<_, Error>((count, whole as f64 - (count - 1.0) * (side - overlap)))
    };
    let (down, rows) = last_side("NTILEROW", "ROWOVRLP", frame.rows)?;
    let (across, columns) = last_side("NTILECOL", "COLOVRLP", frame.columns)?;
    let region = settings.number("MINREGIONSIZE", 0, [i64::MIN, i64::MAX])?;
    if down * across > 1.0 && region as f64 > (rows * columns).max(0.0) {
        return Err(Failure::Verbatim("minimum region size too large for given tile parameters"));
    }
    Ok(())
}

/// Where the coherence comes from, and its number of looks.
fn coherence<'a>(
    settings: &'a Settings,
    frame: &Frame,
    has_magnitude: bool,
) -> Result<(Option<Coherence<'a>>, f64), Error> {
    let looks = settings.number("NCORRLOOKS", 23.8, POSITIVE_NUMBER)?;
    let brightness = |keyword| Input::named(settings, keyword, "AMPFILEFORMAT", Layout::AltSample);
    let is_power = settings.get("PWRFILE").is_some();
    let [first, second, stray] = if is_power {
        ["PWRFILE", "PWRFILE2", "AMPFILE2"]
    } else {
        ["AMPFILE", "AMPFILE2", "PWRFILE2"]
    };
    let (first, second) = (brightness(first), brightness(second));
    if let Some(stray) = settings.get(stray) {
        return Err(stray.fault("give either two files of amplitude or two of power"));
    }
    first.iter().chain(&second).try_for_each(|input| input.open(frame).map(drop))?;

    if let Some(file) = Input::named(settings, "CORRFILE", "CORRFILEFORMAT", Layout::AltLine) {
        return Ok((Some(Coherence::File(file)), looks));
    }
    let bands = match (first, second) {
        (Some(first), Some(second)) if has_magnitude => [(first, 0), (second, 0)],
        (Some(both), None) if has_magnitude && both.layout != Layout::Float => {
            [(both, 0), (both, 1)]
        }
        _ => return Ok((None, looks)),
    };
    let side = |wanted: &str, default, taken: &str, default_taken| {
        let ratio = settings.number(wanted, default, POSITIVE)?
            / settings.number(taken, default_taken, POSITIVE)?;
        Ok::<_, Error>(ratio / 2 * 2 + 1)
    };
    let window =
        [side("NCORRLOOKSAZ", 15, "NLOOKSAZ", 5)?, side("NCORRLOOKSRANGE", 3, "NLOOKSRANGE", 1)?];
    let length = |keyword, default| settings.number(keyword, default, POSITIVE_NUMBER);
    let looks_in_a_pixel = length("DR", 8.0)? / length("RANGERES", 10.0)? * length("DA", 20.0)?
        / length("AZRES", 6.0)?
        * length("NLOOKSOTHER", 1.0)?;
    let looks = window[0] as f64 * window[1] as f64 * looks_in_a_pixel;
    Ok((Some(Coherence::Brightness { bands, is_power, window }), looks))
}

fn costs(settings: &Settings) -> Result<Option<CostFile<'_>>, Error> {
    let Some(setting) = settings.get("COSTINFILE") else { return Ok(None) };
    let mode = match settings.text("STATCOSTMODE") {
        Some("DEFO") => Mode::Defo,
        Some("SMOOTH") => Mode::Smooth,
        _ => Mode::Topo,
    };
    Ok(Some(CostFile {
        setting,
        mode,
        cycle: settings.number("NSHORTCYCLE", 200, [1, 8192])?,
        // SNAPHU truncates it.
        falloff: settings.number("LAYFALLOFFCONST", 2.0_f64, [1.0, 1e9])? as i64,
    }))
}
