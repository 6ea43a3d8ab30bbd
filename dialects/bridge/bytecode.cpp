// MLIR's bytecode reader trusts its input: a damaged file can make it crash, loop or take all memory, or give IR that
// does so later. So it runs only in a child process with limits, which hands over text that it has read back itself.
#include "bytecode.h"
#include "mlir/Bytecode/BytecodeReader.h"
#include "mlir/IR/AsmState.h"
#include "mlir/IR/Diagnostics.h"
#include "mlir/IR/Operation.h"
#include "mlir/Parser/Parser.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/FileSystem.h"
#include <csignal>
#include <fcntl.h>
#include <fstream>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>
using namespace mlir;

namespace {
// The child's answer is the text or MLIR's complaint, then one of these. One that ends otherwise was cut short.
constexpr llvm::StringLiteral accepted = llvm::StringLiteral::withInnerNUL("\0+");
constexpr llvm::StringLiteral refused = llvm::StringLiteral::withInnerNUL("\0-");

void lowerLimit(int resource, rlim_t value) {
  rlimit limit;
  if (getrlimit(resource, &limit) != 0) return;
  limit.rlim_cur = limit.rlim_max = std::min(limit.rlim_cur, value);
  setrlimit(resource, &limit);
}

// Makes this process one that ends soon, silently, and without running its parent's handlers.
void confine(size_t inputBytes) {
  for (int signal = 1; signal < NSIG; ++signal) std::signal(signal, SIG_DFL);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  llvm::install_fatal_error_handler([](void *, const char *, bool) { _exit(1); });
  dup2(open("/dev/null", O_WRONLY), STDERR_FILENO);
  lowerLimit(RLIMIT_CORE, 0);

  rlim_t pages = 0, seconds = 2 + inputBytes / 20'000;
  if (std::ifstream("/proc/self/statm") >> pages)
    lowerLimit(RLIMIT_AS, pages * getpagesize() + (512 << 20) + 2048 * inputBytes);
  lowerLimit(RLIMIT_CPU, seconds);
  // A wait for a lock that another of the parent's threads held takes no processor time.
  alarm(30 * seconds);
}

std::string translate(llvm::MemoryBufferRef input, MLIRContext &context, bool verify) {
  std::string complaint, text;
  ScopedDiagnosticHandler handler(&context, [&](Diagnostic &diagnostic) {
    if (complaint.empty() && diagnostic.getSeverity() == DiagnosticSeverity::Error) complaint = diagnostic.str();
  });
  FallbackAsmResourceMap resources;
  Block read, readBack;
  ParserConfig config(&context, verify, &resources);
  if (failed(readBytecodeFile(input, &read, config))) return complaint + refused.str();

  // Flags start from hat-opt's options, some of which leave data out.
  OpPrintingFlags flags;
  flags.printGenericOpForm().enableDebugInfo().useLocalScope(false).skipRegions(false);
  flags.elideLargeElementsAttrs(INT64_MAX).elideLargeResourceString(INT64_MAX);
  llvm::raw_string_ostream stream(text);
  for (Operation &op : llvm::make_early_inc_range(read)) {
    // Only an op outside any block prints with its aliases and resources.
    op.remove();
    AsmState state(&op, flags, nullptr, &resources);
    op.print(stream, state);
  }
  if (failed(parseSourceString(text, &readBack, config))) return complaint + refused.str();
  return text + accepted.str();
}
} // namespace

llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>> asText(std::unique_ptr<llvm::MemoryBuffer> input,
                                                           MLIRContext &context, bool verify) {
  if (!isBytecode(*input)) return input;
  StringRef name = input->getBufferIdentifier();
  int ends[2] = {-1, -1};
  pid_t child = pipe2(ends, O_CLOEXEC) == 0 ? fork() : -1;
  if (child == 0) {
    close(ends[0]);
    confine(input->getBufferSize());
    llvm::raw_fd_ostream(ends[1], true) << translate(*input, context, verify);
    _exit(0);
  }
  std::string cause = llvm::sys::StrError();
  SmallString<0> received;
  close(ends[1]);
  if (child > 0) llvm::consumeError(llvm::sys::fs::readNativeFileToEOF(ends[0], received));
  close(ends[0]);
  if (child < 0)
    return llvm::createStringError("cannot start a process to read the bytecode of " + name + ": " + cause);
  llvm::sys::RetryAfterSignal(-1, waitpid, child, nullptr, 0);

  StringRef answer = received;
  if (answer.consume_back(accepted)) return llvm::MemoryBuffer::getMemBufferCopy(answer, name);
  if (!answer.consume_back(refused)) answer = "MLIR's reader crashes on it, or takes too much time or memory";
  std::string message;
  llvm::raw_string_ostream stream(message);
  stream << name << " is damaged, or is bytecode of another version or dialect";
  // The complaint may quote any bytes of the file.
  if (!answer.empty()) stream << ": ";
  for (char byte : answer.take_front(400)) stream << (llvm::isPrint(byte) ? byte : '?');
  return llvm::createStringError(message);
}
