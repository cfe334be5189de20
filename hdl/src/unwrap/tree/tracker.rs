use pellicle_fixed::realtime::{PROBE_BITS, drift_limit, probe_spacing};

use crate::cells::{Delay, Memory, Reg};
use crate::kernel::*;
use crate::unwrap::words::*;

/// Picks every so many anchors of a sequence, and numbers them.
#[derive(LogicBlock)]
struct ProbeCounter {
    title: Title,
    pub clock: Signal<In, Clock>,
    pub clear: Flag<In>,
    pub anchor: Flag<In>,
    pub is_probe: Flag<Out>,
    /// The number of the next probe.
    pub probe: Wire<Out>,
    /// The anchors before the next probe.
    until_probe: Reg,
    probes: Reg,
    gap: Const,
}

impl ProbeCounter {
    fn new(anchors: usize) -> Self {
        let spacing = probe_spacing(anchors);
        Self {
            title: Title::new(
                "probe_counter",
                format!("Picks one anchor in {spacing} as a probe."),
            ),
            clock: Signal::default(),
            clear: Flag::default(),
            anchor: Flag::default(),
            is_probe: Flag::default(),
            probe: Wire::new(Format::index(anchors.div_ceil(spacing))),
            until_probe: Reg::new(Format::index(spacing)),
            probes: Reg::new(Format::index(anchors.div_ceil(spacing))),
            gap: (spacing - 1).into(),
        }
    }
}

impl Logic for ProbeCounter {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, until_probe, probes);

        if self.clear.val() {
            self.until_probe.d.next = 0;
            self.probes.d.next = 0;
        } else if self.anchor.val() {
            if self.until_probe.q.val() == 0 {
                self.until_probe.d.next = self.gap.val();
                self.probes.d.next = self.probes.q.val() + 1;
            } else {
                self.until_probe.d.next = self.until_probe.q.val() - 1;
            }
        }
        self.is_probe.next = self.anchor.val() && self.until_probe.q.val() == 0;
        self.probe.next = self.probes.q.val();
    }
}

/// Keeps the offset from jumping in video.
///
/// Each probe votes for the whole cycles by which it has changed since the reference frame, and the
/// majority is found by Boyer and Moore's algorithm. A frame then becomes the reference, unless it is
/// blank, or is doubtful and unlike the reference.
#[derive(LogicBlock)]
pub(super) struct Tracker {
    title: Title,
    pub clock: Signal<In, Clock>,
    pub rst: Flag<In>,
    /// The first pass starts, and gives an anchor's phase.
    pub restart: Flag<In>,
    pub anchor: Flag<In>,
    pub anchor_phase: Wire<In>,
    pub write_buffer: Wire<In>,
    pub read_buffer: Wire<In>,
    /// A tree starts, and gives an anchor's cycles.
    pub clear: Flag<In>,
    pub scanned: Flag<In>,
    pub is_valid: Flag<In>,
    pub cycles: Wire<In>,
    pub mean: Wire<In>,
    pub is_doubtful: Flag<In>,
    /// The offset is taken, once the last anchor and the mean have passed through.
    pub finish: Flag<In>,
    pub offset: Wire<Out>,
    /// The offset has drifted too far or cannot be followed, and starts again from the mean.
    pub has_jumped: Flag<Out>,
    found_cycles: Wire<Local>,
    found_is_valid: Wire<Local>,
    found_is_probe: Wire<Local>,
    old_value: Wire<Local>,
    written: ProbeCounter,
    read: ProbeCounter,
    /// The first pass gives an anchor, with this phase.
    writing: Reg<bool>,
    written_phase: Reg,
    phases: Memory,
    /// Each probe's unwrapped phase, and above it whether it was valid: in the reference, and in this frame.
    history: Memory,
    /// Which of those two is the reference.
    reference: Reg,
    found: Delay,
    found_probe: Delay,
    /// The probe's unwrapped phase in this frame, and in the reference.
    value: Reg,
    previous: Reg,
    /// This clock has a probe, it is valid, and it was valid in the reference too.
    is_probe: Reg<bool>,
    value_is_valid: Reg<bool>,
    can_vote: Reg<bool>,
    /// `change` is a vote.
    votes: Reg<bool>,
    /// There has been a reference since the reset.
    has_history: Reg<bool>,
    /// This frame has had a valid probe.
    has_probes: Reg<bool>,
    /// The change of the probe's phase, plus half a cycle.
    change: Reg,
    /// The whole cycles that lead the vote, their lead, and the votes so far.
    candidate: Reg,
    lead: Reg,
    turnout: Reg,
    /// The reference's offset.
    last_offset: Reg,
    /// The offset that follows from the vote, and its distance from the mean.
    followed: Reg,
    drift: Reg,
    /// That distance is past the limit.
    is_far: Reg<bool>,
    /// There has been a vote, and its lead is over half of the votes.
    has_votes: Reg<bool>,
    is_decisive: Reg<bool>,
    fraction_bits: Const,
    half_cycle: Const,
    valid_at: Const,
    drift_limit: Const,
}

