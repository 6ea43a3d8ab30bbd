//! Loops whose counters start, end or wrap near the limits of their types. Each is simulated, so it is known to end.

use crate::generate::loop_test;
use crate::generate::scope::Generator;
use crate::generate::tree::{Node, Type};

const MOST_TRIPS: u64 = 260;
/// Where an end of the range differs between work-items, it has this many values.
const OFFSETS: i128 = 3;

/// `for (ty k = start; k comparison bound; k = k operator step)`.
struct Header {
    ty: Type,
    start: i128,
    comparison: &'static str,
    bound: i128,
    operator: &'static str,
    step: i128,
    /// Whether the start, and whether the bound, differs between work-items.
    varies: [bool; 2],
    tests_last: bool,
}

impl Header {
    /// The value after `k`, before it wraps.
    fn next(&self, k: i128) -> i128 {
        match self.operator {
            "+" => k + self.step,
            "-" => k - self.step,
            "*" => k * self.step,
            "<<" => k << self.step,
            _ => k >> self.step,
        }
    }

    /// The counter in each iteration of the work-items with this offset, unless there are more than `most`.
    fn simulate(&self, offset: i128, most: u64) -> Option<Vec<i128>> {
        let moved = |value, varies| self.ty.wrap(if varies { value + offset } else { value });
        let (start, bound) = (moved(self.start, self.varies[0]), moved(self.bound, self.varies[1]));
        let holds = |k: i128| match self.comparison {
            "<" => k < bound,
            "<=" => k <= bound,
            ">" => k > bound,
            ">=" => k >= bound,
            "==" => k == bound,
            _ => k != bound,
        };
        let all = std::iter::successors(Some(start), |&k| Some(self.ty.wrap(self.next(k)))).zip(0..=most);
        let values: Vec<_> =
            all.take_while(|&(k, trip)| holds(k) || (self.tests_last && trip == 0)).map(|(k, _)| k).collect();
        (values.len() as u64 <= most).then_some(values)
    }

    fn is_like(&self, course: Course, values: &[i128]) -> bool {
        let wraps = values.windows(2).any(|pair| self.next(pair[0]) != pair[1]);
        match course {
            Course::Any => true,
            Course::Runs => values.len() > 1,
            Course::Wraps => wraps,
            Course::WrapsAtOnce => values.get(1).is_some_and(|&second| second != self.next(self.start)),
            Course::Sweeps => {
                !wraps && !values.is_empty() && self.start.abs_diff(self.bound) >> (self.ty.bits() - 1) > 0
            }
        }
    }
}

/// What a loop is to do. Most random loops that end do so at once.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Course {
    Any,
    /// It has several iterations.
    Runs,
    /// It goes on after the counter has wrapped.
    Wraps,
    /// It goes on after the first step has wrapped.
    WrapsAtOnce,
    /// Its ends are at least half of the type's range apart.
    Sweeps,
}

impl Course {
    const CHOICES: [Self; 9] = {
        use Course::*;
        [Any, Runs, Wraps, Wraps, WrapsAtOnce, WrapsAtOnce, Sweeps, Sweeps, Sweeps]
    };
}

impl Generator {
    pub(super) fn counter(&mut self) -> Vec<Node> {
        let (course, in_helper) = (self.pick(&Course::CHOICES), self.percent(60));
        // The distance between the ends fits an unsigned type, and may not fit a signed one.
        let signed = [Type::Char, Type::Short, Type::Int, Type::Long];
        let ty =
            if course == Course::Sweeps && self.percent(60) { self.pick(&signed) } else { self.pick(&Type::INTEGERS) };
        let (header, is_constant) = (self.ending_header(ty, course), self.percent(55));
        let [start, bound] =
            [(header.start, header.varies[0]), (header.bound, header.varies[1])].map(|(end, varies)| {
                let end = if is_constant { ty.literal(end) } else { self.known_sometime(ty, end) };
                if varies { format!("({end} + {ty}(i % {OFFSETS}))") } else { end }
            });
        let step_type = if header.operator.len() == 2 { Type::Uint } else { ty };
        let step = match self.random.u32(..10) {
            _ if step_type == Type::Uint && header.step == self.shape.columns.into() => "gsx()".into(),
            0 => self.veiled(step_type, &step_type.literal(header.step)),
            1 if !in_helper => self.size(step_type, header.step),
            _ => step_type.literal(header.step),
        };
        if !in_helper {
            let sum = self.name("sum");
            let repetition = self.counting(&header, [&start, &bound, &step], &sum, true);
            return vec![repetition, self.keep(Type::Uint, Node::leaf(Type::Uint, sum))];
        }
        let (name, repetition) = (self.name("count"), self.counting(&header, ["start", "bound", &step], "sum", false));
        let text = format!("uint {name}({ty} start, {ty} bound) {{\n#\nreturn sum;\n}}");
        self.declarations.push(Node::statement(text, [repetition]));
        vec![self.keep(Type::Uint, Node::leaf(Type::Uint, format!("{name}({start}, {bound})")))]
    }

    fn ending_header(&mut self, ty: Type, course: Course) -> Header {
        let most = self.most_trips(4).clamp(2, MOST_TRIPS);
        loop {
            let header = self.header(ty);
            let is_wanted = header.simulate(0, most).is_some_and(|values| header.is_like(course, &values));
            if is_wanted && (1..OFFSETS).all(|offset| header.simulate(offset, most).is_some()) {
                return header;
            }
        }
    }

