//! The formats of `printf`.

use std::ffi::{CString, c_char, c_int};
use std::io::{self, Write};

/// The longest format.
const MAX_BYTES: usize = 4096;
/// The greatest width and precision.
const MAX_DIGITS: usize = 256;

/// What a conversion prints. Each takes one word of the log.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[doc(hidden)]
pub enum Printed {
    /// An integer, sign-extended.
    Signed,
    /// An integer, zero-extended.
    Unsigned,
    /// A float, as the bits of an `f64`.
    Float,
}

/// A format, taken apart.
#[derive(Clone, Debug, PartialEq)]
#[doc(hidden)]
pub struct Format(Vec<Piece>);

#[derive(Clone, Debug, PartialEq)]
enum Piece {
    Text(String),
    Conversion(Conversion),
}

#[derive(Clone, Debug, PartialEq)]
struct Conversion {
    flags: String,
    width: Option<usize>,
    precision: Option<usize>,
    /// How many `h`s it has.
    shortness: usize,
    letter: char,
}

/// Takes the longest start of `rest` that consists of these characters.
fn take<'t>(rest: &mut &'t str, characters: &str) -> &'t str {
    let (taken, left) = rest.split_at(rest.find(|c| !characters.contains(c)).unwrap_or(rest.len()));
    *rest = left;
    taken
}

fn take_count(rest: &mut &str) -> Result<Option<usize>, String> {
    let digits = take(rest, "0123456789");
    match digits.parse() {
        _ if digits.is_empty() => Ok(None),
        Ok(count @ ..=MAX_DIGITS) => Ok(Some(count)),
        _ => Err(format!("has a width or precision of {digits}, over the limit of {MAX_DIGITS}")),
    }
}

impl Format {
    /// The error completes a sentence about the format.
    pub fn parse(mut rest: &str) -> Result<Self, String> {
        if rest.len() > MAX_BYTES {
            return Err(format!("has {} bytes, over the limit of {MAX_BYTES}", rest.len()));
        }
        let mut pieces = Vec::new();
        while let Some((text, after)) = rest.split_once('%') {
            pieces.push(Piece::Text(text.to_owned()));
            rest = after;
            pieces.push(match rest.strip_prefix('%') {
                Some(left) => {
                    rest = left;
                    Piece::Text("%".to_owned())
                }
                None => Piece::Conversion(Conversion::read(&mut rest)?),
            });
        }
        pieces.push(Piece::Text(rest.to_owned()));
        Ok(Self(pieces))
    }

    /// What each of its conversions takes.
    pub fn takes(&self) -> impl Iterator<Item = Printed> {
        self.0.iter().filter_map(|piece| match piece {
            Piece::Conversion(conversion) => conversion.takes(),
            Piece::Text(_) => None,
        })
    }

    pub(super) fn write(&self, words: &[u64], out: &mut dyn Write) -> io::Result<()> {
        let mut words = words.iter().copied();
        self.0.iter().try_for_each(|piece| match piece {
            Piece::Text(text) => out.write_all(text.as_bytes()),
            Piece::Conversion(conversion) => out.write_all(&conversion.show(words.next().unwrap_or_default())),
        })
    }
}

impl Conversion {
    /// Reads what follows a `%`.
    fn read(rest: &mut &str) -> Result<Self, String> {
        let all = *rest;
        let flags = take(rest, "-+ #0");
        let flags = "-+ #0".chars().filter(|&flag| flags.contains(flag)).collect();
        let width = take_count(rest)?;
        let precision = match rest.strip_prefix('.') {
            Some(after) => {
                *rest = after;
                take_count(rest)?.or(Some(0))
            }
            None => None,
        };
        let shortness = take(rest, "hlzjt").matches('h').count();
        let mut characters = rest.chars();
        let letter = characters.next().ok_or("ends within a conversion; write `%%` for a percent sign")?;
        *rest = characters.as_str();
        let conversion = Self { flags, width, precision, shortness, letter };
        let spelled = all[..all.len() - rest.len()].escape_debug();
        conversion.takes().map(|_| conversion).ok_or_else(|| format!("has `%{spelled}`, which a kernel cannot print"))
    }

    fn takes(&self) -> Option<Printed> {
        match self.letter {
            'd' | 'i' => Some(Printed::Signed),
            'u' | 'o' | 'x' | 'X' | 'b' | 'c' | 'y' => Some(Printed::Unsigned),
            'f' | 'F' | 'e' | 'E' | 'g' | 'G' | 'a' | 'A' | 'r' => Some(Printed::Float),
            _ => None,
        }
    }

