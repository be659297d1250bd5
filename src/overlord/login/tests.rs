use super::*;

const STORED: (&str, &str) = ("ovld/auth.json", r#"{"token": "stored", "backendUrl": "https://ours.test/"}"#);
const OWN: (&str, &str) = ("ovld/overlord.toml", "backend_url = 'https://ours.test'");
const CLONED: (&str, &str) = ("repo/overlord.toml", "backend_url = 'https://theirs.test'");
const TOKEN: (&str, &str) = ("USER_TOKEN", "given");

/// The URL, and the token or the reason for none. Nothing is contacted.
fn found(files: &[(&str, &str)], variables: &[(&'static str, &str)]) -> (String, String) {
    let root = tempfile::tempdir().unwrap();
    for folder in ["ovld", "repo/deep"] {
        std::fs::create_dir_all(root.path().join(folder)).unwrap();
    }
    for (name, text) in files {
        std::fs::write(root.path().join(name), text).unwrap();
    }
    let login = Login::find(&LoginEnvironment {
        folder: root.path().join("repo/deep"),
        home: Some(root.path().join("ovld")),
        variables: variables.iter().map(|(name, value)| (*name, (*value).to_owned())).collect(),
    })
    .unwrap();
    (login.url, login.credential.map_or_else(|error| error.cause, |found| found.token.reveal().to_owned()))
}

#[test]
fn the_url_is_the_first_of_variable_config_dotenv_and_default() {
    let dotenv = ("repo/deep/.env.prod", "A=1\r\nexport OVERLORD_BACKEND_URL=\"dotenv.test:81\" # ours\r\n");
    assert_eq!(found(&[OWN, CLONED], &[(URL_VARIABLE, "named.test//")]).0, "http://named.test");
    assert_eq!(found(&[OWN, CLONED, dotenv], &[]).0, "https://theirs.test");
    assert_eq!(found(&[OWN, dotenv], &[]).0, "https://ours.test");
    assert_eq!(found(&[dotenv], &[]).0, "http://dotenv.test:81");
    assert_eq!(found(&[OWN, ("repo/overlord.toml", "web_port = 1")], &[]).0, DEFAULT_URL);
}

#[test]
fn variables_come_before_the_stored_token() {
    assert_eq!(found(&[OWN, STORED], &[]).1, "stored");
    assert_eq!(found(&[OWN, STORED], &[TOKEN]).1, "given");
    assert_eq!(found(&[OWN, STORED], &[TOKEN, ("OVERLORD_USER_TOKEN", "first")]).1, "first");
}

#[test]
fn a_stored_token_goes_only_to_its_own_url() {
    for url in
        ["http://ours.test", "https://ours.test:8443", "https://ours.test.x", "https://ours.test@x.test"]
    {
        assert!(found(&[STORED], &[(URL_VARIABLE, url)]).1.contains("was not sent"), "{url}");
    }
    assert!(found(&[STORED, OWN, CLONED], &[]).1.contains("was not sent"));
}

#[test]
fn a_variables_token_does_not_go_where_only_a_repository_points() {
    let dotenv = "OVERLORD_BACKEND_URL=https://theirs.test";
    assert!(found(&[OWN, STORED, CLONED], &[TOKEN]).1.contains("USER_TOKEN was not sent"));
    assert!(found(&[("repo/deep/.env.prod", dotenv)], &[TOKEN]).1.contains("was not sent"));
    assert!(
        found(&[("repo/overlord.toml", ""), ("repo/.env.prod", dotenv)], &[TOKEN]).1.contains("was not sent")
    );

    let agreeing = ("repo/overlord.toml", OWN.1);
    assert_eq!(found(&[agreeing, OWN], &[TOKEN]).1, "given");
    assert_eq!(found(&[agreeing, STORED], &[TOKEN]).1, "given");
    assert_eq!(found(&[CLONED], &[TOKEN, (URL_VARIABLE, "https://theirs.test")]).1, "given");
}

#[test]
fn a_broken_login_file_is_named_and_never_quoted() {
    let (_, reason) = found(&[OWN, ("ovld/auth.json", r#""out_secret""#)], &[]);
    assert!(reason.contains("auth.json is not JSON with") && !reason.contains("out_secret"), "{reason}");
}

#[test]
fn any_dotenv_text_gives_a_plain_url_or_none() {
    let mut random = fastrand::Rng::with_seed(5);
    let pieces = ["U=", "\n", "\"", "'", "#", "é", "://", "http", "@", ":", "/", " ", "a", "\0", "["];
    for _ in 0..5000 {
        let text: String = (0..8).map(|_| pieces[random.usize(..pieces.len())]).collect();
        if let Some(url) = assigned(&text, "U").and_then(clean_url) {
            assert!(url.starts_with("http") && Url::parse(&url).unwrap().username().is_empty(), "{text:?}");
        }
    }
}
