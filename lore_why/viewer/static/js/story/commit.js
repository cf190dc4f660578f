import { useApi, usePages } from "../core/api.js";
import { distinctTints } from "../core/colours.js";
import { moment, t } from "../core/i18n.js";
import { Found } from "../core/passage.js";
import { adjust, href } from "../core/route.js";
import { classes, html, useKeptInSight, useRef } from "../core/ui.js";
import { Facts, SessionFacts, titleOf } from "../parts/labels.js";
import { Empty, Waiting } from "../parts/states.js";
import { LazyTurn, Message } from "../parts/turn.js";
import { Diff } from "./diff.js";
import { Heading } from "./session.js";

/** What was asked, as `lore show` has it. The turn that wrote the lines may only say "go ahead". */
function Request({ request, style }) {
  const { session_id: session, turn, prompt, lines, removed } = request;
  return html`
    <div class="request tinted" style=${style}>
      <${Message} role="user" text=${prompt || t("story.noRequest")} label=${t("why.request")} />
      <button class="link" onClick=${() => adjust({ session, turn })}>
        ${removed ? t("story.removed", removed) : t("lines", lines)} · ${t("turn", turn)} ↓</button>
    </div>`;
}

function Source({ source: { session, turns }, requests, route, style }) {
  const id = session.session_id;
  const wrote = requests.some((each) => each.session_id === id);
  const chosen = (number) => route.session === id && Number(route.turn) === number;
  return html`
    <section class="tinted" style=${style}>
      <a class="session-card" href=${href("story", { session: id })}
        title=${t("story.wholeSession")}>
        <small class="label">${t("type.session")}</small><b>${titleOf(session)}</b>
        <${SessionFacts} session=${session} also=${[!wrote && t("story.committedOnly")]} />
      </a>
      ${turns.map(
        (n) => html`
        <div key=${n} class=${classes("source-turn", { chosen: chosen(n) })}>
          <${LazyTurn} session=${id} number=${n} eager=${chosen(n)} /></div>`,
      )}
    </section>`;
}

export function Commit({ route }) {
  const detail = useApi("commit", { sha: route.commit });
  const diff = usePages("diff", { sha: route.commit });
  const [changes, talk] = [useRef(), useRef()];
  const choice = detail.data && route.session && `${route.session} ${route.turn}`;
  useKeptInSight(talk, ".source-turn.chosen", "start", choice);
  useKeptInSight(changes, ".row.chosen", "center", choice);
  useKeptInSight(changes, ".found", "center", detail.data && !choice && route.find);
  if (!detail.data) return html`<${Waiting} on=${detail} />`;
  const { commit, sources, requests, merge } = detail.data;
  const lack = merge ? "merge" : "commit";
  const tintOf = distinctTints(sources.map(({ session }) => session.session_id));
  const trailers = commit.trailers.map(({ key, value }) => `${key}: ${value}`);
  const message = [commit.body, trailers.join("\n")].join("\n\n").trim();
  return html`
    <${Heading} title=${html`<${Found} text=${commit.subject} excerpt=${route.find} />`}>
      <${Facts} of=${[
        html`
        <code>${commit.sha.slice(0, 10)}</code>`,
        commit.author,
        moment(commit.date),
      ]} />
    <//>
    <div class="split">
      <div class="scroll changes" ref=${changes} tabindex="0">
        ${
          message &&
          html`<div class=${classes("prose plain commit-message", { whole: route.find })}>
          <${Found} text=${message} excerpt=${route.find} /></div>`
        }
        <${Diff} diff=${diff} sha=${commit.sha} route=${route} tintOf=${tintOf} />
      </div>
      <aside class="panel wide scroll" ref=${talk} tabindex="0"
        aria-label=${t("story.conversation")}>
        ${!sources.length && html`<${Empty} reason=${lack} icon="conversation" />`}
        ${requests.map((x) => html`<${Request} request=${x} style=${tintOf(x.session_id)} />`)}
        ${sources.map(
          (source) => html`
            <${Source} source=${source} requests=${requests} route=${route}
              style=${tintOf(source.session.session_id)} />`,
        )}
      </aside>
    </div>`;
}
