//! Passes and pipelines written in Rust, under names that `hat-opt` and pipeline strings know.

use crate::bridge::{self, RawOption, Registration};
use crate::ir::lend;
use crate::panic::{Input, REFUSAL, catch_panic};
use crate::statistics::counting;
use crate::{Op, Result, Severity, tools};
use mlir_sys::{MlirOperation, MlirStringCallback, MlirStringRef};
use std::ffi::c_void;
use std::fmt::{Display, Write};
use std::str::FromStr;
use std::sync::{Mutex, PoisonError};

/// An option of a pass or pipeline.
#[derive(Clone, Copy, Debug)]
pub struct PassOption {
    /// As in `my-pass{name=value}`.
    pub name: &'static str,
    /// The value when none is given. An option whose default is `false` is a flag.
    pub default: &'static str,
    /// One line for `--help`.
    pub help: &'static str,
}

/// The values of the options in one use of a pass.
pub struct Options {
    /// The name of the pass or pipeline.
    owner: &'static str,
    values: Vec<(&'static str, String)>,
}

impl Options {
    /// The value of a declared option, or a message that says why it is none of type `T`.
    pub fn parse<T: FromStr<Err: Display>>(&self, name: &str) -> std::result::Result<T, String> {
        let Self { owner, values } = self;
        let found = values.iter().find(|(known, _)| *known == name);
        let (_, value) = found.ok_or_else(|| format!("`{owner}` declares no option `{name}`"))?;
        value.parse().map_err(|error| format!("option `{name}` of `{owner}` cannot be `{value}`: {error}"))
    }

    /// As [`Self::parse`], with the error at `op`.
    pub fn get<'c, T: FromStr<Err: Display>>(&self, name: &str, op: Op<'c>) -> Result<'c, T> {
        self.parse(name).map_err(|message| op.error(message))
    }

    /// The name of the pass or pipeline.
    #[doc(hidden)]
    pub fn owner(&self) -> &'static str {
        self.owner
    }

    /// The options of a pass that is given none.
    #[doc(hidden)]
    pub fn defaults(owner: &'static str, declared: &[PassOption]) -> Self {
        Self { owner, values: declared.iter().map(|option| (option.name, option.default.to_owned())).collect() }
    }

    /// Spells any text as a value in a pipeline string, with `%20` for a space and so on.
    pub fn escape(text: &str) -> String {
        text.bytes().fold(String::new(), |mut escaped, byte| {
            if byte.is_ascii_alphanumeric() || b"_.-".contains(&byte) {
                escaped.push(byte.into());
            } else {
                write!(escaped, "%{byte:02X}").expect("writing to a string");
            }
            escaped
        })
    }

    pub(crate) fn unescape(mut rest: &[u8]) -> String {
        let mut bytes = Vec::new();
        while let [first, tail @ ..] = rest {
            let digits = tail.get(..2).filter(|_| *first == b'%').and_then(|digits| str::from_utf8(digits).ok());
            let escaped = digits.and_then(|digits| u8::from_str_radix(digits, 16).ok());
            bytes.push(escaped.unwrap_or(*first));
            rest = if escaped.is_some() { &tail[2..] } else { tail };
        }
        String::from_utf8_lossy(&bytes).into_owned()
    }

    pub(crate) unsafe fn from_raw(owner: &'static str, declared: &[PassOption], values: *const MlirStringRef) -> Self {
        let value = |position| Self::unescape(unsafe { bridge::bytes(*values.add(position)) });
        let values = declared.iter().enumerate().map(|(position, option)| (option.name, value(position))).collect();
        Self { owner, values }
    }
}

/// A pass. It runs on a module, or on one function in a nested pipeline.
pub struct Pass {
    /// The flag of `hat-opt`, and the name in pipelines.
    pub name: &'static str,
    /// One line for `--help`.
    pub summary: &'static str,
    /// Its options.
    pub options: &'static [PassOption],
    /// Does the work. MLIR verifies the IR afterwards.
    pub run: for<'c> fn(Op<'c>, &Options) -> Result<'c>,
}

/// A name for a sequence of passes.
pub struct Pipeline {
    /// The flag of `hat-opt`, and the name in other pipelines.
    pub name: &'static str,
    /// One line for `--help`.
    pub summary: &'static str,
    /// Its options.
    pub options: &'static [PassOption],
    /// Gives the passes as a pipeline string, or says what is wrong with the options.
    pub expand: fn(&Options) -> std::result::Result<String, String>,
}

