import { useApi } from "../core/api.js";
import { distinctTints } from "../core/colours.js";
import { t } from "../core/i18n.js";
import { useKeys } from "../core/keys.js";
import { lazy } from "../core/lazy.js";
import { locate } from "../core/passage.js";
import { adjust, here, href } from "../core/route.js";
import { html, useEffect, useMemo, useRef, useState } from "../core/ui.js";
import { Icon, IconButton } from "../parts/icon.js";
import { Crumbs } from "../parts/labels.js";
import { Banner, Empty, Waiting } from "../parts/states.js";
import { Authors } from "./authors.js";
import { Files } from "./files.js";
import { Listing, PAGE_LINES } from "./listing.js";

const Why = lazy(async () => (await import("./why.js")).Why);

const ROOM_FOR_FILES = 1400;
const ROOM_BESIDE_FILES = 1100;
const [LINES_ABOVE, SCREENFUL] = [25, 75];

/** The blame as the page uses it: traced stretches, and sessions by how much they wrote. */
function digest(blame, glimpse) {
  const stretches = (blame?.stretches ?? [])
    .map(({ git_ai: noted, ...stretch }) =>
      noted
        ? { ...stretch, session_id: noted.session_id, request: noted.prompt ?? noted.evidence }
        : { ...stretch, request: blame.requests[stretch.request] },
    )
    .filter((stretch) => stretch.session_id);
  const authors = new Map(
    blame?.sessions.map((session) => [session.session_id, { session, lines: 0 }]),
  );
  for (const { session_id: id, first, last } of stretches) {
    const author = authors.get(id);
    if (author)
      Object.assign(author, {
        lines: author.lines + last - first + 1,
        first: author.first ?? first,
      });
  }
  const ranked = [...authors.values()].sort((a, b) => b.lines - a.lines);
  // Those already on screen keep their colours when the rest arrive.
  const sessions = [...(glimpse?.sessions ?? []), ...ranked.map((x) => x.session)];
  const tintOf = distinctTints(new Set(sessions.map((session) => session.session_id)));
  return { stretches, authors: ranked, tintOf };
}

/**
 * The text comes first, then a glimpse of the blame for the lines in sight, then all of it.
 * In playback, the old text and blame stay until the new pair is whole.
 */
function useVersion({ file, rev, until, line }, reloads) {
  const loose = ["until", "reloads"];
  const page = useApi("file", { file, rev, until, last: 1, limit: PAGE_LINES, reloads }, { loose });
  const dated = until && !rev; // then only the server knows which commit is meant
  const [first] = useState(Math.max((Number.parseInt(line, 10) || 0) - LINES_ABOVE, 1));
  const glimpse = useApi(!dated && "blame", { file, rev, first, last: first + SCREENFUL });
  const { rev: listed, stamp } = page.data ?? {};
  const blame = useApi(page.data && !glimpse.loading && "blame", { file, rev: listed, stamp });
  const shown = useRef();
  if (!((page.loading || glimpse.loading || blame.loading) && shown.current?.blame.data))
    shown.current = { page, blame, glimpse: dated || reloads ? undefined : glimpse.data };
  return shown.current;
}

/** A search hit names its section's first line. This moves on to the passage. */
function usePassage({ file, line, find }) {
  const offset = Math.max((Number.parseInt(line, 10) || 1) - 1, 0);
  const { data, loading } = useApi(find && "file", { file, offset });
  useEffect(() => {
    if (!find || !data || loading) return;
    const text = data.items.map((tokens) => tokens.map(([, piece]) => piece).join("")).join("\n");
    const [start = 0] = locate(text, find) ?? [];
    adjust({ line: offset + text.slice(0, start).split("\n").length, find: null });
  }, [data, loading]);
}

