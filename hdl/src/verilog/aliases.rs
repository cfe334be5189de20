//! Nets that only copy another net share its name, so the Verilog needs no wire for them.

use super::scope::{Net, Role};
use super::syntax::{Expr, Place, Statement};

/// Which nets are one in the Verilog.
pub(super) struct Aliases {
    /// For each net, the one whose name it has.
    pub owner: Vec<usize>,
    /// For each net, the one that has the logic which drives it.
    pub source: Vec<usize>,
}

impl Aliases {
    /// `drivers` are the statements that drive each net.
    pub fn of(nets: &[Net], drivers: &[Vec<Statement>]) -> Self {
        let is_whole = |place: &Place| place.lane.is_none() || nets[place.net].shape.lanes == 1;
        let copied = |id: usize| match Statement::only(&drivers[id])? {
            Statement::Assign(target, Expr::Read(source))
                if is_whole(target)
                    && is_whole(source)
                    && nets[source.net].shape.bits() == nets[id].shape.bits() =>
            {
                Some(source.net)
            }
            _ => None,
        };
        let mut source: Vec<usize> = (0..nets.len())
            .map(|id| std::iter::successors(Some(id), |&id| copied(id)).last().unwrap_or(id))
            .collect();

        let rank = |id: &usize| match nets[*id].role {
            Role::Input => 0,
            Role::Output => 1,
            Role::Register => 2,
            Role::Local => 3,
            Role::ChildOutput => 4,
            Role::ChildInput => 5,
        };
        let mut owner: Vec<usize> = (0..nets.len())
            .map(|id| {
                let copies = (0..nets.len()).filter(|&other| source[other] == source[id]);
                copies.min_by_key(rank).unwrap_or(id)
            })
            .collect();
        // A port keeps its name. One that copies another port is assigned from it.
        for id in 0..nets.len() {
            if nets[id].role == Role::Output && owner[id] != id {
                (owner[id], source[id]) = (id, id);
            }
        }
        Self { owner, source }
    }

    /// The nets that have the name of `owner`.
    pub fn members(&self, owner: usize) -> impl Iterator<Item = usize> {
        (0..self.owner.len()).filter(move |&id| self.owner[id] == owner)
    }
}
