//! The generator's state: what is in scope, and what may be done with it.

use super::Parameter;
use super::pattern::Pattern;
use super::probe::Probe;
use super::tree::{Node, Type};
use std::fmt::Display;

/// Something that reads as one scalar: a variable, a field, or an element that the work-item owns.
#[derive(Clone)]
pub(super) struct Scalar {
    pub(super) text: String,
    pub(super) ty: Type,
    pub(super) writable: bool,
    /// Equal throughout a group, by the language's rules.
    pub(super) uniform: bool,
    /// The largest value, of a `uint` that is fit for subscripts.
    pub(super) most: Option<u64>,
    /// The address space, if the address may be taken.
    pub(super) space: Option<&'static str>,
}

impl Scalar {
    pub(super) fn constant(text: impl Into<String>, ty: Type, uniform: bool) -> Self {
        Self { text: text.into(), ty, writable: false, uniform, most: None, space: None }
    }

    pub(super) fn counter(text: impl Into<String>, most: u64, uniform: bool) -> Self {
        Self { most: Some(most), ..Self::constant(text, Type::Uint, uniform) }
    }

    pub(super) fn place(text: impl Into<String>, ty: Type, space: Option<&'static str>) -> Self {
        Self { writable: true, space, ..Self::constant(text, ty, false) }
    }
}

/// The length of an array.
#[derive(Clone, Copy)]
pub(super) enum Length {
    Fixed(u64),
    /// Of this input, which grows to fit the subscripts that are generated.
    Input(usize),
    /// Not zero.
    Unknown,
}

/// Something with elements, all of which may be read.
#[derive(Clone)]
pub(super) struct Array {
    pub(super) name: String,
    /// What is added to each subscript, with its `+`.
    pub(super) start: &'static str,
    /// What follows the subscript, such as a field.
    pub(super) suffix: String,
    pub(super) ty: Type,
    pub(super) length: Length,
    pub(super) writable: bool,
    pub(super) uniform: bool,
    /// It is a `device T[]`.
    pub(super) is_reference: bool,
}

impl Array {
    pub(super) fn new(name: impl Into<String>, ty: Type, length: Length) -> Self {
        let (start, suffix) = ("", String::new());
        Self { name: name.into(), start, suffix, ty, length, writable: false, uniform: false, is_reference: false }
    }

    pub(super) fn at(&self, subscript: &str) -> String {
        format!("{}[{}{subscript}]{}", self.name, self.start, self.suffix)
    }

    pub(super) fn length_text(&self) -> String {
        match self.length {
            Length::Fixed(length) => format!("{length}u"),
            _ => format!("{}.length", self.name),
        }
    }
}

/// Who may touch a tile until the next barrier.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Phase {
    /// Each work-item reads and writes its own slot.
    Owned,
    /// All read all.
    Readable,
    /// All update all with this atomic function.
    Atomic(&'static str),
}

/// Threadgroup or device memory with a slot for each work-item of the group.
#[derive(Clone)]
pub(super) struct Tile {
    pub(super) array: Array,
    pub(super) phase: Phase,
}

/// A function that has been generated.
#[derive(Clone)]
pub(super) struct Helper {
    pub(super) name: String,
    pub(super) result: Type,
    pub(super) parameters: Vec<Passed>,
}

/// What a helper takes.
#[derive(Clone, Copy)]
pub(super) enum Passed {
    Value(Type),
    /// May be null.
    Pointer(Type, &'static str),
    /// The input at this position.
    Input(usize),
    Record,
}

/// How `return` is written.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Exit {
    /// It may not be: a barrier follows.
    #[default]
    Barred,
    Kernel,
    Value(Type),
}

/// What a block may use. A nested block gets a copy.
#[derive(Clone, Default)]
pub(super) struct Scope {
    pub(super) scalars: Vec<Scalar>,
    pub(super) arrays: Vec<Array>,
    /// Variables of the struct type `Record`.
    pub(super) records: Vec<String>,
    pub(super) in_kernel: bool,
    /// The whole group gets here together, and leaves together.
    pub(super) converged: bool,
    pub(super) can_leave_loop: bool,
    pub(super) exit: Exit,
    pub(super) depth: u32,
    /// How often a work-item may get here, or 0 for once.
    pub(super) repeats: u64,
}

/// A buffer that the kernel only reads.
pub(super) struct Input {
    pub(super) array: Array,
    pub(super) element: String,
    /// One more than the largest unguarded subscript.
    pub(super) needed: u64,
}

/// The sizes that the kernel's parameters `w`, `h` and `n` give, and the work-items of a group.
#[derive(Clone, Copy, Default)]
pub(super) struct Shape {
    pub(super) width: u64,
    pub(super) height: u64,
    pub(super) count: u64,
    pub(super) group: u64,
    /// Of the launch.
    pub(super) dimensions: usize,
    /// Its size along x.
    pub(super) columns: u64,
}

/// What a kernel is made of. The cost models optimise only kernels that are as regular as real ones.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Style {
    /// Anything, deeply nested.
    #[default]
    Mixed,
    /// A few statements, mostly with regular subscripts.
    Plain,
    /// One pattern and nothing else.
    Pattern(Pattern),
    /// Sections between barriers and nothing else.
    Sections,
    /// Calls of subgroups among a few statements.
    Subgroups,
    /// A few probes of one kind and nothing else.
    Probe(Probe),
}

