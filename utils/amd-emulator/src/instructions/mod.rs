//! Turns a disassembly into closures. Each module knows one family of instructions, and gives `None` for the rest.

mod access;
mod address;
mod atomic;
mod control;
mod lanes;
mod scalar;
mod source;
mod vector;

use crate::Result;
use crate::memory::Memory;
use crate::syntax::Statement;
use crate::wave::{State, Wave};
use std::collections::BTreeMap;
use std::sync::Arc;

type Step = Box<dyn Fn(&mut Wave, &mut Memory) -> Result + Send + Sync>;

/// An instruction that needs no memory, and cannot fail.
fn step(run: impl Fn(&mut Wave) + Send + Sync + 'static) -> Option<Step> {
    Some(Box::new(move |wave, _| {
        run(wave);
        Ok(())
    }))
}

/// What the meaning of an instruction depends on.
#[derive(Clone, Copy)]
pub struct Context {
    pub generation: u32,
    pub lanes: usize,
}

/// The address of each instruction.
#[derive(Clone)]
struct Addresses(Arc<[u64]>);

impl Addresses {
    fn position_of(&self, address: u64) -> Result<usize> {
        self.0.binary_search(&address).map_err(|_| format!("no instruction starts at {address:#x}"))
    }
}

pub struct Program {
    steps: Vec<Step>,
    texts: Vec<String>,
    addresses: Addresses,
}

impl Program {
    pub fn position_of(&self, address: u64) -> Result<usize> {
        self.addresses.position_of(address)
    }

    /// Runs a wave until it ends or reaches a barrier.
    pub fn run(&self, wave: &mut Wave, memory: &mut Memory, steps_left: &mut u64) -> Result {
        while wave.state == State::Running {
            let position = wave.next;
            let step = self.steps.get(position).ok_or("a wave ran past the end of the code")?;
            let located = |problem: &str| format!("{problem}, at `{}`", self.texts[position]);
            *steps_left = steps_left.checked_sub(1).ok_or_else(|| located("a group seems to hang"))?;
            wave.next += 1;
            step(wave, memory).map_err(|problem| located(&problem))?;
        }
        Ok(())
    }
}

/// Decodes the output of `llvm-objdump` for code that is loaded at `image`. Fails with an example of each mnemonic that
/// has an unknown form, whether or not it would run.
pub fn decode(listing: &str, image: u64, context: Context) -> Result<Program> {
    let lines = listing.lines().filter_map(|line| {
        let (text, comment) = line.strip_prefix('\t')?.split_once("//")?;
        Some((text.trim().to_owned(), image + u64::from_str_radix(comment.split(':').next()?.trim(), 16).ok()?))
    });
    let (mut texts, addresses): (Vec<_>, Vec<_>) = lines.unzip();
    lanes::spell_out_indexing(&mut texts);
    let addresses = Addresses(addresses.into());
    let (mut steps, mut unknown) = (Vec::new(), BTreeMap::new());
    for (text, &address) in texts.iter().zip(&*addresses.0) {
        let mut statements: Vec<_> = text.split(" :: ").map(Statement::parse).collect();
        let step = match &mut statements[..] {
            [one] => (control::decode(one, address, &addresses))
                .or_else(|| lanes::decode(one))
                .or_else(|| access::decode(one, context))
                .or_else(|| atomic::decode(one, context))
                .or_else(|| scalar::decode(one))
                .or_else(|| vector::decode(std::slice::from_mut(one), context)),
            both => vector::decode(both, context),
        };
        match step.filter(|_| statements.iter().all(|statement| statement.modifiers.is_empty())) {
            Some(step) => steps.push(step),
            None => _ = unknown.insert(statements[0].name, format!("`{text}`")),
        }
    }
    if !unknown.is_empty() {
        return Err(format!("unknown instructions: {}", unknown.into_values().collect::<Vec<_>>().join(", ")));
    }
    Ok(Program { steps, texts, addresses })
}
