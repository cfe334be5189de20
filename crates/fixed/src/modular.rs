//! Primes and modular inverses.

/// The smallest prime that is at least `n`.
pub fn next_prime(n: usize) -> usize {
    let is_prime = |p: &usize| (2..=p.isqrt()).all(|divisor| !p.is_multiple_of(divisor));
    (n.max(2)..).find(is_prime).expect("there is no largest prime")
}

/// The multiplicative inverse of `odd` modulo 2^64, and so modulo every smaller power of two.
pub fn modular_inverse(odd: usize) -> u64 {
    let odd = odd as u64;
    // An odd number is its own inverse to three bits, and each Newton step doubles them.
    (0..5).fold(odd, |guess, _| guess.wrapping_mul(2u64.wrapping_sub(odd.wrapping_mul(guess))))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn next_prime_skips_squares_and_keeps_primes() {
        assert_eq!(
            [0, 1, 2, 3, 4, 9, 24, 49, 512, 1200].map(next_prime),
            [2, 2, 2, 3, 5, 11, 29, 53, 521, 1201]
        );
    }

    #[test]
    fn modular_inverse_undoes_a_product() {
        for odd in (1..20_000).step_by(2) {
            assert_eq!(modular_inverse(odd).wrapping_mul(odd as u64), 1);
        }
    }
}
