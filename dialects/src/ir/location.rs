//! Source locations.

use crate::{Ir, Position, bridge};
use mlir_sys::*;

handle! {
    /// Where an op came from.
    Location(MlirLocation)
}
printed!(Location, mlirLocationPrint);

impl<'c> Ir<'c> {
    /// The location of what has no place in a source.
    pub fn unknown_location(self) -> Location<'c> {
        Location::new(unsafe { mlirLocationUnknownGet(self.raw) })
    }
}

impl<'c> Location<'c> {
    /// This location in a function that was inlined at `caller`.
    pub fn called_from(self, caller: Self) -> Self {
        Self::new(unsafe { mlirLocationCallSiteGet(self.raw, caller.raw) })
    }

    /// The place in a file. For inlined code it is the one in the callee.
    pub fn position(self) -> Option<Position> {
        let raw = self.raw;
        unsafe {
            if mlirLocationIsAFileLineColRange(raw) {
                Some(Position {
                    file: bridge::text(mlirIdentifierStr(mlirLocationFileLineColRangeGetFilename(raw))).into_owned(),
                    line: mlirLocationFileLineColRangeGetStartLine(raw) as u32,
                    column: mlirLocationFileLineColRangeGetStartColumn(raw) as u32,
                })
            } else if mlirLocationIsACallSite(raw) {
                let callee = Self::new(mlirLocationCallSiteGetCallee(raw));
                callee.position().or_else(|| Self::new(mlirLocationCallSiteGetCaller(raw)).position())
            } else if mlirLocationIsAName(raw) {
                Self::new(mlirLocationNameGetChildLoc(raw)).position()
            } else if mlirLocationIsAFused(raw) {
                let mut parts = vec![raw; mlirLocationFusedGetNumLocations(raw) as usize];
                mlirLocationFusedGetLocations(raw, parts.as_mut_ptr());
                parts.into_iter().find_map(|part| Self::new(part).position())
            } else {
                None
            }
        }
    }
}
