//! Which of a JSON document's keys holds the clusters that are meant.
//!
//! Systems write their answers beside the gold `clusters`, so a wrong guess here would score the
//! gold as an answer. Where the keys leave a doubt, reading stops.

use compact_str::CompactString;
use serde_json::value::RawValue;

use crate::{Document, Error, Problem};

pub(super) type Spans = Vec<Vec<[u32; 2]>>;

pub(super) const PLAIN: &str = "clusters";
pub(super) const PREDICTED: [&str; 2] = ["predicted_clusters", "span_clusters"];
/// wl-coref's clusters of single words, which only repeat its other keys.
const OF_WORDS: [&str; 2] = ["head_clusters", "word_clusters"];
/// A key with one of these in its name may be an answer, even if it is empty or null.
const HINTS: [&str; 9] =
    ["cluster", "predict", "pred_", "preds", "coref", "chain", "response", "output", "system"];

/// Which clusters to read, where a JSON document has several sets.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Clusters {
    /// The only set. Several are an error.
    #[default]
    Only,
    /// The right answers: `clusters`, unless another key is named as the gold.
    Gold,
    /// A system's answers: `predicted_clusters` or `span_clusters`, which every document must then
    /// have, or else the only set.
    Predicted,
    /// Those under this key, which every document must have.
    Key(String),
}

/// A key's value.
pub(super) enum Value<'a> {
    /// That of a usual key for clusters, which may be null.
    Read(Option<Spans>),
    /// That of any other key.
    Unread(&'a RawValue),
}

impl Value<'_> {
    fn may_be_clusters(&self, key: &str) -> bool {
        match self {
            Self::Read(spans) => spans.is_some() || key != PLAIN,
            Self::Unread(_) if OF_WORDS.contains(&key) => false,
            Self::Unread(raw) => {
                let name = key.to_lowercase();
                let is_hinted = name == "pred" || HINTS.iter().any(|hint| name.contains(hint));
                let has_spans = |spans: Spans| spans.iter().any(|cluster| !cluster.is_empty());
                is_hinted && raw.get().starts_with(['[', '{', 'n'])
                    || serde_json::from_str(raw.get()).is_ok_and(has_spans)
            }
        }
    }
}

/// The clusters that are meant.
pub(super) struct Choice {
    pub key: CompactString,
    pub spans: Spans,
    /// Whether the document has others too.
    pub has_others: bool,
}

impl Clusters {
    /// Takes the clusters that are meant from a document's `values`, unless it has none at all.
    pub(super) fn take(
        &self,
        values: &mut Vec<(CompactString, Value<'_>)>,
    ) -> Result<Option<Choice>, Problem> {
        let sets = values.iter().filter(|(key, value)| value.may_be_clusters(key));
        let keys: Vec<String> = sets.map(|(key, _)| key.to_string()).collect();
        let Some(wanted) = self.choose(&keys)? else { return Ok(None) };
        let at = values.iter().position(|(key, _)| key == wanted);
        let spans = match at.map(|at| values.remove(at).1) {
            Some(Value::Read(spans)) => spans,
            Some(Value::Unread(raw)) => serde_json::from_str(raw.get()).map_err(|_| {
                Problem::Json(format!("{wanted:?} is not a list of lists of [start, end] offsets"))
            })?,
            None => None,
        };
        let has_others = keys.iter().any(|key| key != wanted);
        match spans {
            Some(spans) => Ok(Some(Choice { key: wanted.into(), spans, has_others })),
            // A system may leave nothing but a null, and nothing could be mistaken for its answer.
            None if !has_others && !matches!(self, Self::Key(_)) => Ok(None),
            None => {
                let found = keys.iter().filter(|key| *key != wanted).cloned().collect();
                Err(Problem::MissingClusters { wanted: wanted.into(), found })
            }
        }
    }

    fn choose<'a>(&'a self, keys: &'a [String]) -> Result<Option<&'a str>, Problem> {
        let names = || keys.iter().map(String::as_str);
        let predicted: Vec<_> = names().filter(|key| PREDICTED.contains(key)).collect();
        let has_plain = names().any(|key| key == PLAIN);
        let names_gold = names().any(|key| key.to_lowercase().contains("gold"));
        match (self, keys, predicted.as_slice()) {
            (Self::Key(key), ..) => Ok(Some(key)),
            (_, [], _) => Ok(None),
            (_, [only], _) if has_plain || !predicted.is_empty() => Ok(Some(only)),
            (Self::Gold, ..) if has_plain && !names_gold => Ok(Some(PLAIN)),
            (Self::Predicted, _, &[key]) => Ok(Some(key)),
            _ => Err(Problem::AmbiguousClusters(keys.to_vec())),
        }
    }
}

/// Fails if some documents were read from `clusters` and others from their predictions, which
/// would mix gold and answers. A [`Reader`](crate::Reader) checks all that it reads in one call.
pub fn check_one_key(documents: &[Document], clusters: &Clusters) -> Result<(), Error> {
    let origins = documents.iter().filter_map(|document| document.origin.as_ref());
    let mut keyed = origins.filter_map(|origin| Some((origin, origin.clusters_key.as_deref()?)));
    let (Some(plain), Some(other)) =
        (keyed.clone().find(|it| it.1 == PLAIN), keyed.find(|it| it.1 != PLAIN))
    else {
        return Ok(());
    };
    let ((origin, found), (_, wanted)) =
        if *clusters == Clusters::Gold { (other, plain) } else { (plain, other) };
    Err(Error::Malformed {
        path: origin.path.to_path_buf(),
        line: origin.line,
        problem: Problem::MissingClusters { wanted: wanted.into(), found: vec![found.into()] },
    })
}
