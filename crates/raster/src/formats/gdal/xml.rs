//! XML as GDAL reads it, which is less strict than the standard: names match in any letter case,
//! and a stray `&` or control character is no error.

use roxmltree::{Document, Node, ParsingOptions};

use crate::error::Problem;
use crate::metadata::is_xml;

/// The parser recurses, so a deeper document could overflow the stack.
const MAX_DEPTH: usize = 64;

/// Gives the root element to `read`.
pub fn with_xml<T>(
    text: &str,
    read: impl FnOnce(Node) -> Result<T, Problem>,
) -> Result<T, Problem> {
    let text =
        text.trim_matches(|letter: char| letter.is_whitespace() || "\0\u{feff}".contains(letter));
    if depth(text) > MAX_DEPTH {
        return Err(invalid(format!("the XML is nested more than {MAX_DEPTH} deep")));
    }
    // An entity could hide any depth, or any length.
    let options = || ParsingOptions { allow_dtd: !text.contains("<!ENTITY"), ..Default::default() };
    match Document::parse_with_options(text, options()) {
        Ok(document) => read(document.root_element()),
        Err(error) => match Document::parse_with_options(&repaired(text), options()) {
            Ok(document) => read(document.root_element()),
            Err(_) => Err(invalid(format!("the XML is malformed ({error})"))),
        },
    }
}

pub fn invalid(cause: String) -> Problem {
    Problem::damaged(cause)
}

fn depth(mut text: &str) -> usize {
    let (mut open, mut deepest) = (0_usize, 0);
    while let Some((_, tag)) = text.split_once('<') {
        let ends = [("!--", "-->"), ("![CDATA[", "]]>"), ("?", "?>"), ("!", ">")];
        if let Some((_, end)) = ends.iter().find(|(start, _)| tag.starts_with(start)) {
            text = tag.split_once(end).map_or("", |(_, rest)| rest);
            continue;
        }
        let mut quote = None;
        let end = tag.bytes().position(|byte| {
            if quote.is_none_or(|quote| quote == byte) && matches!(byte, b'"' | b'\'') {
                quote = quote.xor(Some(byte));
            }
            quote.is_none() && byte == b'>'
        });
        let (tag, rest) = tag.split_at(end.unwrap_or(tag.len()));
        if tag.starts_with('/') {
            open = open.saturating_sub(1);
        } else if !tag.ends_with('/') {
            open += 1;
        }
        deepest = deepest.max(open);
        text = rest;
    }
    deepest
}

fn repaired(text: &str) -> String {
    // A declaration that GDAL copied along with a document may be anywhere.
    let repaired = text.replace("<?xml ", "<?x ").replace(|letter| !is_xml(letter), " ");
    let mut parts = repaired.split('&');
    let mut text = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        text += if entity(part).is_some_and(|(letter, _)| is_xml(letter)) { "&" } else { "&amp;" };
        text += part;
    }
    text
}

/// The letter that the text after an `&` stands for, and the rest of the text.
fn entity(text: &str) -> Option<(char, &str)> {
    let (name, rest) = text.split_once(';')?;
    let letter = match name {
        "amp" => '&',
        "lt" => '<',
        "gt" => '>',
        "quot" => '"',
        "apos" => '\'',
        _ => char::from_u32(match name.strip_prefix("#x") {
            Some(digits) => u32::from_str_radix(digits, 16).ok()?,
            None => name.strip_prefix('#')?.parse().ok()?,
        })?,
    };
    Some((letter, rest))
}

/// An `&` that starts no entity stays.
pub fn unescape(text: &str) -> String {
    let mut parts = text.split('&');
    let mut plain = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let (letter, rest) = entity(part).unwrap_or(('&', part));
        plain.push(letter);
        plain += rest;
    }
    plain
}

pub fn is_named(node: Node, name: &str) -> bool {
    node.tag_name().name().eq_ignore_ascii_case(name)
}

pub fn children<'a, 'b>(node: Node<'a, 'b>, name: &str) -> impl Iterator<Item = Node<'a, 'b>> {
    node.children().filter(move |&child| is_named(child, name))
}

pub fn child<'a, 'b>(node: Node<'a, 'b>, name: &str) -> Option<Node<'a, 'b>> {
    children(node, name).next()
}

pub fn attribute<'a>(node: Node<'a, '_>, name: &str) -> Option<&'a str> {
    Some(node.attributes().find(|found| found.name().eq_ignore_ascii_case(name))?.value())
}

/// The text of a child or, as GDAL allows, of an attribute. `None` if it is blank.
pub fn value<'a>(node: Node<'a, '_>, name: &str) -> Option<&'a str> {
    let text = child(node, name).and_then(|child| child.text()).or_else(|| attribute(node, name));
    text.filter(|text| !text.trim().is_empty())
}

/// A finite number, with a decimal point or a decimal comma.
pub fn decimal(text: &str) -> Option<f64> {
    text.trim().replace(',', ".").parse().ok().filter(|number: &f64| number.is_finite())
}

pub fn number(node: Node, name: &str) -> Result<Option<f64>, Problem> {
    value(node, name).map(|text| decimal(text).ok_or_else(|| cannot_be(name, text))).transpose()
}

pub fn cannot_be(name: &str, text: &str) -> Problem {
    let start: String = text.trim().chars().take(100).collect();
    invalid(format!("`{name}` cannot be {start:?}"))
}
