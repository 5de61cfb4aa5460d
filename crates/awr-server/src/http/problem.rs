//! Every way in which a request is refused.

use awr_ledger::Error;
use awr_model::{IssueList, Issues};
use axum::http::header::{RETRY_AFTER, WWW_AUTHENTICATE};
use axum::http::{HeaderValue, StatusCode};
use axum::response::{IntoResponse, Response};

use super::json::Json;

const BAD_JSON: &str = "invalid_json";

/// Why a request was refused, carried by its response to the log.
#[derive(Clone)]
pub(crate) struct Refusal {
    pub(crate) code: &'static str,
    pub(crate) cause: Option<String>,
}

#[derive(Debug)]
pub(crate) struct Problem {
    pub(crate) status: StatusCode,
    pub(crate) code: &'static str,
    pub(crate) message: String,
    issues: Option<Box<Issues>>,
    /// For the log only.
    cause: Option<String>,
}

impl Problem {
    pub(crate) fn new(status: StatusCode, code: &'static str, message: impl ToString) -> Self {
        Self { status, code, message: message.to_string(), issues: None, cause: None }
    }

    pub(crate) fn bad_request(message: impl ToString) -> Self {
        Self::new(StatusCode::BAD_REQUEST, "invalid_request", message)
    }

    pub(crate) fn bad_json(message: impl ToString) -> Self {
        Self::new(StatusCode::BAD_REQUEST, BAD_JSON, message)
    }

    pub(crate) fn is_bad_json(&self) -> bool {
        self.code == BAD_JSON
    }

    pub(crate) fn unauthorized(message: &str) -> Self {
        Self::new(StatusCode::UNAUTHORIZED, "unauthorized", message)
    }

    pub(crate) fn forbidden(message: impl ToString) -> Self {
        Self::new(StatusCode::FORBIDDEN, "forbidden", message)
    }

    pub(crate) fn overloaded() -> Self {
        let message = "the server is at its limit; try again shortly";
        Self::new(StatusCode::SERVICE_UNAVAILABLE, "overloaded", message)
    }

    pub(crate) fn invalid_receipt(issues: &Issues) -> Self {
        let first = issues.listed().first().map(ToString::to_string).unwrap_or_default();
        let message = format!("the receipt is not valid: {first}");
        let problem =
            Self::new(StatusCode::UNPROCESSABLE_ENTITY, "invalid_agent_work_receipt", message);
        Self { issues: Some(Box::new(issues.clone())), ..problem }
    }

    /// Reports the cause of a refusal that is only a part of its answer, which has no line then.
    pub(crate) fn report(&self) {
        if let Some(cause) = &self.cause {
            tracing::error!(error = self.code, cause);
        }
    }

    /// Adds `ok`, `error` and any issues to `answer`.
    pub(crate) fn describe(&self, answer: Json) -> Json {
        let error = Json::new().with("code", self.code).with("message", &self.message);
        let answer = answer.with("ok", false);
        let Some(issues) = self.issues.as_deref().map(IssueList::from) else {
            return answer.object("error", error);
        };
        let listed = serde_json::to_value(&issues).unwrap_or_default();
        answer
            .with("issues", &listed["issues"])
            .with("issue_count", issues.issue_count)
            .with("issues_truncated", issues.issues_truncated)
            .object("error", error.with("details", &issues))
    }

    /// Gives `body` this problem's status and headers.
    pub(crate) fn respond(self, body: impl IntoResponse) -> Response {
        let mut response = (self.status, body).into_response();
        let extra = match self.status.as_u16() {
            401 => Some((WWW_AUTHENTICATE, "Bearer")),
            429 | 503 => Some((RETRY_AFTER, "1")),
            _ => None,
        };
        response.headers_mut().extend(extra.map(|(name, it)| (name, HeaderValue::from_static(it))));
        response.extensions_mut().insert(Refusal { code: self.code, cause: self.cause });
        response
    }
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        let body = self.describe(Json::new());
        self.respond(body)
    }
}

impl From<Error> for Problem {
    fn from(error: Error) -> Self {
        let (status, code) = match error {
            Error::Invalid(_) => return Self::bad_request(error),
            Error::NotFound(_) => (StatusCode::NOT_FOUND, "not_found"),
            Error::KeyConflict => (StatusCode::CONFLICT, "idempotency_key_conflict"),
            Error::OverQuota(_) => (StatusCode::CONFLICT, "workspace_receipt_import_limit_reached"),
            Error::StaleVersion => (StatusCode::CONFLICT, "stale_version"),
            Error::AlreadyDone => (StatusCode::CONFLICT, "already_completed"),
            Error::Busy => (StatusCode::TOO_MANY_REQUESTS, "rate_limited"),
            Error::TooSlow => (StatusCode::UNPROCESSABLE_ENTITY, "search_too_slow"),
            Error::Gap(_) => (StatusCode::CONFLICT, "receipt_missing"),
            Error::Erased(_) => (StatusCode::GONE, "erased"),
            // The cause names the server's files, so it goes only to the operator.
            Error::Halted { .. } | Error::LogSecret => {
                let message = "the workspace's log cannot be signed, so it takes no receipts; tell the server's operator";
                let problem = Self::new(StatusCode::SERVICE_UNAVAILABLE, "log_halted", message);
                return Self { cause: Some(error.to_string()), ..problem };
            }
            _ => {
                let message = "the database is unavailable; it is safe to send the request again";
                let problem =
                    Self::new(StatusCode::SERVICE_UNAVAILABLE, "storage_unavailable", message);
                return Self { cause: Some(format!("{:#}", anyhow::Error::new(error))), ..problem };
            }
        };
        Self::new(status, code, error)
    }
}
