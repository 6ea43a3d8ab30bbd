//! Checks emitted IR with the crate `filecheck`. The tests of each front end include this file.

use filecheck::{CheckerBuilder, NO_VARIABLES};

/// Panics unless `ir` meets the directives, one to a line. In them `$V` is the name of any value.
///
/// The crate skips a line that it does not take for a directive, such as one with `CHECK:`. Here that is an error, and
/// so are directives that an empty text would meet.
#[track_caller]
pub fn expect(ir: &str, directives: &str) {
    let mut builder = CheckerBuilder::new();
    for line in [r"regex: V=%\w+"].into_iter().chain(directives.lines()).filter(|line| !line.trim().is_empty()) {
        assert!(builder.directive(line).unwrap(), "not a directive: {line}");
    }
    let checker = builder.finish();
    assert!(!checker.check("", NO_VARIABLES).unwrap(), "these directives ask for nothing");
    let (is_met, explanation) = checker.explain(ir, NO_VARIABLES).unwrap();
    assert!(is_met, "the IR does not match:\n{checker}\n{explanation}\n{ir}");
}
