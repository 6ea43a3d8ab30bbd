// What MLIR's C API lacks: named passes with options, notes on diagnostics, effects, and the tools' main functions.
#include "bytecode.h"
#include "mlir/CAPI/IR.h"
#include "mlir/CAPI/Pass.h"
#include "mlir/CAPI/Support.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Pass/PassInstrumentation.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Support/FileUtilities.h"
#include "mlir/Tools/mlir-lsp-server/MlirLspServerMain.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/ToolOutputFile.h"
#include <csignal>
#include <pthread.h>
using namespace mlir;

struct HatOption {
  MlirStringRef name, help, initial;
};

// Mirrors `Registration` in `src/bridge.rs`. It lives forever, and its address is the pass's type id.
struct HatRegistration {
  MlirStringRef name, summary;
  const HatOption *options;
  size_t numOptions;
  const void *definition;
};

extern "C" void hatInsertDialect(MlirDialectRegistry);
// In `src/pass.rs`.
extern "C" bool hat_run_pass(const void *definition, MlirOperation, const MlirStringRef *values);
extern "C" bool hat_expand_pipeline(const void *definition, const MlirStringRef *values, MlirStringCallback, void *text);
// In `src/compound.rs`.
extern "C" bool hat_run_compound_pass(const void *definition, void *pass, MlirOperation, const MlirStringRef *values);
// In `src/nesting.rs`.
extern "C" bool hat_check_nesting(MlirStringRef text, MlirStringRef name, MlirStringCallback, void *error);

namespace {
void append(MlirStringRef part, void *text) { *static_cast<std::string *>(text) += unwrap(part); }

// Passes recurse over nested regions, and under `func.func(...)` they run on threads that MLIR starts.
void enlargeStacksOfNewThreads() {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, 128 << 20);
  pthread_setattr_default_np(&attributes);
  pthread_attr_destroy(&attributes);
}

// The options of a registration, as members of a pass or of a pipeline's option set.
template <class Option> struct Options {
  const HatRegistration *info;
  std::vector<std::unique_ptr<Option>> options;
  template <class Owner> Options(Owner &owner, const HatRegistration *info) : info(info) {
    for (const HatOption &option : ArrayRef(info->options, info->numOptions))
      options.push_back(std::make_unique<Option>(owner, unwrap(option.name), llvm::cl::desc(unwrap(option.help)),
                                                 llvm::cl::init(unwrap(option.initial).str()), llvm::cl::ValueOptional));
  }
  // A flag that is named without a value is on.
  SmallVector<MlirStringRef> values() const {
    SmallVector<MlirStringRef> values;
    for (auto [position, option] : llvm::enumerate(options)) {
      StringRef value = option->getValue();
      values.push_back(wrap(value.empty() && unwrap(info->options[position].initial) == "false" ? "true" : value));
    }
    return values;
  }
};

// Whether the last Rust pass on this thread gave an error of its own. Its IR may then be in any state.
thread_local bool rustPassGaveUp = false;

// The verifier says what is wrong, but not which pass made it so.
struct InvalidatingPasses : PassInstrumentation {
  void runBeforePass(Pass *, Operation *) override { rustPassGaveUp = false; }
  void runAfterPassFailed(Pass *pass, Operation *op) override {
    // A pass without a flag only runs nested ones.
    if (rustPassGaveUp || pass->getArgument().empty() || verifiesQuietly(op)) return;
    emitError(UnknownLoc::get(op->getContext())) << "the IR does not verify after the pass `" << pass->getArgument() << "`";
  }
  static bool verifiesQuietly(Operation *op) {
    pthread_t self = pthread_self();
    ScopedDiagnosticHandler quiet(op->getContext(), [=](Diagnostic &) { return success(pthread_equal(self, pthread_self())); });
    return succeeded(verify(op));
  }
};

