//! Which `dev-manifest.json`, if any, speaks of the work under review.

use super::ticket_history::TicketHistory;
use crate::assess::Place;
use crate::error::Result;
use crate::git::{Entry, Objects, Tree};
use crate::model::Manifest;
use crate::workflow::{parse_manifest, read_manifest};

/// `None` if git ignores the manifest, reaches it only through a link, or there is none.
pub(super) fn manifest_in(objects: &Objects, tree: &Tree) -> Result<Option<Entry>> {
    Ok(objects.entry(tree, &Manifest::PATH.into())?.filter(|entry| entry.mode.is_file()))
}

/// The manifest of the new tree, if it is among the changes. One that did not change is about other work.
pub(super) fn changed_manifest(Place { objects, root, old, new, .. }: &Place) -> Result<Option<Manifest>> {
    let (old, new) = (manifest_in(objects, old)?, manifest_in(objects, new)?);
    let changed = new.is_some() && !objects.alike(old.as_ref(), new.as_ref())?;
    let root = root.folder.as_deref().filter(|_| changed);
    root.map(|root| Ok(parse_manifest(root, &objects.load(new.as_ref())?.bytes))).transpose()
}

impl TicketHistory {
    /// For all of the work, up to the checkpoint of a `delivery` or else up to now.
    pub fn manifest(&self, place: &Place, delivery: Option<usize>) -> Result<Option<Manifest>> {
        let is_tracked = manifest_in(&self.objects, &place.old)?.or(manifest_in(&self.objects, &place.new)?);
        let (None, Some(root)) = (is_tracked, &place.root.folder) else { return changed_manifest(place) };
        let checkpoints = &self.checkpoints[..delivery.map_or(self.checkpoints.len(), |index| index + 1)];
        let frozen = checkpoints.iter().rev().find_map(|each| each.capture.manifest.clone());
        let on_disk = read_manifest(root).filter(|_| self.tip().is_none());
        self.store.read(|db| {
            let candidates = match delivery {
                None => [on_disk, frozen],
                // What is on disk may be the next ticket's by now.
                Some(index) if db.another_ticket_followed(&checkpoints[index].id)? => [frozen, None],
                Some(_) => [frozen, on_disk],
            };
            let from_earlier_work = match checkpoints.first() {
                Some(baseline) if baseline.capture.preexisting.is_some() => baseline.capture.manifest.clone(),
                first => db.manifest_before(root, first.map(|first| &first.id))?,
            };
            Ok(candidates.into_iter().flatten().find(|each| Some(each) != from_earlier_work.as_ref()))
        })
    }
}
