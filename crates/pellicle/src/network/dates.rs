//! The dates in the name of a file or of its folder, as radar programs write them.

use std::ops::Range;
use std::path::{self, Path};

use time::{Date, Month};

use crate::Metadata;

const MONTHS: [&str; 12] =
    ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
/// From Seasat on.
const YEARS: Range<i32> = 1978..2100;

pub fn compact(date: Date) -> String {
    format!("{:04}{:02}{:02}", date.year(), u8::from(date.month()), date.day())
}

/// Whether `text` has a digit for each 0 of `form`, a letter for each a, and otherwise its characters.
fn fits(text: &[u8], form: &str) -> bool {
    let fits = |(own, wanted): (&u8, u8)| match wanted {
        b'0' => own.is_ascii_digit(),
        b'a' => own.is_ascii_alphabetic(),
        b'_' => matches!(own, b'_' | b'-'),
        _ => *own == wanted,
    };
    text.len() >= form.len()
        && text.iter().zip(form.bytes()).all(fits)
        && !text.get(form.len()).is_some_and(u8::is_ascii_digit)
}

/// The dates that `text` starts with, and their length.
fn starting(text: &[u8]) -> Option<(Vec<Date>, usize)> {
    let number = |digits: Range<usize>| {
        text[digits].iter().fold(0, |sum, digit| 10 * sum + i32::from(digit - b'0'))
    };
    let date = |year: i32, month: i32, day: i32| {
        let date = Date::from_calendar_date(year, Month::try_from(month as u8).ok()?, day as u8);
        date.ok().filter(|_| YEARS.contains(&year))
    };
    // As in MintPy: the first satellite of ROI_PAC's users flew in 1991.
    let short = |at: usize| {
        let year = number(at..at + 2);
        date(
            year + if year >= 90 { 1900 } else { 2000 },
            number(at + 2..at + 4),
            number(at + 4..at + 6),
        )
    };
    let with_time = |length: usize| length + if fits(&text[length..], "T000000") { 7 } else { 0 };
    if fits(text, "00000000") {
        Some((vec![date(number(0..4), number(4..6), number(6..8))?], with_time(8)))
    } else if fits(text, "0000-00-00") {
        Some((vec![date(number(0..4), number(5..7), number(8..10))?], with_time(10)))
    } else if fits(text, "00aaa0000") {
        let month =
            MONTHS.iter().position(|name| name.as_bytes().eq_ignore_ascii_case(&text[2..5]))?;
        Some((vec![date(number(5..9), month as i32 + 1, number(0..2))?], 9))
    } else if fits(text, "000000_000000") {
        Some((vec![short(0)?, short(7)?], 13))
    } else {
        None
    }
}

/// The dates of one name, and the part of it that they span. A date that is repeated at once counts once.
fn of_name(name: &str) -> Option<(Vec<Date>, &str)> {
    let (bytes, mut found, mut at) = (name.as_bytes(), Vec::new(), 0);
    while at < bytes.len() {
        let is_start = at == 0 || !bytes[at - 1].is_ascii_digit();
        let (dates, length) =
            is_start.then(|| starting(&bytes[at..])).flatten().unwrap_or((Vec::new(), 1));
        found.extend(dates.into_iter().map(|date| (date, at..at + length, length == 13)));
        at += length;
    }
    // Other numbers of six digits may pass for dates, so these count only alone.
    if found.iter().any(|(_, _, is_short)| !is_short) {
        found.retain(|(_, _, is_short)| !is_short);
    }
    let span = found.first()?.1.start..found.last()?.1.end;
    found.dedup_by_key(|(date, ..)| *date);
    Some((found.into_iter().map(|(date, ..)| date).collect(), &name[span]))
}

/// Those of the name, or else of the nearest folder that has any.
fn of_path(path: &Path) -> Option<(Vec<Date>, String)> {
    let path = path::absolute(path).unwrap_or_else(|_| path.into());
    path.iter()
        .rev()
        .find_map(|name| of_name(&name.to_string_lossy()).map(|(dates, text)| (dates, text.into())))
}

/// The date or the two dates of an input, as its name or its folder spells them: `20200101-20200113`, for example.
pub fn spelled_dates(path: &Path) -> Option<String> {
    of_path(path).map(|(_, text)| text)
}

pub fn of_text(text: &str) -> Vec<Date> {
    of_name(text).map(|(dates, _)| dates).unwrap_or_default()
}

/// Two dates in the path come first, then two in the metadata, and then a single one of either.
pub fn of_file(path: &Path, metadata: &Metadata) -> Vec<Date> {
    let named = of_path(path).map(|(dates, _)| dates).unwrap_or_default();
    let stored = of_text(&metadata.radar_dates().join(" "));
    if named.len() != 2 && (stored.len() == 2 || named.is_empty()) { stored } else { named }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_names_of_radar_programs_are_read() {
        let pair = "20200604 20200616";
        for (path, dates, spelled) in [
            ("/merged/interferograms/20200604_20200616/filt_fine.int", pair, "20200604_20200616"),
            ("/a/20200604-20200616_utm.unw", pair, "20200604-20200616"),
            ("/a/filt_200604-200616-sim_HDR_4rlks_c10.int", pair, "200604-200616"),
            ("/a/geo_991231-000204.unw", "19991231 20000204", "991231-000204"),
            (
                "/a/S1AA_20200604T015631_20200616T015632_VVP012_INT80_G_ueF_1234_wrapped_phase.tif",
                pair,
                "20200604T015631_20200616T015632",
            ),
            (
                "/a/S1_100101_110101_IW2_20200604_20200616_VV_INT80_12E3.tif",
                pair,
                "20200604_20200616",
            ),
            (
                "/124D_04854_171313/20200604_20200616/20200604_20200616.geo.diff_pha.tif",
                pair,
                "20200604_20200616",
            ),
            ("/a/Phase_ifg_VV_04Jun2020_16Jun2020.img", pair, "04Jun2020_16Jun2020"),
            ("/a/2020-06-04_2020-06-16.tif", pair, "2020-06-04_2020-06-16"),
            ("/20200101_20201231/20200616.slc.tif", "20200616", "20200616"),
            ("/a/20200231_é120200616.tif", "", ""),
        ] {
            let found = Vec::from_iter(
                of_file(Path::new(path), &Metadata::default()).into_iter().map(compact),
            );
            assert_eq!(found.join(" "), dates, "{path}");
            assert_eq!(spelled_dates(Path::new(path)).unwrap_or_default(), spelled);
        }
    }
}
