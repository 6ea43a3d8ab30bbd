// Registers the generated dialect, and lets Rust see its types.
#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/CAPI/IR.h"
#include "mlir/CAPI/Support.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/DialectImplementation.h"
#include "mlir/Interfaces/InferTypeOpInterface.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"
#include "mlir/Transforms/InliningUtils.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/TypeSwitch.h"
#include <array>
#include <mutex>
using namespace mlir;

// In `src/verify`.
extern "C" bool hat_verify_op(MlirOperation);
extern "C" bool hat_verify_attribute(MlirOperation, int owner, unsigned position, MlirStringRef name, MlirAttribute);
extern "C" bool hat_may_duplicate(MlirOperation);
// In `src/kernel`.
extern "C" bool hat_normalize_attribute(MlirStringRef name, MlirStringRef text, MlirStringCallback, void *result);

#include "Dialect.h.inc"
#include "Enums.h.inc"
#define GET_TYPEDEF_CLASSES
#include "Types.h.inc"
#define GET_ATTRDEF_CLASSES
#include "Attributes.h.inc"

namespace hat {
template <class Op> struct RustVerified : OpTrait::TraitBase<Op, RustVerified> {
  static LogicalResult verifyRegionTrait(Operation *op) { return success(hat_verify_op(wrap(op))); }
};

// The types that the custom syntax leaves out.
static Type elementOf(Type type) {
  return TypeSwitch<Type, Type>(type)
      .Case<PtrType, RefType, View2dType>([](auto t) { return t.getElement(); })
      .Default([](Type t) { return NoneType::get(t.getContext()); });
}
static Type view2dOf(Type type) {
  auto ref = dyn_cast<RefType>(type);
  return ref ? View2dType::get(type.getContext(), ref.getElement(), ref.getSpace()) : type;
}
static Type integersOf(Type type, unsigned bits) {
  Type lane = IntegerType::get(type.getContext(), bits);
  auto vector = dyn_cast<VectorType>(type);
  return vector ? Type(vector.clone(lane)) : lane;
}
static Type truthOf(Type type) { return integersOf(type, 1); }
static Type wordsOf(Type type) { return integersOf(type, 32); }

// Rust reads what follows the mnemonic of an attribute, and gives its one spelling or an error.
template <class Attr> Attribute parseInRust(AsmParser &parser) {
  StringRef name = Attr::getMnemonic(), spec = static_cast<DialectAsmParser &>(parser).getFullSymbolSpec();
  std::string text;
  auto append = [](MlirStringRef part, void *text) { *static_cast<std::string *>(text) += unwrap(part); };
  if (hat_normalize_attribute(wrap(name), wrap(spec.ltrim().drop_front(name.size())), append, &text))
    return Attr::get(parser.getContext(), text);
  parser.emitError(parser.getNameLoc()) << "in this " << name << ", " << text;
  return {};
}
} // namespace hat

#define GET_OP_CLASSES
#include "Ops.h.inc"

#include "Dialect.cpp.inc"
#include "Enums.cpp.inc"
#define GET_TYPEDEF_CLASSES
#include "Types.cpp.inc"
#define GET_ATTRDEF_CLASSES
#include "Attributes.cpp.inc"
#define GET_OP_CLASSES
#include "Ops.cpp.inc"
using namespace hat;

using Effects = SmallVectorImpl<MemoryEffects::EffectInstance>;
void DivOp::getEffects(Effects &effects) {
  if (!getUnchecked()) effects.emplace_back(MemoryEffects::Write::get());
}
void RemOp::getEffects(Effects &effects) {
  if (!getUnchecked()) effects.emplace_back(MemoryEffects::Write::get());
}

Type StructType::parse(AsmParser &parser) {
  std::string name;
  SmallVector<StringAttr> names;
  SmallVector<Type> types;
  if (parser.parseLess() || parser.parseString(&name)) return {};
  while (succeeded(parser.parseOptionalComma())) {
    std::string field;
    if (parser.parseKeywordOrString(&field) || parser.parseColonType(types.emplace_back())) return {};
    names.push_back(parser.getBuilder().getStringAttr(field));
  }
  if (parser.parseGreater()) return {};
  return get(parser.getContext(), parser.getBuilder().getStringAttr(name), names, types);
}

void StructType::print(AsmPrinter &printer) const {
  printer << '<';
  printer.printString(getStructName());
  for (auto [name, type] : llvm::zip(getNames(), getTypes())) {
    printer << ", ";
    printer.printKeywordOrString(name);
    printer << ": " << type;
  }
  printer << '>';
}

namespace {
struct Inliner : DialectInlinerInterface {
  using DialectInlinerInterface::DialectInlinerInterface;
  bool isLegalToInline(Operation *op, Region *, bool, IRMapping &) const final { return hat_may_duplicate(wrap(op)); }
};
struct Aliases : OpAsmDialectInterface {
  using OpAsmDialectInterface::OpAsmDialectInterface;
  AliasResult getAlias(Type type, raw_ostream &out) const final {
    auto named = dyn_cast<StructType>(type);
    if (!named) return AliasResult::NoAlias;
    StringRef name = named.getStructName();
    bool plain = !name.empty() && llvm::all_of(name, [](char c) { return llvm::isAlnum(c) || c == '_'; });
    out << (plain ? name : "struct");
    return AliasResult::FinalAlias;
  }
};
LogicalResult verifyInRust(Operation *op, int owner, unsigned position, NamedAttribute named) {
  return success(hat_verify_attribute(wrap(op), owner, position, wrap(named.getName().strref()), wrap(named.getValue())));
}
} // namespace

