//! NVIDIA's driver API, loaded at run time. Signatures and constants are those of `cuda.h`.

use super::api::{Failure, NON_BLOCKING, OUT_OF_MEMORY, Pointer, RELAXED_CAPTURE, api, status_text};
use super::{Driver, Gpu, GpuInfo, Grid, Handle, c_text};
use crate::{Error, Platform, Program, Resources, Result};
use libloading::Library;
use std::ffi::{CStr, c_char, c_int, c_uint, c_void};
use std::ops::Deref;
use std::ptr::{null, null_mut, without_provenance_mut};
use std::sync::LazyLock;

const LIBRARIES: [&str; 2] = ["libcuda.so.1", "libcuda.so"];
const OLDEST_GENERATION: i32 = 75;

const STUB_LIBRARY: c_int = 34;
const NO_DEVICE: c_int = 100;
const DEVICE_MULTIPROCESSORS: c_int = 16;
const DEVICE_THREADS_PER_MULTIPROCESSOR: c_int = 39;
const DEVICE_MAJOR: c_int = 75;
const DEVICE_MINOR: c_int = 76;
const ATTRIBUTE_SHARED_SIZE_BYTES: c_int = 1;
const ATTRIBUTE_LOCAL_SIZE_BYTES: c_int = 3;
const ATTRIBUTE_NUM_REGS: c_int = 4;
const ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES: c_int = 8;
const JIT_ERROR_LOG_BUFFER: c_int = 5;
const JIT_ERROR_LOG_BUFFER_SIZE_BYTES: c_int = 6;
const PARAM_END: usize = 0;
const PARAM_BUFFER_POINTER: usize = 1;
const PARAM_BUFFER_SIZE: usize = 2;

api! {
    "CUDA" in LIBRARIES;
    fn cuInit(flags: c_uint);
    fn cuDeviceGet(device: *mut c_int, ordinal: c_int);
    fn cuDeviceGetName(name: *mut c_char, size: c_int, device: c_int);
    fn cuDeviceGetAttribute(value: *mut c_int, attribute: c_int, device: c_int);
    fn cuDevicePrimaryCtxRetain(context: *mut Pointer, device: c_int);
    fn cuCtxGetCurrent(context: *mut Pointer);
    fn cuCtxPushCurrent_v2(context: Pointer);
    fn cuCtxPopCurrent_v2(context: *mut Pointer);
    fn cuCtxSynchronize();
    fn cuThreadExchangeStreamCaptureMode(mode: *mut c_int);
    fn cuStreamCreate(stream: *mut Pointer, flags: c_uint);
    fn cuMemcpyHtoDAsync_v2(to: u64, from: *const c_void, size: usize, stream: Pointer);
    fn cuMemcpyDtoHAsync_v2(to: Pointer, from: u64, size: usize, stream: Pointer);
    fn cuMemGetInfo_v2(free: *mut usize, total: *mut usize);
    fn cuMemAlloc_v2(address: *mut u64, size: usize);
    fn cuMemFree_v2(address: u64);
    fn cuMemsetD8_v2(address: u64, byte: u8, size: usize);
    fn cuMemcpyDtoD_v2(to: u64, from: u64, size: usize);
    fn cuMemcpyHtoD_v2(to: u64, from: *const c_void, size: usize);
    fn cuMemcpyDtoH_v2(to: Pointer, from: u64, size: usize);
    fn cuModuleLoadDataEx(module: *mut Pointer, image: *const c_void, count: c_uint, options: *mut c_int,
        values: *mut Pointer);
    fn cuModuleUnload(module: Pointer);
    fn cuModuleGetFunction(function: *mut Pointer, module: Pointer, name: *const c_char);
    fn cuFuncGetAttribute(value: *mut c_int, attribute: c_int, function: Pointer);
    fn cuFuncSetAttribute(function: Pointer, attribute: c_int, value: c_int);
    fn cuLaunchKernel(function: Pointer, gx: c_uint, gy: c_uint, gz: c_uint, bx: c_uint, by: c_uint, bz: c_uint,
        shared_bytes: c_uint, stream: Pointer, params: *mut Pointer, extra: *mut Pointer);
    fn cuStreamSynchronize(stream: Pointer);
    fn cuEventCreate(event: *mut Pointer, flags: c_uint);
    fn cuEventRecord(event: Pointer, stream: Pointer);
    fn cuEventElapsedTime(milliseconds: *mut f32, start: Pointer, end: Pointer);
}

impl Api {
    fn describe(&self, status: c_int) -> String {
        let mut text = null();
        // SAFETY: the signature is the header's, and the driver stores a static string or null.
        unsafe {
            let function =
                self.library.get::<unsafe extern "C" fn(c_int, *mut *const c_char) -> c_int>("cuGetErrorString");
            function.into_iter().for_each(|function| _ = function(status, &mut text));
            status_text(text)
        }
    }
}

struct Cuda {
    info: GpuInfo,
    api: &'static Api,
    context: Handle,
    /// For copies that wait for no launch.
    aside: Handle,
    /// The most threads that the device runs at a time.
    resident_threads: u64,
}

