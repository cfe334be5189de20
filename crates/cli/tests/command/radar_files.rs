//! Radar programs' raw files, in and out.