LogicalResult HatDialect::verifyOperationAttribute(Operation *op, NamedAttribute named) {
  return verifyInRust(op, 0, 0, named);
}
LogicalResult HatDialect::verifyRegionArgAttribute(Operation *op, unsigned, unsigned position, NamedAttribute named) {
  return verifyInRust(op, 1, position, named);
}
LogicalResult HatDialect::verifyRegionResultAttribute(Operation *op, unsigned, unsigned position, NamedAttribute named) {
  return verifyInRust(op, 2, position, named);
}

void HatDialect::initialize() {
  addTypes<
#define GET_TYPEDEF_LIST
#include "Types.cpp.inc"
      >();
  addAttributes<
#define GET_ATTRDEF_LIST
#include "Attributes.cpp.inc"
      >();
  addOperations<
#define GET_OP_LIST
#include "Ops.cpp.inc"
      >();
  addInterfaces<Inliner, Aliases>();
  // Any pass may build ops of these.
  for (StringRef name : {"arith", "func", "math", "scf", "vector"}) getContext()->getOrLoadDialect(name);
}

// Mirrors `TypeParts` in `src/bridge.rs`.
struct HatTypeParts {
  enum : uint32_t { Other, Ptr, Ref, View2d, Buffer, Array, Struct, Opaque, Base } kind;
  uint32_t space;
  uint64_t length;
  MlirType element, header;
  MlirStringRef name;
};

extern "C" {
void hatInsertCustomDialects(MlirDialectRegistry);

void hatInsertDialect(MlirDialectRegistry registry) {
  unwrap(registry)->insert<HatDialect>();
  hatInsertCustomDialects(registry);
}

HatTypeParts hatTypeParts(MlirType raw) {
  using P = HatTypeParts;
  Type type = unwrap(raw);
  if (auto t = dyn_cast<PtrType>(type)) return {P::Ptr, uint32_t(t.getSpace()), 0, wrap(t.getElement())};
  if (auto t = dyn_cast<RefType>(type)) return {P::Ref, uint32_t(t.getSpace()), 0, wrap(t.getElement())};
  if (auto t = dyn_cast<View2dType>(type)) return {P::View2d, uint32_t(t.getSpace()), 0, wrap(t.getElement())};
  if (auto t = dyn_cast<BufferType>(type))
    return {P::Buffer, uint32_t(t.getSpace()), 0, wrap(t.getElement()), wrap(t.getHeader())};
  if (auto t = dyn_cast<ArrayType>(type)) return {P::Array, 0, t.getLength(), wrap(t.getElement())};
  if (auto t = dyn_cast<StructType>(type))
    return {P::Struct, 0, t.getTypes().size(), {}, {}, wrap(t.getStructName().strref())};
  if (auto t = dyn_cast<hat::OpaqueType>(type)) return {P::Opaque, 0, 0, {}, {}, wrap(t.getStructName().strref())};
  if (auto t = dyn_cast<BaseType>(type)) return {P::Base, uint32_t(t.getSpace())};
  return {P::Other};
}

// The text of a typed attribute with this mnemonic. Any other attribute has none.
MlirStringRef hatAttributeText(MlirAttribute raw, MlirStringRef name) {
  return wrap(TypeSwitch<Attribute, StringRef>(unwrap(raw))
                  .Case<ConfigAttr, StageAttr, ScheduleAttr>(
                      [&](auto attr) { return attr.getMnemonic() == unwrap(name) ? attr.getText() : StringRef(); })
                  .Default([](Attribute) { return StringRef(); }));
}

MlirType hatStructField(MlirType raw, size_t position, MlirStringRef *name) {
  auto type = cast<StructType>(unwrap(raw));
  *name = wrap(type.getNames()[position].strref());
  return wrap(type.getTypes()[position]);
}

MlirType hatFieldNamed(MlirType raw, MlirAttribute name) {
  auto type = dyn_cast<StructType>(unwrap(raw));
  auto wanted = dyn_cast<StringAttr>(unwrap(name));
  if (!type || !wanted) return {};
  // A string may have a type, which is no part of the name.
  auto matches = [text = wanted.strref()](StringAttr own) { return own.strref() == text; };
  size_t position = llvm::find_if(type.getNames(), matches) - type.getNames().begin();
  return position < type.getTypes().size() ? wrap(type.getTypes()[position]) : MlirType{};
}

bool hatRecall(MlirType type, uint32_t topic, std::array<uint64_t, 2> *words) {
  auto &dialect = cast<HatDialect>(unwrap(type).getDialect());
  std::lock_guard guard(dialect.memosLock);
  auto found = dialect.memos.find({unwrap(type), topic});
  if (found != dialect.memos.end()) *words = found->second;
  return found != dialect.memos.end();
}
void hatRemember(MlirType type, uint32_t topic, const std::array<uint64_t, 2> *words) {
  auto &dialect = cast<HatDialect>(unwrap(type).getDialect());
  std::lock_guard guard(dialect.memosLock);
  dialect.memos[{unwrap(type), topic}] = *words;
}

MlirType hatPtrType(MlirType element, uint32_t space) {
  return wrap(PtrType::get(unwrap(element).getContext(), unwrap(element), Space(space)));
}
MlirType hatArrayType(MlirType element, uint64_t length) {
  return wrap(ArrayType::get(unwrap(element).getContext(), length, unwrap(element)));
}
MlirType hatBaseType(MlirContext context, uint32_t space) { return wrap(BaseType::get(unwrap(context), Space(space))); }
}
