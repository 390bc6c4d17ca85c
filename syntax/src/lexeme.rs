//! What a word's spelling says about it.

use unicode_normalization::UnicodeNormalization;

use crate::atom::{Atom, flag};
use crate::clusters;

/// The attributes of one word that need no model.
#[derive(Clone, Copy, Debug)]
pub struct Lexeme {
    /// As written.
    pub form: Atom,
    /// α: in lowercase, with plain quotes, and 0 for any digit.
    pub word: Atom,
    /// Runs of capitals, small letters and digits, as in `Xx-d`.
    pub shape: Atom,
    /// The first 1 to 3 characters; the last is ω.
    pub prefixes: [Atom; 3],
    /// The last 1 to 5 characters.
    pub suffixes: [Atom; 5],
    /// β: the Brown cluster.
    pub cluster: Atom,
    /// The first 4, 6 and 10 bits of the cluster's path.
    pub branches: [Atom; 3],
    /// The clusters of the word in lowercase and capitalised, which tell names from other words.
    pub recased: [Atom; 2],
    pub capitalised: bool,
    pub punctuation: bool,
}

impl Lexeme {
    pub const NULL: Self = Self {
        form: Atom::NULL,
        word: Atom::NULL,
        shape: Atom::NULL,
        prefixes: [Atom::NULL; 3],
        suffixes: [Atom::NULL; 5],
        cluster: Atom::NULL,
        branches: [Atom::NULL; 3],
        recased: [Atom::NULL; 2],
        capitalised: false,
        punctuation: false,
    };

    /// Describes running words. Straight double quotes are taken to open and close in turn, and
    /// the Penn Treebank's escapes are undone. Accents count the same composed or not.
    pub fn all<'a>(forms: impl IntoIterator<Item = &'a str>) -> Vec<Self> {
        let (mut buffer, mut quoted) = (String::new(), false);
        let describe = |form| {
            quoted ^= form == "\"";
            let usual = match form {
                "\"" if quoted => "“",
                "``" => "“",
                "\"" | "''" => "”",
                "-LRB-" | "-LSB-" | "-LCB-" => "(",
                "-RRB-" | "-RSB-" | "-RCB-" => ")",
                _ => form,
            };
            if usual.is_ascii() {
                Self::new(usual, &mut buffer)
            } else {
                Self::new(&String::from_iter(usual.nfc()), &mut buffer)
            }
        };
        forms.into_iter().map(describe).collect()
    }

    pub fn ends_in_stop(&self) -> bool {
        self.suffixes[0] == Atom::NULL & Atom::number('.' as usize)
    }

    fn new(form: &str, buffer: &mut String) -> Self {
        let mut lexeme = Self { form: Atom::of(form), shape: shape(form), ..Self::NULL };
        lexeme.capitalised = form.starts_with(char::is_uppercase);
        lexeme.punctuation = !form.contains(char::is_alphanumeric);

        buffer.clear();
        buffer.extend(form.chars().map(fold));
        let lowercase = clusters::exact(Atom::of(buffer));
        if let Some(initial) = buffer.get_mut(..1) {
            initial.make_ascii_uppercase();
        }
        let capitalised = clusters::exact(Atom::of(buffer));
        let path = clusters::exact(lexeme.form).or(lowercase).or(capitalised);
        let bits =
            |path: Option<u32>, mask| Atom::number(path.map_or(0, |p| p & mask | 1 << 20) as _);
        lexeme.cluster = bits(path, !0);
        lexeme.branches = [0xF, 0x3F, 0x3FF].map(|mask| bits(path, mask));
        lexeme.recased = [lowercase, capitalised].map(|path| bits(path, !0));

        buffer.clear();
        buffer.extend(form.chars().map(|c| if c.is_ascii_digit() { '0' } else { fold(c) }));
        lexeme.word = Atom::of(buffer);
        lexeme.prefixes = affixes(buffer.chars());
        lexeme.suffixes = affixes(buffer.chars().rev());
        lexeme
    }
}

/// The word `offset` places from `at`, or the null word.
pub fn neighbour(words: &[Lexeme], at: usize, offset: isize) -> &Lexeme {
    words.get(at.wrapping_add_signed(offset)).unwrap_or(&Lexeme::NULL)
}

/// A character in lowercase, and a typographic quote as a plain one.
pub fn fold(c: char) -> char {
    match c {
        _ if c.is_ascii() => c.to_ascii_lowercase(),
        '’' | '‘' => '\'',
        '“' | '”' => '"',
        _ => c.to_lowercase().next().unwrap_or(c),
    }
}

fn affixes<const N: usize>(mut chars: impl Iterator<Item = char>) -> [Atom; N] {
    let mut affix = Atom::NULL;
    std::array::from_fn(|_| {
        affix = affix & Atom::number(chars.next().map_or(0, |c| c as usize));
        affix
    })
}

fn shape(form: &str) -> Atom {
    let class = |c: char| match c {
        _ if c.is_lowercase() => 'x',
        _ if c.is_uppercase() => 'X',
        _ if c.is_numeric() => 'd',
        _ if c.is_alphabetic() => 'o',
        _ => c,
    };
    let (mut shape, mut previous, mut runs) = (flag(form.chars().nth(1).is_some()), ' ', 0);
    for class in form.chars().map(class) {
        if class != previous && runs < 6 {
            (shape, previous, runs) = (shape & Atom::number(class as usize), class, runs + 1);
        }
    }
    shape
}
