//! Unwraps in fixed point of any widths, for `benches/compare_widths.py`.
//!
//! Usage: widths COLUMNS LOOKS float|PHASE,WEIGHT,TABLE,CARRY relax|LEVELS,SWEEPS,LAMBDA,MU
//!
//! It reads the phase in turns and then the coherence, as `f32`. It writes the cycles as `i32`, and to
//! stderr how many pixels saturated.

use std::error::Error;
use std::io::{self, Read, Write};
use std::str::FromStr;

use pellicle_fixed::Widths;
use pellicle_runtime::{Isa, Progress};
use pellicle_unwrap::{ArmSettings, Backend, Fixed, Scene, Sweeper, arm, relax};

fn four<T: FromStr>(text: &str) -> Option<[T; 4]> {
    text.split(',').map(|number| number.parse().ok()).collect::<Option<Vec<_>>>()?.try_into().ok()
}

fn main() -> Result<(), Box<dyn Error>> {
    let [_, columns, looks, arithmetic, method] = &Vec::from_iter(std::env::args())[..] else {
        return Err("give the columns, the looks, the arithmetic and the method".into());
    };
    let (mut bytes, columns, isa) = (Vec::new(), columns.parse()?, Isa::best());
    io::stdin().read_to_end(&mut bytes)?;
    let values: Vec<f32> = bytemuck::pod_collect_to_vec(&bytes);
    let (phase, coherence) = values.split_at(values.len() / 2);
    let scene = Scene {
        shape: (phase.len() / columns, columns),
        phase,
        coherence: Some(coherence),
        looks: looks.parse()?,
    };
    let backend = four(arithmetic).map_or(Backend::Cpu(isa), |[phase, weight, table, carry]| {
        Backend::Fixed(Fixed {
            sweeper: Sweeper::Cpu,
            widths: Widths { phase, weight, table, carry },
            isa,
        })
    });
    let solution = match four::<f64>(method) {
        Some([levels, sweeps, lambda, mu]) => {
            let settings =
                ArmSettings { levels: levels as usize, sweeps: sweeps as usize, lambda, mu };
            arm(&scene, &settings, backend, Progress::none())?
        }
        None => relax(&scene, backend, Progress::none())?,
    };
    eprintln!("{}", solution.saturated);
    Ok(io::stdout().write_all(bytemuck::cast_slice(&Vec::from_iter(solution.cycles)))?)
}
