import { useApi, usePages } from "../core/api.js";
import { distinctTints } from "../core/colours.js";
import { moment, t } from "../core/i18n.js";
import { href } from "../core/route.js";
import { classes, html, useEffect, useRef } from "../core/ui.js";
import { Facts, SessionFacts, titleOf } from "../parts/labels.js";
import { Empty, Waiting } from "../parts/states.js";
import { LazyTurn } from "../parts/turn.js";
import { Diff } from "./diff.js";
import { Heading } from "./session.js";

function SourceTurn({ session, number, chosen }) {
  const holder = useRef();
  useEffect(() => {
    if (!chosen) return undefined;
    const show = () => holder.current.scrollIntoView({ block: "start" });
    // The turn is short until its text has come, and may not reach the top before that.
    const observer = new ResizeObserver(() => {
      show();
      if (!holder.current.querySelector(".unread")) observer.disconnect();
    });
    observer.observe(holder.current);
    return () => observer.disconnect();
  }, [chosen]);
  return html`
    <div ref=${holder} class=${classes("source-turn", { chosen })}>
      <${LazyTurn} session=${session} number=${number} />
    </div>`;
}

function Source({ source: { session, turns }, requests, route, style }) {
  const id = session.session_id;
  const lines = requests.reduce((sum, each) => sum + (each.session_id === id ? each.lines : 0), 0);
  const chosen = (number) => route.session === id && Number(route.turn) === number;
  return html`
    <section class="tinted" style=${style}>
      <a class="session-card" href=${href("story", { session: id })}
        title=${t("story.wholeSession")}>
        <b>${titleOf(session)}</b>
        <${SessionFacts} session=${session}
          also=${[lines ? t("lines", lines) : t("story.committedOnly")]} />
      </a>
      ${turns.map(
        (n) => html`
        <${SourceTurn} key=${n} session=${id} number=${n} chosen=${chosen(n)} />`,
      )}
    </section>`;
}

export function Commit({ route }) {
  const detail = useApi("commit", { sha: route.commit });
  const diff = usePages("diff", { sha: route.commit });
  if (!detail.data) return html`<${Waiting} on=${detail} />`;
  const { commit, sources, requests } = detail.data;
  const tintOf = distinctTints(sources.map(({ session }) => session.session_id));
  const trailers = commit.trailers.map(({ key, value }) => `${key}: ${value}`);
  const message = [commit.body, trailers.join("\n")].join("\n\n").trim();
  return html`
    <${Heading} title=${commit.subject}>
      <${Facts} of=${[
        html`
        <code>${commit.sha.slice(0, 10)}</code>`,
        commit.author,
        moment(commit.date),
      ]} />
    <//>
    <div class="split">
      <div class="scroll changes" tabindex="0">
        ${message && html`<div class="prose plain commit-message">${message}</div>`}
        <${Diff} diff=${diff} sha=${commit.sha} route=${route} tintOf=${tintOf} />
      </div>
      <aside class="panel wide scroll" aria-label=${t("story.conversation")} tabindex="0">
        ${!sources.length && html`<${Empty} reason="commit" icon="conversation" />`}
        ${sources.map(
          (source) => html`
            <${Source} source=${source} requests=${requests} route=${route}
              style=${tintOf(source.session.session_id)} />`,
        )}
      </aside>
    </div>`;
}
