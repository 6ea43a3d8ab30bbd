//! The launch, the parameters, the helpers and the frame of a kernel.

use super::Case;
use super::expression::Want;
use super::scope::{Array, Exit, Generator, Helper, Input, Length, Passed, Scalar, Scope, Shape};
use super::tree::{Node, Type};

struct Launch {
    dimensions: usize,
    global: [u64; 3],
    /// If the kernel observes groups.
    local: Option<[u64; 3]>,
}

pub(super) fn generate(seed: u64) -> Case {
    let mut generator = Generator { random: fastrand::Rng::with_seed(seed), ..Generator::default() };
    generator.case()
}

impl Generator {
    fn case(&mut self) -> Case {
        self.plain = self.percent(55);
        self.palette =
            (0..self.random.u32(if self.plain { 0..2 } else { 1..4 })).map(|_| self.pick(&Type::ALL)).collect();
        let common = self.pick(&[Type::Float, Type::Float, Type::Int, Type::Uint]);
        self.palette.push(common);
        self.fields = (0..self.random.u32(1..4)).map(|_| self.any_type()).collect();
        self.math_left = self.pick(&[0, 0, 0, 1, 1, 2]);
        self.risks_left = u32::from(self.percent(15));
        let shortfall = if self.percent(10) { self.random.u64(1..4) } else { 0 };

        let launch = self.launch();
        self.add_inputs();
        let mut declarations = vec![self.record()];
        for _ in 0..if self.plain { 0 } else { self.pick(&[0, 0, 1, 1, 2]) } {
            declarations.push(self.helper());
        }
        let body = self.body(&launch);
        self.pass_inputs(shortfall);

        let is_default = launch.local == Some([default_local_size(launch.global[0]), 1, 1]);
        let declares_local = self.percent(50);
        let local = launch.local.filter(|_| declares_local || !is_default);
        let parameters = std::mem::take(&mut self.parameters);
        Case { parts: [Node::block(declarations), body], parameters, global: launch.global, local, declares_local }
    }

    fn launch(&mut self) -> Launch {
        let dimensions = self.pick(&[1, 1, 1, 2, 2, 3]);
        if self.percent(if self.plain { 75 } else { 55 }) {
            let global = match dimensions {
                // Large enough for a widened GPU block that lies wholly inside the launch.
                1 if self.plain && self.percent(25) => [self.pick(&[2048, 4099]), 1, 1],
                2 if self.plain && self.percent(30) => self.pick(&[[64, 64, 1], [132, 66, 1], [67, 70, 1]]),
                1 => [self.pick(&[1, 2, 7, 31, 64, 65, 127, 255, 257, 300, 512, 769, 1021, 1300]), 1, 1],
                2 => [self.pick(&[1, 5, 16, 17, 33, 64, 67, 130]), self.pick(&[1, 2, 3, 8, 13, 16, 19, 33]), 1],
                _ => [self.pick(&[3, 8, 19, 65]), self.pick(&[1, 4, 5, 17]), self.pick(&[2, 3])],
            };
            return Launch { dimensions, global, local: None };
        }
        let mut local = match dimensions {
            1 => [self.pick(&[1, 2, 3, 8, 13, 32, 48, 64, 100, 128, 256, 1024]), 1, 1],
            2 => {
                self.pick(&[[1, 7, 1], [4, 4, 1], [5, 3, 1], [8, 8, 1], [16, 16, 1], [32, 2, 1], [64, 4, 1], [6, 1, 1]])
            }
            _ => self.pick(&[[2, 2, 2], [4, 3, 2], [8, 4, 4], [17, 1, 3]]),
        };
        let most = if local.iter().product::<u64>() >= 128 { 2 } else { [9, 4, 3][dimensions - 1] };
        let global = [0, 1, 2].map(|axis| local[axis] * if axis < dimensions { self.random.u64(1..=most) } else { 1 });
        if self.percent(15) {
            local = [default_local_size(global[0]), 1, 1];
        }
        Launch { dimensions, global, local: Some(local) }
    }

