//! Patterns.

use super::*;

impl Translator {
    /// Brings the pattern's variables into scope. In a `match`, a capitalised name is a constant.
    pub(super) fn pattern(&mut self, pattern: &Pat, in_match: bool) -> TokenStream {
        let variant = match pattern {
            Pat::Paren(PatParen { pat, .. }) | Pat::Type(PatType { pat, .. }) => return self.pattern(pat, in_match),
            Pat::Wild(_) => quote!(Any),
            Pat::Ident(PatIdent { by_ref: Some(keyword), .. }) => return self.unsupported(keyword.span, "`ref` is"),
            Pat::Ident(PatIdent { ident, subpat, .. }) => {
                let name = ident.unraw().to_string();
                if in_match && subpat.is_none() && name.starts_with(char::is_uppercase) {
                    equal_to(ident)
                } else {
                    let inner = subpat.as_ref().map(|(_, inner)| self.pattern(inner, in_match));
                    let inner = inner.unwrap_or(quote!(__hat::Pattern::Any));
                    if in_match {
                        // A constant cannot stand before `@`.
                        self.check(quote!(let #ident @ _ = ();));
                    }
                    self.scope.push(ident.clone());
                    quote!(Bind(#name, ::std::boxed::Box::new(#inner)))
                }
            }
            Pat::Lit(literal) if matches!(literal.lit, Lit::Int(_) | Lit::Bool(_) | Lit::Byte(_)) => equal_to(literal),
            Pat::Path(path) => equal_to(path),
            Pat::Range(range) => {
                let [low, high] = [&range.start, &range.end].map(|end| end.as_ref().map(integer));
                let excess = i128::from(matches!(range.limits, RangeLimits::HalfOpen(_)));
                let (low, high) = (optional(low), optional(high.map(|high| quote!(#high - #excess))));
                quote!(Between(#low, #high))
            }
            Pat::Or(choice) => {
                let outer = self.scope.len();
                let cases: Vec<_> = choice.cases.iter().map(|case| self.pattern(case, in_match)).collect();
                if self.scope.len() > outer {
                    return self.unsupported(choice.span(), "a variable in an alternative of `|` is");
                }
                quote!(Either(::std::vec![#(#cases),*]))
            }
            Pat::Reference(reference) => {
                let inner = self.pattern(&reference.pat, in_match);
                quote!(Deref(::std::boxed::Box::new(#inner)))
            }
            Pat::Slice(slice) if slice.elems.is_empty() => quote!(Empty),
            Pat::Tuple(PatTuple { elems, .. })
            | Pat::TupleStruct(PatTupleStruct { elems, .. })
            | Pat::Slice(PatSlice { elems, .. }) => {
                let count = elems.len() - usize::from(matches!(elems.last(), Some(Pat::Rest(_))));
                self.members(elems.iter().take(count).enumerate().map(|(i, member)| (i.to_string(), member)), in_match)
            }
            Pat::Struct(fields) => {
                self.members(fields.fields.iter().map(|field| (member_name(&field.member), &*field.pat)), in_match)
            }
            _ => return self.unsupported(pattern.span(), "this kind of pattern is"),
        };
        quote!(__hat::Pattern::#variant)
    }

    fn members<'a>(&mut self, members: impl Iterator<Item = (String, &'a Pat)>, in_match: bool) -> TokenStream {
        let (names, patterns): (Vec<_>, Vec<_>) =
            members.map(|(name, member)| (name, self.pattern(member, in_match))).unzip();
        quote!(Members(::std::vec![#((#names, #patterns)),*]))
    }
}

/// An integer literal without a suffix becomes an `i128`, whatever its size.
fn integer(value: &impl ToTokens) -> TokenStream {
    match parse2(value.to_token_stream()) {
        Ok(Lit::Int(_)) => quote!(((#value) as i128)),
        _ => quote_spanned!(value.span()=> __hat::integer(#value)),
    }
}

fn equal_to(value: &impl ToTokens) -> TokenStream {
    let value = optional(Some(integer(value)));
    quote!(Between(#value, #value))
}
