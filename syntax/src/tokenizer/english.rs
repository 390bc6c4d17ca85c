//! What the tokenizer knows of English spelling. The lists are in lowercase.

use crate::lexeme::fold;

/// Abbreviations that keep their stop however they are capitalised.
const ABBREVIATIONS: &str = "al approx apr assn aug ave blvd bros capt cf cmdr co col corp dec \
    dept dr eds esp esq etc feb fig figs ft gen gov hon ibid inc incl jan jr jul jun lt ltd messrs \
    mlle mme mr mrs ms mt nov oct ph.d pp pres prof rd rep rev sen sep sept sgt sr st ste thurs \
    tues univ v viz vol vols vs";
/// Abbreviations that are also words, and keep their stop only before a number.
const BEFORE_NUMBERS: &str = "art b c ca ch d ext mar no nos p para sec tel";
/// Abbreviations that always have more after them.
const LEADING: &str =
    "capt cf dr e.g gen gov i.e lt messrs mlle mme mr mrs ms mt prof rev sen sgt v viz vs";
/// Prefixes that keep their hyphen.
const PREFIXES: &str = "anti arch bi co counter cross de e eco ex extra hyper inter intra macro \
    mega micro mid mini mis multi neo non over pan post pre pro proto pseudo psycho quasi re semi \
    socio sub super tri ultra un uni vice";
/// Units that come off the number before them.
const UNITS: &str =
    "am b bn cm ft g gb hr hrs k kg km lb lbs m mb mg min mins ml mm mph oz pm yr yrs";
const CLITICS: [&str; 7] = ["n't", "'s", "'m", "'d", "'re", "'ve", "'ll"];
pub const EMOTICONS: [&str; 16] = [
    ":-)", ":-(", ";-)", ":-D", ":-P", ":-/", "^_^", ":)", ":(", ";)", ":D", ":P", "=)", "(:",
    ":/", "<3",
];

fn listed(list: &str, word: &str) -> bool {
    word.len() <= 8 && list.split(' ').any(|entry| entry.eq_ignore_ascii_case(word))
}

/// Whether a stop after `word` belongs to it, given the text that follows the stop.
pub fn is_abbreviation(word: &str, following: &str) -> bool {
    let letter = |part: &str| part.len() == 1 && part.as_bytes()[0].is_ascii_alphabetic();
    let initial = letter(word) && word != "I" && word.starts_with(char::is_uppercase);
    let dotted = word.contains('.') && word.split('.').all(letter);
    let numbered = following.trim_start().starts_with(|c: char| c.is_ascii_digit());
    initial || dotted || listed(ABBREVIATIONS, word) || numbered && listed(BEFORE_NUMBERS, word)
}

/// Whether `word` is an abbreviation that cannot end a sentence before `next`.
pub fn continues(word: &str, next: &str) -> bool {
    let Some(stem) = word.strip_suffix('.') else { return false };
    let minor = next.starts_with(|c: char| c.is_lowercase() || c.is_numeric());
    listed(LEADING, stem) || minor && is_abbreviation(stem, next)
}

pub fn is_prefix(word: &str) -> bool {
    listed(PREFIXES, word)
}

/// Where the unit starts in a measure such as "10km".
pub fn unit_start(word: &str) -> Option<usize> {
    let start = word.find(|c: char| !c.is_ascii_digit() && !".,:".contains(c))?;
    (start > 0 && listed(UNITS, &word[start..])).then_some(start)
}

/// Where the last word starts in a contraction such as "didn't" or "gonna".
pub fn contraction_start(word: &str) -> Option<usize> {
    let mut lowercase = [0; 8];
    if let Some(short) = lowercase.get_mut(..word.len()) {
        short.copy_from_slice(word.as_bytes());
        short.make_ascii_lowercase();
        match &*short {
            b"cannot" | b"gonna" | b"wanna" | b"gotta" | b"outta" | b"lemme" | b"gimme" => {
                return Some(3);
            }
            b"dont" | b"cant" | b"wont" | b"aint" | b"isnt" | b"didnt" | b"doesnt" | b"wasnt"
            | b"arent" | b"havent" | b"couldnt" | b"wouldnt" => return Some(word.len() - 2),
            b"thats" | b"whats" | b"theres" => return Some(word.len() - 1),
            b"im" | b"ive" if word != "IM" => return Some(1),
            _ => {}
        }
    }
    if word.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
        return None;
    }
    CLITICS.iter().find_map(|clitic| {
        let (start, _) = word.char_indices().nth_back(clitic.len() - 1)?;
        let spelled = word[start..].chars().map(|c| if is_apostrophe(c) { '\'' } else { fold(c) });
        let decade = word[..start].ends_with('0');
        (start > 0 && !decade && spelled.eq(clitic.chars())).then_some(start)
    })
}

/// Whether `word`, after an apostrophe, is a clitic or a shortened word: 's, 'em, '90s.
pub fn is_elided(word: &str) -> bool {
    let year = word.strip_suffix('s').unwrap_or(word);
    listed("s m d re ve ll em til cause", word) || year.len() == 2 && year.parse::<u8>().is_ok()
}

pub fn is_apostrophe(c: char) -> bool {
    matches!(c, '\'' | '’' | '`' | '´' | 'ʼ')
}
