//! `hat-to-llvm`: converts the kernel to the `llvm` dialect, with `nvvm` or `rocdl` ops for a GPU's ids and barriers.
//!
//! The `hat` ops become LLVM ops in a new function with the launcher's signature, and upstream's conversions then do
//! `scf`, `arith`, `math` and `vector`. Every base is a generic pointer; LLVM infers the address spaces. The target and
//! the floating-point mode are those of `hat.config`. All else that code generation and a launcher need is left in the
//! module's attribute `hat.interface`, so the output can be saved, or changed by other passes, and compiled later. The
//! pass leaves alone a module that it has converted. It lowers the ops that other crates define, and lets the target's own
//! ops through.

pub mod accepted;
pub mod atomics;
mod blocks;
pub mod faults;
mod halves;
pub mod llvm;
pub mod memory;
pub mod numbers;
mod reductions;
pub mod signature;
mod tables;

use crate::backend::{self, Backend, Exchange, Ids};
use crate::interface::Interface;

use hat_dialect::{
    Axis, Builder, CompoundPass, Entry, Function, MemoryAccess, Op, OpKind, Options, PassOption, Reported, Result,
    Running, Space, Stage, TileProduct, Value,
};
use hat_passes::Target;
use hat_passes::level::target;
use llvm::Llvm;
use signature::Inputs;

pub static PASS: CompoundPass = CompoundPass {
    name: "hat-to-llvm",
    summary: "Convert the kernel to the llvm, nvvm and rocdl dialects",
    options: &[
        PassOption { name: "arch", default: "", help: "The target, in place of that in `hat.config`" },
        PassOption { name: "lines", default: "false", help: "Give the code line tables" },
    ],
    run,
};

fn run(module: &mut Running, options: &Options) -> std::result::Result<(), Reported> {
    convert(module, options)?;
    match module.edit(|root| options.get::<bool>("lines", root)?.then(|| target(root)).transpose())? {
        Some(target) => {
            let kind = backend::of(target).line_tables();
            module.run_pipeline(&format!("ensure-debug-info-scope-on-llvm-func{{emission-kind={kind}}}"))
        }
        None => Ok(()),
    }
}

fn convert(module: &mut Running, options: &Options) -> std::result::Result<(), Reported> {
    if module.edit(|root| Ok(root.stage() >= Stage::Llvm))? {
        return Ok(());
    }
    // Alone on the kernel level, it is the end of the whole pipeline.
    let is_early = |function: Function| function.0.stage() < Stage::Mapped && !hat_passes::level::is_flat(function);
    let is_alone = |root: Op| root.config().is_none() && root.functions().into_iter().any(is_early);
    if let Some(arch) = module.edit(|root| is_alone(root).then(|| options.get::<String>("arch", root)).transpose())? {
        return module.run_pipeline(&format!("hat-pipeline{{arch={}}}", Options::escape(&arch)));
    }
    let backend = module.edit(|root| {
        record_arch(root, options)?;
        target(root).map(backend::of)
    })?;
    let mut interface = module.edit(|root| convert_hat_ops(root, &*backend))?;
    module.verify()?;
    module.run_pipeline("convert-scf-to-cf")?;
    let has_exotic_vectors = module.edit(|root| {
        use OpKind::*;
        for (number, (site, message)) in faults::connect(root, backend.end_of_wave()).into_iter().enumerate() {
            interface.fault_sites.push(site);
            interface.contract.extras.messages.extend(message.map(|message| (number, message)));
        }
        Ok(root
            .walk()
            .iter()
            .any(|op| matches!(op.kind(), Step | Reduction | ExtractStridedSlice | InsertStridedSlice)))
    })?;
    if has_exotic_vectors {
        module.run_pipeline("convert-vector-to-llvm")?;
    }
    module.run_pipeline("convert-to-llvm,reconcile-unrealized-casts")?;
    module.edit(|root| {
        llvm::definitions(root).into_iter().for_each(|function| describe(function, &*backend, &interface));
        interface.write(root);
        root.advance_to(Stage::Llvm);
        Ok(())
    })
}

fn record_arch<'c>(root: Op<'c>, options: &Options) -> Result<'c> {
    let arch: String = options.get("arch", root)?;
    if !arch.is_empty() {
        let mut config = root.config().unwrap_or_default();
        config.arch = Some(Target::named(&arch).map_err(|error| root.error(error.to_string()))?.arch);
        root.set_config(Some(&config));
    }
    Ok(())
}

