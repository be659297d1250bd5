//! `ovr mcp`: the tools, served on standard input and output.

use std::path::Path;
use std::sync::Arc;

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};

use super::moved_project::{self, Recognise};
use super::tools::{TOOLS, Tool};
use crate::error::{Context, Error, Result};
use crate::model::{Json, Program};
use crate::protocol::turn::ToolCaller;
use crate::protocol::{Caller, Handler};
use crate::store::Store;

/// Some agents load tools on demand, and start with these words alone.
const INSTRUCTIONS: &str = "\
A person reviews the files that you change in ovr, each change beside your reason for it. After you edit files, \
call `explain` with one rationale for each reason, listing every place that the reason covers. Its answer says \
what is still unexplained. Ask `why` before you undo a line. Answer review comments with `reply`. Your work is delivered when you stop.";

struct Server {
    program: Option<Program>,
    data_folder: std::path::PathBuf,
}

pub fn serve(program: Option<Program>, data_folder: &Path) -> Result<()> {
    let server = Server { program, data_folder: data_folder.to_owned() };
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let served = runtime.block_on(async {
        let running = server.serve(rmcp::transport::stdio()).await.map_err(|error| {
            Error::failed(format!("no MCP client spoke on standard input: {error}"))
                .hint("An agent runs this command. `ovr setup` tells it to.")
        })?;
        running.waiting().await.map(drop).map_err(|error| Error::failed(error.to_string()))
    });
    // A thread may still be blocked on standard input.
    runtime.shutdown_background();
    served
}

impl Server {
    /// Codex names its conversation in each call, and Claude Code in a variable. The others never do.
    fn conversation_id(&self, context: &RequestContext<RoleServer>) -> Option<(Program, String)> {
        let from_codex =
            context.meta.get("sessionId").and_then(|id| Some((Program::Codex, id.as_str()?.to_owned())));
        let from_claude = || Some((Program::Claude, std::env::var("CLAUDE_CODE_SESSION_ID").ok()?));
        from_codex.or_else(from_claude).filter(|(program, _)| self.program.is_none_or(|own| own == *program))
    }
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("ovr", env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(TOOLS.iter().map(Tool::describe).collect()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let tool = TOOLS.iter().find(|tool| tool.name == request.name);
        let tool = tool
            .ok_or_else(|| ErrorData::invalid_params(format!("there is no tool `{}`", request.name), None))?;
        let (program, conversation) = (self.program, self.conversation_id(&context));
        // The store is opened for each call, since the server outlives any repair or upgrade of it.
        let store = Store::at(&self.data_folder);
        let answer = tokio::task::spawn_blocking(move || {
            let folder = std::env::current_dir().context(|| "cannot find the working directory")?;
            moved_project::follow(&store, &folder, Recognise::ByFolder)?;
            let handler = Handler::new(Arc::new(store), Caller::Direct);
            let arguments = Json::of(&request.arguments.unwrap_or_default())?;
            (tool.call)(&handler, &ToolCaller { program, conversation, folder }, &arguments)
        });
        Ok(match answer.await.map_err(|error| ErrorData::internal_error(error.to_string(), None))? {
            Ok(answer) => CallToolResult::success(vec![ContentBlock::text(answer.text())]),
            Err(error) => CallToolResult::error(vec![ContentBlock::text(error.to_string())]),
        }
        .into())
    }
}
