//! A kernel's nets as VCD. `rust_hdl`'s own writer knows no net of several lanes.

use rust_hdl_core::prelude::{Atom, AtomKind, Block, Probe, VCDValue, Verilog};
use vcd::{IdCode, TimescaleUnit, Value, Writer};

use crate::Waveform;

pub(super) struct Recorder {
    waveform: Waveform,
    /// Its results are dropped, as a [`Waveform`] keeps its faults for later.
    writer: Writer<Waveform>,
    /// In the order of a visit, each with its last value.
    nets: Vec<(IdCode, Vec<Value>)>,
}

impl Recorder {
    pub fn new(top: &dyn Block, waveform: Waveform) -> Self {
        let mut recorder =
            Self { writer: Writer::new(waveform.clone()), waveform, nets: Vec::new() };
        let _ = recorder.writer.timescale(1, TimescaleUnit::PS);
        top.accept(crate::TOP, &mut Declare { recorder: &mut recorder, scopes: Vec::new() });
        let _ = recorder.writer.enddefinitions();
        recorder
    }

    pub fn record(&mut self, top: &dyn Block) {
        if let Some(time) = self.waveform.next_time() {
            let _ = self.writer.timestamp(time);
            top.accept(crate::TOP, &mut Changes { recorder: self, net: 0 });
        }
    }
}

fn is_net(atom: &dyn Atom) -> bool {
    atom.kind() != AtomKind::Constant && atom.bits() > 0
}

struct Declare<'a> {
    recorder: &'a mut Recorder,
    /// For each open scope that only bundles ports, what their names start with in the Verilog.
    scopes: Vec<Option<String>>,
}

impl Probe for Declare<'_> {
    fn visit_start_scope(&mut self, name: &str, node: &dyn Block) {
        if matches!(node.hdl(), Verilog::Empty) && !self.scopes.is_empty() {
            self.scopes.push(Some(if name == "io" { String::new() } else { format!("{name}_") }));
        } else {
            let _ = self.recorder.writer.add_module(name);
            self.scopes.push(None);
        }
    }

    fn visit_atom(&mut self, name: &str, atom: &dyn Atom) {
        if is_net(atom) {
            let bundles = self.scopes.iter().rev().map_while(Option::as_ref);
            let name = bundles.fold(name.to_owned(), |name, bundle| format!("{bundle}{name}"));
            let code = self.recorder.writer.add_wire(atom.bits() as u32, &name);
            self.recorder.nets.extend(code.map(|code| (code, Vec::new())));
        }
    }

    fn visit_end_scope(&mut self, _: &str, _: &dyn Block) {
        if self.scopes.pop().flatten().is_none() {
            let _ = self.recorder.writer.upscope();
        }
    }
}

struct Changes<'a> {
    recorder: &'a mut Recorder,
    net: usize,
}

impl Probe for Changes<'_> {
    fn visit_atom(&mut self, _: &str, atom: &dyn Atom) {
        if !is_net(atom) {
            return;
        }
        let bits = match atom.vcd() {
            VCDValue::Single(bit) => vec![bit],
            VCDValue::Vector(bits) => bits,
            VCDValue::String(_) | VCDValue::Composite(_) => vec![Value::X],
        };
        let Recorder { writer, nets, .. } = self.recorder;
        let (code, last) = &mut nets[self.net];
        self.net += 1;
        if *last != bits {
            let _ = match bits[..] {
                [bit] => writer.change_scalar(*code, bit),
                _ => writer.change_vector(*code, &bits),
            };
            *last = bits;
        }
    }
}
