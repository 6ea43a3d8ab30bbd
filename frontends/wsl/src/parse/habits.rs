//! Syntax from C and CUDA, which gets an error that says what to write instead.

use super::*;
use crate::hints;

impl Parser<'_, '_> {
    /// `float a[4]`, after its name.
    pub(super) fn refuse_c_array(&mut self, ty: &Type, name: Name) -> Outcome<()> {
        if !self.at("[") {
            return Ok(());
        }
        let (open, mut sizes) = (self.peek().span, String::new());
        let ty = &self.text[ty.span.start as usize..ty.span.end as usize];
        let mut rest = self.tokens[self.position..].iter().take(16).map(|token| token.text).peekable();
        while rest.peek() == Some(&"[") {
            sizes.extend(rest.by_ref().take_while(|text| *text != "]").chain(["]"]));
        }
        let message = match &*sizes {
            "[]" => {
                format!("brackets follow the type: `{ty}[4] {0}` is an array, `device {ty}[] {0}` a buffer", name.text)
            }
            _ => format!("an array's size follows the type, as in `{ty}{sizes} {}`", name.text),
        };
        Err(self.error(message, open))
    }

    /// `(float)x` or `(float*)p`. No expression in brackets is followed by an operand.
    pub(super) fn refuse_c_cast(&mut self) -> Outcome<()> {
        let ty = self.ahead(1);
        if !self.at("(") || ty.kind != Kind::Identifier {
            return Ok(());
        }
        let (second, third) = (self.ahead(2), self.ahead(3));
        let message = match (second.text, third.text) {
            (")", _) if matches!(third.kind, Kind::Identifier | Kind::Number) || third.text == "(" => {
                format!("a conversion is written as a call: `{}(...)`", ty.text)
            }
            ("*", ")") => "a pointer cannot be converted; `asuint(x)` and its like give a number's bits".into(),
            (_, ")") if ty.text == "unsigned" => "a conversion is written as a call: `uint(...)`".into(),
            _ => return Ok(()),
        };
        Err(self.error(message, self.peek().span.to(third.span)))
    }

    /// A word such as `__global__` or `unsigned` before a type.
    pub(super) fn refuse_c_modifier(&mut self) -> Outcome<()> {
        let Token { text, span, .. } = self.peek();
        let is_before_type = self.ahead(2).kind == Kind::Identifier || matches!(self.ahead(2).text, "*" | "[");
        match hints::for_modifier(text) {
            Some(hint) if self.ahead(1).kind == Kind::Identifier && is_before_type => {
                Err(self.error(format!("there is no `{text}`; {hint}"), span))
            }
            _ => Ok(()),
        }
    }
}
