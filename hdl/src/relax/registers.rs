use super::words::{GAIN, STEP, unsigned};
use super::{Config, map};
use crate::cells::Reg;
use crate::kernel::*;
use crate::lite::{ADDRESS, WORD};

const CONTROL: i128 = map::CONTROL as i128;
const STATUS: i128 = map::STATUS as i128;
const BUILD: i128 = map::BUILD as i128;
const SATURATED: i128 = map::SATURATED as i128;
const WIDTH: i128 = map::WIDTH as i128;
const HEIGHT: i128 = map::HEIGHT as i128;
const MISFIT_GAIN: i128 = map::MISFIT_GAIN as i128;
const TARGET_GAIN: i128 = map::TARGET_GAIN as i128;
const MAX_HEIGHT: i128 = super::MAX_HEIGHT as i128;
const MAX_GAIN: i128 = (1 << GAIN.bits) - 1;
const MAX_STEP: i128 = (1 << STEP.bits) - 1;

/// The register file, behind a [`LiteSlave`](crate::lite::LiteSlave). No setting can change while a
/// frame is in the pipeline.
#[derive(LogicBlock)]
pub(super) struct Registers {
    title: Title,
    names: Names,
    pub clock: Signal<In, Clock>,
    pub rst: Flag<In>,
    pub writing: Flag<In>,
    pub write: Flag<In>,
    pub write_address: Wire<In>,
    pub write_data: Wire<In>,
    pub write_ok: Flag<Out>,
    pub read_address: Wire<In>,
    pub read_data: Wire<Out>,
    pub read_ok: Flag<Out>,
    pub busy: Flag<In>,
    pub saturated: Wire<In>,
    pub run: Flag<Out>,
    pub width: Wire<Out>,
    pub height: Wire<Out>,
    pub misfit_gain: Wire<Out>,
    pub target_gain: Wire<Out>,
    pub step: Vec<Wire<Out>>,
    fits: Flag<Local>,
    /// The register CONTROL.
    control: Reg,
    /// RUN is set, and no write is under way.
    may_start: Reg<bool>,
    /// The register WIDTH.
    columns: Reg,
    /// The register HEIGHT.
    rows: Reg,
    /// The register MISFIT_GAIN.
    gain_of_misfit: Reg,
    /// The register TARGET_GAIN.
    gain_of_target: Reg,
    /// The STAGE register of each stage.
    stage: Vec<Reg>,
    stage_address: Vec<Const>,
    max_width: Const,
    build_word: Const,
}

impl Registers {
    pub fn new(config: &Config) -> Self {
        let Config { stages, lanes, max_width, .. } = *config;
        Self {
            title: Title::new("registers", "The control and status registers."),
            names: names![
                CONTROL,
                STATUS,
                BUILD,
                SATURATED,
                WIDTH,
                HEIGHT,
                MISFIT_GAIN,
                TARGET_GAIN,
                MAX_HEIGHT,
                MAX_GAIN,
                MAX_STEP
            ],
            clock: Signal::default(),
            rst: Flag::default(),
            writing: Flag::default(),
            write: Flag::default(),
            write_address: Wire::new(ADDRESS),
            write_data: Wire::new(WORD),
            write_ok: Flag::default(),
            read_address: Wire::new(ADDRESS),
            read_data: Wire::new(WORD),
            read_ok: Flag::default(),
            busy: Flag::default(),
            saturated: Wire::new(WORD),
            run: Flag::default(),
            width: Wire::new(config.width_format()),
            height: Wire::new(Config::HEIGHT),
            misfit_gain: Wire::new(GAIN),
            target_gain: Wire::new(GAIN),
            step: Wire::many(stages, STEP.into()),
            fits: Flag::default(),
            control: Reg::new(unsigned(1)),
            may_start: Reg::default(),
            columns: Reg::new(config.width_format()),
            rows: Reg::new(Config::HEIGHT),
            gain_of_misfit: Reg::new(GAIN),
            gain_of_target: Reg::new(GAIN),
            stage: Reg::many(stages, STEP),
            stage_address: (0..stages).map(|k| (usize::from(map::STAGE) + 4 * k).into()).collect(),
            max_width: max_width.into(),
            build_word: (stages | lanes << 8 | max_width << 16).into(),
        }
    }
}