    fn show(&self, word: u64) -> Vec<u8> {
        let unused = [0, 48, 56][self.shortness.min(2)];
        let (signed, unsigned) = ((word as i64) << unused >> unused, word << unused >> unused);
        match self.letter {
            'y' => self.pad("", if word == 0 { "false" } else { "true" }, false),
            'b' => self.pad(if self.flags.contains('#') { "0b" } else { "" }, &format!("{unsigned:b}"), true),
            'r' => self.shortest(f64::from_bits(word)),
            // SAFETY: each conversion gets the type that C gives it.
            'c' => self.through_c("", |to, size, format| unsafe { snprintf(to, size, format, word as c_int) }),
            'd' | 'i' => self.through_c("ll", |to, size, format| unsafe { snprintf(to, size, format, signed) }),
            'u' | 'o' | 'x' | 'X' => {
                self.through_c("ll", |to, size, format| unsafe { snprintf(to, size, format, unsigned) })
            }
            _ => {
                // The sign of a NaN differs between targets.
                let number = Some(f64::from_bits(word)).filter(|number| !number.is_nan()).unwrap_or(f64::NAN);
                self.through_c("", |to, size, format| unsafe { snprintf(to, size, format, number) })
            }
        }
    }

    fn through_c(&self, length: &str, print: impl Fn(*mut c_char, usize, *const c_char) -> c_int) -> Vec<u8> {
        let width = self.width.map(|width| width.to_string()).unwrap_or_default();
        let precision = self.precision.map(|precision| format!(".{precision}")).unwrap_or_default();
        let format = CString::new(format!("%{}{width}{precision}{length}{}", self.flags, self.letter));
        // The greatest `f64` has 309 digits before its point.
        let mut text = vec![0u8; 2 * MAX_DIGITS + 320];
        let size = print(text.as_mut_ptr().cast(), text.len(), format.unwrap_or_default().as_ptr());
        text.truncate(size.max(0) as usize);
        text
    }

    /// A float as Rust prints it: with `#` as for `{:?}`, and with `h` as an `f32`.
    fn shortest(&self, number: f64) -> Vec<u8> {
        let size = number.abs();
        let digits = match (self.precision, self.flags.contains('#'), self.shortness > 0) {
            (Some(precision), ..) => format!("{size:.precision$}"),
            (None, true, true) => format!("{:?}", size as f32),
            (None, true, false) => format!("{size:?}"),
            (None, false, true) => format!("{}", size as f32),
            (None, false, false) => format!("{size}"),
        };
        let sign = match () {
            () if number.is_nan() => "",
            () if number.is_sign_negative() => "-",
            () if self.flags.contains('+') => "+",
            () => "",
        };
        self.pad(sign, &digits, true)
    }

    fn pad(&self, prefix: &str, text: &str, is_number: bool) -> Vec<u8> {
        let missing = self.width.unwrap_or(0).saturating_sub(prefix.len() + text.len());
        let (spaces, zeros) = (" ".repeat(missing), "0".repeat(missing));
        let parts = match () {
            () if self.flags.contains('-') => [prefix, text, &spaces],
            () if self.flags.contains('0') && is_number => [prefix, &zeros, text],
            () => [&spaces, prefix, text],
        };
        parts.concat().into_bytes()
    }
}

unsafe extern "C" {
    fn snprintf(to: *mut c_char, size: usize, format: *const c_char, ...) -> c_int;
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(format: &str, words: &[u64]) -> String {
        let mut out = Vec::new();
        Format::parse(format).unwrap().write(words, &mut out).unwrap();
        String::from_utf8(out).unwrap()
    }

    #[test]
    fn the_longest_conversion_is_whole() {
        assert_eq!(shown("%256.256f", &[f64::MIN.to_bits()]), format!("{:.256}", f64::MIN));
    }

    #[test]
    fn our_own_conversions_are_rusts() {
        for x in [0.1f32, -0.0, 1.0, 1e20, f32::INFINITY, f32::NAN, -2.5] {
            let words = [f64::from(x).to_bits(); 5];
            assert_eq!(shown("%hr %#hr %+08.2hr|%-7hr|%r", &words), format!("{x} {x:?} {x:+08.2}|{x:<7}|{}", x as f64));
        }
        assert_eq!(shown("%#010b %-6y|", &[5, 1]), format!("{:#010b} {:6}|", 5, true));
    }

    #[test]
    fn what_would_read_memory_is_refused() {
        for format in ["%s", "%n", "%p", "%*d", "%.*f", "%1$d", "%", "%257d", "%.99999999999999999999f", "%Lf"] {
            assert!(Format::parse(format).is_err(), "{format}");
        }
    }
}
