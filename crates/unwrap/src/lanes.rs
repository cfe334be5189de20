//! The one vector loop of this crate.

/// `each!(isa, output, [a = slice, b = slice], value)` sets every element of `output` from the
/// elements at the same index of the slices.
macro_rules! each {
    ($isa:expr, $output:expr, $inputs:tt, $value:expr) => {
        $crate::lanes::update!($isa, _old = $output, $inputs, $value)
    };
}
pub(crate) use each;

/// As [`each`], with a name for the element's own value: `update!(isa, old = output, ..)`.
macro_rules! update {
    ($isa:expr, $old:ident = $output:expr, [$($name:ident = $input:expr),+ $(,)?], $value:expr) => {{
        let ($($name,)+) = ($(&$input[..],)+);
        $isa.fill(
            $output,
            #[inline(always)]
            move |output| {
                // Slices of one length need no checks in the loop.
                $(let $name = &$name[..output.len()];)+
                for index in 0..output.len() {
                    $(let $name = $name[index];)+
                    let $old = output[index];
                    output[index] = $value;
                }
            },
        )
    }};
}
pub(crate) use update;

/// `value` where `condition` holds, and otherwise 0, even if `value` is NaN.
#[inline(always)]
pub fn only_if(condition: bool, value: f32) -> f32 {
    if condition { value } else { 0.0 }
}
