//! The syntax of well-known text, which versions 1 and 2 and ESRI's dialect share.

use std::fmt;

/// Real systems nest about eight deep.
const MAX_DEPTH: usize = 24;
const MAX_BYTES: usize = 1 << 16;

/// `KEYWORD[value, ..., child, ...]`.
#[derive(Clone, Debug)]
pub struct Node<'a> {
    keyword: &'a str,
    /// As written, with their quotes.
    values: Vec<&'a str>,
    children: Vec<Node<'a>>,
}

impl<'a> Node<'a> {
    /// ESRI writes a vertical system after the horizontal one; that is not read.
    pub fn parse(text: &'a str) -> Option<Self> {
        let mut rest = Some(text).filter(|text| text.len() <= MAX_BYTES)?;
        let keyword = token(&mut rest)?;
        Self::parse_brackets(keyword, &mut rest, 0)
    }

    fn parse_brackets(keyword: &'a str, rest: &mut &'a str, depth: usize) -> Option<Self> {
        *rest = rest.strip_prefix(['[', '(']).filter(|_| depth < MAX_DEPTH)?;
        let mut node = Self { keyword, values: Vec::new(), children: Vec::new() };
        loop {
            let word = token(rest)?;
            if rest.starts_with(['[', '(']) {
                node.children.push(Self::parse_brackets(word, rest, depth + 1)?);
            } else {
                node.values.push(word);
            }
            if let Some(after) = rest.strip_prefix([']', ')']) {
                *rest = after.trim_start();
                return Some(node);
            }
            *rest = rest.strip_prefix(',')?;
        }
    }

    pub fn is(&self, keywords: &[&str]) -> bool {
        keywords.iter().any(|keyword| keyword.eq_ignore_ascii_case(self.keyword))
    }

    pub fn children(&self) -> &[Self] {
        &self.children
    }

    pub fn child(&self, keywords: &[&str]) -> Option<&Self> {
        self.children.iter().find(|child| child.is(keywords))
    }

    pub fn text(&self, index: usize) -> &'a str {
        self.values.get(index).map_or("", |value| value.trim_matches('"'))
    }

    pub fn number(&self, index: usize) -> Option<f64> {
        self.text(index).parse().ok().filter(|number: &f64| number.is_finite())
    }

    pub fn epsg(&self) -> Option<u16> {
        let is_epsg =
            |id: &&Self| id.is(&["AUTHORITY", "ID"]) && id.text(0).eq_ignore_ascii_case("EPSG");
        self.children.iter().find(is_epsg)?.text(1).parse().ok()
    }

    /// Removes these nodes at every depth.
    pub fn remove(&mut self, keywords: &[&str]) {
        self.children.retain(|child| !child.is(keywords));
        for child in &mut self.children {
            child.remove(keywords);
        }
    }
}

/// One line of ASCII, with nothing that would end a GeoTIFF's text key or a value in an ENVI header.
impl fmt::Display for Node<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let is_unsafe = |letter: char| !matches!(letter, ' '..='z');
        let values = self.values.iter().map(|value| value.replace(is_unsafe, "_"));
        let parts: Vec<_> = values.chain(self.children.iter().map(Self::to_string)).collect();
        write!(formatter, "{}[{}]", self.keyword.replace(is_unsafe, "_"), parts.join(","))
    }
}

/// A word, a number, or text in quotes, in which two quotes stand for one.
fn token<'a>(rest: &mut &'a str) -> Option<&'a str> {
    let text = rest.trim_start();
    let mut is_quoted = false;
    let end = text.find(|letter| {
        is_quoted ^= letter == '"';
        !is_quoted && matches!(letter, '[' | ']' | '(' | ')' | ',')
    })?;
    *rest = &text[end..];
    Some(text[..end].trim_end())
}
