//! The parameters, the helpers and the frame of a kernel.

use super::expression::Want;
use super::launch::Launch;
use super::pattern::Pattern;
use super::probe::Probe;
use super::scope::{Array, Exit, Generator, Helper, Input, Length, Passed, Scalar, Scope, Shape, Style};
use super::tree::{Node, Type};
use super::{Case, Language};

pub(super) fn generate(seed: u64) -> Case {
    Generator { random: fastrand::Rng::with_seed(seed), ..Generator::default() }.case()
}

impl Generator {
    fn case(mut self) -> Case {
        self.style = match self.random.u32(..100) {
            0..11 => Style::Mixed,
            11..17 => Style::Plain,
            17..42 => Style::Pattern(self.pick(&Pattern::CHOICES)),
            42..47 => Style::Sections,
            47..92 => Style::Probe(self.pick(&Probe::CHOICES)),
            92..97 => Style::Subgroups,
            _ => return self.graph_case(),
        };
        self.palette =
            (0..self.random.u32(if self.is_plain() { 0..2 } else { 1..4 })).map(|_| self.pick(&Type::ALL)).collect();
        let common = self.pick(&[Type::Float, Type::Float, Type::Int, Type::Uint]);
        self.palette.push(common);
        self.fields = (0..self.random.u32(1..4)).map(|_| self.any_type()).collect();
        self.math_left = self.pick(&[0, 0, 0, 1, 1, 2]);
        self.risks_left = u32::from(self.percent(15));
        let shortfall = if self.percent(10) { self.random.u64(1..4) } else { 0 };

        let launch = self.launch();
        self.add_inputs();
        self.declarations.push(self.record());
        for _ in 0..if self.is_plain() { 0 } else { self.pick(&[0, 0, 1, 1, 2]) } {
            let helper = self.helper();
            self.declarations.push(helper);
        }
        let body = self.body(&launch);
        self.pass_inputs(shortfall);

        let declares_local = self.percent(if matches!(self.style, Style::Probe(_)) { 85 } else { 50 });
        let local = launch.local.filter(|_| declares_local || !launch.has_default_groups());
        Case {
            language: Language::Wsl,
            parts: [Node::block(self.declarations), body],
            parameters: self.parameters,
            global: launch.global,
            local,
            declares_local,
        }
    }

    fn record(&self) -> Node {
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
            (self.pick(if self.is_plain() { &[0, 0, 1, 2] } else { &[2, 3, 5, 8] }), 2);
        let (mut frame, guard) = self.coordinates(launch);
        self.add_scalars();

        if let Some(local) = launch.local {
            frame.extend(self.group_coordinates(launch, local));
        }
        let mut work = match self.style {
            Style::Pattern(pattern) => self.pattern(pattern),
            Style::Probe(probe) => self.probes(probe),
            Style::Sections => [self.tile(), self.sections(0)].concat(),
            Style::Subgroups => self.subgroup_work(launch),
            Style::Mixed | Style::Plain => self.mixture(launch),
        };
        // The first use of an id may lie deep in a loop.
        if matches!(self.style, Style::Pattern(_)) && guard.is_none() && self.percent(40) {
            let ids: &[_] = if launch.dimensions == 1 { &[("i", "gix()")] } else { &[("x", "gix()"), ("y", "giy()")] };
            for (name, id) in ids {
                work.iter_mut().for_each(|node| node.substitute(name, id));
            }
        }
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

    fn mixture(&mut self, launch: &Launch) -> Vec<Node> {
        let outputs: Vec<_> = (0..self.random.u32(1..3)).map(|_| self.output(launch)).collect();
        let mut work: Vec<_> = (0..self.random.u32(..3)).map(|_| self.variable()).collect();
        if self.is_plain() && self.percent(65) {
            work.extend(self.any_pattern());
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
        work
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
        let (subscripts, length): (&[&str], _) = match self.random.u32(..if self.is_plain() { 40 } else { 14 }) {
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
        if self.percent(if self.is_plain() { 4 } else { 15 }) {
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
