//! `ptxas` 13.0 takes an absolute value to be 0 or more, though it may be NaN or the smallest integer. It also computes
//! `neg.s16` and `abs.s16` in 32 bits and does not wrap the result. It is right if the PTX spells the steps out.

/// The replacement for a line, if it is one of those.
pub fn rewrite(line: &str) -> Option<String> {
    let (name, operands) = super::parse(line)?;
    let [result, x] = operands[..] else { return None };
    let steps = match name.split_once('.')? {
        ("abs", "f32") => format!("and.b32 {result}, {x}, 0x7fffffff;"),
        ("abs", ty @ ("s32" | "s64")) => {
            format!(".reg .{ty} %negated; neg.{ty} %negated, {x}; max.{ty} {result}, {x}, %negated;")
        }
        (op @ ("abs" | "neg"), "s16") => {
            format!(".reg .s32 %wide; cvt.s32.s16 %wide, {x}; {op}.s32 %wide, %wide; cvt.u16.u32 {result}, %wide;")
        }
        _ => return None,
    };
    Some(format!("\t{{ {steps} }}"))
}
