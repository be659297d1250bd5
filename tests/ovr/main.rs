//! The one integration-test binary. Its tests drive the real `ovr`, but for those of the imports and the links.

#![allow(clippy::unwrap_used)]

mod agents;
mod agrees_with_git;
mod approvals;
mod checks;
mod commit;
mod commit_messages;
mod console;
mod coverage_command;
mod demo;
mod everyday;
mod failing_git;
mod flags;
mod formatting;
mod frozen_delivery;
mod imports;
mod incoming;
mod install;
mod manual;
mod moved_project;
mod overlord;
mod places;
mod protocol;
mod random_flows;
mod report_command;
mod repositories;
mod revert;
mod reverted;
mod reviewing;
mod side_commits;
mod stored_formats;
mod support;
mod ticket_coverage;
mod ticket_search;
mod vanishing_files;
mod workflow;
