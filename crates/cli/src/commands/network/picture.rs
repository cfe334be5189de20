//! Draws a network: the dates along a line, and each pair as an arch in the colour of its mean coherence.

use std::f64::consts::PI;

use plotters::prelude::*;
use serde_json::Value;

const SIZE: (u32, u32) = (1000, 480);
const MAX_LABELS: usize = 10;
const POINTS: u32 = 24;
const SHADES: u32 = 40;

/// From the job's report.
pub fn svg(report: &Value) -> String {
    let mut svg = String::new();
    draw(report, &mut svg).expect("a string takes all that is drawn");
    svg
}

fn colour(coherence: f64) -> RGBColor {
    let colorous::Color { r, g, b } = colorous::VIRIDIS.eval_continuous(coherence);
    RGBColor(r, g, b)
}

fn draw(report: &Value, svg: &mut String) -> Result<(), Box<dyn std::error::Error>> {
    let list = |key: &str| report[key].as_array().into_iter().flatten();
    let ends = |pair: &Value| [0, 1].map(|end| pair["days"][end].as_f64().unwrap_or_default());
    let mut days = Vec::from_iter(list("pairs").flat_map(ends));
    days.sort_by(f64::total_cmp);
    days.dedup();
    let last = days[days.len() - 1];
    let longest = list("pairs").map(ends).map(|[a, b]| (b - a).abs()).fold(0.0, f64::max);

    let page = SVGBackend::with_string(svg, SIZE).into_drawing_area();
    page.fill(&WHITE)?;
    let (plot, legend) = page.split_horizontally(SIZE.0 - 110);
    let title = format!(
        "Dates: {}, pairs: {}, triangles: {}",
        days.len(),
        list("pairs").count(),
        report["triangles"]
    );
    let mut chart = ChartBuilder::on(&plot)
        .caption(title, ("sans-serif", 22))
        .margin(16)
        .x_label_area_size(30)
        .y_label_area_size(56)
        .build_cartesian_2d(-0.04 * last..1.04 * last, 0.0..1.05 * longest)?;
    let whole = |days: &f64| format!("{days:.0}");
    chart
        .configure_mesh()
        .disable_mesh()
        .x_labels(0)
        .y_label_formatter(&whole)
        .y_desc("Length of the pair, in days")
        .draw()?;
    chart.draw_series(list("pairs").map(|pair| {
        let [a, b] = ends(pair);
        let angles = (0..=POINTS).map(|point| PI * f64::from(point) / f64::from(POINTS));
        let arch = angles
            .map(|angle| (a + (b - a) * (1.0 - angle.cos()) / 2.0, (b - a).abs() * angle.sin()));
        PathElement::new(
            Vec::from_iter(arch),
            colour(pair["coherence"].as_f64().unwrap_or_default()).stroke_width(2),
        )
    }))?;
    chart.draw_series(days.iter().map(|&day| Circle::new((day, 0.0), 4, BLACK.filled())))?;
    let mut free = 0.0;
    for (&day, date) in days.iter().zip(list("dates").filter_map(Value::as_str)) {
        if day >= free {
            let (x, y) = chart.backend_coord(&(day, 0.0));
            let text = format!("{}-{}-{}", &date[..4], &date[4..6], &date[6..]);
            page.draw(&Text::new(text, (x - 32, y + 12), ("sans-serif", 15)))?;
            free = day + last / MAX_LABELS as f64;
        }
    }

    let mut bar = ChartBuilder::on(&legend)
        .margin_top(54)
        .margin_bottom(46)
        .margin_right(30)
        .y_label_area_size(56)
        .build_cartesian_2d(0.0..1.0, 0.0..1.0)?;
    bar.configure_mesh()
        .disable_mesh()
        .disable_x_axis()
        .y_labels(6)
        .y_desc("Mean coherence")
        .draw()?;
    bar.draw_series((0..SHADES).map(|shade| {
        let [low, high] = [shade, shade + 1].map(|shade| f64::from(shade) / f64::from(SHADES));
        Rectangle::new([(0.0, low), (1.0, high)], colour(f64::midpoint(low, high)).filled())
    }))?;
    Ok(page.present()?)
}
