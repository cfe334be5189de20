//! Starting a kernel.

use cudarc::driver::{LaunchConfig, PushKernelArg};

use crate::ptx::Kind;
use crate::{Buffer, Error, Gpu, lock};

/// `launch!(gpu, "name", grid; argument, ..)` is [`Gpu::launch`], with each argument converted.
#[macro_export]
macro_rules! launch {
    ($gpu:expr, $name:expr, $grid:expr; $($argument:expr),+ $(,)?) => {
        $gpu.launch($name, $grid, &[$($crate::Argument::from($argument)),+])
    };
}

/// How many blocks run.
#[derive(Clone, Copy, Debug)]
pub enum Grid {
    /// Enough for this many threads along x, for each of this many rows along y.
    Threads(usize, usize),
    /// Along x, y and z.
    Blocks([usize; 3]),
}

impl Grid {
    /// A thread for each pixel.
    pub fn pixels((rows, columns): (usize, usize)) -> Self {
        Self::Threads(rows * columns, 1)
    }

    /// A block for each tile of an image.
    pub fn tiles((rows, columns): (usize, usize), tile: (usize, usize)) -> Self {
        Self::Blocks([columns.div_ceil(tile.1), rows.div_ceil(tile.0), 1])
    }
}

/// A value for a parameter of a kernel.
pub struct Argument {
    kind: Kind,
    /// A narrower value lies first.
    word: u64,
    /// What it points to.
    bytes: usize,
}

fn int(value: usize) -> u64 {
    assert!(i32::try_from(value).is_ok(), "the limits of size keep {value} within an int");
    value as u64
}

macro_rules! arguments {
    ($($value:ident: $type:ty => $kind:ident($word:expr),)*) => {$(
        impl From<$type> for Argument {
            fn from($value: $type) -> Self {
                Self { kind: Kind::$kind, word: $word, bytes: 0 }
            }
        }
    )*};
}
arguments! {
    value: usize => Int(int(value)),
    value: bool => Int(value.into()),
    value: i64 => Long(value.cast_unsigned()),
    value: f32 => Float(value.to_bits().into()),
    value: f64 => Double(value.to_bits()),
    pair: (usize, usize) => Pair(int(pair.0) | int(pair.1) << 32),
}

impl From<&Buffer<'_>> for Argument {
    fn from(buffer: &Buffer) -> Self {
        Self { kind: Kind::Long, word: buffer.address(), bytes: buffer.bytes() }
    }
}

/// `None` is a null pointer.
impl From<Option<&Buffer<'_>>> for Argument {
    fn from(buffer: Option<&Buffer>) -> Self {
        buffer.map_or(Self::from(0i64), Self::from)
    }
}

impl Gpu {
    /// Queues a kernel. That its buffers are large enough is for the tests under the emulator to show.
    ///
    /// # Panics
    /// There is no such kernel, or its parameters are others.
    #[allow(unsafe_code)]
    pub fn launch(
        &self,
        name: &'static str,
        grid: Grid,
        arguments: &[Argument],
    ) -> Result<(), Error> {
        let kernel = match self.device.loaded(name) {
            Some(kernel) => kernel,
            // Waiting first keeps the compiling out of the last kernel's time.
            None => self.wait().and_then(|()| self.device.load(name))?,
        };
        let kinds = arguments.iter().map(|argument| &argument.kind);
        assert!(kinds.eq(&kernel.entry.parameters), "{name} takes {:?}", kernel.entry.parameters);
        let blocks = match grid {
            Grid::Threads(threads, rows) => [threads.div_ceil(kernel.entry.threads), rows, 1],
            Grid::Blocks(blocks) => blocks,
        };
        let config = LaunchConfig {
            grid_dim: blocks.map(|count| int(count) as u32).into(),
            block_dim: (kernel.entry.threads as u32, 1, 1),
            shared_mem_bytes: 0,
        };
        let mut builder = self.device.stream.launch_builder(&kernel.function);
        for argument in arguments {
            builder.arg(&argument.word);
        }
        lock(&self.timeline).enter(name, arguments.iter().map(|argument| argument.bytes).sum())?;
        // SAFETY: the driver reads one word at most for each parameter, and they were counted above.
        // The kernels are given only addresses on the device, to which the host holds no reference.
        unsafe { builder.launch(config) }?;
        Ok(())
    }
}
