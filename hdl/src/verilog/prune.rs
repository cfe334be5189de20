//! Removes the logic that a core's options make idle, so that all the Verilog which is left has an effect.

use rust_hdl_core::ast::Verilog;

use super::lower::lower;
use super::scope::{Role, Scope, Symbol};
use super::syntax::{Expr, Place, Statement, driving, live};

/// Folds the wires that are constant, and drops the nets and children that no output depends on.
pub(super) fn prune(scope: &mut Scope) {
    while let Verilog::Combinatorial(code) = &scope.code {
        // The writer reports a kernel that cannot be translated.
        let Ok(kernel) = lower(scope, code) else { break };
        let drivers: Vec<_> = (0..scope.nets.len())
            .map(|id| match (scope.nets[id].role, driving(&kernel, &|driven| driven == id)) {
                (Role::Register, drivers) => drivers,
                (_, drivers) => live(drivers),
            })
            .collect();
        let is_needed = needed(scope, &drivers);
        let constants: Vec<_> = (0..drivers.len())
            .map(|id| match Statement::only(&drivers[id]) {
                _ if !is_needed[id] => Some(0),
                Some(Statement::Assign(Place { lane: None, .. }, Expr::Constant(value)))
                    if scope.nets[id].role == Role::Local && !scope.nets[id].is_bus =>
                {
                    Some(*value)
                }
                _ => None,
            })
            .collect();
        if constants.iter().all(Option::is_none) {
            break;
        }
        replace(scope, &constants);
    }
    scope.children.iter_mut().for_each(prune);
}

/// Whether an output depends on each net. A child keeps all of its ports or none.
fn needed(scope: &Scope, drivers: &[Vec<Statement>]) -> Vec<bool> {
    let ports_of = |child| Vec::from_iter(Scope::ports(child).map(|port| scope.outer(child, port)));
    let children: Vec<_> = scope.children.iter().map(ports_of).collect();
    let all = 0..scope.nets.len();
    let is_port = |id: &usize| matches!(scope.nets[*id].role, Role::Input | Role::Output);
    let mut pending: Vec<_> = all.clone().filter(is_port).collect();
    let mut is_needed = vec![false; all.len()];
    while let Some(id) = pending.pop() {
        if !std::mem::replace(&mut is_needed[id], true) {
            let is_read = |&net: &usize| drivers[id].iter().any(|statement| statement.reads(net));
            pending.extend(all.clone().filter(is_read));
            pending.extend(children.iter().filter(|ports| ports.contains(&id)).flatten());
        }
    }
    is_needed
}

/// Replaces each net that has a constant by it, and numbers the others again.
fn replace(scope: &mut Scope, constants: &[Option<i128>]) {
    let mut children = std::mem::take(&mut scope.children);
    children
        .retain(|child| child.ports().any(|port| constants[scope.outer(child, port)].is_none()));
    scope.children = children;

    let number = |id: usize| constants[..id].iter().filter(|constant| constant.is_none()).count();
    for symbol in scope.symbols.values_mut() {
        *symbol = match *symbol {
            Symbol::Net(id) => constants[id].map_or(Symbol::Net(number(id)), Symbol::Constant),
            Symbol::RegisterInput(id) => {
                constants[id].map_or(Symbol::RegisterInput(number(id)), Symbol::Constant)
            }
            other => other,
        };
    }
    let mut constants = constants.iter();
    scope.nets.retain(|_| constants.next().is_some_and(Option::is_none));
}
