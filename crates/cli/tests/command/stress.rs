//! Signals, memory limits and failed writes.
