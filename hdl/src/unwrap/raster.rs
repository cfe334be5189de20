//! The slots of a pass, and where a signal is among them.

use super::words::BLOCK;
use crate::cells::Reg;
use crate::kernel::*;

/// A row has at least this many slots, so that a line buffer is longer than the logic around it.
const MIN_STRIDE: usize = 32;
/// No signal lags by so many rows, and no pass runs on for so many.
const MAX_LAG_ROWS: i128 = 32;

/// A direction in the frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Axis {
    Down,
    Across,
}

impl Axis {
    pub fn direction(self) -> &'static str {
        match self {
            Self::Down => "down the columns",
            Self::Across => "along the rows",
        }
    }
}

/// A frame, whose rows are padded with masked slots.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Raster {
    pub width: usize,
    pub height: usize,
    /// The slots in a row, which are whole blocks.
    pub stride: usize,
}

impl Raster {
    pub fn new(width: usize, height: usize) -> Self {
        Self { width, height, stride: width.next_multiple_of(BLOCK).max(MIN_STRIDE) }
    }

    /// The same rows, with one slot for each block.
    pub fn in_blocks(self) -> Self {
        Self { width: self.stride / BLOCK, stride: self.stride / BLOCK, ..self }
    }

    /// The slots up to the end of the last row of blocks.
    pub fn slots(self) -> usize {
        self.stride * self.height.next_multiple_of(BLOCK)
    }

    /// The rows and the columns of the anchors.
    pub fn anchor_grid(self) -> (usize, usize) {
        (self.height.div_ceil(BLOCK), self.width.div_ceil(BLOCK))
    }

    pub fn anchors(self) -> usize {
        self.anchor_grid().0 * self.anchor_grid().1
    }

    /// The slots from a pixel to its neighbour along `axis`.
    pub fn spacing(self, axis: Axis) -> usize {
        if axis == Axis::Down { self.stride } else { 1 }
    }

    fn row(self) -> Format {
        Format::holding(-MAX_LAG_ROWS, self.height as i128 + MAX_LAG_ROWS)
    }
}

/// Counts the row and the column of a signal. It runs one step ahead, so that flags can be registered from it.
#[derive(LogicBlock)]
pub(super) struct Cursor {
    title: Title,
    pub clock: Signal<In, Clock>,
    pub restart: Flag<In>,
    pub ce: Flag<In>,
    pub row: Wire<Out>,
    pub column: Wire<Out>,
    /// The row, which is negative until the frame reaches the signal.
    rows: Reg,
    /// The column.
    columns: Reg,
    first_row: Const,
    first_column: Const,
    last_column: Const,
}

impl Cursor {
    pub fn new(raster: Raster, lag: usize) -> Self {
        let (start, stride) = (1 - lag as i128, raster.stride as i128);
        Self {
            title: Title::new(
                "cursor",
                "The position that a signal has in the next slot. Its lag sets the first one.",
            ),
            clock: Signal::default(),
            restart: Flag::default(),
            ce: Flag::default(),
            row: Wire::new(raster.row()),
            column: Wire::new(Format::index(raster.stride)),
            rows: Reg::new(raster.row()),
            columns: Reg::new(Format::index(raster.stride)),
            first_row: Const::signed(start.div_euclid(stride)),
            first_column: Const::signed(start.rem_euclid(stride)),
            last_column: (raster.stride - 1).into(),
        }
    }
}

impl Logic for Cursor {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, rows, columns);

        if self.ce.val() {
            if self.columns.q.val() == self.last_column.val() {
                self.columns.d.next = 0;
                self.rows.d.next = self.rows.q.val() + 1;
            } else {
                self.columns.d.next = self.columns.q.val() + 1;
            }
        }
        if self.restart.val() {
            self.rows.d.next = self.first_row.val();
            self.columns.d.next = self.first_column.val();
        }
        self.row.next = self.rows.q.val();
        self.column.next = self.columns.q.val();
    }
}

