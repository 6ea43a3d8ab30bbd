//! The groups of options that several commands share.

use super::Failure;
use super::output::{to_stdout, warn};
use crate::compilation::{Compilation, compile_error};
use crate::engine::{Engine, TargetName, check_arch, target_of, usable};
use crate::numbers::counts::{parse_count, parse_positive, parse_sizes, whole_number};
use crate::source::Language;
use crate::{Options, Source};
use clap::builder::{OsStringValueParser, TypedValueParser};
use clap::{Args, ValueEnum};
use hat_dialect::Schedule;
use hat_passes::Target;
use hat_passes::pipeline::{platform_of, split, why_needed};
use hat_runtime::{Bundle, Device, Variant};
use std::collections::HashMap;
use std::convert::Infallible;
use std::ffi::{OsStr, OsString};
use std::io::Read;
use std::num::NonZeroUsize;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::Once;

/// Larger inputs are not kernels; `/dev/zero` would never end.
const MAX_INPUT_SIZE: u64 = 1 << 30;

/// `NAME=VALUE`, where the value may be a file name in any encoding.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Assignment {
    pub(super) name: String,
    pub(super) value: PathBuf,
}

impl Assignment {
    pub(super) fn parser() -> impl TypedValueParser<Value = Self> {
        OsStringValueParser::new().try_map(|text: OsString| {
            let mut parts = text.as_bytes().splitn(2, |&byte| byte == b'=').filter(|part| !part.is_empty());
            let (name, value) = parts.next().zip(parts.next()).ok_or("expected NAME=VALUE")?;
            Ok::<_, &str>(Self { name: String::from_utf8_lossy(name).into(), value: OsStr::from_bytes(value).into() })
        })
    }

    /// Warns of each name that gets another value later.
    pub(super) fn warn_of_repeats<'a>(flag: &str, assignments: impl IntoIterator<Item = &'a Self>) {
        let mut values = HashMap::new();
        for Self { name, value } in assignments {
            if values.insert(name, value).is_some_and(|earlier| earlier != value) {
                warn(&format!("{flag} gives `{name}` more than once; only the last value counts"));
            }
        }
    }

    fn pair(&self) -> (String, String) {
        (self.name.clone(), self.value.to_string_lossy().into())
    }
}

fn parse_width(text: &str) -> Result<[u32; 2], String> {
    let width = parse_sizes::<2>(text)?;
    if width.iter().all(|size| (1..=1024).contains(size)) {
        Ok(width.map(|size| size as u32))
    } else {
        Err("a width is from 1 to 1024".to_owned())
    }
}

fn parse_threads(text: &str) -> Result<NonZeroUsize, &'static str> {
    parse_positive(text).ok().filter(|threads| threads.get() <= 4096).ok_or("expected a number from 1 to 4096")
}

fn parse_arch(text: &str) -> Result<String, Infallible> {
    Ok(text.trim().to_lowercase())
}

/// The value of `--define`, with the spellings that other options take turned into WSL's.
fn as_wsl(value: String) -> String {
    let is_count = value.starts_with(|first: char| first.is_ascii_digit()) && value.contains(['_', 'e', 'E']);
    match whole_number(&value).and_then(|count| u64::try_from(count).ok()) {
        Some(count) if is_count => count.to_string(),
        _ if value == "True" || value == "False" => value.to_lowercase(),
        _ => value,
    }
}

/// The contents of FILE.
#[derive(Clone)]
pub(super) enum Input {
    Source(Source),
    Bundle(Bundle),
}

#[derive(Args, Clone)]
pub(super) struct FileArgs {
    /// A .wsl or .mlir file, or - for standard input; run and bench also take a bundle
    pub(super) file: PathBuf,
    /// The language of FILE [default: by its extension, else by its contents]
    #[arg(long)]
    language: Option<Language>,
    /// Override a WSL constant
    #[arg(long, value_name = "NAME=VALUE", value_parser = Assignment::parser())]
    pub(super) define: Vec<Assignment>,
    /// What stands in for the file.
    #[arg(skip)]
    pub(super) given: Option<Input>,
}

impl FileArgs {
    /// Where the file is. Standard input may be one too.
    pub(super) fn path(&self) -> &Path {
        if self.file.as_os_str() == "-" { Path::new("/dev/stdin") } else { &self.file }
    }

