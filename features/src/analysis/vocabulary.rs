//! Closed lists of English words, all in lower case, that WordNet does not provide.

use super::{Gender, SemanticType};

/// Defines a test for membership in a list of words.
macro_rules! word_list {
    ($(#[$doc:meta])* $name:ident: $($word:literal)+) => {
        $(#[$doc])*
        pub fn $name(word: &str) -> bool {
            matches!(word, $($word)|+)
        }
    };
}

word_list! { is_demonstrative: "this" "that" "these" "those" }
word_list! { is_company_suffix:
    "inc" "inc." "corp" "corp." "corporation" "co" "co." "ltd" "ltd." "llc" "plc" "gmbh"
}
word_list! { joins_name: "of" "for" "and" "the" "&" "-" "de" "da" "von" "van" "al" "bin" }
word_list! { is_currency: "$" "£" "€" "¥" "dollar" "euro" "pound" "cent" "yen" "rupee" "buck" }
word_list! { is_percent: "%" "percent" }
word_list! { is_hedge: "not" "never" "no" "neither" "may" "might" "could" }
word_list! { is_sum:
    "sum" "total" "amount" "loss" "gain" "profit" "cost" "price" "fee" "fine" "budget" "income"
    "salary" "revenue" "debt" "value" "rate" "average" "maximum" "minimum" "increase" "decrease"
    "rise" "drop" "margin" "population" "estimate" "age" "score" "grant" "payment" "prize" "share"
    "height" "length" "depth" "distance" "area" "weight" "speed" "temperature" "capacity" "mean"
    "period" "duration" "elevation" "dividend" "tax" "threshold" "factor" "stipend" "loan" "wage"
}
word_list! {
    /// Whether a lower-cased lemma is a common verb of speech.
    is_speech_verb:
    "say" "tell" "ask" "reply" "answer" "add" "explain" "write" "state" "shout" "whisper" "cry"
    "think" "note" "claim" "declare" "announce" "remark" "continue" "insist" "comment" "exclaim"
    "mutter" "murmur" "recall" "argue" "admit" "warn" "respond" "yell" "call" "repeat" "demand"
}
word_list! { is_linking_verb: "be" "become" "remain" "seem" "stay" }
word_list! { is_naming_verb:
    "call" "name" "rename" "dub" "term" "title" "consider" "elect" "appoint" "declare" "make"
}
word_list! { takes_as: "know" "serve" "work" "describe" "regard" "define" "refer" "identify" }
word_list! { is_human_noun:
    "people" "folk" "someone" "somebody" "anyone" "anybody" "everyone" "everybody" "nobody" "who"
    "human" "student" "user" "player" "reader" "viewer" "client" "customer" "fan" "founder"
    "agent" "candidate"
}
word_list! { is_masculine:
    "man" "boy" "guy" "gentleman" "male" "father" "dad" "daddy" "papa" "son" "brother" "husband"
    "uncle" "nephew" "grandfather" "grandpa" "grandson" "boyfriend" "king" "prince" "emperor"
    "duke" "lord" "sir" "mr" "mr." "mister" "monk" "pope" "priest" "widower" "groom" "lad" "dude"
    "chairman" "spokesman" "businessman" "policeman" "fisherman" "congressman" "waiter" "baron"
}
word_list! { is_feminine:
    "woman" "girl" "lady" "female" "mother" "mom" "mum" "mommy" "mama" "daughter" "sister" "wife"
    "aunt" "niece" "grandmother" "grandma" "granddaughter" "girlfriend" "queen" "princess"
    "empress" "duchess" "dame" "madam" "madame" "mrs" "mrs." "ms" "ms." "miss" "nun" "widow"
    "bride" "actress" "waitress" "goddess" "chairwoman" "spokeswoman" "businesswoman" "maid"
}
word_list! {
    /// Whether a lower-cased word is a common title, such as `mrs` or `senator`.
    is_title:
    "mr" "mr." "mrs" "mrs." "ms" "ms." "miss" "dr" "dr." "doctor" "prof." "professor" "sir" "dame"
    "lord" "lady" "king" "queen" "prince" "princess" "emperor" "president" "senator" "governor"
    "mayor" "judge" "justice" "captain" "general" "minister" "secretary" "pope" "uncle" "aunt"
}

/// The gender of a lower-cased noun or title that states one, such as `aunt` or `mr`.
pub fn noun_gender(word: &str) -> Option<Gender> {
    let masculine = is_masculine(word).then_some(Gender::Masculine);
    masculine.or(is_feminine(word).then_some(Gender::Feminine))
}

/// The type of the nouns whose first WordNet sense misleads.
pub fn noun_type(lemma: &str) -> Option<SemanticType> {
    match lemma {
        "nation" | "city" | "town" | "country" | "state" | "village" | "world" | "island"
        | "river" | "lake" | "mountain" | "street" | "park" => Some(SemanticType::Location),
        "something" | "anything" | "everything" | "nothing" | "thing" | "data" | "datum"
        | "system" | "mutation" | "series" | "set" => Some(SemanticType::Abstract),
        _ if is_human_noun(lemma) || noun_gender(lemma).is_some() => Some(SemanticType::Person),
        _ => None,
    }
}

/// The month, from 1, of a name or its abbreviation.
pub fn month(word: &str) -> Option<usize> {
    #[rustfmt::skip]
    const MONTHS: [&str; 12] = [
        "january", "february", "march", "april", "may", "june", "july", "august", "september",
        "october", "november", "december",
    ];
    let word = word.trim_end_matches('.');
    let abbreviated = word.len() == 3 || word == "sept";
    let names = |month: &&str| *month == word || abbreviated && month.starts_with(word);
    MONTHS.iter().position(names).map(|index| index + 1)
}

/// The value of a numeral or of a word for a number.
pub fn number(word: &str) -> Option<f64> {
    #[rustfmt::skip]
    const UNITS: [&str; 20] = [
        "zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten",
        "eleven", "twelve", "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen",
        "nineteen",
    ];
    const TENS: [&str; 8] =
        ["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"];
    if word.starts_with(|first: char| first.is_ascii_digit()) {
        return word.trim_end_matches(['s', 't', 'n', 'd', 'r', 'h']).replace(',', "").parse().ok();
    }
    let place = |words: &[&str]| words.iter().position(|&known| known == word).map(|at| at as f64);
    place(&UNITS).or(place(&TENS).map(|at| 20.0 + 10.0 * at))
}

/// The factor of a word such as *million*.
pub fn scale(word: &str) -> Option<f64> {
    match word {
        "hundred" => Some(1e2),
        "thousand" => Some(1e3),
        "million" => Some(1e6),
        "billion" => Some(1e9),
        "trillion" => Some(1e12),
        _ => None,
    }
}
