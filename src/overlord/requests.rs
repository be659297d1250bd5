//! On a later server each question opens a request, which holds its choices and carries the answer to the agent.

use std::time::Duration;

use reqwest::Method;
use serde_json::{Value, json};

use super::http::url_segment;
use super::{Client, Reply, wire};

/// The server can take 25 seconds to hand an answer over.
const ANSWER_TIMEOUT: Duration = Duration::from_secs(40);
/// A request has only this many UTF-16 units of its question.
const SUMMARY_LENGTH: usize = 2000;

impl Client {
    /// The request that the `ask` event opened. `None` on a server without requests.
    pub fn request_of(&self, mission_id: &str, ask: &wire::Event) -> Reply<Option<wire::AgentRequest>> {
        if self.lacks_requests_route.get().is_some() {
            return Ok(None);
        }
        let path = format!("/api/agent-requests?missionId={}", url_segment(mission_id));
        let read =
            |mut reply: Value| serde_json::from_value(reply.get_mut("requests").map(Value::take).into());
        let requests: Vec<wire::AgentRequest> = match self.read(&path, read) {
            Err(fault) if fault.is_not_found() && fault.is_wrong_api => {
                _ = self.lacks_requests_route.set(());
                return Ok(None);
            }
            reply => reply?,
        };
        // The event does not name its request, and one that was answered in another way stays open.
        let matching = requests.into_iter().filter(|request| request.asks(ask));
        Ok(matching.max_by_key(|request| request.created_at))
    }

    /// Answers with the option at the index `choice`, or else with `text`. Returns how far that has got.
    pub fn resolve(
        &self,
        request: &wire::AgentRequest,
        choice: Option<usize>,
        text: &str,
    ) -> Reply<wire::Channel> {
        let resolution = match choice.and_then(|index| request.options.get(index)) {
            Some(option) => json!({"optionId": option.option_id}),
            None => json!({"text": text}),
        };
        let path = format!("/api/agent-requests/{}/resolve", url_segment(&request.id));
        let body = json!({"expectedRevision": request.revision, "resolution": resolution});
        let reply = self.http.send_with_timeout(&Method::POST, &path, &body, ANSWER_TIMEOUT)?;
        self.decode(reply["request"]["delivery"].clone(), serde_json::from_value)
    }
}

impl wire::AgentRequest {
    fn asks(&self, ask: &wire::Event) -> bool {
        // The last few units are left out: the cut may have split a character, or added a mark.
        let start = |text: &str| Vec::from_iter(text.trim().encode_utf16().take(SUMMARY_LENGTH - 10));
        let objectives = self.objective_id.as_ref().zip(ask.objective_id.as_ref());
        matches!(&*self.kind, "question" | "choice")
            && objectives.is_none_or(|(ours, asking)| ours == asking)
            && start(&self.summary) == start(&ask.summary)
    }

    pub fn can_be_resolved(&self) -> bool {
        self.status == "open" && matches!(&*self.delivery.mode, "latch" | "control_plane")
    }
}
