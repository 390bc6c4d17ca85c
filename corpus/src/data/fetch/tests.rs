//! Downloads from a server on this machine.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::Mutex;
use std::time::{Duration, Instant, SystemTime};

use super::*;

const GUM: &Dataset = &Dataset::ALL[0];
const CONTENT: &str = "the content of a corpus file";
const SILENCE: Duration = Duration::from_secs(1);
/// In a reply, this stands for a quarter of that silence.
const PAUSE: &str = "~";

fn reply(status: &str, length: usize, body: &str) -> String {
    format!("HTTP/1.1 {status}\r\nContent-Length: {length}\r\nConnection: close\r\n\r\n{body}")
}

fn whole(body: &str) -> String {
    reply("200 OK", body.len(), body)
}

/// Fetches two files, of which `answer` serves the second, given how often it was asked for.
fn fetch(folder: &Path, answer: fn(usize) -> String) -> (Result<PathBuf, FetchError>, u64) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let mirror = format!("http://{}/", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        let second = format!("GET /{}/{}/dep/b ", GUM.repository, GUM.commit);
        let mut requests = 0;
        for mut stream in listener.incoming().flatten() {
            let lines = BufReader::new(&stream).lines().map_while(Result::ok);
            let head: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
            let is_second = head.first().is_some_and(|line| line.starts_with(&second));
            requests += usize::from(is_second);
            let text = if is_second { answer(requests) } else { whole(CONTENT) };
            for (index, part) in text.split(PAUSE).enumerate() {
                std::thread::sleep(if index > 0 { SILENCE / 4 } else { Duration::ZERO });
                let _ = stream.write_all(part.as_bytes());
            }
        }
    });
    let facts = format!("{}\t{}", CONTENT.len(), checksum(CONTENT.as_bytes()));
    let manifest = format!("gum/train/a\tdep/a\t{facts}\ngum/dev/b\tdep/b\t{facts}\n");
    let patience = Patience { backoff: Duration::from_millis(1), silence: SILENCE };
    let fetcher = Fetcher { patience, variable: |_| None, ..Fetcher::new(folder).mirror(&mirror) };
    let done = Mutex::new(0);
    let outcome = fetcher.fetch_entries(GUM, &entries(&manifest, GUM), &|progress| {
        let mut done = done.lock().unwrap();
        *done = progress.done.max(*done);
    });
    (outcome, done.into_inner().unwrap())
}

fn assert_arrives(answer: fn(usize) -> String) {
    let folder = tempfile::tempdir().unwrap();
    let (outcome, done) = fetch(folder.path(), answer);
    assert_eq!(outcome.unwrap(), folder.path().join("gum"));
    assert_eq!(done, 2 * CONTENT.len() as u64);
    assert_eq!(
        fs::read_to_string(GUM.split("dev", folder.path()).unwrap().join("b")).unwrap(),
        CONTENT
    );
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}

fn failure(answer: fn(usize) -> String) -> FetchError {
    let folder = tempfile::tempdir().unwrap();
    let error = fetch(folder.path(), answer).0.unwrap_err();
    assert!(!folder.path().join("gum").exists());
    error
}

#[test]
fn lays_out_the_splits() {
    assert_arrives(|_| whole(CONTENT));
}

#[test]
fn follows_a_redirect() {
    assert_arrives(|_| reply("302 Found\r\nLocation: /moved", 0, ""));
}

#[test]
fn tries_a_cut_off_transfer_again() {
    assert_arrives(|request| {
        reply("200 OK", CONTENT.len(), if request == 1 { "the" } else { CONTENT })
    });
}

#[test]
fn a_failure_names_its_cause_and_leaves_no_corpus() {
    assert!(matches!(
        failure(|_| reply("200 OK", CONTENT.len(), "the")),
        FetchError::Transfer { .. }
    ));
    assert!(matches!(failure(|_| whole(&CONTENT.to_uppercase())), FetchError::Checksum { .. }));
    assert!(matches!(failure(|_| whole(&CONTENT.repeat(2))), FetchError::Checksum { .. }));
    assert!(matches!(
        failure(|_| reply("404 Not Found", 0, "")),
        FetchError::Status { status: 404, .. }
    ));
}

