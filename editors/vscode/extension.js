// Starts `lore lsp`, and adds what the protocol lacks: text at a line's end, and a prompt.
const os = require("node:os");
const path = require("node:path");
const { execFile } = require("node:child_process");
const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

const PAUSE_MS = 200;
const KINDS = [
  { label: "constraint", description: "Agents are told before they edit here" },
  { label: "decision", description: "What was chosen, and why" },
  { label: "rejected-approach", description: "What was tried and dropped" },
];
// Windows looks for a program in the working folder first, so that is never the project's.
const AWAY = { cwd: os.homedir() };

let client;

const setting = (name) => vscode.workspace.getConfiguration("lore").get(name);

/** "ok", "missing" or "old". */
function probe(command) {
  return new Promise((resolve) =>
    execFile(command, ["lsp", "--help"], AWAY, (error) =>
      resolve(error ? (typeof error.code === "number" ? "old" : "missing") : "ok"),
    ),
  );
}

async function findLore() {
  const own = setting("path").replace(/^~(?=[/\\])/, os.homedir());
  // An editor that was started from the desktop often lacks the shell's PATH.
  const usual = ["lore-why", path.join(os.homedir(), ".local", "bin", "lore-why")];
  const states = [];
  for (const command of own ? [own] : usual) {
    states.push(await probe(command));
    if (states.at(-1) === "ok") return command;
  }
  advise(
    states.includes("old")
      ? "This lore has no language server. Upgrade it, with `pipx install --force .` in a clone."
      : `lore was not found${own ? " at lore.path" : ""}. Install it, with \`pipx install .\` in a clone, or set lore.path.`,
  );
}

async function advise(message) {
  const choice = await vscode.window.showWarningMessage(message, "Set the path", "Try again");
  if (choice === "Try again") restart();
  else if (choice) vscode.commands.executeCommand("workbench.action.openSettings", "lore.path");
}

async function askForTitle(command, args, next) {
  if (command !== "lore.recordNote" || args[0].title) return next(command, args);
  const kind = await vscode.window.showQuickPick(KINDS, { title: "lore: the kind of note" });
  const prompt = "The point, in one line";
  const title =
    kind && (await vscode.window.showInputBox({ title: `lore: ${kind.label}`, prompt }));
  if (title?.trim()) return next(command, [{ ...args[0], kind: kind.label, title }]);
}

async function start() {
  await deactivate();
  const command = await findLore();
  if (!command) return;
  client = new LanguageClient(
    "lore",
    { command, args: ["lsp"], options: AWAY },
    { documentSelector: [{ scheme: "file" }], middleware: { executeCommand: askForTitle } },
  );
  await client.start();
}

let starting = Promise.resolve();
function restart() {
  starting = starting.then(start).catch(console.error);
}

function followCursor() {
  const look = vscode.window.createTextEditorDecorationType({
    after: { color: new vscode.ThemeColor("editorCodeLens.foreground"), margin: "0 0 0 3em" },
  });
  let timer;
  let latest = 0;
  let shown = "";

  async function draw(editor, line, turn) {
    const uri = client.code2ProtocolConverter.asUri(editor.document.uri);
    const text = await client.sendRequest("lore/lineEnd", { uri, line });
    if (turn !== latest) return;
    const { end } = editor.document.lineAt(line).range;
    const range = new vscode.Range(end, end);
    editor.setDecorations(
      look,
      text ? [{ range, renderOptions: { after: { contentText: text } } }] : [],
    );
  }

  function update() {
    const editor = vscode.window.activeTextEditor;
    const line = editor?.selection.active.line;
    const place = `${editor?.document.uri} ${editor?.document.version} ${line} ${setting("lineEnd")}`;
    if (place !== shown)
      for (const each of vscode.window.visibleTextEditors) each.setDecorations(look, []);
    shown = place;
    clearTimeout(timer);
    const turn = ++latest;
    if (editor?.document.uri.scheme === "file" && client?.isRunning() && setting("lineEnd")) {
      timer = setTimeout(() => draw(editor, line, turn).catch(console.error), PAUSE_MS);
    }
  }

  return [
    look,
    vscode.window.onDidChangeActiveTextEditor(update),
    vscode.window.onDidChangeTextEditorSelection(update),
    vscode.workspace.onDidChangeTextDocument(update),
    vscode.workspace.onDidChangeConfiguration(update),
    // The server sends hints when it has started, and whenever it has learnt something.
    vscode.languages.onDidChangeDiagnostics(update),
  ];
}

function activate(context) {
  context.subscriptions.push(
    ...followCursor(),
    vscode.commands.registerCommand("lore.restart", restart),
    vscode.workspace.onDidChangeConfiguration(
      (x) => x.affectsConfiguration("lore.path") && restart(),
    ),
  );
  restart();
}

async function deactivate() {
  const running = client;
  client = undefined;
  await running?.dispose().catch(console.error);
}

module.exports = { activate, deactivate };
