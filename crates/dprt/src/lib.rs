//! The discrete periodic Radon transform, its inverse and exact convolution.
