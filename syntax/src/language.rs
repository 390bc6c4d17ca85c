//! Telling when a text is clearly not English.

use whatlang::{Detector, Lang};

/// Frequent English words that are rare in other languages.
const ENGLISH: [&str; 30] = [
    "the", "and", "that", "with", "it", "you", "this", "she", "they", "have", "not", "his", "him",
    "from", "but", "what", "are", "were", "would", "their", "which", "there", "been", "said",
    "its", "them", "your", "who", "about", "when",
];
/// A text is English if one word in this many is among those.
const ENGLISH_WITHIN: usize = 16;
/// Fewer letters than this say too little.
const FEWEST_LETTERS: usize = 20;
/// The detector reads this many words, from all over the text.
const SAMPLE: usize = 400;

/// The English name of a text's language, if that is clearly not English.
///
/// ```
/// use corefgym_syntax::other_language;
///
/// assert_eq!(other_language("Yo he leído el libro y he hablado con ella."), Some("Spanish"));
/// assert_eq!(other_language("María García Márquez met José de la Cruz."), None);
/// ```
pub fn other_language(text: &str) -> Option<&'static str> {
    let words = || {
        let chunks = text.split_whitespace().filter(|it| !it.contains(['/', '@', '_', '=']));
        chunks.flat_map(|it| {
            it.split(|c: char| c.is_ascii() && !c.is_alphabetic() || "‘’“”—–…".contains(c))
        })
    };
    let words = || words().filter(|word| word.contains(char::is_alphabetic));
    let is_english = |word: &&str| ENGLISH.iter().any(|it| it.eq_ignore_ascii_case(word));
    if words().filter(is_english).count() * ENGLISH_WITHIN >= words().count() {
        return None;
    }
    // Names are often foreign in an English text, so capitalised words are no evidence.
    let is_name =
        |word: &str| word.starts_with(char::is_uppercase) && word.contains(char::is_lowercase);
    let common = || words().filter(|word| !is_name(word));
    let sample = Vec::from_iter(common().step_by(common().count() / SAMPLE + 1));
    // Letters alone mislead in a short text, so there must be words that English lacks too.
    let unknown = Vec::from_iter(sample.iter().filter(|word| crate::word_cluster(word).is_none()));
    let is_varied = unknown.iter().any(|word| *word != unknown[0] || !word.is_ascii());
    let mut sample_text = sample.join(" ");
    sample_text.truncate(sample_text.floor_char_boundary(SAMPLE * 20));
    if sample_text.len() < FEWEST_LETTERS || !is_varied || unknown.len() * 6 < sample.len() {
        return None;
    }
    let language = whatlang::detect_lang(&sample_text).filter(|&it| it != Lang::Eng)?;
    // Related languages are hard to tell apart, and only the contrast with English matters.
    let contrast = Detector::with_allowlist(vec![Lang::Eng, language]).detect(&sample_text)?;
    (contrast.lang() == language && contrast.is_reliable()).then(|| language.eng_name())
}
