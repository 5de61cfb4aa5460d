//! The public page that validates a pasted receipt.

use awr_report::Report;
use axum::body::Body;
use axum::extract::State;
use maud::{Markup, PreEscaped, html};

use super::VALIDATE;
use super::layout::{Failure, Page};
use crate::api::RECEIPT_LIMIT;
use crate::auth::{Caller, Reader};
use crate::http::{Limit, Params, Problem};
use crate::state::App;

/// A form may spell a byte as three, and a line end as six.
const FORM_LIMIT: Limit = Limit(4 * RECEIPT_LIMIT.0, RECEIPT_LIMIT.1);

fn page(caller: Result<Caller, Problem>, pasted: &str, report: Option<Markup>) -> Page {
    let content = html! {
        @if let Some(report) = &report { (report) }
        section.site {
            @if report.is_some() { h2 { "Edit and validate again" } } @else { h1 { "Validate a receipt" } }
            form.stacked method="post" action=(VALIDATE) {
                label for="receipt" { "Paste a receipt’s JSON. It is not stored." }
                // A browser drops one line break after the opening tag.
                textarea #receipt name="receipt" rows="18" spellcheck="false" required { "\n" (pasted) }
                button #validate { "Validate" }
            }
        }
    };
    Page::new("Validate", caller.ok().as_ref().map(|it| &it.principal.workspace), content)
}

pub(super) async fn form(caller: Result<Caller, Problem>) -> Page {
    page(caller, "", None)
}

pub(super) async fn result(
    State(app): State<App>,
    reader: Result<Reader, Problem>,
    body: Body,
) -> Result<Page, Failure> {
    let caller = reader.map(|reader| reader.0);
    let body = app.read_body(awr_ledger::Party::Public, body, FORM_LIMIT).await?;
    let pasted = Params::parse(&body).text("receipt").unwrap_or_default().replace("\r\n", "\n");
    RECEIPT_LIMIT.check(pasted.len())?;
    let report = Report::of(&app.verifier.verify(pasted.as_bytes())).html_fragment();
    Ok(page(caller, &pasted, Some(PreEscaped(report))))
}
