//! Dispatches the surface, the residual map and the choice of cycles to the selected backend.

use pellicle_runtime::{Isa, Progress};

use super::{Problem, Surface, cpu, cuda, fixed, reference};
use crate::flow::Arcs;
use crate::residues::Residues;
use crate::{Backend, Error, Fixed, Order, Scene, Sweeper};

pub enum Steps<'a> {
    Reference(Order),
    Cpu(Isa),
    Fixed(Fixed<'a>),
    Cuda(Box<cuda::Device<'a>>),
}

impl<'a> Steps<'a> {
    pub fn new(scene: &Scene, residues: &Residues, backend: Backend<'a>) -> Result<Self, Error> {
        let on = |gpu, is_fixed| cuda::Device::new(scene, residues, gpu, is_fixed).map(Box::new);
        Ok(match backend {
            Backend::Reference(order) => Self::Reference(order),
            Backend::Cpu(isa) => Self::Cpu(isa),
            Backend::Cuda(gpu) => Self::Cuda(on(gpu, false)?),
            Backend::Fixed(Fixed { sweeper: Sweeper::Cuda(gpu), .. }) => Self::Cuda(on(gpu, true)?),
            Backend::Fixed(fixed) => Self::Fixed(fixed),
        })
    }

    pub fn surface(&mut self, scene: &Scene, progress: Progress) -> Result<Surface, Error> {
        Ok(match self {
            Self::Reference(order) => reference::surface(scene, *order, progress)?,
            Self::Cpu(isa) => cpu::surface(scene, *isa, progress)?,
            Self::Fixed(backend) => fixed::surface(scene, *backend, progress)?,
            Self::Cuda(device) => device.surface(scene, progress)?,
        })
    }

    /// Tells a backend that keeps a copy of the scene that it has changed.
    pub fn update(&mut self, problem: &Problem) -> Result<(), Error> {
        match self {
            Self::Cuda(device) => device.load(problem.scene, problem.residues),
            _ => Ok(()),
        }
    }

    pub fn residual_map(
        &mut self,
        problem: &Problem,
        progress: Progress,
    ) -> Result<(Vec<i16>, [Arcs; 2]), Error> {
        Ok(match self {
            Self::Reference(_) => reference::residual_map(problem),
            Self::Cpu(isa) | Self::Fixed(Fixed { isa, .. }) => {
                cpu::residual_map(problem, *isa, progress)?
            }
            Self::Cuda(device) => device.residual_map(problem)?,
        })
    }

    pub fn cycles(
        &mut self,
        problem: &Problem,
        map: &[i16],
        map_cycles: &[i32],
        progress: Progress,
    ) -> Result<Vec<i32>, Error> {
        Ok(match self {
            Self::Reference(_) => reference::cycles(problem, map, map_cycles),
            Self::Cpu(isa) | Self::Fixed(Fixed { isa, .. }) => {
                cpu::cycles(problem, map, map_cycles, *isa, progress)?
            }
            Self::Cuda(device) => device.cycles(map_cycles)?,
        })
    }
}
