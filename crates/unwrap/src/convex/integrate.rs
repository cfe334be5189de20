//! From steps to cycles.

use super::{Edge, Network};

/// The steps add up to zero around every node but the ground's. A loop around the ground crosses one of the free edges
/// that join it to the border, so those are used only to reach pixels that no other edge does.
pub fn cycles(network: &Network, is_free: impl Fn(Edge) -> bool) -> Vec<i32> {
    let (rows, columns) = network.shape;
    let mut cycles = vec![0; rows * columns];
    let mut is_known = vec![false; rows * columns];
    let (mut open, mut across_ground) = (Vec::new(), vec![(0_u32, 0)]);
    while let Some((seed, value)) = across_ground.pop() {
        if !std::mem::replace(&mut is_known[seed as usize], true) {
            cycles[seed as usize] = value;
            open.push(seed);
        }
        while let Some(pixel) = open.pop() {
            let pixel = pixel as usize;
            let (row, column) = (pixel / columns, pixel % columns);
            let edge = |axis, row, column| Edge { axis, row, column };
            let neighbours = [
                (row > 0).then(|| (pixel - columns, edge(0, row, column), -1)),
                (row + 1 < rows).then(|| (pixel + columns, edge(0, row + 1, column), 1)),
                (column > 0).then(|| (pixel - 1, edge(1, row, column), -1)),
                (column + 1 < columns).then(|| (pixel + 1, edge(1, row, column + 1), 1)),
            ];
            for (next, edge, sign) in neighbours.into_iter().flatten() {
                if is_known[next] {
                    continue;
                }
                let value = cycles[pixel] + sign * network.step(edge);
                if network.is_ground[network.node_of(edge)] && is_free(edge) {
                    across_ground.push((next as u32, value));
                } else {
                    cycles[next] = value;
                    is_known[next] = true;
                    open.push(next as u32);
                }
            }
        }
    }
    cycles
}
