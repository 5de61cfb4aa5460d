//! Reading an embedded schema, to order and explain what the validator found.

use awr_jcs::Value;

/// The part of a schema that applies to one value, with its `$ref` followed.
#[derive(Clone, Copy)]
pub(crate) struct Rule {
    root: Value<'static>,
    keywords: Value<'static>,
}

/// The definition in `root` that `schema` refers to, if it is a `$ref`.
pub(crate) fn target<'a>(schema: Value<'a>, root: Value<'a>) -> Option<Value<'a>> {
    root.get("$defs")?.get(target_name(schema)?)
}

/// The name of the definition that `schema` refers to, if it is a `$ref`.
pub(crate) fn target_name(schema: Value<'_>) -> Option<&str> {
    schema.str("$ref")?.strip_prefix("#/$defs/")
}

impl Rule {
    pub(crate) fn root(root: Value<'static>) -> Self {
        Self { root, keywords: root }
    }

    fn resolve(self, schema: Value<'static>) -> Self {
        Self { keywords: target(schema, self.root).unwrap_or(schema), ..self }
    }

    pub(crate) fn get(self, keyword: &str) -> Option<Value<'static>> {
        self.keywords.get(keyword)
    }

    pub(crate) fn text(self, keyword: &str) -> Option<&'static str> {
        self.keywords.str(keyword)
    }

    /// The strings of a keyword such as `required` or `enum`.
    pub(crate) fn words(self, keyword: &str) -> impl Iterator<Item = &'static str> + Clone {
        self.keywords.items(keyword).filter_map(Value::as_str)
    }

    /// The rule under `items` or `additionalProperties`.
    pub(crate) fn inner(self, keyword: &str) -> Option<Self> {
        self.get(keyword).filter(|schema| schema.as_object().is_some()).map(|s| self.resolve(s))
    }

    pub(crate) fn member(self, name: &str) -> Option<Self> {
        Some(self.resolve(self.get("properties")?.get(name)?))
    }

    /// The names of the known members, in the schema's order.
    pub(crate) fn names(self) -> impl Iterator<Item = &'static str> + Clone {
        let properties = self.get("properties").and_then(Value::as_object);
        properties.into_iter().flat_map(|members| members.iter().map(|(name, _)| name))
    }

    /// The rule for the value at `pointer`, whose segments are known names and indexes.
    pub(crate) fn at(self, pointer: &str) -> Option<Self> {
        let step = |rule: Self, segment| rule.member(segment).or_else(|| rule.inner("items"));
        pointer.split('/').skip(1).try_fold(self, step)
    }

    /// The least JSON that fits, with `...` for the text that only the producer knows.
    pub(crate) fn skeleton(self) -> String {
        let stated =
            self.words("examples").chain(self.text("const")).chain(self.words("enum")).next();
        match (stated, self.text("type")) {
            (Some(text), _) => format!("\"{text}\""),
            (_, Some("object")) => {
                let members = self.words("required").filter_map(|name| self.member_skeleton(name));
                format!("{{{}}}", members.collect::<Vec<_>>().join(", "))
            }
            (_, Some("array")) => {
                let first = self.get("minItems").and(self.inner("items"));
                format!("[{}]", first.map(Self::skeleton).unwrap_or_default())
            }
            (_, Some("number" | "integer")) => "0".into(),
            (_, Some("boolean")) => "false".into(),
            _ => "\"...\"".into(),
        }
    }

    /// `"name": skeleton`.
    pub(crate) fn member_skeleton(self, name: &str) -> Option<String> {
        Some(format!("\"{name}\": {}", self.member(name)?.skeleton()))
    }
}