    fn header(&mut self, ty: Type) -> Header {
        let ((least, most), span) = (ty.limits(), 1_i128 << ty.bits());
        let size = match self.random.u32(..20) {
            0..=4 => 1,
            5..=7 => self.pick(&[2, 3, 4, 7, 16, 100]),
            8 if ty == Type::Uint => self.shape.columns.into(),
            8 | 9 => span / 2 + self.pick(&[-1, 0, 1]),
            10..=13 => span >> self.random.u32(2..8),
            _ => self.random.i128(span / 128..span / 3),
        };
        let rises = self.percent(70);
        let stride = if rises { size } else { -size };
        let (operator, step) = match self.random.u32(..20) {
            0 => self.pick(&[("*", 2), ("*", 3), ("<<", 1), (">>", 1), (">>", 3)]),
            1 | 2 if rises => ("-", ty.wrap(-size)),
            1..=5 if !rises => ("+", ty.wrap(-size)),
            _ => (if rises { "+" } else { "-" }, ty.wrap(size)),
        };
        let comparison = match (self.random.u32(..20), rises) {
            (0, _) => self.pick(&["<", "<=", ">", ">=", "=="]),
            (1..=3, _) => "!=",
            (4..=7, _) => ["<=", ">="][usize::from(!rises)],
            _ => ["<", ">"][usize::from(!rises)],
        };
        let slack = self.random.i128(..).rem_euclid(size + 1);
        let bound = match self.random.u32(..10) {
            // The step past the bound may wrap.
            0..=3 => ty.wrap(if rises { most - slack } else { least + slack }),
            4 | 5 => ty.wrap(self.random.i128(..)),
            _ => self.edge_integer(ty),
        };
        let start = match self.random.u32(..10) {
            0 | 1 => self.edge_integer(ty),
            2 => ty.wrap(self.random.i128(..)),
            _ => {
                let trips = self.pick(&[0, 1, 1, 1, 1, 2, 3, 5, 8, 17, 130, 200]);
                let short = if comparison == "!=" { 0 } else { self.random.i128(0..size) };
                ty.wrap(bound - trips * stride + short * stride.signum())
            }
        };
        let varies = [self.percent(8), self.percent(8)];
        Header { ty, start, comparison, bound, operator, step, varies, tests_last: self.percent(10) }
    }

    /// Declares `sum`, and makes it depend on the iterations of the loop.
    fn counting(&mut self, header: &Header, [start, bound, step]: [&str; 3], sum: &str, in_kernel: bool) -> Node {
        let (&Header { ty, comparison, operator, .. }, k) = (header, self.name("k"));
        let test = loop_test(&match self.percent(85) {
            true => format!("{k} {comparison} {bound}"),
            false => format!("{bound} {} {k}", mirrored(comparison)),
        });
        let advance = match self.random.u32(..6) {
            0..=2 if header.step == 1 && ["+", "-"].contains(&operator) => format!("{k}{operator}{operator}"),
            3 => format!("{k} = {k} {operator} {step}"),
            4 if operator == "+" => format!("{k} = {step} + {k}"),
            _ => format!("{k} {operator}= {step}"),
        };
        let (declaration, last) = (format!("{ty} {k} = {start};"), format!("{sum} ^= uint({k}) << 9;"));
        let (text, may_skip) = match self.random.u32(..10) {
            _ if header.tests_last => (format!("{declaration}\ndo {{#{advance};\n}} while ({test});\n{last}"), false),
            0 => (format!("{declaration}\nwhile ({test}) {{#{advance};\n}}\n{last}"), false),
            1 => (format!("{declaration}\nwhile ({test}) {{\n{advance};#}}"), false),
            2 => (format!("{declaration}\nfor (; {test}; {advance}) {{#}}\n{last}"), true),
            _ => (format!("for ({declaration} {test}; {advance}) {{#}}"), true),
        };
        let mut body = vec![Node::line(self.pick(&[
            format!("{sum}++;"),
            format!("{sum} += uint({k}) | 1;"),
            format!("{sum} = {sum} * 31 + uint({k}) + 1;"),
            format!("{sum} += uint(long({k}) >> {}) + 1;", ty.bits() - 3),
        ]))];
        let edge = ty.literal(self.edge_integer(ty));
        let condition = format!("{k} {} {edge}", self.pick(&["<", "<=", ">", ">=", "==", "!="]));
        let extra = match self.random.u32(..14) {
            0 | 1 => Some(format!("if ({condition}) {sum} += 1000;")),
            2 => Some(format!("if ({condition}) break;")),
            3 if may_skip => Some(format!("if ({condition}) continue;")),
            4 => Some(format!("{sum} += uint({k} / {0}) ^ uint({k} % {0});", ty.literal(self.pick(&[2, 7, 64])))),
            5 | 6 if in_kernel => Some(format!("{}[i] += 1;", self.buffer("visits", Type::Uint, self.shape.count))),
            7 if in_kernel => {
                let (table, zero) = (self.buffer("table", Type::Uint, 100), ty.literal(0));
                Some(format!("if ({k} >= {zero} && {k} < {}) {sum} += {table}[{k}];", ty.literal(100)))
            }
            _ => None,
        };
        body.splice(0..0, extra.map(Node::line));
        Node::statement(format!("uint {sum} = 0;\n{text}"), [Node::block(body)])
    }
}

fn mirrored(comparison: &str) -> String {
    if comparison.contains('<') { comparison.replace('<', ">") } else { comparison.replace('>', "<") }
}