    fn record(&mut self) -> Node {
        let fields: String = self.fields.iter().enumerate().map(|(at, ty)| format!("{ty} f{at};\n")).collect();
        Node::line(format!("struct Record {{\n{fields}{}[3] list;\n}}", self.fields[0]))
    }

    fn add_inputs(&mut self) {
        for position in 0..self.random.u32(1..5) as usize {
            let (ty, name) = (self.any_type(), self.name("in"));
            let array = Array { uniform: true, is_reference: true, ..Array::new(name, ty, Length::Input(position)) };
            let (element, array) = match self.random.u32(..10) {
                0 if position > 0 => {
                    let field = self.random.u32(..self.fields.len() as u32) as usize;
                    let (ty, suffix) = (self.fields[field], format!(".f{field}"));
                    ("Record".into(), Array { ty, suffix, is_reference: false, ..array })
                }
                1 if position > 0 => (format!("{ty}4"), Array { suffix: ".z".into(), is_reference: false, ..array }),
                _ => (ty.to_string(), array),
            };
            self.inputs.push(Input { array, element, needed: 0 });
        }
    }

    /// Gives the inputs their lengths. Falling short of what is needed makes a fault likely.
    fn pass_inputs(&mut self, shortfall: u64) {
        let mut earlier: Vec<(String, String, u64)> = Vec::new();
        for Input { array, element, needed } in std::mem::take(&mut self.inputs) {
            let length = match needed {
                0 => self.random.u64(1..=self.shape.count + 8),
                _ if shortfall > 0 => needed.saturating_sub(shortfall).max(1),
                _ => needed + self.pick(&[0, 0, 1, 9]),
            };
            let twin = earlier.iter().find(|(_, other, room)| *other == element && *room >= length).cloned();
            let value = match twin.filter(|_| self.percent(30)) {
                Some((name, ..)) => format!("same:{name}"),
                None => {
                    earlier.push((array.name.clone(), element.clone(), length));
                    format!("random:{length}:{}", self.random.u8(..))
                }
            };
            self.parameter(format!("device {element}[]"), &array.name, value);
        }
    }

    fn helper(&mut self) -> Node {
        let (name, result) = (self.name("helper"), self.any_type());
        self.scope = Scope { exit: Exit::Value(result), depth: 1, repeats: 6, ..Scope::default() };
        (self.statements_left, self.calls_left) = (3, 1);
        let source = self.inputs[0].array.clone();
        let (mut parameters, mut signature) = (vec![Passed::Input(0)], vec![format!("device {}[] source", source.ty)]);
        self.scope.arrays.push(Array { name: "source".into(), ..source });
        self.scope.scalars.push(Scalar::constant("gix()", Type::Uint, false));
        for _ in 0..self.random.u32(1..3) {
            let (ty, name) = (self.any_type(), self.name("arg"));
            signature.push(format!("{ty} {name}"));
            parameters.push(Passed::Value(ty));
            self.scope.scalars.push(Scalar::place(name, ty, Some("thread")));
        }
        if self.percent(25) {
            signature.push("Record record".into());
            parameters.push(Passed::Record);
            self.declare_record("record");
        }
        let mut body = self.statements(3);
        if self.percent(50) {
            let (ty, space) = (self.any_type(), self.pick(&["thread", "thread", "device"]));
            signature.push(format!("{space} {ty}* target"));
            parameters.push(Passed::Pointer(ty, space));
            body.push(self.unless_null("target", Scalar::place("(*target)", ty, None)));
        }
        let value = self.expression(result, Want::ANY);
        let text = format!("{result} {name}({}) {{#return #;\n}}", signature.join(", "));
        self.helpers.push(Helper { name, result, parameters });
        Node::statement(text, [Node::block(body), value])
    }

