//! Functions and structured control flow. Each closure builds one region and gives the values that it yields.

use crate::{Block, Builder, For, Function, Op, OpKind, OpSpec, Sign, Type, Value, While};

fn types_of<'c>(values: &[Value<'c>]) -> Vec<Type<'c>> {
    values.iter().map(|value| value.ty()).collect()
}

impl<'c> Builder<'c> {
    /// An op with one block for each list of argument types. The blocks have no terminators yet.
    fn with_blocks(self, kind: OpKind, operands: &[Value<'c>], results: &[Type<'c>], blocks: &[&[Type<'c>]]) -> Op<'c> {
        let op =
            self.create(OpSpec { name: kind.name(), operands, results, regions: blocks.len(), ..OpSpec::default() });
        for (region, types) in blocks.iter().enumerate() {
            let block = op.add_block(region);
            for &ty in *types {
                block.add_argument(ty);
            }
        }
        op
    }

    /// Builds at the end of `block`, with this builder's location.
    pub fn inside(self, block: Block<'c>) -> Self {
        Self::at_end(block).at(self.location())
    }

    /// `scf.yield`.
    pub fn yield_values(self, values: &[Value<'c>]) {
        self.op(OpKind::Yield, values, &[], &[]);
    }

    /// A public `func.func` whose body is still empty.
    pub fn function(self, name: &str, params: &[Type<'c>], results: &[Type<'c>]) -> Function<'c> {
        let (ir, op) = (self.ir(), self.with_blocks(OpKind::Func, &[], &[], &[params]));
        op.set_attr("sym_name", ir.str_attr(name));
        op.set_attr("function_type", ir.type_attr(ir.function_type(params, results)));
        Function(op)
    }

    /// `func.call`.
    pub fn call(self, callee: Function<'c>, arguments: &[Value<'c>]) -> Vec<Value<'c>> {
        let name = [("callee", self.ir().symbol_attr(&callee.name()))];
        self.op(OpKind::Call, arguments, &callee.signature().1, &name).results()
    }

    /// `scf.if` without `else`.
    pub fn if_then(self, condition: Value<'c>, build: impl FnOnce(Self)) {
        let spec = OpSpec { name: OpKind::If.name(), operands: &[condition], regions: 2, ..OpSpec::default() };
        let inner = self.inside(self.create(spec).add_block(0));
        build(inner);
        inner.yield_values(&[]);
    }

    /// `scf.if`. The closure builds the branch for true, then the one for false.
    pub fn if_else(self, condition: Value<'c>, mut build: impl FnMut(Self, bool) -> Vec<Value<'c>>) -> Vec<Value<'c>> {
        let op = self.with_blocks(OpKind::If, &[condition], &[], &[&[], &[]]);
        for (region, taken) in [(0, true), (1, false)] {
            let inner = self.inside(op.block(region));
            inner.yield_values(&build(inner, taken));
        }
        let types = types_of(&op.block(0).terminator().operands());
        if types.is_empty() { Vec::new() } else { op.extend(&[], &types).results() }
    }

    /// `scf.for` whose body is still empty. `bounds` are the lower bound, the upper bound and the step.
    pub fn open_for(self, sign: Sign, bounds: [Value<'c>; 3], inits: &[Value<'c>]) -> For<'c> {
        let arguments = types_of(&[&bounds[..1], inits].concat());
        let op = self.with_blocks(OpKind::For, &[&bounds, inits].concat(), &arguments[1..], &[&arguments]);
        if sign == Sign::Unsigned {
            op.set_attr("unsignedCmp", self.ir().unit_attr());
        }
        For(op)
    }

    /// `scf.for`. The closure gets the counter and the carried values.
    pub fn for_loop(
        self,
        sign: Sign,
        bounds: [Value<'c>; 3],
        inits: &[Value<'c>],
        build: impl FnOnce(Self, Value<'c>, &[Value<'c>]) -> Vec<Value<'c>>,
    ) -> Vec<Value<'c>> {
        let op = self.open_for(sign, bounds, inits);
        let inner = self.inside(op.body());
        inner.yield_values(&build(inner, op.counter(), &op.carried()));
        op.0.results()
    }

    /// `scf.for` over the `index` values from 0 to below `count`, carrying nothing.
    pub fn repeat(self, count: Value<'c>, step: i64, build: impl FnOnce(Self, Value<'c>)) {
        self.for_loop(Sign::Signed, [self.index(0), count, self.index(step)], &[], |inner, counter, _| {
            build(inner, counter);
            Vec::new()
        });
    }

    /// `scf.while` whose blocks are still empty. The first ends with [`Self::condition`], the second with a yield.
    pub fn open_while(self, inits: &[Value<'c>], results: &[Type<'c>]) -> While<'c> {
        While(self.with_blocks(OpKind::While, inits, results, &[&types_of(inits), results]))
    }

    /// `scf.condition`.
    pub fn condition(self, go_on: Value<'c>, forwarded: &[Value<'c>]) {
        self.op(OpKind::Condition, &[&[go_on], forwarded].concat(), &[], &[]);
    }

    /// A loop that runs at least once. The closure gives whether to go on, and the next carried values.
    pub fn do_while(
        self,
        inits: &[Value<'c>],
        build: impl FnOnce(Self, &[Value<'c>]) -> (Value<'c>, Vec<Value<'c>>),
    ) -> Vec<Value<'c>> {
        let op = self.open_while(inits, &types_of(inits));
        let inner = self.inside(op.before());
        let (go_on, next) = build(inner, &op.before().arguments());
        inner.condition(go_on, &next);
        self.inside(op.after()).yield_values(&op.after().arguments());
        op.0.results()
    }
}
