//! Parsers for the values of options.

use std::str::FromStr;

/// Numbers between `x` or commas.
pub fn numbers<T: FromStr>(text: &str) -> Vec<T> {
    let parsed = text.split(['x', 'X', '×', ',']).map(|number| number.trim().parse());
    parsed.collect::<Result<_, _>>().unwrap_or_default()
}

/// One number is for both.
pub fn pair(text: &str) -> Result<(usize, usize), &'static str> {
    match numbers(text)[..] {
        [both] => Ok((both, both)),
        [rows, columns] => Ok((rows, columns)),
        _ => Err("write rows and columns as in 2x8, or one number for both"),
    }
}

/// A place or a slope, down and across.
pub fn point<T: FromStr>(text: &str) -> Result<[T; 2], &'static str> {
    numbers(text).try_into().map_err(|_| "write two numbers with a comma between them")
}

/// With one plane if none are given.
pub fn size(text: &str) -> Result<[usize; 3], &'static str> {
    match numbers(text)[..] {
        [side] => Ok([1, side, side]),
        [rows, columns] => Ok([1, rows, columns]),
        [planes, rows, columns] => Ok([planes, rows, columns]),
        _ => Err("write planes, rows and columns as in 15x31x31, or 31x31 for one plane"),
    }
}

/// With a depth of 0 if none is given.
pub fn voxel(text: &str) -> Result<[f64; 3], &'static str> {
    // With commas, 0,3 could be one number or two.
    match numbers(text)[..] {
        _ if text.contains(',') && text.contains(['x', 'X']) => Err("write decimals with a point"),
        [side] => Ok([0.0, side, side]),
        [y, x] => Ok([0.0, y, x]),
        [z, y, x] => Ok([z, y, x]),
        _ => Err("write nanometres along z, y and x as in 300x130x130, or 130x130 for one plane"),
    }
}

pub fn ends(text: &str) -> Result<[f64; 2], &'static str> {
    numbers(text).try_into().map_err(|_| "write the two ends as in 0,0.3")
}

/// Of red, green and blue.
pub fn gains(text: &str) -> Result<[f64; 3], &'static str> {
    match numbers(text)[..] {
        [all] => Ok([all; 3]),
        [red, green, blue] => Ok([red, green, blue]),
        _ => Err("write one gain as in 1.5, or three as in 1.5,1,1.2"),
    }
}

pub fn bytes(text: &str) -> Result<u64, &'static str> {
    parse_size::Config::new()
        .with_binary()
        .parse_size(text)
        .map_err(|_| "write a size as in 500M or 1.5G")
}
