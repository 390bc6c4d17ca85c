//! The paper's claims, each judged from the results by a stated rule.

use std::cmp::Ordering;

use corefgym_agents::Interval;

use super::experiments::{BASELINE, LITERAL, STABLE};
use super::table::{CONLL, Figure, PRECISION, RECALL, Row, Table};

/// Settings whose mean test CoNLL F1 are this close count as giving the same result.
pub const SAME: f64 = 0.02;

pub struct Claim {
    pub claim: String,
    /// `None` if the runs cannot tell.
    pub holds: Option<bool>,
    pub evidence: String,
}

fn mean(row: &Row, figure: Figure) -> Option<f64> {
    row.test(figure).map(|interval| interval.mean)
}

/// The test CoNLL F1 of the worst and of the best row.
fn range<'a>(rows: impl Iterator<Item = &'a Row>) -> Option<[Interval; 2]> {
    let mut intervals = Vec::from_iter(rows.filter_map(|row| row.test(CONLL)));
    intervals.sort_by(|a, b| a.mean.total_cmp(&b.mean));
    Some([*intervals.first()?, *intervals.last()?])
}

/// `None` if the intervals overlap while the means are far apart.
fn compare(a: Interval, b: Interval) -> Option<Ordering> {
    let (gap, noise) = ((a.mean - b.mean).abs(), a.margin.unwrap_or(0.0) + b.margin.unwrap_or(0.0));
    if gap <= SAME {
        Some(Ordering::Equal)
    } else {
        (gap > noise).then(|| a.mean.total_cmp(&b.mean))
    }
}

fn judge(claim: impl Into<String>, finding: Option<(impl Into<Option<bool>>, String)>) -> Claim {
    let (holds, evidence) = finding.unzip();
    let evidence = evidence.unwrap_or("The runs diverged".into());
    Claim { claim: claim.into(), holds: holds.and_then(Into::into), evidence }
}

/// Whether the rows agree, or whether they differ if `agree` is false.
fn spread<'a>(rows: impl Iterator<Item = &'a Row>, agree: bool) -> Option<(Option<bool>, String)> {
    let [low, high] = range(rows)?;
    Some((compare(low, high).map(|order| order.is_eq() == agree), format!("{low} to {high}")))
}

/// Whether the best of some rows is below the best of the others.
fn worse<'a>(
    rows: impl Iterator<Item = &'a Row>,
    others: impl Iterator<Item = &'a Row>,
) -> Option<(Option<bool>, String)> {
    let ([_, own], [_, other]) = (range(rows)?, range(others)?);
    Some((compare(own, other).map(Ordering::is_lt), format!("At best {own}, against {other}")))
}

pub fn all(tables: &[Table]) -> Vec<Claim> {
    let rows = |name: &'static str, series: &'static str| {
        let named = tables.iter().filter(move |table| table.experiment.name == name);
        named.flat_map(move |table| table.series(series))
    };
    let only = |name, series, setting: &'static str| {
        rows(name, series).filter(move |row| row.setting == setting)
    };
    let divergence = |method, expected: bool| {
        let count = |series| only("q-learning", series, method).map(Row::diverged).sum::<usize>();
        let (literal, stable) = (count(LITERAL), count(STABLE));
        let evidence = format!("Seeds that diverge: {literal} literal, {stable} stable");
        Some(((literal > 0) == expected, evidence))
    };
    let curve = || rows("figure-1", STABLE);
    let ahead = |figures: &[Figure]| {
        let baseline = rows("figure-1", BASELINE).next()?;
        let leads = |row: &&Row| figures.iter().all(|&it| mean(row, it) > mean(baseline, it));
        let (count, total) = (curve().filter(leads).count(), curve().count());
        Some((count, total, format!("Ahead of `pairwise` at {count} of {total} fractions")))
    };
    let trade = || {
        let ends = |figure| Some((mean(curve().next()?, figure)?, mean(curve().last()?, figure)?));
        let (precision, recall) = (ends(PRECISION)?, ends(RECALL)?);
        let [a, b, c, d] = [precision.0, precision.1, recall.0, recall.1].map(|it| 100.0 * it);
        Some((a < b && c > d, format!("Precision {a:.1} to {b:.1}, recall {c:.1} to {d:.1}")))
    };

    let five = rows("table-1", STABLE).filter(|row| row.setting != "Precision difference");
    let by_values = rows("stopping", STABLE).filter(|row| row.setting != "Fraction");
    let (tree, mlp) = (|| rows("figure-3", LITERAL), || rows("figure-4", LITERAL));
    let mut claims = vec![
        judge("Linear Q-learning diverges", divergence("Q-learning", true)),
        judge("SARSA(λ) does not", divergence("SARSA(λ)", false)),
        judge("Five of the six rewards give the same result", spread(five.clone(), true)),
        judge(
            "The precision difference is worse than the other rewards",
            range(five).zip(range(only("table-1", STABLE, "Precision difference"))).map(
                |([least, _], [own, _])| {
                    let evidence = format!("{own}, against {least} for their worst");
                    (compare(own, least).map(Ordering::is_lt), evidence)
                },
            ),
        ),
        judge("A higher stopping fraction trades recall for precision", trade()),
        judge(
            "Most fractions beat the baseline's precision",
            ahead(&[PRECISION]).map(|(count, total, evidence)| (2 * count > total, evidence)),
        ),
        judge(
            "No fraction beats its precision and recall at once",
            ahead(&[PRECISION, RECALL]).map(|(count, _, evidence)| (count == 0, evidence)),
        ),
        judge("λ changes the result", spread(rows("figure-2", STABLE), false)),
    ];
    claims.extend([("α", "alpha"), ("γ", "gamma"), ("ε", "epsilon")].map(|(symbol, name)| {
        judge(format!("{symbol} does not change the result"), spread(rows(name, STABLE), true))
    }));
    claims.extend([
        judge(
            "Stopping by Q-values is worse than by a fraction",
            worse(by_values, only("stopping", STABLE, "Fraction")),
        ),
        judge(
            "Fitted-Q with a tree is worse than the linear agent",
            worse(tree(), only("q-learning", STABLE, "SARSA(λ)")),
        ),
        judge("The MLP is worse than the tree", worse(mlp(), tree())),
        judge(
            "The MLP is worse with 10 documents in a batch than with 5",
            worse(only("figure-4", LITERAL, "10"), only("figure-4", LITERAL, "5")),
        ),
    ]);
    claims
}
