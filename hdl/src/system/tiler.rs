use super::Tiling;
use crate::cells::{Counter, Delay, Memory, Reg};
use crate::dprt::conv::Frame;
use crate::inventory;
use crate::kernel::*;
use crate::stream::{Fifo, Layout, Stream, StreamPorts};

const CONVOLVE: i128 = Frame::Convolve as i128;
const CORRELATE: i128 = Frame::Correlate as i128;
/// Clocks from a position in a tile to its pixel: two for the address, the RAM's, and one for the border.
const READ_CLOCKS: usize = 2 + Memory::LONG_STEPS + 1;
/// Clocks from a band's last row to its first position.
const START_CLOCKS: usize = 2;
/// Clocks to work out which rows a new band needs.
const SETTLING_CLOCKS: usize = 3;

/// Cuts video into tiles, from left to right and from top to bottom. Pixels outside the frame are zeros.
///
/// The rows wait in a ring, and a band of tiles starts once all of its rows are in. A kernel goes the
/// same way, as a frame of one tile. It is always sent on for correlation, and turned about first if it
/// is for convolution, so that the results which are kept lie in the same corner of every tile.
#[derive(LogicBlock)]
pub(super) struct Tiler {
    title: Title,
    names: Names,
    io: StreamPorts,
    ring: Memory,
    /// The position in the tile, the tile in its band, and the band.
    x: Counter,
    y: Counter,
    tile: Counter,
    band: Counter,
    in_flight: Delay,
    kernel_in_flight: Delay,
    inside_in_flight: Delay,
    fifo: Fifo,
    accepts: Flag<Local>,
    reads: Flag<Local>,
    tile_ends: Flag<Local>,
    band_ends: Flag<Local>,
    /// The next frame may take over.
    frame_ends: Flag<Local>,
    /// The rows from the last that the band needs to the one being written; negative until it is in.
    lead: Wire<Local>,
    row_in_ring: Wire<Local>,

    /// The position of the next write. Row numbers have one bit more than the ring needs.
    write_column: Reg,
    write_row: Reg,
    /// The write of the last clock's pixel.
    writing: Reg<bool>,
    write_address: Reg,
    pixel: Reg,
    /// A frame has started to come in and not to go out, and this is its `tdest`.
    has_next: Reg<bool>,
    next_kind: Reg,
    /// A frame is going out, whether it is a kernel, and whether it is to be turned about.
    has_frame: Reg<bool>,
    is_kernel: Reg<bool>,
    is_flipped: Reg<bool>,
    /// The number of its row 0.
    frame_start: Reg,
    /// The corner of the tile, within the frame.
    top: Reg,
    left: Reg,
    /// The frame's row below the band, and the numbers of that row and of the band's first.
    bottom: Reg,
    needed_row: Reg,
    oldest_row: Reg,
    /// Those are not yet up to date with a new band.
    settling: Reg,
    /// The band's rows are in.
    is_ready: Reg<bool>,
    /// The position that is read, within the frame, and the size and the start of that frame.
    column: Reg,
    row: Reg,
    was_kernel: Reg<bool>,
    was_start: Reg,
    /// Its address, and whether it is inside the frame.
    read_address: Reg,
    is_inside: Reg<bool>,
    /// Its pixel, or 0.
    sample: Reg,

    width: Const,
    height: Const,
    n: Const,
    kernel_size: Const,
    stride: Const,
    border: Const,
    ring_rows: Const,
    row_bits: Const,
}
ports!(Tiler, StreamPorts);

impl Tiler {
    /// From the last pixel that a band needs to its first pixel out.
    pub const CLOCKS: usize = START_CLOCKS + READ_CLOCKS + Fifo::CLOCKS;

    /// From a frame's first pixel in to its first out, if its first band needs so many `pixels`.
    pub fn clocks(pixels: usize) -> usize {
        (pixels - 1).max(SETTLING_CLOCKS) + Self::CLOCKS
    }

    pub fn rams(tiling: Tiling, pixel: Format) -> Vec<inventory::Memory> {
        Memory::rams(pixel.bits, tiling.ring_words())
    }

