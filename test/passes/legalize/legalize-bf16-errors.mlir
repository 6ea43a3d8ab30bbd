// RUN: hat-opt %s --hat-legalize-bf16=arch=x86-64 --split-input-file --verify-diagnostics

func.func @reduction(%x: vector<4xbf16>) -> bf16 {
  // expected-error @+1 {{`vector.reduction` is not supported on bf16 and f16}}
  %0 = vector.reduction <add>, %x : vector<4xbf16> into bf16
  return %0 : bf16
}

// -----

func.func @directed(%x: f32) -> f16 {
  // expected-error @+1 {{bf16 and f16 round only to nearest even}}
  %0 = arith.truncf %x toward_zero : f32 to f16
  return %0 : f16
}

// -----

func.func @too_wide(%n: i128) -> bf16 {
  // expected-error @+1 {{converting i128 to bf16 is not supported}}
  %0 = arith.sitofp %n : i128 to bf16
  return %0 : bf16
}
