//! Where the factors and the sums of a `hat.multiply_tiles` lie.
//!
//! A tile is lines of 128 bytes, in pieces of 16. Piece `p` of line `l` lies at `p ^ (l % 8)`, so that the same piece of
//! eight lines is in different banks. A line has the factors of one row or column of the product. In a transposed tile
//! it has one factor of 64 of them instead, and the lines for the next 64 follow those for all factors.

use crate::{Builder, Float, Ir, Op, OpKind, Sign, Type, Value};

/// What a tile holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TileElement {
    /// f16 or bf16, which are summed as f32.
    Half(Float),
    /// Summed as i32.
    Byte(Sign),
}

const ELEMENTS: [(&str, TileElement); 4] = [
    ("f16", TileElement::Half(Float::F16)),
    ("bf16", TileElement::Half(Float::BF16)),
    ("s8", TileElement::Byte(Sign::Signed)),
    ("u8", TileElement::Byte(Sign::Unsigned)),
];

impl TileElement {
    /// As in the IR, and in PTX.
    pub fn name(self) -> &'static str {
        ELEMENTS.iter().find(|entry| entry.1 == self).expect("a half is f16 or bf16").0
    }

    /// In bytes.
    pub fn size(self) -> u32 {
        if matches!(self, Self::Half(_)) { 2 } else { 1 }
    }

    /// The type of a sum of products.
    pub fn sum_type(self, ir: Ir) -> Type {
        if matches!(self, Self::Half(_)) { ir.float(Float::F32) } else { ir.int(32) }
    }
}

/// One of the two tiles.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub struct Tile {
    pub element: TileElement,
    /// The rows or the columns that it has factors for.
    pub extent: u32,
    pub is_transposed: bool,
}

impl Tile {
    /// The bytes of a line.
    pub const LINE: u32 = 128;
    /// The bytes of a piece.
    pub const PIECE: u32 = 16;
    /// The rows or columns in a line of a transposed tile.
    pub const ACROSS: u32 = 64;

    /// The factors that it has for each row or column.
    pub fn depth(self) -> u32 {
        Self::LINE / self.element.size()
    }

    /// Its size.
    pub fn bytes(self) -> u32 {
        self.extent * Self::LINE
    }

    /// Builds the offset of factor `k` of a row or column. All three are `i32`, or vectors of it.
    pub fn offset<'c>(self, b: Builder<'c>, position: Value<'c>, k: Value<'c>) -> Value<'c> {
        let masked = |value: Value<'c>, mask: u32| b.and(value, b.int(value.ty(), mask.into()));
        let (line, within) = match self.is_transposed {
            true => (b.add(masked(position, !(Self::ACROSS - 1)), k), masked(position, Self::ACROSS - 1)),
            false => (position, k),
        };
        let byte = b.xor(b.mul_int(within, self.element.size().into()), b.mul_int(masked(line, 7), Self::PIECE.into()));
        b.add(b.mul_int(line, Self::LINE.into()), byte)
    }
}

/// The attributes of a `hat.multiply_tiles`.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub struct TileProduct {
    pub rows: Tile,
    pub columns: Tile,
    /// 16, for a warp that has all columns, or 32 for one that has half of them.
    pub warp_rows: u32,
}

impl TileProduct {
    /// Those of an op, if they make sense.
    pub fn of(op: Op) -> Option<Self> {
        let numbers = |name| op.attr(name)?.as_ints();
        let [across, down, warp_rows] = numbers("shape")?.try_into().ok()?;
        let [first, second] = numbers("transposed")?.try_into().ok()?;
        let names = op.str_attr("elements")?;
        let tile = |name: &str, extent: i64, transposed: i64| {
            let element = ELEMENTS.iter().find(|entry| entry.0 == name)?.1;
            let is_valid = matches!(extent, 64 | 128 | 256) && (0..element.size().into()).contains(&transposed);
            is_valid.then_some(Tile { element, extent: extent as u32, is_transposed: transposed == 1 })
        };
        let (of_rows, of_columns) = names.split_once('.')?;
        let (rows, columns) = (tile(of_rows, down, first)?, tile(of_columns, across, second)?);
        let are_bytes = rows.element.size() == 1 && columns.element.size() == 1;
        let is_valid = (are_bytes || rows.element == columns.element) && matches!(warp_rows, 16 | 32);
        is_valid.then_some(Self { rows, columns, warp_rows: warp_rows as u32 })
    }

    /// Builds the op. `offsets` are those of the tile for the rows and of that for the columns.
    pub fn build<'c>(
        self,
        b: Builder<'c>,
        sums: Value<'c>,
        base: Value<'c>,
        offsets: [Value<'c>; 2],
        thread: Value<'c>,
    ) -> Value<'c> {
        let (ir, tiles) = (b.ir(), [self.rows, self.columns]);
        let attributes = [
            ("shape", ir.i32s_attr(&[self.columns.extent, self.rows.extent, self.warp_rows].map(u32::cast_signed))),
            ("elements", ir.str_attr(&tiles.map(|tile| tile.element.name()).join("."))),
            ("transposed", ir.i32s_attr(&tiles.map(|tile| tile.is_transposed.into()))),
        ];
        b.op(OpKind::MultiplyTiles, &[sums, base, offsets[0], offsets[1], thread], &[sums.ty()], &attributes).result()
    }

    /// Whether four warps multiply together, while their threads go on.
    pub fn is_for_warp_groups(self) -> bool {
        self.warp_rows == 16
    }

    /// The threads of the block: a warp for every 16 rows.
    pub fn threads(self) -> u32 {
        2 * self.rows.extent
    }

    /// The columns that one warp has.
    pub fn warp_columns(self) -> u32 {
        self.columns.extent * 16 / self.warp_rows
    }

    /// The type of a thread's sums.
    pub fn sums_type(self, ir: Ir) -> Type {
        self.rows.element.sum_type(ir).vector(self.columns.extent / 2)
    }

    /// Builds the first row and the first column of a thread's warp.
    pub fn warp_origin<'c>(self, b: Builder<'c>, thread: Value<'c>) -> [Value<'c>; 2] {
        let (warp, abreast) = (b.shr(Sign::Unsigned, thread, 5), self.warp_rows / 16);
        let row = b.mul_int(b.shr(Sign::Unsigned, warp, abreast.ilog2()), self.warp_rows.into());
        [row, b.mul_int(b.and(warp, b.int(warp.ty(), (abreast - 1).into())), self.warp_columns().into())]
    }

    /// Builds the row and the column of a thread's first sum.
    pub fn origin<'c>(self, b: Builder<'c>, thread: Value<'c>) -> [Value<'c>; 2] {
        let ([row, column], low) = (self.warp_origin(b, thread), |mask| b.and(thread, b.int(thread.ty(), mask)));
        [b.add(row, b.shr(Sign::Unsigned, low(31), 2)), b.add(column, b.shl(low(3), 1))]
    }

    /// How many rows and columns each sum is from the first. Four sums are a thread's part of 16 rows by 8 columns.
    pub fn distances(self) -> impl Iterator<Item = [u32; 2]> {
        let abreast = self.warp_columns() / 8;
        (0..self.columns.extent / 2)
            .map(move |sum| [sum / 4 / abreast * 16 + sum % 4 / 2 * 8, sum / 4 % abreast * 8 + sum % 2])
    }
}
