//! Uniform loops in which work-items read the same elements as their neighbours.

use crate::generate::scope::{Generator, Scalar};
use crate::generate::tree::{Node, Type};

/// The rows or the columns of a matrix product's result, of which each work-item computes a few.
struct Side {
    /// The parameter that holds how many there are.
    size: String,
    length: u64,
    per_item: u64,
    /// The last that a work-item computes, which may lie beyond the result.
    last: u64,
    /// The work-item's first one, and what lies between two of them.
    first: String,
    step: String,
}

impl Side {
    fn position(&self, within: &str) -> String {
        match self.per_item {
            1 => self.first.clone(),
            _ => format!("({} + {within}{})", self.first, self.step),
        }
    }
}

impl Generator {
    /// A uniform loop over `m` that sums products, like a matrix product in any operand order or an n-body step.
    pub(super) fn contraction(&mut self, ty: Type, sum: &str) -> Node {
        let (k, trips, shape) = (self.name("k"), self.trip_count(1), self.shape);
        let m = self.size(Type::Uint, trips);
        let (width, height) = (shape.width * trips.max(1) - 1, shape.height * trips.max(1) - 1);
        let rows = [(format!("y * {m} + {k}"), height), (format!("{k} * h + y"), height), (k.clone(), trips)];
        let columns = [
            (format!("{k} * w + x"), width),
            (format!("x * {m} + {k}"), width),
            (format!("i + {k}"), shape.count + trips),
            (format!("x + {m} - {k}"), shape.width + trips),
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
            if !this.is_bare() && this.percent(25) {
                statements.extend(this.statements(1));
            }
            statements
        });
        let (start, step) = self.pick(&[(0, 1), (0, 1), (0, 1), (0, 1), (1, 1), (0, 2)]);
        let limit = if self.percent(20) { trips.to_string() } else { m };
        Node::statement(format!("for (uint {k} = {start}; {k} < {limit}; {k} += {step}) {{#}}"), [body])
    }

    /// A matrix product in any layout, in which a work-item may keep a tile of the result in variables.
    pub(super) fn matrix_product(&mut self, ty: Type) -> Node {
        let (index, k, sums, shape) = (self.subscript_type(), self.name("k"), self.name("sums"), self.shape);
        let [across, down] = match self.percent(50) {
            true => [1, 1],
            false => self.pick(&[[4, 1], [4, 1], [2, 2], [1, 4], [4, 4], [3, 2], [8, 1]]),
        };
        let (rows, columns) =
            (self.side(index, ["y", "h"], shape.height, down), self.side(index, ["x", "w"], shape.width, across));
        let cells = across * down;
        let (depth, trips) = if columns.length <= self.most_trips(cells) && self.percent(35) {
            (columns.size.clone(), columns.length)
        } else {
            let trips = self.trip_count(cells);
            (self.size(index, trips), trips)
        };

        // In these lines ROW, COLUMN and SUM stand for those of each cell of the tile.
        let mut factors = [(&rows, "ROW", 80), (&columns, "COLUMN", 20)].map(|(side, position, chance)| {
            let (subscript, most) = match self.percent(chance) {
                true => ([format!("{position} * {depth}"), k.clone()], (side.last + 1) * trips),
                false => (
                    [format!("{k} * {}", side.size), position.into()],
                    trips.saturating_sub(1) * side.length + side.last + 1,
                ),
            };
            let subscript = self.shuffled(subscript).join(" + ");
            self.read(ty, &subscript, most.saturating_sub(1)).to_string()
        });
        if self.percent(60) {
            factors[0] = format!("({} * {})", ty.literal(3), factors[0]);
        }
        self.random.shuffle(&mut factors);
        let [a, b] = factors;
        let update = match self.random.u32(..8) {
            0 if ty.is_float() => format!("SUM = fma({a}, {b}, SUM);"),
            1 => format!("SUM = max(SUM, {a} - {b});"),
            2 | 3 => format!("SUM = {a} * {b} + SUM;"),
            _ => format!("SUM += {a} * {b};"),
        };
        let element =
            format!("{}[ROW * {} + COLUMN]", self.destination(ty, rows.length * columns.length - 1), columns.size);
        let guard = match rows.last >= rows.length || columns.last >= columns.length {
            true => format!("if (ROW < {} && COLUMN < {}) ", rows.size, columns.size),
            false => String::new(),
        };
        let store = format!("{guard}{element} {} SUM;", self.pick(&["=", "=", "+="]));
        let update = match self.random.u32(..10) {
            0 => format!("{guard}{}", update.replace("SUM", &element)),
            1 => format!("{guard}{update}"),
            _ => update,
        };

        let is_written_out = cells == 1 || self.percent(40);
        let for_each_cell = |line: &str| {
            let cell = |row: &str, column: &str| {
                let line = line.replace("ROW", &rows.position(row)).replace("COLUMN", &columns.position(column));
                line.replace("SUM", &format!("{sums}[{row} * {across} + {column}]"))
            };
            Node::block(match is_written_out {
                true => (0..cells)
                    .map(|at| Node::line(cell(&(at / across).to_string(), &(at % across).to_string())))
                    .collect(),
                false => {
                    let loops = format!("for ({index} r = 0; r < {down}; r++) for ({index} c = 0; c < {across}; c++)");
                    vec![Node::line(format!("{loops} {}", cell("r", "c")))]
                }
            })
        };
        Node::statement(
            format!("{ty}[{cells}] {sums};\nfor ({index} {k} = 0; {k} < {depth}; {k}++) {{#}}#"),
            [for_each_cell(&update), for_each_cell(&store)],
        )
    }

    /// A side along which `items` work-items lie. The kernel knows them as `id` of `size`.
    fn side(&mut self, index: Type, [id, size]: [&str; 2], items: u64, per_item: u64) -> Side {
        let length = items * per_item - self.random.u64(..per_item);
        let (first, step) = match per_item > 1 && self.percent(75) {
            true => (format!("{index}({id}) * {per_item}"), String::new()),
            false => (format!("{index}({id})"), format!(" * {index}({size})")),
        };
        Side { size: self.size(index, length), length, per_item, last: items * per_item - 1, first, step }
    }
}
