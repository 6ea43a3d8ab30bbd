// The dialects of the ops that other crates define in Rust.
#include "mlir/CAPI/IR.h"
#include "mlir/CAPI/Support.h"
#include "mlir/IR/ExtensibleDialect.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"
#include "mlir/Transforms/InliningUtils.h"
using namespace mlir;

// In `src/custom.rs`. The name is empty after the last op.
extern "C" MlirStringRef hat_custom_op_name(size_t position);
extern "C" bool hat_verify_custom_op(MlirOperation);

namespace {
struct NoEffects : MemoryEffectOpInterface::FallbackModel<NoEffects> {
  void getEffects(Operation *, SmallVectorImpl<MemoryEffects::EffectInstance> &) const {}
};

struct Speculatable : ConditionallySpeculatable::FallbackModel<Speculatable> {
  Speculation::Speculatability getSpeculatability(Operation *) const { return Speculation::Speculatable; }
};

struct CustomInliner : DialectInlinerInterface {
  using DialectInlinerInterface::DialectInlinerInterface;
  bool isLegalToInline(Operation *, Region *, bool, IRMapping &) const final { return true; }
};

// %a, %b {attributes} : (f32, f32) -> f32
ParseResult parse(OpAsmParser &parser, OperationState &state) {
  SmallVector<OpAsmParser::UnresolvedOperand> operands;
  FunctionType type;
  if (parser.parseOperandList(operands) || parser.parseOptionalAttrDict(state.attributes) || parser.parseColonType(type))
    return failure();
  state.addTypes(type.getResults());
  return parser.resolveOperands(operands, type.getInputs(), parser.getNameLoc(), state.operands);
}

void print(Operation *op, OpAsmPrinter &printer, StringRef) {
  printer << op->getName().getStringRef() << ' ' << op->getOperands();
  printer.printOptionalAttrDict(op->getAttrs());
  printer << " : ";
  printer.printFunctionalType(op);
}

SmallVector<StringRef> names() {
  SmallVector<StringRef> all;
  for (StringRef name; !(name = unwrap(hat_custom_op_name(all.size()))).empty();) all.push_back(name);
  return all;
}

void populate(MLIRContext *context, DynamicDialect *dialect) {
  dialect->addInterface(std::make_unique<CustomInliner>(dialect));
  for (StringRef name : names()) {
    auto [owner, own] = name.split('.');
    if (owner != dialect->getNamespace()) continue;
    auto verify = [](Operation *op) { return success(hat_verify_custom_op(wrap(op))); };
    auto verifyRegions = [](Operation *) { return success(); };
    dialect->registerDynamicOp(DynamicOpDefinition::get(own, dialect, verify, verifyRegions, parse, print));
    OperationName(name, context).attachInterface<NoEffects, Speculatable>();
  }
}
} // namespace

extern "C" void hatInsertCustomDialects(MlirDialectRegistry registry) {
  for (StringRef name : names()) unwrap(registry)->insertDynamic(name.split('.').first, populate);
}
