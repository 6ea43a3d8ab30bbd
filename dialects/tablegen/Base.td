// The dialect, its enums and its types.
#ifndef HAT_BASE
#define HAT_BASE

include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/BuiltinTypeInterfaces.td"
include "mlir/IR/EnumAttr.td"
include "mlir/IR/OpBase.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Hat_Dialect : Dialect {
  let name = "hat";
  let cppNamespace = "::hat";
  let summary = "Compute kernels";
  let description = [{
    What is special to kernels. Functions, arithmetic, vectors and control flow are upstream `func`, `arith`,
    `math`, `vector` and `scf`.

    Scalars are `i1`, `i8` to `i64`, `index`, `f16`, `bf16`, `f32` and `f64`. Data has C layout: `i1` takes a byte,
    `index` eight, and a `vector` is laid out as an array. References can be stored in `thread` memory only.

    A kernel is a `func.func` without results that has the attribute `hat.kernel`. Its parameters are data, or
    `ptr`, `ref` and `buffer` references to data in `device` or `constant` memory.

    | Attribute | On | Meaning |
    |---|---|---|
    | `hat.kernel` | function | An entry point |
    | `hat.local_size = array<i32: x, y, z>` | kernel | The only local size that a launch may have |
    | `hat.name = "a"` | parameter | The name for `--arg` and for messages |
    | `hat.host_type = T` | parameter, result | The same type with `ui8` to `ui64` where the host sees unsigned numbers |
    | `hat.shape = "8, integer(2, 0, 8)"` | parameter | The sizes of an [imported](upstream.md) array, as numbers or as other parameters |
    | `hat.bounds = "x, y, z"` | kernel | Formulas for the only global size that a launch may have |
    | `hat.message = "..."` | `hat.trap` | What the fault says |

    A compilation records what it is for, how far it has come and what it has decided. Kernel-level IR needs none of these.

    | Attribute | On | Meaning |
    |---|---|---|
    | `hat.config = #hat.config<arch=sm_90 entry="k" variant=fast checks=on fp=strict>` | module | The target and the options. The other values are `general`, `off`, `contract` and `tensor` |
    | `hat.stage = #hat.stage<flat>` | function | The [stage](architecture.md#stages) that it has reached. The stage `llvm` is on the module |
    | `hat.schedule = #hat.schedule<width=4x2>` | module, kernel | What is [asked of `hat-plan`](schedules.md); on a planned kernel, all that it decided |
    | `hat.remaining = "cse,..."` | module | In a file from `--dump-dir`, the passes that `hat-pipeline` has yet to run |
    | `hat.interface = {...}` | module | After `hat-to-llvm`, all that a launcher must know |

    The rest of the launch contract follows from those.

    | Attribute | On | Meaning |
    |---|---|---|
    | `hat.once = N` | kernel | Wraps a plain function; the last N parameters point to its results |
    | `hat.fast` | kernel | Written buffers are distinct, and lengths and global sizes are at most 2^31 - 2^20 |
    | `hat.grouping = "observed"` | kernel | The launch's local size holds |
    | `hat.grouping = "free"` | kernel | Any multiple of the width is a local size; the last group may be cut short |
    | `hat.grouping = "padded"` | kernel | Whole groups of `hat.group_shape` run; the body guards against the excess |
    | `hat.group_shape = array<i32: x, y, z>` | kernel | Work-items per group, as the compiler chose them |
    | `hat.whole_groups` | kernel | A local size must divide the global size, though the body no longer observes groups |
    | `hat.subgroups = "in_group"` | kernel | The size of a group must be a multiple of 32. With `"in_row"`, so must its size in x |
    | `hat.axes = "..."` | kernel | Formulas for the launch that runs, where that is not the one that is asked for |
    | `hat.small_launch = N` | kernel | A launch of at most N work-items gets code that is planned for few |
    | `hat.groups_per_block = N` | kernel | Groups that share a GPU block |
    | `hat.width = array<i32: x, y>` | kernel | The body runs once for x by y work-items; ids are those of the first |
    | `hat.per_group` | kernel | The body runs once for a group and loops over its work-items |
    | `hat.max_global = array<i64: x, y, z>` | kernel | Larger launches are refused |
    | `hat.prints = ["..."]` | kernel | The formats of what it records in its last parameter, which the launcher supplies |
    | `hat.max_length = N` | parameter | Longer arrays are refused |
    | `hat.access = "read"` | parameter | Or `"none"`, `"write"`, `"read_write"`: all that the kernel does through it |

    Three attributes on other ops guide later passes: `hat.exact` keeps float arithmetic from being fused,
    `hat.likely` says that nearly all work-items take the first side of an `scf.if`, and `hat.converged` that all threads
    of a GPU block reach a `hat.subgroup` together.
  }];
  let useDefaultTypePrinterParser = 1;
  let useDefaultAttributePrinterParser = 1;
  let hasOperationAttrVerify = 1;
  let hasRegionArgAttrVerify = 1;
  let hasRegionResultAttrVerify = 1;
  let extraClassDeclaration = [{
    // What Rust has worked out about a struct, by topic. It lasts as long as the type does.
    llvm::DenseMap<std::pair<Type, uint32_t>, std::array<uint64_t, 2>> memos;
    std::mutex memosLock;
  }];
}

