//! What every page has around it.

use awr_ledger::Workspace;
use awr_model::jcs::Printable;
use axum::http::header::{CONTENT_SECURITY_POLICY, CONTENT_TYPE, REFERRER_POLICY};
use axum::response::{IntoResponse, Response};
use maud::{DOCTYPE, Markup, html};

use super::{LIST, SIGN_OUT, STYLES, VALIDATE};
use crate::http::Problem;

const POLICY: &str = "default-src 'none'; style-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'";

pub(super) struct Page {
    html: Markup,
}

impl Page {
    /// `workspace` is that of whoever is signed in.
    pub(super) fn new(title: &str, workspace: Option<&Workspace>, content: Markup) -> Self {
        let html = html! {
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    meta name="color-scheme" content="light dark";
                    title { (title) " · Agent Work Receipts" }
                    link rel="stylesheet" href=(STYLES);
                }
                body.awr-page {
                    nav.site {
                        strong { "Agent Work Receipts" }
                        a href=(LIST) { "Ledger" }
                        a href=(VALIDATE) { "Validate" }
                        @if let Some(workspace) = workspace {
                            form method="post" action=(SIGN_OUT) {
                                span { (workspace.name) }
                                button #sign-out .quiet { "Sign out" }
                            }
                        }
                    }
                    main { (content) }
                }
            }
        };
        Self { html }
    }
}

impl IntoResponse for Page {
    fn into_response(self) -> Response {
        let headers = [
            (CONTENT_TYPE, "text/html; charset=utf-8"),
            (CONTENT_SECURITY_POLICY, POLICY),
            // Stricter would blank the Origin header of our own forms.
            (REFERRER_POLICY, "same-origin"),
        ];
        (headers, self.html.into_string()).into_response()
    }
}

/// A problem, as a page.
pub(super) struct Failure(Problem);

impl<T: Into<Problem>> From<T> for Failure {
    fn from(problem: T) -> Self {
        Self(problem.into())
    }
}

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        let title = self.0.status.canonical_reason().unwrap_or_default();
        let content = html! { section.site { h1 { (title) } (alert(&self.0)) } };
        self.0.respond(Page::new(title, None, content))
    }
}

pub(super) fn alert(problem: &Problem) -> Markup {
    html! { p.alert role="alert" { (problem.message) } }
}

/// A producer's text, short, and unable to reorder what is around it.
pub(super) fn shown(text: &str, characters: usize) -> Markup {
    html! { bdi { (Printable::new(text).clip(characters).to_string()) } }
}
