//! Checks options against their ranges and against each other.

use super::Spec;
use crate::{Error, Message, Value, message, within};

/// An option, with the value that it has now.
pub struct State {
    pub spec: Spec,
    pub value: Value,
    pub is_given: bool,
    /// Its value is part of another option's field, so only a front end knows it.
    pub is_companion: bool,
}

impl State {
    /// The definition, with this value as its default.
    pub fn into_spec(self) -> Spec {
        Spec { default: self.value, ..self.spec }
    }
}

pub fn check_required(states: &[State]) -> Result<(), Error> {
    match states.iter().find(|state| state.spec.is_required && !state.is_given) {
        Some(missing) => Err(Error::input(message!("give ", missing.spec.mention()))),
        None => Ok(()),
    }
}

pub fn check_ranges(states: &[State]) -> Result<(), Error> {
    for State { spec, value, .. } in states.iter().filter(|state| state.is_given) {
        let Some(range) = &spec.range else { continue };
        for number in value.items().iter().filter_map(Value::number) {
            within(spec.name, number, range.clone())?;
        }
    }
    Ok(())
}

/// Rules about an option that these `states` lack do not apply.
pub fn check(states: &[State]) -> Result<(), Error> {
    let find = |name: &str| states.iter().find(|state| state.spec.name == name);
    for State { spec, .. } in states.iter().filter(|state| state.is_given) {
        let mut others = spec.conflicts.iter().filter_map(|name| find(name));
        if let Some(other) = others.find(|other| other.is_given) {
            return Err(Error::input(message!(
                spec.mention(),
                " cannot go with ",
                other.spec.mention(),
                ": leave one of them out"
            )));
        }
        for condition in spec.needs.iter().filter(|condition| condition.values.is_empty()) {
            if find(condition.name).is_some_and(|other| !other.is_given) {
                let refusal = message!(spec.mention(), " needs ", condition.mention(), " too");
                return Err(Error::input(refusal));
            }
        }
    }
    Ok(())
}

/// Refuses an option that belongs to another choice than the one that was made, such as another method.
pub fn check_effects(states: &[State]) -> Result<(), Error> {
    for State { spec, .. } in states.iter().filter(|state| state.is_given) {
        for condition in spec.needs.iter().filter(|condition| !condition.values.is_empty()) {
            let Some(choice) = states.iter().find(|state| state.spec.name == condition.name) else {
                continue;
            };
            if !condition.values.iter().any(|&value| choice.value == Value::from(value)) {
                return Err(Error::input(message!(
                    spec.mention(),
                    " has no effect with ",
                    Message::setting(condition.name, choice.value.clone()),
                    ": leave it out, or give ",
                    condition.mention()
                )));
            }
        }
    }
    Ok(())
}
