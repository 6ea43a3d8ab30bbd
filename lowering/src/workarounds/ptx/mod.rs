//! Ways around faults of `ptxas`, which is also the driver's compiler. Each rewrites single lines of PTX.

mod narrowing_stores;
mod short_negations;
mod zero_selects;

pub fn rewrite(ptx: &[u8]) -> Vec<u8> {
    let rules = [narrowing_stores::rewrite, short_negations::rewrite, zero_selects::rewrite];
    let rewrite = |line: &str| rules.iter().find_map(|rule| rule(line)).unwrap_or_else(|| line.to_owned()) + "\n";
    String::from_utf8_lossy(ptx).lines().map(rewrite).collect::<String>().into_bytes()
}