impl Tracker {
    pub const CLOCKS: usize = Memory::STEPS + 6;

    pub fn new(anchors: usize, words: Words) -> Self {
        let probes = anchors.div_ceil(probe_spacing(anchors));
        let value = Format::unsigned(words.cycles.bits + PROBE_BITS);
        let (vote, wide) =
            (Format::signed(words.cycles.bits + 2), Format::signed(words.offset().bits + 2));
        Self {
            title: Title::new(
                "tracker",
                format!(
                    "Follows the offset from frame to frame, by the majority of {probes} probes."
                ),
            ),
            clock: Signal::default(),
            rst: Flag::default(),
            restart: Flag::default(),
            anchor: Flag::default(),
            anchor_phase: Wire::new(PROBE_PHASE),
            write_buffer: Wire::new(Format::unsigned(1)),
            read_buffer: Wire::new(Format::unsigned(1)),
            clear: Flag::default(),
            scanned: Flag::default(),
            is_valid: Flag::default(),
            cycles: Wire::new(words.cycles),
            mean: Wire::new(words.cycles),
            is_doubtful: Flag::default(),
            finish: Flag::default(),
            offset: Wire::new(words.offset()),
            has_jumped: Flag::default(),
            found_cycles: Wire::new(words.cycles),
            found_is_valid: Wire::new(Format::unsigned(1)),
            found_is_probe: Wire::new(Format::unsigned(1)),
            old_value: Wire::new(value),
            written: ProbeCounter::new(anchors),
            read: ProbeCounter::new(anchors),
            writing: Reg::default(),
            written_phase: Reg::new(PROBE_PHASE),
            phases: Memory::new(2 * probes, PROBE_PHASE),
            history: Memory::new(2 * probes, Format::unsigned(value.bits + 1)),
            reference: Reg::new(Format::unsigned(1)),
            found: Delay::free_running(Format::unsigned(words.cycles.bits + 2), Memory::STEPS),
            found_probe: Delay::free_running(Format::index(probes), Memory::STEPS + 1),
            value: Reg::new(value),
            previous: Reg::new(value),
            is_probe: Reg::default(),
            value_is_valid: Reg::default(),
            can_vote: Reg::default(),
            votes: Reg::default(),
            has_history: Reg::default(),
            has_probes: Reg::default(),
            change: Reg::new(Format::signed(value.bits + 2)),
            candidate: Reg::new(vote),
            lead: Reg::new(Format::index(probes + 1)),
            turnout: Reg::new(Format::index(probes + 1)),
            last_offset: Reg::new(words.offset()),
            followed: Reg::new(wide),
            drift: Reg::new(wide),
            is_far: Reg::default(),
            has_votes: Reg::default(),
            is_decisive: Reg::default(),
            fraction_bits: PROBE_BITS.into(),
            half_cycle: (1usize << (PROBE_BITS - 1)).into(),
            valid_at: value.bits.into(),
            drift_limit: (drift_limit(words.bits) as usize).into(),
        }
    }
}

