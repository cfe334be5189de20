//! Whether a core fits a part, by the model, and what to do if it does not.

use pellicle_hdl::inventory::Inventory;
use pellicle_hdl::unwrap;
use pellicle_runtime::{Message, message};

use crate::{Candidate, Cells, Error, Model, Part};

/// The share of LUTs or of flip-flops past which a core is not said to fit. The rest is for the
/// model's error, and for the placer.
pub const MAX_LOGIC: f64 = 0.85;
/// The share past which a core is too large even if the model errs as far as it may.
const EXCESS_LOGIC: f64 = 1.15;

/// A core's size on a part.
#[derive(Clone, Copy, Debug)]
pub struct Size {
    /// What it takes.
    pub cells: Cells,
    /// The mean of its shares of the part's four kinds of cell.
    pub area: f64,
    /// Whether it fits, using at most [`MAX_LOGIC`] of the logic.
    pub fits: bool,
}

impl Size {
    pub(crate) fn on(part: Part, cells: Cells) -> Self {
        let area = part.shares(cells).iter().sum::<f64>() / 4.0;
        Self { cells, area, fits: is_within(part, cells, MAX_LOGIC) }
    }
}

fn is_within(part: Part, cells: Cells, logic: f64) -> bool {
    part.shares(cells).iter().zip([logic, logic, 1.0, 1.0]).all(|(&share, limit)| share <= limit)
}

/// Refuses a core that is too large for `part`.
pub fn check_fit(core: Candidate, part: Part) -> Result<(), Error> {
    let inventory = inventory_for(core, part)?;
    let cells = Model::fitted(part.family, inventory.family).predict(&inventory);
    if is_within(part, cells, EXCESS_LOGIC) {
        return Ok(());
    }
    let remedy = remedy(core, part, "let `pellicle hdl explore` find a core that fits");
    Err(Error::input(message!(
        "the core does not fit an {part}: it needs ",
        shortage(part, cells),
        remedy
    )))
}

/// An unwrapping core that no part holds has no inventory, and its refusal names what `part` holds.
pub(crate) fn inventory_for(core: Candidate, part: Part) -> Result<Inventory, Error> {
    let Candidate::Unwrap(frame @ unwrap::Parameters { width, height, .. }) = core else {
        return core.inventory();
    };
    frame.check_ranges()?;
    core.inventory().map_err(|_| {
        let remedy = frame.remedy(&unwrap_fits(part));
        Error::input(message!("a frame of {width} x {height} does not fit an {part}: ", remedy))
    })
}

/// What `cells` lack on `part`, and the larger part that has them.
pub(crate) fn shortage(part: Part, cells: Cells) -> Message {
    let mut needs = part.shortages(cells).join(", ");
    if needs.is_empty() {
        needs = format!("over {}% of the logic", 100.0 * MAX_LOGIC);
    }
    let larger =
        part.larger_for(cells).map(|it| message!("try ", [part = it.to_string()], ", or "));
    message!("about {needs}; ", larger.unwrap_or_default())
}

/// For an unwrapping core, the frames that fit. For any other, this `advice`.
pub(crate) fn remedy(core: Candidate, part: Part, advice: &str) -> Message {
    match core {
        Candidate::Unwrap(core) => {
            message!("use smaller frames: ", core.remedy(&unwrap_fits(part)))
        }
        _ => advice.to_owned().into(),
    }
}

/// Whether the model puts an unwrapping core on `part`.
pub(crate) fn unwrap_fits(part: Part) -> impl Fn(&Inventory) -> bool {
    let model = Model::fitted(part.family, unwrap::FAMILY);
    move |inventory| Size::on(part, model.predict(inventory)).fits
}
