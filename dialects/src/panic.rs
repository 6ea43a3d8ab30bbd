//! Panics in callbacks from C++, which must not unwind, and the reproducers of those in passes.

use crate::{Op, OpKind, Value, bridge};
use mlir_sys::{MlirOperation, mlirOperationClone, mlirOperationDestroy};
use std::backtrace::Backtrace;
use std::cell::Cell;
use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind, set_hook, take_hook};
use std::sync::{Once, OnceLock};

thread_local! {
    static CATCHING: Cell<bool> = const { Cell::new(false) };
    /// Where the last caught panic was raised, as ` at FILE:LINE:COLUMN`.
    static PLACE: Cell<String> = const { Cell::new(String::new()) };
    static BACKTRACE: Cell<String> = const { Cell::new(String::new()) };
}

/// Runs `work`. A panic prints nothing, and gives `panicked at PLACE: MESSAGE`. `HAT_BACKTRACE` adds a backtrace.
#[doc(hidden)]
pub fn catch_panic<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let usual = take_hook();
        set_hook(Box::new(move |panic| {
            if !CATCHING.get() {
                return usual(panic);
            }
            PLACE.set(panic.location().map(|place| format!(" at {place}")).unwrap_or_default());
            if std::env::var_os("HAT_BACKTRACE").is_some() {
                BACKTRACE.set(format!("\nbacktrace:\n{}", Backtrace::force_capture()));
            }
        }));
    });
    let outer = CATCHING.replace(true);
    let outcome = catch_unwind(AssertUnwindSafe(work));
    CATCHING.set(outer);
    outcome.map_err(|payload| {
        if let Some(Refusal(why)) = payload.downcast_ref() {
            return format!("{REFUSAL}{why}");
        }
        let owned = payload.downcast_ref::<String>().map(String::as_str);
        let message = owned.or_else(|| payload.downcast_ref::<&str>().copied()).unwrap_or("no message");
        format!("panicked{}: {message}{}", PLACE.take(), BACKTRACE.take())
    })
}

/// How the text of [`catch_panic`] starts after [`refuse`].
pub(crate) const REFUSAL: &str = "cannot run here: ";

struct Refusal(String);

/// Ends the running pass with an error, from a function that cannot return one. Outside a pass it is a panic.
#[doc(hidden)]
#[track_caller]
pub fn refuse(why: String) -> ! {
    assert!(CATCHING.get(), "{why}");
    std::panic::resume_unwind(Box::new(Refusal(why)))
}

/// Gets a pass's name and the text of a reproducer, and gives a note that tells the user where that is.
type Keeper = fn(&str, &str) -> String;

static KEEPER: OnceLock<Keeper> = OnceLock::new();

/// From now on, a pass that panics hands a reproducer to `keeper`. Only the first call counts.
#[doc(hidden)]
pub fn keep_reproducers(keeper: Keeper) {
    KEEPER.get_or_init(|| keeper);
}

#[derive(Clone, Copy, PartialEq)]
enum Copies {
    Made,
    Skipped,
    /// Skipped, and a pass has panicked.
    Missed,
}

thread_local!(static COPIES: Cell<Copies> = const { Cell::new(Copies::Made) });

/// Spares the passes in `work` the copy of their input. The flag says that one panicked, and so lacks its reproducer.
#[doc(hidden)]
pub fn without_reproducers<T>(work: impl FnOnce() -> T) -> (T, bool) {
    struct Restorer(Copies);
    impl Drop for Restorer {
        fn drop(&mut self) {
            COPIES.set(self.0);
        }
    }
    let _outer = Restorer(COPIES.replace(Copies::Skipped));
    (work(), COPIES.get() == Copies::Missed)
}

/// A copy of what a pass starts from.
pub(crate) struct Input(MlirOperation, Keeper);

impl Input {
    pub(crate) fn copy(root: Op) -> Option<Self> {
        let keeper = KEEPER.get().filter(|_| COPIES.get() == Copies::Made);
        keeper.map(|&keeper| Self(unsafe { mlirOperationClone(root.raw) }, keeper))
    }

    /// Records a panic in a pass whose input was not copied.
    pub(crate) fn miss() {
        if COPIES.get() == Copies::Skipped {
            COPIES.set(Copies::Missed);
        }
    }

    /// Hands over a file for `hat-opt --run-reproducer`, and gives the keeper's note.
    pub(crate) fn keep(&self, pass: &str, options: &str) -> String {
        let root = Op::new(self.0);
        let (mut pipeline, mut text) = (format!("{pass}{{{options}}}"), bridge::print(self.0, true));
        if root.kind() != OpKind::Module {
            pipeline = format!("{}({pipeline})", root.name());
            text += &declarations(root);
        }
        let settings = format!("pipeline: \"builtin.module({pipeline})\", disable_threading: true, verify_each: true");
        self.1(pass, &format!("{text}\n{{-# external_resources: {{ mlir_reproducer: {{ {settings} }} }} #-}}\n"))
    }
}

impl Drop for Input {
    fn drop(&mut self) {
        unsafe { mlirOperationDestroy(self.0) }
    }
}

/// Declares what a function calls, so that it verifies alone.
fn declarations(function: Op) -> String {
    let types = |values: Vec<Value>| values.iter().map(|value| value.ty().to_string()).collect::<Vec<_>>();
    let declare = |call: Op| {
        let callee = call.attr("callee").filter(|callee| callee.as_str() != function.str_attr("sym_name"))?;
        let (params, results) = (types(call.operands()).join(", "), types(call.results()).join(", "));
        Some((callee.to_string(), format!("\nfunc.func private {callee}({params}) -> ({results})")))
    };
    function.find(OpKind::Call).into_iter().filter_map(declare).collect::<BTreeMap<_, _>>().into_values().collect()
}
