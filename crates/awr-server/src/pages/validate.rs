//! The public page that validates a pasted receipt.

use awr_ledger::{Party, Workspace};
use awr_model::jcs::Position;
use awr_model::schema::Scope;
use awr_model::{Validation, Verification};
use awr_report::Report;
use axum::body::Body;
use axum::extract::State;
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse as _, Response};
use maud::{Markup, PreEscaped, html};

use super::VALIDATE;
use super::cells::shown;
use super::failure::{self, alert};
use super::layout::{Header, Page};
use super::session::signed_in;
use crate::api::RECEIPT_LIMIT;
use crate::http::{Limit, Params, Problem};
use crate::state::App;

/// Text that is too long to validate is still handed back, up to this size of form. A form may
/// spell a byte as three.
const FORM_LIMIT: Limit = Limit(4 << 20, RECEIPT_LIMIT.1);
/// The characters shown on either side of a fault.
const CONTEXT: usize = 50;

fn page(workspace: Option<&Workspace>, pasted: &str, result: Option<Markup>) -> Page {
    let content = html! {
        @if let Some(result) = &result { (result) }
        section.awr.site {
            @if result.is_some() { h2 { "Edit and validate again" } } @else { h1 { "Validate a receipt" } }
            form.stacked method="post" action=(VALIDATE) {
                label for="receipt" { "Paste a receipt’s JSON, of up to 256 KiB. It is not stored." }
                // A browser drops one line break after the opening tag.
                textarea #receipt name="receipt" rows="18" spellcheck="false" required { "\n" (pasted) }
                button #validate { "Validate" }
            }
        }
    };
    Page::new("Validate", &Header { workspace, current: VALIDATE, filter: None }, content)
}

pub(super) async fn form(State(app): State<App>, headers: HeaderMap) -> Page {
    page(signed_in(&app, &headers).await.as_ref(), "", None)
}

pub(super) async fn result(State(app): State<App>, headers: HeaderMap, body: Body) -> Response {
    let workspace = signed_in(&app, &headers).await;
    match validate(&app, workspace.clone(), body).await {
        Ok(response) => response,
        Err(problem) if problem.status == StatusCode::PAYLOAD_TOO_LARGE => failure::page(
            workspace.as_ref(),
            too_large(" Your browser’s Back button returns to it."),
        ),
        Err(problem) => failure::page(workspace.as_ref(), problem),
    }
}

/// A member's receipt is judged by their workspace's signers.
async fn validate(
    app: &App,
    workspace: Option<Workspace>,
    body: Body,
) -> Result<Response, Problem> {
    let (party, verifier) = match &workspace {
        Some(workspace) => {
            (Party::of(workspace), app.ledger.trust(workspace).await?.verifier().clone())
        }
        None => (Party::Public, app.verifier.clone()),
    };
    let body = app.read_body(party, body, FORM_LIMIT).await?;
    app.compute(party, body.len(), move || {
        let pasted = Params::parse(&body).text("receipt").unwrap_or_default().replace("\r\n", "\n");
        if pasted.len() > RECEIPT_LIMIT.0 {
            let problem = too_large("");
            let page = page(
                workspace.as_ref(),
                &pasted,
                Some(html! { div.awr.site { (alert(&problem)) } }),
            );
            return problem.respond(page);
        }
        let verification = verifier.scope(Scope::All).verify(pasted.as_bytes());
        let report = Report::of(&verification);
        let report = report.html_fragment_with(&faulty_lines(&verification).into_string());
        page(workspace.as_ref(), &pasted, Some(PreEscaped(report))).into_response()
    })
    .await
}

fn too_large(more: &str) -> Problem {
    let message = format!(
        "This text is over the 256 KiB that this page validates. \
         On your own machine, awr-verify takes up to 32 MiB.{more}"
    );
    Problem::new(StatusCode::PAYLOAD_TOO_LARGE, RECEIPT_LIMIT.1, message)
}

/// The places that the issues name, since a text box has no line numbers.
fn faulty_lines(verification: &Verification<'_>) -> Markup {
    let (Validation::Invalid(issues), Some(document)) =
        (verification.validation(), verification.document())
    else {
        return html! {};
    };
    let mut spans: Vec<_> = issues.listed().iter().map(|it| it.span(document.root())).collect();
    spans.sort_by_key(|span| span.start);
    spans.dedup();

    let (text, mut position, mut rows) = (document.text(), Position::START, Vec::new());
    for span in spans {
        position = position.advance(text.as_bytes(), span.start);
        let before =
            &text[text.floor_char_boundary(span.start.saturating_sub(CONTEXT))..span.start];
        let before = before.rsplit('\n').next().unwrap_or_default().trim_start();
        let after = text[span.end..].split('\n').next().unwrap_or_default();
        rows.push(html! {
            li {
                span { (position.line) }
                code { (shown(before, CONTEXT)) mark { (shown(&text[span], CONTEXT)) } (shown(after, CONTEXT)) }
            }
        });
    }
    html! {
        section #lines .card.site {
            div.title { h3 { "The lines at fault" } }
            ul.lines { @for row in rows { (row) } }
        }
    }
}
