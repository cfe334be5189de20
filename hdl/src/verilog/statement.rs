//! Statements as `always` blocks.

use std::collections::BTreeSet;

use super::comments::comment;
use super::expression::Printer;
use super::syntax::Statement;

pub(super) const INDENT: &str = "    ";
/// A line of code is broken past this, before it is indented.
const CODE_WIDTH: usize = 100;

pub(super) fn indent(text: &str) -> String {
    textwrap::indent(text, INDENT)
}

/// One line of code, broken after its operators if it is long.
pub(super) fn wrapped(line: &str) -> String {
    let (mut text, mut start) = (String::new(), 0);
    for word in line.split_inclusive(' ') {
        let may_break =
            ["|| ", "&& ", " | ", " + ", " - ", ", "].iter().any(|end| text.ends_with(end));
        if may_break && text.len() - start + word.len() > CODE_WIDTH - 20 && line.len() > CODE_WIDTH
        {
            text.pop();
            start = text.len();
            text += &format!("\n{INDENT}");
        }
        text += word;
    }
    text + "\n"
}

/// An `always` block. It is named, so that its loop indices are its own.
pub(super) fn always(
    printer: &mut Printer,
    name: &str,
    clocked: bool,
    statements: &[Statement],
) -> Result<String, String> {
    let (trigger, becomes) = if clocked { ("(posedge clk)", "<=") } else { ("*", "=") };
    let mut block = Block { printer, becomes, indices: BTreeSet::new(), depth: 1 };
    let body = block.statements(statements)?;
    Ok(if block.indices.is_empty() {
        format!("always @{trigger} begin\n{body}end\n")
    } else {
        let indices = Vec::from_iter(block.indices).join(", ");
        format!("always @{trigger} begin : {name}\n{INDENT}integer {indices};\n{body}end\n")
    })
}

struct Block<'a, 'b> {
    printer: &'a mut Printer<'b>,
    becomes: &'static str,
    indices: BTreeSet<String>,
    depth: usize,
}

impl Block<'_, '_> {
    /// Indented, a line or more for each.
    fn statements(&mut self, statements: &[Statement]) -> Result<String, String> {
        self.depth += 1;
        let lines: Result<String, _> = statements.iter().map(|one| self.statement(one)).collect();
        self.depth -= 1;
        Ok(indent(lines?.trim_start_matches('\n')))
    }

    fn statement(&mut self, statement: &Statement) -> Result<String, String> {
        match statement {
            Statement::Remark(words) => {
                Ok(format!("\n{}", comment(words, self.depth * INDENT.len())))
            }
            Statement::Assign(target, value) => {
                let (target, value) = self.printer.assignment(target, value)?;
                Ok(wrapped(&format!("{target} {} {value};", self.becomes)))
            }
            Statement::If(..) => self.conditional(statement),
            Statement::For(index, range, body) => {
                self.indices.insert(index.clone());
                self.printer.loops.push((index.clone(), range.clone()));
                let body = self.statements(body)?;
                self.printer.loops.pop();
                let (from, to) = (range.start, range.end);
                Ok(format!(
                    "for ({index} = {from}; {index} < {to}; {index} = {index} + 1) begin\n{body}end\n"
                ))
            }
        }
    }

    /// A chain of `if` and `else`. If each branch is one short assignment, it needs no `begin`.
    fn conditional(&mut self, chain: &Statement) -> Result<String, String> {
        let (mut branches, mut rest) = (Vec::new(), std::slice::from_ref(chain));
        while let [Statement::If(test, then, otherwise)] = rest {
            let keyword = if branches.is_empty() { "if" } else { "else if" };
            let head = wrapped(&format!("{keyword} ({})", self.printer.at_width(test, 1)?));
            branches.push((head.trim_end().to_owned(), self.statements(then)?));
            rest = otherwise;
        }
        if !rest.is_empty() {
            branches.push(("else".into(), self.statements(rest)?));
        }
        let is_short = |(head, body): &(String, String)| {
            body.lines().count() == 1
                && !body.trim_start().starts_with("if ")
                && head.len() + body.len() < CODE_WIDTH
        };
        if branches.iter().all(is_short) {
            return Ok(branches
                .iter()
                .map(|(head, body)| format!("{head} {}", body.trim_start()))
                .collect());
        }
        let blocks: Vec<_> =
            branches.iter().map(|(head, body)| format!("{head} begin\n{body}end")).collect();
        Ok(blocks.join(" ") + "\n")
    }
}
