//! Draws a front: area across, and frame rate up on a logarithmic scale.

use std::io::{self, Write};
use std::ops::Range;
use std::path::Path;

use pellicle_raster::Replacement;
use pellicle_synth::{Front, Point};
use plotters::prelude::*;
use textplots::{Chart, LabelBuilder, LabelFormat, Plot, Shape, TickDisplay, TickDisplayBuilder};

/// Formats a frame rate to at least three significant figures.
pub fn rate(frames_per_second: f64) -> String {
    let decimals = (2.0 - frames_per_second.log10().floor()).max(0.0) as usize;
    format!("{frames_per_second:.decimals$}")
}

fn place(point: &Point) -> (f64, f64) {
    (100.0 * point.size.area, point.frames_per_second)
}

fn extent(front: &Front) -> (Range<f64>, Range<f64>) {
    let places = || front.points.iter().map(place);
    let widest = places().map(|place| place.0).fold(0.0, f64::max);
    let slowest = places().map(|place| place.1).fold(f64::INFINITY, f64::min);
    let fastest = places().map(|place| place.1).fold(0.0, f64::max);
    (0.0..1.05 * widest, slowest / 1.2..fastest * 1.2)
}

/// Draws the front in Braille dots, for a terminal.
pub fn text(front: &Front) -> String {
    let (across, up) = extent(front);
    let on_scale = |(area, rate): (f64, f64)| (area as f32, rate.log10() as f32);
    let dots = Vec::from_iter(front.points.iter().map(place).map(on_scale));
    let ((left, low), (right, high)) =
        (on_scale((across.start, up.start)), on_scale((across.end, up.end)));
    let (line, points) = (Shape::Lines(&dots), Shape::Points(&dots));
    let mut chart = Chart::new_with_y_range(140, 48, left, right, low, high);
    let chart = chart
        .lineplot(&line)
        .lineplot(&points)
        .x_label_format(LabelFormat::Custom(Box::new(|area| format!("{area:.0}%"))))
        .y_label_format(LabelFormat::Custom(Box::new(|log| rate(10_f64.powf(log.into())))))
        .y_tick_display(TickDisplay::Sparse);
    chart.borders();
    chart.figures();
    format!("Frames a second against area:\n{chart}")
}

pub fn svg(front: &Front, part: &str) -> String {
    let mut svg = String::new();
    draw(front, part, &mut svg).expect("a string takes all that is drawn");
    svg
}

fn draw(front: &Front, part: &str, svg: &mut String) -> Result<(), Box<dyn std::error::Error>> {
    let page = SVGBackend::with_string(svg, (800, 500)).into_drawing_area();
    page.fill(&WHITE)?;
    let (across, up) = extent(front);
    let mut chart = ChartBuilder::on(&page)
        .margin(20)
        .x_label_area_size(45)
        .y_label_area_size(90)
        .build_cartesian_2d(across, up.log_scale())?;
    chart
        .configure_mesh()
        .x_desc(format!("Area, % of an {part}; hollow points do not fit"))
        .y_desc("Frames a second")
        .y_label_formatter(&|&frames| rate(frames))
        .label_style(("sans-serif", 16))
        .light_line_style(TRANSPARENT)
        .draw()?;
    chart.draw_series(LineSeries::new(front.points.iter().map(place), BLUE.mix(0.4)))?;
    let dot =
        |point| Circle::new(place(point), 4, ShapeStyle { filled: point.size.fits, ..BLUE.into() });
    chart.draw_series(front.points.iter().map(dot))?;
    if let Ok(index) = front.pick {
        let pick = &front.points[index];
        let choices =
            pick.core.choices().into_iter().map(|(name, value)| format!("{name} {value}"));
        let label = Vec::from_iter(choices).join(", ");
        let leftwards = place(pick).0 > chart.x_range().end * 0.7;
        let offset = (if leftwards { -7 * label.len() as i32 } else { 10 }, 10);
        let mark = EmptyElement::at(place(pick))
            + Circle::new((0, 0), 8, RED.stroke_width(2))
            + Text::new(label, offset, ("sans-serif", 16));
        chart.draw_series([mark])?;
    }
    Ok(page.present()?)
}

/// Replaces `path` with `svg` in one step.
pub fn save(path: &Path, svg: &str) -> io::Result<()> {
    let (replacement, mut file) = Replacement::create(path)?;
    file.write_all(svg.as_bytes())?;
    replacement.commit()
}