    /// It takes the frames of the framer, and gives these `tiles`.
    pub fn new(tiling: Tiling, tiles: Layout) -> Self {
        let (Tiling { width, height, .. }, n) = (tiling, tiling.tile.side);
        let (ring_rows, pixel) = (tiling.ring_rows(), tiles.sample);
        let (address, number) = (Format::index(tiling.ring_words()), Format::index(2 * ring_rows));
        let position = |side: usize| Format::holding(-(n as i128), (side + 2 * n) as i128);
        let of_kernels = Format::unsigned((tiles.kinds > 1).into());
        let flag = Format::unsigned(1);
        Self {
            title: Title::new("tiler", format!("Cuts {width} x {height} pixels into tiles.")),
            names: names![CONVOLVE, CORRELATE],
            io: StreamPorts::new(Layout { video: true, ..tiles }, tiles).without_error(),
            ring: Memory::with_steps(tiling.ring_words(), pixel, Memory::LONG_STEPS),
            x: Counter::new(n),
            y: Counter::new(n),
            tile: Counter::new(tiling.across()),
            band: Counter::new(tiling.bands()),
            in_flight: Delay::with_reset(flag, READ_CLOCKS),
            kernel_in_flight: Delay::free_running(flag, READ_CLOCKS),
            inside_in_flight: Delay::free_running(flag, Memory::LONG_STEPS),
            fifo: Fifo::gapless(tiles, READ_CLOCKS),
            accepts: Flag::default(),
            reads: Flag::default(),
            tile_ends: Flag::default(),
            band_ends: Flag::default(),
            frame_ends: Flag::default(),
            lead: Wire::new(Format::signed(number.bits)),
            row_in_ring: Wire::new(Format::index(ring_rows)),
            write_column: Reg::new(Format::index(width.max(tiling.kernel()))),
            write_row: Reg::new(number),
            writing: Reg::default(),
            write_address: Reg::new(address),
            pixel: Reg::new(pixel),
            has_next: Reg::default(),
            next_kind: Reg::new(tiles.dest()),
            has_frame: Reg::default(),
            is_kernel: Reg::new(of_kernels),
            is_flipped: Reg::new(of_kernels),
            frame_start: Reg::new(number),
            top: Reg::new(position(height)),
            left: Reg::new(position(width)),
            bottom: Reg::new(number),
            needed_row: Reg::new(number),
            oldest_row: Reg::new(number),
            settling: Reg::new(Format::unsigned(2)),
            is_ready: Reg::default(),
            column: Reg::new(position(width)),
            row: Reg::new(position(height)),
            was_kernel: Reg::new(of_kernels),
            was_start: Reg::new(Format::index(ring_rows)),
            read_address: Reg::new(address),
            is_inside: Reg::default(),
            sample: Reg::new(pixel),
            width: width.into(),
            height: height.into(),
            n: n.into(),
            kernel_size: tiling.kernel().into(),
            stride: tiling.stride().into(),
            border: tiling.border().into(),
            ring_rows: ring_rows.into(),
            row_bits: clog2(ring_rows).into(),
        }
    }
}

