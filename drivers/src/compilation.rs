//! From a source to machine code for one target.

use crate::options::pass_name;
use crate::{Options, Source};
use hat_dialect::{Context, Diagnostics, Module, catch_panic, without_reproducers};
use hat_lowering::{Emit, Settings};
use hat_passes::Target;
use hat_runtime::{Device, Error, Executable, Program, Result, Variant};
use std::cell::Cell;
use std::{fs, thread};

/// MLIR and the front ends recurse over nested code.
const STACK_SIZE: usize = 512 << 20;

/// Everything that determines a kernel's code, except the variant.
#[derive(Clone)]
pub(crate) struct Compilation {
    pub(crate) source: Source,
    pub(crate) options: Options,
    pub(crate) target: Target,
}

impl Compilation {
    pub(crate) fn settings(&self, variant: Variant) -> Settings {
        let Options { ref entry, unchecked, contract_fp, widen, .. } = self.options;
        let (target, entry) = (self.target.clone(), entry.clone());
        Settings { target, entry, variant, unchecked, contract_fp, widen, explain: false }
    }

    /// The pipeline with the user's edits, one pass per string.
    pub(crate) fn passes(&self, settings: &Settings) -> Result<Vec<String>> {
        let passes = self.options.edit(hat_lowering::pipeline(settings), settings.variant).map_err(compile_error)?;
        // A command may stop before it reaches a pass that the user added.
        if !self.options.passes_after.is_empty() || self.options.pipeline.is_some() {
            self.check_passes(&passes)?;
        }
        Ok(passes)
    }

    /// The IR as the front end gives it.
    pub(crate) fn parse(&self) -> Result<Module> {
        register();
        self.source.parse(&Context::new())
    }

    /// Runs passes one by one, and gives their remarks. `variant` only names the files in the dump folder.
    pub(crate) fn run(&self, module: &mut Module, passes: &[String], variant: Variant) -> Result<Diagnostics> {
        let mut remarks = Diagnostics::default();
        self.dump(module, variant, 0, "input")?;
        for (pass, number) in passes.iter().zip(1..) {
            remarks.0.extend(module.run_pipeline(pass).map_err(|errors| self.source.error(&errors))?.0);
            self.dump(module, variant, number, pass_name(pass))?;
        }
        Ok(remarks)
    }

    pub(crate) fn dump(&self, module: &Module, variant: Variant, number: usize, pass: &str) -> Result<()> {
        let Some(folder) = &self.options.dump_dir else { return Ok(()) };
        let folder = if variant == Variant::General { folder.join("general") } else { folder.clone() };
        let name: String = pass.chars().map(|c| if c.is_ascii_alphanumeric() { c } else { '-' }).take(100).collect();
        let path = folder.join(format!("{number:02}-{name}.mlir"));
        crate::place::protect(&self.source.path, &path).map_err(compile_error)?;
        let written = fs::create_dir_all(&folder).and_then(|()| fs::write(&path, module.to_text(true)));
        written.map_err(|error| compile_error(format!("cannot write {}: {error}", path.display())))
    }

    /// The IR after the whole pipeline, and the remarks of the passes.
    pub(crate) fn lower(&self, settings: &Settings) -> Result<(Module, Diagnostics)> {
        let passes = self.passes(settings)?;
        let attempt = || {
            let mut module = self.parse()?;
            if settings.explain {
                ask_for_remarks(&mut module).map_err(|errors| self.source.error(&errors))?;
            }
            self.run(&mut module, &passes, settings.variant).map(|remarks| (module, remarks))
        };
        // Copying every pass's input would slow each compilation down, so only a second attempt does.
        match without_reproducers(attempt) {
            (Err(error), true) => Err(attempt().err().unwrap_or(error)),
            (outcome, _) => outcome,
        }
    }

    pub(crate) fn emit(&self, kind: Emit) -> Result<Vec<u8>> {
        let settings = self.settings(Variant::Fast);
        hat_lowering::emit(settings.record(&self.lower(&settings)?.0), kind)
            .map_err(|errors| self.source.error(&errors))
    }

    pub(crate) fn program(&self, variant: Variant) -> Result<Program> {
        let settings = self.settings(variant);
        hat_lowering::compile(settings.record(&self.lower(&settings)?.0)).map_err(|errors| self.source.error(&errors))
    }

    pub(crate) fn executable(&self, device: &Device, variant: Variant) -> Result<Executable> {
        hat_lowering::load(device, self.program(variant)?)
    }
}

/// `hat-select-entry` asks too, but the user's `--passes` come before it.
fn ask_for_remarks(module: &mut Module) -> Result<(), Diagnostics> {
    module.edit(|root| {
        root.set_attr("hat.explain", root.ir().unit_attr());
        Ok(())
    })
}

/// Makes our passes known, and has any pass that panics leave a reproducer.
pub(crate) fn register() {
    hat_lowering::register();
    hat_dialect::keep_reproducers(crate::tool::keep_reproducer);
}

/// An error of the compiler that has no place in the source.
pub(crate) fn compile_error(message: impl std::fmt::Display) -> Error {
    Error::Compile(format!("error: {message}"))
}

/// Runs `work` on a thread with a large stack, which may be this one. A panic becomes an error.
pub(crate) fn on_big_stack<T: Send>(work: impl FnOnce() -> T + Send) -> Result<T> {
    thread_local!(static IS_BIG: Cell<bool> = const { Cell::new(false) });
    let outcome = if IS_BIG.get() {
        catch_panic(work)
    } else {
        let builder = thread::Builder::new().name("hat".to_owned()).stack_size(STACK_SIZE);
        let marked = || {
            IS_BIG.set(true);
            catch_panic(work)
        };
        thread::scope(|scope| {
            builder.spawn_scoped(scope, marked).map(|thread| thread.join().expect("panics are caught"))
        })
        .map_err(|error| compile_error(format!("out of memory or threads: cannot start the compiler: {error}")))?
    };
    outcome.map_err(|panic| compile_error(format!("internal error: {panic}")))
}
