//! `hat run`, and the steps up to a launch that other commands share with it.

use super::Failure;
use super::bindings::Bindings;
use super::options::{Assignment, Input, KernelArgs};
use super::output::warn;
use super::results::{ResultArgs, Results, print_returned};
use crate::engine::{Engine, Reuse};
use crate::numbers::counts::parse_sizes;
use crate::{Options, Source};
use clap::Args;
use hat_runtime::{Bundle, Contract, Device, Error, Kernel, NDRange, Platform};
use std::time::{Duration, Instant};

#[derive(Args, Clone)]
#[command(next_help_heading = "Launch")]
pub(super) struct LaunchArgs {
    /// Work-items in all [default: an imported loop's bounds, else the length of the first buffer]
    #[arg(long, value_name = "X[,Y[,Z]]", value_parser = parse_sizes::<3>)]
    global: Option<[u64; 3]>,
    /// Work-items per group
    #[arg(long, value_name = "X[,Y[,Z]]", value_parser = parse_sizes::<3>)]
    local: Option<[u64; 3]>,
    /// An argument, by name or position; NAME.FIELD sets a header or struct field
    ///
    /// VALUE is a number, true, false, null, a list such as [1,2,3], FILE.npy, zeros:N, iota:N, random:N[:SEED], or
    /// same:NAME for another parameter's buffer. N may be RxC.
    #[arg(long = "arg", value_name = "NAME=VALUE", value_parser = Assignment::parser())]
    #[allow(rustdoc::broken_intra_doc_links)]
    pub(super) arguments: Vec<Assignment>,
}

/// The sizes and the data of a launch.
pub(super) struct Launch {
    pub(super) range: NDRange,
    pub(super) bindings: Bindings,
    /// Says where the global size came from, if not from the user.
    default_global: Option<String>,
}

impl LaunchArgs {
    pub(super) fn bind(&self, contract: &Contract) -> Result<Launch, Failure> {
        self.launch_with(contract, Bindings::new(contract, &self.arguments)?)
    }

    /// The same with arguments that have been read before.
    pub(super) fn launch_with(&self, contract: &Contract, mut bindings: Bindings) -> Result<Launch, Failure> {
        let bounds = contract.bounds(&bindings.args());
        let (global, default_global) = match (self.global.or(bounds), bindings.first_buffer()) {
            (Some(global), _) => (global, None),
            _ if contract.once => ([1; 3], None),
            (None, Some((name, len))) => {
                ([len, 1, 1], Some(format!("without --global, the global size is {len}, the length of `{name}`")))
            }
            (None, None) => {
                return Err(
                    format!("`{}` has no buffer to take the global size from; use --global", contract.name).into()
                );
            }
        };
        if global.contains(&0) {
            let [x, y, z] = global;
            let cause = default_global.clone().unwrap_or_else(|| format!("the global size is ({x}, {y}, {z})"));
            warn(&format!("the launch is empty, so no work-item runs: {cause}"));
        }
        Ok(Launch { range: NDRange { global, local: self.local }, bindings, default_global })
    }
}

impl Launch {
    /// An error of this launch, with the source line of a fault.
    pub(super) fn failure(&self, error: Error, source: Option<&Source>) -> Failure {
        let failure = match error {
            Error::Fault(fault) => Failure::fault(&fault, source),
            Error::Launch(_) => error.into(),
            _ => return error.into(),
        };
        self.explain_size(failure)
    }

    /// Adds where the global size came from, if not from the user.
    pub(super) fn explain_size(&self, failure: Failure) -> Failure {
        self.default_global.iter().fold(failure, |failure, note| failure.note(note))
    }
}

/// A kernel that is ready on its target.
#[allow(missing_docs)]
pub struct Loaded {
    pub kernel: Kernel,
    pub(super) engine: Engine,
    /// `None` for a bundle.
    pub(super) source: Option<Source>,
    /// From the source text to loaded code, without starting the device.
    pub(super) compile_time: Duration,
}

impl KernelArgs {
    pub(super) fn load(&self, reuse: Reuse) -> Result<Loaded, Failure> {
        match self.file.read()? {
            Input::Source(source) => {
                let engine = self.target.engine()?;
                let start = Instant::now();
                let kernel = engine.load(engine.compilation(source.clone(), self.options())?, reuse)?;
                Ok(Loaded { kernel, engine, source: Some(source), compile_time: start.elapsed() })
            }
            Input::Bundle(bundle) => {
                let (bundle, engine) = self.open_bundle(bundle)?;
                let start = Instant::now();
                let name = match (self.compiler.entry.as_deref(), &bundle.kernel_names()[..]) {
                    (Some(name), _) | (None, &[name]) => name.to_owned(),
                    (None, names) => {
                        return Err(format!("the bundle has several kernels; use --entry: {}", names.join(", ")).into());
                    }
                };
                let kernel = bundle.kernel(&name, &engine.device)?;
                Ok(Loaded { kernel, engine, source: None, compile_time: start.elapsed() })
            }
        }
    }

    /// The part of a bundle that `--arch` selects, and a device for it.
    fn open_bundle(&self, mut bundle: Bundle) -> Result<(Bundle, Engine), Failure> {
        if (Options { entry: None, arch: None, ..self.options() }) != Options::default() || !self.file.define.is_empty()
        {
            return Err(Failure::usage("a bundle is already compiled; give the compiler's options to `hat compile`"));
        }
        let (name, arch) = self.target.single()?;
        if let Some(arch) = arch {
            bundle.retain_arch(arch);
            bundle.programs().first().ok_or_else(|| format!("the bundle has no code for {arch}"))?;
        }
        let engine = match name.platform(None)? {
            Some(_) => self.target.engine()?,
            None => {
                let found = bundle.first_usable_device()?;
                let device = if found.platform() == Platform::Cpu { Device::cpu(self.target.threads) } else { found };
                Engine { device, interpreted: false }
            }
        };
        if engine.interpreted {
            return Err("a bundle holds machine code, which the interpreter cannot run".to_owned().into());
        }
        Ok((bundle, engine))
    }
}

#[derive(Args)]
pub(super) struct Run {
    #[command(flatten)]
    pub(super) kernel: KernelArgs,
    #[command(flatten)]
    pub(super) launch: LaunchArgs,
    #[command(flatten)]
    pub(super) results: ResultArgs,
}

impl Run {
    pub(super) fn execute(self) -> Result<(), Failure> {
        if self.kernel.compiler.print_pipeline {
            return self.kernel.print_pipeline();
        }
        let Loaded { kernel, source, .. } = self.kernel.load(Reuse::All)?;
        let mut launch = self.launch.bind(kernel.contract())?;
        let results = Results::plan(&self, &launch.bindings)?;
        let outcome = kernel.launch(launch.range, &mut launch.bindings.args());
        outcome.map_err(|error| launch.failure(error, source.as_ref()))?;
        print_returned(&launch.bindings)?;
        results.deliver(&launch.bindings)
    }
}
