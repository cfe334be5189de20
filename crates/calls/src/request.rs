//! The arrays and the options of one call.

use pellicle::{Error, Message, Raster, Report, Spelling, Value};
use pellicle_runtime::message;
use pellicle_runtime::options::{Given, Kind, Options};
use serde_json::Value as Json;

use crate::{Answer, Job};

/// What the bindings pass among the options, and the command takes as arguments or in files.
const ARGUMENTS: [(&str, &str); 5] = [
    ("network", "dates"),
    ("oqm", "path"),
    ("oqm", "alignments"),
    ("spectral", "path"),
    ("hdl", "folder"),
];

pub struct Request<'a> {
    pub job: &'static Job,
    pub given: Given,
    pub spelling: Spelling,
    arrays: Vec<(String, Raster<'a>)>,
}

impl<'a> Request<'a> {
    pub fn new(
        job: &'static Job,
        arrays: Vec<(String, Raster<'a>)>,
        options: &str,
        spelling: Spelling,
    ) -> Result<Self, Error> {
        let mut options: serde_json::Map<String, Json> = serde_json::from_str(options)
            .map_err(|why| Error::input(format!("the options are not a JSON object: {why}")))?;
        // The options of the rtl backend may be gathered under this name.
        match options.remove("core") {
            Some(Json::Object(core)) => {
                for (name, value) in core.into_iter().filter(|(_, value)| !value.is_null()) {
                    let twice = given_twice(&name);
                    if options.insert(name, value).is_some_and(|other| !other.is_null()) {
                        return Err(twice);
                    }
                }
            }
            None | Some(Json::Null) => {}
            Some(_) => return Err(Error::input(message!([core], " holds options by name"))),
        }
        let mut given = Given::default();
        for (name, value) in options {
            given.insert(&name, value_of(value));
        }

        let mut specs = job.specs();
        specs.retain(|spec| !spec.is_for_files);
        let is_known = |name: &str| {
            specs.iter().any(|spec| spec.name == name && spec.kind != Kind::Input)
                || ARGUMENTS.iter().any(|&(of, own)| job.name.starts_with(of) && own == name)
        };
        if let Some(unknown) = given.names().find(|name| !is_known(name)) {
            let known = specs
                .iter()
                .filter(|spec| job.uses(spec) && !matches!(spec.kind, Kind::Input | Kind::Output));
            let known = Message::join(known.map(|spec| Message::option(spec.name)), ", ");
            let unknown = Message::option(unknown);
            return Err(Error::input(message!("there is no option ", unknown, ": use ", known)));
        }
        for spec in specs.iter().filter(|spec| spec.kind == Kind::Input) {
            given.insert(spec.name, arrays.iter().any(|(name, _)| name == spec.name));
        }
        Ok(Self { job, given, spelling, arrays })
    }

    /// The defaults of a struct of options, with those that were given.
    pub fn options<O: Options>(&self) -> Result<O, Error> {
        O::defaults().with(&self.given)
    }

    /// Takes all arrays of that name, in order.
    pub fn arrays(&mut self, name: &str) -> Vec<Raster<'a>> {
        self.arrays.extract_if(.., |(own, _)| own == name).map(|(_, array)| array).collect()
    }

    pub fn optional(&mut self, name: &str) -> Option<Raster<'a>> {
        self.arrays(name).pop()
    }

    pub fn array(&mut self, name: &str) -> Result<Raster<'a>, Error> {
        self.optional(name).ok_or_else(|| Error::input(format!("give the array {name}")))
    }

    /// Builds the answer from those `results` that exist.
    pub fn answer(
        &self,
        results: impl IntoIterator<Item = (&'static str, Option<Raster<'static>>)>,
        report: &Report,
    ) -> Answer {
        let arrays = results.into_iter().filter_map(|(name, array)| Some((name, array?))).collect();
        Answer { arrays, report: report.to_json(self.spelling) }
    }

    /// For a job with one result.
    pub fn answer_with(&self, outcome: pellicle::Outcome) -> Answer {
        self.answer([("result", Some(outcome.raster))], &outcome.report)
    }
}

pub fn given_twice(name: &str) -> Error {
    Error::input(message!(Message::option(name), " is given twice: leave one of them out"))
}

/// An empty list counts as not given, since it is MATLAB's null.
fn value_of(json: Json) -> Value {
    match json {
        Json::Null => Value::None,
        Json::Bool(on) => on.into(),
        Json::Number(number) => match number.as_i128() {
            Some(whole) => Value::Integer(whole),
            None => number.as_f64().unwrap_or(f64::NAN).into(),
        },
        Json::String(text) => text.into(),
        Json::Array(items) if items.is_empty() => Value::None,
        Json::Array(items) => Value::List(items.into_iter().map(value_of).collect()),
        Json::Object(_) => json.to_string().into(),
    }
}