impl Logic for Tracker {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, writing, written_phase, reference, value, previous, is_probe);
        dff_setup!(self, clock, value_is_valid, can_vote, votes, has_history, has_probes, change);
        dff_setup!(self, clock, candidate, lead, turnout, last_offset, followed, drift, is_far);
        dff_setup!(self, clock, has_votes, is_decisive);
        clock!(self, clock, written, read, phases, history, found, found_probe);

        // Keep the probes' phases from the first pass.
        self.writing.d.next = self.anchor.val();
        self.written_phase.d.next = self.anchor_phase.val();
        self.written.clear.next = self.restart.val();
        self.written.anchor.next = self.writing.q.val();
        self.phases.write.next = self.written.is_probe.val();
        self.phases.write_address.next = self.written.probe.val() << 1 | self.write_buffer.val();
        self.phases.write_data.next = self.written_phase.q.val();

        // In the scan, look up each probe's phase and its value in the reference.
        self.read.clear.next = self.clear.val();
        self.read.anchor.next = self.scanned.val();
        self.phases.ce.next = true;
        self.phases.read_address.next = self.read.probe.val() << 1 | self.read_buffer.val();
        self.history.ce.next = true;
        self.history.read_address.next = self.read.probe.val() << 1 | self.reference.q.val();
        if !self.read.is_probe.val() {
            self.found.din.next = 0;
        } else if self.is_valid.val() {
            self.found.din.next = self.cycles.val() << 2 | 3;
        } else {
            self.found.din.next = 1;
        }
        self.found_probe.din.next = self.read.probe.val();

        self.found_is_probe.next = self.found.dout.val();
        self.found_is_valid.next = self.found.dout.val() >> 1;
        self.found_cycles.next = self.found.dout.val() >> 2;
        self.old_value.next = self.history.read_data.val();
        self.value.d.next =
            (self.found_cycles.val() << self.fraction_bits.val()) + self.phases.read_data.val();
        self.previous.d.next = self.old_value.val();
        self.is_probe.d.next = self.found_is_probe.val() == 1;
        self.value_is_valid.d.next = self.found_is_valid.val() == 1;
        self.can_vote.d.next = self.found_is_valid.val() == 1
            && self.has_history.q.val()
            && self.history.read_data.val() >> self.valid_at.val() == 1;

        self.history.write.next = self.is_probe.q.val();
        self.history.write_address.next =
            self.found_probe.dout.val() << 1 | (self.reference.q.val() ^ 1);
        if self.value_is_valid.q.val() {
            self.history.write_data.next = 1 << self.valid_at.val() | self.value.q.val();
        } else {
            self.history.write_data.next = 0;
        }
        self.change.d.next = self.value.q.val() - self.previous.q.val() + self.half_cycle.val();
        self.votes.d.next = self.can_vote.q.val();
        self.has_probes.d.next =
            !self.clear.val() && (self.has_probes.q.val() || self.value_is_valid.q.val());

        // Count the votes.
        if self.clear.val() {
            self.lead.d.next = 0;
            self.turnout.d.next = 0;
        } else if self.votes.q.val() {
            self.turnout.d.next = self.turnout.q.val() + 1;
            if self.lead.q.val() == 0 {
                self.candidate.d.next = self.change.q.val() >> self.fraction_bits.val();
            }
            if self.lead.q.val() == 0
                || self.change.q.val() >> self.fraction_bits.val() == self.candidate.q.val()
            {
                self.lead.d.next = self.lead.q.val() + 1;
            } else {
                self.lead.d.next = self.lead.q.val() - 1;
            }
        }
        self.has_votes.d.next = self.turnout.q.val() != 0;
        self.is_decisive.d.next = self.lead.q.val() > self.turnout.q.val() >> 1;

        // Choose the offset, and the next reference.
        self.followed.d.next = self.last_offset.q.val() + self.candidate.q.val();
        self.drift.d.next = self.followed.q.val() - self.mean.val();
        self.is_far.d.next = self.drift.q.val() >= self.drift_limit.val()
            || self.drift.q.val() <= -self.drift_limit.val();
        if self.has_votes.q.val() && !self.is_far.q.val() {
            self.offset.next = self.followed.q.val();
        } else {
            self.offset.next = self.mean.val();
        }
        self.has_jumped.next = self.has_history.q.val()
            && self.has_probes.q.val()
            && (!self.has_votes.q.val() || self.is_far.q.val());
        if self.finish.val()
            && self.has_probes.q.val()
            && (!self.is_doubtful.val() || self.is_decisive.q.val() || !self.has_history.q.val())
        {
            self.last_offset.d.next = self.offset.val();
            self.reference.d.next = self.reference.q.val() ^ 1;
            self.has_history.d.next = true;
        }
        if self.rst.val() {
            self.reference.d.next = 0;
            self.has_history.d.next = false;
        }
    }
}
