//! Functions, structured and unstructured control flow, barriers and faults.

use super::super::code::{Instruction, Label, Reg};
use super::super::number::{Binary, Outcomes, Wrapping};
use super::{Decoder, Span};
use hat_dialect::{Block, Entry, FaultKind, For, Function, If, Op, OpKind, Result, Value, While};
use petgraph::graph::DiGraph;
use rustc_hash::FxHashMap;

/// A function that something calls.
struct Callee<'c> {
    function: Function<'c>,
    link: Reg,
    results: Vec<Span>,
    /// The `Call` instructions, which get their target at the end.
    calls: Vec<Label>,
}

pub(super) struct Calls<'c> {
    by_name: FxHashMap<String, Function<'c>>,
    positions: FxHashMap<Function<'c>, usize>,
    /// The kernel is first.
    callees: Vec<Callee<'c>>,
    /// The function that is being decoded.
    current: usize,
    /// Who calls whom.
    edges: Vec<(u32, u32)>,
}

impl<'c> Calls<'c> {
    pub(super) fn new(entry: Entry<'c>) -> Self {
        let siblings = entry.op().parent().map(Op::functions).unwrap_or_default();
        Self {
            by_name: siblings.into_iter().map(|function| (function.name().into_owned(), function)).collect(),
            positions: FxHashMap::default(),
            callees: Vec::new(),
            current: 0,
            edges: Vec::new(),
        }
    }
}

impl<'c> Decoder<'c> {
    pub(super) fn functions(&mut self, entry: Entry<'c>) -> Result<'c> {
        self.callee(entry.0)?;
        let mut starts = Vec::new();
        while let Some(callee) = self.calls.callees.get(starts.len()) {
            let (function, link, results) = (callee.function, callee.link, callee.results.clone());
            self.calls.current = starts.len();
            starts.push(self.here());
            self.region(function.0, 0, &results)?;
            if self.calls.current == 0 {
                self.code.end = self.emit(Instruction::End);
            } else {
                self.emit(Instruction::Return { link });
            }
        }
        if let Err(cycle) = petgraph::algo::toposort(&DiGraph::<(), ()>::from_edges(&self.calls.edges), None) {
            let function = self.calls.callees[cycle.node_id().index()].function;
            return Err(function.0.error(format!("`{}` is recursive", function.name())));
        }
        for (callee, start) in std::mem::take(&mut self.calls.callees).into_iter().zip(starts) {
            callee.calls.into_iter().for_each(|call| self.aim(call, start));
        }
        Ok(())
    }

    fn callee(&mut self, function: Function<'c>) -> Result<'c, usize> {
        if let Some(&position) = self.calls.positions.get(&function) {
            return Ok(position);
        }
        let mut results = Vec::new();
        for ty in function.signature().1 {
            let lanes = self.width(ty)?;
            results.push(self.temporary(lanes));
        }
        let link = self.temporary(1).first;
        self.code.links.push(link);
        self.calls.positions.insert(function, self.calls.callees.len());
        self.calls.callees.push(Callee { function, link, results, calls: Vec::new() });
        Ok(self.calls.callees.len() - 1)
    }

    pub(super) fn control(&mut self) -> Result<'c, bool> {
        let op = self.op;
        match op.kind() {
            OpKind::If => self.conditional(If(op))?,
            OpKind::For => self.counted_loop(For(op))?,
            OpKind::While => self.general_loop(While(op))?,
            OpKind::IndexSwitch => self.index_switch()?,
            OpKind::Call => self.call()?,
            OpKind::ExecuteRegion => {
                let results = self.spans(&op.results())?;
                self.region(op, 0, &results)?;
            }
            // The launch ends at its first fault, so no thread ever finds one recorded.
            OpKind::LeaveIfFaulted => {}
            OpKind::Prefetch => {}
            _ => {
                let Some(instruction) = self.stop()? else { return Ok(false) };
                self.emit(instruction);
            }
        }
        Ok(true)
    }

    /// An op that may stop the thread.
    fn stop(&mut self) -> Result<'c, Option<Instruction>> {
        let op = self.op;
        if !matches!(op.kind(), OpKind::Barrier | OpKind::Trap | OpKind::Assert | OpKind::Check | OpKind::Fault) {
            return Ok(None);
        }
        let operands: Vec<_> = self.spans(&op.operands())?.iter().map(|span| span.first).collect();
        let kind = op.optional_keyword().unwrap_or(FaultKind::Trap);
        Ok(Some(match (op.kind(), &operands[..]) {
            (OpKind::Barrier, _) => Instruction::Barrier,
            (OpKind::Fault, &[x, y, z, ref details @ ..]) => {
                Instruction::Fault { kind, work_item: [x, y, z], details: details.try_into().ok() }
            }
            (_, &[condition, ref details @ ..]) => {
                Instruction::Check { kind, condition, lanes: 1, details: details.try_into().ok() }
            }
            _ => Instruction::Check { kind, condition: self.constant(0).first, lanes: 1, details: None },
        }))
    }