/// The driver, while this thread has our context.
struct Entered {
    api: &'static Api,
    has_pushed: bool,
    capture_mode: c_int,
}

impl Entered {
    fn new(api: &'static Api, context: Handle) -> Result<Self> {
        let (mut current, mut capture_mode) = (null_mut(), RELAXED_CAPTURE);
        api.cuCtxGetCurrent(&mut current)?;
        let has_pushed = current != context.0;
        if has_pushed {
            api.cuCtxPushCurrent_v2(context.0)?;
        }
        // Only a graph that is being recorded would miss it.
        let _ = api.cuThreadExchangeStreamCaptureMode(&mut capture_mode);
        Ok(Self { api, has_pushed, capture_mode })
    }
}

impl Deref for Entered {
    type Target = Api;

    fn deref(&self) -> &Api {
        self.api
    }
}

impl Drop for Entered {
    fn drop(&mut self) {
        let _ = self.api.cuThreadExchangeStreamCaptureMode(&mut self.capture_mode);
        if self.has_pushed {
            let _ = self.api.cuCtxPopCurrent_v2(&mut null_mut());
        }
    }
}

pub(crate) fn open(number: u32) -> Result<Gpu, String> {
    let api =
        API.as_ref().ok_or("libcuda.so.1 was not found; install the NVIDIA driver (no CUDA toolkit is needed)")?;
    let cuda =
        Cuda::new(api, number).map_err(|error| format!("{error}; check `nvidia-smi` and CUDA_VISIBLE_DEVICES"))?;
    Ok(Box::leak(Box::new(cuda)))
}

/// A driver that fails in another way than for the lack of a GPU counts as having one.
pub(crate) fn is_attached() -> bool {
    API.as_ref().is_some_and(|api| !matches!(api.cuInit(0), Err(Failure(Some(NO_DEVICE | STUB_LIBRARY), _))))
}

impl Cuda {
    fn new(api: &'static Api, number: u32) -> Result<Self> {
        let (mut device, mut name, mut context) = (0, [0u8; 256], null_mut());
        api.cuInit(0)?;
        api.cuDeviceGet(&mut device, number.cast_signed())?;
        api.cuDeviceGetName(name.as_mut_ptr().cast(), name.len() as c_int, device)?;
        let get = |attribute| {
            let mut value = 0;
            api.cuDeviceGetAttribute(&mut value, attribute, device).map(|()| value)
        };
        let (name, generation) = (c_text(&name), get(DEVICE_MAJOR)? * 10 + get(DEVICE_MINOR)?);
        if generation < OLDEST_GENERATION {
            return Err(Error::Device(format!("{name} is sm_{generation}, older than sm_{OLDEST_GENERATION}")));
        }
        let resident_threads = get(DEVICE_MULTIPROCESSORS)? as u64 * get(DEVICE_THREADS_PER_MULTIPROCESSOR)? as u64;
        api.cuDevicePrimaryCtxRetain(&mut context, device)?;
        let (context, mut aside) = (Handle(context), null_mut());
        Entered::new(api, context)?.cuStreamCreate(&mut aside, NON_BLOCKING)?;
        let info = GpuInfo::new(Platform::Cuda, number, name, format!("sm_{generation}"));
        Ok(Self { info, api, context, aside: Handle(aside), resident_threads })
    }

    fn api(&self) -> Result<Entered> {
        Entered::new(self.api, self.context)
    }

    /// Why a launch failed, if that is for the thread memory which the driver sets aside.
    fn lack_of_thread_memory(&self, function: Handle) -> Option<Error> {
        let (each, threads, mut free, mut total) =
            (self.resources(function).ok()?.spill_bytes, self.resident_threads, 0, 0);
        self.api().ok()?.cuMemGetInfo_v2(&mut free, &mut total).ok()?;
        let (needed, gib) = (u64::from(each) * threads, |bytes: u64| bytes as f64 / f64::from(1 << 30));
        (needed > free as u64).then(|| {
            Error::Device(format!(
                "the kernel has {each} bytes of thread memory, which the driver reserves for each of the {threads} threads \
                 that {} can run at a time: {:.1} GiB, but {:.1} GiB are free; keep large arrays in a buffer",
                self.info.name,
                gib(needed),
                gib(free as u64)
            ))
        })
    }
}

impl Driver for Cuda {
    fn info(&self) -> &GpuInfo {
        &self.info
    }

    fn max_grid(&self, _block: [u32; 3]) -> [u32; 3] {
        [i32::MAX as u32, 65_535, 65_535]
    }

    fn allocate(&self, size: usize) -> Result<u64> {
        let mut address = 0;
        match self.api()?.cuMemAlloc_v2(&mut address, size) {
            Err(Failure(Some(OUT_OF_MEMORY), _)) => {
                Err(Error::OutOfMemory { bytes: size as u128, platform: Platform::Cuda })
            }
            outcome => Ok(outcome.map(|()| address)?),
        }
    }

    fn free(&self, address: u64) -> Result<()> {
        self.synchronize()?;
        Ok(self.api()?.cuMemFree_v2(address)?)
    }

