//! The ops that other crates define.

use super::super::code::{Custom, Instruction};
use super::Decoder;
use hat_dialect::Result;

impl<'c> Decoder<'c> {
    pub(super) fn custom(&mut self) -> Result<'c> {
        let op = self.op;
        let meaning = op.custom().ok_or_else(|| self.unknown())?.meaning(op);
        let (operands, results) = (self.spans(&op.operands())?, self.spans(&op.results())?);
        let masks = op.result_types().into_iter().map(|ty| u64::MAX >> (64 - ty.lane().bits().unwrap_or(64)));
        self.code.customs.push(Custom {
            meaning,
            operands: operands.iter().map(|span| span.first).collect(),
            results: results.iter().map(|span| span.first).zip(masks).collect(),
        });
        self.emit(Instruction::Custom { position: self.code.customs.len() as u32 - 1, lanes: results[0].lanes });
        Ok(())
    }
}