/// Another pass or pipeline has the name.
#[derive(Debug, thiserror::Error)]
#[error("there is already a pass named `{0}`")]
pub struct NameTaken(&'static str);

impl Pass {
    /// Makes the name known to this process. Registering the same pass again does nothing.
    pub fn register(&'static self) -> std::result::Result<(), NameTaken> {
        register(self.name, self.summary, self.options, (&raw const *self).cast(), bridge::hatRegisterPass)
    }

    /// Runs the pass. A panic becomes an error, with a note on its reproducer.
    fn run_caught<'c>(&self, root: Op<'c>, options: &Options) -> Result<'c> {
        let input = Input::copy(root);
        counting(self.name, || catch_panic(|| (self.run)(root, options))).unwrap_or_else(|panic| {
            let error = root.error(format!("the pass `{}` {panic}", self.name));
            if panic.starts_with(REFUSAL) {
                return Err(error);
            }
            let Some(input) = input else {
                Input::miss();
                return Err(error);
            };
            let given = options.values.iter().zip(self.options).filter(|((_, value), option)| value != option.default);
            let given: Vec<_> = given.map(|((name, value), _)| format!("{name}={}", Options::escape(value))).collect();
            Err(error.note(root.ir().unknown_location(), input.keep(self.name, &given.join(" "))))
        })
    }
}

impl Pipeline {
    /// Makes the name known to this process. Registering the same pipeline again does nothing.
    pub fn register(&'static self) -> std::result::Result<(), NameTaken> {
        register(self.name, self.summary, self.options, (&raw const *self).cast(), bridge::hatRegisterPipeline)
    }
}

pub(crate) fn register(
    name: &'static str,
    summary: &'static str,
    options: &'static [PassOption],
    definition: *const c_void,
    add: unsafe extern "C" fn(*const Registration),
) -> std::result::Result<(), NameTaken> {
    static REGISTERED: Mutex<Vec<usize>> = Mutex::new(Vec::new());
    let mut registered = REGISTERED.lock().unwrap_or_else(PoisonError::into_inner);
    if registered.contains(&definition.addr()) {
        return Ok(());
    }
    tools::register_upstream_passes();
    if unsafe { bridge::hatIsPassName(bridge::lend(name)) } {
        return Err(NameTaken(name));
    }
    registered.push(definition.addr());
    let raw_options = options.iter().map(|option| RawOption {
        name: bridge::lend(option.name),
        help: bridge::lend(option.help),
        initial: bridge::lend(option.default),
    });
    let registration = Registration {
        name: bridge::lend(name),
        summary: bridge::lend(summary),
        options: raw_options.collect::<Vec<_>>().leak().as_ptr(),
        option_count: options.len(),
        definition,
    };
    unsafe { add(Box::leak(Box::new(registration))) };
    Ok(())
}

/// Runs a callback from C++, reports its error or panic, and says whether it succeeded.
pub(crate) unsafe fn guarded(raw: MlirOperation, who: &str, work: impl for<'c> FnOnce(Op<'c>) -> Result<'c>) -> bool {
    let (succeeded, sound) = unsafe {
        lend(raw, |op| {
            let result = catch_panic(|| work(op)).unwrap_or_else(|panic| Err(op.error(format!("{who} {panic}"))));
            result.inspect_err(|error| error.emit(Severity::Error)).is_ok()
        })
    };
    succeeded && sound
}

#[unsafe(no_mangle)]
unsafe extern "C" fn hat_run_pass(pass: *const Pass, root: MlirOperation, values: *const MlirStringRef) -> bool {
    unsafe {
        let pass = &*pass;
        let options = Options::from_raw(pass.name, pass.options, values);
        guarded(root, "the pass manager", |root| pass.run_caught(root, &options))
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn hat_expand_pipeline(
    pipeline: *const Pipeline,
    values: *const MlirStringRef,
    append: MlirStringCallback,
    output: *mut c_void,
) -> bool {
    unsafe {
        let pipeline = &*pipeline;
        let options = Options::from_raw(pipeline.name, pipeline.options, values);
        let result = catch_panic(|| (pipeline.expand)(&options))
            .unwrap_or_else(|panic| Err(format!("`{}` {panic}", pipeline.name)));
        let (Ok(text) | Err(text)) = &result;
        append.expect("the bridge passes a callback")(bridge::lend(text), output);
        result.is_ok()
    }
}
