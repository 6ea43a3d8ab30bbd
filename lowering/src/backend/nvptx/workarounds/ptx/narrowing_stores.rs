//! PTX lets a store take the low bits of a wider register. If a float instruction has set that register, `ptxas` 13.0
//! converts its value to an integer instead. So each such store gets an integer conversion of its own.

use std::fmt::Write;

/// The width of one of LLVM's registers.
fn register_bits(operand: &str) -> Option<u32> {
    match operand.trim_end_matches(|c: char| c.is_ascii_digit()) {
        "%rs" => Some(16),
        "%r" => Some(32),
        "%rd" => Some(64),
        _ => None,
    }
}

/// The replacement for a line, if it is a store that narrows.
pub fn rewrite(line: &str) -> Option<String> {
    let (head, operands) = line.trim().strip_prefix("st.")?.strip_suffix(';')?.split_once("], ")?;
    let stored: u32 = head.split_whitespace().next()?.rsplit_once('.')?.1.get(1..)?.parse().ok()?;
    let (mut conversions, mut sources) = (String::new(), Vec::new());
    for (position, operand) in operands.trim_matches(['{', '}']).split(", ").enumerate() {
        match register_bits(operand).filter(|&bits| bits > stored) {
            Some(bits) => {
                let (name, kept) = (format!("%low{position}"), stored.max(16));
                write!(conversions, ".reg .b{kept} {name}; cvt.u{stored}.u{bits} {name}, {operand}; ").ok()?;
                sources.push(name);
            }
            None => sources.push(operand.to_owned()),
        }
    }
    let sources = if operands.starts_with('{') { format!("{{{}}}", sources.join(", ")) } else { sources.concat() };
    (!conversions.is_empty()).then(|| format!("\t{{ {conversions}st.{head}], {sources}; }}"))
}
