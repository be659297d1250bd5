//! Asks why a line is there.

use crate::console::review::dialogs::WhyDialog;
use crate::console::review::layout::Body;
use crate::console::review::state::Review;
use crate::console::view::Cx;
use crate::model::Side;

impl Review {
    /// A line that the change replaces or leaves alone is asked about as it was before.
    pub(super) fn ask_why(&mut self, cx: &mut Cx) {
        let (place, layout) = self.cursor(cx);
        if let Some(conversion) = layout.text.as_ref().and_then(|text| text.file.review.conversion.as_ref()) {
            return cx.say(format!(
                "These lines are read through {conversion}, so git cannot tell who wrote them."
            ));
        }
        let row = layout.rows.get(place.row).filter(|row| matches!(row.body, Body::Code(_)));
        let line = [Side::Old, Side::New].into_iter().find_map(|side| Some((side, row?.line_on(side)? + 1)));
        match layout.path.clone().zip(line) {
            Some((path, line)) => self.dialog = Some(Box::new(WhyDialog::new(path, line, &self.content, cx))),
            None => cx.say("Put the cursor on a line of code to see why it is there."),
        }
    }
}
