//! Input past a limit is refused at its line, and input at the limit is read.

use corefgym_corpus::{Error, Limit, Problem, Reader, read};

fn assert_refused(text: &str, limit: Limit, at: usize) {
    match Reader::default().parse(text, "file").err() {
        Some(Error::Malformed { line, problem, .. }) => {
            assert_eq!((line, problem), (at, Problem::Limit(limit)));
        }
        other => panic!("{limit}: {other:?}"),
    }
}

/// `make` gives a file of any size, which one past the limit fails at line `at`.
fn assert_edge(limit: Limit, at: usize, make: impl Fn(usize) -> String) {
    Reader::default().parse(make(limit.most()), "file").unwrap();
    assert_refused(&make(limit.most() + 1), limit, at);
}

fn row(id: impl std::fmt::Display, misc: &str) -> String {
    format!("{id}\ta\t_\t_\t_\t_\t_\t_\t_\t{misc}\n")
}

fn conll(rows: &str) -> String {
    format!("#begin document (a)\n{rows}#end document\n")
}

fn muc(body: &str) -> String {
    format!("<DOC><TXT>\n{body}</TXT></DOC>")
}

#[test]
fn mentions_nest_to_a_limit_in_every_format() {
    assert_edge(Limit::Depth, 1, |depth| row(1, &format!("Entity={}", "(e1)".repeat(depth))));
    assert_edge(Limit::Depth, 1002, |depth| {
        conll(&("0 a (1\n".repeat(depth) + &"0 a 1)\n".repeat(depth)))
    });
    assert_edge(Limit::Depth, 1002, |depth| {
        muc(&("<COREF>a\n".repeat(depth) + &"</COREF>".repeat(depth)))
    });
    assert_edge(Limit::Depth, 1, |depth| {
        format!(r#"{{"sentences": [["a"]], "clusters": [{:?}]}}"#, vec![[0, 0]; depth])
    });
}

#[test]
fn mentions_side_by_side_do_not_nest() {
    let corpus = Reader::default().parse(conll(&"0 a (1)\n".repeat(5_000)), "file").unwrap();
    assert_eq!(corpus.documents[0].mentions.len(), 5_000);
}

#[test]
fn pieces_empty_nodes_and_names_have_limits() {
    assert_edge(Limit::Pieces, 1, |count| {
        (1..=count).map(|at| row(at, &format!("Entity=(e1[{at}/{count}])"))).collect()
    });
    assert_edge(Limit::EmptyNodes, 1002, |count| {
        let nodes: String = (1..=count).map(|at| row(format!("1.{at}"), "_")).collect();
        (row(1, "_") + &nodes + "\n").repeat(2)
    });
    for key in ["newdoc id", "speaker"] {
        assert_edge(Limit::NameBytes, 1, |bytes| {
            format!("# {key} = {}\n{}", "a".repeat(bytes), row(1, "_"))
        });
    }
}

#[test]
fn a_file_has_a_limit_on_what_it_holds() {
    let words = Limit::DocumentWords.most() + 1;
    assert_refused(&muc(&"a ".repeat(words)), Limit::DocumentWords, 1);
    let line = format!(r#"{{"cased_words": [{}"a"]}}"#, r#""a","#.repeat(words - 1));
    assert_refused(&line, Limit::DocumentWords, 1);
    let documents = muc(&"a ".repeat(100_000)).repeat(31);
    assert_refused(&documents, Limit::FileWords, 31);
    let crowded = format!("0 a {}\n", "(1)".repeat(1_000));
    assert_refused(&conll(&crowded.repeat(1_001)), Limit::Mentions, 1002);
    assert_refused(&conll("").repeat(500_001), Limit::Documents, 1_000_001);
    assert_refused(&conll(&"a".repeat(Limit::LineBytes.most())), Limit::LineBytes, 2);
}

#[test]
fn a_huge_file_is_refused_unread() {
    let file = tempfile::NamedTempFile::new().unwrap();
    file.as_file().set_len(Limit::FileBytes.most() as u64 + 1).unwrap();
    assert!(matches!(read(file.path()), Err(Error::TooLarge { limit: Limit::FileBytes, .. })));
}
