//! Image files as arrays with their metadata.