impl Logic for Tiler {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, write_column, write_row, writing, write_address, pixel);
        dff_setup!(self, clock, has_next, next_kind, has_frame, is_kernel, is_flipped);
        dff_setup!(self, clock, frame_start, top, left, bottom, needed_row, oldest_row);
        dff_setup!(self, clock, settling, is_ready, column, row, was_kernel, was_start);
        dff_setup!(self, clock, read_address, is_inside, sample);
        clock!(self, clock, ring, x, y, tile, band, fifo);
        clock!(self, clock, in_flight, kernel_in_flight, inside_in_flight);

        // Scan the tiles of a band.
        self.reads.next = self.is_ready.q.val() && self.fifo.room.val();
        self.tile_ends.next = self.reads.val() && self.x.at_last.val() && self.y.at_last.val();
        self.band_ends.next =
            self.tile_ends.val() && (self.tile.at_last.val() || self.is_kernel.q.val());
        self.frame_ends.next =
            self.band_ends.val() && (self.band.at_last.val() || self.is_kernel.q.val());
        self.x.rst.next = self.rst.val();
        self.x.ce.next = self.reads.val();
        self.y.rst.next = self.rst.val();
        self.y.ce.next = self.reads.val() && self.x.at_last.val();
        self.tile.rst.next = self.rst.val();
        self.tile.ce.next = self.tile_ends.val() && !self.is_kernel.q.val();
        self.band.rst.next = self.rst.val();
        self.band.ce.next = self.band_ends.val() && !self.is_kernel.q.val();
        if self.band_ends.val() {
            self.left.d.next = -self.border.val();
            self.top.d.next = self.top.q.val() + self.stride.val();
        } else if self.tile_ends.val() {
            self.left.d.next = self.left.q.val() + self.stride.val();
        }

        // Move on to the next frame.
        if self.frame_ends.val() {
            self.frame_start.d.next = self.needed_row.q.val();
        }
        if self.frame_ends.val() || !self.has_frame.q.val() {
            self.has_frame.d.next = self.has_next.q.val();
            self.has_next.d.next = false;
            self.is_kernel.d.next = self.next_kind.q.val() != 0;
            self.is_flipped.d.next = self.next_kind.q.val() == CONVOLVE;
            if self.next_kind.q.val() != 0 {
                self.top.d.next = 0;
                self.left.d.next = 0;
            } else {
                self.top.d.next = -self.border.val();
                self.left.d.next = -self.border.val();
            }
        }

        // A band starts once its last row is in. It keeps the rows from its first on.
        if self.is_kernel.q.val() {
            self.bottom.d.next = self.kernel_size.val();
        } else if self.top.q.val() < self.height.val() - self.n.val() {
            self.bottom.d.next = self.top.q.val() + self.n.val();
        } else {
            self.bottom.d.next = self.height.val();
        }
        self.needed_row.d.next = self.frame_start.q.val() + self.bottom.q.val();
        if self.top.q.val() < 0 {
            self.oldest_row.d.next = self.frame_start.q.val();
        } else {
            self.oldest_row.d.next = self.frame_start.q.val() + self.top.q.val();
        }
        self.lead.next = self.write_row.q.val() - self.needed_row.q.val();
        if self.band_ends.val() || !self.has_frame.q.val() {
            self.settling.d.next = 3;
            self.is_ready.d.next = false;
        } else {
            self.settling.d.next = self.settling.q.val() >> 1;
            self.is_ready.d.next = self.settling.q.val() == 0 && self.lead.val() >= 0;
        }

        // Store the input. An address is a column above a row of the ring.
        self.s_axis.tready.next = (self.write_row.q.val() ^ self.oldest_row.q.val())
            != self.ring_rows.val()
            && !(self.s_axis.tuser.val() && self.has_next.q.val());
        self.accepts.next = self.s_axis.tvalid.val() && self.s_axis.tready.val();
        self.writing.d.next = self.accepts.val();
        self.pixel.d.next = self.s_axis.tdata[0].val();
        self.write_address.d.next = self.write_column.q.val() << self.row_bits.val()
            | self.write_row.q.val() & (self.ring_rows.val() - 1);
        if self.accepts.val() {
            self.write_column.d.next = self.write_column.q.val() + 1;
            if self.s_axis.tlast.val() {
                self.write_column.d.next = 0;
                self.write_row.d.next = self.write_row.q.val() + 1;
            }
            if self.s_axis.tuser.val() {
                self.has_next.d.next = true;
                self.next_kind.d.next = self.s_axis.tdest.val();
            }
        }
        self.ring.write.next = self.writing.q.val();
        self.ring.write_address.next = self.write_address.q.val();
        self.ring.write_data.next = self.pixel.q.val();

        // Read the pixel at the scan's position.
        if self.is_flipped.q.val() {
            self.column.d.next = self.kernel_size.val() - 1 - self.x.value.val();
            self.row.d.next = self.kernel_size.val() - 1 - self.y.value.val();
        } else {
            self.column.d.next = self.left.q.val() + self.x.value.val();
            self.row.d.next = self.top.q.val() + self.y.value.val();
        }
        self.was_kernel.d.next = self.is_kernel.q.val();
        self.was_start.d.next = self.frame_start.q.val();
        self.row_in_ring.next = self.was_start.q.val() + self.row.q.val();
        self.read_address.d.next =
            self.column.q.val() << self.row_bits.val() | self.row_in_ring.val();
        if self.column.q.val() < 0 || self.row.q.val() < 0 {
            self.is_inside.d.next = false;
        } else if self.was_kernel.q.val() {
            self.is_inside.d.next = self.column.q.val() < self.kernel_size.val()
                && self.row.q.val() < self.kernel_size.val();
        } else {
            self.is_inside.d.next =
                self.column.q.val() < self.width.val() && self.row.q.val() < self.height.val();
        }
        self.ring.ce.next = true;
        self.ring.read_address.next = self.read_address.q.val();
        self.inside_in_flight.din.next = self.is_inside.q.val().into();
        if self.inside_in_flight.dout.val() == 1 {
            self.sample.d.next = self.ring.read_data.val();
        } else {
            self.sample.d.next = 0;
        }
        self.in_flight.rst.next = self.rst.val();
        self.in_flight.din.next = self.reads.val().into();
        self.kernel_in_flight.din.next = self.is_kernel.q.val().into();

        if self.rst.val() {
            self.write_column.d.next = 0;
            self.write_row.d.next = 0;
            self.has_next.d.next = false;
            self.next_kind.d.next = 0;
            self.has_frame.d.next = false;
            self.frame_start.d.next = 0;
            self.top.d.next = 0;
            self.oldest_row.d.next = 0;
            self.is_ready.d.next = false;
        }

        self.fifo.rst.next = self.rst.val();
        self.fifo.s_axis.tdata[0].next = self.sample.q.val();
        self.fifo.s_axis.tvalid.next = self.in_flight.dout.val() == 1;
        self.fifo.s_axis.tlast.next = false;
        self.fifo.s_axis.tdest.next = 0;
        if self.kernel_in_flight.dout.val() == 1 {
            self.fifo.s_axis.tdest.next = CORRELATE;
        }
        Stream::join(&mut self.fifo.m_axis, &mut self.io.m_axis);
    }
}
