//! `--trace`.

use std::fs;
use std::io::BufReader;

use pellicle::ndarray::array;
use vcd::{Command, Parser, ScopeItem, Value};

use crate::bad_input::is_refused;
use crate::{Sandbox, picture};

/// How often the top module's `m_axis_tlast` rises after it has been low.
fn frames_in(sandbox: &Sandbox, name: &str) -> usize {
    let mut parser = Parser::new(BufReader::new(fs::File::open(sandbox.path(name)).unwrap()));
    let header = parser.parse_header().unwrap();
    assert_eq!(header.timescale, Some((1, vcd::TimescaleUnit::PS)));
    let mut items = std::collections::VecDeque::from(header.items);
    let tlast = loop {
        match items.pop_front().unwrap() {
            ScopeItem::Var(it) if it.reference == "m_axis_tlast" => break it.code,
            ScopeItem::Scope(scope) => items.extend(scope.children),
            _ => {}
        }
    };
    let levels = Vec::from_iter(parser.filter_map(|command| match command.unwrap() {
        Command::ChangeScalar(code, level) if code == tlast => Some(level),
        _ => None,
    }));
    levels.windows(2).filter(|pair| pair == &[Value::V0, Value::V1]).count()
}

#[test]
fn every_job_leaves_a_waveform_of_its_frames() {
    let sandbox = Sandbox::new();
    sandbox.save("in.npy", picture(3, 3));
    sandbox.save("kernel.npy", array![[1_i8, -2]]);
    sandbox.save("phase.npy", picture(4, 4).mapv(|it| f32::from(it) / 100.0));
    for (job, simulator, output) in [
        ("dprt forward in.npy", "verilator", "radon.npy"),
        ("dprt forward in.npy", "native", "radon.npy"),
        ("dprt inverse radon.npy", "native", "out.npy"),
        ("dprt convolve in.npy kernel.npy --mode circular", "native", "out.npy"),
        ("unwrap phase.npy --method arm --levels 1 --sweeps 1 --stages 1", "native", "out.npy"),
    ] {
        sandbox.succeeds(&format!("{job} -o cpu.npy").replace("--stages 1", "--arithmetic fixed"));
        let core = format!("--backend rtl --simulator {simulator} --trace wave.vcd");
        sandbox.succeeds(&format!("{job} -o {output} {core}"));
        assert!(sandbox.load(output) == sandbox.load("cpu.npy"), "{job}");
        assert_eq!(frames_in(&sandbox, "wave.vcd"), 1, "{job} on {simulator}");
        fs::remove_file(sandbox.path("wave.vcd")).unwrap();
    }
}

#[test]
fn a_waveform_that_cannot_be_had() {
    let sandbox = Sandbox::bare();
    sandbox.save("in.npy", picture(3, 3));
    for (options, status, cause) in [
        ("--trace wave.vcd", 2, "give --backend rtl"),
        ("--backend rtl --simulator native --trace wave.fst", 1, ".vcd"),
        ("--backend rtl --simulator native --trace absent/wave.vcd", 1, "absent"),
        ("--backend rtl --trace wave.vcd", 1, "Verilator"),
    ] {
        is_refused(&sandbox, &format!("dprt forward in.npy -o out.npy {options}"), status, cause);
    }
}
