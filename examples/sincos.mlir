// A function with two results through pointers, here into different address spaces. A null pointer is skipped:
// try `--arg sines=null`.
//
//   hat run examples/sincos.mlir --arg angles=[0,0.5,1,3.1415927] --arg sines=zeros:4 --arg cosines=zeros:4 \
//     --print sines --print cosines

!Floats = !hat.ref<f32, device>
!InDevice = !hat.ptr<f32, device>
!InThread = !hat.ptr<f32, thread>

func.func private @sincos(%angle: f32, %sine_out: !InDevice, %cosine_out: !InThread) {
  %no_sine = hat.null : !InDevice
  %skip_sine = hat.same %sine_out, %no_sine : !InDevice
  scf.if %skip_sine {
  } else {
    %sine = hat.math sin %angle : f32
    hat.store %sine, %sine_out : !InDevice
  }
  %no_cosine = hat.null : !InThread
  %skip_cosine = hat.same %cosine_out, %no_cosine : !InThread
  scf.if %skip_cosine {
  } else {
    %cosine = hat.math cos %angle : f32
    hat.store %cosine, %cosine_out : !InThread
  }
  return
}

func.func @sines_and_cosines(%angles: !Floats {hat.name = "angles"}, %sines: !Floats {hat.name = "sines"},
                             %cosines: !Floats {hat.name = "cosines"}) attributes {hat.kernel} {
  %i = hat.global_id x
  %angle = hat.load %angles[%i] : !Floats

  // The sine goes straight to its buffer, as far as that reaches.
  %length = hat.length %sines : !Floats
  %wanted = arith.cmpi ult, %i, %length : index
  %sine_out = scf.if %wanted -> !InDevice {
    %element = hat.element %sines[%i] : !Floats -> !InDevice
    scf.yield %element : !InDevice
  } else {
    %null = hat.null : !InDevice
    scf.yield %null : !InDevice
  }
  %cosine_out = hat.variable "cosine" : !InThread
  func.call @sincos(%angle, %sine_out, %cosine_out) : (f32, !InDevice, !InThread) -> ()

  %cosine = hat.load %cosine_out : !InThread
  hat.store %cosine, %cosines[%i] : !Floats
  return
}
