// Connects this agent to lore's hooks. `lore-why setup` wrote it, and keeps it current unless
// you edit it. Where lore is not installed it does nothing.
import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { delimiter, isAbsolute, join } from "node:path";

const HOOKS = {
  SessionStart: ["brief", "--format", "hook-json"],
  UserPromptSubmit: ["remind", "--hook"],
  PreToolUse: ["guard", "--hook"],
  Stop: ["hook", "stop"],
  PreCompact: ["hook", "compact"],
};
const SECONDS = 15;
const KEPT_MESSAGES = 200;

// Never from the working folder, which Windows would try first: anyone may commit a program.
function findLore() {
  const name = process.platform === "win32" ? "lore-why.exe" : "lore-why";
  const folders = (process.env.PATH ?? "").split(delimiter).filter((folder) => isAbsolute(folder));
  return folders.map((folder) => join(folder, name)).find((path) => existsSync(path));
}

// Resolves to the hook's output, or to "" after any failure.
function run(event, fields) {
  return new Promise((resolve) => {
    const program = findLore();
    if (process.env.LORE_NO_HOOKS || !program) return resolve("");
    const options = { stdio: ["pipe", "pipe", "ignore"], windowsHide: true };
    const child = spawn(program, HOOKS[event], options);
    const timer = setTimeout(() => child.kill(), SECONDS * 1000);
    let output = "";
    const finish = () => {
      clearTimeout(timer);
      resolve(output.trim());
    };
    child.on("error", finish).on("close", finish);
    child.stdout.setEncoding("utf8").on("data", (text) => (output += text));
    child.stdin.on("error", () => {}).end(JSON.stringify({ hook_event_name: event, ...fields }));
  }).catch(() => "");
}

async function ask(event, fields) {
  try {
    const answer = JSON.parse(await run(event, fields));
    return answer.hookSpecificOutput ?? answer;
  } catch {
    return {};
  }
}

function textOf(content) {
  if (!Array.isArray(content)) return typeof content === "string" ? content : "";
  return content.flatMap((part) => (part.type === "text" ? [part.text] : [])).join("\n");
}

class Session {
  constructor(id, cwd) {
    this.fields = { session_id: id, cwd };
    this.source = "startup";
    this.messages = [];
    this.waiting = new Map();
  }

  // The same text until the next compaction, so that it does not spoil the prompt cache.
  async brief() {
    this.briefing ??= ask("SessionStart", { ...this.fields, source: this.source });
    return (await this.briefing).additionalContext ?? "";
  }

  // These agents cannot be given another turn at a stop, so a nudge comes with the next prompt.
  async prompt(prompt) {
    this.heard("user", prompt);
    const { additionalContext } = await ask("UserPromptSubmit", { ...this.fields, prompt });
    const nudge = (await this.stopping)?.reason;
    this.stopping = undefined;
    return [additionalContext, nudge].filter(Boolean).join("\n\n");
  }

  // The model is asked again, and so reads all that it was told until now.
  nextReply() {
    this.reply = randomUUID();
  }

  // Resolves to a reason if the call must not run. Other news waits for the call's result.
  async beforeTool(callId, name, input) {
    this.heard("tool", `${name} ${input?.command ?? ""}`);
    const call = { tool_name: name, tool_input: input, reply_id: this.reply };
    const answer = await ask("PreToolUse", { ...this.fields, ...call });
    // The calls that a script makes come under its own id.
    const news = [...(this.waiting.get(callId) ?? []), answer.additionalContext].filter(Boolean);
    if (news.length) this.waiting.set(callId, news);
    return answer.permissionDecisionReason;
  }

  // Without an id: the news of calls that failed, and so had no result to carry it.
  afterTool(callId) {
    const ids = callId === undefined ? [...this.waiting.keys()] : [callId];
    const news = ids.flatMap((id) => this.waiting.get(id) ?? []);
    for (const id of ids) this.waiting.delete(id);
    return news.join("\n\n");
  }

  compact() {
    this.briefing = undefined;
    this.source = "compact";
    return run("PreCompact", this.fields);
  }

  stop() {
    const earlier = this.stopping;
    const now = ask("Stop", { ...this.fields, messages: this.messages });
    this.stopping = now.then((answer) => (answer.reason ? answer : earlier));
    return this.stopping;
  }

  heard(role, text) {
    this.messages.push({ role, text: text.slice(0, 20000) });
    this.messages.splice(0, this.messages.length - KEPT_MESSAGES);
  }
}

const sessions = new Map();

function session(id, cwd) {
  if (!sessions.has(id)) sessions.set(id, new Session(id, cwd));
  return sessions.get(id);
}
