//! Reads of the elements around a work-item's own.

use crate::generate::expression::cast;
use crate::generate::scope::Generator;
use crate::generate::tree::{Node, Type};

impl Generator {
    pub(super) fn stencil(&mut self, ty: Type, sum: &str) -> Node {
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

    pub(super) fn convolution(&mut self, ty: Type, sum: &str) -> Node {
        let (radius, shape) = (self.random.u64(1..4), self.shape);
        let (side, last) = (2 * radius + 1, shape.width * shape.height - 1);
        let (u, v) = (self.name("u"), self.name("v"));
        let range = |name: &str| format!("for (int {name} = -{radius}; {name} <= {radius}; {name}++)");
        let (column, row) = (format!("int(x) + {u}"), format!("int(y) + {v}"));
        let weight = self.read(ty, &format!("{u} + {radius}"), side - 1);
        let (header, value) = match self.random.u32(..5) {
            4 => {
                let (first, end) =
                    (format!("max(int(x) - {radius}, 0)"), format!("min(int(x) + {radius} + 1, int(w))"));
                let header = format!("for (int {v} = {first}; {v} < {end}; {v}++) {{\nint {u} = {v} - int(x);");
                let value = self.read(ty, &format!("int(y * w) + {v}"), last);
                return Node::statement(format!("{header}\n{sum} += # * #;\n}}"), [value, weight]);
            }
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

    /// Reads at constant distances in an input that is padded, so that nothing guards them.
    pub(super) fn window(&mut self, ty: Type, sum: &str) -> Node {
        let (array, shape) = (self.input(ty), self.shape);
        let (rows, columns) = (if shape.dimensions == 2 { self.random.u64(1..4) } else { 1 }, self.random.u64(3..7));
        let padding = self.pick(&[columns - 1, 8]);
        let mut statements = Vec::new();
        for (row, column) in (0..rows).flat_map(|row| (0..columns).map(move |column| (row, column))) {
            let (subscript, most) = match rows {
                1 => (format!("i + {column}"), shape.count - 1 + column),
                _ => (
                    format!("(y + {row}) * (w + {padding}) + x + {column}"),
                    (shape.height - 1 + row) * (shape.width + padding) + shape.width - 1 + column,
                ),
            };
            if self.percent(85) {
                self.fit(&array, most);
                let value = cast(ty, Node::leaf(array.ty, array.at(&subscript)));
                statements.push(Node::statement(format!("{sum} += # * {};", ty.literal(1 + row + column)), [value]));
            }
        }
        if self.percent(30) {
            self.random.shuffle(&mut statements);
        }
        Node::scope(statements)
    }

    /// Reads from small tables, and through subscripts that grow more slowly than the id.
    pub(super) fn lookups(&mut self, ty: Type, sum: &str) -> Node {
        let (last, mut statements) = (self.shape.count - 1, Vec::new());
        for _ in 0..self.random.u32(1..4) {
            let keys = self.new_input("uchar".into(), Type::Uchar);
            self.fit(&keys, last);
            let (key, small) = (format!("uint({})", keys.at("i")), self.pick(&[2, 3, 4, 7, 8, 32, 100]));
            let (subscript, most) = self.pick(&[
                (key.clone(), 255),
                (format!("{key} % {small}"), small - 1),
                (format!("{key} % {small} * 3 + w"), 3 * small - 3 + self.shape.width),
                (format!("n + 15 - ({key} >> 4)"), last + 16),
                (format!("i / {small}"), last / small),
                (format!("(n - 1 - i) / {small} * 2"), last / small * 2),
                (format!("i / {small} * {small} + 1"), last / small * small + 1),
                (format!("uint(float(i) * 0.25f) * {small}"), last / 4 * small),
                (format!("y * w + x / {small}"), self.shape.width * self.shape.height),
            ]);
            let guard = self.pick(&[String::new(), String::new(), format!("if ({key} > 99) ")]);
            statements.push(Node::statement(format!("{guard}{sum} += #;"), [self.read(ty, &subscript, most)]));
        }
        Node::scope(statements)
    }

    /// Reads whose subscripts stop at the edges, at distances that are constants, parameters or counters.
    pub(super) fn clamped_reads(&mut self, ty: Type, sum: &str) -> Node {
        let (array, shape, k) = (self.input(ty), self.shape, self.name("k"));
        let (in_loop, in_grid) = (self.percent(35), self.percent(if shape.dimensions == 1 { 25 } else { 80 }));
        self.fit(&array, if in_grid { shape.width * shape.height } else { shape.count } - 1);
        let mut statements = Vec::new();
        for _ in 0..self.random.u32(1..4) {
            let mut along = |id, size, limit| {
                let distance = self.pick(&[0, 1, 1, 2, 3, 15, 16, 70, 5000]);
                let distance = match self.percent(70) {
                    true if in_loop => k.clone(),
                    true => Type::Uint.literal(distance),
                    false => self.size(Type::Uint, distance),
                };
                self.clamped(id, &distance, size, limit)
            };
            let subscript = match in_grid {
                true => format!("{} * w + {}", along("y", "h", shape.height), along("x", "w", shape.width)),
                false => along("i", "n", shape.count),
            };
            let value = cast(ty, Node::leaf(array.ty, array.at(&subscript)));
            statements.push(Node::statement(format!("{sum} += #;"), [value]));
        }
        if !in_loop {
            return Node::scope(statements);
        }
        let trips = self.random.u64(..8);
        let limit = self.constant_or_size(Type::Uint, trips);
        Node::statement(format!("for (uint {k} = 0; {k} < {limit}; {k}++) {{#}}"), [Node::block(statements)])
    }

    /// A `uint` below `size`, whose value is `limit`. Away from the edges it is `id` moved by `distance`.
    fn clamped(&mut self, id: &str, distance: &str, size: &str, limit: u64) -> String {
        let signed = format!("int({id}) {} int({distance})", self.pick(&["+", "-"]));
        let low = self.random.u64(..limit);
        let high = self.random.u64(low..limit);
        self.pick(&[
            format!("min({id} + {distance}, {size} - 1)"),
            format!("min({size} - 1, {id} - {distance})"),
            format!("(max({id}, {distance}) - {distance})"),
            format!("uint(max(int({id}) - int({distance}), 0))"),
            format!("uint(clamp({signed}, 0, int({size}) - 1))"),
            format!("uint(min(max({signed}, 0), int({size}) - 1))"),
            format!("uint(max(0, min({signed}, int({size} - 1))))"),
            format!("clamp({id} + {distance}, {low}u, {high}u)"),
            format!("({id} + {distance} < {size} ? {id} + {distance} : {size} - 1)"),
            format!("({id} >= {distance} ? {id} - {distance} : 0u)"),
        ])
    }
}
