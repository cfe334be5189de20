//! The macros that define a struct of options, and an enum of choices.

/// Defines a struct whose fields are options. See [the module](mod@crate::options) for an example.
///
/// A field is `name: Type = default => definition`, and its doc comment is its help. The definition is a
/// [`Spec`](crate::options::Spec); or `{ group }` for a nested struct of options, with an optional
/// function that changes each of their definitions; or `{ skip }` for a field that is not an option.
#[macro_export]
macro_rules! options {
    (
        $(#[$meta:meta])*
        $vis:vis struct $name:ident $(<$life:lifetime>)? $(: $default_trait:ident)? {
            $(
                $(#[doc = $doc:literal])*
                $field_vis:vis $field:ident: $type:ty = $default:expr => $head:tt
                $(($($argument:tt)*) $(.$method:ident($($arguments:tt)*))*)?,
            )+
        }
    ) => {
        $(#[$meta])*
        #[non_exhaustive]
        $vis struct $name $(<$life>)? {
            $($(#[doc = $doc])* $field_vis $field: $type,)+
        }

        impl $(<$life>)? $crate::options::Options for $name $(<$life>)? {
            fn defaults() -> Self {
                Self { $($field: $default,)+ }
            }

            fn visit(&mut self, visitor: &mut $crate::options::Visitor) {
                $($crate::options!(
                    @visit visitor, self.$field, stringify!($field), concat!($($doc),*),
                    $head $(($($argument)*) $(.$method($($arguments)*))*)?
                );)+
            }
        }

        $crate::options!(@default [$($default_trait)?] $name $(<$life>)?);
    };
    (@default [] $($rest:tt)+) => {};
    (@default [Default] $name:ident $(<$life:lifetime>)?) => {
        impl $(<$life>)? Default for $name $(<$life>)? {
            fn default() -> Self {
                $crate::options::Options::defaults()
            }
        }
    };
    (@visit $visitor:ident, $field:expr, $name:expr, $doc:expr, { skip }) => {};
    (@visit $visitor:ident, $field:expr, $name:expr, $doc:expr, { group }) => {
        $crate::options::Options::visit(&mut $field, $visitor)
    };
    (@visit $visitor:ident, $field:expr, $name:expr, $doc:expr, { group $change:expr }) => {
        $crate::options::Options::visit(&mut $field, &mut |spec, field| $visitor($change(spec), field))
    };
    (@visit $visitor:ident, $field:expr, $name:expr, $doc:expr, $spec:expr) => {
        $visitor($spec.of_field($name, $doc), &mut $field)
    };
}

/// Defines an enum whose variants have the names that users type.
#[macro_export]
macro_rules! choice {
    (
        $(#[$meta:meta])*
        $name:ident { $($(#[$doc:meta])* $variant:ident = $text:literal $(| $alias:literal)*,)+ }
    ) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum $name {
            $($(#[$doc])* $variant,)+
        }

        impl $name {
            /// The names that `parse` takes and `to_string` gives.
            pub const NAMES: &[&str] = &[$($text),+];
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
                out.pad(match self {
                    $(Self::$variant => $text,)+
                })
            }
        }

        impl std::str::FromStr for $name {
            type Err = $crate::Error;

            fn from_str(text: &str) -> Result<Self, Self::Err> {
                match text {
                    $($text $(| $alias)* => Ok(Self::$variant),)+
                    _ => Err($crate::Error::input(format!("{text:?} is none of {}", Self::NAMES.join(", ")))),
                }
            }
        }

        impl $crate::options::Setting for $name {
            const KIND: $crate::options::Kind = $crate::options::Kind::Choice(Self::NAMES);

            fn to_value(&self) -> $crate::Value {
                self.to_string().into()
            }

            fn from_value(value: $crate::Value) -> Result<Self, $crate::Error> {
                value.to_string().to_lowercase().parse()
            }
        }
    };
}

/// `with!(base, a, b: 1)` is `Type { a, b: 1, ..base }`, which Rust refuses for another crate's
/// `#[non_exhaustive]` struct.
#[macro_export]
macro_rules! with {
    (@value $field:ident) => { $field };
    (@value $field:ident $value:expr) => { $value };
    ($base:expr, $($field:ident $(: $value:expr)?),+ $(,)?) => {{
        let mut changed = $base;
        $(changed.$field = $crate::with!(@value $field $($value)?);)+
        changed
    }};
}
