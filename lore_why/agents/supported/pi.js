export default function (pi) {
  const of = (context) => session(context.sessionManager.getSessionId(), context.cwd);

  pi.on("before_agent_start", async (event, context) => {
    const [brief, content] = await Promise.all([
      of(context).brief(),
      of(context).prompt(event.prompt),
    ]);
    return {
      ...(brief && { systemPrompt: `${event.systemPrompt}\n\n${brief}` }),
      ...(content && { message: { customType: "lore", content, display: false } }),
    };
  });
  pi.on("turn_start", async (_event, context) => of(context).nextReply());
  pi.on("tool_call", async (event, context) => {
    const id = event.parentToolCallId?.replace(/(\/\d+)+$/, "") ?? event.toolCallId;
    const reason = await of(context).beforeTool(id, event.toolName, event.input);
    return reason ? { block: true, reason } : undefined;
  });
  pi.on("tool_result", async (event, context) => {
    if (event.parentToolCallId) return undefined; // only a script would see it, and not the model
    const text = of(context).afterTool(event.toolCallId);
    return text ? { content: [...event.content, { type: "text", text }] } : undefined;
  });
  pi.on("session_compact", async (_event, context) => {
    await of(context).compact();
  });
  pi.on("agent_end", async (event, context) => {
    const reply = event.messages.findLast((message) => message.role === "assistant");
    of(context).heard("assistant", textOf(reply?.content));
    await of(context).stop();
  });
}