    fn clear(&self, address: u64, size: usize) -> Result<()> {
        if size == 0 { Ok(()) } else { Ok(self.api()?.cuMemsetD8_v2(address, 0, size)?) }
    }

    fn copy(&self, to: u64, from: u64, size: usize) -> Result<()> {
        if size == 0 { Ok(()) } else { Ok(self.api()?.cuMemcpyDtoD_v2(to, from, size)?) }
    }

    fn upload(&self, to: u64, from: &[u8]) -> Result<()> {
        Ok(self.api()?.cuMemcpyHtoD_v2(to, from.as_ptr().cast(), from.len())?)
    }

    fn download(&self, to: &mut [u8], from: u64) -> Result<()> {
        Ok(self.api()?.cuMemcpyDtoH_v2(to.as_mut_ptr().cast(), from, to.len())?)
    }

    fn load_module(&self, program: &Program) -> Result<Handle> {
        let text = [&program.code[..], &[0]].concat();
        let (mut module, mut log) = (null_mut(), vec![0u8; 8192]);
        let mut options = [JIT_ERROR_LOG_BUFFER, JIT_ERROR_LOG_BUFFER_SIZE_BYTES];
        let mut values: [Pointer; 2] = [log.as_mut_ptr().cast(), without_provenance_mut(log.len())];
        self.api()?
            .cuModuleLoadDataEx(&mut module, text.as_ptr().cast(), 2, options.as_mut_ptr(), values.as_mut_ptr())
            .map_err(|Failure(_, why)| Error::Device(format!("{why}\n{}", c_text(&log)).trim_end().to_owned()))?;
        Ok(Handle(module))
    }

    fn unload_module(&self, module: Handle) -> Result<()> {
        Ok(self.api()?.cuModuleUnload(module.0)?)
    }

    fn function(&self, module: Handle, name: &CStr) -> Result<Handle> {
        let mut function = null_mut();
        self.api()?.cuModuleGetFunction(&mut function, module.0, name.as_ptr())?;
        Ok(Handle(function))
    }

    fn resources(&self, function: Handle) -> Result<Resources> {
        let api = self.api()?;
        let get = |attribute| {
            let mut value = 0;
            api.cuFuncGetAttribute(&mut value, attribute, function.0).map(|()| value as u32)
        };
        Ok(Resources {
            registers: get(ATTRIBUTE_NUM_REGS)?,
            spill_bytes: get(ATTRIBUTE_LOCAL_SIZE_BYTES)?,
            threadgroup_bytes: get(ATTRIBUTE_SHARED_SIZE_BYTES)?,
        })
    }

    fn allow_requests(&self, function: Handle, bytes: u32) -> Result<()> {
        Ok(self.api()?.cuFuncSetAttribute(function.0, ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, bytes.cast_signed())?)
    }

    fn launch(&self, function: Handle, grid: Grid, arguments: &mut [u8]) -> Result<()> {
        let mut size = arguments.len();
        let mut extra: [Pointer; 5] = [
            without_provenance_mut(PARAM_BUFFER_POINTER),
            arguments.as_mut_ptr().cast(),
            without_provenance_mut(PARAM_BUFFER_SIZE),
            (&raw mut size).cast(),
            without_provenance_mut(PARAM_END),
        ];
        let Grid { blocks: [gx, gy, gz], threads: [bx, by, bz], requested_bytes: bytes, stream } = grid;
        self.api()?
            .cuLaunchKernel(function.0, gx, gy, gz, bx, by, bz, bytes, stream.0, null_mut(), extra.as_mut_ptr())
            .map_err(|failure| self.lack_of_thread_memory(function).unwrap_or(failure.into()))
    }

    fn synchronize(&self) -> Result<()> {
        Ok(self.api()?.cuStreamSynchronize(null_mut())?)
    }

    fn synchronize_all(&self) -> Result<()> {
        Ok(self.api()?.cuCtxSynchronize()?)
    }

    fn upload_aside(&self, to: u64, from: &[u8]) -> Result<()> {
        let api = self.api()?;
        api.cuMemcpyHtoDAsync_v2(to, from.as_ptr().cast(), from.len(), self.aside.0)?;
        Ok(api.cuStreamSynchronize(self.aside.0)?)
    }

    fn download_aside(&self, to: &mut [u8], from: u64) -> Result<()> {
        let api = self.api()?;
        api.cuMemcpyDtoHAsync_v2(to.as_mut_ptr().cast(), from, to.len(), self.aside.0)?;
        Ok(api.cuStreamSynchronize(self.aside.0)?)
    }

    fn create_event(&self) -> Result<Handle> {
        let mut event = null_mut();
        self.api()?.cuEventCreate(&mut event, 0)?;
        Ok(Handle(event))
    }

    fn record_event(&self, event: Handle) -> Result<()> {
        Ok(self.api()?.cuEventRecord(event.0, null_mut())?)
    }

    fn milliseconds_between(&self, start: Handle, end: Handle) -> Result<f32> {
        let mut milliseconds = 0.0;
        self.api()?.cuEventElapsedTime(&mut milliseconds, start.0, end.0)?;
        Ok(milliseconds)
    }
}
