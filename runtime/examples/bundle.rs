//! Runs a compiled kernel without the compiler.
//!
//! ```sh
//! hat compile examples/squares.mlir --emit bundle --target cpu,cuda -o squares.hat
//! cargo run --release -p hat-runtime --example bundle squares.hat
//! ```

use hat_runtime::{Buffer, Bundle, Result};
use std::path::Path;
use std::process::ExitCode;

fn squares(path: &Path) -> Result<()> {
    let bundle = Bundle::open(path)?;
    let kernel = bundle.kernel("squares", &bundle.first_usable_device()?)?;
    let mut values = Buffer::from_fn(8, |i| i as i32)?;
    kernel.launch(values.len(), &mut [(&mut values).into()])?;
    println!("{:?} on {}", values.read()?, kernel.device().platform());
    Ok(())
}

fn main() -> ExitCode {
    let path = std::env::args_os().nth(1).unwrap_or("squares.hat".into());
    squares(path.as_ref())
        .inspect_err(|error| eprintln!("error: {error}"))
        .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
