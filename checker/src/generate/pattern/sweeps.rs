//! Loops in the many forms that people give them, over rows, columns, triangles and windows.

use crate::generate::scope::Generator;
use crate::generate::tree::{Node, Type};

impl Generator {
    /// The head of a loop in which `k` takes each value from 1 to `last`, upwards or downwards.
    fn sweep_head(&mut self, index: Type, k: &str, last: &str) -> String {
        let range = self.pick(&[
            format!("1; {k} <= {last}; {k}++"),
            format!("1; {k} < {last} + 1; {k}++"),
            format!("1; {k} != {last} + 1; {k}++"),
            format!("{last}; {k} > 0; {k}--"),
            format!("{last}; {k} >= 1; {k} -= 1"),
            format!("{last}; {k} != 0; {k}--"),
        ]);
        format!("for ({index} {k} = {range})")
    }

    /// Each work-item updates a line of its own, of a length of its own, perhaps from what it has just stored.
    pub(super) fn sweep(&mut self, ty: Type, sum: &str) -> Node {
        let (k, index, trips, count) = (self.name("k"), self.subscript_type(), self.trip_count(6), self.shape.count);
        let (limit, most) = (self.size(index, trips), count * (trips + 2) - 1);
        let last = match self.random.u32(..5) {
            0 => format!("({index}(i) * 7 % ({limit} + 1))"),
            1 => format!("min({index}({} % 97), {limit})", self.read(Type::Uint, "i", count - 1)),
            _ => limit.clone(),
        };
        let (start, stride) = match self.random.u32(..8) {
            0..3 => (format!("{index}(i) * ({limit} + 2)"), index.literal(1)),
            3 => (format!("{index}(i)"), self.size(index, 0)),
            _ => (format!("{index}(i)"), self.constant_or_size(index, count)),
        };
        let (out, at) = (self.destination(ty, most), |k: &str| format!("{start} + {k} * {stride}"));
        let (own, term) = (format!("{out}[{}]", at(&k)), self.read(ty, &at(&k), most));
        let near = format!("{out}[{}]", at(&format!("({k} {} 1)", self.pick(&["-", "+"]))));
        let body = self.pick(&[
            format!("{own} = {near} + #;"),
            format!("{own} = {out}[{}] + #;", at(&format!("({k} - 1)"))),
            format!("{own} -= {near} * #;\n{sum} += {own};"),
            format!("{sum} += #;\n{own} = {sum};"),
            format!("{own} += #;"),
            format!("{sum} += #;"),
        ]);
        Node::statement(format!("{} {{\n{body}\n}}", self.sweep_head(index, &k, &last)), [term])
    }

    /// A fold over the rows of several batches. They may follow each other without a gap, and have a running subscript.
    pub(super) fn batches(&mut self, ty: Type, sum: &str) -> Node {
        let ([batch, k, at], index) = (["batch", "k", "at"].map(|it| self.name(it)), self.subscript_type());
        let (count, trips, shape) = (self.random.u64(..5), self.trip_count(5), self.shape);
        let (batches, steps, first) = (self.size(index, count), self.size(index, trips), self.random.u64(..2));
        let row = self.pick(&[
            format!("({batch} * {steps} + {k})"),
            format!("({batch} * {steps} + {k})"),
            format!("({batch} * ({steps} + 1) + {k})"),
            at.clone(),
        ]);
        let terms = [("y", "h", shape.height), ("x", "w", shape.width)].map(|(id, size, length)| {
            self.read(ty, &format!("{row} * {index}({size}) + {index}({id})"), (count * (trips + 1) + 1) * length)
        });
        let outer = format!("for ({index} {batch} = 0; {batch} < {batches}; {batch}++)");
        let inner = format!("for ({index} {k} = {first}; {k} < {steps} + {first}; {k}++)");
        let body = format!("{sum} = {sum} * {} + # * #;\n{at}++;", ty.literal(self.pick(&[1, 3])));
        Node::statement(format!("{index} {at} = 0;\n{outer} {inner} {{\n{body}\n}}"), terms)
    }

