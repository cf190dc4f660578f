const missed = new Map();

// For the system prompt of each request.
async function standing(current) {
  const id = current.fields.session_id;
  current.nextReply();
  // A call that fails has no result to carry its constraints, so they are kept here.
  const late = current.afterTool();
  if (late) missed.set(id, `${missed.get(id) ?? ""}\n${late}`);
  return [await current.brief(), missed.get(id)].filter(Boolean);
}

async function compacting(current) {
  missed.delete(current.fields.session_id);
  return [await current.compact()].filter(Boolean);
}

async function guard(current, callId, tool, input) {
  const refusal = await current.beforeTool(callId, tool, input);
  if (refusal) throw new Error(refusal);
}

function stopAll(directory) {
  const own = [...sessions.values()].filter((each) => each.fields.cwd === directory);
  return Promise.all(own.map((each) => each.stopping ?? each.stop()));
}

// OpenCode 1
async function server({ directory }) {
  const of = (input) => session(input.sessionID, directory);
  return {
    "experimental.chat.system.transform": async (input, output) => {
      if (input.sessionID) output.system.push(...(await standing(of(input))));
    },
    "chat.message": async (input, output) => {
      const text = await of(input).prompt(textOf(output.parts.filter((part) => !part.synthetic)));
      if (!text) return;
      const id = `${output.parts.at(-1)?.id ?? "prt_" + output.message.id}lore`;
      const place = { id, sessionID: input.sessionID, messageID: output.message.id };
      output.parts.push({ ...place, type: "text", synthetic: true, text });
    },
    "tool.execute.before": (input, output) => guard(of(input), input.callID, input.tool, output.args),
    "tool.execute.after": async (input, output) => {
      if (typeof output?.output !== "string") return;
      const news = of(input).afterTool(input.callID);
      if (news) output.output += `\n\n${news}`;
    },
    "experimental.text.complete": async (input, output) => of(input).heard("assistant", output.text),
    "experimental.session.compacting": async (input, output) => {
      output.context.push(...(await compacting(of(input))));
    },
    event: async ({ event }) => {
      if (event.type === "session.idle") await of(event.properties).stop();
    },
    // `opencode run` waits for this, but not for the event above.
    dispose: () => stopAll(directory),
  };
}

// OpenCode 2
async function setup(context) {
  const { directory } = context.location;
  const part = (text) => ({ type: "text", text });
  const of = ({ sessionID }) => {
    const current = session(sessionID, directory);
    current.fields.cwd = directory; // a session can be moved
    return current;
  };
  await context.session.hook("context", async (request) => {
    request.system.push(...(await standing(of(request))).map(part));
  });
  await context.session.hook("prompt", async (input) => {
    const text = await of(input).prompt(input.prompt.text);
    if (text) await context.session.synthetic({ sessionID: input.sessionID, text, resume: false });
  });
  const scripts = new Set();
  await context.tool.hook("execute.before", (call) => {
    if (call.tool === "execute") scripts.add(call.id);
    return guard(of(call), call.id, call.tool, call.input);
  });
  await context.tool.hook("execute.after", (call) => {
    if (call.tool === "execute") scripts.delete(call.id);
    if (scripts.has(call.id)) return; // only the script would see it, and not the model
    const content = call.result?.content;
    const news = content && of(call).afterTool(call.id);
    if (!news) return;
    const parts = typeof content === "string" ? [part(content)] : content;
    call.result = { ...call.result, content: [...parts, part(news)] };
  });
  await context.session.hook("compaction", async (request) => {
    request.system.push(...(await compacting(of(request))).map(part));
  });
  // `opencode run` waits for this, but not for events. It is skipped when a turn is cut short.
  await context.session.hook("experimental.idle", (input) => of(input).stop());

  const listening = new AbortController();
  const listen = async () => {
    for await (const { type, data } of context.event.subscribe({ signal: listening.signal })) {
      const current = sessions.get(data?.sessionID);
      if (current?.fields.cwd !== directory) continue;
      if (type === "session.text.ended") current.heard("assistant", data.text);
      if (/^session\.execution\.(failed|interrupted)$/.test(type)) current.stop();
    }
  };
  listen().catch(() => {});
  return async () => {
    listening.abort();
    await stopAll(directory);
  };
}

// Early releases of OpenCode 1 call every export, and fail on an object.
const isFirst = process.execArgv.some((word) => word.startsWith("--user-agent=opencode/1."));
export default isFirst ? server : { id: "lore", server, setup };
