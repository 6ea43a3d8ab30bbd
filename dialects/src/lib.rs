//! The `hat` dialect, and a safe layer for reading and rewriting MLIR.
//!
//! A [`Module`] lends out handles ([`Op`], [`Value`], [`Block`], [`Type`]) for the length of one closure, and a
//! [`Pass`] gets them for the length of its run. Handles are `Copy` and never dangle: erased ops are freed only when
//! the loan ends. Misuse is a panic with a message, which a pass turns into an error that names it.
#![warn(missing_docs)]

mod bridge;
mod build;
mod compound;
mod context;
mod custom;
mod diagnostic;
mod enums;
mod escape;
mod ir;
mod kernel;
mod nesting;
mod ops;
mod panic;
mod pass;
mod pattern;
mod statistics;
mod tools;
mod verify;

pub use build::{Builder, Mapping, OpSpec};
pub use compound::{CompoundPass, Reported, Running};
pub use context::{Context, Module};
pub use custom::{BadOpName, CustomOp, Meaning, register_op};
pub use diagnostic::{Diagnostic, Diagnostics, Error, Position, Result, Severity};
pub use enums::{AtomicKind, Axis, FloatPredicate, IntPredicate, Keyword, MathFunction, Sign, Space, SubgroupKind};
pub use escape::{escapes, has_one_location, has_one_location_given};
pub use hat_runtime::FaultKind;
pub use ir::{
    Attribute, Block, Field, Float, For, Function, If, Ir, Layout, Location, MemoryAccess, Op, Type, TypeKind, Use,
    Value, While,
};
#[doc(hidden)]
pub use ir::{Dot, MemRef, Tile, TileElement, TileProduct, unless_dynamic};
pub use kernel::{Config, Entry, Schedule, Stage, Width};
/// The release of melior whose types the handles convert to.
pub use melior;
pub use ops::{Cost, OpInfo, OpKind, Variation, WideForm};
pub use panic::{catch_panic, keep_reproducers, refuse, without_reproducers};
pub use pass::{NameTaken, Options, Pass, PassOption, Pipeline};
pub use pattern::{Pattern, apply_patterns};
pub use statistics::{count, statistics};
pub use tools::{lsp_main, opt_main};
