// RUN: hat-opt %s --hat-select-entry --split-input-file --verify-diagnostics

// expected-error @+1 {{there is no kernel or function to run}}
module {}

// -----

// expected-error @+1 {{choose one of several entries with --entry: `a`, `b`}}
module {
  func.func @a() attributes {hat.kernel} {
    return
  }
  func.func @b() attributes {hat.kernel} {
    return
  }
  func.func @plain() {
    return
  }
}

// -----

// Recursion is refused also where the entry does not reach it.
// expected-error @+1 {{recursion is not allowed}}
func.func private @again() {
  // expected-note @+1 {{`again` calls `again` here}}
  func.call @again() : () -> ()
  return
}

func.func @kernel() attributes {hat.kernel} {
  return
}
