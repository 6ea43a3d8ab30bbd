//! What must not compile, with the message and the token. `TRYBUILD=overwrite` renews the expected output.

#[test]
fn refused() {
    trybuild::TestCases::new().compile_fail("tests/refused/*.rs");
}
