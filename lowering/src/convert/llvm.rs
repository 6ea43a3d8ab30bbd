//! Builders for the ops of the LLVM dialect that we use.

use hat_dialect::{AtomicKind, Attribute, Builder, Ir, Op, OpSpec, Sign, Type, Value};

/// LLVM's `monotonic` ordering, and the two that a barrier needs.
#[derive(Clone, Copy)]
pub enum Ordering {
    Relaxed = 2,
    Acquire = 4,
    Release = 5,
}

/// The scope of an atomic that any thread may see.
pub const SYSTEM_SCOPE: &str = "";

/// The pointer type of an address space. Space 0 is generic.
pub fn pointer(ir: Ir, space: u32) -> Type {
    ir.parse_type(&format!("!llvm.ptr<{space}>")).expect("the LLVM dialect is loaded")
}

/// `count` integers of `bits` bits.
pub fn array(ir: Ir, count: u64, bits: u64) -> Type {
    ir.parse_type(&format!("!llvm.array<{count} x i{bits}>")).expect("the LLVM dialect is loaded")
}

/// A linkage, by its name in LLVM.
pub fn linkage<'c>(ir: Ir<'c>, name: &str) -> Attribute<'c> {
    ir.parse_attr(&format!("#llvm.linkage<{name}>")).expect("the LLVM dialect is loaded")
}

/// The `llvm.func`s of a module that have a body.
pub fn definitions(root: Op) -> Vec<Op> {
    root.block(0).ops().into_iter().filter(|op| op.name() == "llvm.func" && !op.region_blocks(0).is_empty()).collect()
}

/// Tells LLVM which way an `scf.if` nearly always goes.
pub fn expect(branch: Op, usual: bool) {
    let (b, condition) = (Builder::before(branch), branch.operand(0));
    branch.set_operand(0, Llvm(b).value("llvm.intr.expect", &[condition, b.bool(usual)], condition.ty(), &[]));
}

/// A builder of LLVM ops. Operands of type `index` are cast to `i64` on the way in, and results on the way out.
#[derive(Clone, Copy)]
pub struct Llvm<'c>(pub Builder<'c>);

