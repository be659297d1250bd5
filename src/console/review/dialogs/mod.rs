//! The review screen's dialogs. Each takes all keys while it is open, and owns its state and its jobs.

mod approval;
mod approval_list;
mod checkout;
mod composer;
mod dialog;
mod search_box;
mod send_back;
mod why;

pub use approval::Approval;
pub use checkout::Checkout;
pub use composer::Composer;
pub use dialog::{Dialog, Outcome};
pub use search_box::SearchBox;
pub use send_back::{FeedbackDraft, SendBack, copy};
pub use why::WhyDialog;
