export default {
  id: "lore",
  name: "lore",
  description: "Shows the agent the constraints recorded for the code that it touches.",
  register(api) {
    // Only the hooks of a turn are told the workspace, and the first of them comes before the rest.
    const of = (context) => session(context.sessionId ?? context.sessionKey, context.workspaceDir);

    api.on("before_prompt_build", async (event, context) => {
      const missed = of(context).afterTool();
      const [brief, reminder] = await Promise.all([
        of(context).brief(),
        of(context).prompt(event.prompt),
      ]);
      const news = [missed, reminder].filter(Boolean).join("\n\n");
      return { ...(brief && { appendSystemContext: brief }), ...(news && { prependContext: news }) };
    });
    api.on("before_tool_call", async (event, context) => {
      const reason = await of(context).beforeTool(event.toolCallId, event.toolName, event.params);
      return reason ? { block: true, blockReason: reason } : undefined;
    });
    // Where this is missing or refused, constraints arrive with the next prompt.
    api.registerAgentToolResultMiddleware?.(async (event) => {
      const text = [...sessions.values()].map((each) => each.afterTool(event.toolCallId)).join("");
      if (!text) return undefined;
      const content = [...event.result.content, { type: "text", text }];
      return { result: { ...event.result, content } };
    });
    api.on("after_compaction", async (_event, context) => {
      await of(context).compact();
    });
    api.on("agent_end", async (event, context) => {
      const reply = event.messages?.findLast((message) => message.role === "assistant");
      of(context).heard("assistant", textOf(reply?.content));
      await of(context).stop();
    });
  },
};
