//! Vector instructions, chosen at run time.

/// A loop written once over the width of a vector.
pub trait VectorKernel {
    /// What the loop gives.
    type Output;

    /// Runs the loop on vectors of `BYTES`. Mark it, and all that it calls, `#[inline(always)]`:
    /// only code inlined into [`Isa::run`] is compiled with the wider instructions.
    fn run<const BYTES: usize>(self) -> Self::Output;
}

/// A set of vector instructions that this CPU is known to have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Isa(Level);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Level {
    #[cfg(target_arch = "x86_64")]
    Avx512,
    #[cfg(target_arch = "x86_64")]
    Avx2,
    Portable,
}

impl Isa {
    /// The instruction sets that this CPU has, the widest first.
    pub fn available() -> Vec<Self> {
        let mut levels = Vec::new();
        #[cfg(target_arch = "x86_64")]
        {
            use std::arch::is_x86_feature_detected as has;
            if has!("avx512f") && has!("avx512bw") && has!("avx512dq") && has!("avx512vl") {
                levels.push(Level::Avx512);
            }
            if has!("avx2") {
                levels.push(Level::Avx2);
            }
        }
        levels.into_iter().chain([Level::Portable]).map(Self).collect()
    }

    /// The widest instruction set that this CPU has.
    pub fn best() -> Self {
        Self::available()[0]
    }

    /// `avx512`, `avx2` or `portable`.
    pub fn name(self) -> &'static str {
        match self.0 {
            #[cfg(target_arch = "x86_64")]
            Level::Avx512 => "avx512",
            #[cfg(target_arch = "x86_64")]
            Level::Avx2 => "avx2",
            Level::Portable => "portable",
        }
    }

    /// The width of a vector.
    pub fn bytes(self) -> usize {
        struct Width;
        impl VectorKernel for Width {
            type Output = usize;

            fn run<const BYTES: usize>(self) -> usize {
                BYTES
            }
        }
        self.run(Width)
    }

    /// Runs `kernel` compiled for these instructions.
    pub fn run<K: VectorKernel>(self, kernel: K) -> K::Output {
        self.dispatch(&mut [(); 0], OverWidth(kernel))
    }

    /// Runs `fill` on `output`, compiled for these instructions, for a loop that the compiler
    /// vectorises by itself. Mark the closure, and all that it calls, `#[inline(always)]`.
    #[inline(always)]
    pub fn fill<T>(self, output: &mut [T], fill: impl FnOnce(&mut [T])) {
        self.dispatch(output, fill);
    }

    #[allow(unsafe_code)]
    #[inline(always)]
    fn dispatch<T, J: Job<T>>(self, output: &mut [T], job: J) -> J::Output {
        match self.0 {
            // SAFETY: only `available` makes this level, after it has detected these features.
            #[cfg(target_arch = "x86_64")]
            Level::Avx512 => unsafe { with_avx512(output, job) },
            // SAFETY: as above.
            #[cfg(target_arch = "x86_64")]
            Level::Avx2 => unsafe { with_avx2(output, job) },
            Level::Portable => with_baseline(output, job),
        }
    }
}

/// The output is an argument of its own, which tells the compiler that nothing overlaps it.
trait Job<T> {
    type Output;

    fn run<const BYTES: usize>(self, output: &mut [T]) -> Self::Output;
}

impl<T, F: FnOnce(&mut [T])> Job<T> for F {
    type Output = ();

    #[inline(always)]
    fn run<const BYTES: usize>(self, output: &mut [T]) {
        self(output);
    }
}

struct OverWidth<K>(K);

impl<K: VectorKernel> Job<()> for OverWidth<K> {
    type Output = K::Output;

    #[inline(always)]
    fn run<const BYTES: usize>(self, _: &mut [()]) -> K::Output {
        self.0.run::<BYTES>()
    }
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx512f,avx512bw,avx512dq,avx512vl")]
fn with_avx512<T, J: Job<T>>(output: &mut [T], job: J) -> J::Output {
    job.run::<64>(output)
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2")]
fn with_avx2<T, J: Job<T>>(output: &mut [T], job: J) -> J::Output {
    job.run::<32>(output)
}

#[inline(never)]
fn with_baseline<T, J: Job<T>>(output: &mut [T], job: J) -> J::Output {
    job.run::<16>(output)
}
