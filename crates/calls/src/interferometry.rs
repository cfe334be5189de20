//! Unwrapping, quadrature microscopy and the radar chain.

use pellicle::insar::{Image, InsarOptions};
use pellicle::oqm::{Acquisition, Alignment, Camera};
use pellicle::unwrap::UnwrapOptions;
use pellicle::{Error, Execution, Value};
use pellicle_runtime::options::Given;

use crate::request::given_twice;
use crate::{Answer, Request};

pub fn unwrap(mut request: Request, execution: &Execution) -> Result<Answer, Error> {
    let phase = request.array("phase")?;
    let coherence = request.optional("coherence");
    let mask = request.optional("mask");
    let magnitude = request.optional("magnitude");
    let estimate = request.optional("estimate");
    let mut options: UnwrapOptions = request.options()?;
    options.volume.magnitude = magnitude.as_ref();
    options.estimate = estimate.as_ref();
    options.coherence = coherence.as_ref();
    options.mask = mask.as_ref();
    let done = pellicle::unwrap::unwrap(&phase, &options, execution)?;
    Ok(request.answer(
        [
            ("phase", Some(done.raster)),
            ("components", done.components),
            ("field_map", done.field_map),
        ],
        &done.report,
    ))
}

/// The arrays `mixed`, `signal`, `reference` and `dark`, four of each, with `prefix` before their names.
fn acquisition<'a>(
    request: &mut Request<'a>,
    prefix: &str,
) -> Result<Option<Acquisition<'a>>, Error> {
    let kinds = ["mixed", "signal", "reference", "dark"]
        .map(|kind| request.arrays(&format!("{prefix}{kind}")));
    if kinds.iter().all(Vec::is_empty) {
        return Ok(None);
    }
    if kinds.iter().any(|images| images.len() != 4) {
        return Err(Error::input(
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

pub fn oqm(mut request: Request, execution: &Execution) -> Result<Answer, Error> {
    let mut images = match request.given.path("path") {
        Some(path) => Acquisition::read(path, &request.options()?)?,
        None => acquisition(&mut request, "")?
            .ok_or_else(|| Error::input("give the images of four cameras"))?,
    };
    images.background =
        acquisition(&mut request, "background ")?.map(Box::new).or(images.background);
    let targets = request.arrays("target");
    if ![0, 4].contains(&targets.len()) {
        return Err(Error::input("give a target for each of the four cameras"));
    }
    for (camera, target) in images.cameras.iter_mut().zip(targets) {
        camera.target = Some(target);
    }
    let maps = request.given.value::<[[[f64; 3]; 2]; 4]>("alignments")?;
    for (camera, [[a, b, x], [c, d, y]]) in
        images.cameras.iter_mut().zip(maps.into_iter().flatten())
    {
        camera.alignment = Some(Alignment { matrix: [[a, b], [c, d]], offset: [x, y] });
    }

    // The bindings return every result that there is.
    let has_wavelength = images.wavelength.is_some() || request.given.get("wavelength").is_some();
    request.given.insert("wrapped", true);
    request.given.insert("amplitude", true);
    request.given.insert("path_difference", has_wavelength);
    let done = pellicle::oqm::oqm(&images, &request.options()?, execution)?;
    let results = [
        ("phase", Some(done.phase)),
        ("amplitude", done.amplitude),
        ("wrapped", done.wrapped),
        ("path_difference", done.path_difference),
    ];
    Ok(request.answer(results, &done.report))
}

/// In the bindings, a step's switch may also hold its numbers, `flatten` being true asks for an estimate, and an
/// `alpha` of 0 skips the filter.
fn expand_steps(given: &mut Given) -> Result<(), Error> {
    for (switch, numbers) in [("coregister", "warp"), ("flatten", "ramp")] {
        if let Some(list @ Value::List(_)) = given.get(switch).cloned() {
            if given.get(numbers).is_some() {
                return Err(given_twice(numbers));
            }
            given.remove(switch);
            given.insert(numbers, list);
        }
    }
    let has_other_way =
        given.get("subtract_phase") == Some(&Value::Bool(true)) || given.get("ramp").is_some();
    if given.value("flatten").is_ok_and(|on| on == Some(true)) && !has_other_way {
        given.insert("estimate_ramp", true);
    }
    if given.get("alpha").and_then(Value::number) == Some(0.0) {
        given.remove("alpha");
        given.insert("filter", false);
    }
    Ok(())
}

pub fn insar(mut request: Request, execution: &Execution) -> Result<Answer, Error> {
    let reference = Image::new(request.array("reference")?)?;
    let secondary = Image::new(request.array("secondary")?)?;
    let phase = request.optional("subtract_phase").map(Image::new).transpose()?;
    let height = request.optional("height").map(Image::new).transpose()?;
    let mask = request.optional("mask");
    expand_steps(&mut request.given)?;
    let mut options: InsarOptions = request.options()?;
    options.phase = phase.as_ref();
    options.height = height.as_ref().zip(request.given.value("height_of_ambiguity")?);
    options.mask = mask.as_ref();
    let done = pellicle::insar::insar(&reference, &secondary, &options, execution)?;
    let results = [
        ("interferogram", Some(done.interferogram)),
        ("coherence", Some(done.coherence)),
        ("removed", done.removed),
        ("filtered", done.filtered),
        ("unwrapped", done.unwrapped),
        ("components", done.components),
        ("displacement", done.displacement),
    ];
    Ok(request.answer(results, &done.report))
}
