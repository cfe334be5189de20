//! Which pixels a component may hold.