#[derive(Default)]
pub(super) struct Generator {
    pub(super) random: fastrand::Rng,
    pub(super) scope: Scope,
    pub(super) shape: Shape,
    pub(super) style: Style,
    /// The few types that most of this kernel uses, so that values meet without casts.
    pub(super) palette: Vec<Type>,
    /// The fields of `Record`.
    pub(super) fields: Vec<Type>,
    /// The structs and helpers.
    pub(super) declarations: Vec<Node>,
    pub(super) parameters: Vec<Parameter>,
    pub(super) inputs: Vec<Input>,
    pub(super) tiles: Vec<Tile>,
    pub(super) helpers: Vec<Helper>,
    /// Statements, library calls, helper calls and unguarded operations that may still be generated.
    pub(super) statements_left: u32,
    pub(super) math_left: u32,
    pub(super) calls_left: u32,
    pub(super) risks_left: u32,
    pub(super) names: u32,
}

/// Takes one from a budget, if there is one left.
pub(super) fn spend(budget: &mut u32) -> bool {
    let left = *budget > 0;
    *budget = budget.saturating_sub(1);
    left
}

impl Generator {
    pub(super) fn is_plain(&self) -> bool {
        self.style != Style::Mixed
    }

    /// The kernel has one subject, and only stores its results.
    pub(super) fn is_bare(&self) -> bool {
        matches!(self.style, Style::Pattern(_) | Style::Sections | Style::Subgroups | Style::Probe(_))
    }

    pub(super) fn percent(&mut self, chance: u32) -> bool {
        self.random.u32(..100) < chance
    }

    pub(super) fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.random.u32(..choices.len() as u32) as usize].clone()
    }

    pub(super) fn shuffled<T>(&mut self, [a, b]: [T; 2]) -> [T; 2] {
        if self.percent(70) { [a, b] } else { [b, a] }
    }

    /// One of the choices, preferring the later ones: they were declared nearer.
    pub(super) fn pick_recent<T: Clone>(&mut self, choices: Vec<T>) -> Option<T> {
        let count = u32::try_from(choices.len()).ok().filter(|&count| count > 0)?;
        Some(choices[self.random.u32(..count).max(self.random.u32(..count)) as usize].clone())
    }

    pub(super) fn name(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("{prefix}{}", self.names)
    }

    pub(super) fn any_type(&mut self) -> Type {
        if self.percent(85) { self.pick(&self.palette.clone()) } else { self.pick(&Type::ALL) }
    }

    pub(super) fn number_type(&mut self) -> Type {
        Some(self.any_type()).filter(|&ty| ty != Type::Bool).unwrap_or(Type::Int)
    }

    /// Whether to leave out a guard here.
    pub(super) fn takes_risk(&mut self) -> bool {
        self.percent(30) && spend(&mut self.risks_left)
    }

    pub(super) fn parameter(&mut self, ty: impl ToString, name: &str, value: impl ToString) {
        self.parameters.push(Parameter { ty: ty.to_string(), name: name.into(), value: value.to_string() });
    }

    /// A new parameter with this value.
    pub(super) fn size(&mut self, ty: Type, value: impl Display) -> String {
        let name = self.name("m");
        self.parameter(ty, &name, value);
        name
    }

    pub(super) fn constant_or_size(&mut self, ty: Type, value: impl Display) -> String {
        if self.percent(50) { ty.literal(value) } else { self.size(ty, value) }
    }

    /// A new input that is in no scope. Its elements are, or have members of, the type `ty`.
    pub(super) fn new_input(&mut self, element: String, ty: Type) -> Array {
        let array = Array::new(self.name("in"), ty, Length::Input(self.inputs.len()));
        self.inputs.push(Input { array: array.clone(), element, needed: 0 });
        array
    }

    /// A new buffer of random elements.
    pub(super) fn buffer(&mut self, prefix: &str, element: impl ToString, length: u64) -> String {
        let (name, seed) = (self.name(prefix), self.random.u8(..));
        self.parameter(format!("device {}[]", element.to_string()), &name, format!("random:{length}:{seed}"));
        name
    }

    pub(super) fn scalar(&mut self, wanted: impl Fn(&Scalar) -> bool) -> Option<Scalar> {
        let owned = self.tiles.iter().filter(|tile| tile.phase == Phase::Owned);
        let slots = owned.map(|tile| Scalar::place(tile.array.at("l"), tile.array.ty, None));
        self.pick_recent(self.scope.scalars.iter().cloned().chain(slots).filter(wanted).collect())
    }

    pub(super) fn array(&mut self, wanted: impl Fn(&Array) -> bool) -> Option<Array> {
        let tiles = self.tiles.iter().filter(|tile| tile.phase == Phase::Readable).map(|tile| &tile.array);
        self.pick_recent(self.scope.arrays.iter().chain(tiles).filter(|array| wanted(array)).cloned().collect())
    }

    /// Whether subscripts up to `most` are in range, after growing the array if it can grow.
    pub(super) fn fit(&mut self, array: &Array, most: u64) -> bool {
        match array.length {
            Length::Fixed(length) => most < length,
            Length::Input(input) => {
                self.inputs[input].needed = self.inputs[input].needed.max(most + 1);
                true
            }
            Length::Unknown => most == 0,
        }
    }

    /// Generates a block in a scope of its own.
    pub(super) fn nested(&mut self, generate: impl FnOnce(&mut Self) -> Vec<Node>) -> Node {
        let outer = self.scope.clone();
        self.scope.depth += 1;
        let block = Node::block(generate(self));
        self.scope = outer;
        block
    }
}
