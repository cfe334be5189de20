//! Imaging algorithms from the formula to the chip.
