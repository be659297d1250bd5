// Written by `ovr setup`, which replaces it. `ovr setup opencode --remove` takes it out.
// OpenCode has no command hooks, so this passes its events to `ovr hook` in Claude Code's shape.
// @ts-check
import { execFile, spawnSync } from "node:child_process"

/** @type {string[]} */
const [binary, ...hookArgs] = OVR_HOOK_COMMAND

/** `opencode run` exits as soon as its session is idle, so there a stop cannot be refused. */
const exitsWhenIdle = process.argv.includes("run")

/**
 * @param {object} event
 * @param {string[]} flags
 * @returns {Promise<{code: unknown, stdout: string, stderr: string}>}
 */
const call = (event, ...flags) =>
  new Promise((resolve) => {
    const child = execFile(binary, [...hookArgs, ...flags], { maxBuffer: Infinity }, (error, stdout, stderr) =>
      resolve({ code: error?.code ?? 0, stdout, stderr }),
    )
    child.stdin?.on("error", () => {}).end(JSON.stringify(event))
  })

/** @param {{client: any, directory: string}} plugin */
export const Ovr = async ({ client, directory }) => {
  /** @type {Map<string, string>} A helper's session, and the one that started it. */
  const parents = new Map()
  /** @type {Map<string, {promptId?: string, context?: string, lastMessage?: string, failed?: boolean}>} */
  const turns = new Map()
  /** @type {Map<string, object>} Each main session's agent and model, which a prompt would otherwise reset. */
  const choices = new Map()

  /** @type {(id: string) => string} */
  const mainSession = (id) => (parents.has(id) ? mainSession(parents.get(id) ?? "") : id)
  /** @type {(name: string, id: string, fields?: object) => object} */
  const eventOf = (name, id, fields) => ({ hook_event_name: name, session_id: mainSession(id), cwd: directory, ...fields })
  /** @type {(id: string, text: string) => Promise<unknown>} */
  const prompt = (id, text) =>
    client.session.prompt({ path: { id }, body: { ...choices.get(id), parts: [{ type: "text", text }] } })
  /** @type {(id: string, fields?: object) => unknown} It blocks, since OpenCode is about to exit. */
  const end = (id, fields) => spawnSync(binary, hookArgs, { input: JSON.stringify(eventOf("SessionEnd", id, fields)) })

  /** @type {(event: object) => Promise<any>} */
  const hook = async (event) => {
    const reply = JSON.parse((await call(event)).stdout || "{}")
    if (reply.systemMessage) client.tui?.showToast({ body: { message: reply.systemMessage, variant: "warning" } })
    return reply
  }

  /** @type {(id: string, lastMessage?: string) => Promise<unknown>} */
  const stop = async (id, lastMessage) => {
    const fields = { last_assistant_message: lastMessage }
    if (exitsWhenIdle) return end(id, fields)
    const { reason } = await hook(eventOf("Stop", id, fields))
    if (reason) return prompt(id, reason)
    const waited = await call(eventOf("Stop", id), "--wait")
    if (waited.code === 2) return prompt(id, waited.stderr)
  }

  /** @type {Record<string, (input: any, output: any) => Promise<void>>} */
  const handlers = {
    dispose: async () => choices.forEach((_, id) => end(id)),
    event: async ({ event: { type, properties } }) => {
      const turn = turns.get(properties?.part?.sessionID ?? properties?.sessionID)
      if (type === "session.created" && properties.info.parentID) {
        parents.set(properties.info.id, properties.info.parentID)
      } else if (type === "message.part.updated" && turn) {
        const { type, messageID, text } = properties.part
        if (type === "text" && messageID !== turn.promptId) turn.lastMessage = text
      } else if (type === "session.error" && turn) {
        // The user pressed Escape, or the model failed. Neither is the end of the work.
        turn.failed = true
      } else if (type === "session.idle" && turn) {
        turns.delete(properties.sessionID)
        if (!turn.failed) stop(properties.sessionID, turn.lastMessage).catch(() => {})
      }
    },
    "chat.message": async ({ sessionID }, { message, parts }) => {
      if (parents.has(sessionID)) return
      const typed = parts.filter((/** @type {any} */ part) => part.type === "text" && !part.synthetic)
      const text = typed.map((/** @type {any} */ part) => part.text).join("\n")
      // `opencode run` puts its argument in quotes.
      const fields = { prompt: exitsWhenIdle ? text.replace(/^"([^"]*)"$/, "$1") : text, model: message?.model?.modelID }
      choices.set(sessionID, { agent: message?.agent, model: message?.model, variant: message?.model?.variant })
      const reply = await hook(eventOf("UserPromptSubmit", sessionID, fields))
      turns.set(sessionID, { promptId: message?.id, context: reply.hookSpecificOutput?.additionalContext })
    },
    "experimental.chat.system.transform": async ({ sessionID }, output) => {
      const context = turns.get(mainSession(sessionID))?.context
      if (context) output.system.push(context)
    },
    "tool.execute.after": async ({ tool, sessionID, args }, output) => {
      if (!/^(write|edit|multiedit|patch|apply_patch|bash)$/.test(tool)) return
      const reply = await hook(eventOf("PostToolUse", sessionID, { tool_name: tool, tool_input: args }))
      if (reply.hookSpecificOutput) output.output += `\n\n${reply.hookSpecificOutput.additionalContext}`
    },
    "shell.env": async ({ sessionID }, output) => {
      if (sessionID) output.env.OPENCODE_SESSION_ID = mainSession(sessionID)
    },
  }
  return handlers
}
