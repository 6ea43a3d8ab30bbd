//! Statements with barriers. The whole group runs them together, and `l` is the work-item's position in it.

use super::expression::Want;
use super::scope::{Array, Exit, Generator, Length, Phase, Scalar, Tile};
use super::statement::ATOMICS;
use super::tree::{Node, Type};

impl Generator {
    /// Declares memory that the group shares, and fills it.
    pub(super) fn tile(&mut self) -> Vec<Node> {
        let (ty, slots) = (self.number_type(), self.shape.group);
        let (array, mut statements) = if self.percent(25) {
            let name = self.buffer("shared", ty, self.shape.count);
            (Array { start: "first + ", ..Array::new(name, ty, Length::Fixed(slots)) }, Vec::new())
        } else {
            let name = self.name("tile");
            let declaration = Node::line(format!("threadgroup {ty}[{slots}] {name};"));
            (Array::new(name, ty, Length::Fixed(slots)), vec![declaration])
        };
        statements.push(Node::statement(format!("{} = #;", array.at("l")), [self.expression(ty, Want::ANY)]));
        self.tiles.push(Tile { array: Array { uniform: true, ..array }, phase: Phase::Owned });
        statements
    }

    pub(super) fn group_statement(&mut self) -> Vec<Node> {
        let tile = self.random.u32(..self.tiles.len() as u32) as usize;
        let nest = self.scope.depth < 2;
        match self.random.u32(..10) {
            0 | 1 if nest => vec![self.uniform_loop()],
            2 if nest => {
                let condition = self.expression(Type::Bool, Want::UNIFORM);
                vec![Node::statement("if (#) {#}", [condition, self.converged(|_| ())])]
            }
            3..=5 if self.scope.repeats <= 4 => self.sections(tile),
            6 if matches!(self.tiles[tile].array.ty, Type::Int | Type::Uint) => self.count_into(tile),
            _ => self.exchange(tile),
        }
    }

    /// The barrier, if any, that hands a tile over.
    pub(super) fn enter(&mut self, tile: usize, phase: Phase) -> Vec<Node> {
        let before = std::mem::replace(&mut self.tiles[tile].phase, phase);
        if before == phase { Vec::new() } else { vec![Node::line("barrier();")] }
    }

    /// Lets all read the tile, and reads it.
    pub(super) fn consume(&mut self, tile: usize) -> Vec<Node> {
        let mut statements = self.enter(tile, Phase::Readable);
        let (array, slots) = (self.tiles[tile].array.clone(), self.shape.group);
        let (text, children) = match self.random.u32(..4) {
            0 => (array.at(&format!("(l + {}) % {slots}", self.random.u64(1..=slots))), Vec::new()),
            1 => (array.at(&format!("{} - l", slots - 1)), Vec::new()),
            2 => (format!("(l > 0 ? {} : {})", array.at("l - 1"), array.at("0")), Vec::new()),
            _ => self.element(&array, Want::SMALL),
        };
        statements.push(self.assign(Node::expression(array.ty, text, children)));
        statements
    }

    fn exchange(&mut self, tile: usize) -> Vec<Node> {
        let mut statements = self.enter(tile, Phase::Owned);
        let array = self.tiles[tile].array.clone();
        let store = format!("{} = #;", array.at("l"));
        let text = if self.percent(25) {
            format!("if (l {}) {store}", self.pick(&["== 0", "< 5", "% 2 == 1"]))
        } else {
            store
        };
        statements.push(Node::statement(text, [self.expression(array.ty, Want::ANY)]));
        statements.extend(self.consume(tile));
        statements
    }

    fn count_into(&mut self, tile: usize) -> Vec<Node> {
        let function = self.pick(&ATOMICS);
        let mut statements = self.enter(tile, Phase::Atomic(function));
        let array = self.tiles[tile].array.clone();
        let slot = array.at(&format!("# % {}", self.shape.group.min(self.pick(&[1, 4, 1024]))));
        let operands = [self.expression(Type::Uint, Want::SMALL), self.expression(array.ty, Want::SMALL)];
        statements.push(Node::statement(format!("Interlocked{function}(&{slot}, #);"), operands));
        statements.extend(self.consume(tile));
        statements
    }

    fn uniform_loop(&mut self) -> Node {
        let (k, trips) = (self.name("k"), self.random.u64(1..5));
        let limit = match self.percent(50) {
            true => Node::leaf(Type::Uint, Type::Uint.literal(trips)),
            false => self.expression(Type::Uint, Want::UNIFORM),
        };
        let body = self.converged(|this| {
            this.scope.scalars.push(Scalar::counter(&k, trips - 1, true));
            this.scope.repeats = this.scope.repeats.max(1) * trips;
        });
        Node::statement(format!("for (uint {k} = 0; {k} < # % {}; {k}++) {{#}}", trips + 1), [limit, body])
    }

    /// A block with barriers, which leaves every tile as it found it.
    fn converged(&mut self, prepare: impl FnOnce(&mut Self)) -> Node {
        self.nested(|this| {
            let before = this.tiles.clone();
            (this.scope.can_leave_loop, this.scope.exit) = (false, Exit::Barred);
            prepare(this);
            let mut statements = this.exchange(0);
            statements.extend(this.statements(2));
            this.tiles = before;
            statements.push(Node::line("barrier();"));
            statements
        })
    }
}
