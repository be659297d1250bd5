//! Requests and replies. The token goes to the login's own origin and nowhere else.

use std::collections::HashMap;
use std::io::Read;
use std::sync::{Mutex, OnceLock, PoisonError};
use std::time::Duration;

use reqwest::blocking::{RequestBuilder, Response};
use reqwest::header::{self, HeaderValue};
use reqwest::{Method, StatusCode, Url};
use serde_json::Value;

use super::{Fault, Login, Reply};
use crate::error::{Error, Kind};

const TIMEOUT: Duration = Duration::from_secs(10);
/// The server pings every 25 seconds, so a stream that is silent for this long is dead.
const STREAM_TIMEOUT: Duration = Duration::from_secs(60);
const MOST_REDIRECTS: usize = 5;
const LARGEST_REPLY: u64 = 64 << 20;
/// Overlord's limit. An old server answers a larger body with a bare 500.
const LARGEST_REQUEST: usize = 100 << 10;
const MOST_CACHED: usize = 256;

pub(super) struct Http {
    pub login: Login,
    timeout: Duration,
    /// For `http` and `https`, each made on first use.
    clients: [OnceLock<Reply<reqwest::blocking::Client>>; 2],
    /// The last reply of each route with its ETag, so that polling costs a 304.
    cache: Mutex<HashMap<String, (HeaderValue, Value)>>,
}

impl Http {
    pub fn new(login: Login) -> Self {
        Self { login, timeout: TIMEOUT, clients: Default::default(), cache: Mutex::default() }
    }

    /// For the event stream, whose reads wait much longer.
    pub fn for_stream(&self) -> Self {
        Self { timeout: STREAM_TIMEOUT, ..Self::new(self.login.clone()) }
    }

    pub fn get(&self, path: &str) -> Reply<Value> {
        let cache = || self.cache.lock().unwrap_or_else(PoisonError::into_inner);
        let known = cache().get(path).cloned();
        let response = self.request(&Method::GET, path, |request| match &known {
            Some((tag, _)) => request.timeout(self.timeout).header(header::IF_NONE_MATCH, tag),
            None => request.timeout(self.timeout),
        })?;
        if let Some((_, value)) = known.filter(|_| response.status() == StatusCode::NOT_MODIFIED) {
            return Ok(value);
        }
        let tag = response.headers().get(header::ETAG).cloned();
        let value = self.json(response)?;
        if let Some(tag) = tag {
            let mut cache = cache();
            if cache.len() >= MOST_CACHED {
                cache.clear();
            }
            cache.insert(path.to_owned(), (tag, value.clone()));
        }
        Ok(value)
    }

    /// Never retried here, since only the caller knows whether a retry is safe.
    pub fn send(&self, method: &Method, path: &str, body: &Value) -> Reply<Value> {
        self.send_with_timeout(method, path, body, self.timeout)
    }

    pub fn send_with_timeout(
        &self,
        method: &Method,
        path: &str,
        body: &Value,
        timeout: Duration,
    ) -> Reply<Value> {
        let size = body.to_string().len();
        if size > LARGEST_REQUEST {
            let cause = format!("the text is {} KB, and Overlord takes 100 KB at most", size.div_ceil(1024));
            return Err(Error::new(Kind::TooLarge, cause).hint("Nothing was sent. Shorten it.").into());
        }
        self.json(self.request(method, path, |request| request.timeout(timeout).json(body))?)
    }

    /// A successful reply, with its body unread. `path` may also be a whole URL.
    pub fn request(
        &self,
        method: &Method,
        path: &str,
        fill: impl Fn(RequestBuilder) -> RequestBuilder,
    ) -> Reply<Response> {
        let unexpected = |status, how: &str| Fault::unexpected(&self.login, status, how);
        let whole = if path.starts_with('/') { format!("{}{path}", self.login.url) } else { path.to_owned() };
        let mut url = Url::parse(&whole).map_err(|_| unexpected(200, "gave a link that is no URL"))?;
        // Redirects are followed by hand, so that each hop is judged against the login's URL.
        for _ in 0..=MOST_REDIRECTS {
            let request = self.authorise(self.client(&url)?.request(method.clone(), url.clone()), &url)?;
            let response =
                fill(request).send().map_err(|error| Fault::transport(&self.login, &error.without_url()))?;
            let status = response.status().as_u16();
            let location = response.headers().get(header::LOCATION).and_then(|next| next.to_str().ok());
            match (status, location.and_then(|next| url.join(next).ok())) {
                (200..300 | 304, _) => return Ok(response),
                (300..400, Some(next)) if method == Method::GET => url = next,
                (307 | 308, Some(next)) if self.is_ours(&next) => url = next,
                (300..400, _) => return Err(unexpected(status, "redirected the request elsewhere")),
                _ if !self.is_ours(&url) => {
                    let origin = url.origin().ascii_serialization();
                    let how =
                        format!("redirected to {origin}, which was sent no token and answered {status}");
                    return Err(unexpected(status, &how));
                }
                _ => {
                    let body = self.body(response).unwrap_or_default();
                    return Err(Fault::refusal(&self.login, status, &body));
                }
            }
        }
        Err(unexpected(302, "redirects without end"))
    }

