//! Ways around faults of `ptxas`, which is also the driver's compiler. Each rewrites single lines of PTX.

mod narrowing_stores;
mod ones;
mod signs;

pub fn rewrite(ptx: &[u8]) -> Vec<u8> {
    let rules = [narrowing_stores::rewrite, ones::rewrite, signs::rewrite];
    let rewrite = |line: &str| rules.iter().find_map(|rule| rule(line)).unwrap_or_else(|| line.to_owned()) + "\n";
    ones::declare(String::from_utf8_lossy(ptx).lines().map(rewrite).collect()).into_bytes()
}

/// The name and operands of an instruction.
fn parse(line: &str) -> Option<(&str, Vec<&str>)> {
    let (name, operands) = line.trim().strip_suffix(';')?.split_once(char::is_whitespace)?;
    Some((name, operands.trim_start().split(", ").collect()))
}
