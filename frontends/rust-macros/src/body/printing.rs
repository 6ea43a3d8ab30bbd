//! `print!` and `println!`.

use super::*;
use syn::punctuated::Punctuated;

/// What a string literal holds.
pub(super) fn literal_text(expr: &Expr) -> Option<String> {
    match expr {
        Expr::Lit(ExprLit { lit: Lit::Str(text), .. }) => Some(text.value()),
        Expr::Group(group) => literal_text(&group.expr),
        _ => None,
    }
}

/// The values of one call.
#[derive(Default)]
struct Values {
    all: Vec<Expr>,
    names: Vec<(String, usize)>,
    /// The one that the next `{}` takes.
    next: usize,
}

impl Values {
    /// The value that a placeholder names. A name that no argument has is a variable where the format is written.
    fn find(&mut self, name: &str, format: Span) -> Option<usize> {
        if name.is_empty() {
            self.next += 1;
            return Some(self.next - 1).filter(|&position| position < self.all.len());
        }
        if let Ok(position) = name.parse() {
            return Some(position).filter(|&position| position < self.all.len());
        }
        if let Some((_, position)) = self.names.iter().find(|(known, _)| known == name) {
            return Some(*position);
        }
        let mut variable = parse_str::<Ident>(name).ok()?;
        variable.set_span(format);
        self.names.push((name.to_owned(), self.all.len()));
        self.all.push(parse_quote!(#variable));
        Some(self.all.len() - 1)
    }
}

/// Takes one of the choices from the start of `rest`, or nothing.
fn take(rest: &mut &str, choices: &[&'static str]) -> &'static str {
    let found = choices.iter().copied().find(|choice| rest.starts_with(choice)).unwrap_or_default();
    *rest = &rest[found.len()..];
    found
}

fn take_count(rest: &mut &str) -> TokenStream {
    let (digits, left) = rest.split_at(rest.find(|c: char| !c.is_ascii_digit()).unwrap_or(rest.len()));
    *rest = left;
    optional(digits.parse::<usize>().ok())
}

/// The `Placeholder` for what lies between braces, unless kernels lack a part of it.
fn placeholder(text: &str, values: &mut Values, format: Span) -> Option<TokenStream> {
    let (name, mut rest) = text.trim_end().split_once(':').unwrap_or((text, ""));
    let (value, align) = (values.find(name.trim(), format)?, take(&mut rest, &["<", ">"]));
    let flags = ["+", "#", "0"].map(|flag| take(&mut rest, &[flag])).concat();
    let width = take_count(&mut rest);
    take(&mut rest, &["."]);
    let (precision, letter) = (take_count(&mut rest), take(&mut rest, &["?", "x", "X", "o", "b"]));
    rest.is_empty().then(|| {
        quote!(__hat::Placeholder {
            value: #value, align: #align, flags: #flags, width: #width, precision: #precision, letter: #letter
        })
    })
}

impl Translator {
    pub(super) fn print(&mut self, expr: &mut Expr, span: Span, ends_line: bool) -> TokenStream {
        let Expr::Macro(ExprMacro { mac, .. }) = expr else { unreachable!("the caller has matched a macro") };
        let mut operands = match mac.parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated) {
            Ok(operands) => operands.into_iter(),
            Err(error) => return self.refuse(error.span(), error),
        };
        let first = operands.next();
        let place = first.as_ref().map_or(span, Spanned::span);
        let Some(format) = first.as_ref().map_or(Some(String::new()), literal_text) else {
            return self.unsupported(place, "a format that is no string literal is");
        };
        let mut values = Values::default();
        for operand in operands {
            values.all.push(match operand {
                Expr::Assign(ExprAssign { left, right, .. }) => {
                    values.names.push((left.to_token_stream().to_string(), values.all.len()));
                    *right
                }
                other => other,
            });
        }

        let (mut rest, mut pieces, none) = (format.as_str(), Vec::new(), optional(None::<Ident>));
        while let Some(brace) = rest.find(['{', '}']) {
            let (text, after) = rest.split_at(brace);
            if after.starts_with("{{") || after.starts_with("}}") {
                let text = &rest[..=brace];
                pieces.push(quote!((#text, #none)));
                rest = &after[2..];
                continue;
            }
            let (inner, left) = after[1..].split_once('}').unwrap_or((&after[1..], ""));
            let Some(placeholder) = placeholder(inner, &mut values, place) else {
                return self.unsupported(place, &format!("the placeholder `{{{inner}}}` is"));
            };
            pieces.push(quote!((#text, ::core::option::Option::Some(#placeholder))));
            rest = left;
        }
        let last = if ends_line { format!("{rest}\n") } else { rest.to_owned() };

        let mut values = values.all;
        values.iter_mut().for_each(|value| RenameSelf.visit_expr_mut(value));
        let nodes = self.exprs(&mut values);
        wrap(expr, |_| quote!({ let _ = (#(&(#values),)*); }));
        node(span, quote!(Print(&[#(#pieces,)* (#last, #none)], #nodes)))
    }
}