/// Gives an `llvm.func` its attributes. Only the entry and the reductions are left once LLVM has inlined.
fn describe(function: Op, backend: &dyn Backend, interface: &Interface) {
    let ir = function.ir();
    function.set_attr("no_unwind", ir.unit_attr());
    let name = function.str_attr("sym_name").unwrap_or_default();
    if name != interface.symbol {
        function.set_attr("linkage", llvm::linkage(ir, "internal"));
        let inlining = if name.starts_with(reductions::PREFIX) { "no_inline" } else { "always_inline" };
        function.set_attr(inlining, ir.unit_attr());
    } else if let Some(marker) = backend.kernel_marker() {
        function.set_attr(marker, ir.unit_attr());
    }
    let (name, value) = backend.function_attribute(ir, interface);
    function.set_attr(name, value);
}

/// A kernel in the course of its conversion, as a back end sees it.
pub struct Kernel<'c> {
    pub inputs: Inputs<'c>,
    pub interface: Interface,
    /// The atomics on accumulators.
    pub accumulating: Vec<Op<'c>>,
    /// The stack that allocations have taken so far, for a back end that limits it.
    pub stack_bytes: u64,
    /// The allocations so far, with their bytes.
    pub allocations: Vec<(Value<'c>, u64)>,
    /// The bytes that all its allocations of threadgroup memory will take.
    pub all_threadgroup_bytes: u64,
    /// Whether matrix units read that memory.
    pub has_tiles: bool,
}

fn convert_hat_ops<'c>(root: Op<'c>, backend: &dyn Backend) -> Result<'c, Interface> {
    let (ir, entry) = (root.ir(), Entry::of(root)?);
    let contract = entry.contract();
    lower_custom_ops(entry, backend)?;
    accepted::check(entry, backend)?;
    accepted::check_tile_ops(entry, backend.target())?;
    backend.check(entry, &contract)?;
    faults::mark_urgent(entry.op());
    let products: Vec<_> = entry.op().find(OpKind::MultiplyTiles).into_iter().filter_map(TileProduct::of).collect();
    let loaded = backend.dialects().iter().chain(&["cf"]).all(|name| ir.load_dialect(name));
    assert!(loaded, "the context knows all upstream dialects");
    let (accumulators, accumulating): (_, Vec<_>) = backend.accumulators(entry).into_iter().unzip();
    let interface = Interface {
        arch: backend.target().arch.clone(),
        symbol: signature::symbol(&contract.name),
        block: backend.block(&contract),
        contract,
        fault_sites: Vec::new(),
        scratch_bytes: 0,
        threadgroup_bytes: 0,
        accumulators,
        autovec: backend.autovec(&entry.op().schedule()),
        extension: backend.extension(&products).map(str::to_owned),
    };
    let old = root.block(0).ops();
    let inputs = backend.declare(entry, &interface.symbol)?;
    let function = inputs.function;
    let kernel = Kernel {
        inputs,
        interface,
        accumulating: accumulating.concat(),
        stack_bytes: 0,
        allocations: Vec::new(),
        all_threadgroup_bytes: hat_passes::allocated(entry, Space::Threadgroup),
        has_tiles: !products.is_empty(),
    };
    let top = Builder::at_end(function.body()).at(entry.op().location());
    let ids = backend.ids(top, &kernel);
    top.take_block(entry.0.body(), &[]);
    top.op(OpKind::Return, &[], &[], &[]);
    kernel.inputs.replace_scalars(entry);
    halves::retype(function);
    let helpers = reductions::expand(function, !backend.target().is_gpu());
    let body: Vec<_> = [function].iter().chain(&helpers).flat_map(|function| function.body().walk()).collect();

    let contract_fp = root.config().is_some_and(|config| config.contract_fp);
    let mut converter = Converter { backend, kernel, ids, contract_fp };
    retype_bases(&body);
    for op in body {
        if let Some(values) = converter.op(op) {
            op.replace(&values);
        }
    }
    // The code made above narrows indices too.
    for op in function.0.find(OpKind::Narrow) {
        op.replace(&[Builder::before(op).value(OpKind::IndexCastUI, &op.operands(), op.result().ty())]);
    }
    blocks::shorten(function);
    old.into_iter().for_each(Op::erase);
    root.remove_attr("hat.explain");
    Ok(converter.kernel.interface)
}

fn lower_custom_ops<'c>(entry: Entry<'c>, backend: &dyn Backend) -> Result<'c> {
    for op in entry.op().find(OpKind::Custom) {
        backend.dialects().iter().for_each(|name| _ = op.ir().load_dialect(name));
        let values = op.custom().expect("it is of that kind").lower(Builder::before(op), op)?;
        if !values.iter().map(|value| value.ty()).eq(op.result_types()) {
            return Err(op.error(format!("the lowering of `{}` gives other types than the op", op.name())));
        }
        op.replace(&values);
    }
    Ok(())
}

