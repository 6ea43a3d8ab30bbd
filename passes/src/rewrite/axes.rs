//! Moving ids to other axes, and computing a launcher's formulas in a kernel.

use crate::analysis::recompute;
use hat_dialect::{Axis, Builder, Entry, Keyword, Mapping, Op, OpKind, Sign, Type, Value};
use hat_runtime::{Formula, Input, Operator};
use rustc_hash::FxHashMap;

/// The ops that give an id or a size.
pub fn geometry(entry: Entry) -> Vec<Op> {
    entry.op().walk().into_iter().filter(|op| op.kind().is_geometry()).collect()
}

/// Makes such an op give that of another axis.
pub fn move_to_axis(op: Op, axis: usize) {
    let (name, axis) = op.ir().keyword(Axis::ALL[axis]);
    op.set_attr(name, axis);
}

/// Builds formulas at the top of a kernel, each once.
pub struct Formulas<'c> {
    b: Builder<'c>,
    inputs: FxHashMap<Input, Value<'c>>,
    /// The type in which numbers are divided and compared.
    word: Type<'c>,
    built: FxHashMap<(Formula, Type<'c>), Value<'c>>,
}

impl<'c> Formulas<'c> {
    /// `inputs` has a value for each input other than the ids and the sizes, which are those of the launch that runs.
    pub fn new(entry: Entry<'c>, inputs: FxHashMap<Input, Value<'c>>, bits: u32) -> Self {
        Self {
            b: Builder::at_start(entry.0.body()),
            inputs,
            word: entry.op().ir().int(bits),
            built: FxHashMap::default(),
        }
    }

    /// The low bits of a formula, in which whatever is divided or compared fits `bits`, and nothing negative is divided.
    pub fn build(&mut self, formula: &Formula, ty: Type<'c>) -> Value<'c> {
        if let Some(&value) = self.built.get(&(formula.clone(), ty)) {
            return value;
        }
        let (b, word) = (self.b, self.word);
        let value = match formula {
            Formula::Number(number) => b.int(ty, *number),
            _ if ty.bits() < Some(32) => b.resize(Sign::Signed, self.build(formula, word), ty),
            Formula::Input(Input::Id(axis)) => {
                b.resize(Sign::Unsigned, b.geometry(OpKind::GlobalId, Axis::ALL[*axis]), ty)
            }
            Formula::Input(Input::Size(axis)) => {
                b.resize(Sign::Unsigned, b.geometry(OpKind::GlobalSize, Axis::ALL[*axis]), ty)
            }
            Formula::Input(input) => {
                b.resize(Sign::Signed, recompute(b, self.inputs[input], &mut Mapping::default(), &|_| true), ty)
            }
            Formula::Binary(operator, operands) => {
                let wraps = matches!(operator, Operator::Add | Operator::Sub | Operator::Mul);
                let [x, y] = operands.each_ref().map(|operand| self.build(operand, if wraps { ty } else { word }));
                let result = match operator {
                    Operator::Add => b.add(x, y),
                    Operator::Sub => b.sub(x, y),
                    Operator::Mul => b.mul(x, y),
                    Operator::Div => b.quotient(Sign::Unsigned, x, y),
                    Operator::Rem => b.remainder(Sign::Unsigned, x, y),
                    Operator::Min => b.min(Sign::Signed, x, y),
                    Operator::Max => b.max(Sign::Signed, x, y),
                    Operator::AtMost => unreachable!("conditions are the launcher's"),
                };
                b.resize(Sign::Signed, result, ty)
            }
        };
        self.built.insert((formula.clone(), ty), value);
        value
    }
}
