// What a compilation records in the IR. `src/kernel` parses and prints the text.
#ifndef HAT_ATTRIBUTES
#define HAT_ATTRIBUTES

include "Base.td"

class Hat_Attr<string name, string keyword> : AttrDef<Hat_Dialect, name> {
  let mnemonic = keyword;
  let parameters = (ins StringRefParameter<>:$text);
  let hasCustomAssemblyFormat = 1;
  let extraClassDefinition = [{
    ::mlir::Attribute $cppClass::parse(::mlir::AsmParser &parser, ::mlir::Type) { return parseInRust<$cppClass>(parser); }
    void $cppClass::print(::mlir::AsmPrinter &printer) const { printer << getText(); }
  }];
}

def Hat_Config : Hat_Attr<"Config", "config">;
def Hat_Stage : Hat_Attr<"Stage", "stage">;
def Hat_Schedule : Hat_Attr<"Schedule", "schedule">;

#endif
