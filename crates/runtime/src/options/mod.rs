//! Each option is defined once: as a field of its job's struct, in [`options!`](crate::options!), with its help,
//! default, range and rules. The command's flags, the bindings' keywords, the checks and the manual's list
//! all come from that definition.
//!
//! ```
//! use pellicle_runtime::options::{Given, Options, option};
//!
//! pellicle_runtime::options! {
//!     /// How to blur.
//!     #[derive(Clone)]
//!     pub struct BlurOptions: Default {
//!         /// Blur more than once.
//!         pub repeat: bool = false => option(),
//!         /// The number of passes.
//!         pub passes: usize = 2 => option().range(1.0, 9.0).needs("repeat"),
//!     }
//! }
//!
//! let mut given = Given::default();
//! given.insert("passes", 3);
//! let refusal = BlurOptions::default().with(&given).err().unwrap();
//! assert_eq!(refusal.to_string(), "`passes` needs `repeat` too");
//! ```

mod given;
mod kind;
mod macros;
mod rules;
mod setting;
mod spec;

pub use given::Given;
pub use kind::Kind;
use rules::State;
pub use setting::{Field, Setting};
pub use spec::{Condition, Spec, input, option, output};

use crate::{Error, Message, Value, message};

/// Is called with the definition and the field of each option.
pub type Visitor<'a> = dyn FnMut(Spec, &mut dyn Field) + 'a;

/// A struct of options. [`options!`](crate::options!) implements the first two methods.
pub trait Options: Clone {
    /// The struct with every option at its default. Required options have a placeholder.
    fn defaults() -> Self;

    /// Visits the options in the order of their definitions.
    fn visit(&mut self, visitor: &mut Visitor);

    /// The definition of every option.
    fn specs() -> Vec<Spec> {
        states(&mut |visitor| Self::defaults().visit(visitor))
            .into_iter()
            .map(State::into_spec)
            .collect()
    }

    /// Applies the options that a front end was `given`. Those of other structs are ignored.
    ///
    /// # Errors
    /// A value has the wrong form, a required option is missing, or two options do not go together.
    fn with(mut self, given: &Given) -> Result<Self, Error> {
        apply(&mut |visitor| self.visit(visitor), given)?;
        Ok(self)
    }

    /// Checks the ranges and the rules. An option counts as given if it differs from its default.
    ///
    /// The parameters of a method that is not chosen are allowed, since a program may fill in one struct and then
    /// run each method with it.
    ///
    /// # Errors
    /// A value is out of range, or two options do not go together.
    fn validate(&self) -> Result<(), Error> {
        let states = compared(&mut |visitor| self.clone().visit(visitor), Self::specs());
        rules::check_ranges(&states)?;
        rules::check(&states)
    }

    /// Checks the ranges alone.
    ///
    /// # Errors
    /// A value is out of range.
    fn validate_ranges(&self) -> Result<(), Error> {
        rules::check_ranges(&compared(&mut |visitor| self.clone().visit(visitor), Self::specs()))
    }
}

/// Runs a visitor over one struct. It keeps the code below from being compiled for each of them.
type Walk<'a> = dyn FnMut(&mut Visitor) + 'a;

fn states(walk: &mut Walk) -> Vec<State> {
    let mut states = Vec::new();
    walk(&mut |mut spec, field| {
        for companion in std::mem::take(&mut spec.companions) {
            let is_switch = companion.kind == Kind::Switch;
            let value = if is_switch { Value::Bool(!field.is_off()) } else { Value::None };
            states.push(State {
                spec: companion,
                value,
                is_given: false,
                is_companion: !is_switch,
            });
        }
        states.push(State {
            spec: spec.for_field(field),
            value: field.get(),
            is_given: false,
            is_companion: false,
        });
    });
    states
}

/// With those options as given that differ from the defaults of `specs`.
fn compared(walk: &mut Walk, specs: Vec<Spec>) -> Vec<State> {
    let mut states = states(walk);
    for (state, spec) in states.iter_mut().zip(specs) {
        state.is_given = spec.is_required || ![spec.default, Value::None].contains(&state.value);
    }
    states.retain(|state| !state.is_companion);
    states
}

fn apply(walk: &mut Walk, given: &Given) -> Result<(), Error> {
    let mut outcome = Ok(());
    walk(&mut |spec, field| {
        if outcome.is_ok() {
            outcome = set(&spec.for_field(field), field, given);
        }
    });
    outcome?;
    let mut states = states(walk);
    for state in &mut states {
        match given.get(state.spec.name) {
            // A flag that is off, or a step that is left on, asks for nothing.
            Some(value) if matches!(state.spec.kind, Kind::Flag | Kind::Switch) => {
                state.value = Value::Bool(converted(&state.spec, value)?);
                state.is_given = state.value == Value::Bool(state.spec.kind == Kind::Flag);
            }
            Some(Value::Bool(false)) | None => {}
            Some(_) => state.is_given = true,
        }
    }
    rules::check_required(&states)?;
    rules::check(&states)?;
    rules::check_effects(&states)
}

fn set(spec: &Spec, field: &mut dyn Field, given: &Given) -> Result<(), Error> {
    for switch in spec.companions.iter().filter(|companion| companion.kind == Kind::Switch) {
        if given.get(switch.name).map(|value| converted(switch, value)).transpose()? == Some(false)
        {
            field.turn_off();
        }
    }
    let value = match (spec.kind, given.get(spec.name)) {
        (Kind::Input | Kind::OutputPath, _) | (_, None) => return Ok(()),
        (Kind::Output, Some(Value::Path(_))) => Value::Bool(true),
        (kind, Some(value)) => {
            kind.normalise(value.clone()).map_err(|why| misfit(spec, Error::input(why)))?
        }
    };
    field.set(value).map_err(|why| misfit(spec, why))
}

fn converted<T: Setting>(spec: &Spec, value: &Value) -> Result<T, Error> {
    T::from_value(value.clone()).map_err(|why| misfit(spec, why))
}

fn misfit(spec: &Spec, why: Error) -> Error {
    Error::new(why.kind(), message!("cannot use ", Message::option(spec.name), ": ", why))
}
