//! One launch of one kernel, compared before and after the passes. `hat blame` and `hat fuzz` share it.

use super::launch::LaunchArgs;
use super::output::OutputFile;
use super::values::Tolerance;
use super::{Failure, check};
use crate::Source;
use crate::compilation::Compilation;
use crate::pass_list::above_llvm;
use hat_checker::{Baseline, Change, Culprit, Interpreter, Trial};
use hat_dialect::{Context, Diagnostics, Module, Stage};
use hat_passes::pipeline::{SELECTION, pass_name, reach, split};
use hat_runtime::{DataType, Device, Error, Executable, Kernel, Variant};
use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// Is told what runs next, in words that can be the subject of a sentence.
pub(super) type Watch<'a> = &'a dyn Fn(&str);

/// A kernel whose result is defined, and the passes that must keep it.
pub(super) struct Experiment<'a> {
    compilation: &'a Compilation,
    module: Module,
    variant: Variant,
    watch: Watch<'a>,
    /// The passes whose results the interpreter runs, and the whole pipeline.
    pub(super) passes: Vec<String>,
    pub(super) pipeline: Vec<String>,
    pub(super) baseline: Baseline<'a>,
    /// The first failure to write to `--dump-dir`, for which no pass is to blame.
    pub(super) dump_error: OnceCell<Error>,
    /// The positions of the passes that the user has added.
    added: Vec<usize>,
    /// For each of those that [`run_passes`](Self::run_passes) has run, whether it has changed anything.
    pub(super) effects: RefCell<BTreeMap<String, bool>>,
}

/// What came of generating code and running it.
pub(super) enum Lowered {
    Same,
    /// With the pass that did it, if that is one which the user added after `hat-to-llvm`.
    Changed(Change, Option<String>),
    /// The device cannot run code for this architecture.
    NotRun(Error),
}

/// Runs the kernel as written, and hands the experiment to `conduct`. A kernel that is flawed to begin with is an error.
/// `baseline` says how to run it, and `watch` lets the caller name what a hang or a crash came from.
pub(super) fn set_up<T>(
    baseline: for<'a> fn(&Interpreter, Trial<'a>) -> Result<Baseline<'a>, Error>,
    compilation: &Compilation,
    launch: &LaunchArgs,
    tolerance: Tolerance,
    watch: Watch,
    conduct: impl FnOnce(&Experiment) -> Result<T, Failure>,
) -> Result<T, Failure> {
    let (source, mut module) = (&compilation.source, compilation.parse()?);
    watch("a pass that vets the kernel");
    let selected = compilation.select(&module).map_err(|errors| source.error(&errors))?;
    let contract = compilation.vet(&selected)?;
    watch("the interpreter");
    let interpreter = compilation.decode(&selected)?;
    let mut launch = launch.bind(&contract)?;
    let (range, args) = (launch.range, launch.bindings.args());
    let (mut variant, mut fixed) = (contract.variant_for(&range, &args), Vec::new());
    if variant == Variant::Fast {
        watch("a pass that plans the kernel");
        let mut fast = compilation.fast_contract();
        fixed.extend(fast.iter().flat_map(|fast| fast.fixed_for(&range, &args)));
        if !fixed.is_empty() {
            fast = compilation.specialized(&fixed).fast_contract();
        }
        variant = fast.map_or(variant, |fast| fast.variant_for(&range, &args));
        watch("the interpreter");
    }
    let compare = |element: &DataType, actual: &[u8], expected: &[u8]| tolerance.difference(element, actual, expected);
    let baseline = baseline(&interpreter, Trial { range, args: &args, compare: &compare })?;
    if let Some(flaw) = baseline.flaws().first() {
        let verdict = format!("no pass is to blame: the kernel has {} to begin with", flaw.kind());
        let flaws = check::show(baseline.flaws(), baseline.report(), source);
        return Err(Failure::rendered(format!("{flaws}\n\nerror: {verdict}")));
    }
    let pipeline = compilation.specialized(&fixed).passes(variant)?;
    let passes = pipeline[..above_llvm(&pipeline)].to_vec();
    let mut plain = compilation.specialized(&fixed);
    (plain.options.passes, plain.options.passes_after) = Default::default();
    let mut ours = plain.passes(variant).unwrap_or_default().into_iter().peekable();
    let is_named = |pass: &String| {
        let options = &compilation.options;
        options
            .passes
            .iter()
            .chain(options.passes_after.iter().map(|(_, own)| own))
            .any(|own| split(own).contains(pass))
    };
    let added =
        (0..passes.len()).filter(|&at| ours.next_if_eq(&passes[at]).is_none() && is_named(&passes[at])).collect();
    compilation.configure(&mut module, variant)?;
    conduct(&Experiment {
        compilation,
        module,
        variant,
        watch,
        passes,
        pipeline,
        baseline,
        dump_error: OnceCell::new(),
        added,
        effects: RefCell::default(),
    })
}