    pub(super) fn read(&self) -> Result<Input, Failure> {
        if let Some(input) = &self.given {
            return Ok(input.clone());
        }
        let name = self.file.display();
        let mut bytes = Vec::new();
        let mut read = |from: &mut dyn Read| from.take(MAX_INPUT_SIZE).read_to_end(&mut bytes);
        let size = match self.file.as_os_str() == "-" {
            true => read(&mut std::io::stdin()),
            false => std::fs::File::open(&self.file).and_then(|mut file| read(&mut file)),
        };
        if size.map_err(|error| format!("cannot read {name}: {error}"))? as u64 == MAX_INPUT_SIZE {
            return Err(format!("{name} is too large for a kernel").into());
        }
        let input = self.decode(&bytes)?;
        if let Input::Source(source) = &input {
            source.warnings().inspect(|warnings| super::output::to_stderr(warnings));
        }
        Ok(input)
    }

    pub(super) fn decode(&self, bytes: &[u8]) -> Result<Input, Failure> {
        if Bundle::is_bundle(bytes) {
            return Ok(Input::Bundle(
                Bundle::from_bytes(bytes).map_err(|error| format!("{}: {error}", self.file.display()))?,
            ));
        }
        let defines = self.define.iter().map(Assignment::pair);
        let mut source = Source::from_file(&self.file, bytes, self.language).map_err(|problem| match bytes[..] {
            [] => problem.into(),
            _ => Failure::from(problem).note("if it is a source, use --language wsl or --language mlir"),
        })?;
        source.path = self.path().to_owned();
        Assignment::warn_of_repeats("--define", &self.define);
        Ok(Input::Source(defines.fold(source, |source, (name, value)| source.define(&name, as_wsl(value)))))
    }

    pub(super) fn source(&self) -> Result<Source, Failure> {
        match self.read()? {
            Input::Source(source) => Ok(source),
            Input::Bundle(_) => {
                Err(format!("{} is a bundle, which only run and bench take", self.file.display()).into())
            }
        }
    }
}

#[derive(Args, Clone)]
#[command(next_help_heading = "Target")]
pub(super) struct TargetArgs {
    /// Where to run [default: HAT_TARGET, else the first usable of cuda, hip, cpu]
    #[arg(long, value_delimiter = ',')]
    pub(super) target: Vec<TargetName>,
    /// sm_90, gfx942, x86-64-v3, ... [default: the device's]
    #[arg(long, value_name = "NAME", value_delimiter = ',', value_parser = parse_arch)]
    pub(super) arch: Vec<String>,
    /// CPU threads [default: one per core]
    #[arg(long, value_name = "N", value_parser = parse_threads)]
    pub(super) threads: Option<NonZeroUsize>,
    /// The GPU to use in place of the target's first.
    #[arg(skip)]
    pub(super) gpu: Option<Device>,
}

impl TargetArgs {
    /// The one target and architecture of a command that does not write a bundle. The last given counts.
    pub(super) fn single(&self) -> Result<(TargetName, Option<&str>), Failure> {
        let name = self.target.last().copied().map_or_else(TargetName::from_environment, Ok).map_err(Failure::usage)?;
        let arch = self.arch.last().map(String::as_str);
        if let (Some(platform), Some(arch)) = (name.platform(None)?.filter(|_| name != TargetName::Interp), arch) {
            check_arch(platform, arch, self.chooser())?;
        }
        Ok((name, arch))
    }

    /// What names the target.
    pub(super) fn chooser(&self) -> &'static str {
        if self.target.is_empty() { "HAT_TARGET" } else { "--target" }
    }

    pub(super) fn engine(&self) -> Result<Engine, Failure> {
        let (name, arch) = self.single()?;
        let chosen = self.gpu.clone().map(|device| Engine { device, interpreted: false });
        Ok(chosen.map_or_else(|| Engine::open(name, arch, self.threads), Ok)?)
    }

    /// The target to compile for. It needs no device.
    pub(super) fn description(&self) -> Result<Target, Failure> {
        let (name, arch) = self.single()?;
        Ok(self.gpu.as_ref().filter(|_| arch.is_none()).map_or_else(|| describe(name, arch), target_of)?)
    }
}

