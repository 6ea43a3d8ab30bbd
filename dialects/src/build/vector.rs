//! Vectors and masks.

use crate::{Builder, IntPredicate, OpKind, Sign, Type, Value};

/// How `vector.extract` and `vector.insert` mark a position that is an operand.
const DYNAMIC: i64 = i64::MIN;

impl<'c> Builder<'c> {
    /// A vector with `scalar` in each of `lanes` lanes. A vector is given back as it is.
    pub fn splat(self, scalar: Value<'c>, lanes: u32) -> Value<'c> {
        if scalar.ty().lanes().is_some() {
            return scalar;
        }
        let ty = scalar.ty().vector(lanes);
        scalar.constant().map_or_else(|| self.value(OpKind::Broadcast, &[scalar], ty), |lane| self.constant(ty, lane))
    }

    /// `scalar` in as many lanes as `model` has.
    pub fn splat_like(self, scalar: Value<'c>, model: Type<'c>) -> Value<'c> {
        model.lanes().map_or(scalar, |lanes| self.splat(scalar, lanes))
    }

    /// The constant vector `0, step, 2 * step, ...` of integer type `ty`.
    pub fn ramp(self, ty: Type<'c>, step: i64) -> Value<'c> {
        let ir = self.ir();
        let lanes = 0..i64::from(ty.lanes().expect("a ramp is a vector"));
        let lanes: Vec<_> = lanes.map(|lane| ir.int_attr(ty.lane(), lane.wrapping_mul(step))).collect();
        self.op(OpKind::Constant, &[], &[ty], &[("value", ir.vector_attr(ty, &lanes))]).result()
    }

    /// One lane. A scalar is all its own lanes.
    pub fn lane(self, vector: Value<'c>, position: u32) -> Value<'c> {
        self.extract_lane(vector, &[], position.into())
    }

    /// The lane at an `index` that is in range. A scalar is all its own lanes.
    pub fn lane_at(self, vector: Value<'c>, position: Value<'c>) -> Value<'c> {
        self.extract_lane(vector, &[position], DYNAMIC)
    }

    fn extract_lane(self, vector: Value<'c>, dynamic: &[Value<'c>], position: i64) -> Value<'c> {
        if vector.ty().lanes().is_none() {
            return vector;
        }
        let position = [("static_position", self.ir().i64s_attr(&[position]))];
        self.op(OpKind::VectorExtract, &[&[vector], dynamic].concat(), &[vector.ty().lane()], &position).result()
    }

    /// `vector` with `scalar` in the lane at an `index` that is in range.
    pub fn with_lane_at(self, vector: Value<'c>, position: Value<'c>, scalar: Value<'c>) -> Value<'c> {
        let dynamic = [("static_position", self.ir().i64s_attr(&[DYNAMIC]))];
        self.op(OpKind::VectorInsert, &[scalar, vector, position], &[vector.ty()], &dynamic).result()
    }

    /// The vector of these scalars.
    pub fn vector_of(self, lanes: &[Value<'c>]) -> Value<'c> {
        self.value(OpKind::FromElements, lanes, lanes[0].ty().vector(lanes.len() as u32))
    }

    /// The vector of the lanes at `positions` in `a` followed by `b`.
    pub fn shuffle(self, a: Value<'c>, b: Value<'c>, positions: impl IntoIterator<Item = u32>) -> Value<'c> {
        let positions: Vec<_> = positions.into_iter().map(i64::from).collect();
        let ty = a.ty().lane().vector(positions.len() as u32);
        self.op(OpKind::Shuffle, &[a, b], &[ty], &[("mask", self.ir().i64s_attr(&positions))]).result()
    }

    /// A vector that starts with the lanes of all `vectors`, which have one type. Its length is theirs times a power
    /// of two.
    #[doc(hidden)]
    pub fn concatenate(self, vectors: &[Value<'c>]) -> Value<'c> {
        let both =
            |pair: &[Value<'c>]| self.shuffle(pair[0], pair[pair.len() - 1], 0..2 * pair[0].ty().lanes().unwrap_or(1));
        if let [only] = *vectors { only } else { self.concatenate(&vectors.chunks(2).map(both).collect::<Vec<_>>()) }
    }

    /// `hat.pick`: the lane of `table` at each of the positions.
    #[doc(hidden)]
    pub fn pick(self, table: Value<'c>, positions: Value<'c>) -> Value<'c> {
        self.value(OpKind::Pick, &[table, positions], positions.ty().with_lane(table.ty().lane()))
    }

    /// What [`pick`](Self::pick) gives, from plain ops.
    #[doc(hidden)]
    pub fn pick_by_lane(self, table: Value<'c>, positions: Value<'c>) -> Value<'c> {
        let last = self.int(positions.ty(), i64::from(table.ty().lanes().unwrap_or(1)) - 1);
        let inside = self.resize(Sign::Unsigned, self.and(positions, last), self.ir().index());
        let lanes = (0..positions.ty().lanes().unwrap_or(1)).map(|lane| self.lane_at(table, self.lane(inside, lane)));
        self.vector_of(&lanes.collect::<Vec<_>>())
    }

    /// A mask as an integer with a bit for each lane, the first lane lowest.
    pub fn mask_bits(self, mask: Value<'c>) -> Value<'c> {
        match mask.ty().lanes() {
            Some(lanes) => self.lane(self.value(OpKind::VectorBitcast, &[mask], self.ir().int(lanes).vector(1)), 0),
            None => mask,
        }
    }

    /// Whether any lane of a mask is set.
    pub fn any(self, mask: Value<'c>) -> Value<'c> {
        self.compare_mask(mask, IntPredicate::Ne, 0)
    }

    /// Whether every lane of a mask is set.
    pub fn all(self, mask: Value<'c>) -> Value<'c> {
        self.compare_mask(mask, IntPredicate::Eq, -1)
    }

    fn compare_mask(self, mask: Value<'c>, predicate: IntPredicate, bits: i64) -> Value<'c> {
        if mask.ty().lanes().is_none() {
            return mask;
        }
        let mask = self.mask_bits(mask);
        self.cmp(predicate, mask, self.int(mask.ty(), bits))
    }
}
