//! `switch`: its cases are distinct constants that cover the type.

use super::statements::{Construct, Flow};
use super::*;

impl<'a> Checker<'a, '_> {
    pub(super) fn switch(
        &mut self,
        subject: &'a ast::Expr,
        cases: &'a [ast::Case],
        span: Span,
        out: &mut Vec<Stmt>,
    ) -> Flow {
        let subject = self.subject(subject);
        let values =
            subject.as_ref().map_err(|_| Reported).and_then(|subject| self.case_values(&subject.ty, cases, span));
        let (bodies, target) =
            self.within(Construct::Switch, |this| Vec::from_iter(cases.iter().map(|case| this.case_body(case))));
        let flow = match bodies.last() {
            Some((_, last)) if !target.is_left && *last != Flow::Continues => {
                bodies.iter().map(|(_, flow)| *flow).fold(*last, Flow::min).max(Flow::Ends)
            }
            _ => Flow::Continues,
        };
        let (Ok(subject), Ok(values)) = (subject, values) else { return flow };
        let mut arms: Vec<Arm> = Vec::new();
        for ((case, value), (body, _)) in cases.iter().zip(values).zip(bodies) {
            let empty = Arm { values: Vec::new(), is_default: false, body: Vec::new(), at: case.span.location() };
            let mut arm = arms.pop_if(|previous| previous.body.is_empty()).unwrap_or(empty);
            arm.values.extend(value);
            arms.push(Arm { is_default: arm.is_default || value.is_none(), body, ..arm });
        }
        out.push(StmtKind::Switch(target.label, subject, arms).at(span.location()));
        flow
    }

    fn subject(&mut self, source: &'a ast::Expr) -> Outcome<Expr> {
        let subject = self.expr(source, None)?;
        if matches!(subject.ty, Type::Scalar(scalar) if scalar.is_integer()) || self.members(&subject.ty).is_some() {
            return Ok(subject);
        }
        Err(self.error(format!("`switch` needs an integer or an enum, not `{}`", self.show(&subject.ty)), source.span))
    }

    fn case_body(&mut self, case: &'a ast::Case) -> (Vec<Stmt>, Flow) {
        let mut body = Vec::new();
        let (flow, target) = self.within(Construct::Case, |this| this.block(&case.body, &mut body));
        if target.is_left {
            return (vec![StmtKind::Block(target.label, body).at(case.span.location())], Flow::Continues);
        }
        (body, flow)
    }

    /// The bits of each case's value, and `None` for `default`.
    fn case_values(&mut self, ty: &Type, cases: &'a [ast::Case], span: Span) -> Outcome<Vec<Option<u64>>> {
        let mut seen = HashMap::new();
        let values = all(cases.iter().map(|case| {
            let value = case.value.as_ref().map(|value| self.constant_of(value, ty)).transpose()?.map(|lanes| lanes[0]);
            let span = case.value.as_ref().map_or(case.span, |value| case.span.to(value.span));
            seen.insert(value, span)
                .map_or(Ok(value), |first| Err(self.duplicate("duplicate case".into(), span, first)))
        }))?;
        let is_missing = |bits: u64| !seen.contains_key(&None) && !seen.contains_key(&Some(bits));
        let missing = match (self.members(ty), ty.scalar()) {
            (Some(members), _) => {
                let first = members.iter().filter(|member| is_missing(*member.1)).min_by_key(|member| member.1);
                first.map(|(name, _)| format!("{}.{name}", self.show(ty)))
            }
            (None, scalar) => scalar.and_then(|scalar| {
                let mut candidates = (0..=u64::MAX >> (64 - scalar.bits())).take(cases.len() + 1);
                candidates.find(|&bits| is_missing(bits)).map(|bits| scalar.decode_integer(bits).to_string())
            }),
        };
        let Some(missing) = missing else { return Ok(values) };
        Err(self.error(format!("this `switch` does not cover `{missing}`; add a case or `default`"), span))
    }
}
