import { day, number, percent, t } from "../core/i18n.js";
import { here } from "../core/route.js";
import { html, useEffect } from "../core/ui.js";
import { SessionFacts, titleOf } from "../parts/labels.js";
import { Empty, Waiting } from "../parts/states.js";

export function Authors({ blame, authors, total, tintOf, pointAt, hasSessions }) {
  useEffect(() => () => pointAt(null), []);
  if (!blame.data) return html`<${Waiting} on=${blame} label="code.tracing" />`;
  const traced = authors.reduce((sum, { lines }) => sum + lines, 0);
  if (!hasSessions) return html`<${Empty} reason="sessions" icon="conversation" />`;
  const pointing = (id) => {
    const [enter, leave] = [() => pointAt(id), () => pointAt(null)];
    return { onMouseEnter: enter, onFocus: enter, onMouseLeave: leave, onBlur: leave };
  };
  return html`
    <h2 class="label">${t("code.authors")}</h2>
    <p class="headline"><b>${percent(traced, total)}</b>${t("code.traceable", total)}</p>
    <div class="stack">
      ${authors.map(
        ({ session, lines }) =>
          html`<i class="tinted"
            style=${{ ...tintOf(session.session_id), flexGrow: String(lines) }} />`,
      )}
      ${traced < total && html`<i style=${{ flexGrow: String(total - traced) }} />`}
    </div>
    <p class="hint">${t("code.hint")}</p>
    ${authors.map(
      ({ session, lines, first }) => html`
        <a class="author tinted" style=${tintOf(session.session_id)} href=${here({ line: first })}
          ...${pointing(session.session_id)}>
          <b class="clip">${titleOf(session)}</b><small>${number(lines)}</small>
          <${SessionFacts} session=${session} also=${[day(session.started)]} />
        </a>`,
    )}
    ${
      traced < total &&
      html`
      <p class="author"><b>${t("code.blind")}</b><small>${number(total - traced)}</small></p>`
    }`;
}
