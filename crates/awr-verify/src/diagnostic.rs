//! A fault shown at its place in the source, through miette.

use std::fmt;
use std::ops::Range;

use awr_model::Issue;
use awr_model::jcs::{Position, Printable};
use miette::{
    Diagnostic, GraphicalReportHandler, GraphicalTheme, LabeledSpan, MietteError,
    MietteSpanContents, SourceCode, SourceSpan, SpanContents,
};

/// The characters of a line shown before the fault, of the fault, and after it.
const BEFORE: usize = 48;
const MARKED: usize = 48;
const AFTER: usize = 40;

/// One fault, ready to show. All its text is printable.
#[derive(Debug)]
pub(crate) struct Fault {
    headline: String,
    label: Option<String>,
    help: Option<String>,
    excerpt: Option<Excerpt>,
}

impl Fault {
    pub(crate) fn new(headline: impl fmt::Display) -> Self {
        Self { headline: headline.to_string(), label: None, help: None, excerpt: None }
    }

    pub(crate) fn of(issue: &Issue) -> Self {
        let path = if issue.path.is_empty() { "the root" } else { &issue.path };
        let fault = Self::new(format_args!("{} at {}", issue.code, Printable::new(path).clip(200)));
        Self { label: Some(issue.problem().into()), ..fault.help(issue.fix()) }
    }

    pub(crate) fn help(self, help: impl fmt::Display) -> Self {
        Self { help: Some(help.to_string()), ..self }
    }

    /// Places the fault at the bytes `span` of the file `name`, whose text is `text`.
    pub(crate) fn at(self, name: &str, text: &str, span: Range<usize>) -> Self {
        self.at_or_after(&mut { Position::START }, name, text, span)
    }

    /// As [`Fault::at`], counting lines on from `cursor`, which moves to the fault.
    pub(crate) fn at_or_after(
        self,
        cursor: &mut Position,
        name: &str,
        text: &str,
        span: Range<usize>,
    ) -> Self {
        *cursor = cursor.advance(text.as_bytes(), text.floor_char_boundary(span.start));
        Self { excerpt: Some(Excerpt::new(name, text, *cursor, span.end)), ..self }
    }

    pub(crate) fn render(&self, colour: bool) -> String {
        let theme =
            if colour { GraphicalTheme::unicode() } else { GraphicalTheme::unicode_nocolor() };
        // Unwrapped lines can be copied whole.
        let handler = GraphicalReportHandler::new_themed(theme).with_context_lines(0);
        let mut text = String::new();
        // Writing to a `String` cannot fail.
        let _ = handler.with_wrap_lines(false).render_report(&mut text, self);
        text.trim_end().to_owned() + "\n"
    }
}

/// A short, printable piece of the one line that holds a fault.
#[derive(Debug)]
struct Excerpt {
    name: String,
    position: Position,
    text: String,
    marked: Range<usize>,
}

impl Excerpt {
    fn new(name: &str, text: &str, position: Position, end: usize) -> Self {
        /// No more than this, on either side, can be shown.
        const NEAR_BYTES: usize = 8 * (MARKED + AFTER);
        let (start, is_break) = (position.offset, ['\n', '\r']);
        let before = &text[text.floor_char_boundary(start.saturating_sub(NEAR_BYTES))..start];
        let before = before.rsplit(is_break).next().unwrap_or_default();
        let rest = &text[start..text.floor_char_boundary(start + NEAR_BYTES)];
        let rest = rest.split(is_break).next().unwrap_or_default();
        let (marked, after) = rest.split_at(rest.ceil_char_boundary(end.saturating_sub(start)));
        let cut = before.char_indices().rev().nth(BEFORE).map(|(at, _)| at);
        let shown =
            |piece: &str, most| Printable::new(&piece.replace('\t', "  ")).clip(most).to_string();
        let before = match cut {
            Some(at) => format!("…{}", shown(&before[at..], 2 * BEFORE)),
            None => shown(before, 2 * BEFORE),
        };
        let (marked, after) = (shown(marked, MARKED), shown(after, AFTER));
        Self {
            name: name.into(),
            position,
            marked: before.len()..before.len() + marked.len(),
            // The space gives a fault at the end of the text something to point at.
            text: [before.as_str(), &marked, &after, if marked.is_empty() { " " } else { "" }]
                .concat(),
        }
    }
}

impl SourceCode for Excerpt {
    fn read_span<'a>(
        &'a self,
        _: &SourceSpan,
        _: usize,
        _: usize,
    ) -> Result<Box<dyn SpanContents<'a> + 'a>, MietteError> {
        let (name, whole) = (self.name.clone(), (0..self.text.len()).into());
        let (line, column) = (self.position.line - 1, self.position.column - 1);
        Ok(Box::new(MietteSpanContents::new_named(
            name,
            self.text.as_bytes(),
            whole,
            line,
            column,
            1,
        )))
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.excerpt, &self.label) {
            (None, Some(label)) => write!(f, "{}: {label}", self.headline),
            _ => f.write_str(&self.headline),
        }
    }
}

impl std::error::Error for Fault {}

impl Diagnostic for Fault {
    fn help(&self) -> Option<Box<dyn fmt::Display + '_>> {
        Some(Box::new(self.help.as_ref()?))
    }

    fn source_code(&self) -> Option<&dyn SourceCode> {
        Some(self.excerpt.as_ref()?)
    }

    fn labels(&self) -> Option<Box<dyn Iterator<Item = LabeledSpan> + '_>> {
        let marked = self.excerpt.as_ref()?.marked.clone();
        Some(Box::new([LabeledSpan::new_with_span(self.label.clone(), marked)].into_iter()))
    }
}
