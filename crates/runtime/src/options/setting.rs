//! Converts between a [`Value`] and the types of the fields that hold options.

use std::path::PathBuf;

use super::Kind;
use crate::{Error, Value};

/// A type that can hold an option.
pub trait Setting: Sized {
    /// The form of its values, unless the option's definition gives another.
    const KIND: Kind;

    /// For the checks and the help.
    fn to_value(&self) -> Value;

    /// # Errors
    /// The value is not of this type. The message is the remedy.
    fn from_value(value: Value) -> Result<Self, Error>;

    /// The setting that leaves a step out, if it has one.
    fn off() -> Option<Self> {
        None
    }

    /// Whether it is that setting.
    fn is_off(&self) -> bool {
        false
    }
}

/// A [`Setting`] whose type is not known.
pub trait Field {
    /// See [`Setting::KIND`].
    fn kind(&self) -> Kind;
    /// See [`Setting::to_value`].
    fn get(&self) -> Value;
    /// # Errors
    /// See [`Setting::from_value`].
    fn set(&mut self, value: Value) -> Result<(), Error>;
    /// See [`Setting::off`].
    fn turn_off(&mut self);
    /// See [`Setting::is_off`].
    fn is_off(&self) -> bool;
}

impl<T: Setting> Field for T {
    fn kind(&self) -> Kind {
        T::KIND
    }

    fn get(&self) -> Value {
        self.to_value()
    }

    fn set(&mut self, value: Value) -> Result<(), Error> {
        *self = T::from_value(value)?;
        Ok(())
    }

    fn turn_off(&mut self) {
        if let Some(off) = T::off() {
            *self = off;
        }
    }

    fn is_off(&self) -> bool {
        Setting::is_off(self)
    }
}

fn refusal(kind: Kind) -> Error {
    Error::input(kind.remedy())
}

impl Setting for bool {
    const KIND: Kind = Kind::Flag;

    fn to_value(&self) -> Value {
        Value::Bool(*self)
    }

    fn from_value(value: Value) -> Result<Self, Error> {
        match (&value, value.number()) {
            (Value::Bool(on), _) => Ok(*on),
            // MATLAB and C write 0 and 1.
            (_, Some(bit @ (0.0 | 1.0))) => Ok(bit == 1.0),
            _ => Err(refusal(Self::KIND)),
        }
    }
}

macro_rules! integers {
    ($($type:ty),+) => {$(
        impl Setting for $type {
            const KIND: Kind = Kind::Integer;

            fn to_value(&self) -> Value {
                (*self).into()
            }

            fn from_value(value: Value) -> Result<Self, Error> {
                let whole = match value {
                    Value::Integer(whole) => whole.try_into().ok(),
                    // MATLAB's numbers are all floats, and in Python 1e9 is one.
                    Value::Number(number) if number.fract() == 0.0 => (number as i128).try_into().ok(),
                    _ => None,
                };
                whole.ok_or_else(|| refusal(Self::KIND))
            }
        }
    )+};
}

integers!(usize, u64);

impl Setting for f64 {
    const KIND: Kind = Kind::Number;

    fn to_value(&self) -> Value {
        Value::Number(*self)
    }

    fn from_value(value: Value) -> Result<Self, Error> {
        value.number().ok_or_else(|| refusal(Self::KIND))
    }
}

impl Setting for String {
    const KIND: Kind = Kind::Text;

    fn to_value(&self) -> Value {
        self.into()
    }

    fn from_value(value: Value) -> Result<Self, Error> {
        match value {
            // A band's name may be a number.
            Value::Text(_) | Value::Integer(_) => Ok(value.to_string()),
            _ => Err(refusal(Self::KIND)),
        }
    }
}

impl Setting for PathBuf {
    const KIND: Kind = Kind::Path;

    fn to_value(&self) -> Value {
        Value::Path(self.clone())
    }

    fn from_value(value: Value) -> Result<Self, Error> {
        match value {
            Value::Path(path) => Ok(path),
            Value::Text(text) => Ok(text.into()),
            _ => Err(refusal(Self::KIND)),
        }
    }
}

/// An image or a path that the front end lends. The checks see only that it is there.
impl<T: ?Sized> Setting for &T {
    const KIND: Kind = Kind::Input;

    fn to_value(&self) -> Value {
        Value::Bool(true)
    }

    fn from_value(_: Value) -> Result<Self, Error> {
        Err(Error::input("give an array"))
    }
}

impl<T: Setting> Setting for Option<T> {
    const KIND: Kind = T::KIND;

    fn to_value(&self) -> Value {
        self.as_ref().map_or(Value::None, T::to_value)
    }

    fn from_value(value: Value) -> Result<Self, Error> {
        T::from_value(value).map(Some)
    }

    fn off() -> Option<Self> {
        Some(None)
    }

    fn is_off(&self) -> bool {
        self.is_none()
    }
}

impl Setting for Vec<String> {
    const KIND: Kind = Kind::Names;

    fn to_value(&self) -> Value {
        Value::List(self.iter().map(Value::from).collect())
    }

    fn from_value(value: Value) -> Result<Self, Error> {
        let Value::List(items) = value else { return Err(refusal(Self::KIND)) };
        items.into_iter().map(String::from_value).collect()
    }
}

impl Setting for Vec<f64> {
    const KIND: Kind = Kind::Numbers;

    fn to_value(&self) -> Value {
        Value::List(self.iter().map(f64::to_value).collect())
    }

    fn from_value(value: Value) -> Result<Self, Error> {
        value.items().iter().cloned().map(f64::from_value).collect()
    }
}

impl<T: Setting, const N: usize> Setting for [T; N] {
    const KIND: Kind = Kind::Pair;

    fn to_value(&self) -> Value {
        Value::List(self.iter().map(T::to_value).collect())
    }

    fn from_value(value: Value) -> Result<Self, Error> {
        let items = value.items().iter().cloned().map(T::from_value);
        let items: Vec<T> = items.collect::<Result<_, _>>()?;
        items.try_into().map_err(|_| Error::input(format!("give a list of {N}")))
    }
}

impl<A: Setting, B: Setting> Setting for (A, B) {
    const KIND: Kind = Kind::Shape;

    fn to_value(&self) -> Value {
        Value::List(vec![self.0.to_value(), self.1.to_value()])
    }

    fn from_value(value: Value) -> Result<Self, Error> {
        let [first, second] = value.items() else { return Err(refusal(Self::KIND)) };
        Ok((A::from_value(first.clone())?, B::from_value(second.clone())?))
    }
}