// Cases are numbered by position, as in `src/enums.rs`. Stored IR holds the numbers: add at the end only.
class Hat_Enum<string name, string summary, list<string> cases>
    : I32EnumAttr<name, summary, !foreach(i, !range(cases), I32EnumAttrCase<"k_" # cases[i], i, cases[i]>)> {
  let cppNamespace = "::hat";
}

def Hat_Space : Hat_Enum<"Space", "address space", ["thread", "threadgroup", "device", "constant"]>;
def Hat_Axis : Hat_Enum<"Axis", "axis of the launch", ["x", "y", "z"]>;
def Hat_Sign : Hat_Enum<"Sign", "reading of an integer", ["signed", "unsigned"]>;
def Hat_Cause : Hat_Enum<"Cause", "cause of a fault", ["index", "null", "divisor", "trap"]>;
def Hat_AtomicKind : Hat_Enum<"AtomicKind", "atomic operation",
    ["add", "and", "or", "xor", "smin", "smax", "umin", "umax", "exchange", "compare_exchange"]>;
def Hat_SubgroupKind : Hat_Enum<"SubgroupKind", "operation of a subgroup",
    ["read", "read_xor", "ballot", "prefix_sum", "add", "mul", "min", "max", "smin", "smax", "umin", "umax", "and",
     "or", "xor"]>;
def Hat_MathFunction : Hat_Enum<"MathFunction", "function of the math library",
    ["exp", "exp2", "log", "log2", "log10", "sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh", "tanh",
     "erf", "rsqrt", "pow", "atan2", "fmod"]>;

class Hat_Type<string name, string keyword, list<Trait> traits = []> : TypeDef<Hat_Dialect, name, traits> {
  let mnemonic = keyword;
  let genVerifyDecl = 0;
}

class Hat_ReferenceType<string name, string keyword> : Hat_Type<name, keyword> {
  let parameters = (ins "::mlir::Type":$element, EnumParameter<Hat_Space>:$space);
  let assemblyFormat = "`<` $element `,` $space `>`";
}

def Hat_Ptr : Hat_ReferenceType<"Ptr", "ptr"> {
  let summary = "pointer";
  let description = [{ One object or null, without arithmetic: `!hat.ptr<f32, device>`. }];
}

def Hat_Ref : Hat_ReferenceType<"Ref", "ref"> {
  let summary = "array reference";
  let description = [{ A 1-D view: a start and a length, which is 0 for null. `!hat.ref<i32, threadgroup>`. }];
}

def Hat_View2d : Hat_ReferenceType<"View2d", "view2d"> {
  let summary = "2-D view";
  let description = [{ An array reference and a width. `[x, y]` is element `y * width + x`; only that is checked. }];
}

def Hat_Buffer : Hat_Type<"Buffer", "buffer"> {
  let summary = "buffer with a header";
  let description = [{
    A struct and then an array in one allocation: `!hat.buffer<!Size, i8, device>`. The array's length comes from
    the allocation, never from the header.
  }];
  let parameters = (ins "::mlir::Type":$header, "::mlir::Type":$element, EnumParameter<Hat_Space>:$space);
  let assemblyFormat = "`<` $header `,` $element `,` $space `>`";
}

def Hat_Array : Hat_Type<"Array", "array"> {
  let summary = "array value";
  let description = [{ `!hat.array<16 x f32>`. The length may be 0. }];
  let parameters = (ins "uint64_t":$length, "::mlir::Type":$element);
  let assemblyFormat = "`<` $length `x` $element `>`";
}

def Hat_Struct : Hat_Type<"Struct", "struct"> {
  let summary = "struct value";
  let description = [{ `!hat.struct<"Body", mass: f32, at: vector<3xf32>>`. A field's name may be quoted. }];
  let parameters = (ins "::mlir::StringAttr":$structName, ArrayRefParameter<"::mlir::StringAttr">:$names,
                        ArrayRefParameter<"::mlir::Type">:$types);
  let hasCustomAssemblyFormat = 1;
}

def Hat_Opaque : Hat_Type<"Opaque", "opaque"> {
  let summary = "struct known by name";
  let description = [{
    Lets a struct point to itself: `!hat.struct<"Node", next: !hat.ptr<!hat.opaque<"Node">, thread>>`. It occurs
    only as the element of a reference, which `hat.cast` converts.
  }];
  let parameters = (ins "::mlir::StringAttr":$structName);
  let assemblyFormat = "`<` $structName `>`";
}

def Hat_Base : Hat_Type<"Base", "base", [VectorElementTypeInterface]> {
  let summary = "start of an allocation";
  let description = [{ Flat level: an allocation or null. Accesses add an offset in bytes. `!hat.base<device>`. }];
  let parameters = (ins EnumParameter<Hat_Space>:$space);
  let assemblyFormat = "`<` $space `>`";
}

// Every op is verified in Rust, by `src/verify`.
def Hat_RustVerified : NativeOpTrait<"RustVerified"> { let cppNamespace = "::hat"; }

class Hat_Op<string mnemonic, list<Trait> traits = []>
    : Op<Hat_Dialect, mnemonic, !listconcat(traits, [Hat_RustVerified])>;

// A write keeps upstream passes from deleting, merging or hoisting an op that may fault.
def Hat_MayFault : MemoryEffects<[MemWrite]>;
def Hat_ReadsAndWrites : MemoryEffects<[MemRead, MemWrite]>;

#endif
