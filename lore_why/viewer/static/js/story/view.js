import { usePages } from "../core/api.js";
import { day, number, percent, t } from "../core/i18n.js";
import { useKeys, useListKeys } from "../core/keys.js";
import { lazy } from "../core/lazy.js";
import { href } from "../core/route.js";
import { html, useLayoutEffect, useRef } from "../core/ui.js";
import { Empty, More, Waiting } from "../parts/states.js";
import { Chapter } from "./chapter.js";

const Commit = lazy(async () => (await import("./commit.js")).Commit);
const Session = lazy(async () => (await import("./session.js")).Session);

function Figures({ overview }) {
  const figures = {
    sessions: number(overview.sessions),
    commits: number(overview.commits),
    traced: percent(overview.traced, overview.commits),
  };
  return html`
    <div class="figures">
      <h1>${t("story.title", overview.name)}</h1>
      ${Object.entries(figures).map(
        ([name, value]) => html`
        <p><b>${value}</b>${t(`story.${name}`)}</p>`,
      )}
    </div>`;
}

function byDay(chapters) {
  const days = new Map();
  for (const chapter of chapters) {
    const date = day(chapter.date);
    days.set(date, [...(days.get(date) ?? []), chapter]);
  }
  return [...days];
}

function Chapters({ overview, until, covered }) {
  const list = usePages("story", { until });
  const pane = useRef();
  useLayoutEffect(() => pane.current.scrollTo(0, 0), [list.data]);
  return html`
    <div class="story scroll" ref=${pane} inert=${covered}>
      ${overview.sessions === 0 && html`<${Empty} reason="sessions" icon="conversation" />`}
      ${overview.sessions > 0 && !until && html`<${Figures} overview=${overview} />`}
      ${!list.data && html`<${Waiting} on=${list} />`}
      ${until && list.data?.total === 0 && html`<${Empty} reason="early" icon="story" />`}
      ${byDay(list.items).map(
        ([date, chapters]) => html`
          <section class="day" key=${date}>
            <h2>${date}</h2>
            <div>${chapters.map(
              (x) => html`
              <${Chapter} key=${x.session?.session_id ?? x.date} chapter=${x} />`,
            )}</div>
          </section>`,
      )}
      <${More} of=${list} />
    </div>`;
}

export function View({ route, overview }) {
  let detail;
  if (route.commit) detail = html`<${Commit} key=${route.commit} route=${route} />`;
  else if (route.session) detail = html`<${Session} key=${route.session} route=${route} />`;
  // Once shown, the list stays under a detail, so that going back finds it where it was.
  const listed = useRef(false);
  listed.current ||= !detail;
  useListKeys(detail ? ".detail a" : ".story .chapter h3 a, .story .commit-link, .story summary");
  useKeys({ Escape: detail && (() => location.assign(href("story"))) });
  return html`
    ${
      listed.current &&
      html`
      <${Chapters} overview=${overview} until=${route.until} covered=${Boolean(detail)} />`
    }
    ${detail && html`<div class="detail">${detail}</div>`}`;
}
