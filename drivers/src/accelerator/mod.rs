//! The host's view of a target.

mod queue;
#[cfg(test)]
mod tests;

pub use queue::Queue;

use crate::compilation::{Compilation, on_big_stack};
use crate::engine::{Engine, Reuse, TargetName};
use crate::{Options, Search, Source, Tuning};
use hat_runtime::{Arg, Device, Error, Kernel, NDRange, Result, Transfers};
use hat_rust::Call;
use rustc_hash::FxHashMap;
use std::any::TypeId;
use std::collections::HashMap;
use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, LazyLock, Mutex, OnceLock, PoisonError, RwLock};

/// Kernels by source, options, the name of the target and the number of the device.
type Cache = HashMap<(Source, Options, String, u32), Arc<OnceLock<Result<Kernel>>>>;

/// A target that compiles and runs kernels. Any number of threads may use it at once, and clones share its counters.
#[derive(Clone, Debug)]
pub struct Accelerator {
    engine: Engine,
    compilations: Arc<AtomicU64>,
    /// How Rust kernels are compiled.
    options: Options,
    /// The Rust kernels that have been loaded with these options.
    kernels: Arc<RwLock<FxHashMap<TypeId, Kernel>>>,
}

impl Accelerator {
    /// The target that `HAT_TARGET` names, or else the first usable of CUDA, HIP and the CPU.
    pub fn new() -> Result<Self> {
        Self::open(TargetName::from_environment().map_err(Error::Device)?)
    }

    /// `cpu`, `cuda`, `hip`, `interp`, or `auto` for the first usable. A named target never falls back to another.
    ///
    /// On `interp`, a launch with a data race ends in [`Error::Race`].
    pub fn named(target: &str) -> Result<Self> {
        Self::open(TargetName::parse(target).map_err(Error::Device)?)
    }

    /// The CPU with this many threads.
    pub fn cpu(threads: NonZeroUsize) -> Self {
        Self::on_device(Device::cpu(Some(threads)))
    }

    /// One of several GPUs, as in `Accelerator::on_device(Device::open_nth(Platform::Cuda, 1)?)`, or any other device.
    pub fn on_device(device: Device) -> Self {
        Self::on(Engine { device, interpreted: false })
    }

    fn open(name: TargetName) -> Result<Self> {
        Engine::open(name, None, None).map(Self::on)
    }

    fn on(engine: Engine) -> Self {
        Self { engine, compilations: Arc::default(), options: Options::default(), kernels: Arc::default() }
    }

    /// The same device and counters, compiling Rust kernels with these options, such as extra passes.
    #[must_use]
    pub fn with_options(&self, options: Options) -> Self {
        Self { options: Options { entry: None, ..options }, kernels: Arc::default(), ..self.clone() }
    }

    /// `cpu`, `cuda`, `hip` or `interp`.
    pub fn target(&self) -> String {
        self.engine.name()
    }

    /// The device, for example to load a [`Bundle`](hat_runtime::Bundle) onto.
    pub fn device(&self) -> &Device {
        &self.engine.device
    }

    /// Compiles a kernel. The same source, options and target compile only once in a process, and later
    /// processes find the code in the cache on disk.
    pub fn load(&self, source: &Source, options: &Options) -> Result<Kernel> {
        static CACHE: LazyLock<Mutex<Cache>> = LazyLock::new(Mutex::default);
        let key = (source.clone(), options.clone(), self.target(), self.device().number());
        let slot = || CACHE.lock().unwrap_or_else(PoisonError::into_inner).entry(key.clone()).or_default().clone();
        let compile = || {
            self.compilations.fetch_add(1, Relaxed);
            self.compile(self.engine.compilation(source.clone(), options.clone())?)
        };
        match slot().get_or_init(compile) {
            Ok(kernel) => kernel.on(self.device()),
            Err(error) => {
                // The cause may pass: a pass may be registered later, or memory be freed.
                CACHE.lock().unwrap_or_else(PoisonError::into_inner).remove(&key);
                Err(error.clone())
            }
        }
    }