struct RustPass : Pass {
  const HatRegistration *info;
  Options<Option<std::string>> options;
  RustPass(const HatRegistration *info) : Pass(TypeID::getFromOpaquePointer(info)), info(info), options(*this, info) {}
  StringRef getName() const override { return unwrap(info->name); }
  StringRef getArgument() const override { return unwrap(info->name); }
  StringRef getDescription() const override { return unwrap(info->summary); }
  bool canScheduleOn(RegisteredOperationName) const override { return true; }
  void getDependentDialects(DialectRegistry &registry) const override { hatInsertDialect(wrap(&registry)); }
  std::unique_ptr<Pass> clonePass() const override { return std::make_unique<RustPass>(info); }
  void runOnOperation() override {
    rustPassGaveUp = !hat_run_pass(info->definition, wrap(getOperation()), options.values().data());
    if (rustPassGaveUp) signalPassFailure();
  }
};

struct CompoundPass : RustPass {
  using RustPass::RustPass;
  std::unique_ptr<Pass> clonePass() const override { return std::make_unique<CompoundPass>(info); }
  void runOnOperation() override {
    rustPassGaveUp = !hat_run_compound_pass(info->definition, this, wrap(getOperation()), options.values().data());
    if (rustPassGaveUp) signalPassFailure();
  }
  LogicalResult runNested(Operation *root, const std::string &text) {
    OpPassManager nested(root->getName());
    std::string problem;
    llvm::raw_string_ostream problems(problem);
    if (failed(parsePassPipeline(text, nested, problems))) return emitError(root->getLoc()) << problem;
    DialectRegistry needed;
    nested.getDependentDialects(needed);
    getContext().appendDialectRegistry(needed);
    for (StringRef name : needed.getDialectNames()) getContext().getOrLoadDialect(name);
    return runPipeline(nested, root);
  }
};

struct PipelineOptions : detail::PassOptions {
  Options<Option<std::string>> values;
  PipelineOptions(const HatRegistration *info) : values(*this, info) {}
};
} // namespace

