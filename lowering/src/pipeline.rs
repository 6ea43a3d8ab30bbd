//! The default sequence of passes for each target.

use hat_dialect::{Entry, Module, Options, PassOption, Pipeline, Stage};
use hat_passes::Target;
use hat_runtime::{Platform, Variant};

/// Everything that decides what code a kernel becomes.
#[derive(Clone, Debug)]
pub struct Settings {
    /// The processor.
    pub target: Target,
    /// The kernel or function, if the module has several.
    pub entry: Option<String>,
    /// The launches that the code must be right for.
    pub variant: Variant,
    /// Drop the index, null and divisor checks.
    pub unchecked: bool,
    /// Allow multiply-add fusion in f32 and f64.
    pub contract_fp: bool,
    /// Work-items per thread along x and y, in place of the cost model's choice.
    pub widen: Option<[u32; 2]>,
    /// Let the passes report their decisions as remarks.
    pub explain: bool,
}

impl Settings {
    /// Records what `hat-to-llvm` reads in a module that has been through [`pipeline`].
    pub fn record<'m>(&self, module: &'m Module) -> &'m Module {
        module.inspect(|root| {
            let Some(entry) = Entry::of(root).ok().filter(|_| root.stage() < Stage::Llvm) else { return };
            let (mut config, mut schedule) = (root.config().unwrap_or_default(), entry.op().schedule());
            (config.arch, config.contract_fp) = (Some(self.target.arch.clone()), self.contract_fp);
            schedule.autovectorize = Some(self.widen.is_none() && entry.width().unwrap_or([1, 1]) == [1, 1]);
            root.set_config(Some(&config));
            entry.op().set_schedule(&schedule);
        });
        module
    }
}

/// A pass with those of its options that are given.
fn with(pass: &str, options: &[Option<String>]) -> String {
    let options: Vec<_> = options.iter().flatten().map(String::as_str).collect();
    if options.is_empty() { pass.to_owned() } else { format!("{pass}{{{}}}", options.join(" ")) }
}

/// The passes that take kernel-level IR to the flat level that code generation accepts, one per string.
pub fn pipeline(settings: &Settings) -> Vec<String> {
    let flag = |name: &str, on: bool| on.then(|| name.to_owned());
    let plain = |passes: &[&str]| passes.iter().map(|&pass| pass.to_owned()).collect::<Vec<_>>();
    let arch = || Some(format!("arch={}", settings.target.arch));
    let name = settings.entry.as_ref().map(|name| format!("name={}", Options::escape(name)));
    let gpu = settings.target.is_gpu();
    let entry = [name, flag("fast", settings.variant == Variant::Fast), flag("explain", settings.explain)];

    let mut passes = vec![with("hat-select-entry", &entry)];
    passes.extend(plain(&[
        "hat-prune-blocks",
        "lift-cf-to-scf",
        "hat-adopt-upstream",
        "hat-inline",
        "hat-lower-views",
    ]));
    passes.extend(plain(&["hat-promote-memory", "hat-verify-barriers", "hat-unroll"]));
    passes.push(with("hat-insert-checks", &[flag("unchecked", settings.unchecked)]));
    passes.extend(plain(&["hat-simplify", "cse", "hat-count-loops", "hat-split-interior", "hat-elide-checks"]));
    passes.extend(plain(&["hat-flatten-branches", "hat-expand-math", "hat-narrow-integers"]));
    passes.push(with("hat-plan", &[arch(), settings.widen.map(|[x, y]| format!("x={x} y={y}"))]));
    passes.extend(gpu.then(|| with("hat-promote-tiles", &[arch()])));
    passes.extend(plain(&["hat-simplify-addresses", "cse"]));
    passes.extend((!gpu).then(|| with("hat-prefetch", &[arch()])));
    passes.push(with("hat-widen", &[arch()]));
    passes.extend(flag("hat-pack-bytes", gpu));
    passes.push("cse".to_owned());
    passes.push(with("hat-legalize-bf16", &[arch()]));
    passes.push(with("hat-lower-checks", &[flag("concurrent", gpu)]));
    passes.extend(plain(if gpu { &[] } else { &["hat-split-barriers", "hat-pack-panels"] }));
    passes
}

const fn options(arch: &'static str) -> [PassOption; 6] {
    [
        PassOption { default: arch, ..Target::OPTION },
        PassOption { name: "entry", default: "", help: "The kernel; needed if there are several" },
        PassOption { name: "general", default: "false", help: "Allow aliased buffers and sizes above 2^31 - 2^20" },
        PassOption { name: "unchecked", default: "false", help: "Drop the index, null and divisor checks" },
        PassOption { name: "x", default: "0", help: "Work-items per thread along x; 0 asks the cost model" },
        PassOption { name: "y", default: "1", help: "Work-items per thread along y, if x is given" },
    ]
}

fn expand(platform: Platform, options: &Options) -> Result<String, String> {
    let width = [options.parse("x")?, options.parse("y")?];
    let settings = Settings {
        target: Target::new(platform, Some(&options.parse::<String>("arch")?)).map_err(|error| error.to_string())?,
        entry: Some(options.parse::<String>("entry")?).filter(|name| !name.is_empty()),
        variant: if options.parse("general")? { Variant::General } else { Variant::Fast },
        unchecked: options.parse("unchecked")?,
        contract_fp: false,
        widen: (width[0] != 0).then_some(width),
        explain: false,
    };
    Ok(pipeline(&settings).join(","))
}

/// The pipelines that `hat-opt` knows by name.
pub static PIPELINES: &[Pipeline] = &[
    Pipeline {
        name: "hat-cpu-pipeline",
        summary: "The default passes for a CPU",
        options: &options("native"),
        expand: |options| expand(Platform::Cpu, options),
    },
    Pipeline {
        name: "hat-nvptx-pipeline",
        summary: "The default passes for an NVIDIA GPU",
        options: &options("sm_80"),
        expand: |options| expand(Platform::Cuda, options),
    },
    Pipeline {
        name: "hat-amdgpu-pipeline",
        summary: "The default passes for an AMD GPU",
        options: &options("gfx942"),
        expand: |options| expand(Platform::Hip, options),
    },
];
