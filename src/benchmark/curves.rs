//! Learning curves as SVG, with a panel for each task.

use plotters::coord::Shift;
use plotters::prelude::*;

use super::table::distinct;
use super::{Error, Estimate, Report};

const FONT: &str = "sans-serif";
const PANEL: (u32, u32) = (320, 260);
const COLUMNS: usize = 3;
const LEGEND_HEIGHT: u32 = 60;
const GREY: RGBColor = RGBColor(120, 120, 120);

/// Okabe and Ito's colours, which readers with colour blindness can tell apart.
const COLOURS: [RGBColor; 7] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(86, 180, 233),
    RGBColor(230, 159, 0),
    RGBColor(0, 0, 0),
];

/// Each agent's test score over its training: the mean over the seeds, in a band of its 95% interval.
pub fn curves_svg(reports: &[Report]) -> Result<String, Error> {
    let (mut text, tasks) = (String::new(), distinct(reports, |it| it.task));
    let learners = Vec::from_iter(reports.iter().filter(|it| !curve(it).is_empty()).cloned());
    let agents =
        Vec::from_iter(distinct(&learners, |it| it.agent.as_str()).into_iter().zip(COLOURS));

    let rows = tasks.len().div_ceil(COLUMNS).max(1);
    let height = PANEL.1 * rows as u32;
    let size = (PANEL.0 * COLUMNS as u32, height + LEGEND_HEIGHT);
    let root = SVGBackend::with_string(&mut text, size).into_drawing_area();
    root.fill(&WHITE)?;
    let (panels, legend) = root.split_vertically(height);
    for (panel, &task) in panels.split_evenly((rows, COLUMNS)).iter().zip(&tasks) {
        draw_task(panel, &Vec::from_iter(reports.iter().filter(|it| it.task == task)), &agents)?;
    }
    for (index, (name, colour)) in (0..).zip(agents.into_iter().chain([("baseline", GREY)])) {
        let (x, y) = (60 + index % 5 * 170, 14 + index / 5 * 24);
        legend.draw(&PathElement::new([(x, y), (x + 22, y)], colour.stroke_width(2)))?;
        legend.draw(&Text::new(name, (x + 28, y - 6), (FONT, 16)))?;
    }
    root.present()?;
    drop((root, panels, legend));
    Ok(text)
}

/// After each epoch: the share of the training that is done in percent, and the score.
fn curve(report: &Report) -> Vec<(f64, Estimate)> {
    // Search comes after training, so its curve would only repeat that of its values.
    let searches = report.config.as_ref().is_some_and(|config| config.search.is_some());
    let points = report.runs.first().filter(|_| !searches).map_or(&[][..], |run| &run.curve);
    let point = |epoch: usize| {
        let scores =
            report.runs.iter().map(|run| Some(report.task.shown(run.curve.get(epoch)?.score?)));
        let done = 100.0 * (epoch + 1) as f64 / points.len() as f64;
        Some((done, Estimate::of(scores.collect::<Option<Vec<_>>>()?)))
    };
    (0..points.len()).map_while(point).collect()
}

fn draw_task(
    panel: &DrawingArea<SVGBackend<'_>, Shift>,
    reports: &[&Report],
    agents: &[(&str, RGBColor)],
) -> Result<(), Error> {
    let (task, baseline) = (reports[0].task, reports[0].task.shown(reports[0].baseline));
    let curves = Vec::from_iter(agents.iter().filter_map(|&(agent, colour)| {
        Some((curve(reports.iter().find(|it| it.agent == agent)?), colour))
    }));
    // A poor first epoch would flatten the rest, so the axis covers the later ones.
    let means = curves.iter().flat_map(|it| &it.0).filter(|it| it.0 > 20.0).map(|it| it.1.mean);
    let (low, high) =
        means.fold((baseline, baseline), |(low, high), it| (it.min(low), it.max(high)));
    let margin = (0.15 * (high - low)).max(0.1);
    let range = low - margin..high + margin;
    let inside = |score: f64| score.clamp(range.start, range.end);

    let mut chart = ChartBuilder::on(panel)
        .caption(task.to_string(), (FONT, 18))
        .margin(10)
        .x_label_area_size(38)
        .y_label_area_size(52)
        .build_cartesian_2d(0.0..100.0, range.clone())?;
    chart
        .configure_mesh()
        .disable_x_mesh()
        .max_light_lines(0)
        .bold_line_style(BLACK.mix(0.1))
        .x_labels(6)
        .y_labels(6)
        .x_label_formatter(&|percent| format!("{percent:.0}"))
        .x_desc("training done (%)")
        .label_style((FONT, 14))
        .draw()?;
    chart
        .draw_series(LineSeries::new([(0.0, baseline), (100.0, baseline)], GREY.stroke_width(2)))?;
    for (points, colour) in curves {
        let lower = points.iter().map(|(x, it)| (*x, inside(it.low)));
        let upper = points.iter().rev().map(|(x, it)| (*x, inside(it.high)));
        chart.draw_series([Polygon::new(Vec::from_iter(lower.chain(upper)), colour.mix(0.15))])?;
        let line = points.iter().map(|(x, it)| (*x, inside(it.mean)));
        chart.draw_series(LineSeries::new(line, colour.stroke_width(2)))?;
    }
    Ok(())
}
