//! Kernel launches.

use crate::api::STREAM;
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
    /// The value. A narrower type occupies the low bytes.
    word: u64,
    /// The size of the buffer that it points to, or 0.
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
    /// Queues a kernel. Buffer sizes are not checked here; the tests under the emulator check them.
    ///
    /// # Panics
    ///
    /// If there is no such kernel, or the arguments do not match its parameters.
    #[allow(unsafe_code)]
    pub fn launch(
        &self,
        name: &'static str,
        grid: Grid,
        arguments: &[Argument],
    ) -> Result<(), Error> {
        let kernel = match self.device.loaded(name) {
            Some(kernel) => kernel,
            // Wait first, so that compilation is not counted in the previous kernel's time.
            None => self.wait().and_then(|()| self.device.load(name))?,
        };
        let kinds = arguments.iter().map(|argument| &argument.kind);
        assert!(kinds.eq(&kernel.entry.parameters), "{name} takes {:?}", kernel.entry.parameters);
        let blocks = match grid {
            Grid::Threads(threads, rows) => [threads.div_ceil(kernel.entry.threads), rows, 1],
            Grid::Blocks(blocks) => blocks,
        };
        let [x, y, z] = blocks.map(|count| int(count) as u32);
        let threads = kernel.entry.threads as u32;
        let mut words: Vec<_> =
            arguments.iter().map(|argument| (&raw const argument.word).cast_mut().cast()).collect();
        let (words, extra) = (words.as_mut_ptr(), std::ptr::null_mut());
        lock(&self.timeline).enter(name, arguments.iter().map(|argument| argument.bytes).sum())?;
        // SAFETY: the driver reads one word at most for each parameter, and they were counted above.
        // The kernels are given only addresses on the device, to which the host holds no reference.
        self.device.context.call(|driver| unsafe {
            (driver.cuLaunchKernel)(
                kernel.function,
                x,
                y,
                z,
                threads,
                1,
                1,
                0,
                STREAM,
                words,
                extra,
            )
        })
    }
}
