//! Files that git stores differently from how they are on disk: clean filters, line ends, encodings.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::run::{Running, failure};
use super::tree::Content;
use super::{Entry, Mode, Objects, Tree, Worktree, disk, oid};
use crate::error::Result;
use crate::model::RepoPath;

pub(super) const CHECK: &[&str] = &["check-attr", "-z", "--stdin", "--all"];

/// Paths given to one `git hash-object`, well within any system's limit on arguments.
const BATCH: usize = 200;

#[derive(Default)]
pub(super) struct Attributes {
    /// Attributes such as `filter=lfs`, under which only git can compute the stored content.
    pub filters: Vec<String>,
    /// `Some(true)` for `text`, `Some(false)` for `-text`.
    text: Option<bool>,
    /// git decides by looking at the file.
    automatic: bool,
}

/// Replaces such files in `tree` with what `git add` would store. `check` is a running `CHECK`.
pub(super) fn apply(
    worktree: &Worktree,
    objects: &Objects,
    tree: &mut Tree,
    check: Running,
    autocrlf: bool,
) -> Result<()> {
    let overlay = Arc::clone(&tree.overlay);
    let files = overlay.iter().filter_map(|(path, entry)| Some((path, entry.as_ref()?)));
    let files =
        files.filter(|(_, entry)| entry.mode.is_file() && matches!(entry.content, Content::Disk { .. }));
    let attributes = ask(check, files.clone().map(|(path, _)| path))?;
    let mut converted = Vec::new();
    for (path, entry) in files {
        let none = Attributes::default();
        let Attributes { filters, text, automatic } = attributes.get(path).unwrap_or(&none);
        let mut converts = !filters.is_empty();
        if !converts && text.unwrap_or(*automatic || autocrlf) {
            // git leaves alone a file that it guessed to be text and that was committed with CRLF.
            let committed = Tree { root: tree.root, ..Tree::default() };
            converts = has_crlf(&objects.load(Some(entry))?.bytes)
                && (text.is_some()
                    || !has_crlf(&objects.load(objects.entry(&committed, path)?.as_ref())?.bytes));
            // git reports any change of size as a change, even if only line ends differ, so compare the content.
            if let (false, Content::Disk { root, .. }) = (converts, entry.content.clone()) {
                let content = Content::Disk { root, path: path.clone(), unlike: None };
                tree.set(path.clone(), Some(Entry { mode: entry.mode, content }));
            }
        }
        if converts {
            converted.push((path.clone(), entry.mode));
        }
    }
    if converted.is_empty() { Ok(()) } else { convert(worktree, tree, &converted) }
}

/// Has git store `files` in a scratch folder, and puts the results into `tree`.
fn convert(worktree: &Worktree, tree: &mut Tree, mut files: &[(RepoPath, Mode)]) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let written = git2::Odb::new_ext(worktree.format)?;
    written.add_disk_alternate(&scratch.path().to_string_lossy())?;
    let lfs_storage = format!("lfs.storage={}", scratch.path().join("lfs").display());
    while !files.is_empty() {
        let batch = &files[..files.len().min(BATCH)];
        let output = worktree
            .git(&["-c", &lfs_storage, "-c", "core.safecrlf=false", "hash-object", "-w", "--"])
            .args(batch.iter().map(|(path, _)| path.as_path()))
            .env("GIT_OBJECT_DIRECTORY", scratch.path())
            .start()?
            .finish(&[])?;
        let mut done = 0;
        for ((path, mode), id) in batch.iter().zip(String::from_utf8_lossy(&output.stdout).lines()) {
            let content = Content::Memory(written.read(oid(id)?)?.data().into());
            tree.set(path.clone(), Some(Entry { mode: *mode, content }));
            done += 1;
        }
        // git stops at the first file that it cannot read. If that one has vanished, the rest are asked for again.
        if let Some((path, _)) = batch.get(done) {
            let (on_disk, said) = (worktree.root.join(path.as_path()), output.stderr.trim_ascii_end());
            let could_not_open = said.starts_with(b"fatal: could not open") && disk::says_absent(said);
            if !could_not_open && !disk::is_gone(&on_disk) && !on_disk.is_dir() {
                return Err(failure(&output));
            }
            tree.set(path.clone(), None);
            done += 1;
        }
        files = &files[done..];
    }
    Ok(())
}

pub(super) fn ask<'a>(
    check: Running,
    paths: impl Iterator<Item = &'a RepoPath>,
) -> Result<BTreeMap<RepoPath, Attributes>> {
    // The `./` keeps git from reading a leading `:` as magic.
    let asked: Vec<&[u8]> = paths.flat_map(|path| [b"./", path.as_bytes(), b"\0"]).collect();
    Ok(parse(&check.succeed(&asked.concat())?.stdout))
}

fn has_crlf(bytes: &[u8]) -> bool {
    memchr::memmem::find(bytes, b"\r\n").is_some()
}

fn parse(output: &[u8]) -> BTreeMap<RepoPath, Attributes> {
    let mut found: BTreeMap<RepoPath, Attributes> = BTreeMap::new();
    let fields: Vec<&[u8]> = output.split(|&byte| byte == 0).collect();
    for &[path, name, value] in fields.as_chunks::<3>().0 {
        let attributes = found.entry(path.strip_prefix(b"./").unwrap_or(path).into()).or_default();
        match (name, value) {
            (b"text" | b"crlf", b"unset") => attributes.text = Some(false),
            (_, b"unset" | b"unspecified") => {}
            (b"ident", _) => attributes.filters.push("ident".into()),
            (b"filter" | b"working-tree-encoding", _) => {
                attributes.filters.push(String::from_utf8_lossy(&[name, b"=", value].concat()).into_owned());
            }
            (b"text" | b"crlf", b"auto") | (b"eol", _) => attributes.automatic = true,
            (b"text" | b"crlf", _) => attributes.text = Some(true),
            _ => {}
        }
    }
    found
}
