import { busy } from "../core/api.js";
import { clock, day, moment, t } from "../core/i18n.js";
import { useKeys } from "../core/keys.js";
import { adjust } from "../core/route.js";
import { classes, html, useEffect, useRef, useState } from "../core/ui.js";
import { IconButton } from "./icon.js";

const END = 1000; // positions run from 0 to here, which is "now"
const FRAME_MS = 60;
const PLAY_STEP = 3;
const KEY_STEP = 20;
const ARROW_STEP = 2;
const ARROWS = { ArrowLeft: -1, ArrowRight: 1 };
const FOLLOW_MS = 140;
const TICKS = [0, 0.25, 0.5, 0.75, 1];
const clamp = (position) => Math.min(Math.max(position, 0), END);
const sum = (numbers) => numbers.reduce((total, each) => total + each, 0);

/** The thumb moves freely, and the views follow as fast as the server answers. */
function usePosition(settled, settle) {
  const [moving, setMoving] = useState(null);
  const target = useRef();
  target.current = moving;
  useEffect(() => {
    if (moving === null) return undefined;
    let sent;
    const timer = setInterval(() => {
      if (target.current === sent) setMoving((position) => (position === sent ? null : position));
      else if (!busy() && target.current !== null) {
        sent = target.current;
        settle(sent);
      }
    }, FOLLOW_MS);
    return () => clearInterval(timer);
  }, [moving === null]);
  return [moving ?? settled, setMoving];
}

function Bars({ commits, traced, position }) {
  const tallest = Math.max(...commits, 1);
  return commits.map((count, n) => {
    const height = `${100 * Math.sqrt(count / tallest)}%`;
    const future = n / commits.length >= position / END;
    const style = { height, "--traced-share": `${count && (100 * traced[n]) / count}%` };
    return html`<i class=${classes("bar", { future })} style=${style} />`;
  });
}

export function Timeline({ start, end, commits, traced, notes, until, byNotes }) {
  const first = Date.parse(start);
  const span = Date.parse(end) - first;
  const timeAt = (position) => Math.round((first + (span * position) / END) / 1000) * 1000;
  const positionOf = (time) => clamp((END * (time - first)) / span);
  const settled = until ? positionOf(Date.parse(until)) : END;
  const [position, move] = usePosition(settled, (to) => {
    const time = to < END ? new Date(timeAt(to)).toISOString().replace(/\.\d+/, "") : null;
    adjust({ until: time, rev: null, line: null }); // a line's number means nothing at another time
  });
  const [playing, setPlaying] = useState(false);
  useEffect(() => {
    if (!playing) return undefined;
    if (position >= END) return setPlaying(false);
    const timer = setTimeout(() => move(clamp(position + PLAY_STEP)), FRAME_MS);
    return () => clearTimeout(timer);
  }, [playing, position]);

  const scrub = (to) => {
    setPlaying(false);
    move(clamp(to));
  };
  const toggle = () => {
    if (position >= END) move(0);
    setPlaying(!playing);
  };
  // A note may hold for a minute of a year, so steps stop a second before each change to one.
  const step = (sign, size) => {
    const stops = (byNotes ? notes : []).map((change) => Date.parse(change) - 1000);
    const now = timeAt(position);
    const stop = sign < 0 ? stops.findLast((x) => x < now) : stops.find((x) => x > now);
    const distance = stop ? Math.abs(positionOf(stop) - position) : size;
    scrub(position + sign * Math.min(distance, size));
  };
  const nudge = (event) => {
    if (!(event.key in ARROWS)) return;
    event.preventDefault();
    step(ARROWS[event.key], ARROW_STEP);
  };
  useKeys({ p: toggle, ",": () => step(-1, KEY_STEP), ".": () => step(1, KEY_STEP) });

  const past = position < END || Boolean(until);
  const label = past ? moment(position === settled ? until : timeAt(position)) : t("timeline.now");
  const tick = (share) => (span > 4 * 86400e3 ? day : share ? clock : moment)(timeAt(share * END));
  const ticks = span > 5 * 60e3 ? TICKS : [0, 1];
  return html`
    <footer class=${classes("timeline", { past })}>
      <${IconButton} class="play" name=${playing ? "pause" : "play"} onClick=${toggle}
        label=${t(playing ? "timeline.pause" : "timeline.play")} />
      <div class="track" style=${{ "--position": `${(100 * position) / END}%` }}>
        <div class="bars"><${Bars} commits=${commits} traced=${traced} position=${position} /></div>
        <div class="ticks">${ticks.map((share) => html`<span>${tick(share)}</span>`)}</div>
        <input type="range" max=${END} step=${ARROW_STEP} value=${position}
          aria-label=${t("timeline.label")} aria-valuetext=${label}
          onInput=${({ target }) => scrub(target.valueAsNumber)} onKeyDown=${nudge} />
        <i class="thumb" />
      </div>
      <div class="when">
        <b>${label}</b>
        ${
          past
            ? html`<button class="link" onClick=${() => scrub(END)}>${t("timeline.back")}</button>`
            : html`<small>${t("timeline.traced", sum(traced), sum(commits))}</small>`
        }
      </div>
    </footer>`;
}
