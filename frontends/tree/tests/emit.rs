//! The parts of the tree that WSL does not use. The lit suite runs the IR that this test keeps up to date; set
//! `UPDATE_EXPECTED` to rewrite it.

mod support;

use hat_tree::*;
use support::expect;

const AT: Location = Location { file: 0, line: 1, column: 1 };
const INT: Type = Type::Scalar(Scalar::I32);
const SIZE: StructId = StructId(0);
const PAIR: Type = Type::Struct(StructId(1));

fn int(value: i128) -> Expr {
    Expr::number(value, INT, AT)
}

/// `for counter in 0..end { body }`
fn count(label: Label, counter: &Place, end: Expr, body: Vec<Stmt>) -> Vec<Stmt> {
    let local = counter.as_local().unwrap();
    let step = ExprKind::Update(counter.clone().into(), Binary::Add, int(1).into(), Gives::New).typed(INT, AT);
    let condition = counter.clone().read().compare(Comparison::Less, end);
    let repeat =
        Loop { label, counters: vec![local], condition, test: Test::First, body, step: vec![step.into_stmt()] };
    vec![StmtKind::Declare(local, None).at(AT), StmtKind::Loop(repeat.into()).at(AT)]
}

/// The function that the comment in the IR file shows.
fn search() -> Function {
    let image = Type::Reference(Reference::Buffer(SIZE), Type::from(Scalar::F32).into(), Space::Device);
    let types = [image, INT, INT, PAIR];
    let [image, x, y, found] = [0, 1, 2, 3].map(|i| PlaceKind::Local(Local(i)).typed(types[i].clone(), AT));
    let (block, rows, columns) = (Label(0), Label(1), Label(2));

    let header = |field| PlaceKind::Header(image.clone().read(), field).typed(INT, AT).read();
    let slice = ExprKind::View(image.clone().read().into()).typed(Type::from(Scalar::F32).slice(Space::Device), AT);
    let view = Type::Reference(Reference::View2d, Type::from(Scalar::F32).into(), Space::Device);
    let view = ExprKind::View2d(slice.into(), header(0).into()).typed(view, AT);
    let at = vec![x.clone().read(), y.clone().read()];
    let pixel = PlaceKind::Deref(view, at.clone()).typed(Scalar::F32.into(), AT).read().convert(Scalar::U8.into());
    let is = |value| pixel.clone().compare(Comparison::Equal, Expr::number(value, Scalar::U8.into(), AT));
    let give = |parts| found.clone().assign(ExprKind::Construct(parts).typed(PAIR, AT)).into_stmt();

    let inner = vec![
        StmtKind::If(is(0), vec![StmtKind::Continue(rows).at(AT)], vec![]).at(AT),
        StmtKind::If(is(255), vec![give(at), StmtKind::Break(block).at(AT)], vec![]).at(AT),
    ];
    let mut searching = count(rows, &y, header(1), count(columns, &x, header(0), inner));
    searching.push(give(vec![int(-1), int(-1)]));
    let member = |position| PlaceKind::Field(found.clone().into(), position).typed(INT, AT).read();
    let body = vec![
        StmtKind::Declare(Local(3), None).at(AT),
        StmtKind::Block(block, searching).at(AT),
        StmtKind::Return(Some(member(0).binary(Binary::Multiply, int(10)).binary(Binary::Add, member(1)))).at(AT),
    ];
    let mut locals = Vec::from(types.map(Variable::temporary));
    locals[0].name = Some("image".into());
    Function {
        name: "search::<f32>".into(),
        role: Role::Exported,
        parameters: vec![Local(0)],
        result: INT,
        locals,
        body,
        at: AT,
    }
}

fn emitted(function: Function) -> String {
    let ints =
        |name: &str, fields: [&str; 2]| Struct { name: name.into(), fields: fields.map(|f| (f.into(), INT)).into() };
    let structs = vec![ints("Size", ["width", "height"]), ints("(i32, i32)", ["0", "1"])];
    emit(Program { files: vec!["search.rs".into()], structs, functions: vec![function] }).unwrap()
}

#[test]
fn headers_views_and_jumps_need_no_memory_and_no_branches() {
    let directives = r#"
        check: $(size=!\w+) = !hat.struct<"Size", "width": i32, "height": i32>
        check: func.func @"search::<f32>"($(image=$V): !hat.buffer<$size, f32, device> {hat.name = "image"}
        not: hat.variable
        check: scf.while
        check: hat.field $image["height"]
        check: scf.while
        check: $(elements=$V) = hat.view $image
        check: $(view=$V) = hat.view2d $elements,
        check: hat.load $view[$V, $V]
        not: $(=\bcf\.)
        check: return $V : i32 loc("search.rs":1:1)
    "#;
    expect(&emitted(search()), directives);
}

#[test]
fn a_counted_loop_carries_what_it_assigns() {
    let [i, sum] = [0, 1].map(|local| PlaceKind::Local(Local(local)).typed(INT, AT));
    let add = sum.clone().assign(sum.clone().read().binary(Binary::Add, i.clone().read())).into_stmt();
    let mut body = vec![StmtKind::Declare(Local(1), Some(int(7))).at(AT)];
    body.extend(count(Label(0), &i, int(10), vec![add]));
    body.push(StmtKind::Return(Some(sum.read())).at(AT));
    let locals = [INT, INT].map(Variable::temporary).into();
    let directives = "
        unordered: $(seven=$V) = arith.constant 7 : i32
        unordered: $(ten=$V) = arith.constant 10 : i32
        check: $(total=$V) = scf.for $(i=$V) = $V to $ten step $V iter_args($(sum=$V) = $seven)
        nextln: $(next=$V) = arith.addi $sum, $i : i32
        nextln: scf.yield $next
        check: return $total
    ";
    expect(&emitted(Function { parameters: Vec::new(), locals, body, ..search() }), directives);
}

#[test]
fn expectations_can_fail() {
    let ir = emitted(search());
    for directives in
        ["check: scf.parallel", "check: func.func\nnot: scf.while", "CHECK: func.func", "not: scf.parallel"]
    {
        assert!(std::panic::catch_unwind(|| expect(&ir, directives)).is_err(), "{directives}");
    }
}

#[test]
fn labelled_jumps_block_values_headers_views_and_tuples() {
    let text = emitted(search());
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../test/frontends/tree/search.mlir");
    let stored = std::fs::read_to_string(path).unwrap();
    let expected =
        stored.split_inclusive('\n').take_while(|line| line.starts_with("//")).collect::<String>() + "\n" + &text;
    if std::env::var_os("UPDATE_EXPECTED").is_some() {
        return std::fs::write(path, expected).unwrap();
    }
    assert_eq!(stored, expected);
}
