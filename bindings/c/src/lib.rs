//! The C interface to `hat-runtime`. Every pointer that a function takes must be valid as its comment describes.
#![allow(clippy::missing_safety_doc)]

mod status;

pub use status::{HatFault, HatStatus};

use hat_runtime::{Arg, Bundle, Device, Error, Kernel, Loan, NDRange, Param, ParamKind, Platform, Result, Value};
use status::status_of;
use std::ffi::{CStr, OsStr, c_char, c_void};
use std::os::unix::ffi::OsStrExt;
use std::slice;

/// Machine code for kernels, from `hat compile --emit bundle`.
pub struct HatBundle(Bundle);

/// A kernel on one device. Several threads may launch it at once.
pub struct HatKernel(Kernel);

/// A family of processors.
#[repr(C)]
pub enum HatPlatform {
    Cpu = 0,
    Cuda = 1,
    Hip = 2,
}

/// What a launch gives for one parameter.
#[repr(C)]
pub struct HatArg {
    /// For a number or a struct, its address on the host. For an array, its address on the kernel's device, or null.
    pub data: *const c_void,
    /// In bytes.
    pub size: usize,
}

fn present<'a, T>(pointer: Option<&'a T>, name: &str) -> Result<&'a T> {
    pointer.ok_or_else(|| Error::Argument(format!("`{name}` is null")))
}

/// Null may stand for no elements.
unsafe fn elements<'a, T>(start: *const T, count: usize, name: &str) -> Result<&'a [T]> {
    if count == 0 {
        return Ok(&[]);
    }
    // SAFETY: the caller says so.
    unsafe { present(start.as_ref(), name).map(|_| slice::from_raw_parts(start, count)) }
}

unsafe fn text<'a>(start: *const c_char, name: &str) -> Result<&'a CStr> {
    // SAFETY: the caller says so.
    unsafe { present(start.as_ref(), name).map(|_| CStr::from_ptr(start)) }
}

/// Stores what is made, or null.
unsafe fn give<T>(out: *mut *mut T, make: impl FnOnce() -> Result<T>) -> HatStatus {
    status_of(|| {
        // SAFETY: the caller says so.
        let out = unsafe { out.as_mut() }.ok_or_else(|| Error::Argument("`out` is null".to_owned()))?;
        *out = std::ptr::null_mut();
        make().map(|made| *out = Box::into_raw(Box::new(made)))
    })
}

/// Reads a bundle from a file. It is native code, so open only what you would trust as a library.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hat_bundle_open(path: *const c_char, out: *mut *mut HatBundle) -> HatStatus {
    // SAFETY: the caller says so.
    unsafe { give(out, || Bundle::open(OsStr::from_bytes(text(path, "path")?.to_bytes())).map(HatBundle)) }
}

/// Reads a bundle from memory, which may go afterwards.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hat_bundle_from_bytes(
    bytes: *const c_void,
    size: usize,
    out: *mut *mut HatBundle,
) -> HatStatus {
    // SAFETY: the caller says so.
    unsafe { give(out, || Bundle::from_bytes(elements(bytes.cast(), size, "bytes")?).map(HatBundle)) }
}

/// Frees a bundle, or does nothing for null. Its kernels stay usable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hat_bundle_close(bundle: *mut HatBundle) {
    // SAFETY: it came from a box.
    drop((!bundle.is_null()).then(|| unsafe { Box::from_raw(bundle) }));
}

/// Loads a kernel for the device with this number on a `HatPlatform`. The CPU is its device 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hat_kernel_open(
    bundle: *const HatBundle,
    name: *const c_char,
    platform: u32,
    device: u32,
    out: *mut *mut HatKernel,
) -> HatStatus {
    let platforms =
        [(HatPlatform::Cpu, Platform::Cpu), (HatPlatform::Cuda, Platform::Cuda), (HatPlatform::Hip, Platform::Hip)];
    let found = platforms.into_iter().find_map(|(number, own)| (number as u32 == platform).then_some(own));
    // SAFETY: the caller says so.
    unsafe {
        give(out, || {
            let device = Device::open_nth(
                found.ok_or_else(|| Error::Argument(format!("there is no platform {platform}")))?,
                device,
            )?;
            present(bundle.as_ref(), "bundle")?.0.kernel(&text(name, "name")?.to_string_lossy(), &device).map(HatKernel)
        })
    }
}

/// Frees a kernel, or does nothing for null. No graph may replay its launches afterwards.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hat_kernel_close(kernel: *mut HatKernel) {
    // SAFETY: it came from a box.
    drop((!kernel.is_null()).then(|| unsafe { Box::from_raw(kernel) }));
}

/// Launches a kernel with one argument for each parameter. `global` is three sizes, and so is `local` unless it is null.
///
/// On a CPU it returns when the launch has ended. On a GPU the launch joins `stream`, or the default one for null, and
/// `hat_synchronize` or a later launch reports its fault.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hat_launch(
    kernel: *const HatKernel,
    global: *const u64,
    local: *const u64,
    args: *const HatArg,
    count: usize,
    stream: *mut c_void,
) -> HatStatus {
    // SAFETY: the caller says so.
    status_of(|| unsafe {
        let (kernel, given) = (&present(kernel.as_ref(), "kernel")?.0, elements(args, count, "args")?);
        let (contract, [global, local]) = (kernel.contract(), [global, local].map(|it| it.cast::<[u64; 3]>().as_ref()));
        let convert = |(position, arg)| match contract.params.get(position) {
            Some(param) => argument(param, arg, kernel.device()).map_err(|problem| {
                Error::Argument(format!("parameter `{}` of `{}` {problem}", param.name, contract.name))
            }),
            None => Ok(Arg::Null),
        };
        let mut args = given.iter().enumerate().map(convert).collect::<Result<Vec<_>>>()?;
        kernel.enqueue(stream, NDRange { global: *present(global, "global")?, local: local.copied() }, &mut args)
    })
}

/// The error completes a sentence about the parameter.
unsafe fn argument<'a>(param: &Param, &HatArg { data, size }: &HatArg, device: &Device) -> Result<Arg<'a>, String> {
    match &param.kind {
        ParamKind::Value(ty) if ty.size() != size as u64 => {
            Err(format!("is {}, with {} bytes, but the argument has {size}", param.kind, ty.size()))
        }
        ParamKind::Value(ty) => {
            let mut value = Value::zeroed(ty.clone());
            // SAFETY: the caller says so.
            let bytes =
                unsafe { elements(data.cast(), size, "data") }.map_err(|_| format!("is {}, not null", param.kind))?;
            value.bytes_mut().copy_from_slice(bytes);
            Ok(Arg::Value(value))
        }
        _ if data.is_null() => Ok(Arg::Null),
        // SAFETY: the caller says so.
        kind => unsafe { Loan::of_bytes(kind, Some(device), (data as u64, size as u64), true) }.map(Arg::Lent),
    }
}

/// Waits for all work on the kernel's device, and reports the fault of any launch there.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hat_synchronize(kernel: *const HatKernel) -> HatStatus {
    // SAFETY: the caller says so.
    status_of(|| present(unsafe { kernel.as_ref() }, "kernel")?.0.device().synchronize())
}