    fn body(&mut self, launch: &Launch) -> Node {
        let arrays = self.inputs.iter().map(|input| input.array.clone()).collect();
        self.scope = Scope { in_kernel: true, arrays, ..Scope::default() };
        (self.statements_left, self.calls_left) =
            (self.pick(if self.plain { &[0, 0, 1, 2] } else { &[2, 3, 5, 8] }), 2);
        let (mut frame, guard) = self.coordinates(launch);
        self.add_scalars();

        let mut work = Vec::new();
        if let Some(local) = launch.local {
            frame.extend(self.group_coordinates(launch, local));
        }
        let outputs: Vec<_> = (0..self.random.u32(1..3)).map(|_| self.output(launch)).collect();
        work.extend((0..self.random.u32(..3)).map(|_| self.variable()));
        if self.plain && self.percent(65) {
            work.extend(self.pattern());
        }
        if launch.local.is_some() && self.percent(85) {
            for _ in 0..self.random.u32(1..3) {
                work.extend(self.tile());
            }
            self.scope.converged = true;
            work.extend(self.group_statement());
            work.extend(self.statements(self.statements_left / 2));
            work.extend(self.consume(0));
            self.scope.converged = false;
        }
        self.scope.exit = Exit::Kernel;
        work.extend(self.statements(self.statements_left));
        work.extend(self.results(&outputs));

        match guard {
            Some(guard) if self.percent(50) => {
                frame.push(Node::statement(format!("if ({guard}) {{#}}"), [Node::block(work)]))
            }
            guard => {
                frame.extend(guard.map(|guard| Node::line(format!("if (!({guard})) return;"))).into_iter().chain(work))
            }
        }
        Node::block(frame)
    }

    /// Declares `i`, `x` and `y`. A launch that is larger than the data also needs a guard.
    fn coordinates(&mut self, launch: &Launch) -> (Vec<Node>, Option<&'static str>) {
        let [x, y, depth] = launch.global;
        let oversized = launch.local.is_none() && self.percent(50);
        let [x, y] = [x, y].map(|size| if oversized { size - self.random.u64(..size.min(20)) } else { size });
        let (width, height) = match launch.dimensions {
            1 => {
                let width = self.pick(&[1, 3, 10, 16, 37, 64, 100, 131]).min(x);
                (width, x.div_ceil(width))
            }
            _ => (x, y),
        };
        let count = x * y * depth;
        self.shape = Shape { width, height, count, group: launch.local.map_or(1, |local| local.iter().product()) };
        for (name, value) in [("w", width), ("h", height), ("n", count)] {
            self.parameter(Type::Uint, name, value);
            self.scope.scalars.push(Scalar::counter(name, value, true));
        }
        for (name, size) in [("y", height), ("x", width), ("i", count), ("i", count)] {
            self.scope.scalars.push(Scalar::counter(name, size - 1, false));
        }
        let pitch = if oversized { "w" } else { self.pick(&["w", "gsx()"]) };
        let (lines, guard) = match launch.dimensions {
            1 => (["i = gix()".into(), "x = i % w".into(), "y = i / w".into()], "i < n"),
            2 => (["x = gix()".into(), "y = giy()".into(), format!("i = y * {pitch} + x")], "x < w && y < h"),
            _ => (
                ["x = gix()".into(), "y = giy()".into(), format!("i = (giz() * h + y) * {pitch} + x")],
                "x < w && y < h",
            ),
        };
        (lines.map(|line| Node::line(format!("uint {line};"))).into(), oversized.then_some(guard))
    }

    /// Declares `l`, the position in the group, and `first`, the number of work-items in earlier groups.
    fn group_coordinates(&mut self, launch: &Launch, local: [u64; 3]) -> [Node; 2] {
        let scalars = &mut self.scope.scalars;
        for (axis, name) in ["x", "y", "z"].into_iter().enumerate().take(launch.dimensions) {
            scalars.push(Scalar::counter(format!("ls{name}()"), local[axis], true));
            scalars.push(Scalar::counter(format!("bi{name}()"), launch.global[axis] / local[axis] - 1, true));
            scalars.push(Scalar::counter(format!("li{name}()"), local[axis] - 1, false));
        }
        scalars.push(Scalar::counter("l", self.shape.group - 1, false));
        let (position, group) = match launch.dimensions {
            1 => ("lix()".into(), "bix()"),
            2 => (format!("liy() * {} + lix()", local[0]), "(biy() * bsx() + bix())"),
            _ => ("(liz() * lsy() + liy()) * lsx() + lix()".into(), "((biz() * bsy() + biy()) * bsx() + bix())"),
        };
        [format!("uint l = {position};"), format!("uint first = {group} * {};", self.shape.group)].map(Node::line)
    }

