//! Measures a repeated dispatch of a tiny Rust kernel, on CUDA beside a bare launch through the driver, and checks that
//! a million dispatches leave the heap as they found it.

use cudarc::driver::sys as cuda;
use hat::prelude::*;
use std::ptr::null_mut;
use std::time::Instant;

const ITEMS: usize = 32;
const QUEUED: usize = 1_000_000;
const AWAITED: usize = 50_000;

type Outcome = Result<(), Box<dyn std::error::Error>>;

#[kernel]
fn add(values: &mut [u32], amount: u32) {
    values[gix()] += amount;
}

fn resident_kib() -> i64 {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let size = status.lines().find_map(|line| line.strip_prefix("VmRSS:")?.split_whitespace().next());
    size.and_then(|size| size.parse().ok()).unwrap_or(0)
}

/// `work(n)` makes `n` dispatches. The smallest leak, one heap block each, would take 32 bytes per dispatch.
fn report(what: &str, count: usize, mut work: impl FnMut(usize) -> Outcome) -> Outcome {
    work(count / 10)?;
    let (before, start) = (resident_kib(), Instant::now());
    work(count)?;
    let (microseconds, growth) = (start.elapsed().as_secs_f64() * 1e6 / count as f64, resident_kib() - before);
    println!("{what:22} {microseconds:7.3} us each; {count} dispatches grew resident memory by {growth} KiB");
    if growth * 1024 > 8 * count as i64 { Err("dispatches leak memory".into()) } else { Ok(()) }
}

fn through_hat(accelerator: &Accelerator) -> Outcome {
    let mut values = Buffer::zeroed(ITEMS)?;
    report(&format!("{}, queued", accelerator.target()), QUEUED, |count| {
        Ok(accelerator.compute(|queue| (0..count).try_for_each(|_| queue.run(ITEMS, add(&mut values, 1))))?)
    })?;
    report(&format!("{}, each awaited", accelerator.target()), AWAITED, |count| {
        Ok((0..count).try_for_each(|_| accelerator.run(ITEMS, add(&mut values, 1)))?)
    })?;
    assert_eq!(values.read()?, [((QUEUED + AWAITED) * 11 / 10) as u32; ITEMS]);
    Ok(())
}

/// Launches an empty kernel, in the context that `through_hat` has left current.
fn through_driver() -> Outcome {
    let text = c".version 6.0\n.target sm_50\n.address_size 64\n.visible .entry empty() { ret; }";
    let (mut module, mut function) = (null_mut(), null_mut());
    // SAFETY: the driver stores one handle in each call.
    unsafe {
        cuda::cuModuleLoadData(&mut module, text.as_ptr().cast()).result()?;
        cuda::cuModuleGetFunction(&mut function, module, c"empty".as_ptr()).result()?;
    }
    // SAFETY: the kernel has no parameters.
    let launch = || unsafe { cuda::cuLaunchKernel(function, 1, 1, 1, 32, 1, 1, 0, null_mut(), null_mut(), null_mut()) };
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
    through_hat(&Accelerator::named("cpu")?)?;
    match Accelerator::named("cuda") {
        Ok(gpu) => through_hat(&gpu).and_then(|()| through_driver())?,
        Err(reason) => println!("skipped cuda: {reason}"),
    }
    Ok(())
}