/// Without an architecture it is the device's, or the default if there is no device.
pub(super) fn describe(name: TargetName, arch: Option<&str>) -> hat_runtime::Result<Target> {
    if let (TargetName::Interp, Some(arch)) = (name, arch) {
        return Target::named(arch).map_err(compile_error);
    }
    let Some(platform) = name.platform(arch)? else { return target_of(&Engine::open(name, None, None)?.device) };
    match arch.is_none().then(|| usable(platform).ok()).flatten() {
        Some(device) => target_of(&device),
        None => Target::new(platform, arch).map_err(compile_error),
    }
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum FloatMode {
    /// Round after every operation: equal bits on all targets
    Strict,
    /// Allow fused multiply-add
    Contract,
    /// Allow that, and matrix units for sums of products of half or bfloat
    Tensor,
}

#[derive(Args, Clone)]
#[command(next_help_heading = "Compilation")]
pub(super) struct CompilerArgs {
    /// The kernel or plain function; needed when there are several
    #[arg(long, value_name = "NAME")]
    pub(super) entry: Option<String>,
    /// Drop the index, null and divisor checks
    #[arg(long)]
    unchecked: bool,
    /// Emit line tables, so that debuggers and profilers show source lines
    #[arg(short = 'g', long)]
    line_tables: bool,
    /// Floating-point rules
    #[arg(long, default_value = "strict")]
    fp: FloatMode,
    /// Work-items per thread; 1 is scalar [default: the cost model's]
    #[arg(long, value_name = "X[,Y]", value_parser = parse_width)]
    widen: Option<[u32; 2]>,
    /// Decisions in place of the cost model's, as `explain` prints them: "width=4x2 group=128x8"
    #[arg(long, value_name = "TEXT")]
    schedule: Option<Schedule>,
    /// Ignore the schedules that `tune` has stored
    #[arg(long)]
    untuned: bool,
    /// Extra passes in mlir-opt syntax, run on the kernel level first
    #[arg(long, value_name = "PIPELINE")]
    passes: Vec<String>,
    /// Extra passes in the middle of the pipeline
    #[arg(long, value_name = "PASS=PIPELINE", value_parser = Assignment::parser())]
    passes_after: Vec<Assignment>,
    /// Leave a pass out
    #[arg(long, value_name = "PASS")]
    disable_pass: Vec<String>,
    /// Replace the target's pipeline
    #[arg(long)]
    pipeline: Option<String>,
    /// Print the pipeline and stop
    #[arg(long)]
    pub(super) print_pipeline: bool,
    /// Write the IR after each pass
    #[arg(long, value_name = "DIR")]
    dump_dir: Option<PathBuf>,
    /// Interpreter: give up on a group after this many steps [default: 1000000000]
    #[arg(long, value_name = "N", value_parser = parse_count::<u64>)]
    step_limit: Option<u64>,
}

impl CompilerArgs {
    pub(super) fn options(&self, target: &TargetArgs) -> Options {
        static WARNED: Once = Once::new();
        WARNED.call_once(|| {
            for (name, why) in self.disable_pass.iter().filter_map(|name| Some((name, why_needed(name)?))) {
                warn(&format!("`{name}` cannot be disabled: {why}"));
            }
        });
        Options {
            fixed: Vec::new(),
            entry: self.entry.clone(),
            arch: target.arch.last().cloned(),
            unchecked: self.unchecked,
            contract_fp: self.fp == FloatMode::Contract,
            tensor_fp: self.fp == FloatMode::Tensor,
            line_tables: self.line_tables,
            widen: self.widen,
            schedule: self.schedule.clone().unwrap_or_default(),
            untuned: self.untuned,
            passes: self.passes.clone(),
            passes_after: self.passes_after.iter().map(Assignment::pair).collect(),
            disabled_passes: self.disable_pass.clone(),
            pipeline: self.pipeline.clone(),
            dump_dir: self.dump_dir.clone(),
            step_limit: self.step_limit,
        }
    }
}

/// A file, a target, and how to compile one for the other.
#[derive(Args, Clone)]
pub(super) struct KernelArgs {
    #[command(flatten)]
    pub(super) file: FileArgs,
    #[command(flatten)]
    pub(super) target: TargetArgs,
    #[command(flatten)]
    pub(super) compiler: CompilerArgs,
}

impl KernelArgs {
    pub(super) fn options(&self) -> Options {
        self.compiler.options(&self.target)
    }

    /// Reads the file. It needs no device.
    pub(super) fn compilation(&self) -> Result<Compilation, Failure> {
        let (described, source) = (self.target.description()?, self.file.source()?);
        // The file or the pipeline may name a target where the options do not.
        let (name, arch) = self.target.single()?;
        let recorded = source.recorded().and_then(|recorded| Target::named(&recorded.arch).ok());
        let named = self.compiler.pipeline.iter().flat_map(|passes| split(passes)).find_map(|pass| platform_of(&pass));
        let implied = recorded.or_else(|| Target::new(named.filter(|&other| other != described.platform)?, None).ok());
        let is_open =
            |target: &Target| arch.is_none() && (name == TargetName::Auto || target.platform == described.platform);
        Ok(Compilation { target: implied.filter(is_open).unwrap_or(described), source, options: self.options() })
    }

    pub(super) fn print_pipeline(&self) -> Result<(), Failure> {
        let compilation = self.compilation()?;
        let passes = compilation.passes(Variant::Fast)?;
        to_stdout(|out| writeln!(out, "{}", passes.join(",")))
    }
}
