//! Times a ladder of matrix multiplications. The first argument is the size, a multiple of 64; `ir` prints their IR.

mod kernels;

use hat::prelude::*;
use kernels::*;
use std::time::Instant;

type Matrix = Buffer<f32>;
type Rung = for<'a> fn(&'a Matrix, &'a Matrix, &'a mut Matrix, usize) -> hat::Call<'a>;

/// Each rung's name, the elements along each axis that one work-item computes, and its kernel.
const LADDER: [(&str, usize, Rung); 4] = [
    ("naive", 1, naive),
    ("tiled", 1, tiled::<16>),
    ("register-tiled", 4, register_tiled::<64, 16, 4>),
    ("float4", 4, float4),
];

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let argument = std::env::args().nth(1).unwrap_or_else(|| "1024".into());
    if argument == "ir" {
        let modules = [naive::ir()?, tiled::<16>::ir()?, register_tiled::<64, 16, 4>::ir()?, float4::ir()?];
        print!("{}", modules.join("// -----\n"));
        return Ok(());
    }
    let n = argument.parse().ok().filter(|n: &usize| n.is_multiple_of(64) && (64..1 << 20).contains(n));
    let n = n.ok_or("the size must be a multiple of 64")?;
    let accelerator = Accelerator::new()?;
    let a = Buffer::from_fn(n * n, |i| (i % 17) as f32 / 7.0 - 1.0)?;
    let b = Buffer::from_fn(n * n, |i| (i % 23) as f32 / 9.0 - 1.0)?;
    let (left, right) = (a.read()?, b.read()?);
    let expected = |i: usize| (0..n).fold(0.0, |sum, k| sum + left[i / n * n + k] * right[k * n + i % n]);
    println!("{n} by {n} on {}", accelerator.device());
    for (name, side, kernel) in LADDER {
        let mut c = Buffer::zeroed(n * n)?;
        let mut time = || -> hat::Result<f64> {
            let start = Instant::now();
            accelerator.run([n / side, n / side], kernel(&a, &b, &mut c, n))?;
            Ok(start.elapsed().as_secs_f64())
        };
        let best = (0..4).try_fold(f64::INFINITY, |best, _| time().map(|seconds| best.min(seconds)))?;
        let product = c.read()?;
        if let Some(i) = (0..n * n).step_by(n + 3).find(|&i| product[i] != expected(i)) {
            return Err(format!("{name} gives {} for element {i}, not {}", product[i], expected(i)).into());
        }
        println!("{name:15} {:9.3} ms {:9.1} GFLOP/s", best * 1e3, 2.0 * (n as f64).powi(3) / best / 1e9);
    }
    Ok(())
}
