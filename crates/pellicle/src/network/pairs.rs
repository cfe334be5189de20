//! From the dates of the inputs to the pairs of the network.

use std::collections::BTreeMap;

use pellicle_network::Network;
use time::Date;

use super::dates::compact;
use crate::Error;

const MAX_DATES: usize = 2000;
const MAX_PAIRS: usize = 20_000;
/// A date that has an image of its own is paired with this many later ones.
const NEIGHBOURS: usize = 3;

pub struct Pairs {
    pub dates: Vec<Date>,
    pub network: Network,
    /// For each pair: its input; or that of its first date, and then that of its second.
    pub inputs: Vec<(usize, Option<usize>)>,
}

impl Pairs {
    /// Each input is its name and its dates. The pairs are sorted, so the order of the inputs does not matter.
    pub fn new(inputs: &[(String, Vec<Date>)]) -> Result<Self, Error> {
        let Some((first_name, first)) = inputs.first() else {
            return Err(Error::input("there are no inputs: give the pairs of a network"));
        };
        let mut by_dates = BTreeMap::new();
        for (input, (name, dates)) in inputs.iter().enumerate() {
            let problem = match dates.len() {
                0 => "has no dates: put them in its name or its folder's, as in 20200101_20200113"
                    .into(),
                3.. => {
                    format!("has {} dates: give it a name with only the pair's two", dates.len())
                }
                count if count != first.len() => {
                    format!(
                        "has {count} of a pair's two dates, and {first_name} has {}: give only pairs, or only one image for each date",
                        first.len()
                    )
                }
                count => {
                    let mut key = dates.clone();
                    key.sort();
                    let Some(other) = by_dates.insert(key, input) else { continue };
                    format!(
                        "has the same {} as {}: leave one out; coherence files are named by one pattern, such as '{{dir}}/{{pair}}.cor.tif'",
                        ["date", "dates"][count - 1],
                        inputs[other].0
                    )
                }
            };
            return Err(Error::input(format!("{name} {problem}")));
        }
        let mut dates = Vec::from_iter(by_dates.keys().flatten().copied());
        dates.sort();
        dates.dedup();
        if dates.len() < 2 {
            return Err(Error::input(format!(
                "{first_name} has one date, and is the only input: give at least two dates"
            )));
        }
        if dates.len() > MAX_DATES || inputs.len() > MAX_PAIRS {
            return Err(Error::input(format!(
                "there are {} inputs of {} dates, and a network has at most {MAX_PAIRS} and {MAX_DATES}: split it in time",
                inputs.len(),
                dates.len()
            )));
        }

        let sorted = Vec::from_iter(by_dates.into_values());
        let place = |date: &Date| dates.binary_search(date).expect("it is among them");
        let (pairs, inputs) = if first.len() == 2 {
            sorted
                .iter()
                .map(|&input| ([0, 1].map(|end| place(&inputs[input].1[end])), (input, None)))
                .unzip()
        } else {
            let later = |a: usize| (a + 1..dates.len()).take(NEIGHBOURS).map(move |b| [a, b]);
            (0..dates.len())
                .flat_map(later)
                .map(|[a, b]| ([a, b], (sorted[a], Some(sorted[b]))))
                .unzip()
        };
        let days =
            dates.iter().map(|date| f64::from(date.to_julian_day() - dates[0].to_julian_day()));
        Ok(Self { network: Network::new(days.collect(), pairs), dates, inputs })
    }

    pub fn len(&self) -> usize {
        self.inputs.len()
    }

    /// The first and the second.
    pub fn dates_of(&self, pair: usize) -> [Date; 2] {
        self.network.pairs[pair].map(|date| self.dates[date])
    }

    /// `YYYYMMDD_YYYYMMDD`.
    pub fn name(&self, pair: usize) -> String {
        self.dates_of(pair).map(compact).join("_")
    }
}
