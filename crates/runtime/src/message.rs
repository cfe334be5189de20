//! Text that names options. Each front end writes an option in its own syntax, such as `psf_grid=(2, 3)` in Python, so
//! a message holds options as values until it is shown.

use serde::{Deserialize, Serialize};

use crate::Value;

/// The text of an error, a note or a warning, with the options that it names.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
pub struct Message(Vec<Part>);

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
enum Part {
    Text(String),
    Option { name: String, value: Value },
}

/// Writes an option's name, and its value unless that is [`Value::None`], in the syntax of one front end.
pub type Spelling = fn(&str, &Value) -> String;

impl Message {
    /// Creates a message that names an option.
    pub fn option(name: &str) -> Self {
        Self::setting(name, Value::None)
    }

    /// Creates a message that names an option and its value.
    pub fn setting(name: &str, value: impl Into<Value>) -> Self {
        Self(vec![Part::Option { name: name.into(), value: value.into() }])
    }

    /// Appends another message to this one.
    #[must_use]
    pub fn and(mut self, other: impl Into<Self>) -> Self {
        self.0.extend(other.into().0);
        self
    }

    /// Joins the `messages` with a `separator` between them.
    pub fn join(messages: impl IntoIterator<Item = Self>, separator: &str) -> Self {
        messages.into_iter().reduce(|all, next| all.and(separator).and(next)).unwrap_or_default()
    }

    /// Returns the message as one line of text, with each option written by `spelling`.
    pub fn spell(&self, spelling: Spelling) -> String {
        let text = |part: &Part| match part {
            Part::Text(text) => text.clone(),
            Part::Option { name, value } => spelling(name, value),
        };
        // File names, and the pieces of a file that decoders quote, can hold line breaks.
        self.0.iter().map(text).collect::<String>().replace(char::is_control, " ")
    }

    /// Returns the message as one line of text, with each option named as in the Rust structs: `` `tile = 512` ``.
    pub fn plain(&self) -> String {
        self.spell(|name, value| match value {
            Value::None => format!("`{name}`"),
            Value::Text(text) if text.is_empty() || text.contains(char::is_whitespace) => {
                format!("`{name} = {text:?}`")
            }
            value => format!("`{name} = {value}`"),
        })
    }
}

impl From<String> for Message {
    fn from(text: String) -> Self {
        Self(vec![Part::Text(text)])
    }
}

impl From<&str> for Message {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

impl From<&Message> for Message {
    fn from(message: &Message) -> Self {
        message.clone()
    }
}

/// Builds a [`Message`] from its parts. A part is a format string, an `[option]`, an `[option = value]`, or
/// anything that converts to a message, such as another message or an error.
///
/// ```
/// let side = 512;
/// let advice = pellicle_runtime::message!("give ", [tile = side], " or more ", [memory]);
/// assert_eq!(advice.plain(), "give `tile = 512` or more `memory`");
/// ```
#[macro_export]
macro_rules! message {
    () => { $crate::Message::default() };
    ([$name:ident] $(, $($rest:tt)*)?) => {
        $crate::Message::option(stringify!($name))$(.and($crate::message!($($rest)*)))?
    };
    ([$name:ident = $value:expr] $(, $($rest:tt)*)?) => {
        $crate::Message::setting(stringify!($name), $value)$(.and($crate::message!($($rest)*)))?
    };
    ($text:literal $(, $($rest:tt)*)?) => {
        $crate::Message::from(format!($text))$(.and($crate::message!($($rest)*)))?
    };
    ($other:expr $(, $($rest:tt)*)?) => {
        Into::<$crate::Message>::into($other)$(.and($crate::message!($($rest)*)))?
    };
}

#[cfg(test)]
mod tests {
    #[test]
    fn users_text_is_never_taken_for_an_option() {
        let file = "my --width [width] `width`\n.f32";
        let inner = message!("give ", [width = 7]);
        let text = message!("{file}: ", inner).spell(|name, value| format!("<{name} {value}>"));
        assert_eq!(text, "my --width [width] `width` .f32: give <width 7>");
    }
}
