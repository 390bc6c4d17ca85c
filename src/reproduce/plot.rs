//! A sweep as SVG: MUC precision and recall side by side.

use plotters::prelude::*;

use super::Error;
use super::experiments::{LITERAL, STABLE};
use super::table::{PRECISION, RECALL, Row, Table};

const FONT: &str = "sans-serif";

/// Colours that readers with colour blindness can tell apart.
const SERIES: [(&str, RGBColor); 2] =
    [(LITERAL, RGBColor(213, 94, 0)), (STABLE, RGBColor(0, 114, 178))];
const PAPER: RGBColor = RGBColor(120, 120, 120);

pub fn svg(table: &Table) -> Result<String, Error> {
    let mut text = String::new();
    draw(table, &mut text)?;
    Ok(text)
}

fn draw(table: &Table, text: &mut String) -> Result<(), Error> {
    let root = SVGBackend::with_string(text, (860, 400)).into_drawing_area();
    root.fill(&WHITE)?;
    let (panels, legend) = root.titled(table.experiment.title, (FONT, 22))?.split_vertically(335);

    // The settings are evenly spaced, whatever their values.
    let settings: Vec<_> = table.series(LITERAL).collect();
    let label = |at: &f64| {
        let row = settings.get(at.round() as usize).filter(|_| (at - at.round()).abs() < 0.01);
        row.map(|row| row.setting.clone()).unwrap_or_default()
    };
    let measures = [("MUC precision (%)", PRECISION), ("MUC recall (%)", RECALL)];
    for (side, (panel, (name, figure))) in
        panels.split_evenly((1, 2)).iter().zip(measures).enumerate()
    {
        let mut chart = ChartBuilder::on(panel)
            .margin(12)
            .x_label_area_size(42)
            .y_label_area_size(52)
            .build_cartesian_2d(-0.4..settings.len() as f64 - 0.6, 0.0..100.0)?;
        chart
            .configure_mesh()
            .disable_x_mesh()
            .max_light_lines(0)
            .bold_line_style(BLACK.mix(0.1))
            .x_labels(settings.len() + 1)
            .x_label_formatter(&label)
            .y_label_formatter(&|percent: &f64| format!("{percent:.0}"))
            .x_desc(table.experiment.parameter)
            .y_desc(name)
            .label_style((FONT, 15))
            .draw()?;

        let paper = |(at, row): (usize, &&Row)| Some((at as f64, 100.0 * row.paper?[side]));
        let paper: Vec<_> = settings.iter().enumerate().filter_map(paper).collect();
        chart.draw_series(LineSeries::new(paper, PAPER.stroke_width(1)).point_size(3))?;
        for (series, colour) in SERIES {
            let point = |(at, row): (usize, &Row)| {
                let interval = row.test(figure)?;
                Some((at as f64, 100.0 * interval.mean, 100.0 * interval.margin.unwrap_or(0.0)))
            };
            let points: Vec<_> = table.series(series).enumerate().filter_map(point).collect();
            let line = points.iter().map(|&(x, y, _)| (x, y));
            chart.draw_series(LineSeries::new(line, colour.stroke_width(2)))?;
            chart.draw_series(points.iter().map(|&(x, y, margin)| {
                let (low, high) = ((y - margin).max(0.0), (y + margin).min(100.0));
                ErrorBar::new_vertical(x, low, y, high, colour.filled(), 7)
            }))?;
            let diverged = table.series(series).enumerate().filter(|(_, row)| row.diverged() > 0);
            let cross = |(at, _)| Cross::new((at as f64, 0.0), 4, colour.stroke_width(2));
            chart.draw_series(diverged.map(cross))?;
        }
    }

    let shown = SERIES.into_iter().filter(|(series, _)| table.series(series).next().is_some());
    let entries =
        shown.map(|(series, colour)| match table.series(series).any(|it| it.diverged() > 0) {
            true => (format!("{series} (× marks divergence)"), colour),
            false => (series.to_string(), colour),
        });
    let has_paper = settings.iter().any(|row| row.paper.is_some());
    let paper = has_paper.then(|| ("the paper, on another corpus".to_string(), PAPER));
    for (x, (name, colour)) in (64..).step_by(260).zip(entries.chain(paper)) {
        legend.draw(&PathElement::new([(x, 14), (x + 22, 14)], colour.stroke_width(2)))?;
        legend.draw(&Text::new(name, (x + 28, 8), (FONT, 16)))?;
    }
    Ok(root.present()?)
}