/// Says which of five neighbours along an axis are inside the frame.
#[derive(LogicBlock)]
pub(super) struct Borders {
    title: Title,
    pub clock: Signal<In, Clock>,
    pub restart: Flag<In>,
    pub ce: Flag<In>,
    /// Lane k is for tap k of a window, which is 2 - k pixels ahead of its centre.
    pub is_inside: Bus<Out>,
    /// The centre's place in its block.
    pub place: Wire<Out>,
    index: Wire<Local>,
    cursor: Cursor,
    /// For each tap, whether it is inside the frame.
    flags: Reg<Row>,
    /// The low bits of the centre's index.
    low_bits: Reg,
    from: Vec<Const>,
    to: Vec<Const>,
    is_down: Const<bool>,
}

impl Borders {
    pub const TAPS: usize = 5;

    /// The centre lags by `lag`.
    pub fn new(raster: Raster, axis: Axis, lag: usize) -> Self {
        let bounds =
            |at: usize| (0..Self::TAPS).map(|k| Const::signed((at + k) as i128 - 2)).collect();
        Self {
            title: Title::new(
                "borders",
                format!(
                    "Marks the taps of a window {} that are inside the frame.",
                    axis.direction()
                ),
            ),
            clock: Signal::default(),
            restart: Flag::default(),
            ce: Flag::default(),
            is_inside: Bus::new(Shape::flags(Self::TAPS)),
            place: Wire::new(Format::index(BLOCK)),
            index: Wire::new(Format::signed(raster.row().bits.max(clog2(raster.stride) + 1))),
            cursor: Cursor::new(raster, lag),
            flags: Reg::new(Shape::flags(Self::TAPS)),
            low_bits: Reg::new(Format::index(BLOCK)),
            from: bounds(0),
            to: bounds(if axis == Axis::Down { raster.height } else { raster.width }),
            is_down: (axis == Axis::Down).into(),
        }
    }
}

impl Logic for Borders {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, flags, low_bits);
        clock!(self, clock, cursor);

        self.cursor.restart.next = self.restart.val();
        self.cursor.ce.next = self.ce.val();
        if self.is_down.val() {
            self.index.next = self.cursor.row.val();
        } else {
            self.index.next = self.cursor.column.val();
        }
        if self.ce.val() {
            for k in 0..self.from.len() {
                self.flags.d[k].next = (self.index.val() >= self.from[k].val()
                    && self.index.val() < self.to[k].val())
                .into();
            }
            self.low_bits.d.next = self.index.val();
        }
        self.is_inside.next = self.flags.q.val();
        self.place.next = self.low_bits.q.val();
    }
}

/// Marks the anchors: the first pixel of each block.
#[derive(LogicBlock)]
pub(super) struct AnchorMarker {
    title: Title,
    pub clock: Signal<In, Clock>,
    pub restart: Flag<In>,
    pub ce: Flag<In>,
    pub is_anchor: Flag<Out>,
    row_place: Wire<Local>,
    column_place: Wire<Local>,
    cursor: Cursor,
    /// The pixel is an anchor.
    marked: Reg<bool>,
    width: Const,
    height: Const,
}

impl AnchorMarker {
    pub fn new(raster: Raster, lag: usize) -> Self {
        Self {
            title: Title::new("anchor_marker", "Marks the first pixel of each block."),
            clock: Signal::default(),
            restart: Flag::default(),
            ce: Flag::default(),
            is_anchor: Flag::default(),
            row_place: Wire::new(Format::index(BLOCK)),
            column_place: Wire::new(Format::index(BLOCK)),
            cursor: Cursor::new(raster, lag),
            marked: Reg::default(),
            width: raster.width.into(),
            height: raster.height.into(),
        }
    }
}

impl Logic for AnchorMarker {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, marked);
        clock!(self, clock, cursor);

        self.cursor.restart.next = self.restart.val();
        self.cursor.ce.next = self.ce.val();
        self.row_place.next = self.cursor.row.val();
        self.column_place.next = self.cursor.column.val();
        if self.ce.val() {
            self.marked.d.next = self.row_place.val() == 0
                && self.column_place.val() == 0
                && self.cursor.row.val() >= 0
                && self.cursor.row.val() < self.height.val()
                && self.cursor.column.val() < self.width.val();
        }
        if self.restart.val() {
            self.marked.d.next = false;
        }
        self.is_anchor.next = self.marked.q.val();
    }
}
