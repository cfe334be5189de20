//! A child whose kind is chosen at run time.

use std::ops::{Deref, DerefMut};

use super::{Block, Logic, probe};

pub(crate) trait WithPorts<P>: Block + DerefMut<Target = P> {}

impl<P, K: Block + DerefMut<Target = P>> WithPorts<P> for K {}

/// A kernel of whichever kind that has these [`ports!`](super::ports).
pub(crate) struct AnyKernel<P>(Box<dyn WithPorts<P>>);

impl<P> AnyKernel<P> {
    pub fn new(kernel: impl WithPorts<P> + 'static) -> Self {
        Self(Box::new(kernel))
    }
}

impl<P> Deref for AnyKernel<P> {
    type Target = P;

    fn deref(&self) -> &P {
        &self.0
    }
}

impl<P> DerefMut for AnyKernel<P> {
    fn deref_mut(&mut self) -> &mut P {
        &mut self.0
    }
}

impl<P> Logic for AnyKernel<P> {
    fn update(&mut self) {}
}

impl<P> Block for AnyKernel<P> {
    fn connect_all(&mut self) {
        self.0.connect_all();
    }

    fn update_all(&mut self) {
        self.0.update_all();
    }

    fn has_changed(&self) -> bool {
        self.0.has_changed()
    }

    fn accept(&self, name: &str, probe: &mut dyn probe::Probe) {
        self.0.accept(name, probe);
    }
}
