//! Measures a repeated dispatch of a tiny kernel, on CUDA beside a bare launch through the driver.
//!
//! ```sh
//! cargo run --release -p hat-runtime --example dispatch_cost
//! ```

use cudarc::driver::sys as cuda;
use hat_runtime::abi::Frame;
use hat_runtime::{Buffer, Bundle, Device, Geometry, Platform, Program, Queue, Variant};
use std::error::Error;
use std::ffi::{CString, c_void};
use std::ptr::{null_mut, without_provenance_mut};
use std::time::Instant;

const ITEMS: usize = 32;
const QUEUED: usize = 1_000_000;
const AWAITED: usize = 50_000;

type Outcome = Result<(), Box<dyn Error>>;

fn resident_kib() -> String {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    status.lines().find_map(|line| line.strip_prefix("VmRSS:")).unwrap_or_default().trim().to_owned()
}

/// `work(n)` makes `n` dispatches.
fn report(what: &str, count: usize, mut work: impl FnMut(usize) -> Outcome) -> Outcome {
    work(count / 10)?;
    let (before, start) = (resident_kib(), Instant::now());
    work(count)?;
    let microseconds = start.elapsed().as_secs_f64() * 1e6 / count as f64;
    println!("{what:24} {microseconds:7.3} us; resident memory {before}, after {count} dispatches {}", resident_kib());
    Ok(())
}

fn through_hat(bundle: &Bundle, device: &Device) -> Outcome {
    let kernel = bundle.kernel("squares", device)?;
    let mut values = Buffer::<i32>::zeroed(ITEMS)?;
    report(&format!("{}, queued", device.platform()), QUEUED, |count| {
        let mut queue = Queue::new(device);
        (0..count).try_for_each(|_| queue.dispatch(&kernel, ITEMS, &mut [(&mut values).into()]))?;
        Ok(queue.finish()?)
    })?;
    report(&format!("{}, each awaited", device.platform()), AWAITED, |count| {
        Ok((0..count).try_for_each(|_| kernel.launch(ITEMS, &mut [(&mut values).into()]))?)
    })
}

/// Needs the context that `through_hat` has left current.
fn through_driver(program: &Program) -> Outcome {
    let Geometry { global, local, groups } = Geometry::new(&program.contract, &ITEMS.into())?;
    let (text, name) = (CString::new(program.code.clone())?, CString::new(program.symbol.clone())?);
    let (mut module, mut function, mut memory) = (null_mut(), null_mut(), 0);
    // SAFETY: the driver stores one handle or address in each call.
    unsafe {
        cuda::cuModuleLoadData(&mut module, text.as_ptr().cast()).result()?;
        cuda::cuModuleGetFunction(&mut function, module, name.as_ptr()).result()?;
        cuda::cuMemAlloc_v2(&mut memory, 4096).result()?;
        cuda::cuMemsetD8_v2(memory, 0, 4096).result()?;
    }
    #[repr(C)]
    struct Block(Frame, u64, usize);
    let frame = Frame { fault: memory, global_size: global, local_size: local, num_groups: groups, ..Frame::default() };
    let (mut block, mut size) = (Block(frame, memory + 2048, ITEMS), size_of::<Block>());
    let key = without_provenance_mut::<c_void>;
    let mut extra = [key(1), (&raw mut block).cast(), key(2), (&raw mut size).cast(), key(0)];
    let (threads, extra) = ((local[0] as u32).div_ceil(program.contract.width[0]), extra.as_mut_ptr());
    // SAFETY: the block is the kernel's, and one group covers the launch.
    let launch = || unsafe { cuda::cuLaunchKernel(function, 1, 1, 1, threads, 1, 1, 0, null_mut(), null_mut(), extra) };
    // SAFETY: the context is current.
    let wait = || unsafe { cuda::cuStreamSynchronize(null_mut()) }.result();
    report("driver, queued", QUEUED, |count| {
        Ok((0..count).try_for_each(|_| launch().result()).and_then(|()| wait())?)
    })?;
    report("driver, each awaited", AWAITED, |count| {
        Ok((0..count).try_for_each(|_| launch().result().and_then(|()| wait()))?)
    })
}

fn main() -> Outcome {
    let bundle = Bundle::from_bytes(include_bytes!("../tests/fixtures/version-1.hat"))?;
    through_hat(&bundle, &Device::cpu(None))?;
    if let Ok(device) = Device::open(Platform::Cuda) {
        through_hat(&bundle, &device)?;
        let is_it = |program: &&Program| {
            let contract = &program.contract;
            (program.platform, contract.name.as_str(), contract.variant) == (Platform::Cuda, "squares", Variant::Fast)
        };
        through_driver(bundle.programs().iter().find(is_it).ok_or("the bundle has no PTX")?)?;
    }
    Ok(())
}
