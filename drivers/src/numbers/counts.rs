//! Counts and sizes, as people type them.

/// What may stand between the sizes of a shape.
const TIMES: [char; 3] = ['x', 'X', '×'];

/// A number without the underscores between its digits. `None` if one stands elsewhere.
pub(crate) fn ungrouped(text: &str) -> Option<String> {
    let is_digit = |neighbour: Option<char>| neighbour.is_some_and(|neighbour| neighbour.is_ascii_hexdigit());
    let is_inside = |at: usize| is_digit(text[..at].chars().next_back()) && is_digit(text[at + 1..].chars().next());
    text.match_indices('_').all(|(at, _)| is_inside(at)).then(|| text.replace('_', ""))
}

/// The exact value of `1000000`, `1_000_000`, `1e6` or `2.5e3`, or the limit of the type if it is larger. A point needs
/// an exponent, because `1.000` is one to some and a thousand to others.
pub(crate) fn whole_number(text: &str) -> Option<i128> {
    let text = ungrouped(text)?;
    let Some((mantissa, exponent)) = text.split_once(['e', 'E']) else { return text.parse().ok() };
    let (units, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    if fraction.starts_with(['+', '-']) {
        return None;
    }
    let digits: i128 = format!("{units}{fraction}").parse().ok()?;
    let shift = i64::from(exponent.parse::<i32>().ok()?) - fraction.len() as i64;
    let scale = 10i128.saturating_pow(u32::try_from(shift.unsigned_abs()).ok()?);
    if shift >= 0 { Some(digits.saturating_mul(scale)) } else { (digits % scale == 0).then_some(digits / scale) }
}

/// A whole number that is not negative, and fits `T`.
pub(crate) fn parse_count<T: TryFrom<u64>>(text: &str) -> Result<T, String> {
    let count = whole_number(text.trim()).filter(|&count| count >= 0);
    let count = count.ok_or_else(|| format!("`{text}` is not a whole number such as 1000, 1_000 or 1e3"))?;
    let fitting = u64::try_from(count).ok().and_then(|count| count.try_into().ok());
    fitting.ok_or_else(|| format!("`{text}` is too large"))
}

/// As [`parse_count`], but not 0.
pub(crate) fn parse_positive(text: &str) -> Result<std::num::NonZeroUsize, String> {
    parse_count::<usize>(text)?.try_into().map_err(|_| "expected at least 1".to_owned())
}

/// `N` or `RxC`.
pub(crate) fn parse_shape(text: &str) -> Option<Vec<u64>> {
    text.split(TIMES).map(|size| parse_count(size).ok()).collect()
}

/// `X[,Y...]` or `XxY...`; missing sizes are 1.
pub(crate) fn parse_sizes<const N: usize>(text: &str) -> Result<[u64; N], String> {
    let words: Vec<_> = text.split(',').flat_map(|part| part.split(TIMES)).map(str::trim).collect();
    let is_padded = |word: &str| matches!(word.as_bytes(), [b'0', b'0'..=b'9' | b'_', ..]);
    if let Some(word) = words.iter().find(|word| is_padded(word)) {
        return Err(format!("`{word}` has a leading zero; commas separate axes, so write a thousand as 1000 or 1_000"));
    }
    if text.split(',').any(|part| part.trim().to_lowercase().starts_with("0x")) {
        return Err("sizes are decimal, and `x` separates axes; for an empty axis, use commas".to_owned());
    }
    let mut sizes = [1; N];
    for (axis, word) in words.into_iter().enumerate() {
        *sizes.get_mut(axis).ok_or(format!("expected at most {N} sizes"))? = parse_count(word)?;
    }
    Ok(sizes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn whole_numbers_are_exact() {
        for text in ["1500000", "+1_500_000", "15e5", "1.5E6", "1.500e+06", "15000000e-1", ".15e7"] {
            assert_eq!(whole_number(text), Some(1_500_000), "{text}");
        }
        assert_eq!(whole_number("-1.8446744073709551615e19"), Some(-i128::from(u64::MAX)));
        assert_eq!(whole_number("1e999"), Some(i128::MAX));
        for text in ["", "e3", "1e", "1.000", "1.25e1", "1e-999", "_1", "1_", "1__0", ".-1e1", "1e1e1", "1 000"] {
            assert_eq!(whole_number(text), None, "{text}");
        }
    }
}
