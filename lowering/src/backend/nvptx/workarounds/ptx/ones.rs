//! Hides the floats 1 and -1 in a choice, by loading them from constant memory.
//!
//! `ptxas` 13.0 turns any clamp to between 0 and 1 into a saturation, which gives +0 for NaN and for what is negative.
//! The right result may be 1 or -0. It also turns a choice between -0 and 1 or -1 into a conversion of the condition.
//! The float whose bits are 1 is hidden too, since a conversion may take it for a truth value.

/// Each literal, its type and the variable that holds it.
const ONES: [(&str, &str, &str); 6] = [
    ("0f3F800000", "f32", "plus_one_f32"),
    ("0fBF800000", "f32", "minus_one_f32"),
    ("0d3FF0000000000000", "f64", "plus_one_f64"),
    ("0dBFF0000000000000", "f64", "minus_one_f64"),
    (LEAST[0], "f32", "least_f32"),
    (LEAST[1], "f64", "least_f64"),
];
const LEAST: [&str; 2] = ["0f00000001", "0d0000000000000001"];
const NEGATIVE_ZEROS: [&str; 2] = ["0f80000000", "0d8000000000000000"];
/// The last line of a module's header.
const HEADER_END: &str = ".address_size 64\n";

/// The replacement for a line, if it chooses between 1 or -1 and a register or -0, or may choose the least float.
pub fn rewrite(line: &str) -> Option<String> {
    let (name, operands) = super::parse(line)?;
    matches!(name.split_once('.')?, ("min" | "max" | "selp", "f32" | "f64")).then_some(())?;
    let choices = operands.get(1..3)?;
    choices
        .iter()
        .find(|choice| choice.starts_with('%') || NEGATIVE_ZEROS.contains(choice) || LEAST.contains(choice))?;
    let (literal, ty, variable) = ONES.into_iter().find(|(literal, ..)| choices.contains(literal))?;
    let choice = line.trim().replace(literal, "%one");
    Some(format!("\t{{ .reg .{ty} %one; ld.const.{ty} %one, [{variable}]; {choice} }}"))
}

/// Adds the variables that a module uses. The host could change visible ones, so `ptxas` cannot fold them.
pub fn declare(ptx: String) -> String {
    let used = ONES.into_iter().filter(|(.., variable)| ptx.contains(&format!("[{variable}]")));
    let lines = used.map(|(literal, ty, variable)| format!(".visible .const .{ty} {variable} = {literal};\n"));
    ptx.replacen(HEADER_END, &[HEADER_END.to_owned()].into_iter().chain(lines).collect::<String>(), 1)
}
