//! Compiles WordNet's nouns and the US Census first names into `assets/lexicon.bin`.
//!
//! `compile_lexicon WORDNET_DIR NAMES_DIR OUTPUT`; see `assets/NOTICE.md` for the sources.

#[path = "../src/lexicon/format.rs"]
mod format;

use std::collections::{BTreeMap, HashMap};
use std::error::Error;
use std::path::{Path, PathBuf};

use format::{CLASS_BITS, COUNT_BITS, FEMALE, MALE, MAX_DEPTH, MAX_LEVEL, MAX_SENSES, Tables};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// WordNet files the top synset of each class under `noun.Tops`; these go back to their classes.
const TOPS: [(&str, u32); 14] = [
    ("act", 4),
    ("animal", 5),
    ("artifact", 6),
    ("event", 11),
    ("food", 13),
    ("group", 14),
    ("location", 15),
    ("object", 17),
    ("person", 18),
    ("plant", 20),
    ("possession", 21),
    ("measure", 23),
    ("substance", 27),
    ("time", 28),
];

/// A name has one gender if it is this many times as frequent in it as in the other.
const GENDER_RATIO: f64 = 5.0;

struct Synset {
    class: u32,
    words: Vec<String>,
    /// The offset of the first hypernym, which makes the hierarchy a tree.
    hypernym: Option<u32>,
}

fn read(path: &Path) -> Result<String> {
    Ok(std::fs::read_to_string(path).map_err(|cause| format!("{}: {cause}", path.display()))?)
}

/// The fields of each line, but for the licence, whose lines are indented.
fn records(text: &str) -> impl Iterator<Item = Vec<&str>> {
    text.lines().filter(|line| !line.starts_with(' ')).map(|line| line.split_whitespace().collect())
}

fn parse_synsets(data: &str) -> Result<BTreeMap<u32, Synset>> {
    let mut synsets = BTreeMap::new();
    for fields in records(data) {
        let [offset, class, "n", count, rest @ ..] = &fields[..] else {
            return Err(format!("data.noun: not a synset: {}", fields.join(" ")).into());
        };
        let count = usize::from_str_radix(count, 16)?;
        let words: Vec<_> = rest.iter().step_by(2).take(count).map(|w| w.to_string()).collect();
        let hypernym = rest.windows(2).find(|pointer| matches!(pointer[0], "@" | "@i"));
        let top = TOPS.iter().find(|(word, _)| *class == "03" && words[0] == *word);
        let class = top.map_or(class.parse(), |&(_, class)| Ok(class))?;
        let hypernym = hypernym.map(|pointer| pointer[1].parse()).transpose()?;
        synsets.insert(offset.parse()?, Synset { class, words, hypernym });
    }
    Ok(synsets)
}

fn breadth_first(synsets: &BTreeMap<u32, Synset>) -> Result<Vec<u32>> {
    let mut hyponyms: HashMap<_, Vec<u32>> = HashMap::new();
    for (&offset, synset) in synsets {
        hyponyms.entry(synset.hypernym).or_default().push(offset);
    }
    let (mut order, mut level) = (Vec::new(), hyponyms.remove(&None).unwrap_or_default());
    for _ in 0..MAX_DEPTH {
        if level.len() > MAX_LEVEL as usize {
            return Err("a level of the hierarchy is too wide".into());
        }
        order.extend(&level);
        level = level.iter().filter_map(|&at| hyponyms.remove(&Some(at))).flatten().collect();
    }
    if order.len() < synsets.len() {
        return Err("the hierarchy is too deep, or has a cycle".into());
    }
    Ok(order)
}

fn first_names(folder: &Path) -> Result<Vec<u8>> {
    let mut shares: BTreeMap<String, [f64; 2]> = BTreeMap::new();
    for (gender, file) in ["dist.male.first", "dist.female.first"].into_iter().enumerate() {
        for fields in records(&read(&folder.join(file))?) {
            let [name, share, ..] = fields[..] else { continue };
            shares.entry(name.to_lowercase()).or_default()[gender] = share.parse()?;
        }
    }
    let genders = shares.into_iter().map(|(name, [male, female])| {
        let unless_rare = |gender, own, other| if own * GENDER_RATIO < other { 0 } else { gender };
        (name, unless_rare(MALE, male, female) | unless_rare(FEMALE, female, male))
    });
    Ok(fst::Map::from_iter(genders)?.into_fst().into_inner())
}

fn main() -> Result<()> {
    let arguments: Vec<PathBuf> = std::env::args_os().skip(1).map(PathBuf::from).collect();
    let [wordnet, census, output] = &arguments[..] else {
        return Err("usage: compile_lexicon WORDNET_DIR NAMES_DIR OUTPUT".into());
    };
    let synsets = parse_synsets(&read(&wordnet.join("data.noun"))?)?;
    let order = breadth_first(&synsets)?;
    let number: HashMap<u32, u32> = order.iter().copied().zip(0..).collect();
    let entries = order.iter().flat_map(|offset| {
        let Synset { class, hypernym, .. } = &synsets[offset];
        (hypernym.map_or(0, |offset| number[&offset]) << CLASS_BITS | class).to_le_bytes()
    });

    let (mut nouns, mut names, mut senses) = (BTreeMap::new(), BTreeMap::new(), Vec::new());
    for fields in records(&read(&wordnet.join("index.noun"))?) {
        let [lemma, "n", count, rest @ ..] = &fields[..] else {
            return Err(format!("index.noun: not an entry: {}", fields.join(" ")).into());
        };
        let offsets = rest[rest.len() - count.parse::<usize>()?..].iter().map(|at| at.parse());
        let offsets: Vec<u32> = offsets.collect::<std::result::Result<_, _>>()?;
        // The index is lower-cased; a synset's own spelling tells `china` from `China`.
        let (mut common, proper): (Vec<u32>, Vec<u32>) =
            offsets.iter().partition(|at| synsets[at].words.iter().any(|word| word == lemma));
        if lemma.contains('_') {
            common.clear();
        }
        for (map, offsets) in [(&mut nouns, common), (&mut names, proper)] {
            let kept = &offsets[..offsets.len().min(MAX_SENSES)];
            if !kept.is_empty() {
                let entry = senses.len() << COUNT_BITS | kept.len();
                map.insert(lemma.replace('_', " "), entry as u64);
                senses.extend(kept.iter().map(|offset| number[offset].to_le_bytes()));
            }
        }
    }

    let bytes = postcard::to_vec(&Tables {
        version: format::VERSION,
        nouns: fst::Map::from_iter(nouns)?.as_fst().as_bytes(),
        names: fst::Map::from_iter(names)?.as_fst().as_bytes(),
        first_names: &first_names(census)?,
        senses: senses.as_flattened(),
        synsets: &entries.collect::<Vec<u8>>(),
    })?;
    Ok(std::fs::write(output, bytes)?)
}
