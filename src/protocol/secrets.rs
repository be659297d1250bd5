//! The server's bearer token, and URLs signed for one method, one object and a limited time.

use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use hmac::{Hmac, KeyInit, Mac};
use reqwest::Url;
use sha2::Sha256;

use crate::config::make_private_folder;
use crate::error::{Context, Error, Kind, Result};
use crate::model::words;

words!(Access, "method" { Get = "GET", Put = "PUT" });

/// The token that the server uses when `OVR_TOKEN` is not set, and the file that keeps it.
pub fn stored_token(data: &Path) -> Result<(String, PathBuf)> {
    let file = data.join("token");
    // `ovld` takes a token from OVERLORD_AGENT_TOKEN only if it starts like this.
    Ok((secret(&file, "oat_")?, file))
}

/// Reads a secret, and creates it on first use. Only the user can read its file.
fn secret(file: &Path, prefix: &str) -> Result<String> {
    let folder = file.parent().unwrap_or(file);
    if !file.exists() {
        make_private_folder(folder)?;
        let make = || {
            let mut draft = tempfile::NamedTempFile::new_in(folder)?;
            writeln!(draft, "{prefix}{}{}", uuid::Uuid::new_v4().simple(), uuid::Uuid::new_v4().simple())?;
            draft.as_file().sync_all()?;
            match draft.persist_noclobber(file) {
                Err(failure) if failure.error.kind() != ErrorKind::AlreadyExists => Err(failure.error),
                _ => Ok(()),
            }
        };
        make().context(|| format!("cannot write {}", file.display()))?;
    }
    let secret = std::fs::read_to_string(file).context(|| format!("cannot read {}", file.display()))?;
    let empty =
        Error::failed(format!("{} is empty", file.display())).hint("Remove it, and a new one is made.");
    Some(secret.trim().to_owned()).filter(|secret| !secret.is_empty()).ok_or(empty)
}

#[derive(Clone)]
pub struct Signer(Hmac<Sha256>);

#[derive(serde::Serialize, schemars::JsonSchema)]
pub struct SignedUrl {
    pub method: &'static str,
    pub url: String,
    pub token: String,
}

impl Signer {
    pub fn of(data: &Path) -> Result<Self> {
        let key = secret(&data.join("signing-key"), "")?;
        Hmac::new_from_slice(key.as_bytes())
            .map(Self)
            .map_err(|_| Error::failed("the signing key is unusable"))
    }

    pub fn url(&self, origin: &str, access: Access, storage_path: &str, seconds: usize) -> Result<SignedUrl> {
        let expires = (jiff::Timestamp::now().as_second() + seconds as i64).to_string();
        let token = self.token(access, storage_path, &expires);
        let unusable = || Error::invalid(format!("`{origin}` is not an address to make a URL from"));
        let mut url = Url::parse(origin).map_err(|_| unusable())?;
        url.path_segments_mut()
            .map_err(|()| unusable())?
            .clear()
            .push("files")
            .extend(storage_path.split('/'));
        url.query_pairs_mut().append_pair("expires", &expires).append_pair("token", &token);
        Ok(SignedUrl { method: access.word(), url: url.into(), token })
    }

    pub fn verify(&self, access: Access, path: &str, expires: &str, token: &str, now: i64) -> Result<()> {
        let cause = if !self.same(token, &self.token(access, path, expires)) {
            format!("the URL's signature is invalid: it was altered, or is not for {access}")
        } else if expires.parse::<i64>().is_ok_and(|expires| now <= expires) {
            return Ok(());
        } else {
            "the URL has expired".into()
        };
        Err(Error::new(Kind::Denied, cause).hint("Ask for a new URL, and use it exactly as it is printed."))
    }

    /// Compares secrets in constant time, so that timing does not reveal where they differ.
    pub fn same(&self, given: &str, wanted: &str) -> bool {
        let digest = |secret: &str| self.0.clone().chain_update(secret).finalize();
        digest(given) == digest(wanted)
    }

    fn token(&self, access: Access, storage_path: &str, expires: &str) -> String {
        let signed = serde_json::json!([access, storage_path, expires]).to_string();
        hex::encode(self.0.clone().chain_update(signed).finalize().into_bytes())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_token_holds_for_one_method_object_and_time() {
        let folder = tempfile::tempdir().unwrap();
        let signer = Signer::of(folder.path()).unwrap();
        let token = signer.token(Access::Get, "1/a", "100");
        let verify = |access, path, expires, now| {
            signer.verify(access, path, expires, &token, now).map_err(|error| error.cause)
        };
        assert_eq!(verify(Access::Get, "1/a", "100", 100), Ok(()));
        assert_eq!(verify(Access::Get, "1/a", "100", 101), Err("the URL has expired".into()));
        for altered in [
            verify(Access::Put, "1/a", "100", 0),
            verify(Access::Get, "1/b", "100", 0),
            verify(Access::Get, "1/a", "999", 0),
        ] {
            assert!(altered.unwrap_err().contains("signature is invalid"));
        }
        let elsewhere = tempfile::tempdir().unwrap();
        assert!(Signer::of(elsewhere.path()).unwrap().verify(Access::Get, "1/a", "100", &token, 0).is_err());
    }
}
