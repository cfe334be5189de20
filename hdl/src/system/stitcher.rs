use super::Tiling;
use crate::cells::{Counter, Delay, Memory, Reg};
use crate::inventory;
use crate::kernel::*;
use crate::stream::{Fifo, Layout, Stream, StreamPorts};

/// Clocks from a position in the frame to its sample: one for the address, and the RAM's.
const READ_CLOCKS: usize = 1 + Memory::LONG_STEPS;

/// Puts tiles together into video. It keeps the top left corner of each, as far as that is in the frame.
///
/// One band of tiles is written to the even words of a RAM while the other is read from the odd ones, row
/// by row, and then the two change places.
#[derive(LogicBlock)]
pub(super) struct Stitcher {
    title: Title,
    io: StreamPorts,
    bands: Memory,
    /// The input's position in its tile, and that tile in its band.
    x: Counter,
    y: Counter,
    tile: Counter,
    /// The output's position in the frame, and its row in the band.
    column: Counter,
    row: Counter,
    band_row: Counter,
    valid: Delay,
    last: Delay,
    user: Delay,
    fifo: Fifo,
    accepts: Flag<Local>,
    tile_ends: Flag<Local>,
    band_is_written: Flag<Local>,
    reads: Flag<Local>,
    frame_ends: Flag<Local>,
    band_is_read: Flag<Local>,

    /// The bands that have been written and read, modulo 4. The low bit says which words are next.
    written: Reg,
    read: Reg,
    /// The places in its band of the input's tile, and of the start of its row.
    tile_start: Reg,
    row_start: Reg,
    /// The write of the last clock's sample.
    writing: Reg<bool>,
    write_address: Reg,
    sample: Reg,
    /// The place in its band of the next read, and the address of the last.
    place: Reg,
    read_address: Reg,
    /// The next read starts a frame.
    at_start: Reg<bool>,

    video: Const<bool>,
    width: Const,
    stride: Const,
    /// The columns that are kept of a band's last tile, and the rows that are kept of every tile.
    last_columns: Const,
    kept_rows: Const,
}
ports!(Stitcher, StreamPorts);

impl Stitcher {
    /// From a band's last sample in to its first sample out.
    pub const CLOCKS: usize = 1 + READ_CLOCKS + Fifo::CLOCKS;

    fn words(tiling: Tiling) -> usize {
        2 * tiling.band_rows() * tiling.width
    }

    pub fn rams(tiling: Tiling, sample: Format) -> Vec<inventory::Memory> {
        Memory::rams(sample.bits, Self::words(tiling))
    }

    /// It takes the core's `tiles`, and gives these `frames`.
    pub fn new(tiling: Tiling, tiles: Layout, frames: Layout) -> Self {
        let (Tiling { width, height, .. }, n) = (tiling, tiling.tile.side);
        let (words, flag) = (Self::words(tiling), Format::unsigned(1));
        let (address, place) = (Format::index(words), Format::index(words / 2));
        Self {
            title: Title::new("stitcher", format!("Joins tiles into {width} x {height} samples.")),
            io: StreamPorts::new(tiles, frames).without_error(),
            bands: Memory::with_steps(words, frames.sample, Memory::LONG_STEPS),
            x: Counter::new(n),
            y: Counter::new(n),
            tile: Counter::new(tiling.across()),
            column: Counter::new(width),
            row: Counter::new(height),
            band_row: Counter::new(tiling.band_rows()),
            valid: Delay::with_reset(flag, READ_CLOCKS),
            last: Delay::free_running(flag, READ_CLOCKS),
            user: Delay::free_running(flag, READ_CLOCKS),
            fifo: Fifo::gapless(frames, READ_CLOCKS),
            accepts: Flag::default(),
            tile_ends: Flag::default(),
            band_is_written: Flag::default(),
            reads: Flag::default(),
            frame_ends: Flag::default(),
            band_is_read: Flag::default(),
            written: Reg::new(Format::unsigned(2)),
            read: Reg::new(Format::unsigned(2)),
            tile_start: Reg::new(place),
            row_start: Reg::new(place),
            writing: Reg::default(),
            write_address: Reg::new(address),
            sample: Reg::new(frames.sample),
            place: Reg::new(place),
            read_address: Reg::new(address),
            at_start: Reg::default(),
            video: frames.video.into(),
            width: width.into(),
            stride: tiling.stride().into(),
            last_columns: (width - (tiling.across() - 1) * tiling.stride()).into(),
            kept_rows: tiling.band_rows().into(),
        }
    }
}

