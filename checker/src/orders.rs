//! Runs a launch in several orders, to find what one order hides.
//!
//! Work-items that do not race can affect each other between barriers only through atomics. So a launch that is clean
//! and runs no atomic does the same in every order, and is run once.

use crate::interpreter::Scrutiny;
use crate::{Comparison, Interpreter, Order, OrderDependence, Report, Trial};
use hat_runtime::{Arg, Copies, NDRange, Result};

impl Interpreter {
    /// Like [`check`](Self::check). If that finds nothing, also runs the work-items backward, and then in as many
    /// interleaved orders as `interleavings` says. The buffers keep the result of the forward order.
    pub fn check_orders(
        &self,
        range: &NDRange,
        args: &mut [Arg],
        compare: Comparison,
        interleavings: u64,
    ) -> Result<Report> {
        if !self.has_atomics() {
            return self.check(range, args);
        }
        let mut initial = Copies::of(args)?;
        let (mut report, atomics) = self.launch(range, args, Order::Forward, Scrutiny::Atomics)?;
        if !report.findings.is_empty() || atomics.is_empty() {
            return Ok(report);
        }
        let trial = Trial { range: *range, args: &initial.in_place(args), compare };
        let interleavings = if self.can_interleave(range)? { interleavings } else { 0 };
        for order in std::iter::once(Order::Backward).chain((0..interleavings).map(Order::Interleaved)) {
            let ((other, other_atomics), buffers) =
                trial.run(|args| self.launch(range, args, order, Scrutiny::Atomics))?;
            if !other.findings.is_empty() {
                return Ok(other);
            }
            let varies = |first: &mut _| other.printed.as_ref().is_some_and(|it| trial.misprint(it, first).is_some());
            report.printed.take_if(varies);
            for (position, buffer) in buffers.0.iter().enumerate() {
                let (Some(actual), Some(expected)) = (buffer, Arg::buffer(args, position)) else { continue };
                if report.dependences.iter().any(|known| known.position == position) {
                    continue;
                }
                let Some(how) = trial.difference(actual, expected)? else { continue };
                let offset = std::iter::zip(actual.bytes()?, expected.bytes()?).take_while(|(a, b)| a == b).count();
                let atomic = atomics.suspect(&other_atomics, position, offset).map(|atomic| self.site(atomic));
                let name = self.contract().params[position].name.clone();
                report.dependences.push(OrderDependence { name, position, order, how, atomic });
            }
        }
        Ok(report)
    }
}
