//! `println!`, and the messages of assertions.

use crate::on_each_target;
use hat::prelude::*;
use std::process::Command;

const OFFSET: i32 = -3;

#[device]
fn describe(i: usize, x: f32) {
    let (small, wide) = ((i as i32 + OFFSET) as i8, x as f64 / 3.0);
    print!("item {i:2}|{:<4}|{small:+}|{small:x}|{small:#06x}|{0:#b}|{{}} 100% ", i * 5);
    println!("{x} {x:?} {x:8.3}|{x:<+7.1}|{x:07.2} {wide} {odd:6}|{odd:>6}", odd = i % 2 == 1);
    if i == 1 {
        println!();
    }
}

#[kernel]
fn describe_all(values: &[f32]) {
    describe(gix(), values[gix()]);
}

/// The test runs itself, since what a kernel prints goes straight to standard output.
#[test]
fn a_kernel_prints_what_the_host_does() {
    const INNER: &str = "HAT_TEST_PRINTS_ON";
    let values: Vec<_> = (0..40).map(|i| [0.1, -2.0, 1e20, f32::NAN, -0.0][i % 5] * (i + 1) as f32).collect();
    if let Ok(target) = std::env::var(INNER) {
        println!("START");
        if target == "host" {
            values.iter().enumerate().for_each(|(i, &x)| describe(i, x));
        } else {
            let values = Buffer::from_slice(&values).unwrap();
            Accelerator::named(&target).unwrap().run(values.len(), describe_all(&values)).unwrap();
        }
        return println!("END");
    }
    let printed = |target: &str| {
        let mut command = Command::new(std::env::current_exe().unwrap());
        let output = command.args(["a_kernel_prints_what_the_host_does", "--nocapture"]).env(INNER, target).output();
        let text = String::from_utf8(output.unwrap().stdout).unwrap();
        text[text.find("START").unwrap()..text.find("END").unwrap()].to_owned()
    };
    let expected = printed("host");
    assert_eq!(expected.lines().count(), 42);
    on_each_target(|accelerator| {
        assert_eq!(printed(&accelerator.target()), expected);
        Ok(())
    });
}

#[kernel]
fn insist(value: u32) {
    assert!(value != 1, "one is \"odd\"");
    assert!(value != 2);
    assert_ne!(value + 1, 4);
    if value == 4 {
        unreachable!("{value} is too much");
    }
    if value == 5 {
        panic!();
    }
}

#[test]
fn assertions_keep_their_messages() {
    let messages =
        ["one is \"odd\"", "assertion failed: value != 2", "assertion failed: value + 1 != 4", "{value} is too much"];
    on_each_target(|accelerator| {
        for (value, message) in (1..).zip(messages.map(Some).into_iter().chain([None])) {
            let Err(hat::Error::Fault(fault)) = accelerator.run(1, insist(value)) else { panic!("{value} passes") };
            assert_eq!(fault.assertion.as_deref(), message);
        }
        accelerator.run(1, insist(6))
    });
}
