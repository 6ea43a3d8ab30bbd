//! From a source to machine code for one target.

use crate::pass_list::above_llvm;
use crate::source::Language;
use crate::{Options, Source};
use hat_dialect::{Context, Diagnostics, Entry, Module, Schedule, catch_panic, without_reproducers};
use hat_lowering::Emit;
use hat_passes::Target;
use hat_passes::pipeline::{CONVERSION, REMAINING, imports, pass_name};
use hat_runtime::{Arg, Contract, Device, Error, Executable, NDRange, Program, Result, Variant};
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

/// What the pipeline is run for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Goal {
    Code,
    Interpreter,
    Remarks,
}

impl Compilation {
    /// The same for launches with these positions and values of integer arguments.
    pub(crate) fn specialized(&self, fixed: &[(usize, i64)]) -> Self {
        let mut specialized = self.clone();
        specialized.options.fixed = fixed.to_vec();
        if let Some(folder) = specialized.options.dump_dir.as_mut().filter(|_| !fixed.is_empty()) {
            folder.push("specialized");
        }
        specialized
    }

    /// What a launch gets, unless that is the code with the contract `fast`.
    pub(crate) fn for_launch(&self, fast: &Contract, range: &NDRange, args: &[Arg]) -> Result<Option<(Self, Variant)>> {
        let fixed = fast.fixed_for(range, args);
        if fixed.is_empty() {
            let variant = fast.variant_for(range, args);
            return Ok((fast.variant == Variant::Fast && variant != Variant::Fast).then(|| (self.clone(), variant)));
        }
        let specialized = self.specialized(&fixed);
        let contract = specialized.contract_of(&specialized.lower(Variant::Fast, Goal::Interpreter)?.0)?;
        Ok(Some((specialized, contract.variant_for(range, args))))
    }

    pub(crate) fn contract_of(&self, module: &Module) -> Result<Contract> {
        let contract = module.inspect(|root| Entry::of(root).map(Entry::contract).map_err(Diagnostics::from));
        contract.map_err(|errors| self.source.error(&errors))
    }

    /// The same with this schedule in place of all that the options ask for.
    pub(crate) fn with_schedule(&self, schedule: Schedule) -> Self {
        Self { options: Options { schedule, widen: None, ..self.options.clone() }, ..self.clone() }
    }

    /// The IR as the front end gives it, or as the import passes make it of upstream's.
    pub(crate) fn parse(&self) -> Result<Module> {
        register();
        let mut module = self.source.parse(&Context::new())?;
        if self.source.language == Language::Mlir {
            for pass in module.inspect(|root| imports(root, self.options.entry.as_deref())) {
                module.run_pipeline(&pass).map_err(|errors| self.source.error(&errors))?;
            }
        }
        Ok(module)
    }

    /// That IR with the target and the options recorded in it.
    pub(crate) fn configured(&self, variant: Variant) -> Result<Module> {
        let mut module = self.parse()?;
        self.configure(&mut module, variant).map(|()| module)
    }

    pub(crate) fn configure(&self, module: &mut Module, variant: Variant) -> Result<()> {
        let request = self.request(variant)?;
        let recorded = module.inspect(|root| {
            root.remove_attr(REMAINING);
            request.record(root).map(drop).map_err(Diagnostics::from)
        });
        recorded.map_err(|errors| self.source.error(&errors))
    }

    /// Runs the first `count` of the passes one by one, and gives their remarks.
    pub(crate) fn run(
        &self,
        module: &mut Module,
        passes: &[String],
        count: usize,
        variant: Variant,
    ) -> Result<Diagnostics> {
        let mut remarks = Diagnostics::default();
        self.dump(module, passes, 0, variant)?;
        for (pass, done) in passes[..count].iter().zip(1..) {
            remarks.0.extend(module.run_pipeline(pass).map_err(|errors| self.source.error(&errors))?.0);
            self.dump(module, passes, done, variant)?;
        }
        Ok(remarks)
    }

    /// Writes the IR after `done` of the passes, with the rest of them in it.
    pub(crate) fn dump(&self, module: &Module, passes: &[String], done: usize, variant: Variant) -> Result<()> {
        let Some(folder) = &self.options.dump_dir else { return Ok(()) };
        let folder = match variant {
            Variant::Fast => folder.clone(),
            Variant::Small => folder.join("small"),
            Variant::Literal => folder.join("literal"),
            Variant::General => folder.join("general"),
        };
        let pass = passes[..done].last().map_or("input", |pass| pass_name(pass));
        let name: String = pass.chars().map(|c| if c.is_ascii_alphanumeric() { c } else { '-' }).take(100).collect();
        let path = folder.join(format!("{done:02}-{name}.mlir"));
        crate::place::protect(&self.source.path, &path).map_err(compile_error)?;
        let copy = module.clone();
        if passes.iter().any(|pass| pass_name(pass) == CONVERSION) {
            copy.inspect(|root| root.set_attr(REMAINING, root.ir().str_attr(&passes[done..].join(","))));
        }
        let written = fs::create_dir_all(&folder).and_then(|()| fs::write(&path, copy.to_text(true)));
        written.map_err(|error| compile_error(format!("cannot write {}: {error}", path.display())))
    }

    /// The IR after the pipeline, as far as the goal needs it, and the remarks of the passes.
    pub(crate) fn lower(&self, variant: Variant, goal: Goal) -> Result<(Module, Diagnostics)> {
        let passes = self.passes(variant)?;
        let count = if goal == Goal::Code { passes.len() } else { above_llvm(&passes) };
        let attempt = || {
            let mut module = self.configured(variant)?;
            if goal == Goal::Remarks {
                module.inspect(|root| root.set_attr("hat.explain", root.ir().unit_attr()));
            }
            self.run(&mut module, &passes, count, variant).map(|remarks| (module, remarks))
        };
        // Copying every pass's input would slow each compilation down, so only a second attempt does.
        match without_reproducers(attempt) {
            (Err(error), true) => Err(attempt().err().unwrap_or(error)),
            (outcome, _) => outcome,
        }
    }

    pub(crate) fn emit(&self, kind: Emit) -> Result<Vec<u8>> {
        hat_lowering::emit(&self.lower(Variant::Fast, Goal::Code)?.0, kind).map_err(|errors| self.source.error(&errors))
    }

    pub(crate) fn program(&self, variant: Variant) -> Result<Program> {
        hat_lowering::compile(&self.lower(variant, Goal::Code)?.0).map_err(|errors| self.source.error(&errors))
    }

    pub(crate) fn executable(&self, device: &Device, variant: Variant) -> Result<Executable> {
        hat_lowering::load(device, self.program(variant)?)
    }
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