extern "C" {
bool hatIsPassName(MlirStringRef name) {
  return PassInfo::lookup(unwrap(name)) || PassPipelineInfo::lookup(unwrap(name));
}

void hatRegisterPass(const HatRegistration *info) {
  registerPass([info] { return std::make_unique<RustPass>(info); });
}

void hatRegisterCompoundPass(const HatRegistration *info) {
  registerPass([info] { return std::make_unique<CompoundPass>(info); });
}

bool hatRunNested(void *pass, MlirOperation root, MlirStringRef pipeline) {
  return succeeded(static_cast<CompoundPass *>(pass)->runNested(unwrap(root), unwrap(pipeline).str()));
}

void hatRegisterPipeline(const HatRegistration *info) {
  auto build = [info](OpPassManager &manager, StringRef given, function_ref<LogicalResult(const Twine &)> fail) {
    PipelineOptions parsed(info);
    std::string text;
    llvm::raw_string_ostream errors(text);
    if (failed(parsed.parseFromString(given, errors))) return fail(text);
    if (!hat_expand_pipeline(info->definition, parsed.values.values().data(), append, &text)) return fail(text);
    return parsePassPipeline(text, manager);
  };
  registerPassPipeline(unwrap(info->name), unwrap(info->summary), build,
                       [info](function_ref<void(const detail::PassOptions &)> show) { show(PipelineOptions(info)); });
}

// The first location and message are the diagnostic's own; the others are its notes.
void hatEmit(bool error, const MlirLocation *locations, const MlirStringRef *messages, size_t count) {
  InFlightDiagnostic diagnostic = error ? emitError(unwrap(locations[0])) : emitRemark(unwrap(locations[0]));
  diagnostic << unwrap(messages[0]).str();
  for (size_t i = 1; i < count; ++i) diagnostic.attachNote(unwrap(locations[i])) << unwrap(messages[i]).str();
}

MlirOperation hatParseModule(MlirContext context, MlirStringRef source, MlirStringRef name) {
  auto text = asText(llvm::MemoryBuffer::getMemBufferCopy(unwrap(source), unwrap(name)), *unwrap(context), true);
  if (!text) {
    emitError(UnknownLoc::get(unwrap(context))) << toString(text.takeError());
    return {nullptr};
  }
  llvm::SourceMgr sources;
  sources.AddNewSourceBuffer(std::move(*text), llvm::SMLoc());
  return wrap(parseSourceFile<ModuleOp>(sources, ParserConfig(unwrap(context))).release().getOperation());
}

void hatDropReferences(MlirOperation op) { unwrap(op)->dropAllReferences(); }
bool hatHasPredecessors(MlirBlock block) { return !unwrap(block)->hasNoPredecessors(); }
void hatNameInvalidatingPasses(MlirPassManager manager) {
  unwrap(manager)->addInstrumentation(std::make_unique<InvalidatingPasses>());
}
bool hatHasNoEffect(MlirOperation op) { return isMemoryEffectFree(unwrap(op)); }
bool hatIsRemovable(MlirOperation op) { return wouldOpBeTriviallyDead(unwrap(op)); }
bool hatIsTerminator(MlirOperation op) { return unwrap(op)->hasTrait<OpTrait::IsTerminator>(); }

// Opens the files itself, so that Rust sees the input before the parser does.
int hatOptMain(int argc, char **argv, MlirDialectRegistry raw) {
  DialectRegistry &registry = *unwrap(raw);
  std::string help = registerCLIOptions("mlir-opt with the hat dialect and passes\n", registry);
  // A plugin needs MLIR's symbols, which a statically linked program does not export.
  for (StringRef flag : {"load-pass-plugin", "load-dialect-plugin"}) {
    if (llvm::cl::Option *upstream = llvm::cl::getRegisteredOptions().lookup(flag)) upstream->removeArgument();
    auto *refusal = new llvm::cl::opt<std::string>(flag, llvm::cl::ReallyHidden);
    refusal->setCallback([flag](const std::string &) {
      llvm::errs() << "error: --" << flag << " cannot work: MLIR is linked statically, so no plugin can load. "
                   << "Build the tools with your passes instead, as docs/writing-a-pass.md shows\n";
      std::exit(1);
    });
  }
  auto [from, to] = parseCLIOptions(argc, argv, help);
  auto config = MlirOptMainConfig::createFromCLOptions();
  if (config.shouldShowDialects() || config.shouldListPasses())
    return failed(MlirOptMain(argc, argv, from, to, registry));
  config.setPassPipelineSetupFn([plain = config](PassManager &manager) {
    hatNameInvalidatingPasses(wrap(&manager));
    return plain.setupPassPipeline(manager);
  });
  llvm::InitLLVM handlers(argc, argv);
  enlargeStacksOfNewThreads();
  if (from == "-" && llvm::sys::Process::StandardInIsUserInput()) llvm::errs() << "reading standard input\n";

  std::string error;
  auto input = openInputFile(from, &error);
  if (input) {
    MLIRContext context(registry, MLIRContext::Threading::DISABLED);
    context.allowUnregisteredDialects(config.shouldAllowUnregisteredDialects() || !config.getIrdlFile().empty());
    if (auto failure = asText(std::move(input), context, config.shouldVerifyOnParsing()).moveInto(input))
      error = "error: " + toString(std::move(failure));
  }
  bool accepted = input && hat_check_nesting(wrap(input->getBuffer()), wrap(input->getBufferIdentifier()), append, &error);
  auto output = accepted ? openOutputFile(to, &error) : nullptr;
  if (!output) {
    llvm::errs() << error << '\n';
    return 1;
  }
  // A write past the limit on file sizes then fails like any other; LLVM's handler would call it a crash.
  std::signal(SIGXFSZ, SIG_IGN);
  if (failed(MlirOptMain(output->os(), std::move(input), registry, config))) return 1;
  output->keep();
  return 0;
}

int hatLspMain(int argc, char **argv, MlirDialectRegistry registry) {
  return failed(MlirLspServerMain(argc, argv, *unwrap(registry)));
}
}
