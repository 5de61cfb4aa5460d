//! The web pages. They are rendered here, and run no script.

mod layout;
mod list;
mod receipt;
mod session;
mod validate;

use axum::Router;
use axum::http::header::CONTENT_TYPE;
use axum::routing::{get, post};

use crate::state::App;

const LIST: &str = "/work-ledger/receipts";
const SIGN_IN: &str = "/sign-in";
const SIGN_OUT: &str = "/sign-out";
const VALIDATE: &str = "/validate";
const STYLES: &str = "/style.css";

pub(crate) fn router() -> Router<App> {
    let styles = async || {
        let styles = [awr_report::STYLESHEET, include_str!("../../assets/pages.css")].concat();
        ([(CONTENT_TYPE, "text/css; charset=utf-8")], styles)
    };
    Router::new()
        .route("/", get(list::page))
        .route(LIST, get(list::page))
        .route("/work-ledger/receipts/{id}", get(receipt::page))
        .route(SIGN_IN, get(session::form).post(session::sign_in))
        .route(SIGN_OUT, post(session::sign_out))
        .route(VALIDATE, get(validate::form).post(validate::result))
        .route(STYLES, get(styles))
}