    fn add_scalars(&mut self) {
        // Adding `wrap` to an id wraps somewhere in the launch. The compiler cannot tell that `wrap_too` is equal.
        let wrap = (1 << 32) - self.random.u64(1..=self.shape.count.min(80));
        self.parameter(Type::Uint, "wrap", wrap);
        self.parameter(Type::Uint, "wrap_too", wrap);
        for _ in 0..self.random.u32(..3) {
            let (ty, name) = (self.any_type(), self.name("s"));
            let value = match ty {
                Type::Bool => self.random.bool().to_string(),
                _ => self.number(ty).replace("INFINITY", "1.5").replace("NAN", "-2.25"),
            };
            self.parameter(ty, &name, value);
            self.scope.scalars.push(Scalar::constant(name, ty, true));
        }
    }

    /// A new buffer in which each work-item owns some elements. Gives one of them.
    fn output(&mut self, launch: &Launch) -> Scalar {
        let (ty, Shape { width, height, count, .. }) = (self.any_type(), self.shape);
        let (subscripts, length): (&[&str], _) = match self.random.u32(..if self.plain { 40 } else { 14 }) {
            0 => (&["i * 2", "i * 2 + 1"], 2 * count),
            1 => (&["i * 3 + 1"], 3 * count),
            2 => (&["n - 1 - i"], count),
            3 => (&["i + 1"], count + 1),
            4 => (&["i", "i + n"], 2 * count),
            5 => (&["i ^ 5"], count + 8),
            6 => (&["(i + wrap) - wrap_too"], count),
            7 if launch.dimensions < 3 => (&["x * h + y"], width * height),
            8 if launch.dimensions < 3 => (&["y * (w + 3) + x"], (width + 3) * height),
            _ => (&["i"], count),
        };
        let spare = self.pick(&[0, 0, 5]);
        let mut names = vec![self.buffer("out", ty, length + spare)];
        if self.percent(if self.plain { 4 } else { 15 }) {
            names.push(self.name("alias"));
            self.parameter(format!("device {ty}[]"), &names[1], format!("same:{}", names[0]));
        }
        let places = names.iter().flat_map(|name| subscripts.iter().map(move |at| format!("{name}[{at}]")));
        self.scope.scalars.extend(places.map(|text| Scalar::place(text, ty, Some("device"))));
        self.scope.scalars[self.scope.scalars.len() - 1].clone()
    }

    /// Stores what is still in thread variables.
    fn results(&mut self, outputs: &[Scalar]) -> Vec<Node> {
        let mut statements = Vec::new();
        let live: Vec<_> = self.scope.scalars.iter().filter(|it| it.space == Some("thread")).cloned().collect();
        for variable in live.iter().rev().take(5) {
            let buffer = self.buffer("result", variable.ty, self.shape.count);
            statements.push(Node::statement(format!("{buffer}[i] = #;"), [Node::leaf(variable.ty, &variable.text)]));
        }
        if let Some(name) = self.scope.records.last().cloned() {
            statements.push(Node::line(format!("{}[i] = {name};", self.buffer("records", "Record", self.shape.count))));
        }
        let Scalar { text, ty, .. } = self.pick(outputs);
        let operator = if ty == Type::Bool { "=" } else { "+=" };
        statements.push(Node::statement(format!("{text} {operator} #;"), [self.expression(ty, Want::ANY)]));
        statements
    }
}

fn default_local_size(global: u64) -> u64 {
    (1..=256).rev().find(|&size| global.is_multiple_of(size)).unwrap_or(1)
}