impl Logic for Registers {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, control, may_start, columns, rows, gain_of_misfit, gain_of_target);
        for k in 0..self.stage.len() {
            self.stage[k].clock.next = self.clock.val();
            self.stage[k].d.next = self.stage[k].q.val();
            self.step[k].next = self.stage[k].q.val();
        }

        self.fits.next = false;
        if self.write_address.val() == WIDTH {
            self.fits.next =
                self.write_data.val() != 0 && self.write_data.val() <= self.max_width.val();
            if self.write.val() {
                self.columns.d.next = self.write_data.val();
            }
        }
        if self.write_address.val() == HEIGHT {
            self.fits.next = self.write_data.val() != 0 && self.write_data.val() <= MAX_HEIGHT;
            if self.write.val() {
                self.rows.d.next = self.write_data.val();
            }
        }
        if self.write_address.val() == MISFIT_GAIN {
            self.fits.next = self.write_data.val() <= MAX_GAIN;
            if self.write.val() {
                self.gain_of_misfit.d.next = self.write_data.val();
            }
        }
        if self.write_address.val() == TARGET_GAIN {
            self.fits.next = self.write_data.val() <= MAX_GAIN;
            if self.write.val() {
                self.gain_of_target.d.next = self.write_data.val();
            }
        }
        for k in 0..self.stage.len() {
            if self.write_address.val() == self.stage_address[k].val() {
                self.fits.next = self.write_data.val() <= MAX_STEP;
                if self.write.val() {
                    self.stage[k].d.next = self.write_data.val();
                }
            }
        }
        self.write_ok.next = self.fits.val() && !self.busy.val();
        if self.write_address.val() == CONTROL {
            self.write_ok.next = self.write_data.val() <= 1;
            if self.write.val() {
                self.control.d.next = self.write_data.val();
            }
        }
        // No frame starts between the check of a write and its effect.
        self.may_start.d.next = self.control.q.val() == 1 && !self.writing.val();

        self.read_ok.next = self.read_address.val() <= TARGET_GAIN;
        if self.read_address.val() == CONTROL {
            self.read_data.next = self.control.q.val();
        } else if self.read_address.val() == STATUS {
            self.read_data.next = self.busy.val().into();
        } else if self.read_address.val() == BUILD {
            self.read_data.next = self.build_word.val();
        } else if self.read_address.val() == SATURATED {
            self.read_data.next = self.saturated.val();
        } else if self.read_address.val() == WIDTH {
            self.read_data.next = self.columns.q.val();
        } else if self.read_address.val() == HEIGHT {
            self.read_data.next = self.rows.q.val();
        } else if self.read_address.val() == MISFIT_GAIN {
            self.read_data.next = self.gain_of_misfit.q.val();
        } else if self.read_address.val() == TARGET_GAIN {
            self.read_data.next = self.gain_of_target.q.val();
        } else {
            self.read_data.next = 0;
        }
        for k in 0..self.stage.len() {
            if self.read_address.val() == self.stage_address[k].val() {
                self.read_ok.next = true;
                self.read_data.next = self.stage[k].q.val();
            }
        }

        if self.rst.val() {
            self.control.d.next = 0;
            self.may_start.d.next = false;
            self.columns.d.next = self.max_width.val();
            self.rows.d.next = self.max_width.val();
            self.gain_of_misfit.d.next = 0;
            self.gain_of_target.d.next = 0;
            for k in 0..self.stage.len() {
                self.stage[k].d.next = 0;
            }
        }

        self.run.next = self.may_start.q.val();
        self.width.next = self.columns.q.val();
        self.height.next = self.rows.q.val();
        self.misfit_gain.next = self.gain_of_misfit.q.val();
        self.target_gain.next = self.gain_of_target.q.val();
    }
}