    /// A product in which one bound of the loop follows from the work-item's row or column.
    pub(super) fn triangle(&mut self, ty: Type, sum: &str) -> Node {
        let (k, index, shape) = (self.name("k"), self.subscript_type(), self.shape);
        let side = shape.width.max(shape.height) + 1;
        let (m, own) = (self.size(index, side), format!("{index}({})", self.pick(&["x", "y", "min(x, y)"])));
        let range = self.pick(&[
            format!("{own} + 1; {k} < {m}; {k}++"),
            format!("{own}; {k} <= {m} - 1; {k}++"),
            format!("0; {k} < {own}; {k}++"),
            format!("0; {k} <= {own}; {k}++"),
        ]);
        let terms = [format!("{index}(y) * {m} + {k}"), format!("{k} * {m} + {index}(x)")];
        let terms = terms.map(|subscript| self.read(ty, &subscript, side * side - 1));
        Node::statement(format!("for ({index} {k} = {range}) {{\n{sum} += # * #;\n}}"), terms)
    }

    /// A square window whose radius may be an argument, and whose centre may be other than the work-item's own place.
    pub(super) fn filter(&mut self, ty: Type, sum: &str) -> Node {
        let ([u, v], shape, radius) = (["u", "v"].map(|it| self.name(it)), self.shape, self.random.u64(..3));
        let (r, form) = (self.constant_or_size(Type::Int, radius), self.random.u32(..4));
        let centre = self.pick(&["int(x)", "int(x)", "int(x) * 2 - 1", "(int(x / 8) * 8 + int(y % 3))"]);
        let sides = [(&v, "int(y)", "int(h)"), (&u, centre, "int(w)")].map(|(k, at, size)| match form {
            0 => (format!("max({at} - {r}, 0); {k} <= min({at} + {r}, {size} - 1); {k}++)"), k.clone()),
            1 => (format!("max(0, {at} - {r}); {k} < min({size}, {at} + {r} + 1); {k}++)"), k.clone()),
            2 => (format!("{at} - {r}; {k} <= {at} + {r}; {k}++) if ({k} >= 0 && {k} < {size})"), k.clone()),
            _ => (format!("-{r}; {k} <= {r}; {k}++)"), format!("min(max({at} + {k}, 0), {size} - 1)")),
        });
        let [(rows, row), (columns, column)] = sides;
        let value = self.read(ty, &format!("{row} * int(w) + {column}"), shape.width * shape.height - 1);
        let head = format!("for (int {v} = {rows} for (int {u} = {columns}");
        Node::statement(format!("{head} {{\n{sum} = {sum} * {} + #;\n}}", ty.literal(3)), [value])
    }

    /// A grid-stride loop. Its iterations are independent, or each depends on the work-item's last.
    pub(super) fn grid_stride(&mut self, ty: Type) -> Node {
        let (k, index, stride) = (self.name("k"), self.subscript_type(), self.shape.columns);
        let length = self.random.u64(..4 * stride);
        let (limit, out) = (self.size(index, length), self.destination(ty, 2 * length + stride));
        let (term, back) = (self.read(ty, &k, length), self.size(index, stride));
        let store = self.pick(&[
            format!("{out}[{k}] += #;"),
            format!("{out}[2 * {k} + 1] = {out}[2 * {k}] + #;"),
            format!("{out}[{k} + {back}] = {out}[{k}] + #;"),
        ]);
        let head = format!("for ({index} {k} = {index}(gix()); {k} < {limit}; {k} += {index}(gsx()))");
        Node::statement(format!("{head} {{\n{store}\n}}"), [term])
    }

    /// An update of a matrix whose rows the x axis counts.
    pub(super) fn column_major(&mut self, ty: Type) -> Node {
        let last = self.shape.width * self.shape.height - 1;
        let (out, terms) = (self.destination(ty, last), ["x * h + y", "x"].map(|at| self.read(ty, at, last)));
        Node::statement(format!("{out}[x * h + y] -= # * #;"), terms)
    }
}
