//! AMD's HIP runtime, loaded at run time. Signatures and constants are those of `hip_runtime_api.h`.

use super::api::{Failure, NON_BLOCKING, OUT_OF_MEMORY, Pointer, RELAXED_CAPTURE, api, status_text};
use super::{Driver, Gpu, GpuInfo, Grid, Handle, c_text};
use crate::{Error, Platform, Program, Resources, Result};
use libloading::Library;
use std::ffi::{CStr, c_char, c_int, c_uint, c_void};
use std::ops::Deref;
use std::ptr::{null, null_mut, without_provenance_mut};
use std::sync::LazyLock;

const LIBRARIES: [&str; 5] =
    ["libamdhip64.so", "libamdhip64.so.7", "libamdhip64.so.6", "libamdhip64.so.5", "/opt/rocm/lib/libamdhip64.so"];

const HOST_TO_DEVICE: c_int = 1;
const DEVICE_TO_HOST: c_int = 2;
const DEVICE_TO_DEVICE: c_int = 3;
const ATTRIBUTE_SHARED_SIZE_BYTES: c_int = 1;
const ATTRIBUTE_LOCAL_SIZE_BYTES: c_int = 3;
const ATTRIBUTE_NUM_REGS: c_int = 4;
const PARAM_BUFFER_POINTER: usize = 1;
const PARAM_BUFFER_SIZE: usize = 2;
const PARAM_END: usize = 3;

api! {
    "HIP" in LIBRARIES;
    fn hipInit(flags: c_uint);
    fn hipGetDeviceCount(count: *mut c_int);
    fn hipGetDeviceProperties(properties: Pointer, device: c_int);
    fn hipGetDevicePropertiesR0600(properties: Pointer, device: c_int);
    fn hipGetDevice(device: *mut c_int);
    fn hipSetDevice(device: c_int);
    fn hipThreadExchangeStreamCaptureMode(mode: *mut c_int);
    fn hipStreamCreateWithFlags(stream: *mut Pointer, flags: c_uint);
    fn hipStreamSynchronize(stream: Pointer);
    fn hipMemcpyAsync(to: Pointer, from: *const c_void, size: usize, kind: c_int, stream: Pointer);
    fn hipDeviceSynchronize();
    fn hipMalloc(address: *mut Pointer, size: usize);
    fn hipFree(address: Pointer);
    fn hipMemset(address: Pointer, byte: c_int, size: usize);
    fn hipMemcpy(to: Pointer, from: *const c_void, size: usize, kind: c_int);
    fn hipModuleLoadData(module: *mut Pointer, image: *const c_void);
    fn hipModuleUnload(module: Pointer);
    fn hipModuleGetFunction(function: *mut Pointer, module: Pointer, name: *const c_char);
    fn hipFuncGetAttribute(value: *mut c_int, attribute: c_int, function: Pointer);
    fn hipModuleLaunchKernel(function: Pointer, gx: c_uint, gy: c_uint, gz: c_uint, bx: c_uint, by: c_uint, bz: c_uint,
        shared_bytes: c_uint, stream: Pointer, params: *mut Pointer, extra: *mut Pointer);
    fn hipEventCreate(event: *mut Pointer);
    fn hipEventRecord(event: Pointer, stream: Pointer);
    fn hipEventElapsedTime(milliseconds: *mut f32, start: Pointer, end: Pointer);
}

impl Api {
    fn describe(&self, status: c_int) -> String {
        // SAFETY: the signature is the header's, and the result is a static string.
        unsafe {
            let function = self.library.get::<unsafe extern "C" fn(c_int) -> *const c_char>("hipGetErrorString");
            status_text(function.map_or(null(), |function| function(status)))
        }
    }
}

struct Hip {
    info: GpuInfo,
    api: &'static Api,
    /// For copies that wait for no launch.
    aside: Handle,
}

/// The runtime, while this thread has our device.
struct Entered {
    api: &'static Api,
    other_device: Option<c_int>,
    capture_mode: c_int,
}

