//! A report as HTML. The templates escape all that they are given, but for the stylesheet.

mod blocks;
mod charts;

use awr_model::digest::Encoding;
use awr_model::{Digest, Standing};
use maud::{DOCTYPE, Markup, PreEscaped, Render, html};

use crate::standing;
use crate::text::Text;
use crate::view::{Badge, Layout, Part, Report, Section, Tone};

/// The styles of [`Report::html_fragment`]. They reach nothing outside it.
pub const STYLESHEET: &str = include_str!("report.css");

/// A verdict as the badge that reports use, for a page that has [`STYLESHEET`] and the class `awr`.
pub fn standing_badge(standing: Standing) -> String {
    standing::badge(standing).render().into_string()
}

/// Likewise for a status of the contract's, such as `partially_succeeded`.
pub fn status_badge(status: &str) -> String {
    Badge::of(status).render().into_string()
}

impl Report {
    /// One self-contained page, which loads nothing and runs nothing.
    pub fn html(&self) -> String {
        let styles = Digest::of(STYLESHEET).encode(Encoding::Base64);
        let policy = format!("default-src 'none'; style-src 'sha256-{styles}'");
        let alarm = self.verdict.state.tone == Tone::Bad;
        let page = html! {
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta http-equiv="Content-Security-Policy" content=(policy);
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    meta name="color-scheme" content="light dark";
                    title { @if alarm { (self.verdict.state.text) " · " } (self.title) }
                    style { (PreEscaped(STYLESHEET)) }
                }
                body.awr-page { main { (self.article("")) } }
            }
        };
        page.into_string() + "\n"
    }

    /// One `<article class="awr">` for the body of your own page, styled by [`STYLESHEET`].
    pub fn html_fragment(&self) -> String {
        self.html_fragment_with("")
    }

    /// As [`Report::html_fragment`], with your own HTML between what was verified and what is
    /// claimed. `html` is not escaped.
    pub fn html_fragment_with(&self, html: &str) -> String {
        self.article(html).into_string()
    }

    fn article(&self, inserted: &str) -> Markup {
        let tone = self.verdict.state.tone;
        let verdict = html! {
            div.verdict.(tone) role=[(tone == Tone::Bad).then_some("alert")] {
                strong { (self.verdict.state.text) }
                p { (self.verdict.detail) }
            }
        };
        let void = self.is_void();
        html! {
            article.awr.tainted[void] {
                @if tone == Tone::Bad { (verdict) }
                header { p { (self.subtitle) } h1 dir="auto" { (self.title) } }
                section.verified {
                    (self.verified.heading())
                    @if tone != Tone::Bad { (verdict) }
                    (self.verified)
                }
                (PreEscaped(inserted))
                @if let Some(claimed) = &self.claimed {
                    section.claimed.void[void] { (claimed.heading()) (claimed) }
                }
            }
        }
    }
}

impl Part {
    fn heading(&self) -> Markup {
        html! { div.heading { h2 { (self.heading) } p { (self.note) } } }
    }
}

impl Render for Part {
    fn render(&self) -> Markup {
        html! {
            dl.tiles {
                @for tile in &self.tiles {
                    div.(tile.finding.state.tone) {
                        dt { (tile.label) }
                        dd {
                            strong { bdi { (tile.finding.state.text) } }
                            span { (blocks::apart(&tile.finding.detail)) }
                        }
                    }
                }
            }
            @if !self.sections.is_empty() {
                div.cards { @for section in &self.sections { (section) } }
            }
        }
    }
}

impl Render for Section {
    fn render(&self) -> Markup {
        let title = html! {
            h3 { (self.title) }
            @if let Some(tally) = &self.tally { span.tally { (tally) } }
        };
        let body = html! { @for block in &self.blocks { (block) } };
        html! {
            @if self.is_folded() {
                details.card { summary.title { (title) } (body) }
            } @else {
                section.card.half[self.layout == Layout::Half] { div.title { (title) } (body) }
            }
        }
    }
}

impl Render for Text {
    fn render_to(&self, buffer: &mut String) {
        self.as_str().render_to(buffer);
    }
}

/// As a class.
impl Render for Tone {
    fn render_to(&self, buffer: &mut String) {
        buffer.push_str(match self {
            Self::Bad => "bad",
            Self::Open => "open",
            Self::Plain => "plain",
            Self::Good => "good",
        });
    }
}
