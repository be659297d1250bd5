//! Finds the server and the token where `ovld` does, and decides whether that token may go there.

use std::collections::HashMap;
use std::fmt;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use reqwest::Url;
use serde::Deserialize;

use super::ovld::read_text;
use crate::config::TomlFile;
use crate::error::{Error, Result};

const URL_VARIABLE: &str = "OVERLORD_BACKEND_URL";
const TOKEN_VARIABLES: [&str; 3] = ["OVERLORD_USER_TOKEN", "OVLD_USER_TOKEN", "USER_TOKEN"];
const DEFAULT_URL: &str = "http://127.0.0.1:4310";
const CONFIG_FILE: &str = "overlord.toml";

/// The folder and variables in which a login is looked for.
pub struct LoginEnvironment {
    folder: PathBuf,
    /// `ovld`'s data folder.
    pub home: Option<PathBuf>,
    variables: HashMap<&'static str, String>,
}

impl LoginEnvironment {
    pub fn of(folder: &Path) -> Self {
        let variable = |name: &str| {
            std::env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
        };
        let names = TOKEN_VARIABLES.into_iter().chain([URL_VARIABLE]);
        let home = variable("OVLD_HOME").map(PathBuf::from);
        Self {
            folder: folder.to_owned(),
            home: home.or_else(|| Some(std::env::home_dir()?.join(".ovld"))),
            variables: names.filter_map(|name| Some((name, variable(name)?))).collect(),
        }
    }

    fn own_config(&self) -> Option<PathBuf> {
        self.home.as_ref().map(|home| home.join(CONFIG_FILE)).filter(|file| file.is_file())
    }
}

/// A secret. It has no `Display`, and its `Debug` says nothing.
#[derive(Clone, PartialEq, Eq, Deserialize)]
pub struct Token(String);

impl Token {
    pub(super) fn reveal(&self) -> &str {
        self.0.trim()
    }
}

impl fmt::Debug for Token {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("Token")
    }
}

#[derive(Clone, Debug)]
pub struct Credential {
    pub(super) token: Token,
    /// The variable or the file that holds it.
    pub origin: String,
    pub expires_at: Option<Timestamp>,
}

#[derive(Clone, Debug)]
pub struct Login {
    /// With no slash at its end, and no user or password in it.
    pub url: String,
    /// The variable or the file that names it.
    pub url_origin: String,
    /// The token for that URL, or why there is none.
    pub credential: Result<Credential>,
}

impl Login {
    pub fn find(around: &LoginEnvironment) -> Result<Self> {
        let stored = around.home.as_ref().map_or(Ok(None), |home| AuthFile::read(&home.join("auth.json")));
        let own_config = around.own_config();
        let named = match around.variables.get(URL_VARIABLE) {
            Some(url) => ServerUrl::new(url, URL_VARIABLE.to_owned(), false)?,
            None => {
                let mut above = around.folder.ancestors().map(|folder| folder.join(CONFIG_FILE));
                let config = above.find(|file| file.is_file()).or_else(|| own_config.clone());
                let is_wrong_api = config.is_none() || config != own_config;
                let beside = config.as_deref().and_then(Path::parent).unwrap_or(&around.folder);
                ServerUrl::in_files(config.as_deref(), Some(beside), is_wrong_api)?
            }
        };
        let stored_here = matches!(&stored, Ok(Some(stored)) if stored.url == named.url);
        let users_own = || {
            let beside = own_config.as_deref().and_then(Path::parent);
            ServerUrl::in_files(own_config.as_deref(), beside, false).is_ok_and(|own| own.url == named.url)
        };
        let from_environment =
            TOKEN_VARIABLES.into_iter().find_map(|name| Some((name, around.variables.get(name)?)));
        let credential = match from_environment {
            Some((name, token)) if !named.is_wrong_api || stored_here || users_own() => {
                Ok(Credential { token: Token(token.clone()), origin: name.to_owned(), expires_at: None })
            }
            Some((name, _)) => Err(Error::invalid(format!(
                "{name} was not sent, as only {} names {}",
                named.origin, named.url
            ))
            .hint(format!("If you trust that server, set {URL_VARIABLE} to it."))),
            None => stored.and_then(|stored| AuthFile::for_url(stored, &named.url)),
        };
        Ok(Self { url: named.url, url_origin: named.origin, credential })
    }

    /// Whether the server is on this machine, going by its address.
    pub fn is_local(&self) -> bool {
        Url::parse(&self.url)
            .is_ok_and(|url| matches!(url.host_str(), Some("127.0.0.1" | "localhost" | "[::1]")))
    }