impl Logic for Stitcher {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, written, read, tile_start, row_start, writing, write_address);
        dff_setup!(self, clock, sample, place, read_address, at_start);
        clock!(self, clock, bands, x, y, tile, column, row, band_row, valid, last, user, fifo);

        // Write the tiles of a band.
        self.s_axis.tready.next = (self.written.q.val() ^ self.read.q.val()) != 2;
        self.accepts.next = self.s_axis.tvalid.val() && self.s_axis.tready.val();
        self.tile_ends.next = self.accepts.val() && self.x.at_last.val() && self.y.at_last.val();
        self.band_is_written.next = self.tile_ends.val() && self.tile.at_last.val();
        self.x.rst.next = self.rst.val();
        self.x.ce.next = self.accepts.val();
        self.y.rst.next = self.rst.val();
        self.y.ce.next = self.accepts.val() && self.x.at_last.val();
        self.tile.rst.next = self.rst.val();
        self.tile.ce.next = self.tile_ends.val();
        if self.rst.val() || self.band_is_written.val() {
            self.tile_start.d.next = 0;
            self.row_start.d.next = 0;
        } else if self.tile_ends.val() {
            self.tile_start.d.next = self.tile_start.q.val() + self.stride.val();
            self.row_start.d.next = self.tile_start.q.val() + self.stride.val();
        } else if self.accepts.val() && self.x.at_last.val() {
            self.row_start.d.next = self.row_start.q.val() + self.width.val();
        }
        if self.band_is_written.val() {
            self.written.d.next = self.written.q.val() + 1;
        }
        self.writing.d.next = self.accepts.val()
            && self.y.value.val() < self.kept_rows.val()
            && self.x.value.val() < self.stride.val()
            && (self.x.value.val() < self.last_columns.val() || !self.tile.at_last.val());
        self.write_address.d.next =
            (self.row_start.q.val() + self.x.value.val()) << 1 | self.written.q.val() & 1;
        self.sample.d.next = self.s_axis.tdata[0].val();
        self.bands.write.next = self.writing.q.val();
        self.bands.write_address.next = self.write_address.q.val();
        self.bands.write_data.next = self.sample.q.val();

        // Read the rows of the band before it.
        self.reads.next = self.written.q.val() != self.read.q.val() && self.fifo.room.val();
        self.frame_ends.next = self.column.at_last.val() && self.row.at_last.val();
        self.band_is_read.next = self.reads.val()
            && self.column.at_last.val()
            && (self.band_row.at_last.val() || self.row.at_last.val());
        self.column.rst.next = self.rst.val();
        self.column.ce.next = self.reads.val();
        self.row.rst.next = self.rst.val();
        self.row.ce.next = self.reads.val() && self.column.at_last.val();
        self.band_row.rst.next = self.rst.val() || self.band_is_read.val();
        self.band_row.ce.next = self.reads.val() && self.column.at_last.val();
        if self.reads.val() {
            self.place.d.next = self.place.q.val() + 1;
            self.at_start.d.next = self.frame_ends.val();
        }
        if self.band_is_read.val() {
            self.place.d.next = 0;
            self.read.d.next = self.read.q.val() + 1;
        }
        self.read_address.d.next = self.place.q.val() << 1 | self.read.q.val() & 1;
        self.bands.ce.next = true;
        self.bands.read_address.next = self.read_address.q.val();
        self.valid.rst.next = self.rst.val();
        self.valid.din.next = self.reads.val().into();
        self.last.din.next =
            (self.frame_ends.val() || (self.video.val() && self.column.at_last.val())).into();
        self.user.din.next = self.at_start.q.val().into();

        if self.rst.val() {
            self.written.d.next = 0;
            self.read.d.next = 0;
            self.place.d.next = 0;
            self.at_start.d.next = true;
        }

        self.fifo.rst.next = self.rst.val();
        self.fifo.s_axis.tdata[0].next = self.bands.read_data.val();
        self.fifo.s_axis.tvalid.next = self.valid.dout.val() == 1;
        self.fifo.s_axis.tlast.next = self.last.dout.val() == 1;
        self.fifo.s_axis.tuser.next = self.user.dout.val() == 1;
        Stream::join(&mut self.fifo.m_axis, &mut self.io.m_axis);
    }
}
