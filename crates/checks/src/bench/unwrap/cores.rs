//! The relaxation core's pixel updates a clock, counted under Verilator.

use pellicle::unwrap::{Method, UnwrapOptions, unwrap};
use pellicle::{Backend, Error, Execution};
use pellicle_fixed::{Action, Gains, Pixel, Step};
use pellicle_hdl::relax::map::Settings;
use pellicle_hdl::relax::{Config, Parameters};
use pellicle_runtime::{Progress, with};
use pellicle_sim::{Simulator, Traffic, Verilator};

use crate::bench::arm_for;
use crate::generated::Fringes;

/// Stages and lanes.
const CORES: [(usize, usize); 3] = [(1, 1), (4, 1), (4, 4)];
const SHAPE: (usize, usize) = (512, 512);
const FRAMES: usize = 3;
/// The rate of `arm` does not depend on its sweeps, as long as they fill whole passes.
const ARM_SWEEPS: usize = 4;

/// Pixel updates a clock, on frames of 512 x 512.
#[derive(Debug, serde::Serialize)]
pub struct CoreRates {
    /// The number of stages, K.
    pub stages: usize,
    /// The number of lanes, L.
    pub lanes: usize,
    /// The rate for frames sent back to back.
    pub stream: f64,
    /// The rate over a whole run of `arm`.
    pub arm: f64,
    /// The rate over a whole run of `relax`.
    pub relax: f64,
    /// The bytes per pixel on each of the two streams, in each pass.
    pub bytes_a_pixel: usize,
}

pub(super) fn count(verilator: Verilator, progress: Progress) -> Result<Vec<CoreRates>, Error> {
    let (simulator, wrapped) = (Simulator::Verilator(verilator), Fringes::noisy(SHAPE.0)?.wrapped);
    let rates = |(index, (stages, lanes))| {
        let progress = progress.part(index, CORES.len());
        let whole_run = |method, progress: Progress| {
            let callback = progress.callback();
            let mut rtl = with!(Execution::default(),
                backend: Backend::Rtl,
                progress: Some(&callback));
            (rtl.rtl.stages, rtl.rtl.lanes) = (Some(stages), Some(lanes));
            let mut arm = arm_for(method);
            if method == Method::Arm {
                arm.sweeps = ARM_SWEEPS;
            }
            let options = with!(UnwrapOptions::default(), method, arm);
            let report = unwrap(&wrapped, &options, &rtl)?.report;
            Ok::<_, Error>(
                report.pixel_updates.unwrap_or(0) as f64 / report.cycles.unwrap_or(1) as f64,
            )
        };
        let config = Config::new(Parameters { stages, lanes, ..Parameters::default() })?;
        let interval = frame_interval(&simulator, &config, progress.part(0, 3))?;
        Ok(CoreRates {
            stages,
            lanes,
            stream: (stages * SHAPE.0 * SHAPE.1) as f64 / interval,
            arm: whole_run(Method::Arm, progress.part(1, 3))?,
            relax: whole_run(Method::Relax, progress.part(2, 3))?,
            bytes_a_pixel: config.layout(SHAPE).sample.padded().bits / 8,
        })
    };
    CORES.into_iter().enumerate().map(rates).collect()
}

/// No pixel's value changes the clocks.
fn frame_interval(
    simulator: &Simulator,
    config: &Config,
    progress: Progress,
) -> Result<f64, Error> {
    let mut harness = simulator.start_relax(config, 1, progress)?;
    let steps = vec![Step { action: Action::SweepPhase, ..Step::default() }; config.stages()];
    harness.configure(config, &Settings { shape: SHAPE, gains: Gains::default(), steps })?;
    let frame = config.pack(SHAPE, &vec![Pixel::default(); SHAPE.0 * SHAPE.1]);
    let beats = vec![frame; FRAMES].concat();
    let ends = harness.stream(&beats, FRAMES, Traffic::default(), progress)?.frame_ends;
    Ok((ends[FRAMES - 1] - ends[0]) as f64 / (FRAMES - 1) as f64)
}
