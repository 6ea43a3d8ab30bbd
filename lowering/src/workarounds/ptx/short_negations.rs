//! `ptxas` 13.0 computes `neg.s16` and `abs.s16` in 32 bits and does not wrap the result, so -32768 becomes 32768 once
//! it is extended. It is right if the PTX spells those steps out.

/// The replacement for a line, if it is one of the two.
pub fn rewrite(line: &str) -> Option<String> {
    let (name, operands) = line.trim().strip_suffix(';')?.split_once(".s16")?;
    let (result, operand) = operands.trim().split_once(", ").filter(|_| matches!(name, "neg" | "abs"))?;
    let steps = format!("cvt.s32.s16 %wide, {operand}; {name}.s32 %wide, %wide; cvt.u16.u32 {result}, %wide;");
    Some(format!("\t{{ .reg .b32 %wide; {steps} }}"))
}