impl Entered {
    fn new(api: &'static Api, number: u32) -> Result<Self> {
        let (mut current, mut capture_mode) = (0, RELAXED_CAPTURE);
        api.hipGetDevice(&mut current)?;
        let other_device = Some(current).filter(|&current| current != number.cast_signed());
        if other_device.is_some() {
            api.hipSetDevice(number.cast_signed())?;
        }
        // Only a graph that is being recorded would miss it.
        let _ = api.hipThreadExchangeStreamCaptureMode(&mut capture_mode);
        Ok(Self { api, other_device, capture_mode })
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
        let _ = self.api.hipThreadExchangeStreamCaptureMode(&mut self.capture_mode);
        self.other_device.into_iter().for_each(|device| _ = self.api.hipSetDevice(device));
    }
}

pub(crate) fn open(number: u32) -> Result<Gpu, String> {
    let api = API.as_ref().ok_or("libamdhip64.so was not found; install ROCm, or add it to LD_LIBRARY_PATH")?;
    let hip = Hip::new(api, number).map_err(|error| format!("{error}; check `rocminfo` and HIP_VISIBLE_DEVICES"))?;
    Ok(Box::leak(Box::new(hip)))
}

pub(crate) fn is_attached() -> bool {
    let mut count = 0;
    API.as_ref().is_some_and(|api| api.hipGetDeviceCount(&mut count).is_ok()) && count > 0
}

impl Hip {
    fn new(api: &'static Api, number: u32) -> Result<Self> {
        let (info, mut aside) = (describe(api, number)?, null_mut());
        Entered::new(api, number)?.hipStreamCreateWithFlags(&mut aside, NON_BLOCKING)?;
        Ok(Self { info, api, aside: Handle(aside) })
    }

    fn api(&self) -> Result<Entered> {
        Entered::new(self.api, self.info.number)
    }

    fn copy_aside(&self, to: Pointer, from: *const c_void, size: usize, kind: c_int) -> Result<()> {
        let api = self.api()?;
        api.hipMemcpyAsync(to, from, size, kind, self.aside.0)?;
        Ok(api.hipStreamSynchronize(self.aside.0)?)
    }
}

fn describe(api: &Api, number: u32) -> Result<GpuInfo> {
    let mut count = 0;
    api.hipInit(0)?;
    api.hipGetDeviceCount(&mut count)?;
    if count < 1 {
        return Err(Error::Device("there is no AMD GPU".to_owned()));
    }
    if number >= count.cast_unsigned() {
        return Err(Error::Device(format!("there is no device {number}: the last is {}", count - 1)));
    }
    // `hipDeviceProp_t` differs between releases. In all, it starts with `char name[256]`, and `gcnArchName` is the
    // only other text that starts with "gfx".
    let mut properties = [0u64; 1024];
    let (room, device) = (properties.as_mut_ptr().cast(), number.cast_signed());
    api.hipGetDevicePropertiesR0600(room, device).or_else(|_| api.hipGetDeviceProperties(room, device))?;
    let bytes: Vec<u8> = properties.iter().flat_map(|word| word.to_ne_bytes()).collect();
    let (name, rest) = bytes.split_at(256);
    let start = rest.windows(3).rposition(|window| window == b"gfx");
    let arch = c_text(&rest[start.ok_or_else(|| Error::Device("the GPU names no architecture".to_owned()))?..]);
    Ok(GpuInfo::new(Platform::Hip, number, c_text(name), arch.split(':').next().unwrap_or_default().to_owned()))
}

impl Driver for Hip {
    fn info(&self) -> &GpuInfo {
        &self.info
    }

    fn max_grid(&self, block: [u32; 3]) -> [u32; 3] {
        // The hardware counts threads per axis in 32 bits.
        [(u32::MAX / block[0]).min(i32::MAX as u32), 65_535, 65_535]
    }

    fn allocate(&self, size: usize) -> Result<u64> {
        let mut address = null_mut();
        match self.api()?.hipMalloc(&mut address, size) {
            Ok(()) => Ok(address as u64),
            Err(Failure(Some(OUT_OF_MEMORY), _)) => {
                Err(Error::OutOfMemory { bytes: size as u128, platform: Platform::Hip })
            }
            Err(failure) => Err(failure.into()),
        }
    }

