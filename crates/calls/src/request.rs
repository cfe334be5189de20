//! The arrays and the options of one call. A job takes those that it knows, and any other is an error.

use std::str::FromStr;

use pellicle::Raster;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::Failure;

pub struct Request<'a> {
    arrays: Vec<(String, Raster<'a>)>,
    options: Map<String, Value>,
    /// The options that have been asked for.
    known: Vec<&'static str>,
}

impl<'a> Request<'a> {
    pub fn new(arrays: Vec<(String, Raster<'a>)>, options: &str) -> Result<Self, Failure> {
        let options = serde_json::from_str(options)
            .map_err(|why| Failure::input(format!("the options are no JSON object: {why}")))?;
        Ok(Self { arrays, options, known: Vec::new() })
    }

    /// An option whose value is more options.
    pub fn nested(&mut self, name: &'static str) -> Result<Self, Failure> {
        Ok(Self {
            arrays: Vec::new(),
            options: self.take(name)?.unwrap_or_default(),
            known: Vec::new(),
        })
    }

    pub fn take<T: DeserializeOwned>(&mut self, name: &'static str) -> Result<Option<T>, Failure> {
        self.known.push(name);
        let value = self.options.remove(name).filter(|value| !value.is_null());
        let parsed = value.map(with_whole_numbers).map(|value| match value.as_i64() {
            // In MATLAB and in C, 0 and 1 are false and true.
            Some(bit @ (0 | 1)) => T::deserialize(&value)
                .or_else(|why| T::deserialize(Value::Bool(bit == 1)).map_err(|_| why)),
            _ => T::deserialize(value),
        });
        parsed
            .transpose()
            .map_err(|why| Failure::input(format!("the option {name} does not fit: {why}")))
    }

    pub fn needed<T: DeserializeOwned>(&mut self, name: &'static str) -> Result<T, Failure> {
        self.take(name)?.ok_or_else(|| Failure::input(format!("give the option {name}")))
    }

    /// One of the names that `T` parses.
    pub fn choice<T: FromStr<Err: std::fmt::Display>>(
        &mut self,
        name: &'static str,
    ) -> Result<Option<T>, Failure> {
        let parsed = self.take::<String>(name)?.map(|text| text.to_lowercase().parse());
        parsed
            .transpose()
            .map_err(|why| Failure::input(format!("the option {name} does not fit: {why}")))
    }

    pub fn choose<T: FromStr<Err: std::fmt::Display>>(
        &mut self,
        name: &'static str,
        field: &mut T,
    ) -> Result<(), Failure> {
        if let Some(value) = self.choice(name)? {
            *field = value;
        }
        Ok(())
    }

    /// All of that name, in order.
    pub fn arrays(&mut self, name: &str) -> Vec<Raster<'a>> {
        self.arrays.extract_if(.., |(own, _)| own == name).map(|(_, array)| array).collect()
    }

    pub fn optional(&mut self, name: &str) -> Option<Raster<'a>> {
        self.arrays(name).pop()
    }

    pub fn array(&mut self, name: &str) -> Result<Raster<'a>, Failure> {
        self.optional(name).ok_or_else(|| Failure::input(format!("give the array {name}")))
    }

    pub fn finish(self) -> Result<(), Failure> {
        match (self.arrays.first(), self.options.keys().next()) {
            (Some((name, _)), _) => Err(Failure::input(format!("this job takes no array {name}"))),
            (_, Some(name)) => Err(Failure::input(format!(
                "there is no option {name:?}: use {}",
                self.known.join(", ")
            ))),
            _ => Ok(()),
        }
    }
}

/// MATLAB's numbers are all floats, and in Python 1e9 is one.
fn with_whole_numbers(value: Value) -> Value {
    match value {
        Value::Array(values) => values.into_iter().map(with_whole_numbers).collect(),
        _ => match value
            .as_f64()
            .filter(|number| value.is_f64() && number.fract() == 0.0 && number.abs() < 1e18)
        {
            Some(whole) => (whole as i64).into(),
            None => value,
        },
    }
}
