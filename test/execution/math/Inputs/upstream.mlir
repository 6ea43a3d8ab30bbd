!In = !hat.ref<vector<4xf32>, constant>
!Out = !hat.ref<vector<4xf32>, device>

func.func @forms(%x: !In {hat.name = "x"}, %y: !In {hat.name = "y"}, %sines: !Out {hat.name = "sines"},
                 %cosines: !Out {hat.name = "cosines"}, %rests: !Out {hat.name = "rests"},
                 %rounded: !Out {hat.name = "rounded"}, %roots: !Out {hat.name = "roots"}) attributes {hat.kernel} {
  %i = hat.global_id x
  %a = hat.load %x[%i] : !In
  %b = hat.load %y[%i] : !In
  %sine, %cosine = math.sincos %a : vector<4xf32>
  %rest = arith.remf %a, %b : vector<4xf32>
  %whole = math.round %a : vector<4xf32>
  %root = math.rsqrt %a : vector<4xf32>
  hat.store %sine, %sines[%i] : !Out
  hat.store %cosine, %cosines[%i] : !Out
  hat.store %rest, %rests[%i] : !Out
  hat.store %whole, %rounded[%i] : !Out
  hat.store %root, %roots[%i] : !Out
  return
}
