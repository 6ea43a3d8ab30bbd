//! Times kernels that use the languages' abstractions beside the same kernels as plain loops, and checks that each
//! pair gives the same bits. Given a folder, it saves the IR of the Rust kernels there instead.

mod kernels;

use hat::prelude::*;
use hat::{Kernel, Options, Source};
use std::time::{Duration, Instant};

/// How long the launches of one pair take turns.
const BUDGET: Duration = Duration::from_secs(1);

/// The length of all buffers.
const ELEMENTS: usize = 1 << 20;

/// The work-items along x and y, and the argument `n`.
fn launch_of(name: &str) -> ([usize; 2], u32) {
    match name {
        "product" | "row_product" => ([512, 512], 512),
        "row_sums" | "normalize" => ([2048, 1], 512),
        "neighbours" => ([ELEMENTS, 1], 64),
        _ => ([1 << 16, 1], 64),
    }
}

/// The shortest time of each kernel, in seconds.
fn race(accelerator: &Accelerator, name: &str, pair: [Kernel; 2]) -> hat::Result<[f64; 2]> {
    let (size, n) = launch_of(name);
    let input = |seed: usize| Buffer::from_fn(ELEMENTS, |i| ((i + seed) * 2_654_435_761 % 1009) as f32 / 1500.0);
    let (a, b, mut out) = (input(1)?, input(2)?, Buffer::<f32>::zeroed(ELEMENTS)?);
    let launch = |kernel: &Kernel, out: &mut Buffer<f32>| -> hat::Result<f64> {
        let start = Instant::now();
        accelerator
            .compute(|queue| queue.dispatch(kernel, size, &mut [(&a).into(), (&b).into(), out.into(), n.into()]))?;
        Ok(start.elapsed().as_secs_f64())
    };
    let mut results = Vec::new();
    for kernel in &pair {
        out.write()?.fill(0.0);
        launch(kernel, &mut out)?;
        results.push(Vec::from_iter(out.read()?.iter().map(|value| value.to_bits())));
    }
    assert!(results[0] == results[1], "the two forms of `{name}` differ");
    let (start, mut best) = (Instant::now(), [f64::INFINITY; 2]);
    while start.elapsed() < BUDGET {
        for (kernel, best) in pair.iter().zip(&mut best) {
            *best = best.min(launch(kernel, &mut out)?);
        }
    }
    Ok(best)
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    use kernels::*;
    let rust = [
        ("product", [product_plain::ir()?, product::ir()?]),
        ("row_product", [row_product_plain::ir()?, row_product::ir()?]),
        ("normalize", [normalize_plain::ir()?, normalize::ir()?]),
        ("filtered", [filtered_plain::ir()?, filtered::ir()?]),
        ("neighbours", [neighbours_plain::ir()?, neighbours::ir()?]),
    ];
    if let Some(folder) = std::env::args_os().nth(1).map(std::path::PathBuf::from) {
        for (name, [plain, other]) in rust {
            std::fs::write(folder.join(format!("{name}_plain.mlir")), plain)?;
            std::fs::write(folder.join(format!("{name}.mlir")), other)?;
        }
        return Ok(());
    }
    let wsl = Source::wsl("kernels.wsl", include_str!("kernels.wsl"));
    let wsl = ["horner", "product", "row_product", "row_sums", "rotate"]
        .map(|name| ("WSL", name, [wsl.clone(), wsl.clone()]));
    let rust = rust.map(|(name, pair)| ("Rust", name, pair.map(|ir| Source::mlir(name, ir))));
    let accelerator = Accelerator::new()?;
    println!("{:<18} {:>10} {:>10} {:>6}", "kernel", "plain, ms", "other, ms", "ratio");
    for (language, name, [plain, other]) in wsl.into_iter().chain(rust) {
        let plain = accelerator.load(&plain, &Options::entry(&format!("{name}_plain")))?;
        let [plain, other] = race(&accelerator, name, [plain, accelerator.load(&other, &Options::entry(name))?])?;
        println!("{language:<5}{name:<13} {:>10.3} {:>10.3} {:>6.2}", plain * 1e3, other * 1e3, other / plain);
    }
    Ok(())
}