impl<'c> Llvm<'c> {
    fn machine_type(self, ty: Type<'c>) -> Type<'c> {
        if ty.lane().is_index() { ty.with_lane(ty.ir().int(64)) } else { ty }
    }

    pub fn op(
        self,
        name: &str,
        operands: &[Value<'c>],
        result: Option<Type<'c>>,
        attributes: &[(&str, Attribute<'c>)],
    ) -> Op<'c> {
        let cast = |&value: &Value<'c>| self.cast(value, self.machine_type(value.ty()));
        let operands: Vec<_> = operands.iter().map(cast).collect();
        let result = result.map(|ty| self.machine_type(ty));
        self.0.create(OpSpec { name, operands: &operands, results: result.as_slice(), attributes, ..OpSpec::default() })
    }

    fn cast(self, value: Value<'c>, ty: Type<'c>) -> Value<'c> {
        if value.ty() == ty { value } else { self.0.resize(Sign::Signed, value, ty.lane()) }
    }

    pub fn value(
        self,
        name: &str,
        operands: &[Value<'c>],
        ty: Type<'c>,
        attributes: &[(&str, Attribute<'c>)],
    ) -> Value<'c> {
        self.cast(self.op(name, operands, Some(ty), attributes).result(), ty)
    }

    /// Calls an intrinsic by its name without type suffixes.
    pub fn intrinsic(self, name: &str, operands: &[Value<'c>], result: Option<Type<'c>>) -> Op<'c> {
        let ir = self.0.ir();
        let segments = ir.i32s_attr(&[operands.len() as i32, 0]);
        let attributes =
            [("intrin", ir.str_attr(name)), ("op_bundle_sizes", ir.i32s_attr(&[])), ("operandSegmentSizes", segments)];
        self.op("llvm.call_intrinsic", operands, result, &attributes)
    }

    /// Assembly that may touch memory. Its results are in registers of the types of `results`.
    pub fn assembly(
        self,
        text: &str,
        constraints: &str,
        operands: &[Value<'c>],
        results: &[Type<'c>],
    ) -> Vec<Value<'c>> {
        let ir = self.0.ir();
        let constraints = [constraints, "~{memory}"].join(if constraints.is_empty() { "" } else { "," });
        let attributes = [
            ("asm_string", ir.str_attr(text)),
            ("constraints", ir.str_attr(&constraints)),
            ("has_side_effects", ir.unit_attr()),
        ];
        if results.len() <= 1 {
            return self.op("llvm.inline_asm", operands, results.first().copied(), &attributes).results();
        }
        let fields: Vec<_> = results.iter().map(Type::to_string).collect();
        let all = ir.parse_type(&format!("!llvm.struct<({})>", fields.join(", "))).expect("the LLVM dialect is loaded");
        let all = self.value("llvm.inline_asm", operands, all, &attributes);
        let field =
            |(position, &ty)| self.value("llvm.extractvalue", &[all], ty, &[("position", ir.i64s_attr(&[position]))]);
        (0..).zip(results).map(field).collect()
    }

    /// `base` plus `index` times `scale` bytes. Either may be a vector.
    pub fn address(self, base: Value<'c>, index: Value<'c>, scale: u64) -> Value<'c> {
        if index.as_int() == Some(0) {
            return base;
        }
        let ir = self.0.ir();
        let ty = if index.ty().lanes().is_some() { index.ty().with_lane(base.ty().lane()) } else { base.ty() };
        let element = if scale == 1 { ir.int(8) } else { array(ir, scale, 8) };
        let attributes = [("elem_type", ir.type_attr(element)), ("rawConstantIndices", ir.i32s_attr(&[i32::MIN]))];
        self.value("llvm.getelementptr", &[base, index], ty, &attributes)
    }

    /// `base` plus a constant number of bytes.
    pub fn at(self, base: Value<'c>, bytes: u64) -> Value<'c> {
        self.address(base, self.0.index(bytes as i64), 1)
    }

    /// A pointer of any address space as a generic one.
    pub fn generic(self, address: Value<'c>) -> Value<'c> {
        let generic = pointer(self.0.ir(), 0);
        if address.ty() == generic { address } else { self.value("llvm.addrspacecast", &[address], generic, &[]) }
    }

    /// Stack memory in the given address space, as a generic pointer.
    pub fn alloca(self, bytes: u64, align: u64, space: u32) -> Value<'c> {
        let ir = self.0.ir();
        let attributes =
            [("elem_type", ir.type_attr(array(ir, bytes.max(1), 8))), ("alignment", ir.i64_attr(align as i64))];
        self.generic(self.value("llvm.alloca", &[self.0.int(ir.int(32), 1)], pointer(ir, space), &attributes))
    }

    pub fn load(self, address: Value<'c>, ty: Type<'c>, align: u64) -> Value<'c> {
        self.value("llvm.load", &[address], ty, &[("alignment", self.0.ir().i64_attr(align as i64))])
    }

    pub fn store(self, value: Value<'c>, address: Value<'c>, align: u64) {
        self.op("llvm.store", &[value, address], None, &[("alignment", self.0.ir().i64_attr(align as i64))]);
    }

    /// The attributes of an atomic op.
    fn atomic_attributes(
        self,
        names: &[&'static str],
        ordering: Ordering,
        scope: &str,
    ) -> Vec<(&'static str, Attribute<'c>)> {
        let ir = self.0.ir();
        let orderings = names.iter().map(|&name| (name, ir.i64_attr(ordering as i64)));
        orderings.chain((scope != SYSTEM_SCOPE).then(|| ("syncscope", ir.str_attr(scope)))).collect()
    }

    pub fn fence(self, ordering: Ordering, scope: &str) {
        self.op("llvm.fence", &[], None, &self.atomic_attributes(&["ordering"], ordering, scope));
    }

    /// A load that sees other threads' stores.
    pub fn volatile_load(self, address: Value<'c>, ty: Type<'c>) -> Value<'c> {
        let ir = self.0.ir();
        self.value(
            "llvm.load",
            &[address],
            ty,
            &[("alignment", ir.i64_attr(ty.size() as i64)), ("volatile_", ir.unit_attr())],
        )
    }

    /// A relaxed atomic, which gives the old value.
    pub fn atomic(
        self,
        kind: AtomicKind,
        address: Value<'c>,
        value: Value<'c>,
        expected: Option<Value<'c>>,
        scope: &str,
    ) -> Value<'c> {
        use AtomicKind::*;
        let (ir, ty) = (self.0.ir(), value.ty());
        let operation = match (kind, expected) {
            (CompareExchange, Some(expected)) => {
                let orderings =
                    self.atomic_attributes(&["success_ordering", "failure_ordering"], Ordering::Relaxed, scope);
                let pair = ir.parse_type(&format!("!llvm.struct<({ty}, i1)>")).expect("the LLVM dialect is loaded");
                let outcome = self.value("llvm.cmpxchg", &[address, expected, value], pair, &orderings);
                return self.value("llvm.extractvalue", &[outcome], ty, &[("position", ir.i64s_attr(&[0]))]);
            }
            (Exchange | CompareExchange, _) => 0,
            (Add, _) if ty.is_integer() => 1,
            (And, _) => 3,
            (Or, _) => 5,
            (Xor, _) => 6,
            (SMax, _) => 7,
            (SMin, _) => 8,
            (UMax, _) => 9,
            (UMin, _) => 10,
            (Add, _) => 11,
        };
        let mut attributes = self.atomic_attributes(&["ordering"], Ordering::Relaxed, scope);
        attributes.push(("bin_op", ir.i64_attr(operation)));
        self.value("llvm.atomicrmw", &[address, value], ty, &attributes)
    }
}
