//! How each binding writes an option in a message.

use pellicle::Value;

/// Writes an option as a keyword argument: `` `tile=512` ``.
pub fn python(name: &str, value: &Value) -> String {
    let name = python_name(name);
    match value {
        Value::None => format!("`{name}`"),
        value => format!("`{name}={}`", literal(value, ["False", "True"], '"', ["(", ")"])),
    }
}

/// The option's name in Python, which has a trailing underscore if it is a keyword.
pub fn python_name(name: &str) -> &str {
    if name == "lambda" { "lambda_" } else { name }
}

/// Writes an option as a member of the JSON object that C passes: `"tile": 512`.
pub fn json(name: &str, value: &Value) -> String {
    match value {
        Value::None => format!("\"{name}\""),
        value => format!("\"{name}\": {}", literal(value, ["false", "true"], '"', ["[", "]"])),
    }
}

/// Writes an option as a name-value pair: `('tile', 512)`.
pub fn matlab(name: &str, value: &Value) -> String {
    match value {
        Value::None => format!("'{name}'"),
        value => format!("('{name}', {})", literal(value, ["false", "true"], '\'', ["[", "]"])),
    }
}

fn literal(value: &Value, truths: [&str; 2], quote: char, brackets: [&str; 2]) -> String {
    match value {
        Value::Bool(on) => truths[usize::from(*on)].into(),
        Value::Text(_) | Value::Path(_) => format!("{quote}{value}{quote}"),
        Value::List(items) => {
            let items: Vec<String> =
                items.iter().map(|item| literal(item, truths, quote, brackets)).collect();
            [brackets[0], &items.join(", "), brackets[1]].concat()
        }
        number => number.to_string(),
    }
}
