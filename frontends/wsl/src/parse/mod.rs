//! A recursive-descent parser. After an error it skips to the next statement or definition.

mod definitions;
mod expressions;
mod habits;
mod operators;
mod statements;

use std::collections::HashSet;

use crate::ast::*;
use crate::errors::{Outcome, Problem, Reported};
use crate::lex::{self, Kind, Token};
use crate::limits;
use crate::source::Span;

/// Parses a whole file.
pub fn file<'a>(text: &'a str, problems: &mut Vec<Problem>) -> File<'a> {
    let mut parser = Parser::new(text, problems);
    while parser.peek().kind != Kind::End {
        let start = parser.position;
        if parser.definition().is_err() {
            parser.recover(start, |_| false);
        }
    }
    parser.file
}

/// Parses text that is one expression.
pub fn expression<'a>(text: &'a str, problems: &mut Vec<Problem>) -> Outcome<Expr<'a>> {
    let mut parser = Parser::new(text, problems);
    let expr = parser.assignment()?;
    if parser.peek().kind == Kind::End { Ok(expr) } else { Err(parser.expected("the end of the value")) }
}

struct Parser<'a, 'p> {
    text: &'a str,
    tokens: Vec<Token<'a>>,
    position: usize,
    depth: usize,
    file: File<'a>,
    problems: &'p mut Vec<Problem>,
    /// Set once a limit is passed: the rest of the file is neither read nor reported.
    has_given_up: bool,
    /// Which of `INFINITY` and `NAN` the program declares itself.
    redefined: HashSet<&'a str>,
    unsupported: HashSet<&'static str>,
}

impl<'a, 'p> Parser<'a, 'p> {
    fn new(text: &'a str, problems: &'p mut Vec<Problem>) -> Self {
        let tokens = lex::tokens(text, problems);
        let (file, redefined, unsupported) = Default::default();
        Self { text, tokens, position: 0, depth: 0, file, problems, has_given_up: false, redefined, unsupported }
    }

    fn ahead(&self, distance: usize) -> Token<'a> {
        self.tokens[(self.position + distance).min(self.tokens.len() - 1)]
    }

    fn peek(&self) -> Token<'a> {
        self.ahead(0)
    }

    fn previous(&self) -> Span {
        self.tokens[self.position.saturating_sub(1)].span
    }

    /// The text from a token to the last one read.
    fn since(&self, start: Span) -> Name<'a> {
        let span = start.to(self.previous());
        Name { text: &self.text[span.start as usize..span.end as usize], span }
    }

    fn advance(&mut self) -> Name<'a> {
        let Token { kind, text, span } = self.peek();
        self.position += usize::from(kind != Kind::End);
        Name { text, span }
    }

    fn at(&self, text: &str) -> bool {
        self.peek().text == text
    }

    fn eat(&mut self, text: &str) -> bool {
        let is_there = self.at(text);
        self.position += usize::from(is_there);
        is_there
    }

    fn expect(&mut self, text: &str) -> Outcome<Span> {
        if self.eat(text) { Ok(self.previous()) } else { Err(self.expected(&format!("`{text}`"))) }
    }

    /// Expects `;`. One that is missing at the end of a line is reported there, and parsing goes on.
    fn semicolon(&mut self) -> Outcome<()> {
        let next = self.peek();
        if !self.at(";") && next.kind != Kind::Invalid && (next.span.line > self.previous().line || self.at("}")) {
            self.error("expected `;`", self.previous().after());
            return Ok(());
        }
        self.expect(";").map(drop)
    }

    fn name(&mut self, what: &str) -> Outcome<Name<'a>> {
        if self.peek().kind == Kind::Identifier { Ok(self.advance()) } else { Err(self.expected(what)) }
    }

    /// The name of a new variable or constant.
    fn declared_name(&mut self) -> Outcome<Name<'a>> {
        let name = self.name("a name")?;
        if matches!(name.text, "INFINITY" | "NAN") {
            self.redefined.insert(name.text);
        }
        Ok(name)
    }

    /// Items separated by commas, up to and with the closing token.
    fn list<T>(&mut self, close: &str, mut item: impl FnMut(&mut Self) -> Outcome<T>) -> Outcome<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(close) {
            items.push(item(self)?);
            if !self.eat(",") && !self.at(close) {
                return Err(self.expected(&format!("`,` or `{close}`")));
            }
        }
        Ok(items)
    }

    fn error(&mut self, message: impl Into<String>, span: Span) -> Reported {
        if !self.has_given_up {
            self.problems.push(Problem::new(message, span));
        }
        Reported
    }

    fn expected(&mut self, what: &str) -> Reported {
        let Token { kind, text, span } = self.peek();
        match kind {
            Kind::Invalid => Reported,
            Kind::End if self.tokens[self.position.saturating_sub(1)].kind == Kind::Invalid => Reported,
            Kind::End => self.error(format!("expected {what}, found the end of the text"), span),
            _ => self.error(format!("expected {what}, found `{text:.40}`"), span),
        }
    }

    fn unsupported(&mut self, features: &'static str, span: Span) -> Reported {
        self.file.is_abandoned = true;
        if self.unsupported.insert(features) {
            self.error(format!("{features} are unsupported"), span)
        } else {
            Reported
        }
    }

    fn give_up(&mut self, message: String, span: Span) -> Reported {
        self.error(message, span);
        (self.has_given_up, self.file.is_abandoned) = (true, true);
        self.position = self.tokens.len() - 1;
        Reported
    }

    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Outcome<T>) -> Outcome<T> {
        if self.depth > limits::NESTING {
            return Err(
                self.give_up(format!("nesting is deeper than the limit of {}", limits::NESTING), self.peek().span)
            );
        }
        self.depth += 1;
        let result = parse(self);
        self.depth -= 1;
        result
    }

    /// Skips the rest of the statement or definition that starts at `start`: past its `;` or its `}`, or up to a token
    /// outside its braces that `stops`.
    fn recover(&mut self, start: usize, stops: fn(&str) -> bool) {
        if self.has_given_up {
            return;
        }
        let (failed, is_for) = (self.position, self.tokens[start].text == "for");
        let (mut braces, mut parentheses) = (0, 0);
        self.position = start;
        while self.peek().kind != Kind::End && !(braces == 0 && self.position > start && stops(self.peek().text)) {
            let Token { kind, text, .. } = self.peek();
            self.position += 1;
            self.file.doubtful.extend((kind == Kind::Identifier).then_some(text));
            braces += i32::from(text == "{") - i32::from(text == "}");
            parentheses += i32::from(text == "(") - i32::from(text == ")");
            let is_in_header = is_for && parentheses > 0;
            let ends = text == "}" || (text == ";" && !is_in_header) || text.starts_with('#');
            if ends && braces <= 0 && self.position > failed && !self.at("else") {
                break;
            }
        }
        self.position = self.position.max(failed);
    }
}
