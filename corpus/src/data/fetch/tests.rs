//! Downloads from a server on this machine.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::Mutex;

use super::*;

const GUM: &Dataset = &Dataset::ALL[0];
const CONTENT: &str = "the content of a corpus file";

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
            let _ = stream
                .write_all(if is_second { answer(requests) } else { whole(CONTENT) }.as_bytes());
        }
    });
    let facts = format!("{}\t{:x}", CONTENT.len(), Sha256::digest(CONTENT));
    let manifest = format!("gum/train/a\tdep/a\t{facts}\ngum/dev/b\tdep/b\t{facts}\n");
    let agent = ureq::Agent::config_builder().proxy(None).build().into();
    let fetcher = Fetcher { agent, ..Fetcher::new(folder).mirror(&mirror) };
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
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0, "something was left behind");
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
fn a_failure_names_its_cause_and_leaves_nothing() {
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
