//! Keeps the machine's other users, and the pages of other sites, away from the user's files.
//!
//! Every path starts with a random token, which the page's relative addresses inherit. A cookie would
//! not do, since a browser sends it to every port of the host.

use std::{fmt, io};

use axum::extract::{Request, State};
use axum::http::uri::Authority;
use axum::http::{HeaderValue, StatusCode, Uri, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Redirect, Response};
use subtle::ConstantTimeEq;

const HEADERS: [(&str, &str); 5] = [
    ("content-security-policy", "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'"),
    ("cross-origin-resource-policy", "same-origin"),
    ("x-content-type-options", "nosniff"),
    // The address of the page holds the token.
    ("referrer-policy", "no-referrer"),
    // Neither the pixels nor the token should stay in the browser's cache.
    ("cache-control", "no-store"),
];

/// 128 bits from the system's secure generator, in hexadecimal.
#[derive(Clone)]
pub struct Token(String);

impl Token {
    pub fn new() -> io::Result<Self> {
        let mut bytes = [0; 16];
        getrandom::fill(&mut bytes).map_err(|why| io::Error::other(why.to_string()))?;
        Ok(Self(format!("{:032x}", u128::from_be_bytes(bytes))))
    }

    /// What follows the token in `uri`. The time that it takes does not tell how near a guess was.
    fn strip<'a>(&self, uri: &'a Uri) -> Option<&'a str> {
        let path = uri.path_and_query()?.as_str().strip_prefix('/')?;
        let (given, rest) = path.split_at_checked(self.0.len())?;
        bool::from(given.as_bytes().ct_eq(self.0.as_bytes())).then_some(rest)
    }
}

impl fmt::Display for Token {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.0)
    }
}

/// A link on another site may lead to the page, but not to anything else.
fn is_allowed(request: &Request, is_page: bool) -> bool {
    let text = |name| request.headers().get(name).and_then(|value| value.to_str().ok());
    // A site that points its own name at this machine still sends that name. Any port will do, for ssh -L.
    let host = text(header::HOST.as_str())
        .filter(|host| !host.contains('@'))
        .and_then(|host| host.parse::<Authority>().ok());
    let is_ours = |host: Authority| {
        ["127.0.0.1", "localhost", "[::1]"]
            .iter()
            .any(|ours| host.host().eq_ignore_ascii_case(ours))
    };
    let is_from_elsewhere = matches!(text("sec-fetch-site"), Some("cross-site" | "same-site"));
    host.is_some_and(is_ours) && (!is_from_elsewhere || is_page)
}

/// Passes on an allowed request, without its token.
pub async fn check(State(token): State<Token>, mut request: Request, next: Next) -> Response {
    let uri = request.uri().clone();
    let rest = token.strip(&uri).filter(|&rest| is_allowed(&request, matches!(rest, "" | "/")));
    let inner = rest.filter(|rest| rest.starts_with('/')).and_then(|rest| rest.parse().ok());
    let mut response = if let Some(inner) = inner {
        *request.uri_mut() = inner;
        next.run(request).await
    } else if rest == Some("") {
        // Without its last slash, the page's relative addresses would lose the token.
        Redirect::temporary(&format!("/{token}/")).into_response()
    } else {
        let why = "open the whole address that `pellicle view` printed";
        (StatusCode::FORBIDDEN, why).into_response()
    };
    for (name, value) in HEADERS {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}
