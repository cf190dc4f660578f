export const Lore = async ({ directory }) => {
  const of = (input) => session(input.sessionID, directory);
  const missed = new Map();
  return {
    "experimental.chat.system.transform": async (input, output) => {
      if (!input.sessionID) return;
      of(input).nextReply();
      // A call that fails has no "after" hook, so its constraints are kept here.
      const late = of(input).afterTool();
      if (late) missed.set(input.sessionID, `${missed.get(input.sessionID) ?? ""}\n${late}`);
      output.system.push(...[await of(input).brief(), missed.get(input.sessionID)].filter(Boolean));
    },
    "chat.message": async (input, output) => {
      const text = await of(input).prompt(textOf(output.parts.filter((part) => !part.synthetic)));
      if (!text) return;
      const id = `${output.parts.at(-1)?.id ?? "prt_" + output.message.id}lore`;
      const place = { id, sessionID: input.sessionID, messageID: output.message.id };
      output.parts.push({ ...place, type: "text", synthetic: true, text });
    },
    "tool.execute.before": async (input, output) => {
      const refusal = await of(input).beforeTool(input.callID, input.tool, output.args);
      if (refusal) throw new Error(refusal);
    },
    "tool.execute.after": async (input, output) => {
      if (typeof output?.output !== "string") return;
      const news = of(input).afterTool(input.callID);
      if (news) output.output += `\n\n${news}`;
    },
    "experimental.text.complete": async (input, output) => of(input).heard("assistant", output.text),
    "experimental.session.compacting": async (input, output) => {
      missed.delete(input.sessionID);
      const constraints = await of(input).compact();
      if (constraints) output.context.push(constraints);
    },
    event: async ({ event }) => {
      if (event.type === "session.idle") await of(event.properties).stop();
    },
    // `opencode run` waits for this, but not for the event above.
    dispose: async () => {
      await Promise.all([...sessions.values()].map((each) => each.stopping ?? each.stop()));
    },
  };
};