function File({ route, heading, hasSessions }) {
  const { file } = route;
  const [reloads, setReloads] = useState(0);
  const reload = () => {
    adjust({ line: null, weak: null });
    setReloads(reloads + 1);
  };
  const { page, blame, glimpse } = useVersion(route, reloads);
  const version = { file, rev: page.data?.rev, stamp: page.data?.stamp, reload };
  usePassage(route);
  const { stretches, authors, tintOf } = useMemo(
    () => digest(blame.data ?? glimpse, glimpse),
    [blame.data, glimpse],
  );
  const [pointedAt, pointAt] = useState(null);
  const total = page.data?.total ?? 0;
  const line = Math.min(Math.max(Number.parseInt(route.line, 10) || 0, 0), total);

  useKeys({ Escape: () => adjust({ line: null, weak: null }) });

  let body = html`<${Waiting} on=${page} />`;
  if (page.error?.code === "absent") body = html`<${Empty} reason="early" icon="file" />`;
  else if (page.data && !total) body = html`<${Empty} reason="file" icon="file" />`;
  else if (page.data) {
    body = html`
      <${Listing} page=${page.data} stretches=${stretches} tintOf=${tintOf} line=${line}
        lit=${line ? null : pointedAt} reload=${reload} />`;
  }
  const panel = line
    ? html`<${Why} key=${line} ...${version} line=${line} weak=${route.weak} tintOf=${tintOf} />`
    : html`
      <${Authors} blame=${blame} authors=${authors} total=${total} tintOf=${tintOf}
        pointAt=${pointAt} hasSessions=${hasSessions || stretches.length > 0} />`;
  return html`
    <section class="file">
      <div class="bar-above">
        ${heading}
        <a class="button" href=${href("graph", { focus: `file:${file}` })} title=${t("code.graph")}>
          <${Icon} name="graph" /><span>${t("graph")}</span></a>
        ${
          version.rev &&
          !page.data.gone &&
          html`<a class="chip past" title=${t("code.current")}
            href=${href("code", { file, until: null })}>
            ${t("code.asOf", version.rev.slice(0, 7))} ✕</a>`
        }
      </div>
      ${page.data?.gone && html`<${Banner} text=${t("code.gone", version.rev.slice(0, 7))} />`}
      ${reloads > 0 && html`<${Banner} text=${t("code.changed")} role="status" />`}
      ${body}
    </section>
    ${total > 0 && html`<aside class="panel scroll" key=${line} tabindex="0">${panel}</aside>`}`;
}

/** Without a file, the source file that sessions wrote most of is a good place to start. */
function FirstFile({ until }) {
  const files = useApi("files", { until, limit: 30 });
  const ranked = files.data?.items ?? [];
  const file = (
    ranked.find(({ path, written }) => written && !/test|spec|\.md$/i.test(path)) ?? ranked[0]
  )?.path;
  useEffect(() => {
    if (file) adjust({ file });
  }, [file]);
  if (files.data && !file)
    return html`<${Empty} reason=${until ? "early" : "files"} icon="code" />`;
  return html`<${Waiting} on=${files} />`;
}

export function View({ route, overview }) {
  const [listed, setListed] = useState(innerWidth >= ROOM_FOR_FILES);
  useKeys({
    f: () => {
      setListed(true);
      setTimeout(() => document.querySelector(".files input").select());
    },
  });
  if (!route.file) return html`<${FirstFile} until=${route.until} />`;
  const leave = () => innerWidth < ROOM_BESIDE_FILES && setListed(false);
  const heading = html`
    <${IconButton} name="sidebar" label=${t("code.files")} aria-pressed=${String(listed)}
      onClick=${() => setListed(!listed)} />
    <span onClick=${() => setListed(true)}>
      <${Crumbs} root=${overview.name} path=${route.file} link=${(folder) => here({ folder })} />
    </span>`;
  return html`
    <div class="split code">
      ${listed && html`<${Files} route=${route} leave=${leave} />`}
      <${File} key=${route.file} route=${route} heading=${heading}
        hasSessions=${overview.sessions !== 0} />
    </div>`;
}
