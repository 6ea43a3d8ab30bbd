//! Ops that other crates define.

use crate::pass::guarded;
use crate::{Attribute, Builder, Cost, Float, Op, OpInfo, OpSpec, Result, Type, TypeKind, Value, bridge, tools};
use mlir_sys::{MlirOperation, MlirStringRef};
use std::sync::{PoisonError, RwLock};

/// Computes the results of an op from its operands, for one work-item. Each is the bits of a number, zero-extended.
pub type Meaning = Box<dyn Fn(&[u64], &mut [u64]) + Send + Sync>;

/// An op whose results follow from its operands and attributes. It has no effects, and must be defined for all operands,
/// since passes run it where the source does not.
///
/// Its operands and results are integers, `f32` and `f64`. `hat-widen` makes them vectors, all of one length. It is
/// written as `%r = NAME %a, %b {attributes} : (f32, f32) -> f32`.
pub trait CustomOp: Sync {
    /// `dialect.op`, with a dialect of your own.
    fn name(&self) -> &'static str;

    /// Says what is wrong with an op, in words that follow its name.
    fn verify(&self, op: Op) -> std::result::Result<(), String>;

    /// What it takes to run.
    fn cost(&self) -> Cost {
        Cost::Cheap
    }

    /// Whether [`lower`](Self::lower) takes vectors. If not, a kernel that has the op is not widened.
    fn is_lanewise(&self) -> bool {
        true
    }

    /// What the interpreter runs for an op, once for each lane.
    fn meaning(&self, op: Op) -> Meaning;

    /// Builds what stands for the results, at the start of `hat-to-llvm`. That may be `arith`, `vector` and `scf`, or the
    /// target's `llvm`, `nvvm` and `rocdl`.
    fn lower<'c>(&self, b: Builder<'c>, op: Op<'c>) -> Result<'c, Vec<Value<'c>>>;
}

/// An op's name is taken, or is not of the form `dialect.op`.
#[derive(Debug, thiserror::Error)]
#[error("an op cannot be named `{name}`: {why}")]
pub struct BadOpName {
    name: &'static str,
    why: &'static str,
}

static OPS: RwLock<Vec<&'static dyn CustomOp>> = RwLock::new(Vec::new());

/// Makes an op known to the compilations that start from now on.
pub fn register_op(op: &'static dyn CustomOp) -> std::result::Result<(), BadOpName> {
    let name = op.name();
    let refuse = |why| Err(BadOpName { name, why });
    let is_word = |word: &str| {
        word.starts_with(|c: char| c.is_ascii_alphabetic())
            && word.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
    };
    let Some((dialect, _)) = name.split_once('.').filter(|_| name.split('.').all(is_word)) else {
        return refuse("it must be `dialect.op`, in letters, digits and underscores");
    };
    let is_ours = |other: &&dyn CustomOp| other.name().split('.').next() == Some(dialect);
    let is_new = !OPS.read().unwrap_or_else(PoisonError::into_inner).iter().any(is_ours);
    if is_new && tools::has_dialect(dialect) {
        return refuse("that dialect is upstream's or hat's");
    }
    let mut ops = OPS.write().unwrap_or_else(PoisonError::into_inner);
    if ops.iter().any(|other| other.name() == name) {
        return refuse("there is such an op already");
    }
    ops.push(op);
    Ok(())
}

pub(crate) fn named(name: &[u8]) -> Option<&'static dyn CustomOp> {
    OPS.read().unwrap_or_else(PoisonError::into_inner).iter().copied().find(|op| op.name().as_bytes() == name)
}

impl Op<'_> {
    /// Its definition, if it is a [`CustomOp`].
    pub fn custom(self) -> Option<&'static dyn CustomOp> {
        named(self.name().as_bytes())
    }

    /// Its properties: those of its kind, or what its [`CustomOp`] says.
    pub fn info(self) -> OpInfo {
        match self.kind() {
            crate::OpKind::Custom if let Some(custom) = self.custom() => OpInfo::of_custom(custom),
            kind => kind.info(),
        }
    }
}

impl<'c> Builder<'c> {
    /// Builds an op that has been registered.
    pub fn custom(
        self,
        op: &dyn CustomOp,
        operands: &[Value<'c>],
        results: &[Type<'c>],
        attributes: &[(&str, Attribute<'c>)],
    ) -> Op<'c> {
        let name = op.name();
        let is_known = name.split_once('.').is_some_and(|(dialect, _)| self.ir().load_dialect(dialect));
        assert!(is_known, "`{name}` was not registered before this compilation began");
        self.create(OpSpec { name, operands, results, attributes, ..OpSpec::default() })
    }
}

fn verify(op: Op) -> std::result::Result<(), String> {
    let Some(first) = op.results().first().copied().filter(|_| op.region_count() == 0 && op.successors().is_empty())
    else {
        return Err("must have a result, and no regions or successors".into());
    };
    let is_number = |ty: Type| ty.is_scalar() && !matches!(ty.kind(), TypeKind::Float(Float::F16 | Float::BF16));
    let fits = |ty: &Type| is_number(ty.lane()) && ty.lanes() == first.ty().lanes();
    if let Some(ty) = op.operands().into_iter().chain(op.results()).map(Value::ty).find(|ty| !fits(ty)) {
        return Err(format!("works on integers, f32 and f64, all with the same lanes, and not on {ty}"));
    }
    op.custom().map_or(Ok(()), |custom| custom.verify(op))
}

#[unsafe(no_mangle)]
extern "C" fn hat_custom_op_name(position: usize) -> MlirStringRef {
    bridge::lend(OPS.read().unwrap_or_else(PoisonError::into_inner).get(position).map_or("", |op| op.name()))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn hat_verify_custom_op(op: MlirOperation) -> bool {
    unsafe { guarded(op, "the verifier", |op| verify(op).map_err(|why| op.error(format!("'{}' op {why}", op.name())))) }
}