    fn jump(&mut self) -> Label {
        self.emit(Instruction::Jump { target: 0 })
    }

    fn jump_unless(&mut self, condition: Span) -> Label {
        self.emit(Instruction::JumpUnless { condition: condition.first, target: 0 })
    }

    fn aim(&mut self, jump: Label, at: Label) {
        match &mut self.code.instructions[jump as usize] {
            Instruction::Jump { target }
            | Instruction::JumpUnless { target, .. }
            | Instruction::Call { target, .. } => {
                *target = at;
            }
            other => unreachable!("{other:?} has no target"),
        }
    }

    fn land(&mut self, jump: Label) {
        self.aim(jump, self.here());
    }

    /// Copies all values at once: one may be in the registers that another goes to.
    fn pass(&mut self, to: &[Span], values: &[Value<'c>]) -> Result<'c> {
        let mut sources = self.spans(values)?;
        for (position, source) in sources.iter_mut().enumerate() {
            if *source != to[position] && to[..=position].iter().any(|target| target.overlaps(*source)) {
                *source = self.concatenate(&[*source]);
            }
        }
        to.iter().zip(sources).for_each(|(&to, from)| self.copy(to, from));
        Ok(())
    }

    /// Decodes a region, which leaves what it yields or returns in `results` and goes on with the next instruction.
    fn region(&mut self, owner: Op<'c>, region: usize, results: &[Span]) -> Result<'c> {
        let blocks = owner.region_blocks(region);
        let (mut starts, mut branches, mut exits) = (FxHashMap::default(), Vec::new(), Vec::new());
        for &block in &blocks {
            starts.insert(block, self.here());
            let terminator = self.body(block)?;
            match terminator.kind() {
                OpKind::Yield | OpKind::Return => {
                    self.pass(results, &terminator.operands())?;
                    exits.extend((Some(&block) != blocks.last()).then(|| self.jump()));
                }
                OpKind::Br | OpKind::CondBr | OpKind::Switch => self.branch(&mut branches)?,
                OpKind::Unreachable => {
                    self.emit(Instruction::Unreachable);
                }
                _ => return Err(self.unknown()),
            }
        }
        branches.into_iter().for_each(|(jump, block)| self.aim(jump, starts[&block]));
        exits.into_iter().for_each(|jump| self.land(jump));
        Ok(())
    }

    /// Decodes a block up to its terminator, which becomes the current op.
    fn body(&mut self, block: Block<'c>) -> Result<'c, Op<'c>> {
        let mut ops = block.ops();
        let terminator = ops.pop().ok_or_else(|| self.unsupported("an empty block"))?;
        ops.into_iter().try_for_each(|op| self.decode(op))?;
        self.enter(terminator);
        Ok(terminator)
    }

    fn branch(&mut self, branches: &mut Vec<(Label, Block<'c>)>) -> Result<'c> {
        let (op, mut operands) = (self.op, self.op.operands());
        let selector = if op.kind() == OpKind::Br { None } else { Some(self.span(operands.remove(0))?) };
        let mut edges: Vec<_> = op
            .successors()
            .into_iter()
            .map(|block| (block, operands.drain(..block.arguments().len()).collect::<Vec<_>>()))
            .collect();
        let mut cases = vec![1];
        if op.kind() == OpKind::Switch {
            edges.rotate_left(1);
            let values = op.attr("case_values").map_or(Some(Vec::new()), |values| values.as_bits());
            cases = values.ok_or_else(|| self.unsupported("cases of this type"))?;
        }
        for (position, (block, values)) in edges.into_iter().enumerate() {
            let skip = selector.zip(cases.get(position)).map(|(selector, &case)| {
                let matches = self.compare(selector, Outcomes::EQUAL, case);
                self.jump_unless(matches)
            });
            let arguments = self.spans(&block.arguments())?;
            self.pass(&arguments, &values)?;
            branches.push((self.jump(), block));
            skip.into_iter().for_each(|jump| self.land(jump));
        }
        Ok(())
    }

    fn conditional(&mut self, branch: If<'c>) -> Result<'c> {
        let (condition, results) = (self.span(branch.condition())?, self.spans(&branch.0.results())?);
        let mut skip = self.jump_unless(condition);
        self.region(branch.0, 0, &results)?;
        if branch.else_block().is_some() {
            let end = self.jump();
            self.land(skip);
            self.region(branch.0, 1, &results)?;
            skip = end;
        }
        self.land(skip);
        Ok(())
    }

    fn index_switch(&mut self) -> Result<'c> {
        let op = self.op;
        let (selector, results, mut ends) = (self.operand(0)?, self.spans(&op.results())?, Vec::new());
        for (position, case) in op.attr("cases").and_then(|cases| cases.as_ints()).into_iter().flatten().enumerate() {
            self.enter(op);
            let matches = self.compare(selector, Outcomes::EQUAL, case as u64);
            let skip = self.jump_unless(matches);
            self.region(op, position + 1, &results)?;
            ends.push(self.jump());
            self.land(skip);
        }
        self.region(op, 0, &results)?;
        ends.into_iter().for_each(|jump| self.land(jump));
        Ok(())
    }

    fn counted_loop(&mut self, repeat: For<'c>) -> Result<'c> {
        let (int, arguments) = (self.int(repeat.counter().ty())?, self.spans(&repeat.body().arguments())?);
        let (counter, upper, step) = (arguments[0], self.span(repeat.upper())?, self.span(repeat.step())?);
        self.pass(&arguments, &[vec![repeat.lower()], repeat.inits()].concat())?;
        let start = self.here();
        let more = self.binary(Binary::CompareInt(int, repeat.sign(), Outcomes(Outcomes::LESS)), counter, upper);
        let exit = self.jump_unless(more);
        self.region(repeat.0, 0, &arguments[1..])?;
        self.enter(repeat.0);
        let op = Binary::Wrapping(Wrapping::Add, int);
        self.emit(Instruction::Binary { op, to: counter.first, a: counter.first, b: step.first, lanes: 1 });
        self.emit(Instruction::Jump { target: start });
        self.land(exit);
        repeat.0.results().into_iter().zip(&arguments[1..]).for_each(|(value, &span)| self.bind(value, span));
        Ok(())
    }

    fn general_loop(&mut self, repeat: While<'c>) -> Result<'c> {
        let carried = self.spans(&repeat.before().arguments())?;
        self.pass(&carried, &repeat.0.operands())?;
        let start = self.here();
        self.body(repeat.before())?;
        let (condition, forwarded) = (self.span(repeat.condition())?, self.spans(&repeat.forwarded())?);
        let exit = self.jump_unless(condition);
        repeat.after().arguments().into_iter().zip(&forwarded).for_each(|(value, &span)| self.bind(value, span));
        self.region(repeat.0, 1, &carried)?;
        self.enter(repeat.0);
        self.emit(Instruction::Jump { target: start });
        self.land(exit);
        repeat.0.results().into_iter().zip(forwarded).for_each(|(value, span)| self.bind(value, span));
        Ok(())
    }

    fn call(&mut self) -> Result<'c> {
        let (op, name) = (self.op, self.op.str_attr("callee").unwrap_or_default());
        let function = *self.calls.by_name.get(&*name).ok_or_else(|| op.error(format!("`{name}` has no body")))?;
        let (position, parameters) = (self.callee(function)?, self.spans(&function.params())?);
        self.calls.edges.push((self.calls.current as u32, position as u32));
        self.pass(&parameters, &op.operands())?;
        let call = self.emit(Instruction::Call { target: 0, link: self.calls.callees[position].link });
        self.calls.callees[position].calls.push(call);
        for (value, from) in op.results().into_iter().zip(self.calls.callees[position].results.clone()) {
            let to = self.span(value)?;
            self.copy(to, from);
        }
        Ok(())
    }
}
