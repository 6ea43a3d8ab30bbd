//! Counting the iterations of an `scf.for`, and making it carry more.

use crate::{Builder, For, IntPredicate, Sign, Value};

impl<'c> For<'c> {
    /// How often the body runs, if the bounds and the step are constants and the counter does not wrap.
    pub fn iterations(self) -> Option<u64> {
        let signed = self.sign() == Sign::Signed;
        let read =
            |value: Value| if signed { value.as_int().map(i128::from) } else { value.as_unsigned().map(i128::from) };
        let (lower, upper, step) = (read(self.lower())?, read(self.upper())?, read(self.step())?);
        if lower >= upper {
            return Some(0);
        }
        let count = (step > 0).then(|| (upper - lower + step - 1) / step)?;
        let limit = 1 << (self.counter().ty().bits()? - u32::from(signed));
        (lower + count * step < limit).then_some(count as u64)
    }

    /// Builds whether the body runs at all.
    pub fn runs(self, b: Builder<'c>) -> Value<'c> {
        b.cmp(IntPredicate::less(self.sign()), self.lower(), self.upper())
    }

    /// Builds the distance from the lower bound up to the upper one, which is 0 if the body never runs.
    pub fn span(self, b: Builder<'c>) -> Value<'c> {
        b.span(self.sign(), self.lower(), self.upper())
    }

    /// Makes the loop carry one more value, which starts as `init`, and gives that value in the body. `next` builds its
    /// successor at the end of the body. The last result of the loop is its final value.
    ///
    /// The op is replaced, and `self` then names the new one. The body stays the same block.
    pub fn carry(&mut self, init: Value<'c>, next: impl FnOnce(Builder<'c>, Value<'c>) -> Value<'c>) -> Value<'c> {
        self.0 = self.0.extend(&[init], &[init.ty()]);
        let (current, end) = (self.body().add_argument(init.ty()), self.body().terminator());
        let next = next(Builder::before(end), current);
        end.set_operands(&[end.operands(), vec![next]].concat());
        current
    }
}

#[cfg(test)]
mod tests {
    use crate::{Builder, Context, For, Module, OpKind};

    /// A function whose loop doubles 1.5, and returns the result.
    fn module(sign: &str, [lower, upper, step]: [i32; 3]) -> Module {
        let text = format!(
            "func.func @f() -> f32 {{
              %lower = arith.constant {lower} : i8
              %upper = arith.constant {upper} : i8
              %step = arith.constant {step} : i8
              %first = arith.constant 1.5 : f32
              %last = scf.for {sign} %i = %lower to %upper step %step iter_args(%x = %first) -> f32 : i8 {{
                %twice = arith.addf %x, %x : f32
                scf.yield %twice : f32
              }}
              return %last : f32
            }}"
        );
        Module::parse(&Context::new(), text.as_bytes(), "test").unwrap()
    }

    #[test]
    fn iterations_respect_the_sign_and_wrapping() {
        for (sign, bounds, expected) in [
            ("", [0, 10, 3], Some(4)),
            ("", [-128, 127, 1], Some(255)),
            ("", [5, -5, 1], Some(0)),
            ("", [0, 127, 2], None),
            ("unsigned", [5, -5, 1], Some(246)),
            ("unsigned", [0, 127, 2], Some(64)),
            ("unsigned", [0, 255, 2], None),
        ] {
            let found = module(sign, bounds).inspect(|root| For(root.find(OpKind::For)[0]).iterations());
            assert_eq!(found, expected, "{sign} {bounds:?}");
        }
    }

    #[test]
    fn a_carried_value_joins_those_that_were_there() {
        let edited = module("", [0, 10, 1]).edit(|root| {
            let mut counted = For(root.find(OpKind::For)[0]);
            let (b, counter) = (Builder::before(counted.0), counted.counter());
            let sum = counted.carry(b.int(counter.ty(), 7), |b, sum| b.add(sum, counter));
            let [init, next] = sum.incoming()[..] else { panic!("{sum} is not carried") };
            assert_eq!((init.as_int(), next.op().unwrap().operands()), (Some(7), vec![sum, counted.counter()]));
            assert_eq!(counted.inits()[0].as_float(), Some(1.5));
            assert_eq!(root.find(OpKind::Return)[0].operand(0), counted.0.results()[0]);
            Ok(())
        });
        edited.unwrap();
    }
}
