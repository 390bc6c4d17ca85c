//! HTTP requests that outlast rate limits and broken connections.

use std::io::Read;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant, SystemTime};

use ureq::Proxy;
use ureq::tls::{RootCerts, TlsConfig};

use super::FetchError;

/// Tries of a request that the server puts off, and of one whose transfer breaks.
const BUSY_ATTEMPTS: u32 = 8;
const BROKEN_ATTEMPTS: u32 = 4;
/// A server that asks for a longer wait ends the run.
const LONGEST_WAIT: Duration = Duration::from_secs(300);

#[derive(Clone, Copy, Debug)]
pub(super) struct Patience {
    /// The wait after a first failure. Each further one doubles it.
    pub backoff: Duration,
    /// How long a connection may be silent.
    pub silence: Duration,
}

impl Patience {
    pub const DEFAULT: Self =
        Self { backoff: Duration::from_millis(500), silence: Duration::from_secs(30) };
}

pub(super) struct Client {
    agent: ureq::Agent,
    backoff: Duration,
    /// A rate limit is on the client as a whole, so all its threads wait until then.
    resumes: Mutex<Instant>,
}

impl Client {
    /// A client for URLs under `base`. `variable` reads the environment.
    pub fn new(
        base: &str,
        patience: Patience,
        variable: fn(&str) -> Option<String>,
    ) -> Result<Self, FetchError> {
        let config = ureq::Agent::config_builder()
            .http_status_as_error(false)
            .proxy(proxy(base, variable)?)
            .tls_config(TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).build())
            .timeout_connect(Some(patience.silence))
            .timeout_per_read(Some(patience.silence));
        let resumes = Mutex::new(Instant::now());
        Ok(Self { agent: config.build().into(), backoff: patience.backoff, resumes })
    }

    /// Up to `limit` bytes of a URL's content. `arrived` is told how many there are so far.
    pub fn get(
        &self,
        url: &str,
        limit: u64,
        arrived: &mut dyn FnMut(u64),
    ) -> Result<Vec<u8>, FetchError> {
        let resumes = || self.resumes.lock().unwrap_or_else(PoisonError::into_inner);
        let mut failures = 0;
        loop {
            while let Some(wait) = { *resumes() }.checked_duration_since(Instant::now()) {
                std::thread::sleep(wait);
            }
            let (error, asked) = match self.try_once(url, limit, arrived) {
                Ok(content) => return Ok(content),
                Err(failure) => failure,
            };
            let attempts = match error {
                FetchError::Status { status: 408 | 429 | 500 | 502..=504, .. } => BUSY_ATTEMPTS,
                // GitHub answers some of its limits with 403 and a time to wait.
                FetchError::Status { status: 403, .. } if asked.is_some() => BUSY_ATTEMPTS,
                FetchError::Transfer { .. } => BROKEN_ATTEMPTS,
                _ => 1,
            };
            let wait = asked.unwrap_or_default().max(self.backoff * (1 << failures));
            failures += 1;
            if failures >= attempts {
                return Err(error);
            } else if wait > LONGEST_WAIT {
                return Err(FetchError::RateLimited { url: url.into(), seconds: wait.as_secs() });
            }
            let mut shared = resumes();
            *shared = (Instant::now() + wait).max(*shared);
        }
    }

    /// A failure comes with any wait that the server asks for.
    fn try_once(
        &self,
        url: &str,
        limit: u64,
        arrived: &mut dyn FnMut(u64),
    ) -> Result<Vec<u8>, (FetchError, Option<Duration>)> {
        let broken = |cause| (FetchError::Transfer { url: url.into(), cause }, None);
        let response = self.agent.get(url).call().map_err(|error| broken(error.into_io()))?;
        if !response.status().is_success() {
            let asked = response.headers().get("retry-after").and_then(|it| it.to_str().ok());
            let error = FetchError::Status { url: url.into(), status: response.status().as_u16() };
            return Err((error, asked.and_then(retry_after)));
        }
        let mut body = response.into_body().into_reader().take(limit);
        let mut content = Vec::new();
        while body.by_ref().take(1 << 16).read_to_end(&mut content).map_err(broken)? > 0 {
            arrived(content.len() as u64);
        }
        Ok(content)
    }
}

/// The header holds seconds or a date.
fn retry_after(value: &str) -> Option<Duration> {
    value.parse().map(Duration::from_secs).ok().or_else(|| {
        Some(
            httpdate::parse_http_date(value)
                .ok()?
                .duration_since(SystemTime::now())
                .unwrap_or_default(),
        )
    })
}

/// The proxy of the URL's own scheme comes before `ALL_PROXY`, as in curl. ureq has it the other
/// way round, and connects directly if a variable is malformed.
pub(super) fn proxy(
    url: &str,
    variable: fn(&str) -> Option<String>,
) -> Result<Option<Proxy>, FetchError> {
    let is_exempt = |proxy: Proxy| url.parse().is_ok_and(|uri| proxy.is_no_proxy(&uri));
    let own = if url.starts_with("http://") { "http_proxy" } else { "https_proxy" };
    let mut names = [own, "all_proxy"].into_iter().flat_map(|it| [it.into(), it.to_uppercase()]);
    let given = |name: String| Some((variable(&name).filter(|it| !it.is_empty())?, name));
    match names.find_map(given) {
        Some((value, variable)) if !Proxy::try_from_env().is_some_and(is_exempt) => {
            Proxy::new(&value).map(Some).map_err(|_| FetchError::Proxy { variable })
        }
        _ => Ok(None),
    }
}
