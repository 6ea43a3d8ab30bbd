//! Source locations.

use crate::{Ir, Op, OpKind, Position, bridge};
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

/// Starts the name of a location that holds the message of a fault.
const MESSAGE: &str = "message: ";

impl<'c> Location<'c> {
    /// This location, for ops whose fault has a message. Every pass keeps locations, and so the message.
    #[doc(hidden)]
    pub fn with_message(self, message: &str) -> Self {
        let name = format!("{MESSAGE}{message}");
        Self::new(unsafe { mlirLocationNameGet(mlirLocationGetContext(self.raw), bridge::lend(&name), self.raw) })
    }

    fn message(self) -> Option<String> {
        unsafe {
            if mlirLocationIsACallSite(self.raw) {
                return Self::new(mlirLocationCallSiteGetCallee(self.raw)).message();
            }
            let name = mlirLocationIsAName(self.raw).then(|| mlirIdentifierStr(mlirLocationNameGetName(self.raw)))?;
            bridge::text(name).strip_prefix(MESSAGE).map(str::to_owned)
        }
    }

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

impl Op<'_> {
    /// What the fault of a trap or of an assertion says, or of a check that was one.
    #[doc(hidden)]
    pub fn message(self) -> Option<String> {
        let own = self.str_attr(if self.kind() == OpKind::Assert { "msg" } else { "hat.message" });
        own.map(Into::into).or_else(|| self.location().message()).filter(|message| !message.is_empty())
    }
}
