//! Passes that are wrong on purpose. They show that `hat fuzz` and `hat blame` find such faults.

use hat_dialect::{Builder, Op, OpKind, Options, Pass, PassOption, Result, TypeKind};

static PASSES: [Pass; 7] = [
    Pass {
        name: "test-drop-barrier",
        summary: "Wrong on purpose: removes the first barrier of each function",
        options: &[],
        run: drop_barrier,
    },
    Pass {
        name: "test-reassociate",
        summary: "Wrong on purpose: turns (a + b) + c on floats into a + (b + c)",
        options: &[],
        run: reassociate,
    },
    Pass {
        name: "test-shift-index",
        summary: "Wrong on purpose: makes the first load from an array in each function read the next element",
        options: &[],
        run: shift_index,
    },
    Pass {
        name: "test-break-ir",
        summary: "Wrong on purpose: moves the first op of each function behind its users",
        options: &[],
        run: break_ir,
    },
    Pass {
        name: "test-panic",
        summary: "Wrong on purpose: removes the stores, then panics if there were more than a limit",
        options: &[PassOption { name: "limit", default: "1000", help: "The most stores that it survives" }],
        run: panic_halfway,
    },
    Pass { name: "test-hang", summary: "Wrong on purpose: never ends", options: &[], run: hang },
    Pass { name: "test-crash", summary: "Wrong on purpose: aborts if there is a store", options: &[], run: crash },
];

/// Makes the `test-*` passes known by name. Each miscompiles, panics, hangs or crashes.
pub fn register_planted_faults() {
    for pass in &PASSES {
        pass.register().expect("our passes have names of their own");
    }
}

fn drop_barrier<'c>(root: Op<'c>, _: &Options) -> Result<'c> {
    root.functions()
        .iter()
        .filter_map(|function| function.0.find(OpKind::Barrier).first().copied())
        .for_each(Op::erase);
    Ok(())
}

fn reassociate<'c>(root: Op<'c>, _: &Options) -> Result<'c> {
    for outer in root.find(OpKind::AddF) {
        if let Some(inner) = outer.operand(0).defined_by(OpKind::AddF) {
            let b = Builder::before(outer);
            outer.replace(&[b.add(inner.operand(0), b.add(inner.operand(1), outer.operand(1)))]);
        }
    }
    Ok(())
}

fn shift_index<'c>(root: Op<'c>, _: &Options) -> Result<'c> {
    let is_from_array = |load: &Op| matches!(load.operand(0).ty().kind(), TypeKind::Ref { .. });
    for function in root.functions() {
        if let Some(load) = function.0.find(OpKind::Load).into_iter().find(is_from_array) {
            load.set_operand(1, Builder::before(load).add_int(load.operand(1), 1));
        }
    }
    Ok(())
}

fn break_ir<'c>(root: Op<'c>, _: &Options) -> Result<'c> {
    for body in root.functions().into_iter().map(|function| function.body()) {
        body.first().into_iter().for_each(|first| Builder::before(body.terminator()).take(first));
    }
    Ok(())
}

fn panic_halfway<'c>(root: Op<'c>, options: &Options) -> Result<'c> {
    let stores = root.find(OpKind::Store);
    stores.iter().copied().for_each(Op::erase);
    assert!(stores.len() <= options.get("limit", root)?, "too many stores: {}", stores.len());
    Ok(())
}

fn hang<'c>(_: Op<'c>, _: &Options) -> Result<'c> {
    loop {
        std::thread::park();
    }
}

fn crash<'c>(root: Op<'c>, _: &Options) -> Result<'c> {
    if root.find(OpKind::Store).is_empty() { Ok(()) } else { std::process::abort() }
}
