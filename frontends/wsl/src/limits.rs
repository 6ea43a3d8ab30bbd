//! The sizes past which a program is refused.

/// The size of a source file.
pub const FILE_BYTES: usize = 16 << 20;

/// Statements in statements, and brackets, prefix operators or `?:` in each other.
pub const NESTING: usize = 256;

/// The height of an expression, which a chain such as `a + b + c` adds to as well.
pub const EXPRESSION_HEIGHT: usize = 10_000;

/// Arrays, structs and references in each other.
pub const TYPE_DEPTH: usize = 64;

/// The fields of a struct, with those of the structs in it.
pub const TYPE_FIELDS: u64 = 65_536;

/// The size of an array or struct, and the number of its elements.
pub const TYPE_BYTES: u64 = 1 << 30;

/// Getters and setters that one assignment goes through.
pub const ACCESSORS: usize = 64;

/// Errors that are shown for one file.
pub const ERRORS: usize = 100;

/// Address space for the recursion that the limits above allow in an unoptimised build. Little of it is ever touched.
pub const STACK_BYTES: usize = 512 << 20;
