//! A stand-in for `libamdhip64.so` that interprets code objects. `README.md` says what it models.
//!
//! `object` has `llvm-objdump` disassemble a code object, `syntax` reads each line, and `instructions` makes a closure
//! of it, with the arithmetic of `table`. `dispatch` then runs those for each `wave` of a launch.

mod dispatch;
mod gpu;
mod hip;
mod instructions;
mod memory;
mod object;
mod syntax;
mod table;
mod wave;

/// A failure is the text that `hipGetErrorString` gives.
type Result<T = ()> = std::result::Result<T, String>;

/// Each byte of what nothing has written.
const JUNK: u8 = 0xa5;

/// A mask of the lowest bits.
fn ones(count: u32) -> u64 {
    1u64.checked_shl(count).map_or(u64::MAX, |bit| bit - 1)
}

/// The signed number in the lowest bits.
fn signed(bits: u64, count: u32) -> i64 {
    if count == 0 { 0 } else { (bits << (64 - count)) as i64 >> (64 - count) }
}
