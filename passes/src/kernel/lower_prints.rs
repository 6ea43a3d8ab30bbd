//! `hat-lower-prints`: makes each `hat.print` append a record to a log, which becomes the kernel's last parameter.
//!
//! An atomic reserves the room, and a record that does not fit is counted instead. The launcher supplies the log, and
//! formats it afterwards. A kernel that prints has only the general variant.

use crate::analysis::stage::is_regrouped;
use crate::step::Step;
use hat_dialect::{
    AtomicKind, Axis, Builder, Entry, Float, IntPredicate, Keyword, Op, OpKind, Result, Sign, Space, Stage, Value,
};
use hat_runtime::{Format, Log, Printed};
use rustc_hash::FxHashMap;

pub static PASS: Step = Step {
    name: "hat-lower-prints",
    summary: "Record what a kernel prints in a buffer",
    needs: Stage::Inlined,
    ends: Some(Stage::Flat),
    run: |root, _| root.kernels().into_iter().try_for_each(lower),
    ..Step::PLAIN
};

fn lower(entry: Entry) -> Result {
    let (kernel, ir, prints) = (entry.op(), entry.op().ir(), entry.op().find(OpKind::Print));
    let Some(first) = prints.first() else { return Ok(()) };
    if is_regrouped(entry.0) || kernel.stage() >= Stage::Planned || entry.axes().is_some() {
        return Err(first.error("it is too late to print: the kernel has been planned, or has other axes by now"));
    }
    if !entry.prints() {
        entry.0.add_param(ir.array_reference(ir.int(64), Space::Device));
    }
    let log = entry.0.params().pop().expect("the log is a parameter");
    let mut formats = kernel.attr("hat.prints").and_then(|formats| formats.as_list()).unwrap_or_default();
    let mut numbers = FxHashMap::default();
    for op in prints {
        let format = op.attr("format").expect("the verifier asks for a format");
        let number = *numbers.entry(format).or_insert_with(|| {
            formats.push(format);
            formats.len() as i64
        });
        append(Builder::before(op), log, &record(op, number));
        op.erase();
    }
    kernel.set_attr("hat.prints", ir.list_attr(&formats));
    kernel.remove_attr("hat.fast");
    Ok(())
}

fn record<'c>(op: Op<'c>, number: i64) -> Vec<Value<'c>> {
    let (b, word) = (Builder::before(op), op.ir().int(64));
    let format = Format::parse(&op.str_attr("format").unwrap_or_default()).expect("the verifier has read it");
    let ids = Axis::ALL.iter().map(|&axis| b.resize(Sign::Unsigned, b.geometry(OpKind::GlobalId, axis), word));
    let values = format.takes().zip(op.operands()).map(|(printed, value)| match printed {
        Printed::Float if value.ty().float() == Some(Float::F64) => b.bitcast(value, word),
        Printed::Float => b.bitcast(b.convert(None, value, b.ir().float(Float::F64)), word),
        Printed::Signed if !value.ty().is_bool() => b.resize(Sign::Signed, value, word),
        Printed::Signed | Printed::Unsigned => b.resize(Sign::Unsigned, value, word),
    });
    [b.int(word, number)].into_iter().chain(ids).chain(values).collect()
}

fn append<'c>(b: Builder<'c>, log: Value<'c>, record: &[Value<'c>]) {
    let (word, size) = (b.ir().int(64), record.len() as i64);
    let count = |b: Builder<'c>, counter: u64, amount| {
        let place = b.value(OpKind::Element, &[log, b.index(counter as i64)], word.pointer(Space::Device));
        b.op(OpKind::Atomic, &[place, b.int(word, amount)], &[word], &[b.ir().keyword(AtomicKind::Add)]).result()
    };
    let taken = count(b, Log::TAKEN, size);
    b.if_else(b.cmp(IntPredicate::Ule, taken, b.int(word, (Log::WORDS - Log::FIRST) as i64 - size)), |b, fits| {
        if fits {
            let start = b.resize(Sign::Unsigned, taken, b.ir().index());
            for (&value, position) in record.iter().zip(Log::FIRST as i64..) {
                b.op(OpKind::Store, &[value, log, b.add_int(start, position)], &[], &[]);
            }
        } else {
            count(b, Log::DROPPED, 1);
        }
        Vec::new()
    });
}
