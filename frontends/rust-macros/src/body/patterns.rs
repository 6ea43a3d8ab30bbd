//! Patterns.

use super::*;

impl Translator {
    /// Brings the pattern's variables into scope. In a `match`, a capitalised name is a constant or a variant.
    pub(super) fn pattern(&mut self, pattern: &Pat, in_match: bool) -> TokenStream {
        let variant = match pattern {
            Pat::Paren(PatParen { pat, .. }) | Pat::Type(PatType { pat, .. }) => return self.pattern(pat, in_match),
            Pat::Wild(_) => quote!(Any),
            Pat::Ident(PatIdent { by_ref: Some(keyword), .. }) => return self.unsupported(keyword.span, "`ref` is"),
            Pat::Ident(PatIdent { ident, subpat, .. }) => {
                let name = ident.unraw().to_string();
                if in_match && subpat.is_none() && name.starts_with(char::is_uppercase) {
                    return self.named(&ident.clone().into(), ident);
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
            Pat::Path(path) => return self.named(&path.path, path),
            Pat::Range(range) => {
                let [low, high] = [&range.start, &range.end].map(|end| end.as_ref().map(integer));
                let excess = i128::from(matches!(range.limits, RangeLimits::HalfOpen(_)));
                let (low, high) = (optional(low), optional(high.map(|high| quote!(#high - #excess))));
                quote!(Between(#low, #high))
            }
            Pat::Or(choice) => {
                let (outer, mut cases) = (self.scope.len(), Vec::new());
                for case in &choice.cases {
                    let known = self.scope.len();
                    cases.push(self.pattern(case, in_match));
                    if cases.len() > 1 {
                        self.scope.truncate(known);
                    }
                }
                self.binding_alternatives.extend((self.scope.len() > outer).then(|| choice.span()));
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
                let name = if let Pat::TupleStruct(named) = pattern { last_name(&named.path) } else { String::new() };
                let members = elems.iter().take(count).enumerate().map(|(i, member)| (i.to_string(), member));
                self.members(&name, members, in_match)
            }
            Pat::Struct(fields) => {
                let members = fields.fields.iter().map(|field| (member_name(&field.member), &*field.pat));
                self.members(&last_name(&fields.path), members, in_match)
            }
            _ => return self.unsupported(pattern.span(), "this kind of pattern is"),
        };
        quote!(__hat::Pattern::#variant)
    }

    /// A constant, or a variant without fields. That of a generic enum has no type by itself, so it goes by its name.
    fn named(&mut self, path: &Path, value: &impl ToTokens) -> TokenStream {
        let name = last_name(path);
        let owner = path.segments.iter().nth_back(1).map(|owner| owner.ident.to_string()).unwrap_or_default();
        if name == "None" || (owner.starts_with(char::is_uppercase) && name.contains(char::is_lowercase)) {
            return quote!(__hat::Pattern::Members(#name, ::std::vec![]));
        }
        quote_spanned!(value.span()=> __hat::Pattern::equal_to(#value))
    }

    fn members<'a>(
        &mut self,
        name: &str,
        members: impl Iterator<Item = (String, &'a Pat)>,
        in_match: bool,
    ) -> TokenStream {
        let (names, patterns): (Vec<_>, Vec<_>) =
            members.map(|(name, member)| (name, self.pattern(member, in_match))).unzip();
        quote!(Members(#name, ::std::vec![#((#names, #patterns)),*]))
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