    fn free(&self, address: u64) -> Result<()> {
        Ok(self.api()?.hipFree(address as Pointer)?)
    }

    fn clear(&self, address: u64, size: usize) -> Result<()> {
        Ok(self.api()?.hipMemset(address as Pointer, 0, size)?)
    }

    fn copy(&self, to: u64, from: u64, size: usize) -> Result<()> {
        Ok(self.api()?.hipMemcpy(to as Pointer, from as Pointer, size, DEVICE_TO_DEVICE)?)
    }

    fn upload(&self, to: u64, from: &[u8]) -> Result<()> {
        Ok(self.api()?.hipMemcpy(to as Pointer, from.as_ptr().cast(), from.len(), HOST_TO_DEVICE)?)
    }

    fn download(&self, to: &mut [u8], from: u64) -> Result<()> {
        Ok(self.api()?.hipMemcpy(to.as_mut_ptr().cast(), from as Pointer, to.len(), DEVICE_TO_HOST)?)
    }

    fn load_module(&self, program: &Program) -> Result<Handle> {
        let mut module = null_mut();
        self.api()?.hipModuleLoadData(&mut module, program.code.as_ptr().cast())?;
        Ok(Handle(module))
    }

    fn unload_module(&self, module: Handle) -> Result<()> {
        Ok(self.api()?.hipModuleUnload(module.0)?)
    }

    fn function(&self, module: Handle, name: &CStr) -> Result<Handle> {
        let mut function = null_mut();
        self.api()?.hipModuleGetFunction(&mut function, module.0, name.as_ptr())?;
        Ok(Handle(function))
    }

    fn resources(&self, function: Handle) -> Result<Resources> {
        let get = |attribute| -> Result<u32> {
            let mut value = 0;
            self.api()?.hipFuncGetAttribute(&mut value, attribute, function.0)?;
            Ok(value as u32)
        };
        Ok(Resources {
            registers: get(ATTRIBUTE_NUM_REGS)?,
            spill_bytes: get(ATTRIBUTE_LOCAL_SIZE_BYTES)?,
            threadgroup_bytes: get(ATTRIBUTE_SHARED_SIZE_BYTES)?,
        })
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
        let ([gx, gy, gz], [bx, by, bz], extra) = (grid.blocks, grid.threads, extra.as_mut_ptr());
        Ok(self.api()?.hipModuleLaunchKernel(
            function.0,
            gx,
            gy,
            gz,
            bx,
            by,
            bz,
            0,
            grid.stream.0,
            null_mut(),
            extra,
        )?)
    }

    fn synchronize(&self) -> Result<()> {
        Ok(self.api()?.hipStreamSynchronize(null_mut())?)
    }

    fn synchronize_all(&self) -> Result<()> {
        Ok(self.api()?.hipDeviceSynchronize()?)
    }

    fn upload_aside(&self, to: u64, from: &[u8]) -> Result<()> {
        self.copy_aside(to as Pointer, from.as_ptr().cast(), from.len(), HOST_TO_DEVICE)
    }

    fn download_aside(&self, to: &mut [u8], from: u64) -> Result<()> {
        self.copy_aside(to.as_mut_ptr().cast(), from as Pointer, to.len(), DEVICE_TO_HOST)
    }

    fn create_event(&self) -> Result<Handle> {
        let mut event = null_mut();
        self.api()?.hipEventCreate(&mut event)?;
        Ok(Handle(event))
    }

    fn record_event(&self, event: Handle) -> Result<()> {
        Ok(self.api()?.hipEventRecord(event.0, null_mut())?)
    }

    fn milliseconds_between(&self, start: Handle, end: Handle) -> Result<f32> {
        let mut milliseconds = 0.0;
        self.api()?.hipEventElapsedTime(&mut milliseconds, start.0, end.0)?;
        Ok(milliseconds)
    }
}
