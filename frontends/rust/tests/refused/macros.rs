extern crate hat_rust as hat;
use hat::prelude::*;

macro_rules! matches {
    ($value:expr, $pattern:pat) => {
        $value > 0
    };
}

macro_rules! debug_panic {
    () => {};
}

mod quiet {
    pub(crate) use super::nothing as unreachable;
}
use debug_panic as nothing;

#[kernel]
fn shadowed(a: &mut [u32]) {
    a[0] = matches!(a[1], 0) as u32;
}

#[kernel]
fn spelled_alike(a: &mut [u32]) {
    debug_panic!();
    quiet::unreachable!();
    a[0] = 1;
}

fn main() {}
