//! The cryptography behind HTTPS.

/// Must come before any HTTP client is built.
pub fn install_provider() {
    #[allow(deprecated, reason = "ring has no post-quantum key exchange, but is far smaller to build")]
    let provider = rustls::crypto::ring::default_provider();
    // Only fails when one is installed already.
    _ = provider.install_default();
}
