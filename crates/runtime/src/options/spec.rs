//! The definition of one option.

use std::ops::RangeInclusive;

use super::{Field, Kind};
use crate::{Message, Value};

/// All that the front ends, the checks and the manual know of an option.
#[derive(Clone, Debug, Default)]
pub struct Spec {
    /// In snake case; by default the name of its field.
    pub name: &'static str,
    /// The field's doc comment. Words in backticks are the names of other options.
    pub(super) doc: &'static str,
    /// The form of its values; by default the one that suits the field's type.
    pub kind: Kind,
    /// Stands for the value in a usage line.
    pub placeholder: Option<&'static str>,
    /// The field's default, if it has one that can be shown.
    pub default: Value,
    /// The range of the value, or of each of its numbers.
    pub range: Option<RangeInclusive<f64>>,
    /// It has no default.
    pub is_required: bool,
    /// It applies only to a job that reads and writes files, so the bindings lack it.
    pub is_for_files: bool,
    /// Conditions that must all hold if it is given.
    pub needs: Vec<Condition>,
    /// The options that cannot be given with it.
    pub conflicts: Vec<&'static str>,
    /// The section of the help that lists it.
    pub heading: Option<&'static str>,
    /// Further options that set the same field.
    pub(super) companions: Vec<Spec>,
}

/// What another option must be.
#[derive(Clone, Copy, Debug)]
pub struct Condition {
    /// That option.
    pub name: &'static str,
    /// The values that it may have. If there are none, it must be given.
    pub values: &'static [&'static str],
}

/// An ordinary option.
pub fn option() -> Spec {
    Spec::default()
}

/// An image. The command reads it from a file, and the bindings take an array.
pub fn input() -> Spec {
    option().kind(Kind::Input)
}

/// A further result. The command takes a file for it, and the bindings return an array.
pub fn output() -> Spec {
    option().kind(Kind::Output)
}

impl Spec {
    /// Gives it another name than its field has.
    pub fn named(self, name: &'static str) -> Self {
        Self { name, ..self }
    }

    /// Gives it another help text than its field's doc comment.
    pub fn help(self, doc: &'static str) -> Self {
        Self { doc, ..self }
    }

    /// Sets [`Self::kind`].
    pub fn kind(self, kind: Kind) -> Self {
        Self { kind, ..self }
    }

    /// Sets [`Self::placeholder`].
    pub fn shown_as(self, placeholder: &'static str) -> Self {
        Self { placeholder: Some(placeholder), ..self }
    }

    /// Sets [`Self::range`].
    pub fn range(self, min: f64, max: f64) -> Self {
        Self { range: Some(min..=max), ..self }
    }

    /// Sets [`Self::is_required`].
    pub fn required(self) -> Self {
        Self { is_required: true, ..self }
    }

    /// Sets [`Self::is_for_files`].
    pub fn for_files(self) -> Self {
        Self { is_for_files: true, ..self }
    }

    /// Sets [`Self::heading`], unless it has one.
    pub fn under(self, heading: &'static str) -> Self {
        Self { heading: self.heading.or(Some(heading)), ..self }
    }

    /// It can be given only with the option `name`.
    pub fn needs(self, name: &'static str) -> Self {
        self.only_if(name, &[])
    }

    /// It can be given only if the option `name` has one of these `values`.
    pub fn only_if(mut self, name: &'static str, values: &'static [&'static str]) -> Self {
        self.needs.push(Condition { name, values });
        self
    }

    /// It cannot be given with the option `name`.
    pub fn conflicts_with(mut self, name: &'static str) -> Self {
        self.conflicts.push(name);
        self
    }

    /// Adds an option that is on by default, and that turns this field's step off.
    pub fn switched_by(self, name: &'static str, help: &'static str) -> Self {
        self.along_with(option().named(name).help(help).kind(Kind::Switch))
    }

    /// Adds an option whose value the front end puts into this field, together with an image.
    pub fn along_with(mut self, companion: Spec) -> Self {
        self.companions.push(companion);
        self
    }

    /// With the name and the doc comment of its field, unless it has its own.
    pub fn of_field(self, name: &'static str, doc: &'static str) -> Self {
        let name = if self.name.is_empty() { name } else { self.name };
        Self { name, doc: if self.doc.is_empty() { doc } else { self.doc }, ..self }
    }

    pub(super) fn for_field(self, field: &dyn Field) -> Self {
        Self { kind: if self.kind == Kind::Unset { field.kind() } else { self.kind }, ..self }
    }

    /// The help text, with the options that it names.
    pub fn description(&self) -> Message {
        let parts = self.doc.trim().split('`').enumerate();
        parts.fold(Message::default(), |help, (place, part)| {
            match (place % 2, part.split_once(" = ")) {
                (0, _) => help.and(part),
                (_, Some((name, "false"))) => help.and(Message::setting(name, false)),
                (_, Some((name, value))) => help.and(Message::setting(name, value)),
                (_, None) => help.and(Message::option(part)),
            }
        })
    }

    /// The default, if it is a value that users could type, to four decimals.
    pub fn shown_default(&self) -> Option<Value> {
        let is_allowed = |number| self.range.as_ref().is_none_or(|range| range.contains(&number));
        match &self.default {
            _ if self.is_required => None,
            Value::None | Value::Bool(_) => None,
            Value::List(items) if items.is_empty() => None,
            // One that is out of range stands for "automatic".
            value if !value.number().is_none_or(is_allowed) => None,
            Value::Number(number) => Some(Value::Number((number * 1e4).round() / 1e4)),
            value => Some(value.clone()),
        }
    }

    /// Names the option as it is when it is given: a switch is then off.
    pub fn mention(&self) -> Message {
        match self.kind {
            Kind::Switch => Message::setting(self.name, false),
            _ => Message::option(self.name),
        }
    }
}

impl Condition {
    /// Such as "`method = arm`".
    pub fn mention(&self) -> Message {
        if self.values.is_empty() {
            return Message::option(self.name);
        }
        Message::join(self.values.iter().map(|&value| Message::setting(self.name, value)), " or ")
    }
}
