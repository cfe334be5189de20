//! The forms that an option's value can have, and how each is read from text.

use std::f64::consts::TAU;

use crate::Value;

/// The form of an option's value.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Kind {
    /// It is taken from the type of the field.
    #[default]
    Unset,
    /// Off unless it is given.
    Flag,
    /// On unless it is turned off.
    Switch,
    /// A whole number.
    Integer,
    /// A whole number, or `auto`, which is the largest `usize`.
    IntegerOrAuto,
    /// Any number.
    Number,
    /// A word.
    Text,
    /// One of these names.
    Choice(&'static [&'static str]),
    /// Names, with commas between them.
    Names,
    /// A file, or a name that stands for one.
    Path,
    /// An image that the front end supplies.
    Input,
    /// A further result that the front end writes or returns.
    Output,
    /// A file that the job itself writes, whose path the front end supplies.
    OutputPath,
    /// A number of bytes, such as `500M`.
    Bytes,
    /// A number of looks, or their rows and columns.
    Looks,
    /// A number, or `2pi`.
    Period,
    /// Rows and columns, or one number for both.
    Shape,
    /// Planes, rows and columns, of which the planes may be left out.
    Volume,
    /// Lengths along z, y and x, of which z may be left out.
    Voxel,
    /// The row and the column of a pixel.
    Pixel,
    /// Two numbers.
    Pair,
    /// Any count of numbers.
    Numbers,
    /// One number for red, green and blue, or three.
    Gains,
    /// The coefficients of two polynomials.
    Warp,
    /// Degrees, or an image of them.
    Angle,
}

impl Kind {
    /// Reads a value as it is typed on a command line.
    ///
    /// # Errors
    /// The remedy, if the text is not of this form.
    pub fn parse(self, text: &str) -> Result<Value, &'static str> {
        let remedy = self.remedy();
        let value = match self {
            Self::IntegerOrAuto if text.eq_ignore_ascii_case("auto") => usize::MAX.into(),
            Self::Integer | Self::IntegerOrAuto => {
                let (digits, radix) = text.strip_prefix("0x").map_or((text, 10), |hex| (hex, 16));
                Value::Integer(
                    u64::from_str_radix(&digits.replace('_', ""), radix)
                        .map_err(|_| remedy)?
                        .into(),
                )
            }
            Self::Period if text.eq_ignore_ascii_case("2pi") => TAU.into(),
            Self::Number | Self::Period => Value::Number(text.parse().map_err(|_| remedy)?),
            Self::Names => Value::List(text.split(',').map(Value::from).collect()),
            Self::Bytes => {
                let bytes = parse_size::Config::new().with_binary().parse_size(text);
                bytes.map_err(|_| remedy)?.into()
            }
            // With commas, 0,3 could be one number or two.
            Self::Looks if text.contains(',') => return Err(remedy),
            Self::Voxel if text.contains(',') && text.contains(['x', 'X']) => {
                return Err("write decimals with a point");
            }
            _ if self.is_list() => {
                let items = text.split(['x', 'X', '×', ',']);
                let numbers = items.map(|item| item.trim().parse().map(Value::Number));
                Value::List(numbers.collect::<Result<_, _>>().map_err(|_| remedy)?)
            }
            _ => return Ok(text.into()),
        };
        self.normalise(value)
    }

    /// Fills in what may be left out, so that the value has the shape of its field.
    pub(super) fn normalise(self, value: Value) -> Result<Value, &'static str> {
        if let Value::Text(text) = &value
            && (self.is_list() || matches!(self, Self::Bytes | Self::Period | Self::IntegerOrAuto))
        {
            return self.parse(text);
        }
        if !self.is_list() {
            return Ok(value);
        }
        let items = value.items().iter().flat_map(Value::items);
        let numbers: Vec<f64> =
            items.map(Value::number).collect::<Option<_>>().ok_or(self.remedy())?;
        let are_whole = numbers.iter().all(|number| number.fract() == 0.0 && *number >= 0.0);
        let padded =
            |part: &[f64]| std::array::from_fn(|k| part.get(k).copied().unwrap_or_default());
        Ok(match (self, &numbers[..]) {
            (Self::Looks, &[looks]) => looks.into(),
            (Self::Looks | Self::Shape | Self::Volume | Self::Pixel, _) if !are_whole => {
                return Err(self.remedy());
            }
            (Self::Looks, &[rows, columns]) => (rows * columns).into(),
            (Self::Shape, &[both]) => [both; 2].into(),
            (Self::Shape | Self::Pixel | Self::Pair, &[first, second]) => [first, second].into(),
            (Self::Volume, &[side]) => [1.0, side, side].into(),
            (Self::Volume, &[y, x]) => [1.0, y, x].into(),
            (Self::Voxel, &[side]) => [0.0, side, side].into(),
            (Self::Voxel, &[y, x]) => [0.0, y, x].into(),
            (Self::Numbers, all) => Value::List(all.iter().map(|&number| number.into()).collect()),
            (Self::Gains, &[all]) => [all; 3].into(),
            (Self::Volume | Self::Voxel | Self::Gains, &[a, b, c]) => [a, b, c].into(),
            (Self::Warp, all) if [2, 6, 12].contains(&all.len()) => {
                let (rows, columns) = all.split_at(all.len() / 2);
                let both: [[f64; 6]; 2] = [padded(rows), padded(columns)];
                both.into()
            }
            _ => return Err(self.remedy()),
        })
    }

    fn is_list(self) -> bool {
        use Kind::*;
        matches!(self, Looks | Shape | Volume | Voxel | Pixel | Pair | Numbers | Gains | Warp)
    }

    /// How to write a value of this form.
    pub(super) fn remedy(self) -> &'static str {
        match self {
            Self::Flag | Self::Switch | Self::Output => "give true or false",
            Self::Integer => "give a whole number of 0 or more",
            Self::IntegerOrAuto => "give a whole number, or auto",
            Self::Number => "give a number, with a point before any decimals",
            Self::Period => "give a number or 2pi",
            Self::Numbers => "write numbers with commas between them, as in 3,6.5,10",
            Self::Names => "give a list of names",
            Self::Bytes => "write a size as in 500M or 1.5G",
            Self::Looks => "write a number as in 2.5, or rows and columns as in 2x8",
            Self::Shape => "write rows and columns as in 2x8, or one number for both",
            Self::Volume => "write planes, rows and columns as in 15x31x31, or 31x31 for one plane",
            Self::Voxel => {
                "write nanometres along z, y and x as in 300x130x130, or 130x130 for one plane"
            }
            Self::Pixel => "write two whole numbers with a comma between them",
            Self::Pair => "write two numbers with a comma between them",
            Self::Gains => "write one gain as in 1.5, or three as in 1.5,1,1.2",
            Self::Warp => "write 2, 6 or 12 numbers with commas between them",
            Self::Angle => "give degrees, or an image of them",
            _ => "give a text",
        }
    }
}
