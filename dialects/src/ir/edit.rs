//! Changing ops.

use super::loan::free_later;
use crate::{Attribute, Block, Builder, Location, Op, OpKind, OpSpec, Type, Value, bridge};
use mlir_sys::*;

impl<'c> Op<'c> {
    /// Replaces one operand.
    pub fn set_operand(self, position: usize, value: Value<'c>) {
        assert!(position < self.operand_count(), "`{}` has no operand {position}", self.name());
        unsafe { mlirOperationSetOperand(self.raw, position as isize, value.raw) }
    }

    /// Replaces all operands of a terminator; their number may change.
    pub fn set_operands(self, values: &[Value<'c>]) {
        let resizable = matches!(self.kind(), OpKind::Yield | OpKind::Condition | OpKind::Return);
        assert!(resizable || values.len() == self.operand_count(), "`{}` keeps its number of operands", self.name());
        let raw: Vec<_> = values.iter().map(|value| value.raw).collect();
        unsafe { mlirOperationSetOperands(self.raw, raw.len() as isize, raw.as_ptr()) }
    }

    /// Sets an attribute or property.
    pub fn set_attr(self, name: &str, value: Attribute<'c>) {
        unsafe { mlirOperationSetAttributeByName(self.raw, bridge::lend(name), value.raw) }
    }

    /// Removes an attribute or optional property, if it is there.
    pub fn remove_attr(self, name: &str) {
        unsafe { mlirOperationRemoveAttributeByName(self.raw, bridge::lend(name)) };
    }

    /// Changes where it is said to come from.
    pub fn set_location(self, location: Location<'c>) {
        unsafe { mlirOperationSetLocation(self.raw, location.raw) }
    }

    /// Takes it out of the IR, and drops its operands and those of the ops in it. By the end of the pass nothing may use
    /// its results. Erasing twice does nothing.
    pub fn erase(self) {
        if self.parent().is_some() {
            unsafe {
                mlirOperationRemoveFromParent(self.raw);
                bridge::hatDropReferences(self.raw);
            }
            free_later(self);
        }
    }

    /// Makes the users of its results use `values`, and erases it.
    pub fn replace(self, values: &[Value<'c>]) {
        let results = self.results();
        assert!(results.len() == values.len(), "`{}` has {} results, not {}", self.name(), results.len(), values.len());
        for (old, &new) in results.into_iter().zip(values) {
            old.replace_uses(new);
        }
        self.erase();
    }

    /// Erases the ops in it whose results are unused and that have no effect.
    pub fn erase_dead_code(self) {
        for op in self.walk().into_iter().skip(1).rev() {
            if op.is_dead() {
                op.erase();
            }
        }
    }

    /// Gives an empty region, such as a missing `else`, a block without arguments or ops.
    pub fn add_block(self, region: usize) -> Block<'c> {
        unsafe {
            let block = mlirBlockCreate(0, std::ptr::null(), std::ptr::null());
            mlirRegionAppendOwnedBlock(self.region(region), block);
            Block::new(block)
        }
    }

    /// Replaces it by an op with the same attributes and regions, and with more operands and results at the end.
    pub fn extend(self, operands: &[Value<'c>], results: &[Type<'c>]) -> Self {
        let new = Builder::before(self).create(OpSpec {
            name: &self.name(),
            operands: &[&self.operands(), operands].concat(),
            results: &[&self.result_types(), results].concat(),
            attributes: &self.attrs().iter().map(|(name, value)| (&**name, *value)).collect::<Vec<_>>(),
            regions: self.region_count(),
            successors: &[],
        });
        for region in 0..self.region_count() {
            unsafe { mlirRegionTakeBody(new.region(region), self.region(region)) };
        }
        self.replace(&new.results()[..self.results().len()]);
        new
    }
}
