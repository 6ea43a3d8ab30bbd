//! The idioms that the optimiser looks for.
//!
//! The work-item is number `i` of `n`, at `x` and `y` in a `w` by `h` grid.

mod axes;
mod loops;
mod narrow;
mod neighbours;
mod products;
mod streams;
mod sweeps;

pub(super) use narrow::WHOLE_NUMBERS;

use super::expression::{Want, cast};
use super::scope::{Array, Generator, Length};
use super::tree::{Node, Type};

/// The most iterations that all work-items together spend in one loop.
const MAX_ITERATIONS: u64 = 250_000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Pattern {
    Stencil,
    Window,
    Convolution,
    Clamped,
    Lookup,
    Walk,
    Chase,
    Search,
    Run,
    RowWalk,
    Iteration,
    Contraction,
    MatrixProduct,
    Interleaved,
    Transposition,
    SmallIntegers,
    Histogram,
    Nest,
    RowUpdates,
    FlatProduct,
    Sweep,
    Triangle,
    Filter,
    ColumnMajor,
    GridStride,
    Batches,
    NarrowProduct,
}

use Pattern::*;

impl Pattern {
    /// Those with more forms are listed more often.
    #[rustfmt::skip]
    pub(super) const CHOICES: [Self; 61] = [
        Stencil, Window, Window, Convolution, Clamped, Clamped, Walk, RowWalk, RowWalk, Iteration, Iteration,
        Contraction, Contraction, MatrixProduct, MatrixProduct, MatrixProduct, Interleaved, Interleaved, Interleaved,
        Transposition, Transposition, Transposition, SmallIntegers, SmallIntegers, SmallIntegers, SmallIntegers,
        Histogram, Histogram, Nest, Nest, Nest, FlatProduct, FlatProduct, Sweep, Sweep, Sweep, Sweep, Triangle,
        Triangle, Filter, Filter, Filter, ColumnMajor, GridStride, GridStride, Batches, Batches, NarrowProduct,
        NarrowProduct, NarrowProduct, RowUpdates, RowUpdates, RowUpdates, Chase, Search, Search, Run, Run,
        Lookup, Lookup, Lookup,
    ];

    /// The numbers of dimensions of the launches that it is usually found in.
    pub(super) fn dimensions(self) -> &'static [usize] {
        match self {
            MatrixProduct | Transposition | Triangle | ColumnMajor | NarrowProduct => &[2],
            Stencil | Convolution | Contraction | Filter | Batches => &[1, 2, 2],
            Window | Clamped | Lookup | Search | Run => &[1, 2],
            Walk | RowWalk | Iteration | Interleaved | SmallIntegers | Histogram | Nest | Sweep => &[1, 1, 1, 2],
            FlatProduct | GridStride | RowUpdates | Chase => &[1],
        }
    }
}

impl Generator {
    pub(super) fn any_pattern(&mut self) -> Vec<Node> {
        let pattern = self.pick(&Pattern::CHOICES);
        self.pattern(pattern)
    }

    pub(super) fn pattern(&mut self, pattern: Pattern) -> Vec<Node> {
        let ty = self.number_type();
        // Only then do `x` and `y` tell work-items apart, as stores to a matrix need.
        let is_planar = self.shape.dimensions < 3;
        match pattern {
            Stencil => self.summed(ty, Self::stencil),
            Window => self.summed(ty, Self::window),
            Convolution => self.summed(ty, Self::convolution),
            Clamped => self.summed(ty, Self::clamped_reads),
            Lookup => self.summed(ty, Self::lookups),
            Walk => self.summed(ty, Self::walk),
            Chase => self.summed(Type::Uint, Self::chase),
            Search => self.summed(ty, Self::search),
            Run => self.summed(ty, Self::run),
            RowWalk => self.summed(ty, Self::row_walk),
            Iteration => self.summed(ty, Self::iteration),
            MatrixProduct if is_planar => vec![self.matrix_product(ty)],
            Transposition if is_planar => vec![self.transposition(ty)],
            Sweep => self.summed(ty, Self::sweep),
            GridStride if self.shape.dimensions == 1 => vec![self.grid_stride(ty)],
            Batches => self.summed(ty, Self::batches),
            Filter => self.summed(ty, Self::filter),
            Triangle if self.most_trips(1) > self.shape.width.max(self.shape.height) => self.summed(ty, Self::triangle),
            ColumnMajor if is_planar => vec![self.column_major(ty)],
            NarrowProduct if self.shape.dimensions == 2 => vec![self.narrow_product()],
            Contraction | MatrixProduct | Triangle | NarrowProduct => self.summed(ty, Self::contraction),
            Interleaved | Transposition | ColumnMajor | GridStride => vec![self.interleaved(ty)],
            SmallIntegers => self.small_integers(),
            Histogram => self.histogram(),
            RowUpdates => vec![self.row_updates(ty)],
            Nest => vec![self.nest(ty)],
            FlatProduct => vec![self.flat_product(ty)],
        }
    }

    /// Declares a variable, lets `add_up` make a statement that adds to it, and keeps the sum.
    fn summed(&mut self, ty: Type, add_up: fn(&mut Self, Type, &str) -> Node) -> Vec<Node> {
        let sum = self.name("sum");
        let start = if self.is_bare() { Node::leaf(ty, ty.literal(0)) } else { self.expression(ty, Want::SMALL) };
        let declaration = Node::statement(format!("{ty} {sum} = #;"), [start]);
        vec![declaration, add_up(self, ty, &sum), self.assign(Node::leaf(ty, sum))]
    }

    /// An input, if possible of this type.
    fn input(&mut self, ty: Type) -> Array {
        if self.is_bare() && self.percent(85) {
            return self.new_input(ty.to_string(), ty);
        }
        let is_input = |it: &Array| matches!(it.length, Length::Input(_));
        let found = self.array(|it| is_input(it) && it.ty == ty).or_else(|| self.array(is_input));
        found.expect("every kernel has an input")
    }

    /// An element of some input, whose subscript is at most `most`.
    fn read(&mut self, ty: Type, subscript: &str, most: u64) -> Node {
        let array = self.input(ty);
        self.fit(&array, most);
        cast(ty, Node::leaf(array.ty, array.at(subscript)))
    }

    /// A new buffer with room for subscripts up to `most`, unless the kernel is meant to fault.
    fn destination(&mut self, element: impl ToString, most: u64) -> String {
        let length = if self.takes_risk() { most.max(1) } else { most + self.pick(&[1, 1, 6]) };
        self.buffer("out", element, length)
    }

    /// A number of iterations, each as costly as `cost` plain ones.
    fn trip_count(&mut self, cost: u64) -> u64 {
        let trips = match self.percent(60) {
            true => self.pick(&[0, 1, 3, 8, 16, 17, 32, 33, 47, 64, 70, 128, 257]),
            false => self.random.u64(2..400),
        };
        trips.min(self.most_trips(cost))
    }

    pub(super) fn most_trips(&self, cost: u64) -> u64 {
        MAX_ITERATIONS / (self.shape.count * cost * self.scope.repeats.max(1))
    }

    /// The type in which subscripts are computed.
    fn subscript_type(&mut self) -> Type {
        self.pick(&[Type::Uint, Type::Uint, Type::Uint, Type::Int, Type::Int, Type::Long])
    }
}
