//! The comment at the head of the top file of a core with an interface.

use super::{System, Tiling};
use crate::package::{Design, describe_ports};

pub(super) fn of<D: Design>(system: &System<D>) -> String {
    let damage = match system.tiling {
        Some(_) => "is completed with zeros, and gives a whole frame of output",
        None => "is dropped and gives no output",
    };
    let rate = system.interface.pixel_rate.map(|(rate, mhz)| {
        let kernel = system.tiling.filter(|tiling| tiling.tile.kernel.is_some()).map(|_| {
            let clocks = system.timing().cycles_per_frame;
            format!(" A kernel needs {clocks} clocks with no other input after it.")
        });
        format!(
            "\n\nWith a clock of {mhz} MHz, s_axis_tready stays high for up to {rate} million pixels a \
             second, as long as the output is taken at once. That is the mean over a row, whose beats may \
             come in one burst.{}",
            kernel.unwrap_or_default()
        )
    });
    format!(
        "{}\n\n{}{}",
        system.purpose(),
        describe_ports(system, damage),
        rate.unwrap_or_default()
    )
}

pub(super) fn purpose<D: Design>(system: &System<D>) -> String {
    let core = system.core.purpose();
    let Some(tiling @ Tiling { tile, width, height }) = system.tiling else { return core };
    let (n, across, bands) = (tile.side, tiling.across(), tiling.bands());
    let tiles = format!("{bands} rows of {across} tiles of {n} x {n}");
    let summary = match tile.kernel {
        Some(size) => format!(
            "Convolution or correlation of video of {width} x {height} pixels with a kernel of {size} x \
             {size}. The result has the size of the frame, which is taken to have zeros around it. \
             s_axis_tdest selects the type of a frame:

    0    an image f; the core outputs the rows of g
    1    a kernel for the images after it: g(y, x) = sum of k(u, v) f(y - u + {centre}, x - v + {centre})
    2    a kernel for the images after it: g(y, x) = sum of k(u, v) f(y + u - {border}, x + v - {border})

A kernel is a frame of {size} rows of {size} weights. An image is cut into {tiles}, which overlap by {} \
             pixels, and the results that are free of wrap-around are put together (overlap-save).",
            size - 1,
            centre = (size - 1) / 2,
            border = tiling.border(),
        ),
        None if tile.takes_images => format!(
            "Video of {width} x {height} pixels is cut into {tiles}, with zeros past its right and lower \
             edges. An output frame has the transforms of all its tiles, from left to right and then from top \
             to bottom."
        ),
        None => format!(
            "An input frame has the transforms of {tiles}, from left to right and then from top to bottom. \
             The output is the video of {width} x {height} pixels that those tiles cover."
        ),
    };
    format!("{summary}\n\nFor each tile, the datapath computes the following. {core}")
}
