use super::{Step, Uniformity};
use hat_dialect::{Axis, Builder, Context, Function, Module, OpKind};

const SOURCE: &str = "
func.func private @id(%unused: index) -> index {
  %i = hat.global_id x
  return %i : index
}

func.func @kernel(%n: index) attributes {hat.kernel} {
  %i = hat.global_id x
  %variable = hat.variable : !hat.ptr<index, thread>
  hat.store %i, %variable : !hat.ptr<index, thread>
  %loaded = hat.load %variable : !hat.ptr<index, thread>
  %called = call @id(%n) : (index) -> index
  %0 = arith.xori %n, %n : index
  %1 = arith.xori %loaded, %n : index
  %2 = arith.xori %called, %n : index
  return
}
";

fn module() -> Module {
    Module::parse(&Context::new(), SOURCE.as_bytes(), "test").unwrap()
}

/// The step of the first operand of each `arith.xori`.
fn steps(function: Function) -> Vec<Step> {
    let uniformity = Uniformity::new(function);
    function.0.find(OpKind::XOrI).into_iter().map(|op| uniformity.shape(op.operand(0)).along(Axis::X)).collect()
}

#[test]
fn what_the_kernel_level_hides_is_varying() {
    module().inspect(|root| {
        let [helper, kernel] = root.functions()[..] else { panic!("two functions") };
        assert_eq!(steps(kernel), [Step::Uniform, Step::Varying, Step::Varying]);
        assert!(!Uniformity::new(helper).is_uniform(helper.params()[0]));
    });
}

#[test]
fn later_values_are_varying() {
    module().inspect(|root| {
        let kernel = root.functions()[1];
        let uniformity = Uniformity::new(kernel);
        assert!(!uniformity.is_uniform(Builder::at_start(kernel.body()).geometry(OpKind::LocalId, Axis::X)));
    });
}
