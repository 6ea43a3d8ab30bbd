//! `hat compile`.

use super::options::{KernelArgs, describe};
use super::output::{OutputFile, check_outputs, to_stderr, warn_of_extension};
use super::{Failure, graphviz};
use crate::cache::Cache;
use crate::compilation::{Compilation, compile_error};
use crate::engine::TargetName;
use crate::pass_list::find_pass;
use clap::{Args, ValueEnum};
use hat_dialect::{Diagnostics, Module, Stage};
use hat_lowering::Emit;
use hat_passes::Target;
use hat_runtime::{Bundle, Niche, Platform, Program, Variant};
use std::path::{Path, PathBuf};

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Format {
    /// The kernel level with locations, or the IR at --after
    Mlir,
    /// The functions of that IR and their calls, for Graphviz
    CallGraph,
    /// Optimised LLVM IR
    Llvm,
    /// Assembly; PTX for cuda
    Asm,
    /// Assembly, with cuda as the target
    Ptx,
    /// An object file; a linked code object for hip
    Obj,
    /// Every kernel, for each --target and --arch given, in one file that runs without the compiler
    Bundle,
}

impl Format {
    /// The formats that a file's extension promises.
    fn usual_for(path: &Path) -> Option<&'static [Self]> {
        Some(match path.extension()?.to_str()?.to_lowercase().as_str() {
            "mlir" => &[Self::Mlir],
            "dot" | "gv" => &[Self::CallGraph],
            "ll" => &[Self::Llvm],
            "s" | "asm" | "ptx" => &[Self::Asm, Self::Ptx],
            "o" | "obj" | "hsaco" => &[Self::Obj],
            "hat" => &[Self::Bundle],
            "wsl" | "mlirbc" | "bc" | "cubin" => &[],
            _ => return None,
        })
    }
}

#[derive(Args)]
pub(super) struct Compile {
    /// What to write
    #[arg(long, default_value = "mlir")]
    emit: Format,
    /// Where to write it [default: standard output, for text]
    #[arg(short, long, value_name = "PATH")]
    output: Option<PathBuf>,
    /// With --emit mlir: stop after this pass
    #[arg(long, value_name = "PASS")]
    after: Option<String>,
    #[command(flatten)]
    kernel: KernelArgs,
}

impl Compile {
    pub(super) fn execute(mut self) -> Result<(), Failure> {
        if self.emit == Format::Ptx {
            self.select_cuda()?;
        }
        if self.kernel.compiler.print_pipeline {
            return self.kernel.print_pipeline();
        }
        self.check_usage()?;
        let output = self.output.as_deref().unwrap_or(Path::new("-"));
        check_outputs(self.kernel.file.path(), [output])?;
        if Format::usual_for(output).is_some_and(|usual| !usual.contains(&self.emit))
            && let Some(emit) = self.emit.to_possible_value()
        {
            warn_of_extension(output, &format!("the output of --emit {}", emit.get_name()));
        }
        OutputFile::replace(output, &self.product()?)
    }

    /// The text of `--emit` for a kernel.
    pub(super) fn text(kernel: KernelArgs, emit: &str, after: Option<String>) -> Result<String, Failure> {
        let this = Self { emit: Format::from_str(emit, true).map_err(Failure::usage)?, output: None, after, kernel };
        this.check_usage()?;
        Ok(String::from_utf8_lossy(&this.product()?).into_owned())
    }

    fn product(&self) -> Result<Vec<u8>, Failure> {
        Ok(match self.emit {
            Format::Mlir => format!("{}\n", self.module()?.1.to_text(true).trim_end()).into_bytes(),
            Format::CallGraph => {
                let (compilation, module) = self.module()?;
                let graph = module.inspect(|root| graphviz::call_graph(root).map_err(Diagnostics::from));
                graph.map_err(|errors| compilation.source.error(&errors))?.into_bytes()
            }
            Format::Llvm => self.kernel.compilation()?.emit(Emit::Llvm)?,
            Format::Asm | Format::Ptx => self.kernel.compilation()?.emit(Emit::Asm)?,
            Format::Obj => self.kernel.compilation()?.emit(Emit::Obj)?,
            Format::Bundle => self.bundle()?.to_bytes(),
        })
    }

    /// PTX implies the target, as an architecture does.
    fn select_cuda(&mut self) -> Result<(), Failure> {
        let args = &mut self.kernel.target;
        let (name, arch) = args.single()?;
        if name.platform(arch)?.is_some_and(|platform| platform != Platform::Cuda) {
            let chooser = if name == TargetName::Auto { "--arch" } else { args.chooser() };
            let problem = format!("--emit ptx is for cuda, but {chooser} selects another target");
            return Err(Failure::usage(format!("{problem}; use --target cuda, or --emit asm")));
        }
        args.target.pop();
        args.target.push(TargetName::Cuda);
        Ok(())
    }

