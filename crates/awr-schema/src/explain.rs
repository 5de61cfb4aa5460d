//! Turns the validator's findings into issues, in the contract's order.

use std::ops::ControlFlow;

use awr_jcs::{Object, Pointer, Value};

use crate::engine::{Keyword, Schema};
use crate::rule::Rule;
use crate::{Issue, Issues, Scope, advice};

/// The issues of a `value` that `schema` does not accept.
pub(crate) fn issues(schema: &'static Schema, value: Value<'_>, scope: Scope) -> Issues {
    let violations = schema.violations(value, scope);
    let issues = Issues::default();
    let mut walk = Walk { schema, violations, scope, path: value.path(), issues };
    let _ = walk.value(value, schema.rule());
    walk.issues
}

struct Walk {
    schema: &'static Schema,
    violations: Vec<(usize, Keyword)>,
    scope: Scope,
    path: Pointer,
    issues: Issues,
}

impl Walk {
    /// The violations at `value` and inside it.
    fn within(&self, value: Value<'_>) -> &[(usize, Keyword)] {
        let index = |id| self.violations.partition_point(|(at, _)| *at < id);
        &self.violations[index(value.ids().start)..index(value.ids().end)]
    }

    fn value(&mut self, value: Value<'_>, rule: Rule) -> ControlFlow<()> {
        let own = self.within(value).iter().take_while(|(at, _)| *at == value.id());
        let own: Vec<Keyword> = own.map(|(_, keyword)| *keyword).collect();
        if let Some(&keyword) = own.first().filter(|keyword| **keyword < Keyword::Required) {
            // The contract takes a number too large for a double to be no number at all.
            let bound = matches!(keyword, Keyword::Maximum | Keyword::Minimum);
            let infinite = value.as_f64().is_some_and(f64::is_infinite);
            let keyword = if bound && infinite { Keyword::Type } else { keyword };
            self.report(None, keyword, |_| advice::value(keyword, value, rule))?;
        }
        if let Some(object) = value.as_object() {
            self.names(object, rule, &own)?;
            self.members(object, rule)?;
        } else if let (Some(array), Some(rule)) = (value.as_array(), rule.inner("items")) {
            for (index, item) in array.iter().enumerate() {
                self.descend(item, |path| path.push_index(index), || Some(rule))?;
            }
        }
        ControlFlow::Continue(())
    }

    /// Missing members in the schema's order, then unknown ones in the document's.
    fn names(&mut self, object: Object<'_>, rule: Rule, own: &[Keyword]) -> ControlFlow<()> {
        if own.contains(&Keyword::Required) {
            for name in rule.words("required").filter(|name| object.get(name).is_none()) {
                self.report(Some(name), Keyword::Required, |_| advice::missing(name, rule))?;
            }
        }
        if own.contains(&Keyword::AdditionalProperties) {
            let version = self.schema.version;
            for (name, _) in object.iter().filter(|(name, _)| rule.member(name).is_none()) {
                self.report(Some(name), Keyword::AdditionalProperties, |parent| {
                    advice::unknown(name, object, rule, version, parent)
                })?;
            }
        }
        ControlFlow::Continue(())
    }

    /// Free-form members in the document's order; known ones in the schema's.
    fn members(&mut self, object: Object<'_>, rule: Rule) -> ControlFlow<()> {
        if let Some(free) = rule.inner("additionalProperties") {
            for (name, member) in object.iter() {
                self.descend(member, |path| path.push(name), || Some(free))?;
            }
        }
        for (name, member) in rule.names().filter_map(|name| Some((name, object.get(name)?))) {
            self.descend(member, |path| path.push(name), || rule.member(name))?;
        }
        ControlFlow::Continue(())
    }

    fn descend(
        &mut self,
        child: Value<'_>,
        step: impl FnOnce(&mut Pointer),
        rule: impl FnOnce() -> Option<Rule>,
    ) -> ControlFlow<()> {
        if !self.within(child).is_empty()
            && let Some(rule) = rule()
        {
            step(&mut self.path);
            self.value(child, rule)?;
            self.path.pop();
        }
        ControlFlow::Continue(())
    }

    /// Reports at the current path, or at its `member`. `advise` gets the current path.
    fn report(
        &mut self,
        member: Option<&str>,
        keyword: Keyword,
        advise: impl FnOnce(&str) -> advice::Advice,
    ) -> ControlFlow<()> {
        self.issues.report(|| {
            let (problem, fix) = advise(self.path.as_str());
            let mut path = self.path.clone();
            member.inspect(|name| path.push(name));
            Issue::new(path, keyword.code(), problem, fix)
        });
        match self.scope {
            Scope::First => ControlFlow::Break(()),
            Scope::All => ControlFlow::Continue(()),
        }
    }
}