#[test]
fn a_corpus_that_is_there_is_checked_and_left_alone() {
    let folder = tempfile::tempdir().unwrap();
    let file = fetch(folder.path(), |_| whole(CONTENT)).0.unwrap().join("dev/b");
    assert!(matches!(fetch(folder.path(), |_| whole("")), (Ok(_), 0)));
    fs::write(&file, "edited").unwrap();
    assert!(matches!(fetch(folder.path(), |_| whole(CONTENT)).0, Err(FetchError::Changed { .. })));
    assert_eq!(fs::read_to_string(file).unwrap(), "edited");
}

#[test]
fn the_manifest_covers_every_split() {
    let entries = Dataset::ALL.map(|dataset| entries(MANIFEST, &dataset));
    assert_eq!(entries.each_ref().map(Vec::len), [237, 237, 100, 3, 3]);
    for (dataset, entries) in Dataset::ALL.iter().zip(entries) {
        assert!(
            dataset
                .splits
                .iter()
                .all(|split| entries.iter().any(|it| it.local.starts_with(split.1)))
        );
    }
}

#[test]
fn waits_as_long_as_a_busy_server_asks() {
    assert_arrives(|it| if it < 6 { reply("503 Unavailable", 0, "") } else { whole(CONTENT) });
    let start = Instant::now();
    assert_arrives(|it| {
        if it == 1 { reply("429 Slow\r\nRetry-After: 1", 0, "") } else { whole(CONTENT) }
    });
    assert!(start.elapsed() >= Duration::from_secs(1));
    let tomorrow = |_| {
        let date = httpdate::fmt_http_date(SystemTime::now() + Duration::from_secs(86_400));
        reply(&format!("429 Slow\r\nRetry-After: {date}"), 0, "")
    };
    assert!(matches!(failure(tomorrow), FetchError::RateLimited { seconds: 86_000.., .. }));
    assert!(matches!(
        failure(|_| reply("429 Slow", 0, "")),
        FetchError::Status { status: 429, .. }
    ));
}

#[test]
fn silence_ends_a_transfer_and_slowness_does_not() {
    assert_arrives(|_| reply("200 OK", CONTENT.len(), &CONTENT.replace(' ', "~ ")));
    // The first answer is wrong, and is complete only after a silence.
    assert_arrives(|request| match request {
        1 => reply("200 OK", CONTENT.len(), &format!("~~~~~~{}", CONTENT.to_uppercase())),
        _ => whole(CONTENT),
    });
}

#[test]
fn verified_files_are_kept_for_the_next_run() {
    let folder = tempfile::tempdir().unwrap();
    let missing = |_| format!("~{}", reply("404 Not Found", 0, ""));
    assert!(fetch(folder.path(), missing).0.is_err());
    let staged = folder.path().join(".gum.partial");
    // The file that arrived moves to the place of the one that the server lacks.
    fs::create_dir(staged.join("dev")).unwrap();
    fs::rename(staged.join("train/a"), staged.join("dev/b")).unwrap();
    fs::write(staged.join("train/a"), "cut off").unwrap();
    let corpus = fetch(folder.path(), missing).0.unwrap();
    assert_eq!(fs::read_to_string(corpus.join("train/a")).unwrap(), CONTENT);
}

#[test]
fn the_proxy_of_the_scheme_comes_before_the_general_one() {
    let both = |name: &str| match name {
        "HTTPS_PROXY" => Some("http://127.0.0.1:1".into()),
        "ALL_PROXY" => Some("socks5h://127.0.0.1:2".into()),
        _ => None,
    };
    let port = |url| client::proxy(url, both).unwrap().unwrap().port();
    assert_eq!([port("https://corpus.invalid"), port("http://corpus.invalid")], [1, 2]);
    let malformed = client::proxy("https://corpus.invalid", |_| Some("gopher://a".into()));
    assert!(matches!(malformed, Err(FetchError::Proxy { .. })));
}