impl Experiment<'_> {
    /// The kernel faults, and nothing would catch that.
    pub(super) fn is_undefined(&self) -> bool {
        self.compilation.options.unchecked && self.baseline.faults()
    }

    /// Interprets another text of the same kernel.
    pub(super) fn compare_source(&self, source: Source) -> Result<Option<Change>, Error> {
        let module = source.parse(&Context::new())?;
        let selected = self.compilation.select(&module).map_err(|errors| source.error(&errors))?;
        Ok(self.baseline.compare_module(&selected))
    }

    /// The IR after the pass at `position`, with the entry selected.
    fn runnable(&self, position: usize, module: &Module) -> Result<Module, Diagnostics> {
        let is_selected = self.passes[..=position].iter().any(|pass| pass_name(pass) == SELECTION);
        if is_selected { Ok(module.clone()) } else { self.compilation.select(module) }
    }

    /// Interprets the IR after every pass.
    pub(super) fn blame(&self) -> Result<Module, Box<Culprit>> {
        let dump = |module: &Module, done| {
            if let Err(error) = self.compilation.dump(module, &self.pipeline, done, self.variant) {
                self.dump_error.get_or_init(|| error);
            }
        };
        dump(&self.module, 0);
        self.baseline.blame(self.module.clone(), &self.passes, |position, module| {
            dump(module, position + 1);
            self.runnable(position, module)
        })
    }

    /// Interprets the IR only after the first `count` passes.
    pub(super) fn run_passes(&self, count: usize) -> Result<Module, Change> {
        let mut module = self.module.clone();
        let Some(last) = count.min(self.passes.len()).checked_sub(1) else { return Ok(module) };
        for (position, pass) in self.passes[..=last].iter().enumerate() {
            (self.watch)(&format!("`{}`", pass_name(pass)));
            let before = self.added.contains(&position).then(|| module.clone());
            module.run_pipeline(pass).map_err(Change::Fails)?;
            if let Some(before) = before {
                *self.effects.borrow_mut().entry(pass_name(pass).to_owned()).or_default() |= differ(before, &module);
            }
        }
        (self.watch)("the interpreter");
        let runnable = self.runnable(last, &module).map_err(Change::Fails)?;
        self.baseline.compare_module(&runnable).map_or(Ok(module), Err)
    }

    /// Generates code from what the whole pipeline leaves, and runs it.
    pub(super) fn lower(&self, module: &Module, device: &Device) -> Lowered {
        let rest = &self.pipeline[self.passes.len()..];
        let outcome = self.lower_through(rest, module, device);
        let Lowered::Changed(change, _) = outcome else { return outcome };
        let is_wrong =
            |&last: &usize| matches!(self.lower_through(&rest[..=last], module, device), Lowered::Changed(..));
        let first = (0..rest.len() - 1).find(is_wrong).unwrap_or(rest.len() - 1);
        Lowered::Changed(change, (first > 0).then(|| pass_name(&rest[first]).to_owned()))
    }

    fn lower_through(&self, passes: &[String], module: &Module, device: &Device) -> Lowered {
        (self.watch)("the lowering");
        let mut module = module.clone();
        let program = match module.run_pipeline(&passes.join(",")).and_then(|_| hat_lowering::compile(&module)) {
            Ok(program) => program,
            Err(errors) => return Lowered::Changed(Change::Fails(errors), None),
        };
        if let Err(error) = Executable::check_suits(device, &program) {
            return Lowered::NotRun(error);
        }
        (self.watch)("the generated code");
        let owner = device.clone();
        match Kernel::new(device, move |_| hat_lowering::load(&owner, program.clone())) {
            Ok(kernel) => {
                self.baseline.compare_kernel(&kernel).map_or(Lowered::Same, |change| Lowered::Changed(change, None))
            }
            Err(error) => Lowered::Changed(Change::Error(error), None),
        }
    }
}

/// Whether a pass has done more than to ask for the stage that it needs.
fn differ(mut before: Module, after: &Module) -> bool {
    let stage = |module: &Module| module.inspect(|root| root.functions().iter().map(|it| it.0.stage()).max());
    let reached = stage(after).filter(|&reached| Some(reached) > stage(&before)).map(|it| it.min(Stage::Checked));
    reached.is_some_and(|stage| before.edit(|root| reach(root, stage)).is_err())
        || before.to_text(false) != after.to_text(false)
}

/// Writes files into the given folder, or into a new temporary one that stays. Gives their paths.
pub(super) fn save<const N: usize>(folder: Option<&Path>, files: [(&str, &str); N]) -> Result<[PathBuf; N], Failure> {
    let made = match folder {
        Some(folder) => std::fs::create_dir_all(folder).map(|()| folder.to_owned()),
        None => tempfile::Builder::new().prefix("hat-").tempdir().map(tempfile::TempDir::keep),
    };
    let wanted = folder.map_or("a temporary folder".to_owned(), |folder| format!("the folder {}", folder.display()));
    let folder = made.map_err(|error| format!("cannot make {wanted}: {error}"))?;
    files.iter().try_for_each(|(name, text)| OutputFile::replace(&folder.join(name), text.as_bytes()))?;
    Ok(files.map(|(name, _)| folder.join(name)))
}
