//! Values and validity, as every job gets them.
