use crate::cells::Reg;
use crate::kernel::*;
use crate::stream::Layout;

/// Checks `tlast` and `tuser`, and passes on the pixels of frames that are right so far.
///
/// A damaged frame never gets its last pixel. The first pass drops it when the next frame starts.
#[derive(LogicBlock)]
pub(super) struct Receiver {
    title: Title,
    pub clock: Signal<In, Clock>,
    pub rst: Flag<In>,
    /// A beat is accepted in this clock.
    pub accepted: Flag<In>,
    pub tdata: Wire<In>,
    pub tlast: Flag<In>,
    pub tuser: Flag<In>,
    pub data: Wire<Out>,
    pub first: Flag<Out>,
    pub valid: Flag<Out>,
    pub error: Flag<Out>,
    starts_frame: Flag<Local>,
    columns_now: Wire<Local>,
    rows_now: Wire<Local>,
    ends_row: Flag<Local>,
    ends_frame: Flag<Local>,
    is_skipped: Flag<Local>,
    is_misplaced: Flag<Local>,
    /// The beat that was accepted in the last clock, whether there was one, and its `tlast` and
    /// `tuser`.
    beat: Reg,
    has_beat: Reg<bool>,
    beat_is_last: Reg<bool>,
    beat_is_user: Reg<bool>,
    /// These count down, and are negative in the last column and in the last row.
    columns_left: Reg,
    rows_left: Reg,
    /// The next beat should start a frame.
    at_start: Reg<bool>,
    /// After an error, beats are dropped until the next frame starts.
    skipping: Reg<bool>,
    /// The output pixel.
    pixel: Reg,
    /// The output pixel starts a frame.
    is_first: Reg<bool>,
    /// There is an output pixel.
    is_pixel: Reg<bool>,
    /// A `tlast` or a `tuser` was misplaced.
    has_error: Reg<bool>,
    first_columns_left: Const,
    first_rows_left: Const,
    video: Const<bool>,
}

impl Receiver {
    pub const CLOCKS: usize = 2;

    pub fn new(layout: Layout) -> Self {
        let [columns, rows] =
            [layout.columns, layout.rows].map(|count| Format::holding(-1, count as i128));
        Self {
            title: Title::new(
                "receiver",
                "Checks the framing of the input, and drops beats from an error to the next frame.",
            ),
            clock: Signal::default(),
            rst: Flag::default(),
            accepted: Flag::default(),
            tdata: Wire::new(layout.sample.padded()),
            tlast: Flag::default(),
            tuser: Flag::optional(layout.video),
            data: Wire::new(layout.sample),
            first: Flag::default(),
            valid: Flag::default(),
            error: Flag::default(),
            starts_frame: Flag::default(),
            columns_now: Wire::new(columns),
            rows_now: Wire::new(rows),
            ends_row: Flag::default(),
            ends_frame: Flag::default(),
            is_skipped: Flag::default(),
            is_misplaced: Flag::default(),
            beat: Reg::new(layout.sample),
            has_beat: Reg::default(),
            beat_is_last: Reg::default(),
            beat_is_user: Reg::default(),
            columns_left: Reg::new(columns),
            rows_left: Reg::new(rows),
            at_start: Reg::default(),
            skipping: Reg::default(),
            pixel: Reg::new(layout.sample),
            is_first: Reg::default(),
            is_pixel: Reg::default(),
            has_error: Reg::default(),
            first_columns_left: Const::signed(layout.columns as i128 - 2),
            first_rows_left: Const::signed(layout.rows as i128 - 2),
            video: layout.video.into(),
        }
    }
}

impl Logic for Receiver {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, beat, has_beat, beat_is_last, beat_is_user, columns_left);
        dff_setup!(self, clock, rows_left, at_start, skipping, pixel, is_first, is_pixel);
        dff_setup!(self, clock, has_error);

        self.has_beat.d.next = self.accepted.val();
        self.beat.d.next = self.tdata.val();
        self.beat_is_last.d.next = self.tlast.val();
        self.beat_is_user.d.next = self.tuser.val();

        self.starts_frame.next =
            (self.video.val() && self.beat_is_user.q.val()) || self.at_start.q.val();
        if self.starts_frame.val() {
            self.columns_now.next = self.first_columns_left.val();
            self.rows_now.next = self.first_rows_left.val();
        } else {
            self.columns_now.next = self.columns_left.q.val();
            self.rows_now.next = self.rows_left.q.val();
        }
        self.ends_row.next = self.columns_now.val() < 0;
        self.ends_frame.next = self.ends_row.val() && self.rows_now.val() < 0;
        if self.video.val() {
            self.is_skipped.next = self.skipping.q.val() && !self.beat_is_user.q.val();
            self.is_misplaced.next = self.beat_is_last.q.val() != self.ends_row.val()
                || (self.at_start.q.val() && !self.beat_is_user.q.val());
        } else {
            self.is_skipped.next = self.skipping.q.val();
            self.is_misplaced.next = self.beat_is_last.q.val() != self.ends_frame.val();
        }

        self.pixel.d.next = self.beat.q.val();
        self.is_first.d.next = self.starts_frame.val();
        self.is_pixel.d.next =
            self.has_beat.q.val() && !self.is_skipped.val() && !self.is_misplaced.val();
        self.has_error.d.next = self.has_beat.q.val()
            && !self.is_skipped.val()
            && (self.is_misplaced.val() || (self.starts_frame.val() && !self.at_start.q.val()));
        if self.has_beat.q.val() {
            if self.ends_row.val() {
                self.columns_left.d.next = self.first_columns_left.val();
                self.rows_left.d.next = self.rows_now.val() - 1;
            } else {
                self.columns_left.d.next = self.columns_now.val() - 1;
                self.rows_left.d.next = self.rows_now.val();
            }
            self.at_start.d.next =
                self.is_skipped.val() || self.is_misplaced.val() || self.ends_frame.val();
            self.skipping.d.next = (self.is_skipped.val() || self.is_misplaced.val())
                && (self.video.val() || !self.beat_is_last.q.val());
        }
        if self.rst.val() {
            self.has_beat.d.next = false;
            self.at_start.d.next = true;
            self.skipping.d.next = false;
            self.is_pixel.d.next = false;
            self.has_error.d.next = false;
        }
        self.data.next = self.pixel.q.val();
        self.first.next = self.is_first.q.val();
        self.valid.next = self.is_pixel.q.val();
        self.error.next = self.has_error.q.val();
    }
}
