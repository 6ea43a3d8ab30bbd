//! Rust kernels, each on the interpreter, the CPU and a GPU if there is one. `HAT_REQUIRE_GPU=1` insists on the GPU.

mod cache;
mod choices;
#[path = "../../../examples/cascade/classifier.rs"]
mod classifier;
mod closures;
mod debugging;
mod halves;
mod host;
mod iterators;
mod language;
#[path = "../../../examples/matmul/kernels.rs"]
mod matmul;
mod namesakes;
mod numbers;
mod schemas;
mod slices;
mod subgroups;
mod tables;
mod traits;
mod views;

use hat::prelude::*;
use std::io::Write;
use std::sync::LazyLock;

static HAS_GPU: LazyLock<bool> = LazyLock::new(|| {
    let Err(reason) = Accelerator::named("cuda") else { return true };
    assert!(std::env::var_os("HAT_REQUIRE_GPU").is_none(), "{reason}");
    // Unlike `eprintln!`, this is not captured.
    writeln!(std::io::stderr(), "\nSKIPPED on the GPU: {reason}").expect("stderr is open");
    false
});

fn on_each_target(test: impl Fn(&Accelerator) -> hat::Result<()>) {
    for target in ["interp", "cpu"].into_iter().chain(HAS_GPU.then_some("cuda")) {
        println!("on {target}");
        Accelerator::named(target).and_then(|accelerator| test(&accelerator)).unwrap_or_else(|error| panic!("{error}"));
    }
}

/// The message of a launch that must fault.
fn fault(outcome: hat::Result<()>) -> String {
    match outcome {
        Err(error @ hat::Error::Fault(_)) => error.to_string(),
        other => panic!("expected a fault, found {other:?}"),
    }
}

/// Eight numbers for each seed, with repeats among them.
fn octets(count: usize) -> impl Iterator<Item = [i32; 8]> {
    (0..count).map(|seed| std::array::from_fn(|i| (noise(seed * 8 + i) % 13) as i32 - 4))
}

/// A well-mixed function of a number.
fn noise(seed: usize) -> u64 {
    let mixed = (seed as u64 + 1).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    (mixed ^ mixed >> 29).wrapping_mul(0xBF58_476D_1CE4_E5B9).rotate_left(23)
}

/// Between `low` and `high`.
fn uniform(seed: usize, low: f32, high: f32) -> f32 {
    low + (high - low) * (noise(seed) % 65536) as f32 / 65536.0
}

/// Declares a test that a marked function gives the same in a kernel as on the host, for all the inputs.
macro_rules! same_as_host {
    ($test:ident, $inputs:expr, |$input:ident: $from:ty| -> $to:ty $body:block) => {
        #[test]
        fn $test() {
            #[device]
            fn function($input: $from) -> $to $body

            #[kernel]
            fn apply(inputs: &[$from], outputs: &mut [$to]) {
                outputs[gix()] = function(inputs[gix()]);
            }

            let inputs: Vec<$from> = $inputs.into_iter().collect();
            crate::on_each_target(|accelerator| {
                let mut outputs = Buffer::zeroed(inputs.len())?;
                accelerator.run(inputs.len(), apply(&Buffer::from_slice(&inputs)?, &mut outputs))?;
                for (&input, output) in inputs.iter().zip(outputs.read()?) {
                    // As text, NaNs are equal and the two zeros are not.
                    assert_eq!(format!("{output:?}"), format!("{:?}", function(input)), "for {input:?}");
                }
                Ok(())
            });
        }
    };
}
use same_as_host;
