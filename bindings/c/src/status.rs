//! What a call gives, and the last error of each thread.

use hat_runtime::{Error, Result};
use std::cell::RefCell;
use std::ffi::{CString, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};

/// How a call has ended. After any but the first, `hat_last_error` says more.
#[repr(C)]
#[derive(Clone, Copy)]
pub enum HatStatus {
    Ok = 0,
    /// An argument or a size does not fit the kernel.
    Argument = 1,
    /// A work-item failed a check or an assertion.
    Fault = 2,
    /// The bundle is unreadable, or lacks the code.
    Bundle = 3,
    /// The machine lacks the driver or the device.
    Unavailable = 4,
    OutOfMemory = 5,
    /// The device or its driver has failed.
    Device = 6,
}

/// Where a kernel has faulted. Its texts last as long as that of `hat_last_error`.
#[repr(C)]
pub struct HatFault {
    pub kernel: *const c_char,
    /// Empty if the kernel has no source locations.
    pub file: *const c_char,
    pub line: u32,
    pub column: u32,
    /// The global id.
    pub work_item: [u64; 3],
}

#[derive(Default)]
struct Last {
    message: CString,
    /// With its kernel and its file.
    fault: Option<(HatFault, [CString; 2])>,
}

thread_local! {
    static LAST: RefCell<Last> = RefCell::default();
}

fn c_text(text: &str) -> CString {
    CString::new(text.replace('\0', "\\0")).expect("it has no zero byte")
}

pub(crate) fn status_of(call: impl FnOnce() -> Result<()>) -> HatStatus {
    let outcome = catch_unwind(AssertUnwindSafe(call)).unwrap_or_else(|_| Err(Error::Device("internal error".into())));
    let Err(error) = outcome else { return HatStatus::Ok };
    let fault = if let Error::Fault(fault) = &error {
        let (texts, site) = ([c_text(&fault.kernel), c_text(&fault.site.file)], &fault.site);
        let [kernel, file] = texts.each_ref().map(|text| text.as_ptr());
        Some((HatFault { kernel, file, line: site.line, column: site.column, work_item: fault.work_item }, texts))
    } else {
        None
    };
    LAST.set(Last { message: c_text(&error.to_string()), fault });
    match error {
        Error::Argument(_) | Error::Launch(_) => HatStatus::Argument,
        Error::Fault(_) => HatStatus::Fault,
        Error::Bundle(_) => HatStatus::Bundle,
        Error::Unavailable { .. } => HatStatus::Unavailable,
        Error::OutOfMemory { .. } => HatStatus::OutOfMemory,
        _ => HatStatus::Device,
    }
}

/// The message of this thread's last error, or an empty text. It lasts until the thread's next error.
#[unsafe(no_mangle)]
pub extern "C" fn hat_last_error() -> *const c_char {
    LAST.with_borrow(|last| last.message.as_ptr())
}

/// That error if it is a fault, and otherwise null.
#[unsafe(no_mangle)]
pub extern "C" fn hat_last_fault() -> *const HatFault {
    LAST.with_borrow(|last| last.fault.as_ref().map_or(std::ptr::null(), |(fault, _)| fault))
}
