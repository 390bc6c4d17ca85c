//! `corefgym licenses`.

use anyhow::Result;

use super::output;

pub fn run() -> Result<()> {
    let code = [
        ("LICENSE-MIT", include_str!("../../LICENSE-MIT")),
        ("LICENSE-APACHE", include_str!("../../LICENSE-APACHE")),
    ];
    let parts: [(&str, &[(&str, &str)]); 6] = [
        ("The code, under either licence", &code),
        ("The lexicon", &[("NOTICE.md", crate::features::lexicon::NOTICE)]),
        ("The parser model", corefgym_model_english::NOTICES),
        ("The gum model", corefgym_model_gum::NOTICES),
        ("The ontonotes model", corefgym_model_ontonotes::NOTICES),
        ("The accurate models", corefgym_model_accurate::NOTICES),
    ];
    output::write_to(None, |out| {
        for (part, files) in parts {
            for (name, text) in files {
                writeln!(out, "==> {part}: {name} <==\n\n{}\n", text.trim_end())?;
            }
        }
        Ok(())
    })
}
