//! SNAPHU's keywords, and the values that each takes.

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    File,
    Integer,
    Number,
    Boolean,
    Choice(&'static [&'static str]),
}

const REAL_FORMATS: Kind = Kind::Choice(&["FLOAT_DATA", "ALT_LINE_DATA", "ALT_SAMPLE_DATA"]);
const FORMATS: Kind =
    Kind::Choice(&["COMPLEX_DATA", "FLOAT_DATA", "ALT_LINE_DATA", "ALT_SAMPLE_DATA"]);

/// What SNAPHU's solver holds on the way.
pub const DUMP_FILES: &str = "INITFILE FLOWFILE EIFILE ROWCOSTFILE COLCOSTFILE MSTROWCOSTFILE \
    MSTCOLCOSTFILE MSTCOSTSFILE CORRDUMPFILE RAWCORRDUMPFILE";

const KEYWORDS: &[(Kind, &str)] = &[
    (
        Kind::File,
        "INFILE OUTFILE CORRFILE MAGFILE BYTEMASKFILE ESTIMATEFILE COSTINFILE CONNCOMPFILE LOGFILE \
         AMPFILE AMPFILE2 PWRFILE PWRFILE2 WEIGHTFILE COSTOUTFILE TILEDIR DOTILEMASKFILE",
    ),
    (Kind::File, DUMP_FILES),
    (FORMATS, "INFILEFORMAT MAGFILEFORMAT"),
    (
        REAL_FORMATS,
        "UNWRAPPEDINFILEFORMAT OUTFILEFORMAT CORRFILEFORMAT AMPFILEFORMAT ESTFILEFORMAT",
    ),
    (Kind::Choice(&["TOPO", "DEFO", "SMOOTH", "NOSTATCOSTS"]), "STATCOSTMODE"),
    (Kind::Choice(&["MST", "MCF"]), "INITMETHOD"),
    (Kind::Choice(&["UCHAR", "UINT"]), "CONNCOMPOUTTYPE"),
    (
        Kind::Choice(&[
            "PINGPONG",
            "REPEATPASS",
            "SINGLEANTENNATRANSMIT",
            "SAT",
            "SINGLEANTTRANSMIT",
        ]),
        "TRANSMITMODE",
    ),
    (
        Kind::Boolean,
        "INITONLY UNWRAPPED_IN REGROWCONNCOMPS DEBUG VERBOSE SHADOW BIDIRLPN ASSEMBLEONLY \
         SINGLETILEREOPTIMIZE RMTMPTILE",
    ),
    (
        Kind::Integer,
        "LINELENGTH NPROC MAXNCOMPS NSHORTCYCLE EDGEMASKTOP EDGEMASKBOT EDGEMASKLEFT EDGEMASKRIGHT \
         PIECEFIRSTROW PIECEFIRSTCOL PIECENROW PIECENCOL NLOOKSRANGE NLOOKSAZ NLOOKSOTHER \
         NCORRLOOKSRANGE NCORRLOOKSAZ LAYWIDTH SIGSQSHORTMIN INITMAXFLOW ARCMAXFLOWCONST MAXFLOW KROWEI \
         KCOLEI KPERPDPSI KPARDPSI CS2SCALEFACTOR NMAJORPRUNE PRUNECOSTTHRESH NTILEROW NTILECOL ROWOVRLP \
         COLOVRLP TILECOSTTHRESH MINREGIONSIZE SCNDRYARCFLOWMAX CONNCOMPTHRESH MAXNFLOWCYCLES SOURCEMODE \
         NCONNNODEMIN",
    ),
    (
        Kind::Number,
        "NCORRLOOKS MINCONNCOMPFRAC PLPN ORBITRADIUS ALTITUDE EARTHRADIUS BPERP BASELINE \
         BASELINEANGLE_RAD BASELINEANGLE_DEG NEARRANGE DR DA RANGERES AZRES LAMBDA KDS SPECULAREXP \
         DZRCRITFACTOR DZEIMIN LAYMINEI SLOPERATIOFACTOR SIGSQEI DRHO RHOSCONST1 RHOSCONST2 CSTD1 CSTD2 \
         CSTD3 DEFAULTCORR RHOMINFACTOR DZLAYPEAK AZDZFACTOR DZEIFACTOR DZEIWEIGHT DZLAYFACTOR LAYCONST \
         LAYFALLOFFCONST SIGSQLAYFACTOR DEFOAZDZFACTOR DEFOTHRESHFACTOR DEFOMAX_CYCLE DEFOMAX_RAD \
         SIGSQCORR DEFOCONST THRESHOLD INITDZR INITDZSTEP MAXCOST COSTSCALE COSTSCALEAMBIGHT \
         DNOMINCANGLE TILEEDGEWEIGHT MAXNEWNODECONST MAXCYCLEFRACTION",
    ),
];

/// Each is followed by the keyword that it stands for.
const SYNONYMS: [(&str, &str); 11] = [
    ("AMPFILE1", "AMPFILE"),
    ("PWRFILE1", "PWRFILE"),
    ("LINELEN", "LINELENGTH"),
    ("DUMPALL", "DEBUG"),
    ("NOMRANGE", "NEARRANGE"),
    ("KSD", "KDS"),
    ("N", "SPECULAREXP"),
    ("DEFOLAYCONST", "DEFOCONST"),
    ("KROW", "KROWEI"),
    ("KCOL", "KCOLEI"),
    ("NTHREADS", "NPROC"),
];

/// The keyword's usual name, and its kind.
pub fn find(word: &str) -> Option<(&'static str, Kind)> {
    let word = SYNONYMS.iter().find(|(other, _)| *other == word).map_or(word, |(_, usual)| usual);
    KEYWORDS.iter().find_map(|&(kind, names)| {
        Some((names.split_ascii_whitespace().find(|name| *name == word)?, kind))
    })
}

pub fn boolean(word: &str) -> Option<bool> {
    match word {
        "TRUE" | "True" | "true" | "YES" | "Yes" | "yes" | "Y" | "y" | "1" => Some(true),
        "FALSE" | "False" | "false" | "NO" | "No" | "no" | "N" | "n" | "0" => Some(false),
        _ => None,
    }
}

impl Kind {
    /// The error says what it takes instead.
    pub fn check(self, value: &str) -> Result<(), String> {
        let (is_valid, wanted) = match self {
            Self::File => (!value.is_empty(), "the name of a file".into()),
            Self::Integer => (value.parse::<i64>().is_ok(), "a whole number".into()),
            Self::Number => (value.parse::<f64>().is_ok(), "a number, such as 23.8".into()),
            Self::Boolean => (boolean(value).is_some(), "TRUE or FALSE".into()),
            Self::Choice(choices) => (choices.contains(&value), choices.join(" or ")),
        };
        if is_valid { Ok(()) } else { Err(wanted) }
    }
}
