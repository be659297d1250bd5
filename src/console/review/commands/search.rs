//! Starting a search, and going from match to match.

use crate::console::keys::Action;
use crate::console::review::Review;
use crate::console::review::compared::File;
use crate::console::review::content::Content;
use crate::console::review::layout::Inputs;
use crate::console::review::matches::Search;
use crate::console::review::search::Pattern;
use crate::console::view::Cx;

impl Review {
    /// Without a pattern, it repeats the last search.
    pub(in crate::console::review) fn start_search(&mut self, typed: Option<Pattern>, cx: &mut Cx) {
        if let Some(plain) = typed {
            let (stream, inputs) = self.view(cx);
            let (search, fault) = Search::start(plain, stream.shape(), inputs);
            let text = &self.search.insert(search).pattern.text;
            if let Some(fault) = fault {
                return cx.say(format!("No match for \"{text}\", and it is no regular expression: {fault}."));
            }
        }
        self.find(true, cx);
    }

    pub(super) fn find(&mut self, forward: bool, cx: &mut Cx) {
        let inputs = Inputs { content: &self.content, folds: &self.folds, cx };
        self.search.iter_mut().for_each(|search| search.catch_up(self.stream.shape(), inputs));
        let Some(pattern) = self.search.as_ref().map(|search| search.pattern.clone()) else {
            return cx.say(format!("Press {} to search.", cx.keys.name(Action::Search)));
        };
        let expanded: Vec<u64> = self.folds.expanded_files().collect();
        let likely = |file: &File, content: &Content| {
            expanded.contains(&file.version) || pattern.may_be_in(file, content)
        };
        let so_far =
            if self.content.shown().findings.is_none() { " in the files compared so far" } else { "" };
        let from = self.cursor(cx).0;
        if !self.go_wrapping(forward, cx, likely, |layout, _| pattern.rows(layout)) {
            return cx.say(format!("No match for \"{}\"{so_far}.", pattern.text));
        }
        let (place, layout) = self.cursor(cx);
        let inputs = Inputs { content: &self.content, folds: &self.folds, cx };
        let Some(search) = &mut self.search else { return };
        let position = search.position(place, &pattern.rows(&layout), self.stream.shape(), inputs);
        let kind = if pattern.is_regex { "the regular expression " } else { "" };
        let wrapped = match forward {
            true if place < from => " Went on from the top.",
            false if place > from => " Went on from the end.",
            _ => "",
        };
        cx.say(format!("{position} for {kind}\"{}\"{so_far}.{wrapped}", pattern.text));
    }
}
