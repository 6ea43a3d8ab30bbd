//! Blocks, branches and loops.

use super::hoisting::has_glob;
use super::*;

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
            let value = self.expr(&mut init.expr);
            let Pat::Type(PatType { ty, .. }) = &local.pat else { return value };
            wrap(&mut init.expr, |value| quote!({ let __value: #ty = #value; __value }));
            let ty = self.type_of(&mut init.expr);
            node(span, quote!(Cast(#value, #ty)))
        });
        if let Some((_, otherwise)) = local.init.as_mut().and_then(|init| init.diverge.as_mut()) {
            let (otherwise, pattern) = (self.expr(otherwise), self.pattern(&local.pat, true));
            return node(span, quote!(LetElse(#pattern, #value, #otherwise)));
        }
        let (pattern, value) = (self.pattern(&local.pat, false), optional(value));
        node(span, quote!(Let(#pattern, #value)))
    }

    pub(super) fn control(&mut self, expr: &mut Expr) -> TokenStream {
        let span = expr.span();
        let kind = match expr {
            Expr::Block(block) => return self.block(block.label.as_ref(), &mut block.block),
            Expr::If(branch) => {
                let (condition, then) =
                    self.scoped(|this| (this.expr(&mut branch.cond), this.block(None, &mut branch.then_branch)));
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
                let label = label_of(label.as_ref().map(|label| &label.name));
                let (condition, body) = self.scoped(|this| (this.expr(cond), this.block(None, body)));
                quote!(Loop(#label, ::core::option::Option::Some(#condition), #body))
            }
            Expr::ForLoop(ExprForLoop { label, pat, expr, body, .. }) => {
                let (label, items) = (label_of(label.as_ref().map(|label| &label.name)), self.expr(expr));
                let (pattern, body) = self.scoped(|this| (this.pattern(pat, false), this.block(None, body)));
                quote!(For(#label, #pattern, #items, #body))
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
            Expr::Closure(closure) => self.closure(closure),
            // Nothing unsafe can be called, so such a block only serves to read a union.
            Expr::Unsafe(block) => return self.block(None, &mut block.block),
            Expr::RawAddr(_) => return self.unsupported(span, "raw pointers are"),
            Expr::Let(test) => {
                let (value, pattern) = (self.expr(&mut test.expr), self.pattern(&test.pat, true));
                quote!(Matches(#pattern, #value))
            }
            Expr::Try(ExprTry { expr: option, question_token, .. }) => {
                *expr = parse_quote_spanned! {question_token.span=>
                    match (#option) {
                        ::core::option::Option::Some(__present) => __present,
                        _ => return ::core::option::Option::None,
                    }
                };
                let node = self.expr(expr);
                wrap(expr, ToTokens::to_token_stream);
                return node;
            }
            Expr::Range(range) => {
                let range = self.range(range);
                quote!(Range(#range))
            }
            _ => return self.unsupported(span, "this kind of expression is"),
        };
        node(span, kind)
    }

    fn arm(&mut self, arm: &mut Arm) -> TokenStream {
        let (earlier, pattern) = (self.binding_alternatives.len(), self.pattern(&arm.pat, true));
        // Rust would try the guard for each alternative that matches.
        if let Some(&span) = self.binding_alternatives.get(earlier).filter(|_| arm.guard.is_some()) {
            self.unsupported(span, "a guard after alternatives with variables is");
        }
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
}

/// The `#[cfg]` that a statement starts with.
fn conditional_compilation(stmt: &Stmt) -> Option<Span> {
    let outer = |input: parse::ParseStream| Ok((Attribute::parse_outer(input)?, input.parse::<TokenStream>()?));
    let (attributes, _) = parse::Parser::parse2(outer, stmt.to_token_stream()).ok()?;
    attributes.iter().find(|attribute| attribute.path().is_ident("cfg")).map(Spanned::span)
}
