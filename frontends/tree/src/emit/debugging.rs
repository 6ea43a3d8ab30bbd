//! Traps and printing.

use super::spelling::quoted;
use super::*;

impl Emitter<'_> {
    pub(super) fn trap(&mut self, message: Option<&str>, at: Location) {
        let message = message.map(|message| format!(" {{hat.message = {}}}", quoted(message)));
        self.out.effect(format!("hat.trap{}", message.unwrap_or_default()), at);
    }

    pub(super) fn print(&mut self, format: &str, values: &[Expr], at: Location) -> Value {
        let results: Vec<_> = values.iter().map(|value| self.expr(value)).collect();
        let names: Vec<_> = results.into_iter().map(|result| self.out.name(result)).collect();
        let types: Vec<_> = values.iter().map(|value| self.speller.spell(&value.ty)).collect();
        let list =
            if values.is_empty() { String::new() } else { format!(" ({} : {})", names.join(", "), types.join(", ")) };
        self.out.effect(format!("hat.print {}{list}", quoted(format)), at);
        Value::Unit
    }
}
