//! The idioms that the optimiser looks for: stencils, and loops that read device memory again and again.
//!
//! The work-item is number `i` of `n`, at `x` and `y` in a `w` by `h` grid.

use super::expression::{Want, cast};
use super::scope::{Array, Generator, Length, Scalar};
use super::tree::{Node, Type};

impl Generator {
    pub(super) fn pattern(&mut self) -> Vec<Node> {
        let (ty, sum) = (self.number_type(), self.name("sum"));
        let declaration = Node::statement(format!("{ty} {sum} = #;"), [self.expression(ty, Want::SMALL)]);
        let pattern = match self.random.u32(..10) {
            0 | 1 => self.stencil(ty, &sum),
            2 | 3 => self.convolution(ty, &sum),
            4 => self.walk(ty, &sum),
            _ => self.contraction(ty, &sum),
        };
        vec![declaration, pattern, self.assign(Node::leaf(ty, sum))]
    }

    fn input(&mut self, ty: Type) -> Array {
        let is_input = |it: &Array| matches!(it.length, Length::Input(_));
        let found = self.array(|it| is_input(it) && it.ty == ty).or_else(|| self.array(is_input));
        found.expect("every kernel has an input")
    }

    fn read(&mut self, ty: Type, subscript: &str, most: u64) -> Node {
        let array = self.input(ty);
        self.fit(&array, most);
        cast(ty, Node::leaf(array.ty, array.at(subscript)))
    }

    fn stencil(&mut self, ty: Type, sum: &str) -> Node {
        let (array, shape) = (self.input(ty), self.shape);
        self.fit(&array, shape.count.max(shape.width * shape.height) - 1);
        let (guard, subscripts): (_, &[_]) = self.pick(&[
            (
                "x > 0 && x < w - 1 && y > 0 && y < h - 1",
                &["i - 1", "i + 1", "i - w", "i + w", "i - w - 1", "i + w + 1"][..],
            ),
            (
                "x >= 1 && x + 1 < w && y >= 1",
                &["y * w + x - 1", "y * w + x + 1", "(y - 1) * w + x", "(y - 1) * w + x + 1"],
            ),
            ("i >= 2 && i + 2 < n", &["i - 2", "i - 1", "i", "i + 1", "i + 2"]),
            ("x < w", &["y * w + (x + 1) % w", "y * w + (x + w - 1) % w", "(y + 1) % h * w + x", "x * h + y"]),
        ]);
        let add = |subscript: &&str| {
            Node::statement(format!("{sum} += #;"), [cast(ty, Node::leaf(array.ty, array.at(subscript)))])
        };
        Node::statement(format!("if ({guard}) {{#}}"), [Node::block(subscripts.iter().map(add).collect())])
    }

    fn convolution(&mut self, ty: Type, sum: &str) -> Node {
        let (radius, shape) = (self.random.u64(1..4), self.shape);
        let (side, last) = (2 * radius + 1, shape.width * shape.height - 1);
        let (u, v) = (self.name("u"), self.name("v"));
        let range = |name: &str| format!("for (int {name} = -{radius}; {name} <= {radius}; {name}++)");
        let (column, row) = (format!("int(x) + {u}"), format!("int(y) + {v}"));
        let weight = self.read(ty, &format!("{u} + {radius}"), side - 1);
        let (header, value) = match self.random.u32(..4) {
            0 => (range(&u), self.read(ty, &format!("y * w + uint(clamp({column}, 0, int(w) - 1))"), last)),
            1 => (range(&u), self.read(ty, &format!("int(i) + {u} + {radius}"), shape.count + side - 2)),
            2 => {
                let subscript = format!("({row} + {radius}) * int(w + {}) + {column} + {radius}", 2 * radius);
                let most = (shape.width + 2 * radius) * (shape.height + 2 * radius) - 1;
                (format!("{} {}", range(&v), range(&u)), self.read(ty, &subscript, most))
            }
            _ => {
                let guard = format!("if ({column} >= 0 && {column} < int(w) && {row} >= 0 && {row} < int(h))");
                let value = self.read(ty, &format!("({row}) * int(w) + {column}"), last);
                (format!("{} {} {guard}", range(&v), range(&u)), value)
            }
        };
        Node::statement(format!("{header} {{\n{sum} += # * #;\n}}"), [value, weight])
    }

    /// A loop whose subscripts would leave the array, if it did not stop or skip.
    fn walk(&mut self, ty: Type, sum: &str) -> Node {
        let (array, k, (start, _)) = (self.input(ty), self.name("k"), self.affine(Want::ANY));
        let (length, trips) = (array.length_text(), self.random.u32(2..24));
        let subscript = format!("{start} + {k} * {}", self.pick(&["1", "3", "w", "n", "wrap"]));
        let counted = format!("for (uint {k} = 0; {k} < {trips}; {k}++) {{\n");
        let (text, subscript) = match self.random.u32(..4) {
            _ if self.takes_risk() => (counted, subscript),
            0 => (format!("for (uint {k} = i; {k} < min({length}, n * {trips}); {k} += n) {{\n"), k),
            1 => (format!("{counted}if ({subscript} >= {length}) break;\n"), subscript),
            _ => (format!("{counted}if ({subscript} < {length}) "), subscript),
        };
        Node::statement(format!("{text}{sum} += #;\n}}"), [cast(ty, Node::leaf(array.ty, array.at(&subscript)))])
    }

    /// A uniform loop over `m` that sums products, like a matrix product in any operand order or an n-body step.
    fn contraction(&mut self, ty: Type, sum: &str) -> Node {
        let (k, m, shape) = (self.name("k"), self.name("m"), self.shape);
        let trips = self.pick(&[0, 1, 3, 8, 16, 17, 32, 33, 47, 64, 70]).min(200_000 / shape.count);
        self.parameter(Type::Uint, &m, trips);
        let (width, height) = (shape.width * trips.max(1) - 1, shape.height * trips.max(1) - 1);
        let rows = [(format!("y * {m} + {k}"), height), (format!("{k} * h + y"), height), (k.clone(), trips)];
        let columns = [
            (format!("{k} * w + x"), width),
            (format!("x * {m} + {k}"), width),
            (format!("i + {k}"), shape.count + trips),
        ];
        let body = self.nested(|this| {
            this.scope.scalars.push(Scalar::counter(&k, trips, true));
            (this.scope.converged, this.scope.can_leave_loop) = (false, true);
            this.scope.repeats = 100;
            let ((row, row_most), (column, column_most)) = (this.pick(&rows), this.pick(&columns));
            let a = this.read(ty, &row, row_most);
            let update = match this.random.u32(..4) {
                0 => {
                    let [own, mass] = [("i".into(), shape.count - 1), (format!("{k} * 2 + 1"), 2 * trips)]
                        .map(|(subscript, most): (String, _)| this.read(ty, &subscript, most));
                    let skip = this.pick(&[String::new(), format!("if ({k} != i) ")]);
                    Node::statement(format!("{ty} gap = # - #;\n{skip}{sum} += # * gap * gap;"), [a, own, mass])
                }
                _ => Node::statement(format!("{sum} += # * #;"), [a, this.read(ty, &column, column_most)]),
            };
            let mut statements = vec![update];
            if this.percent(25) {
                statements.extend(this.statements(1));
            }
            statements
        });
        let (start, step) = self.pick(&[(0, 1), (0, 1), (0, 1), (0, 1), (1, 1), (0, 2)]);
        let limit = if self.percent(20) { trips.to_string() } else { m };
        Node::statement(format!("for (uint {k} = {start}; {k} < {limit}; {k} += {step}) {{#}}"), [body])
    }
}
