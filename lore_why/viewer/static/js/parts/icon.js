import { html } from "../core/ui.js";

const RING = "M8 2.5a5.5 5.5 0 1 0 0 11 5.5 5.5 0 0 0 0-11Z";
const PATHS = {
  story: "M3 3.5h.01M3 8h.01M3 12.5h.01M6.5 3.5h7M6.5 8h5M6.5 12.5h7",
  code: "M5.5 4 1.5 8l4 4M10.5 4l4 4-4 4",
  graph:
    "M4 2.5a1.5 1.5 0 1 0 .01 0M12.5 5a1.5 1.5 0 1 0 .01 0M6 11a1.5 1.5 0 1 0 .01 0M5.5 4.5 11 6M4.3 5.6l1.4 5.3M11.3 7.6l-4.1 3.8",
  map: "M2 2.5h12v11H2zM8.5 2.5v11M8.5 8.5H14",
  decisions: "M4 2h8v12l-4-3-4 3z",
  search: "M7 2.5a4.5 4.5 0 1 0 .01 0M10.5 10.5 14 14",
  theme: `${RING}M8 2.5v11M8 5.5h4.5M8 8h5.5M8 10.5h4.5`,
  keys: "M1.5 4h13v8.5h-13zM4.5 7h.01M8 7h.01M11.5 7h.01M5.5 10h5",
  play: "M5 3v10l8-5z",
  pause: "M4.5 3.5h2v9h-2zM9.5 3.5h2v9h-2z",
  close: "M4 4l8 8M12 4l-8 8",
  back: "M13 8H3M7 4 3 8l4 4",
  forward: "M3 8h10M9 4l4 4-4 4",
  commit: "M8 5.5a2.5 2.5 0 1 0 .01 0M1.5 8h4M10.5 8h4",
  file: "M4 2h5l3.5 3.5V14H4zM9 2v3.5h3.5",
  folder: "M2 3.5h4L7.5 5H14v8H2z",
  sidebar: "M2 3h12v10H2zM6 3v10",
  command: "M3 4.5 6.5 8 3 11.5M8.5 12H13",
  edit: "M2.5 13.5 3 10.5l8-8L13.5 5l-8 8z",
  conversation: "M2 3h12v8H7.5l-3 2.5V11H2z",
};

export function Icon({ name }) {
  return html`
    <svg class="icon" data-icon=${name} viewBox="0 0 16 16" aria-hidden="true">
      <path d=${PATHS[name]} /></svg>`;
}

export function IconButton({ name, label, ...rest }) {
  return html`
    <button class="tool" title=${label} aria-label=${label} ...${rest}>
      <${Icon} name=${name} /></button>`;
}