    fn check_usage(&self) -> Result<(), Failure> {
        let target = &self.kernel.target;
        let is_code = !matches!(self.emit, Format::Mlir | Format::CallGraph);
        let problem = if self.after.is_some() && is_code {
            "--after needs --emit mlir"
        } else if self.output.is_none() && matches!(self.emit, Format::Obj | Format::Bundle) {
            "this output is binary; name a file with -o"
        } else if is_code && target.target.contains(&TargetName::Interp) {
            "the interpreter has no machine code; use --target cpu, cuda or hip"
        } else if self.emit != Format::Bundle && target.target.len().max(target.arch.len()) > 1 {
            "only a bundle holds several targets or architectures"
        } else {
            return Ok(());
        };
        Err(Failure::usage(problem))
    }

    /// The kernel level, or the IR at `--after`.
    fn module(&self) -> Result<(Compilation, Module), Failure> {
        let compilation = self.kernel.compilation()?;
        let passes = compilation.passes(Variant::Fast)?;
        if let Some(last) = &self.after {
            let mut module = compilation.configured(Variant::Fast)?;
            compilation.run(&mut module, &passes, find_pass(&passes, last)? + 1, Variant::Fast)?;
            return Ok((compilation, module));
        }
        let mut module = compilation.parse()?;
        let is_defined = |entry: &&String| module.inspect(|root| root.functions().iter().any(|f| f.name() == **entry));
        if let Some(entry) = compilation.options.entry.as_ref().filter(|entry| !is_defined(entry)) {
            return Err(format!("{} has no function `{entry}`", compilation.source.name).into());
        }
        // The passes see the options, but what users store is for any launch and any target.
        let own = compilation.kernel_passes();
        let (config, schedule) = module.inspect(|root| (root.config(), root.schedule()));
        if config.is_none() {
            compilation.configure(&mut module, Variant::General)?;
        }
        compilation.run(&mut module, &own, own.len(), Variant::Fast)?;
        module.inspect(|root| {
            if config.is_none() && root.stage() != Stage::Llvm {
                root.set_config(None);
                root.set_schedule(&schedule);
            }
        });
        Ok((compilation, module))
    }

    fn bundle(&self) -> Result<Bundle, Failure> {
        let (source, options) = (self.kernel.file.source()?, self.kernel.options());
        let (mut programs, mut tuned) = (Vec::new(), Vec::new());
        for target in self.bundle_targets()? {
            let mut compilation = Compilation { source: source.clone(), options: options.clone(), target };
            for entry in entries(&compilation)? {
                compilation.options.entry = entry;
                let fast = compilation.program(Variant::Fast)?;
                let others = [
                    fast.contract.small_launch.map(|_| Variant::Small),
                    fast.contract.axes.as_ref().map(|_| Variant::Literal),
                    Some(Variant::General),
                ];
                programs.push(fast);
                for variant in others.into_iter().flatten() {
                    programs.push(compilation.program(variant)?);
                }
                tuned.extend(tuned_programs(&compilation)?);
            }
        }
        Ok(Bundle::new(programs).with_tuned(tuned))
    }

    /// Every `--arch`, and the default architecture of every `--target` that has none.
    fn bundle_targets(&self) -> Result<Vec<Target>, Failure> {
        let args = &self.kernel.target;
        if args.target.len() <= 1 && args.arch.len() <= 1 {
            return Ok(vec![args.description()?]);
        }
        let named = args.arch.iter().map(|arch| Target::named(arch).map_err(compile_error));
        let mut targets = named.collect::<Result<Vec<_>, _>>()?;
        for &name in &args.target {
            let default = describe(name, None)?;
            if !targets.iter().any(|target| target.platform == default.platform) {
                targets.push(default);
            }
        }
        Ok(targets)
    }
}

/// The code for the winners that `hat tune` has stored.
fn tuned_programs(compilation: &Compilation) -> Result<Vec<(Niche, Program)>, Failure> {
    let winners = Cache::from_environment()?.map(|cache| cache.winners_of(compilation)).unwrap_or_default();
    let compiled = winners.into_iter().filter_map(|winner| {
        let program = winner.applied_to(compilation)?.program(winner.variant).ok()?;
        to_stderr(&format!("note: `{}` has a tuned schedule for {}", winner.kernel, winner.niche));
        Some((winner.niche, program))
    });
    Ok(compiled.collect())
}

/// `--entry`, or every kernel. Where there is none, the pipeline makes its own choice or says why it cannot.
fn entries(compilation: &Compilation) -> Result<Vec<Option<String>>, Failure> {
    let kernels = match compilation.options.entry {
        Some(_) => Vec::new(),
        None => compilation.parse()?.inspect(|root| root.kernels().iter().map(|k| Some(k.0.name().into())).collect()),
    };
    Ok(if kernels.is_empty() { vec![compilation.options.entry.clone()] } else { kernels })
}
