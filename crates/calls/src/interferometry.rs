//! Unwrapping, quadrature microscopy and the radar chain.

use pellicle::insar::{Image, InsarOptions, Step, Warp};
use pellicle::oqm::{Acquisition, Alignment, Camera, OqmOptions};
use pellicle::unwrap::{ArmOptions, UnwrapOptions};
use pellicle::{Execution, Raster, RawOptions};
use serde::Deserialize;
use serde_json::json;

use crate::{Answer, Failure, Request, set};

fn arm(request: &mut Request) -> Result<ArmOptions, Failure> {
    let mut arm = ArmOptions::default();
    set!(request, arm, levels, sweeps, lambda, mu);
    Ok(arm)
}

pub fn unwrap(mut request: Request, execution: &Execution) -> Result<Answer, Failure> {
    let (phase, coherence, mask) =
        (request.array("phase")?, request.optional("coherence"), request.optional("mask"));
    let mut options = UnwrapOptions::default();
    (options.coherence, options.mask, options.arm) =
        (coherence.as_ref(), mask.as_ref(), arm(&mut request)?);
    request.choose("method", &mut options.method)?;
    options.arithmetic = request.choice("arithmetic")?;
    set!(request, options, looks, period, nodata, components, p);
    request.finish()?;
    let done = pellicle::unwrap::unwrap(&phase, &options, execution)?;
    Ok(Answer::new([("phase", Some(done.raster)), ("components", done.components)], &done.report))
}

/// The arrays `mixed`, `signal`, `reference` and `dark`, four of each, with `prefix` before their names.
fn acquisition<'a>(
    request: &mut Request<'a>,
    prefix: &str,
) -> Result<Option<Acquisition<'a>>, Failure> {
    let kinds = ["mixed", "signal", "reference", "dark"]
        .map(|kind| request.arrays(&format!("{prefix}{kind}")));
    if kinds.iter().all(Vec::is_empty) {
        return Ok(None);
    }
    if kinds.iter().any(|images| images.len() != 4) {
        return Err(Failure::input(
            "give mixed, signal, reference and dark for each of four cameras",
        ));
    }
    let mut kinds = kinds.map(Vec::into_iter);
    Ok(Some(Acquisition::new(std::array::from_fn(|_| {
        let [mixed, signal, reference, dark] =
            kinds.each_mut().map(|images| images.next().expect("there are four"));
        Camera::new(mixed, signal, reference, dark)
    }))))
}

pub fn oqm(mut request: Request, execution: &Execution) -> Result<Answer, Failure> {
    let mut rig = match request.take::<String>("path")? {
        Some(path) => Acquisition::read(path, &RawOptions::default())?,
        None => acquisition(&mut request, "")?
            .ok_or_else(|| Failure::input("give the images of four cameras"))?,
    };
    rig.background = acquisition(&mut request, "background ")?.map(Box::new).or(rig.background);
    set!(request, rig, wavelength);
    let targets = request.arrays("target");
    if ![0, 4].contains(&targets.len()) {
        return Err(Failure::input("give a target for each of the four cameras"));
    }
    for (camera, target) in rig.cameras.iter_mut().zip(targets) {
        camera.target = Some(target);
    }
    let given = request.take::<[[[f64; 3]; 2]; 4]>("alignments")?;
    for (camera, [[a, b, x], [c, d, y]]) in rig.cameras.iter_mut().zip(given.into_iter().flatten())
    {
        camera.alignment = Some(Alignment { matrix: [[a, b], [c, d]], offset: [x, y] });
    }
    let mut options = OqmOptions::default();
    (options.wrapped, options.amplitude, options.path_difference) =
        (true, true, rig.wavelength.is_some());
    request.choose("method", &mut options.method)?;
    options.arm = arm(&mut request)?;
    set!(request, options, p);
    request.finish()?;
    let done = pellicle::oqm::oqm(&rig, &options, execution)?;
    let arrays = [
        ("phase", Some(done.phase)),
        ("amplitude", done.amplitude),
        ("wrapped", done.wrapped),
        ("path_difference", done.path_difference),
    ];
    let mut answer = Answer::new(arrays, &done.report);
    let rows = |Alignment { matrix: [[a, b], [c, d]], offset: [x, y] }| [[a, b, x], [c, d, y]];
    answer.report["alignments"] = json!(done.alignments.map(rows));
    Ok(answer)
}

/// True to estimate it, false to skip it, or its parameters.
#[derive(Deserialize)]
#[serde(untagged, expecting = "it is true, false, or the step's numbers")]
enum Given<T> {
    Whether(bool),
    As(T),
}

fn step<T, U>(given: Option<Given<T>>, made: fn(T) -> U) -> Step<U> {
    match given {
        None | Some(Given::Whether(true)) => Step::Estimate,
        Some(Given::Whether(false)) => Step::Skip,
        Some(Given::As(numbers)) => Step::Given(made(numbers)),
    }
}

fn image(raster: Option<Raster>) -> Result<Option<Image>, Failure> {
    Ok(raster.map(Image::new).transpose()?)
}

pub fn insar(mut request: Request, execution: &Execution) -> Result<Answer, Failure> {
    let (reference, secondary) =
        (Image::new(request.array("reference")?)?, Image::new(request.array("secondary")?)?);
    let (phase, height, mask) = (
        image(request.optional("phase"))?,
        image(request.optional("height"))?,
        request.optional("mask"),
    );
    let mut options = InsarOptions::default();
    (options.phase, options.mask, options.arm) =
        (phase.as_ref(), mask.as_ref(), arm(&mut request)?);
    let ambiguity = request.take("height_of_ambiguity")?;
    if height.is_some() != ambiguity.is_some() {
        return Err(Failure::input("height and height_of_ambiguity go together: give both"));
    }
    options.height = height.as_ref().zip(ambiguity);
    options.warp =
        step(request.take("coregister")?, |[rows, columns]: [[f64; 6]; 2]| Warp { rows, columns });
    let flatten = request.take("flatten")?;
    // A phase to subtract is a way to flatten, so with one, true asks for no ramp.
    options.estimate_ramp = matches!(flatten, Some(Given::Whether(true))) && phase.is_none();
    options.ramp = step(flatten, |ramp: [f64; 2]| ramp);
    options.wavelength_unit = request.choice("wavelength_unit")?;
    set!(
        request,
        options,
        estimate_ramp,
        looks,
        coherence_window,
        alpha,
        p,
        reference_point,
        wavelength
    );
    options.alpha = options.alpha.filter(|&alpha| alpha != 0.0);
    let (method, unwraps) = (request.choice("method")?, request.take("unwrap")?.unwrap_or(true));
    options.method = unwraps.then(|| method.unwrap_or_default());
    request.finish()?;
    let done = pellicle::insar::insar(&reference, &secondary, &options, execution)?;
    let arrays = [
        ("interferogram", Some(done.interferogram)),
        ("coherence", Some(done.coherence)),
        ("removed", done.removed),
        ("filtered", done.filtered),
        ("unwrapped", done.unwrapped),
        ("components", done.components),
        ("displacement", done.displacement),
    ];
    let mut answer = Answer::new(arrays, &done.report);
    answer.report["warp"] = json!(done.warp.map(|warp| [warp.rows, warp.columns]));
    answer.report["ramp"] = json!(done.ramp);
    answer.report["displacement_unit"] = json!(done.displacement_unit.map(|unit| unit.to_string()));
    Ok(answer)
}