    fn compile(&self, compilation: Compilation) -> Result<Kernel> {
        if !self.engine.interpreted {
            return self.engine.load(compilation, Reuse::All);
        }
        Kernel::new(self.device(), move |variant| {
            on_big_stack(|| Ok(compilation.interpreter(variant)?.into_race_detector()))?
        })
    }

    /// Compiles a Rust kernel now instead of at its first launch. The result tells its contract, and can be timed.
    pub fn kernel(&self, call: &Call) -> Result<Kernel> {
        if let Some(kernel) = self.kernels.read().unwrap_or_else(PoisonError::into_inner).get(&call.kernel) {
            return Ok(kernel.clone());
        }
        let kernel = self.load(&source_of(call)?, &self.options)?;
        self.kernels.write().unwrap_or_else(PoisonError::into_inner).insert(call.kernel, kernel.clone());
        Ok(kernel)
    }

    /// Searches for the fastest schedule of this launch of a Rust kernel, as `docs/tuning.md` describes. Launches of
    /// its size class then use the winner, in later processes too. The buffers stay as they are.
    ///
    /// ```
    /// use hat::prelude::*;
    /// use std::time::Duration;
    ///
    /// #[kernel]
    /// fn halve(values: &mut [f32]) {
    ///     values[gix()] /= 2.0;
    /// }
    ///
    /// let accelerator = Accelerator::named("cpu")?;
    /// let mut values = Buffer::from_slice(&[3.0; 1000])?;
    /// println!("{}", accelerator.tune(1000, halve(&mut values), Duration::from_secs(1))?);
    /// assert_eq!(values.read()?, [3.0; 1000]);
    /// # Ok::<(), hat::Error>(())
    /// ```
    pub fn tune<'a>(&self, range: impl Into<NDRange>, call: Call, search: impl Into<Search<'a>>) -> Result<Tuning> {
        self.tune_source(&source_of(&call)?, &self.options, range, &call.args, search)
    }

    /// As [`tune`](Self::tune), for the kernel that [`load`](Self::load) gives.
    pub fn tune_source<'a>(
        &self,
        source: &Source,
        options: &Options,
        range: impl Into<NDRange>,
        args: &[Arg],
        search: impl Into<Search<'a>>,
    ) -> Result<Tuning> {
        let (kernel, range, search) = (self.load(source, options)?, range.into(), search.into());
        let compilation = self.engine.compilation(source.clone(), options.clone())?;
        on_big_stack(|| crate::tune::tune(&self.engine, (&compilation, &kernel), (range, args), search))?
    }

    /// Runs one launch of a Rust kernel and waits for it.
    pub fn run(&self, range: impl Into<NDRange>, call: Call) -> Result<()> {
        self.compute(|queue| queue.run(range, call))
    }

    /// Runs the dispatches of `work` in order and waits for them. The first error or fault is the result.
    pub fn compute<T>(&self, work: impl FnOnce(&mut Queue) -> Result<T>) -> Result<T> {
        let mut queue = Queue { accelerator: self, launches: hat_runtime::Queue::new(self.device()) };
        let result = work(&mut queue);
        queue.launches.finish().and(result)
    }

    /// The copies between the host and a GPU that this accelerator's dispatches have caused.
    pub fn transfers(&self) -> Transfers {
        self.device().transfers()
    }

    /// How many of this accelerator's [`load`](Self::load)s were the first of their kernel in the process, and had
    /// to compile it or read it from the cache on disk.
    pub fn compilations(&self) -> u64 {
        self.compilations.load(Relaxed)
    }
}

fn source_of(call: &Call) -> Result<Source> {
    Ok(Source::mlir("the IR of a Rust kernel", on_big_stack(call.ir)??))
}
