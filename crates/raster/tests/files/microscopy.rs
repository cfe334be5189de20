//! TIFFs as acquisition software writes them.