/// Makes every base a pointer. The space of each access is kept in an attribute of its op until that is converted.
fn retype_bases(body: &[Op]) {
    let Some(ir) = body.first().map(|op| op.ir()) else { return };
    for &op in body {
        let base = if op.kind() == OpKind::Alloc { Some(op.result()) } else { MemoryAccess::of(op).map(|a| a.base) };
        if let Some(space) = base.and_then(|base| base.ty().space()) {
            let (name, value) = ir.keyword(space);
            op.set_attr(name, value);
        }
    }
    let generic = llvm::pointer(ir, 0);
    for &op in body {
        let arguments = op.blocks().into_iter().flat_map(|block| block.arguments());
        for value in op.results().into_iter().chain(arguments).filter(|value| value.ty().space().is_some()) {
            value.set_type(value.ty().with_lane(generic));
        }
    }
}

struct Converter<'a, 'c> {
    backend: &'a dyn Backend,
    kernel: Kernel<'c>,
    ids: Ids<'c>,
    contract_fp: bool,
}

impl<'c> Converter<'_, 'c> {
    /// What replaces an op, or `None` if it stays.
    fn op(&mut self, op: Op<'c>) -> Option<Vec<Value<'c>>> {
        use OpKind::*;
        let (b, backend, inputs) = (Builder::before(op), self.backend, &self.kernel.inputs);
        let (l, axis) = (Llvm(b), || op.keyword::<Axis>() as usize);
        let param = || &inputs.params[op.operand(0).position()];
        let value = match op.kind() {
            GroupId => self.ids.group[axis()],
            LocalId => self.ids.local[axis()],
            GlobalId => self.ids.global[axis()],
            GlobalSize => inputs.global_size[axis()],
            LocalSize => inputs.local_size[axis()],
            NumGroups => inputs.num_groups[axis()],
            Base => param()[0],
            // Global memory is address space 1 on both kinds of GPU.
            Table => tables::convert(op, inputs.function, backend.target().is_gpu().into()),
            Length => param()[1],
            Argument => l.load(l.address(param()[0], op.operand(1), 1), op.result().ty(), op.result().ty().size()),
            Null => l.value("llvm.mlir.zero", &[], op.result().ty(), &[]),
            Same => l.value("llvm.icmp", &op.operands(), op.result().ty(), &[("predicate", b.ir().i64_attr(0))]),
            Advance => l.address(op.operand(0), op.operand(1), 1),
            Alloc => self.allocate(op),
            Read | Write | Gather | Scatter => {
                return backend.access(op, &self.kernel).or_else(|| Some(memory::convert(op)));
            }
            Update => backend.atomic(b, atomics::Update::of(op), &self.kernel),
            Subgroup => backend.exchange(b, Exchange::of(op, &self.kernel)),
            CopyBytes | AwaitCopies | AwaitSums | MultiplyTiles | MultiplyFragments => {
                return Some(backend.tile_op(op, &self.kernel));
            }
            Barrier => {
                backend.barrier(b, &self.kernel);
                return Some(Vec::new());
            }
            Prefetch => {
                backend.prefetch(b, op.operand(0), op.operand(1));
                return Some(Vec::new());
            }
            LeaveIfFaulted => return Some(faults::poll(b, inputs.fault)),
            If => {
                faults::mark_unlikely(op);
                // A CPU's few registers should go to the usual side.
                if op.attr("hat.likely").is_some() && !backend.target().is_gpu() {
                    llvm::expect(op, true);
                }
                return None;
            }
            _ => {
                let may_fuse = self.contract_fp && op.attr("hat.exact").is_none();
                op.remove_attr("hat.exact");
                backend.arithmetic(op, &self.kernel).or_else(|| numbers::convert(op, may_fuse, backend))?
            }
        };
        Some(vec![value])
    }

    fn allocate(&mut self, op: Op<'c>) -> Value<'c> {
        let (bytes, space) = (op.int_attr("bytes").unwrap_or(0) as u64, op.keyword());
        if space == Space::Threadgroup {
            let total = &mut self.kernel.interface.threadgroup_bytes;
            *total = total.next_multiple_of(16) + bytes;
        }
        let base = self.backend.allocate(Builder::before(op), space, bytes, &mut self.kernel);
        self.kernel.allocations.push((base, bytes));
        base
    }
}
