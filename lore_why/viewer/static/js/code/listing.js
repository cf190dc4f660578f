// The text is drawn once. Everything that changes lies in layers around it, placed by line.
import { useApi } from "../core/api.js";
import { t } from "../core/i18n.js";
import { useKeys } from "../core/keys.js";
import { adjust, here } from "../core/route.js";
import {
  classes,
  html,
  useLayoutEffect,
  useMemo,
  useNearby,
  useRef,
  useState,
} from "../core/ui.js";
import { Tokens } from "../parts/labels.js";
import { adviceOn } from "../parts/states.js";

export const PAGE_LINES = 300;
const SHORT_FILE = 40; // lines
const ROW = 20; // pixels, as in code.css
const span = (first, last) => ({ top: (first - 1) * ROW, height: (last - first + 1) * ROW });

/** The server refuses to answer about lines of a version that is no longer on the disk. */
export function useReload({ error }, reload) {
  useLayoutEffect(() => {
    if (error?.code === "changed") reload();
  }, [error]);
}

function Page({ first, offset, reload }) {
  const holder = useRef();
  const [near, setNear] = useState(false);
  useNearby(holder, () => setNear(true), []);
  const { file, rev, stamp, total } = first;
  const wanted = { file, rev, stamp, offset, limit: PAGE_LINES };
  const later = useApi(offset > 0 && near && "file", wanted);
  useReload(later, reload);
  const lines = (offset ? later.data : first)?.items;
  const rows = useMemo(
    () =>
      lines?.map(
        (tokens, n) => html`<div data-line=${offset + n + 1}><${Tokens} of=${tokens} /></div>`,
      ),
    [lines],
  );
  const height = Math.min(PAGE_LINES, total - offset) * ROW;
  return html`
    <div class="page" ref=${holder} style=${{ height }}>
      ${rows ?? (later.error && adviceOn(later.error))}</div>`;
}

/** Neighbouring stretches that came of one request share a label. */
function merged(stretches) {
  const blocks = [];
  for (const stretch of stretches) {
    const previous = blocks.at(-1);
    const same =
      previous?.session_id === stretch.session_id && previous.request === stretch.request;
    if (same && previous.last + 1 === stretch.first) previous.last = stretch.last;
    else blocks.push({ ...stretch, resumes: same && stretch.first - previous.last < 12 });
  }
  // A label is not said again after a short gap, unless that would leave a tall block blank.
  return blocks.map((x) => ({ ...x, repeated: x.resumes && x.last - x.first < 6 }));
}

function Minimap({ blocks, total, line, look, scroller }) {
  if (total < SHORT_FILE) return null;
  const place = (first, last) => ({
    top: `${(100 * (first - 1)) / total}%`,
    height: `${(100 * (last - first + 1)) / total}%`,
  });
  const jump = ({ currentTarget, clientY }) => {
    const { top, height } = currentTarget.getBoundingClientRect();
    const pane = scroller.current;
    pane.scrollTop = ((clientY - top) / height) * total * ROW - pane.clientHeight / 2;
  };
  return html`
    <div class="minimap" title=${t("code.overview")} onClick=${jump}>
      ${blocks.map((block) => html`<i ...${look(block, place(block.first, block.last))} />`)}
      ${line > 0 && html`<b style=${place(line, line)} />`}
    </div>`;
}

function Marks({ file, rev, stamp }) {
  const marks = useApi("deliberate", { file, rev, stamp }).data?.deliberate ?? [];
  return marks.flatMap(({ lines, ground }) =>
    lines.map((n) => html`<u class="deliberate" data-ground=${ground} style=${span(n, n)} />`),
  );
}

/** Keys move on from the chosen line while it is in sight, and else begin with what is. */
function useLineKeys(scroller, { line, total, stretches }) {
  const choose = (to) => to >= 1 && to <= total && adjust({ line: to, weak: null });
  const move = (onward) => () => {
    const { scrollTop, clientHeight } = scroller.current;
    const top = Math.min(Math.ceil(scrollTop / ROW) + 1, total);
    const bottom = Math.ceil((scrollTop + clientHeight) / ROW);
    const start = stretches.find(({ first }) => top <= first && first < bottom)?.first ?? top;
    choose(top - 1 <= line && line <= bottom && line > 0 ? onward() : start);
  };
  useKeys({
    Enter: move(() => line),
    ArrowDown: line && move(() => line + 1),
    ArrowUp: line && move(() => line - 1),
    j: move(() => stretches.find(({ first }) => first > line)?.first ?? line + 1),
    k: move(() => stretches.findLast(({ last }) => last < line)?.first ?? line - 1),
  });
}

export function Listing({ page, stretches, tintOf, line, lit, reload }) {
  const scroller = useRef();
  useLineKeys(scroller, { line, total: page.total, stretches });
  const blocks = useMemo(() => merged(stretches), [stretches]);
  const chosen = blocks.find(({ first, last }) => first <= line && line <= last);
  const session = lit ?? chosen?.session_id;
  const look = (block, place) => ({
    class: classes("tinted", {
      lit: block.session_id === session,
      dim: lit && block.session_id !== lit,
    }),
    style: { ...tintOf(block.session_id), ...place },
  });
  const placed = (block) => look(block, span(block.first, block.last));

  useLayoutEffect(() => {
    const pane = scroller.current;
    const top = (line - 1) * ROW - pane.scrollTop;
    if (line && (top < 0 || top > pane.clientHeight - 2 * ROW))
      pane.scrollTop += top - pane.clientHeight / 3;
  }, [line]);

  function choose({ currentTarget, clientY }) {
    const clicked = Math.floor((clientY - currentTarget.getBoundingClientRect().top) / ROW) + 1;
    if (getSelection().isCollapsed && clicked <= page.total)
      location.assign(here({ line: clicked, weak: null }));
  }

  const offsets = Array.from(
    { length: Math.ceil(page.total / PAGE_LINES) },
    (_, n) => n * PAGE_LINES,
  );
  return html`
    <div class="listing">
      <div class="scroll" ref=${scroller} tabindex="0" aria-label=${page.file}>
        <div class="sheet" onClick=${choose}>
          <div class="washes">
            ${blocks.map((block) => html`<i ...${placed(block)} />`)}
            <${Marks} ...${page} />
            ${line > 0 && html`<b class="cursor" style=${span(line, line)} />`}
          </div>
          <div class="gutter">
            ${blocks.map(
              (block) => html`
                <div ...${placed(block)} title=${block.request}>
                  <span style=${{ "--rows": Math.min(block.last - block.first + 1, 4) }}>
                    ${!block.repeated && block.request}</span>
                </div>`,
            )}
          </div>
          <div class="text">${offsets.map(
            (offset) => html`
            <${Page} key=${offset} first=${page} offset=${offset} reload=${reload} />`,
          )}</div>
        </div>
      </div>
      <${Minimap} blocks=${blocks} total=${page.total} line=${line} look=${look}
        scroller=${scroller} />
    </div>`;
}
