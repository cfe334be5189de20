//! A started device and its loaded kernels. Both are slow to get, so the process keeps them.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use cudarc::driver::{CudaContext, CudaFunction, CudaStream};
use cudarc::nvrtc::Ptx;

use crate::ptx::{Entry, entries};
use crate::{Description, Error, devices, kernels, lock};

pub struct Device {
    pub description: Description,
    pub stream: Arc<CudaStream>,
    kernels: Mutex<BTreeMap<&'static str, Arc<Kernel>>>,
}

pub struct Kernel {
    pub entry: Entry,
    pub function: CudaFunction,
}

impl Device {
    pub fn open(number: usize) -> Result<Arc<Self>, Error> {
        static STARTED: Mutex<BTreeMap<usize, Arc<Device>>> = Mutex::new(BTreeMap::new());
        let mut started = lock(&STARTED);
        if let Some(device) = started.get(&number) {
            return Ok(device.clone());
        }
        let all = devices()?;
        let description = all.get(number).cloned().ok_or_else(|| {
            let names =
                all.iter().enumerate().map(|(number, one)| format!("{number} ({})", one.name));
            let remedy = format!("give --device {}", Vec::from_iter(names).join(" or "));
            Error::missing(format!("there is no GPU {number}"), remedy)
        })?;
        let stream = CudaContext::new(number)?.default_stream();
        let device = Arc::new(Self { description, stream, kernels: Mutex::default() });
        started.insert(number, device.clone());
        Ok(device)
    }

    pub fn loaded(&self, name: &str) -> Option<Arc<Kernel>> {
        lock(&self.kernels).get(name).cloned()
    }

    /// Has the driver compile the module that holds this kernel.
    pub fn load(&self, name: &str) -> Result<Arc<Kernel>, Error> {
        let has_it = |ptx: &&&'static str| entries(ptx).any(|entry| entry.name == name);
        let ptx = kernels::MODULES.iter().find(has_it).expect("a module has this kernel");
        let module = self.stream.context().load_module(Ptx::from_src(*ptx))?;
        let mut kernels = lock(&self.kernels);
        for entry in entries(ptx) {
            let function = module.load_function(entry.name)?;
            kernels.insert(entry.name, Arc::new(Kernel { entry, function }));
        }
        Ok(kernels[name].clone())
    }
}
