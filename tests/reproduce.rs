//! The paper's experiments, on the bundled sample.
#![cfg(feature = "reproduce")]

use corefgym::reproduce::{Error, Study, check_folder};
use corefgym::sample;

#[test]
fn the_report_links_every_file_and_each_table_has_every_run() {
    let (train, held_out) = (sample::train(), sample::held_out());
    let study = Study { train: &train[..2], dev: &held_out[..1], test: &held_out, seeds: 2 };
    let mut files = study.run(|_| ()).unwrap();
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|it| std::fs::write(folder.path().join(&it.name), &it.text).unwrap());
    let paths = check_folder(folder.path()).unwrap();
    for file in &files {
        let path = folder.path().join(&file.name);
        std::fs::write(&path, "Mine.").unwrap();
        let refused = check_folder(folder.path());
        assert!(paths.contains(&path));
        assert!(matches!(refused, Err(Error::ForeignFile { path: named }) if named == path));
        std::fs::remove_file(path).unwrap();
    }
    let report = files.pop().unwrap();
    assert_eq!(report.name, "README.md");
    for file in &files {
        assert!(report.text.contains(&format!("]({})", file.name)), "{}", file.name);
    }
    // Six rewards, literal and stable, over two seeds.
    assert_eq!((files[0].name.as_str(), files[0].text.lines().count()), ("table-1.csv", 1 + 24));
    assert_eq!(files.iter().filter(|file| file.text.starts_with("<svg")).count(), 7);

    let empty = Study { dev: &[], ..study }.run(|_| ());
    assert!(matches!(empty, Err(Error::NoDocuments { split: "dev" })));
}
