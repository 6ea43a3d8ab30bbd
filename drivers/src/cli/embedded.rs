//! The commands for a caller in the same process, such as the Python package. Options are the command line's words, and
//! launches are on the caller's memory. Not a public interface.

pub use super::bench::Times;
pub use super::launch::Loaded;

use super::check::{Checker, order_warnings, show};
use super::compile::Compile;
use super::explain::Explanation;
use super::options::{Input, KernelArgs};
use super::{Failure, arguments};
use crate::compilation::{on_big_stack, register};
use crate::engine::{Reuse, TargetName};
use crate::numbers::Tolerance;
use crate::tune::rig::Rig;
use crate::{Search, tool};
use clap::Parser;
use hat_dialect::{Context, Op};
use hat_runtime::{Arg, Contract, Copies, Device, Error, NDRange, Platform, Result};
use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::time::Duration;

/// Runs `hat`, or else `hat-opt`, for a script with this command line. Gives the exit status.
pub fn main(words: Vec<OsString>, is_opt: bool) -> u8 {
    tool::SCRIPT.get_or_init(|| words);
    if is_opt { super::run_opt(&[]) } else { super::run(&[]) }
}

#[derive(Parser)]
#[command(disable_help_flag = true)]
struct Words {
    #[command(flatten)]
    kernel: KernelArgs,
}

/// The contents of a file, with options. It may be for one of its kernels, and for one GPU.
#[derive(Clone)]
pub struct Unit(KernelArgs);

/// What a file has.
#[derive(Default)]
#[allow(missing_docs)]
pub struct Contents {
    pub kernels: Vec<String>,
    pub functions: Vec<String>,
    pub warnings: Option<String>,
}

/// What the interpreter has found in a launch.
#[allow(missing_docs)]
pub struct Findings {
    pub errors: Option<String>,
    pub warnings: Vec<String>,
}

fn work<T: Send>(work: impl FnOnce() -> Result<T, Failure> + Send) -> Result<T> {
    register();
    on_big_stack(work)?.map_err(Failure::into_error)
}

impl Unit {
    /// `name` is that of the file. A wrong option is an [`Error::Argument`].
    pub fn new(name: OsString, bytes: &[u8], options: Vec<OsString>) -> Result<Self> {
        let words = [vec!["hat".into()], options, vec!["--".into(), name]].concat();
        let mut args = arguments::parse_words::<Words>(words).map_err(Error::Argument)?.kernel;
        args.file.given = Some(args.file.decode(bytes).map_err(Failure::into_error)?);
        Ok(Self(args))
    }

    /// Runs the front end.
    pub fn contents(&self) -> Result<Contents> {
        work(|| match self.0.file.read()? {
            Input::Bundle(bundle) => Ok(Contents {
                kernels: bundle.kernel_names().into_iter().map(String::from).collect(),
                ..Contents::default()
            }),
            Input::Source(source) => Ok(source.parse(&Context::new())?.inspect(|root| {
                let functions = root.walk().into_iter().filter(|op| ["func.func", "gpu.func"].contains(&&*op.name()));
                let is_kernel = |op: &Op| op.attr("hat.kernel").or(op.attr("gpu.kernel")).is_some();
                let (kernels, functions): (Vec<_>, _) = functions.partition(is_kernel);
                let names =
                    |ops: Vec<Op>| ops.into_iter().filter_map(|op| Some(op.str_attr("sym_name")?.into())).collect();
                Contents { kernels: names(kernels), functions: names(functions), warnings: source.warnings() }
            })),
        })
    }

    /// For one kernel, with arguments in the memory of this GPU or else of the host. That is where it runs, unless the
    /// options say otherwise.
    pub fn select(&self, entry: &str, gpu: Option<Device>) -> Result<Self> {
        let mut args = self.0.clone();
        let own = match gpu.as_ref().map_or(Platform::Cpu, Device::platform) {
            Platform::Cpu => TargetName::Cpu,
            Platform::Cuda => TargetName::Cuda,
            Platform::Hip => TargetName::Hip,
        };
        match (&gpu, args.target.target.last()) {
            (Some(gpu), Some(&named)) if named != own && named != TargetName::Auto => {
                return Err(Error::Argument(format!(
                    "the arrays are on {}, but the options name another target",
                    gpu.label()
                )));
            }
            (None, Some(_)) => {}
            (None, None) if !args.target.arch.is_empty() => args.target.target = vec![TargetName::Auto],
            _ => args.target.target = vec![own],
        }
        (args.compiler.entry, args.target.gpu) = (Some(entry.to_owned()), gpu);
        Ok(Self(args))
    }

    /// Compiles the kernel, or finds it in the cache or the bundle.
    pub fn load(&self) -> Result<Loaded> {
        work(|| self.0.load(Reuse::All))
    }

    /// The kernel's parameters. It needs no device.
    pub fn contract(&self) -> Result<Contract> {
        work(|| Ok(Explanation::new(&self.0)?.contract()?))
    }

    /// What `hat compile --emit` writes.
    pub fn emit(&self, format: &str, after: Option<String>) -> Result<String> {
        work(|| Compile::text(self.0.clone(), format, after))
    }

    /// What `hat explain` prints, perhaps for a launch.
    pub fn explain(&self, launch: Option<(NDRange, &[Arg])>) -> Result<String> {
        work(|| {
            let mut explanation = Explanation::new(&self.0)?;
            launch.map_or(Ok(()), |(range, args)| explanation.narrow(&range, args))?;
            Ok(explanation.into_text(false))
        })
    }

    /// As `hat check`, on copies of the buffers.
    pub fn check(&self, range: NDRange, args: &[Arg]) -> Result<Findings> {
        on_big_stack(|| {
            let mut checker = Checker::new(&self.0).map_err(Failure::into_error)?;
            checker.interpreter.contract().check_apart(args, "the interpreter")?;
            let report = checker.check(&range, &mut Copies::of(args)?.in_place(args), Tolerance::default())?;
            let source = &checker.compilation.source;
            let errors = (!report.findings.is_empty()).then(|| show(&report.findings, &report, source));
            Ok(Findings { errors, warnings: order_warnings(&report, source) })
        })?
    }

    /// As `hat tune --json`. The winner goes to `loaded` too.
    pub fn tune(&self, loaded: &Loaded, launch: (NDRange, &[Arg]), budget: Duration) -> Result<String> {
        let Loaded { kernel, engine, .. } = loaded;
        let compilation = engine.compilation(self.0.file.source().map_err(Failure::into_error)?, self.0.options())?;
        let tuning =
            on_big_stack(|| crate::tune::tune(engine, (&compilation, kernel), launch, Search::within(budget)))??;
        Ok(super::tune::to_json(&tuning, engine).to_string())
    }
}

impl Loaded {
    /// As `hat bench`, on copies of the buffers that the kernel writes.
    pub fn bench(&self, range: NDRange, args: &[Arg], runs: Option<NonZeroUsize>) -> Result<Times> {
        let mut rig = Rig::new(&self.kernel, range, args)?;
        Times::of(runs, || rig.time_again(&self.kernel))
    }
}

/// The bits of the float of a type that is nearest to a value, or `None` for any other type.
pub fn float_bits(scalar: hat_runtime::Scalar, value: f64) -> Option<u64> {
    crate::numbers::Number::rounded(scalar, value).map(|number| number.bits)
}
