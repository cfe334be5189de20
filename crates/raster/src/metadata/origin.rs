//! The kind of sidecar that an image came with, which its raw results get too.

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Origin {}
