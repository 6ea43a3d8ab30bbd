//! Squares 32 numbers on the first usable device.

use hat::prelude::*;

#[device]
fn square(value: i32) -> i32 {
    value * value
}

#[kernel]
fn squares(values: &mut [i32]) {
    values[gix()] = square(values[gix()]);
}

fn main() -> hat::Result<()> {
    let accelerator = Accelerator::new()?;
    let mut values = Buffer::from_fn(32, |i| i as i32)?;
    accelerator.run(values.len(), squares(&mut values))?;
    println!("{:?}", values.read()?);
    Ok(())
}
