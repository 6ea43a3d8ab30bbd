//! The cache on disk, and tuning.

use crate::on_each_target;
use hat::ir::{Op, Pass};
use hat::prelude::*;
use hat::{Error, Options, Search, Trial};
use std::process::Command;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

#[kernel]
fn accumulate(sums: &mut [u32], terms: &[u32], factor: u32) {
    sums[gix()] += terms[gix()] * factor;
}

static ANNOUNCE: Pass = Pass { name: "announce", summary: "Says that it runs", options: &[], run: announce };

fn announce<'c>(_: Op<'c>, _: &hat::ir::Options) -> hat::ir::Result<'c> {
    println!("compiling");
    Ok(())
}

#[test]
fn a_rust_kernel_runs_with_a_pass_of_the_user() -> hat::Result<()> {
    ANNOUNCE.register().expect("the name is free");
    let accelerator = Accelerator::named("cpu")?.with_options(Options::default().with_passes("announce"));
    let mut sums = Buffer::from_slice(&[1, 2])?;
    accelerator.run(2, accumulate(&mut sums, &Buffer::from_slice(&[3, 4])?, 10))?;
    assert_eq!(sums.read()?, [31, 42]);
    Ok(())
}

#[test]
fn a_second_process_does_not_compile() {
    let folder = tempfile::tempdir().unwrap();
    let compiles = |switch: &str| {
        let mut test = Command::new(std::env::current_exe().unwrap());
        test.args(["a_rust_kernel_runs_with_a_pass_of_the_user", "--nocapture"]);
        let output = test.env("HAT_CACHE_DIR", folder.path()).env("HAT_CACHE", switch).output().unwrap();
        let text = String::from_utf8_lossy(&output.stdout);
        assert!(text.contains("1 passed"), "{output:?}");
        text.contains("compiling")
    };
    assert_eq!(["on", "on", "off"].map(compiles), [true, false, true]);
}

#[test]
fn tuning_leaves_the_buffers_and_later_launches_get_the_winner() {
    on_each_target(|accelerator| {
        let (mut sums, terms) = (Buffer::from_slice(&[1, 2, 3])?, Buffer::from_slice(&[4, 5, 6])?);
        let seen = AtomicUsize::new(0);
        let count = |_: &Trial| _ = seen.fetch_add(1, Relaxed);
        // With so few work-items the search soon has no neighbours left.
        let search = Search::within(Duration::from_secs(3600)).watched_by(&count);
        let outcome = accelerator.tune(3, accumulate(&mut sums, &terms, 10), search);
        if accelerator.target() == "interp" {
            assert!(matches!(outcome, Err(Error::Device(_))));
            return Ok(());
        }
        let tuning = outcome?;
        assert!(tuning.trials.len() > 1 && tuning.trials.len() == seen.load(Relaxed) && tuning.speedup() >= 1.0);

        let faulty = accelerator.tune(4, accumulate(&mut sums, &terms, 10), search);
        assert!(matches!(faulty, Err(Error::Fault(_))));
        assert_eq!(sums.read()?, [1, 2, 3]);

        let call = accumulate(&mut sums, &terms, 10);
        let is_new = tuning.winner.schedule != tuning.default.schedule;
        assert_eq!(accelerator.kernel(&call)?.is_tuned_for(3, &call.args), is_new);
        accelerator.run(3, call)?;
        assert_eq!(sums.read()?, [41, 52, 63]);
        Ok(())
    });
}
