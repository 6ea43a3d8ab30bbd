//! NVIDIA's driver API, loaded at run time.

use super::{Driver, Gpu, GpuInfo, Grid, Handle, c_text};
use crate::{Error, Platform, Program, Resources, Result};
use cudarc::driver::sys::{self, CUdevice_attribute, CUfunction_attribute, CUjit_option, CUresult};
use std::ffi::{CStr, c_void};
use std::ptr::{null, null_mut, without_provenance_mut};
use std::sync::LazyLock;

const OLDEST_GENERATION: i32 = 75;

struct Cuda {
    info: GpuInfo,
    context: Handle,
}

pub(crate) fn open() -> Result<Gpu> {
    static CUDA: LazyLock<Result<Cuda, String>> = LazyLock::new(Cuda::new);
    match &*CUDA {
        Ok(cuda) => Ok(cuda),
        Err(reason) => Err(Error::Unavailable { platform: Platform::Cuda, reason: reason.clone() }),
    }
}

/// Calls the driver. Every use passes pointers to live memory of the right size, and handles that the driver gave.
macro_rules! call {
    ($function:ident($($argument:expr),*)) => {
        // SAFETY: see above.
        check(stringify!($function), unsafe { sys::$function($($argument),*) })
    };
    ($cuda:ident, $($call:tt)*) => {
        $cuda.enter().and_then(|()| call!($($call)*))
    };
}

fn check(function: &str, status: CUresult) -> Result<()> {
    if status == CUresult::CUDA_SUCCESS {
        return Ok(());
    }
    let mut text = null();
    // SAFETY: the driver stores a static string or null.
    let text = unsafe {
        sys::cuGetErrorString(status, &mut text);
        if text.is_null() { c"unknown error" } else { CStr::from_ptr(text) }
    };
    Err(Error::Device(format!("{function} failed: {} (CUDA error {})", text.to_string_lossy(), status as u32)))
}

impl Cuda {
    fn new() -> Result<Self, String> {
        // SAFETY: this only loads the driver's library.
        if !unsafe { sys::is_culib_present() } {
            return Err("libcuda.so.1 was not found; install the NVIDIA driver (no CUDA toolkit is needed)".to_owned());
        }
        Self::first_device().map_err(|error| format!("{error}; check `nvidia-smi` and CUDA_VISIBLE_DEVICES"))
    }

    fn first_device() -> Result<Self> {
        let (mut device, mut major, mut minor, mut name, mut context) = (0, 0, 0, [0u8; 256], null_mut());
        call!(cuInit(0))?;
        call!(cuDeviceGet(&mut device, 0))?;
        call!(cuDeviceGetName(name.as_mut_ptr().cast(), name.len() as i32, device))?;
        call!(cuDeviceGetAttribute(
            &mut major,
            CUdevice_attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR,
            device
        ))?;
        call!(cuDeviceGetAttribute(
            &mut minor,
            CUdevice_attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR,
            device
        ))?;
        let (name, generation) = (c_text(&name), major * 10 + minor);
        if generation < OLDEST_GENERATION {
            return Err(Error::Device(format!("{name} is sm_{generation}, older than sm_{OLDEST_GENERATION}")));
        }
        call!(cuDevicePrimaryCtxRetain(&mut context, device))?;
        let info = GpuInfo { platform: Platform::Cuda, name, arch: format!("sm_{generation}") };
        Ok(Self { info, context: Handle(context.cast()) })
    }

    /// The current context is per thread, and other libraries may change it.
    fn enter(&self) -> Result<()> {
        call!(cuCtxSetCurrent(self.context.0.cast()))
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
        self.enter()?;
        // SAFETY: the driver stores one address.
        match unsafe { sys::cuMemAlloc_v2(&mut address, size) } {
            CUresult::CUDA_ERROR_OUT_OF_MEMORY => {
                Err(Error::OutOfMemory { bytes: size as u128, platform: Platform::Cuda })
            }
            status => check("cuMemAlloc", status).map(|()| address),
        }
    }

    fn free(&self, address: u64) -> Result<()> {
        self.synchronize()?;
        call!(cuMemFree_v2(address))
    }

    fn clear(&self, address: u64, size: usize) -> Result<()> {
        if size == 0 { Ok(()) } else { call!(self, cuMemsetD8_v2(address, 0, size)) }
    }