    fn is_ours(&self, url: &Url) -> bool {
        Url::parse(&self.login.url).is_ok_and(|ours| ours.origin() == url.origin())
    }

    fn authorise(&self, request: RequestBuilder, url: &Url) -> Reply<RequestBuilder> {
        let Some(credential) = self.login.credential.as_ref().ok().filter(|_| self.is_ours(url)) else {
            return Ok(request);
        };
        let mut value =
            HeaderValue::try_from(format!("Bearer {}", credential.token.reveal())).map_err(|_| {
                let cause = format!("the token in {} holds characters that no token has", credential.origin);
                Error::invalid(cause).hint("Copy it again, or run `ovld auth login`.")
            })?;
        value.set_sensitive(true);
        Ok(request.header(header::AUTHORIZATION, value))
    }

    fn client(&self, url: &Url) -> Reply<&reqwest::blocking::Client> {
        let secure = url.scheme() == "https";
        let made = self.clients[usize::from(secure)].get_or_init(|| {
            crate::tls::install_provider();
            let builder = reqwest::blocking::Client::builder()
                .user_agent(concat!("ovr/", env!("CARGO_PKG_VERSION")))
                .redirect(reqwest::redirect::Policy::none())
                .connect_timeout(self.timeout.min(TIMEOUT))
                // Node closes an idle connection after 5 seconds, and a request sent just then is lost.
                .pool_idle_timeout(Duration::from_secs(4))
                .timeout(self.timeout);
            // Plain http needs no root certificates, and a proxy would see its token.
            let builder = if secure { builder } else { builder.tls_certs_only([]).no_proxy() };
            builder.build().map_err(|error| Fault::transport(&self.login, &error))
        });
        made.as_ref().map_err(Fault::clone)
    }

    fn body(&self, response: Response) -> Reply<Vec<u8>> {
        let mut body = Vec::new();
        let read = response.take(LARGEST_REPLY + 1).read_to_end(&mut body);
        read.map_err(|error| Fault::transport(&self.login, &error))?;
        if body.len() as u64 > LARGEST_REPLY {
            return Err(Fault::unexpected(&self.login, 200, "answered with more than 64 MiB"));
        }
        Ok(body)
    }

    fn json(&self, response: Response) -> Reply<Value> {
        let status = response.status().as_u16();
        let body = self.body(response)?;
        if status == 204 {
            return Ok(Value::Null);
        }
        super::wire::parse(&body).ok_or_else(|| {
            let page = body.trim_ascii_start().starts_with(b"<");
            let how = if page { "answered with an HTML page, not JSON" } else { "answered with broken JSON" };
            Fault::unexpected(&self.login, status, how)
        })
    }
}

/// Percent-encodes an id for use in a path or a query.
pub(super) fn url_segment(id: &str) -> String {
    let keep = |byte: u8| byte.is_ascii_alphanumeric() || b"-_:.".contains(&byte);
    id.bytes().map(|byte| if keep(byte) { char::from(byte).into() } else { format!("%{byte:02X}") }).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_server_that_never_answers_times_out() {
        let silent = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", silent.local_addr().unwrap());
        let login =
            Login { url: url.clone(), url_origin: String::new(), credential: Err(Error::invalid("none")) };
        let http = Http { timeout: Duration::from_millis(50), ..Http::new(login) };
        assert_eq!(http.get("/api/projects").unwrap_err().cause(), format!("{url} timed out"));
    }
}
