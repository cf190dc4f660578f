import { useApi } from "../core/api.js";
import { t } from "../core/i18n.js";
import { useKeys, useListKeys } from "../core/keys.js";
import { href } from "../core/route.js";
import { html, useRef, useSize } from "../core/ui.js";
import { Icon } from "../parts/icon.js";
import { Facts } from "../parts/labels.js";
import { Empty, Waiting } from "../parts/states.js";
import { Canvas, nameOf } from "./canvas.js";

// Where each kind of node is read in full: the view, and its parameter.
const HOMES = {
  session: ["story", "session"],
  commit: ["story", "commit"],
  file: ["code", "file"],
  folder: ["map", "folder"],
  note: ["decisions", "note"],
};

function Focus({ node, file }) {
  const [view, parameter] = HOMES[node.kind] ?? [];
  const key = node.id.slice(node.kind.length + 1);
  const state = { file: node.kind === "session" ? file : null, [parameter]: key };
  return html`
    <b class="clip">${nameOf(node)}</b>
    ${
      view &&
      html`
      <a class="button" href=${href(view, state)}>
        ${t("graph.open")}<${Icon} name="forward" /></a>`
    }`;
}

export function View({ route: { focus, via, file, until }, overview }) {
  const stage = useRef();
  const size = useSize(stage);
  const answer = useApi("graph", { focus, via, until }, { loose: ["focus", "via", "until"] });
  const graph = answer.data;
  useListKeys(".node");
  useKeys({ Escape: () => location.assign(href("graph")) });

  /** A group is opened within this graph, and a session remembers the file that led to it. */
  function linkTo({ id }) {
    const next = id.replace(/^commits:/, "");
    const isGroup = /^(folder|period):/.test(next);
    return href("graph", {
      focus: next,
      via: isGroup ? [via, focus ?? ""].filter((step) => step != null).join("\n") : null,
      file: focus?.startsWith("file:") ? focus.slice("file:".length) : isGroup || via ? file : null,
    });
  }

  let body = html`<${Waiting} on=${answer} />`;
  if (graph?.nodes.length === 0) {
    const reason = overview.sessions ? "graph" : "sessions";
    body = html`<${Empty} reason=${until ? "early" : reason} icon="graph" />`;
  } else if (graph && size) body = html`<${Canvas} graph=${graph} size=${size} linkTo=${linkTo} />`;
  const counts =
    graph &&
    ["sessions", "commits", "files", "notes"].map((name) => graph[name] && t(name, graph[name]));
  return html`
    <div class="bar-above">
      <div class="crumbs">${
        focus
          ? html`
        <a href=${href("graph")}>${t("graph.everything")}</a>`
          : html`
          <b>${t("graph.everything")}</b>`
      }</div>
      ${graph?.focus && html`<${Focus} node=${graph.focus} file=${file} />`}
      ${counts && html`<${Facts} of=${counts} />`}
    </div>
    <div class="stage dotted" ref=${stage}>
      ${body}
      <p class="legend floating">
        ${["session", "commit", "file", "note"].map(
          (kind) => html`
          <span><i class=${kind} />${t(`type.${kind}`)}</span>`,
        )}
        <small>${t("graph.hint")}</small>
      </p>
    </div>`;
}
