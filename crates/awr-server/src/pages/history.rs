//! Keeps a member's pages out of the browser's back/forward cache.
//!
//! Chromium keeps even a `no-store` page alive, and shows it on Back without asking the server,
//! after a sign-out or a revocation too. It drops such a page only if one of the site's cookies
//! changed after the page arrived. Every page loads the stylesheet, which is `no-store` as well,
//! so the stylesheet changes a cookie. The cookie means nothing, and is never read.

use std::hash::{BuildHasher as _, RandomState};

use axum::extract::Request;
use axum::http::header::SET_COOKIE;
use axum::middleware::Next;
use axum::response::Response;

use super::session::cookie;
use crate::auth::session;

pub(super) async fn forget_page(request: Request, next: Next) -> Response {
    let fresh = format!("awr_view={:x}", RandomState::new().hash_one(0));
    let change = session(request.headers()).map(|_| cookie(request.headers(), &fresh, 60));
    let mut response = next.run(request).await;
    if let Some(Ok(change)) = change.map(TryInto::try_into) {
        response.headers_mut().append(SET_COOKIE, change);
    }
    response
}
