// Black-Scholes prices of European call and put options. `exp` and `log` give the same bits on every target.
//
//   hat run examples/black_scholes.mlir --arg call=zeros:3 --arg put=zeros:3 --arg spot=[100,42,10] \
//     --arg strike=[100,40,12] --arg years=[1,0.5,2] --arg rate=0.02 --arg volatility=0.3 --print call --print put

!Floats = !hat.ref<f32, device>

// One step of Horner's rule: (sum + coefficient) * t
func.func private @horner(%sum: f32, %coefficient: f32, %t: f32) -> f32 {
  %added = arith.addf %sum, %coefficient : f32
  %product = arith.mulf %added, %t : f32
  return %product : f32
}

// The normal distribution function, by Abramowitz and Stegun's formula 26.2.17.
func.func private @normal_cdf(%d: f32) -> f32 {
  %zero = arith.constant 0.0 : f32
  %one = arith.constant 1.0 : f32
  %minus_half = arith.constant -0.5 : f32
  %peak = arith.constant 0.39894228 : f32
  %p = arith.constant 0.2316419 : f32
  %b1 = arith.constant 0.31938153 : f32
  %b2 = arith.constant -0.356563782 : f32
  %b3 = arith.constant 1.781477937 : f32
  %b4 = arith.constant -1.821255978 : f32
  %b5 = arith.constant 1.330274429 : f32

  %x = math.absf %d : f32
  %px = arith.mulf %p, %x : f32
  %denominator = arith.addf %one, %px : f32
  %t = arith.divf %one, %denominator : f32
  %s5 = arith.mulf %b5, %t : f32
  %s4 = func.call @horner(%s5, %b4, %t) : (f32, f32, f32) -> f32
  %s3 = func.call @horner(%s4, %b3, %t) : (f32, f32, f32) -> f32
  %s2 = func.call @horner(%s3, %b2, %t) : (f32, f32, f32) -> f32
  %series = func.call @horner(%s2, %b1, %t) : (f32, f32, f32) -> f32

  %xx = arith.mulf %x, %x : f32
  %exponent = arith.mulf %minus_half, %xx : f32
  %bell = hat.math exp %exponent : f32
  %density = arith.mulf %peak, %bell : f32
  %tail = arith.mulf %density, %series : f32
  %body = arith.subf %one, %tail : f32
  %negative = arith.cmpf olt, %d, %zero : f32
  %probability = arith.select %negative, %tail, %body : f32
  return %probability : f32
}

func.func @black_scholes(%call: !Floats {hat.name = "call"}, %put: !Floats {hat.name = "put"},
                         %spots: !Floats {hat.name = "spot"}, %strikes: !Floats {hat.name = "strike"},
                         %terms: !Floats {hat.name = "years"}, %rate: f32 {hat.name = "rate"},
                         %volatility: f32 {hat.name = "volatility"}) attributes {hat.kernel} {
  %half = arith.constant 0.5 : f32
  %one = arith.constant 1.0 : f32
  %i = hat.global_id x
  %spot = hat.load %spots[%i] : !Floats
  %strike = hat.load %strikes[%i] : !Floats
  %years = hat.load %terms[%i] : !Floats

  // discounted = strike * exp(-rate * years)
  %minus_rate = arith.negf %rate : f32
  %decay = arith.mulf %minus_rate, %years : f32
  %discount = hat.math exp %decay : f32
  %discounted = arith.mulf %strike, %discount : f32

  // d1 = (log(spot / strike) + (rate + volatility^2 / 2) * years) / spread, and d2 = d1 - spread
  %root = math.sqrt %years : f32
  %spread = arith.mulf %volatility, %root : f32
  %variance = arith.mulf %volatility, %volatility : f32
  %half_variance = arith.mulf %half, %variance : f32
  %growth = arith.addf %rate, %half_variance : f32
  %drift = arith.mulf %growth, %years : f32
  %ratio = arith.divf %spot, %strike : f32
  %moneyness = hat.math log %ratio : f32
  %distance = arith.addf %moneyness, %drift : f32
  %d1 = arith.divf %distance, %spread : f32
  %d2 = arith.subf %d1, %spread : f32
  %n1 = func.call @normal_cdf(%d1) : (f32) -> f32
  %n2 = func.call @normal_cdf(%d2) : (f32) -> f32

  %call_gain = arith.mulf %spot, %n1 : f32
  %call_cost = arith.mulf %discounted, %n2 : f32
  %call_price = arith.subf %call_gain, %call_cost : f32
  hat.store %call_price, %call[%i] : !Floats

  %rest1 = arith.subf %one, %n1 : f32
  %rest2 = arith.subf %one, %n2 : f32
  %put_gain = arith.mulf %discounted, %rest2 : f32
  %put_cost = arith.mulf %spot, %rest1 : f32
  %put_price = arith.subf %put_gain, %put_cost : f32
  hat.store %put_price, %put[%i] : !Floats
  return
}
