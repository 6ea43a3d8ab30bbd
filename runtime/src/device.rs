//! A processor that runs kernels.

use crate::cpu::{self, Pool};
use crate::gpu::{self, Gpu};
use crate::{Error, Platform, Program, Result, lock};
use std::fmt;
use std::io::Write;
use std::num::NonZeroUsize;
use std::sync::{Arc, LazyLock, Mutex, Once, OnceLock};

/// Numbers of copies between the host and GPUs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Transfers {
    /// From the host.
    pub uploads: u64,
    /// To the host.
    pub downloads: u64,
}

pub(crate) type Counters = Mutex<Transfers>;

/// The host's cores, or one GPU. Clones share their counters.
#[derive(Clone)]
pub struct Device {
    pub(crate) processor: Processor,
    counters: Arc<Counters>,
    description: Arc<OnceLock<String>>,
}

#[derive(Clone, Copy)]
pub(crate) enum Processor {
    Cpu(&'static Pool),
    Gpu(Gpu),
}

impl Device {
    /// The first device of a platform. Never another one.
    pub fn open(platform: Platform) -> Result<Self> {
        Self::open_nth(platform, 0)
    }

    /// The device that a platform's driver gives this number, from 0. The host is one device.
    pub fn open_nth(platform: Platform, number: u32) -> Result<Self> {
        match platform {
            Platform::Cpu if number == 0 => Ok(Self::cpu(None)),
            Platform::Cpu => Err(Error::Unavailable { platform, reason: format!("there is no device {number}") }),
            Platform::Cuda => Ok(Self::new(Processor::Gpu(gpu::open(platform, number, gpu::cuda::open)?))),
            Platform::Hip => Ok(Self::new(Processor::Gpu(gpu::open(platform, number, gpu::hip::open)?))),
        }
    }

    /// Its number on its platform.
    pub fn number(&self) -> u32 {
        self.gpu().map_or(0, |(gpu, _)| gpu.info().number)
    }

    /// Waits for all work on a GPU, that of other libraries too. Reports a fault of a launch by
    /// [`Kernel::enqueue`](crate::Kernel::enqueue), once.
    pub fn synchronize(&self) -> Result<()> {
        self.gpu().map_or(Ok(()), |(gpu, _)| gpu::Ledger::of(gpu).settle())
    }

    /// As in `cuda:1`.
    #[doc(hidden)]
    pub fn label(&self) -> String {
        self.gpu().map_or_else(|| Platform::Cpu.to_string(), |(gpu, _)| gpu.info().label())
    }

    /// Says, once in a process, why a platform's GPU is not chosen, if the machine has one.
    #[doc(hidden)]
    pub fn pass_over(platform: Platform, reason: &Error) {
        static CUDA: Once = Once::new();
        static HIP: Once = Once::new();
        let (note, is_attached): (_, fn() -> bool) = match platform {
            Platform::Cpu => return,
            Platform::Cuda => (&CUDA, gpu::cuda::is_attached),
            Platform::Hip => (&HIP, gpu::hip::is_attached),
        };
        note.call_once(|| {
            if is_attached() {
                // A note that cannot be written is no reason to stop.
                let _ = writeln!(std::io::stderr(), "note: passing over a GPU, since {reason}");
            }
        });
    }

    /// The host, with the given number of threads or one per core.
    pub fn cpu(threads: Option<NonZeroUsize>) -> Self {
        static CORES: LazyLock<usize> = LazyLock::new(|| std::thread::available_parallelism().map_or(1, usize::from));
        Self::new(Processor::Cpu(Pool::with_threads(threads.map_or_else(|| *CORES, usize::from))))
    }

    pub(crate) fn new(processor: Processor) -> Self {
        Self { processor, counters: Arc::default(), description: Arc::default() }
    }

    /// The family of the device.
    pub fn platform(&self) -> Platform {
        self.gpu().map_or(Platform::Cpu, |(gpu, _)| gpu.info().platform)
    }

    /// The architecture of a GPU, such as `sm_90` or `gfx942`.
    pub fn arch(&self) -> Option<&str> {
        self.gpu().map(|(gpu, _)| gpu.info().arch.as_str())
    }

    /// The copies that launches through this handle have caused.
    pub fn transfers(&self) -> Transfers {
        *lock(&self.counters)
    }

    /// The model, with a CPU's threads or a GPU's architecture.
    pub(crate) fn description(&self) -> &str {
        self.description.get_or_init(|| match self.processor {
            Processor::Cpu(pool) if pool.threads() == 1 => format!("{}, 1 thread", cpu::name()),
            Processor::Cpu(pool) => format!("{}, {} threads", cpu::name(), pool.threads()),
            Processor::Gpu(gpu) => format!("{}, {}", gpu.info().name, gpu.info().arch),
        })
    }

    /// The model of the host's processor.
    #[doc(hidden)]
    pub fn host_model() -> &'static str {
        cpu::name()
    }

    pub(crate) fn gpu(&self) -> Option<(Gpu, &Arc<Counters>)> {
        match self.processor {
            Processor::Cpu(_) => None,
            Processor::Gpu(gpu) => Some((gpu, &self.counters)),
        }
    }

    /// How well `program` suits this device (more is better), or why it cannot run here.
    pub(crate) fn rank(&self, program: &Program) -> Result<usize, String> {
        if program.platform != self.platform() {
            return Err(format!("it needs the {} target", program.platform));
        }
        let Some(arch) = self.arch() else { return cpu::rank(program) };
        // The driver compiles PTX for any GPU that is at least as new.
        let generation = |arch: &str| arch.strip_prefix("sm_")?.parse::<usize>().ok();
        match (generation(&program.arch), generation(arch)) {
            (Some(needed), Some(present)) if needed <= present => Ok(needed),
            // Code for `sm_90a` is for that generation alone.
            (_, Some(present)) if program.arch.strip_suffix('a') == Some(arch) => Ok(present),
            _ if program.arch == arch => Ok(0),
            _ => Err(format!("the GPU is {arch}")),
        }
    }
}

impl fmt::Display for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.description())
    }
}

impl fmt::Debug for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({self})", self.platform())
    }
}
