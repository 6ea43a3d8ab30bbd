// RUN: hat-opt %s --hat-expand-math --split-input-file --verify-diagnostics

func.func @exotic(%x: f32) -> f32 {
  // expected-error @+1 {{the math library has no function for `math.cbrt`}}
  %0 = math.cbrt %x : f32
  return %0 : f32
}

// -----

func.func @format(%x: f128) -> f128 {
  // expected-error @+1 {{not on f128}}
  %0 = math.exp %x : f128
  return %0 : f128
}

// -----

func.func @matrix(%x: vector<2x2xf32>) -> vector<2x2xf32> {
  // expected-error @+1 {{not on vector<2x2xf32>}}
  %0 = math.sin %x : vector<2x2xf32>
  return %0 : vector<2x2xf32>
}
