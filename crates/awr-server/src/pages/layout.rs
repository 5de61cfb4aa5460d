//! What every page has around it.

use awr_ledger::Workspace;
use axum::http::header::{CONTENT_SECURITY_POLICY, CONTENT_TYPE, REFERRER_POLICY};
use axum::response::{IntoResponse, Response};
use maud::{DOCTYPE, Markup, html};

use super::filter::Filter;
use super::{LIST, LOG, OVERVIEW, SIGN_IN, SIGN_OUT, STYLES, VALIDATE};

const POLICY: &str = "default-src 'none'; style-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'";

/// The bar at the top of a page.
#[derive(Default)]
pub(super) struct Header<'a> {
    /// That of whoever is signed in.
    pub(super) workspace: Option<&'a Workspace>,
    /// The path of the link to mark as the current one.
    pub(super) current: &'static str,
    /// The links to the overview and the list keep it.
    pub(super) filter: Option<&'a Filter>,
}

pub(super) struct Page(String);

impl Page {
    pub(super) fn new(title: &str, header: &Header<'_>, content: Markup) -> Self {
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
                body.awr-page { (header.bar()) main { (content) } }
            }
        };
        Self(html.into_string())
    }
}

impl Header<'_> {
    fn bar(&self) -> Markup {
        html! {
            nav.top {
                strong { "Agent Work Receipts" }
                div.tabs {
                    (self.link(OVERVIEW, self.filter, "Overview"))
                    (self.link(LIST, self.filter, "Receipts"))
                    (self.link(LOG, None, "Log"))
                    (self.link(VALIDATE, None, "Validate"))
                }
                @if let Some(workspace) = self.workspace {
                    form.account method="post" action=(SIGN_OUT) {
                        bdi { (workspace.name) }
                        button #sign-out .quiet { "Sign out" }
                    }
                } @else if self.current != SIGN_IN {
                    a.account href=(SIGN_IN) { "Sign in" }
                }
            }
        }
    }

    fn link(&self, path: &str, filter: Option<&Filter>, label: &str) -> Markup {
        let url = filter.map_or(path.into(), |filter| filter.url(path));
        html! { a href=(url) aria-current=[(path == self.current).then_some("page")] { (label) } }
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
        (headers, self.0).into_response()
    }
}
