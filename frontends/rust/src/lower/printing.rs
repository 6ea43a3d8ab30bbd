//! `print!` and `println!`, as the format of a `hat.print`.

use super::places::plain;
use super::*;
use crate::reflect::Placeholder;

impl Lowerer {
    pub(super) fn print(
        &mut self,
        pieces: &[(Name, Option<Placeholder>)],
        nodes: &[Node],
        at: Location,
    ) -> Outcome<()> {
        let values = self.values(nodes)?;
        let values: Vec<_> = values.into_iter().map(|value| self.keep(plain(value))).collect();
        let (mut format, mut printed) = (String::new(), Vec::new());
        for &(text, placeholder) in pieces {
            format += &text.replace('%', "%%");
            let Some(placeholder) = placeholder else { continue };
            let value = &values[placeholder.value];
            let Type::Scalar(scalar) = value.ty else { return refuse("a kernel prints only numbers and `bool`", at) };
            format += &conversion(placeholder, scalar).or_else(|why| refuse(why, at))?;
            printed.push(value.clone());
        }
        Format::parse(&format).or_else(|why| refuse(format!("this format {why}"), at))?;
        self.push(ExprKind::Print(format.into(), printed).typed(Type::Unit, at).into_stmt());
        Ok(())
    }
}

fn conversion(placeholder: Placeholder, scalar: Scalar) -> Result<String, &'static str> {
    let Placeholder { align, flags, mut width, precision, letter, .. } = placeholder;
    let (has_radix, has_zeros) = (!matches!(letter, "" | "?"), flags.contains('0') && scalar != Scalar::Bool);
    let is_left = !has_zeros && (align == "<" || (align.is_empty() && scalar == Scalar::Bool));
    if flags.contains('+') && (has_radix || scalar.is_unsigned()) {
        return Err("a kernel prints `+` only for signed decimal numbers");
    }
    let mut prefix = String::new();
    if has_radix && flags.contains('#') {
        if width.is_some() && !has_zeros && !is_left {
            return Err("in a kernel, `#` with a width needs `0` or `<`");
        }
        prefix = format!("0{}", letter.to_lowercase());
        width = width.map(|width| width.saturating_sub(2).max(1));
    }
    let precision = precision.filter(|_| scalar.is_float()).map(|digits| format!(".{digits}")).unwrap_or_default();
    let marks =
        [('-', is_left), ('+', flags.contains('+')), ('0', has_zeros), ('#', scalar.is_float() && letter == "?")];
    let marks: String = marks.into_iter().filter_map(|(mark, is_set)| is_set.then_some(mark)).collect();
    let letter = match scalar {
        Scalar::Bool => "y",
        Scalar::F64 => "r",
        _ if scalar.is_float() => "hr",
        _ if has_radix => letter,
        _ if scalar.is_signed() => "d",
        _ => "u",
    };
    Ok(format!("{prefix}%{marks}{}{precision}{letter}", width.map(|width| width.to_string()).unwrap_or_default()))
}
