//! Blocks, branches and loops.

use super::hoisting::has_glob;
use super::lookup::{is_iterable, is_iterator, method_meaning};
use super::*;

/// Variants of `Condition`, each with the token that it is about.
type Conditions = Vec<(Span, TokenStream)>;

fn label_of(label: Option<&Lifetime>) -> TokenStream {
    optional(label.map(|label| label.ident.to_string()))
}

impl Translator {
    pub(super) fn block(&mut self, label: Option<&Label>, block: &mut Block) -> TokenStream {
        let (mut nodes, mut has_value) = (Vec::new(), false);
        let outer_globs = self.globs.len();
        if self.depth > 0 {
            self.enter_inner_block(block);
        }
        self.depth += 1;
        self.scoped(|this| {
            for mut stmt in std::mem::take(&mut block.stmts) {
                if let Stmt::Macro(StmtMacro { attrs, mac, semi_token }) = stmt {
                    stmt = Stmt::Expr(ExprMacro { attrs, mac }.into(), semi_token);
                }
                let node = match &mut stmt {
                    Stmt::Item(Item::Use(import)) if this.depth > 1 && has_glob(&import.tree) => continue,
                    Stmt::Item(item) => {
                        crate::mark_item(item);
                        this.items.push(item.clone());
                        continue;
                    }
                    Stmt::Local(local) => this.local(local),
                    Stmt::Expr(expr, _) => this.expr(expr),
                    Stmt::Macro(_) => unreachable!("a macro has become an expression"),
                };
                if let Some(span) = conditional_compilation(&stmt) {
                    this.unsupported(span, "`#[cfg]` on a statement is");
                }
                has_value = matches!(stmt, Stmt::Expr(_, None));
                // What was a macro in braces may now need a semicolon.
                if let Some(Stmt::Expr(Expr::Verbatim(_), end @ None)) = block.stmts.last_mut() {
                    *end = Some(Default::default());
                }
                nodes.push(node);
                block.stmts.push(stmt);
            }
        });
        self.depth -= 1;
        let (label, value) = (label_of(label.map(|label| &label.name)), optional(nodes.pop_if(|_| has_value)));
        let whole = node(block.brace_token.span.open(), quote!(Block(#label, ::std::vec![#(#nodes),*], #value)));
        let globs = self.globs.split_off(outer_globs);
        block.stmts.splice(..0, globs.iter().map(|glob| Stmt::Item(glob.clone().into())));
        if globs.is_empty() { whole } else { quote!({ #(#globs)* #whole }) }
    }

    fn local(&mut self, local: &mut Local) -> TokenStream {
        let span = local.pat.span();
        let value = local.init.as_mut().map(|init| {
            if let Some((keyword, _)) = &init.diverge {
                return self.unsupported(keyword.span, "`let … else` is");
            }
            let value = self.expr(&mut init.expr);
            let Pat::Type(PatType { ty, .. }) = &local.pat else { return value };
            wrap(&mut init.expr, |value| quote!({ let __value: #ty = #value; __value }));
            let ty = self.type_of(&mut init.expr);
            node(span, quote!(Cast(#value, #ty)))
        });
        let (pattern, value) = (self.pattern(&local.pat, false), optional(value));
        node(span, quote!(Let(#pattern, #value)))
    }

    pub(super) fn control(&mut self, expr: &mut Expr) -> TokenStream {
        let span = expr.span();
        let kind = match expr {
            Expr::Block(block) => return self.block(block.label.as_ref(), &mut block.block),
            Expr::If(branch) => {
                let (condition, then) = (self.expr(&mut branch.cond), self.block(None, &mut branch.then_branch));
                let otherwise = optional(branch.else_branch.as_mut().map(|(_, otherwise)| self.expr(otherwise)));
                quote!(If(#condition, #then, #otherwise))
            }
            Expr::Match(choice) => {
                let subject = self.expr(&mut choice.expr);
                let arms = choice.arms.iter_mut().map(|arm| self.scoped(|this| this.arm(arm)));
                quote!(Match(#subject, ::std::vec![#(#arms),*]))
            }
            Expr::Loop(ExprLoop { label, body, .. }) => {
                let (label, body) = (label_of(label.as_ref().map(|label| &label.name)), self.block(None, body));
                quote!(Loop(#label, ::core::option::Option::None, #body))
            }
            Expr::While(ExprWhile { label, cond, body, .. }) => {
                let (label, condition) = (label_of(label.as_ref().map(|label| &label.name)), self.expr(cond));
                let body = self.block(None, body);
                quote!(Loop(#label, ::core::option::Option::Some(#condition), #body))
            }
            Expr::ForLoop(ExprForLoop { label, pat, expr, body, .. }) => {
                let (label, mut conditions) = (label_of(label.as_ref().map(|label| &label.name)), Vec::new());
                let items = self.items(expr, &mut conditions);
                let (pattern, body) = self.scoped(|this| (this.pattern(pat, false), this.block(None, body)));
                let repeat = node(span, quote!(For(#label, #pattern, #items, #body)));
                return conditions.into_iter().rfold(repeat, |inner, (span, holds)| provided(span, holds, inner));
            }
            Expr::Break(jump) => {
                let value = optional(jump.expr.as_mut().map(|value| self.expr(value)));
                let label = label_of(jump.label.as_ref());
                quote!(Break(#label, #value))
            }
            Expr::Continue(jump) => {
                let label = label_of(jump.label.as_ref());
                quote!(Continue(#label))
            }
            Expr::Return(jump) => {
                let value = optional(jump.expr.as_mut().map(|value| self.expr(value)));
                quote!(Return(#value))
            }
            Expr::Closure(_) => return self.unsupported(span, "closures are"),
            Expr::Unsafe(_) | Expr::RawAddr(_) => return self.unsupported(span, "`unsafe` and raw pointers are"),
            Expr::Let(_) => return self.unsupported(span, "`if let` and `while let` are"),
            Expr::Try(attempt) => return self.unsupported(attempt.question_token.span, "`?` is"),
            Expr::Range(_) => return self.unsupported(span, "a range outside `for` and `contains` is"),
            _ => return self.unsupported(span, "this kind of expression is"),
        };
        node(span, kind)
    }

    fn arm(&mut self, arm: &mut Arm) -> TokenStream {
        let pattern = self.pattern(&arm.pat, true);
        let guard = optional(arm.guard.as_mut().map(|(_, guard)| self.expr(guard)));
        let body = self.expr(&mut arm.body);
        arm.comma.get_or_insert_default();
        quote!((#pattern, #guard, #body))
    }

    pub(super) fn range(&mut self, range: &mut ExprRange) -> TokenStream {
        let [start, end] =
            [&mut range.start, &mut range.end].map(|end| optional(end.as_mut().map(|end| self.expr(end))));
        let is_inclusive = matches!(range.limits, RangeLimits::Closed(_));
        quote!(__hat::Range { start: #start, end: #end, is_inclusive: #is_inclusive })
    }

    /// What a `for` runs over.
    fn items(&mut self, expr: &mut Expr, conditions: &mut Conditions) -> TokenStream {
        let expr = bare(expr);
        let adapter = match expr {
            Expr::Range(range) => {
                let range = self.range(range);
                Some(quote!(Range(#range)))
            }
            Expr::MethodCall(call) if call.method == "into_iter" => {
                let items = self.items(&mut call.receiver, conditions);
                let holds = is_iterable(&self.receiver(call));
                conditions.push((call.method.span(), quote!(Means("into_iter", #holds))));
                return items;
            }
            Expr::MethodCall(call) => self.adapter(call, conditions),
            _ => None,
        };
        let items = adapter.unwrap_or_else(|| {
            let collection = self.expr(expr);
            quote!(Of(#collection))
        });
        quote!(::std::boxed::Box::new(__hat::Items::#items))
    }

    fn adapter(&mut self, call: &mut ExprMethodCall, conditions: &mut Conditions) -> Option<TokenStream> {
        let (span, name) = (call.method.span(), call.method.to_string());
        let variant = match &*name {
            "iter" | "iter_mut" => {
                let (collection, access) = (self.expr(&mut call.receiver), access(name == "iter_mut"));
                let meaning = method_meaning(&self.receiver(call), &call.method, 0, optional(None::<Ident>));
                conditions.push((span, quote!(Means(#name, #meaning.is_builtin()))));
                return Some(quote!(Borrowed(#collection, #access)));
            }
            "rev" => quote!(Reversed),
            "enumerate" => quote!(Enumerated),
            "copied" | "cloned" => quote!(Copied),
            "step_by" => quote!(StepBy),
            "skip" => quote!(Skip),
            "take" => quote!(Take),
            "zip" => quote!(Zip),
            _ => return None,
        };
        let inner = self.items(&mut call.receiver, conditions);
        let site = self.receiver(call);
        let holds = is_iterator(&site);
        conditions.push((span, quote!(Means(#name, #holds))));
        if name == "cloned" {
            conditions.push((span, quote_spanned!(span=> CloneCopies(#site.item()))));
        }
        let argument = call
            .args
            .first_mut()
            .map(|first| if name == "zip" { self.items(first, conditions) } else { self.expr(first) });
        Some(quote!(#variant(#inner, #argument)))
    }
}

/// The `#[cfg]` that a statement starts with.
fn conditional_compilation(stmt: &Stmt) -> Option<Span> {
    let outer = |input: parse::ParseStream| Ok((Attribute::parse_outer(input)?, input.parse::<TokenStream>()?));
    let (attributes, _) = parse::Parser::parse2(outer, stmt.to_token_stream()).ok()?;
    attributes.iter().find(|attribute| attribute.path().is_ident("cfg")).map(Spanned::span)
}
