//! `ptxas` 13.0 to 13.5 turns a choice between zero and 1 or -1 into a conversion of the condition, though the zero may
//! be -0. It finds that zero in a register too. It leaves a choice between bits alone.

/// The choice between floats, that between their bits, the literal +0, and the literals 1 and -1.
const FORMATS: [(&str, &str, &str, [&str; 2]); 2] = [
    ("selp.f32", "selp.b32", "0f00000000", ["0f3F800000", "0fBF800000"]),
    ("selp.f64", "selp.b64", "0d0000000000000000", ["0d3FF0000000000000", "0dBFF0000000000000"]),
];

/// The replacement for a line, if it chooses between 1 or -1 and what may be -0.
pub fn rewrite(line: &str) -> Option<String> {
    let (floats, bits, zero, ones) = FORMATS.into_iter().find(|(floats, ..)| line.trim_start().starts_with(floats))?;
    (ones.iter().any(|one| line.contains(one)) && !line.contains(zero)).then(|| line.replacen(floats, bits, 1))
}
