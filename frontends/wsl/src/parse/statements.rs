//! Statements.

use hat_tree::Test;

use super::definitions::{size_arguments, space};
use super::*;

impl<'a> Parser<'a, '_> {
    pub(super) fn block(&mut self) -> Outcome<Vec<Stmt<'a>>> {
        let open = self.expect("{")?;
        let stmts = self.stmts(|text| text == "}");
        self.close(open).map(|()| stmts)
    }

    fn close(&mut self, open: Span) -> Outcome<()> {
        match self.eat("}") {
            true => Ok(()),
            false if self.tokens[self.position - 1].kind == Kind::Invalid => Err(Reported),
            false => Err(self.give_up("this `{` is never closed".into(), open)),
        }
    }

    fn stmts(&mut self, stops: fn(&str) -> bool) -> Vec<Stmt<'a>> {
        let mut stmts = Vec::new();
        while self.peek().kind != Kind::End && !stops(self.peek().text) {
            let (start, span) = (self.position, self.peek().span);
            stmts.push(self.stmt().unwrap_or_else(|Reported| {
                self.recover(start, stops);
                Stmt { kind: StmtKind::Invalid, span }
            }));
        }
        stmts
    }

    fn stmt(&mut self) -> Outcome<Stmt<'a>> {
        let span = self.peek().span;
        let kind = self.nested(|this| match this.peek().text {
            "{" => this.block().map(StmtKind::Block),
            "if" => this.if_stmt(),
            "for" => this.for_loop(),
            "while" => this.while_loop(),
            "do" => this.do_loop(),
            "switch" => this.switch(),
            _ => {
                let kind = this.jump().unwrap_or_else(|| this.simple())?;
                this.semicolon().map(|()| kind)
            }
        })?;
        Ok(Stmt { kind, span })
    }

    /// The statement after a condition. Braces around it are no further level of nesting.
    fn body(&mut self) -> Outcome<Stmt<'a>> {
        let span = self.peek().span;
        if self.at("{") { Ok(Stmt { kind: StmtKind::Block(self.block()?), span }) } else { self.stmt() }
    }

    fn jump(&mut self) -> Option<Outcome<StmtKind<'a>>> {
        let kind = match self.peek().text {
            "break" => StmtKind::Break,
            "continue" => StmtKind::Continue,
            "fallthrough" => StmtKind::Fallthrough,
            "trap" => StmtKind::Trap,
            _ => return self.eat("return").then(|| self.expr_before(";").map(StmtKind::Return)),
        };
        self.advance();
        Some(Ok(kind))
    }

    fn expr_before(&mut self, end: &str) -> Outcome<Option<Expr<'a>>> {
        (!self.at(end)).then(|| self.expr()).transpose()
    }

    /// Declarations, an expression or nothing, without the `;`.
    fn simple(&mut self) -> Outcome<StmtKind<'a>> {
        let is_constant = self.eat("const");
        if !is_constant && !self.at_declaration() {
            return Ok(self.expr_before(";")?.map_or(StmtKind::Empty, StmtKind::Expr));
        }
        let (ty, mut declarators) = (Box::new(self.ty()?), Vec::new());
        while declarators.is_empty() || self.eat(",") {
            let name = self.declared_name()?;
            self.refuse_c_array(&ty, name)?;
            declarators.push(Declarator { name, value: self.eat("=").then(|| self.assignment()).transpose()? });
        }
        Ok(StmtKind::Variables { is_constant, ty, declarators })
    }

    /// Whether a type and a name come next. As in C, `a * b;` is a declaration.
    fn at_declaration(&self) -> bool {
        if self.peek().kind != Kind::Identifier {
            return space(self.peek().text).is_some();
        }
        if self.at_type_arguments() {
            return true;
        }
        let (mut distance, mut brackets) = (1, 0);
        loop {
            let token = self.ahead(distance);
            match token.text {
                "" | ";" => return false,
                "[" => brackets += 1,
                "]" if brackets > 0 => brackets -= 1,
                _ if brackets > 0 => {}
                "*" => {}
                text if space(text).is_some() => return true,
                _ if token.kind != Kind::Identifier => return false,
                _ => return self.ahead(distance - 1).text != "*" || matches!(self.ahead(distance + 1).text, "=" | ";"),
            }
            distance += 1;
        }
    }

    /// Whether the `<` after the next name starts type arguments, and is no comparison.
    pub(super) fn at_type_arguments(&self) -> bool {
        let name = self.peek().text;
        let is_generic = size_arguments(name).is_some() || crate::check::unsupported_type(name).is_some();
        self.ahead(1).text == "<"
            && (self.ahead(2).text == ">" || is_generic && matches!(self.ahead(3).text, "," | ">"))
    }

    fn condition(&mut self) -> Outcome<Expr<'a>> {
        self.expect("(")?;
        let condition = self.expr()?;
        self.expect(")").map(|_| condition)
    }

    fn if_stmt(&mut self) -> Outcome<StmtKind<'a>> {
        let mut branches = Vec::new();
        while self.eat("if") {
            branches.push((self.condition()?, self.body()?));
            if !self.eat("else") {
                return Ok(StmtKind::If(branches, None));
            }
        }
        Ok(StmtKind::If(branches, Some(self.body()?.into())))
    }

    fn for_loop(&mut self) -> Outcome<StmtKind<'a>> {
        self.advance();
        self.expect("(")?;
        let start = Some(Stmt { span: self.peek().span, kind: self.simple()? });
        self.expect(";")?;
        let condition = self.expr_before(";")?;
        self.expect(";")?;
        let step = self.expr_before(")")?;
        self.expect(")")?;
        Ok(StmtKind::Loop(Loop { start, condition, step, body: self.body()?, test: Test::First }.into()))
    }

    fn while_loop(&mut self) -> Outcome<StmtKind<'a>> {
        self.advance();
        let (condition, body) = (Some(self.condition()?), self.body()?);
        Ok(StmtKind::Loop(Loop { start: None, condition, step: None, body, test: Test::First }.into()))
    }

    fn do_loop(&mut self) -> Outcome<StmtKind<'a>> {
        self.advance();
        let body = self.body()?;
        self.expect("while")?;
        let condition = Some(self.condition()?);
        self.semicolon()?;
        Ok(StmtKind::Loop(Loop { start: None, condition, step: None, body, test: Test::AfterBody }.into()))
    }

    fn switch(&mut self) -> Outcome<StmtKind<'a>> {
        self.advance();
        let (subject, open) = (self.condition()?, self.expect("{")?);
        let mut cases = Vec::new();
        while self.peek().kind != Kind::End && !self.at("}") {
            let span = self.peek().span;
            let value = match self.eat("case") {
                true => Some(self.assignment()?),
                false if self.eat("default") => None,
                false => return Err(self.expected("`case` or `default`")),
            };
            self.expect(":")?;
            cases.push(Case { value, span, body: self.stmts(|text| matches!(text, "}" | "case" | "default")) });
        }
        self.close(open).map(|()| StmtKind::Switch(subject, cases))
    }
}
