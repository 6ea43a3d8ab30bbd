// Small vectors in a work-item, of lengths that are no power of two too.

!Floats = !hat.ref<f32, device>

// With v = [i, 2, 3]: w = min(v * i + [1, 10, 100], 105), reversed. The results are w[i % 3], and the sum of w.
// RUN: %run %s --arg 0=zeros:5 --arg 1=zeros:5 --print 0 --print 1 | FileCheck %s --match-full-lines
// CHECK: {{100(.0)? 12(.0)? 5(.0)? 105(.0)? 18(.0)?}}
// CHECK: {{111(.0)? 117(.0)? 124(.0)? 131(.0)? 140(.0)?}}
func.func @vectors(%picked: !Floats, %sums: !Floats) attributes {hat.kernel} {
  %c3 = arith.constant 3 : index
  %start = arith.constant dense<[0.0, 2.0, 3.0]> : vector<3xf32>
  %offsets = arith.constant dense<[1.0, 10.0, 100.0]> : vector<3xf32>
  %limit = arith.constant dense<105.0> : vector<3xf32>
  %i = hat.global_id x
  %id = hat.narrow signed %i : index to i32
  %x = hat.convert signed %id : i32 to f32
  %v = vector.insert %x, %start[0] : f32 into vector<3xf32>
  %scale = vector.broadcast %x : f32 to vector<3xf32>
  %scaled = arith.mulf %v, %scale : vector<3xf32>
  %moved = arith.addf %scaled, %offsets : vector<3xf32>
  %below = arith.cmpf olt, %moved, %limit : vector<3xf32>
  %clamped = arith.select %below, %moved, %limit : vector<3xi1>, vector<3xf32>
  %w = vector.shuffle %clamped, %clamped [2, 1, 0] : vector<3xf32>, vector<3xf32>

  %lane = hat.rem unsigned %i, %c3 : index
  %chosen = vector.extract %w[%lane] : f32 from vector<3xf32>
  hat.store %chosen, %picked[%i] : !Floats

  %variable = hat.variable : !hat.ptr<vector<3xf32>, thread>
  hat.store %w, %variable : !hat.ptr<vector<3xf32>, thread>
  %p = hat.element %variable[%lane] : !hat.ptr<vector<3xf32>, thread> -> !hat.ptr<f32, thread>
  %again = hat.load %p : !hat.ptr<f32, thread>
  %parts:3 = vector.to_elements %w : vector<3xf32>
  %none = arith.subf %again, %chosen : f32
  %four = vector.from_elements %parts#0, %parts#1, %parts#2, %none : vector<4xf32>
  %sum = vector.reduction <add>, %four : vector<4xf32> into f32
  hat.store %sum, %sums[%i] : !Floats
  return
}
