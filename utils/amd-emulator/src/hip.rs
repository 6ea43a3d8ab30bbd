//! The functions of `hip_runtime_api.h` that the launcher calls. Each has finished when it returns.

#![allow(non_snake_case)]

use crate::Result;
use crate::dispatch::Launch;
use crate::gpu::Gpu;
use crate::memory::Memory;
use crate::object::{self, Kernel};
use std::cell::{Cell, RefCell};
use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::slice;
use std::sync::{LazyLock, Mutex};
use std::time::Instant;

const OUT_OF_MEMORY: c_int = 2;
const LAUNCH_FAILURE: c_int = 719;
/// They are alike, and share their memory.
const DEVICES: c_int = 2;
/// Where `hipDeviceProp_t` has `gcnArchName`.
const ARCH_OFFSET: usize = 1160;

thread_local! {
    static LAST_PROBLEM: RefCell<CString> = RefCell::default();
    static DEVICE: Cell<c_int> = const { Cell::new(0) };
}

fn status_of(call: impl FnOnce(&Gpu, &mut Memory) -> Result) -> c_int {
    static GPU: LazyLock<Result<Gpu>> = LazyLock::new(Gpu::from_environment);
    static MEMORY: LazyLock<Mutex<Memory>> = LazyLock::new(Mutex::default);
    let memory = &mut MEMORY.lock().expect("a panic has ended the process");
    let Err(problem) = GPU.as_ref().map_err(String::clone).and_then(|gpu| call(gpu, memory)) else { return 0 };
    LAST_PROBLEM.set(CString::new(format!("emulator: {problem}")).unwrap_or_default());
    LAUNCH_FAILURE
}

/// Defines functions that give a status. They trust their pointers, as the runtime does.
macro_rules! api {
    ($(fn $name:ident($($param:tt: $ty:ty),*) $body:expr;)*) => {$(
        #[unsafe(no_mangle)]
        #[allow(unused_unsafe)]
        unsafe extern "C" fn $name($($param: $ty),*) -> c_int {
            status_of(unsafe { $body })
        }
    )*};
}

api! {
    fn hipInit(_: u32) |_, _| Ok(());
    fn hipSetDevice(device: c_int) |_, _| {
        DEVICE.set(device);
        Ok(())
    };
    fn hipGetDevice(device: *mut c_int) |_, _| give(device, DEVICE.get());
    fn hipStreamCreateWithFlags(stream: *mut usize, _: u32) |_, _| give(stream, 1);
    fn hipStreamSynchronize(_: usize) |_, _| Ok(());
    fn hipDeviceSynchronize() |_, _| Ok(());
    fn hipGetDeviceCount(count: *mut c_int) |_, _| give(count, DEVICES);
    fn hipGetDevicePropertiesR0600(properties: *mut u8, _: c_int) |gpu, _| {
        for (offset, text) in [(0, "Emulator\0"), (ARCH_OFFSET, &format!("{}\0", gpu.arch))] {
            properties.add(offset).copy_from(text.as_ptr(), text.len());
        }
        Ok(())
    };

    fn hipFree(address: u64) |_, memory| memory.free(address);
    fn hipMemset(address: u64, byte: c_int, size: usize) |_, memory| {
        memory.global(address, size).map(|bytes| fill(bytes, byte as u8))
    };
    fn hipMemcpy(to: *mut u8, from: *const u8, size: usize, kind: c_int) |_, memory| {
        let (is_to_device, is_from_device) = (kind & 1 != 0, kind & 2 != 0);
        let to = if is_to_device { memory.global(to as u64, size)?.as_mut_ptr() } else { to };
        let from = if is_from_device { memory.global(from as u64, size)?.as_ptr() } else { from };
        to.copy_from(from, size);
        Ok(())
    };

    fn hipModuleLoadData(module: *mut Box<Kernel>, image: *const u8) |gpu, memory| {
        give(module, Box::new(object::load(elf_file(image), gpu, memory)?))
    };
    fn hipModuleUnload(module: Box<Kernel>) move |_, memory| memory.free(module.image);
    fn hipModuleGetFunction(function: *mut *const Kernel, module: &Kernel, name: *const c_char) |_, _| {
        match CStr::from_ptr(name).to_string_lossy() {
            name if name == module.name => give(function, module),
            name => Err(format!("the module has no kernel `{name}`")),
        }
    };
    fn hipFuncGetAttribute(value: *mut c_int, attribute: c_int, function: &Kernel) |_, _| match attribute {
        1 => give(value, function.descriptor.shared_bytes() as c_int),
        3 => give(value, function.descriptor.private_bytes() as c_int),
        4 => give(value, function.registers as c_int),
        _ => Err(format!("the attribute {attribute} is unknown")),
    };
    fn hipModuleLaunchKernel(
        kernel: &Kernel, gx: u32, gy: u32, gz: u32, bx: u32, by: u32, bz: u32,
        _: u32, _: *mut c_void, _: *mut c_void, extra: &[usize; 5]
    ) |gpu, memory| {
        let [1, start, 2, size, 3] = *extra else { return Err("the arguments are not one buffer".to_owned()) };
        let arguments = slice::from_raw_parts(start as *const u8, *(size as *const usize));
        Launch { gpu, kernel, groups: [gx, gy, gz], block: [bx, by, bz] }.run(arguments, memory)
    };

    fn hipEventCreate(event: *mut Box<Instant>) |_, _| give(event, Box::new(Instant::now()));
    fn hipEventRecord(event: *mut Instant, _: *mut c_void) |_, _| give(event, Instant::now());
    fn hipEventElapsedTime(milliseconds: *mut f32, start: &Instant, end: &Instant) |_, _| {
        give(milliseconds, end.duration_since(*start).as_secs_f32() * 1e3)
    };
}

#[unsafe(no_mangle)]
unsafe extern "C" fn hipMalloc(address: *mut u64, size: usize) -> c_int {
    let status = status_of(|_, memory| unsafe { give(address, memory.allocate(size).ok_or("out of memory")?) });
    if status == 0 { 0 } else { OUT_OF_MEMORY }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn hipMemcpyAsync(to: *mut u8, from: *const u8, size: usize, kind: c_int, _: usize) -> c_int {
    unsafe { hipMemcpy(to, from, size, kind) }
}

/// The text of this thread's last failure.
#[unsafe(no_mangle)]
extern "C" fn hipGetErrorString(_: c_int) -> *const c_char {
    LAST_PROBLEM.with_borrow(|text| text.as_ptr())
}

/// Leaves alone the pages that are right already.
fn fill(bytes: &mut [u8], byte: u8) {
    let right = [byte; 4096];
    bytes.chunks_mut(right.len()).filter(|page| **page != right[..page.len()]).for_each(|page| page.fill(byte));
}

unsafe fn give<T>(to: *mut T, value: T) -> Result {
    unsafe { to.write(value) };
    Ok(())
}

/// HIP is not told the size of a code object, which ends with the headers of its sections.
unsafe fn elf_file<'a>(start: *const u8) -> &'a [u8] {
    unsafe {
        let headers = start.add(40).cast::<u64>().read_unaligned() as usize;
        let [size, count] = start.add(58).cast::<[u16; 2]>().read_unaligned().map(usize::from);
        slice::from_raw_parts(start, headers + size * count)
    }
}
