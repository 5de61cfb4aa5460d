//! The web pages. They are rendered here, and run no script.

mod cells;
mod download;
mod failure;
mod filter;
mod form;
mod history;
mod layout;
mod list;
mod log;
mod overview;
mod receipt;
mod session;
mod validate;
mod work;

use axum::Router;
use axum::http::header::CONTENT_TYPE;
use axum::middleware::from_fn;
use axum::response::IntoResponse;
use axum::routing::{get, post};
pub(crate) use failure::refuse;

use crate::state::App;

const LIST: &str = "/work-ledger/receipts";
const DOWNLOAD: &str = "/work-ledger/receipts.csv";
const OVERVIEW: &str = "/work-ledger/overview";
const LOG: &str = "/work-ledger/log";
const SIGN_IN: &str = "/sign-in";
const SIGN_OUT: &str = "/sign-out";
const VALIDATE: &str = "/validate";
const STYLES: &str = "/style.css";

pub(crate) fn router() -> Router<App> {
    Router::new()
        .route("/", get(list::page))
        .route(LIST, get(list::page))
        .route("/work-ledger/receipts/", get(list::page))
        .route("/work-ledger/receipts/{id}", get(receipt::page))
        .route(DOWNLOAD, get(download::csv))
        .route(OVERVIEW, get(overview::page))
        .route(LOG, get(log::page))
        .route(SIGN_IN, get(session::form).post(session::sign_in))
        .route(SIGN_OUT, post(session::sign_out))
        .route(VALIDATE, get(validate::form).post(validate::result))
        .route(STYLES, get(styles).layer(from_fn(history::forget_page)))
}

async fn styles() -> impl IntoResponse {
    let styles = [awr_report::STYLESHEET, include_str!("../../assets/pages.css")].concat();
    ([(CONTENT_TYPE, "text/css; charset=utf-8")], styles)
}