    fn copy(&self, to: u64, from: u64, size: usize) -> Result<()> {
        if size == 0 { Ok(()) } else { call!(self, cuMemcpyDtoD_v2(to, from, size)) }
    }

    fn upload(&self, to: u64, from: &[u8]) -> Result<()> {
        call!(self, cuMemcpyHtoD_v2(to, from.as_ptr().cast(), from.len()))
    }

    fn download(&self, to: &mut [u8], from: u64) -> Result<()> {
        call!(self, cuMemcpyDtoH_v2(to.as_mut_ptr().cast(), from, to.len()))
    }

    fn load_module(&self, program: &Program) -> Result<Handle> {
        let text = [&program.code[..], &[0]].concat();
        let (mut module, mut log) = (null_mut(), vec![0u8; 8192]);
        let mut options = [CUjit_option::CU_JIT_ERROR_LOG_BUFFER, CUjit_option::CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES];
        let mut values: [*mut c_void; 2] = [log.as_mut_ptr().cast(), without_provenance_mut(log.len())];
        call!(
            self,
            cuModuleLoadDataEx(&mut module, text.as_ptr().cast(), 2, options.as_mut_ptr(), values.as_mut_ptr())
        )
        .map_err(|error| Error::Device(format!("{error}\n{}", c_text(&log)).trim_end().to_owned()))?;
        Ok(Handle(module.cast()))
    }

    fn unload_module(&self, module: Handle) -> Result<()> {
        call!(self, cuModuleUnload(module.0.cast()))
    }

    fn function(&self, module: Handle, name: &CStr) -> Result<Handle> {
        let mut function = null_mut();
        call!(self, cuModuleGetFunction(&mut function, module.0.cast(), name.as_ptr()))?;
        Ok(Handle(function.cast()))
    }

    fn resources(&self, function: Handle) -> Result<Resources> {
        let get = |attribute| {
            let mut value = 0;
            call!(self, cuFuncGetAttribute(&mut value, attribute, function.0.cast())).map(|()| value as u32)
        };
        Ok(Resources {
            registers: get(CUfunction_attribute::CU_FUNC_ATTRIBUTE_NUM_REGS)?,
            spill_bytes: get(CUfunction_attribute::CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES)?,
            threadgroup_bytes: get(CUfunction_attribute::CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES)?,
        })
    }

    fn allow_requests(&self, function: Handle, bytes: u32) -> Result<()> {
        let limit = CUfunction_attribute::CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
        call!(self, cuFuncSetAttribute(function.0.cast(), limit, bytes.cast_signed()))
    }

    fn launch(&self, function: Handle, grid: Grid, arguments: &mut [u8]) -> Result<()> {
        let mut size = arguments.len();
        let mut extra: [*mut c_void; 5] = [
            without_provenance_mut(sys::CU_LAUNCH_PARAM_BUFFER_POINTER_AS_INT as usize),
            arguments.as_mut_ptr().cast(),
            without_provenance_mut(sys::CU_LAUNCH_PARAM_BUFFER_SIZE_AS_INT as usize),
            (&raw mut size).cast(),
            without_provenance_mut(sys::CU_LAUNCH_PARAM_END_AS_INT as usize),
        ];
        let Grid { blocks: [gx, gy, gz], threads: [bx, by, bz], requested_bytes: bytes } = grid;
        let (function, extra) = (function.0.cast(), extra.as_mut_ptr());
        call!(self, cuLaunchKernel(function, gx, gy, gz, bx, by, bz, bytes, null_mut(), null_mut(), extra))
    }

    fn synchronize(&self) -> Result<()> {
        call!(self, cuStreamSynchronize(null_mut()))
    }

    fn create_event(&self) -> Result<Handle> {
        let mut event = null_mut();
        call!(self, cuEventCreate(&mut event, 0))?;
        Ok(Handle(event.cast()))
    }

    fn record_event(&self, event: Handle) -> Result<()> {
        call!(self, cuEventRecord(event.0.cast(), null_mut()))
    }

    fn milliseconds_between(&self, start: Handle, end: Handle) -> Result<f32> {
        let mut milliseconds = 0.0;
        call!(self, cuEventElapsedTime(&mut milliseconds, start.0.cast(), end.0.cast())).map(|()| milliseconds)
    }
}