    /// Removes the token from a message that a server or a library wrote.
    pub(super) fn redact(&self, text: &str) -> String {
        match &self.credential {
            Ok(credential) => text.replace(credential.token.reveal(), "[token]"),
            Err(_) => text.to_owned(),
        }
    }
}

/// A server's URL, and what named it.
struct ServerUrl {
    url: String,
    origin: String,
    /// It comes from a file that a cloned repository could have brought.
    is_wrong_api: bool,
}

impl ServerUrl {
    fn new(url: &str, origin: String, is_wrong_api: bool) -> Result<Self> {
        match clean_url(url) {
            Some(url) => Ok(Self { url, origin, is_wrong_api }),
            None => Err(Error::invalid(format!("{origin} does not hold an http or https URL"))
                .hint("Write it like https://overlord.example.com.")),
        }
    }

    fn in_files(config: Option<&Path>, beside: Option<&Path>, is_wrong_api: bool) -> Result<Self> {
        #[derive(Deserialize)]
        struct Config {
            backend_url: Option<String>,
        }
        if let Some(file) = config.map(TomlFile::read).transpose()?.flatten()
            && let Some(url) = file.parse::<Config>()?.backend_url.filter(|url| !url.trim().is_empty())
        {
            return Self::new(&url, file.name, is_wrong_api);
        }
        if let Some(file) = beside.map(|folder| folder.join(".env.prod"))
            && let Some(url) = read_text(&file)?.as_deref().and_then(|text| assigned(text, URL_VARIABLE))
        {
            return Self::new(url, file.display().to_string(), is_wrong_api);
        }
        Self::new(DEFAULT_URL, "the default".to_owned(), false)
    }
}

fn clean_url(text: &str) -> Option<String> {
    let text = text.trim();
    let mut url =
        Url::parse(&if text.contains("://") { text.to_owned() } else { format!("http://{text}") }).ok()?;
    url.set_username("").and(url.set_password(None)).ok()?;
    url.set_query(None);
    url.set_fragment(None);
    matches!(url.scheme(), "http" | "https").then(|| url.as_str().trim_end_matches('/').to_owned())
}

/// The last value that a dotenv file gives `name`.
fn assigned<'a>(text: &'a str, name: &str) -> Option<&'a str> {
    let value = text.split(['\n', '\r']).rev().find_map(|line| {
        let (key, value) = line.split_once('=')?;
        (key.trim().trim_start_matches("export ").trim() == name).then_some(value.trim())
    })?;
    let value = match value.strip_prefix(['"', '\'', '`']) {
        Some(quoted) => quoted.split(['"', '\'', '`']).next(),
        None => value.split('#').next(),
    };
    value.map(str::trim).filter(|value| !value.is_empty())
}

/// `auth.json`.
struct AuthFile {
    url: String,
    credential: Credential,
}

impl AuthFile {
    fn read(path: &Path) -> Result<Option<Self>> {
        let Some(text) = read_text(path)? else { return Ok(None) };
        // The parser's own message could quote the token.
        let parsed = serde_json::from_str::<serde_json::Value>(&text).ok().and_then(|file| {
            let token = file["token"].as_str().filter(|token| !token.trim().is_empty())?;
            let credential = Credential {
                token: Token(token.to_owned()),
                origin: path.display().to_string(),
                expires_at: file["expiresAt"].as_str().and_then(|time| time.parse().ok()),
            };
            Some(Self { url: clean_url(file["backendUrl"].as_str()?)?, credential })
        });
        parsed.map(Some).ok_or_else(|| {
            Error::invalid(format!("{} is not JSON with a `token` and a `backendUrl`", path.display()))
                .hint("Run `ovld auth login` to write it again.")
        })
    }

    fn for_url(stored: Option<Self>, url: &str) -> Result<Credential> {
        match stored {
            Some(stored) if stored.url == url => Ok(stored.credential),
            Some(stored) => Err(Error::invalid(format!(
                "the stored token was not sent, as it is for {} and not for {url}",
                stored.url
            ))
            .hint(format!("Run `ovld auth login` for this server, or set {URL_VARIABLE} to that one."))),
            None => Err(Error::invalid(format!("no login was found for {url}"))
                .hint("Run `ovld auth login`, or set OVERLORD_USER_TOKEN.")),
        }
    }
}

#[cfg(test)]
mod tests;
