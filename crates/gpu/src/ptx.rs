//! Parses the kernel signatures from the shipped PTX.

pub struct Entry {
    pub name: &'static str,
    pub parameters: Vec<Kind>,
    /// Threads per block: the kernel's launch bound.
    pub threads: usize,
}

/// The type of a parameter, as far as PTX tells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Int,
    /// A 64-bit integer or a pointer.
    Long,
    Float,
    Double,
    /// A structure of two `int`s.
    Pair,
}

pub fn entries(ptx: &'static str) -> impl Iterator<Item = Entry> {
    ptx.split(".entry ").skip(1).map(|text| entry(text).expect("a kernel that can be launched"))
}

fn entry(text: &'static str) -> Option<Entry> {
    let (name, text) = text.split_once('(')?;
    let (parameters, text) = text.split_once(')')?;
    let (threads, _) = text.trim_start().strip_prefix(".maxntid ")?.split_once(',')?;
    let kind = |parameter: &str| match Vec::from_iter(parameter.split_whitespace())[..] {
        [_, ".u32", _] => Some(Kind::Int),
        [_, ".u64", _] => Some(Kind::Long),
        [_, ".f32", _] => Some(Kind::Float),
        [_, ".f64", _] => Some(Kind::Double),
        [_, ".align", "4", ".b8", name] if name.ends_with("[8]") => Some(Kind::Pair),
        _ => None,
    };
    let parameters = parameters.split(',').map(kind).collect::<Option<_>>()?;
    Some(Entry { name, parameters, threads: threads.parse().ok()? })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernels::MODULES;

    #[test]
    fn every_kernel_has_a_name_of_its_own() {
        let mut names =
            Vec::from_iter(MODULES.iter().flat_map(|ptx| entries(ptx)).map(|entry| entry.name));
        names.sort_unstable();
        assert!(names.len() > MODULES.len() && names.windows(2).all(|pair| pair[0] != pair[1]));
    }

    /// The emulator runs the source, not the PTX. So its bit-exact results carry over to a GPU only
    /// if the PTX rounds each operation separately and to nearest. Without `.rn`, operations may be
    /// fused.
    #[test]
    fn floating_point_is_neither_fused_nor_approximate() {
        let operations = MODULES.iter().flat_map(|ptx| ptx.split_whitespace());
        let mut checked = 0;
        for operation in operations.filter(|word| word.ends_with(".f32") || word.ends_with(".f64"))
        {
            let exact = match operation.split('.').next() {
                Some("add" | "sub" | "mul" | "div" | "rcp" | "sqrt") => operation.contains(".rn."),
                Some("fma" | "mad") => false,
                _ => true,
            };
            assert!(
                exact && !operation.contains(".ftz") && !operation.contains(".approx"),
                "{operation}"
            );
            checked += 1;
        }
        assert!(checked > 1000);
    }
}
