#pragma once
#include "mlir/IR/MLIRContext.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBuffer.h"

// The IR of a bytecode file as text under the same name, or why it has none. Text is given back as it is.
llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>> asText(std::unique_ptr<llvm::MemoryBuffer> input,
                                                           mlir::MLIRContext &context, bool verify);
