//! The paper's claims, each judged from the results by a stated rule.

use super::experiments::{BASELINE, LITERAL, STABLE};
use super::table::{CONLL, Figure, PRECISION, RECALL, Row, Table};

/// Settings whose mean test CoNLL F1 are this close count as giving the same result.
pub const SAME: f64 = 0.01;

pub struct Claim {
    pub claim: String,
    /// `None` if the runs that would tell all diverged.
    pub holds: Option<bool>,
    pub evidence: String,
}

fn mean(row: &Row, figure: Figure) -> Option<f64> {
    row.test(figure).map(|interval| interval.mean)
}

/// The least and the greatest test CoNLL F1.
fn range<'a>(rows: impl Iterator<Item = &'a Row>) -> Option<(f64, f64)> {
    let means = rows.filter_map(|row| mean(row, CONLL));
    means.map(|mean| (mean, mean)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
}

fn judge(claim: impl Into<String>, finding: Option<(bool, String)>) -> Claim {
    let (holds, evidence) = finding.unzip();
    Claim { claim: claim.into(), holds, evidence: evidence.unwrap_or("The runs diverged".into()) }
}

/// Whether the rows agree, or whether they differ if `agree` is false.
fn spread<'a>(rows: impl Iterator<Item = &'a Row>, agree: bool) -> Option<(bool, String)> {
    let (low, high) = range(rows)?;
    Some(((high - low <= SAME) == agree, format!("{:.1} to {:.1}", 100.0 * low, 100.0 * high)))
}

/// Whether the best of some rows is below the best of the others.
fn worse<'a>(
    rows: impl Iterator<Item = &'a Row>,
    others: impl Iterator<Item = &'a Row>,
) -> Option<(bool, String)> {
    let (own, other) = (range(rows)?.1, range(others)?.1);
    Some((other - own > SAME, format!("At best {:.1}, against {:.1}", 100.0 * own, 100.0 * other)))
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
                |(a, b)| {
                    let (own, least) = (100.0 * b.0, 100.0 * a.0);
                    (a.0 - b.0 > SAME, format!("{own:.1}, against {least:.1} for their worst"))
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
