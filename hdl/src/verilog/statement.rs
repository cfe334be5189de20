//! Statements as `assign` lines and `always` blocks.

use std::collections::BTreeSet;

use super::expression::Printer;
use super::syntax::Statement;

pub(super) const INDENT: &str = "    ";

pub(super) fn indent(text: &str) -> String {
    textwrap::indent(text, INDENT)
}

/// An `always` block. It is named, so that its loop indices are its own.
pub(super) fn always(
    printer: &mut Printer,
    name: &str,
    clocked: bool,
    statements: &[Statement],
) -> Result<String, String> {
    let (trigger, becomes) = if clocked { ("(posedge clk)", "<=") } else { ("*", "=") };
    let mut block = Block { printer, becomes, indices: BTreeSet::new() };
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
}

impl Block<'_, '_> {
    /// Indented, a line or more for each.
    fn statements(&mut self, statements: &[Statement]) -> Result<String, String> {
        let lines: Result<String, _> = statements.iter().map(|one| self.statement(one)).collect();
        Ok(indent(&lines?))
    }

    fn statement(&mut self, statement: &Statement) -> Result<String, String> {
        match statement {
            Statement::Assign(target, value) => {
                let (target, value) = self.printer.assignment(target, value)?;
                Ok(format!("{target} {} {value};\n", self.becomes))
            }
            Statement::If(test, then, otherwise) => {
                let test = self.printer.at_width(test, 1)?;
                let head = format!("if ({test}) begin\n{}end", self.statements(then)?);
                Ok(match otherwise.as_slice() {
                    [] => format!("{head}\n"),
                    [next @ Statement::If(..)] => format!("{head} else {}", self.statement(next)?),
                    _ => format!("{head} else begin\n{}end\n", self.statements(otherwise)?),
                })
            }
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
}
