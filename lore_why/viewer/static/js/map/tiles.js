import { d3 } from "../core/d3.js";
import { percent, t } from "../core/i18n.js";
import { href } from "../core/route.js";
import { classes, html, useMemo, useState } from "../core/ui.js";
import { Facts } from "../parts/labels.js";

const HEADING = 22;
const widthOf = (node) => node.x1 - node.x0;
const heightOf = (node) => node.y1 - node.y0;
// A folder too small for a heading is drawn as one tile.
const isOpen = (node) => node.children && widthOf(node) > 70 && heightOf(node) > 60;

export const shareOf = ({ traced, lines }) => t("map.share", percent(traced, lines));

function arrange(root, { width, height }) {
  // What the server left out of a folder keeps its room.
  const tree = d3.hierarchy(root).sum((tile) => tile.lines - d3.sum(tile.children, (x) => x.lines));
  const layout = d3
    .treemap()
    .size([width, height])
    .round(true)
    .paddingInner(2)
    .tile(d3.treemapSquarify.ratio(1.3));
  layout
    .paddingOuter((node) => (node.depth ? 4 : 0))
    .paddingTop((node) => (node.depth ? HEADING : 0));
  const visible = (node) =>
    widthOf(node) >= 3 && heightOf(node) >= 3 && node.ancestors().slice(1, -1).every(isOpen);
  return layout(tree).descendants().slice(1).filter(visible);
}

/** Long names often differ only at the end, so they wrap at their joints where there is room. */
const breakable = (name) => name.split(/(?<=[_/-])|(?=\.)/).map((part) => html`${part}<wbr />`);

function Tile({ node, pointAt, blind }) {
  const { path, folder, lines, traced } = node.data;
  const name = path.slice(node.parent.data.path.length).replace(/^\//, "") + (folder ? "/" : "");
  const [width, height, open] = [widthOf(node), heightOf(node), isOpen(node)];
  const style = {
    left: node.x0,
    top: node.y0,
    width,
    height,
    zIndex: String(node.depth),
    "--rows": String(Math.floor((height - 24) / 16)),
    "--share": percent(traced, lines),
  };
  const named = open || (width > 46 && height > 20);
  const tall = !open && height > 56 && width > 62;
  const [enter, leave] = [() => pointAt(path), () => pointAt(null)];
  return html`
    <a class=${classes("tile", { open })} style=${style} aria-label=${path}
      href=${folder ? href("map", { folder: path }) : href("code", { file: path })}
      onMouseEnter=${enter} onFocus=${enter} onMouseLeave=${leave} onBlur=${leave} onClick=${leave}>
      ${named && html`<b class=${tall ? "wrapped" : "clip"}>${tall ? breakable(name) : name}</b>`}
      ${
        named &&
        !blind &&
        (open ? width > 130 : height > 40) &&
        html`
        <small>${percent(traced, lines)}</small>`
      }
    </a>`;
}

function Tip({ node, size, blind }) {
  const { path, folder, files, lines } = node.data;
  const top = isOpen(node) ? node.y0 + HEADING : node.y1 + 6;
  const vertical =
    top < size.height - 80
      ? { top }
      : { bottom: Math.min(size.height - node.y0 + 6, size.height - 80) };
  const facts = [folder && t("files", files), t("lines", lines), !blind && shareOf(node.data)];
  return html`
    <div class="tip"
      style=${{ left: Math.max(Math.min(node.x0, size.width - 330), 0), ...vertical }}>
      <b>${path}</b><${Facts} of=${facts} />
    </div>`;
}

/** With no sessions it is `blind`, and a share would say nothing. */
export function Tiles({ root, size, blind }) {
  const [pointedAt, pointAt] = useState(null);
  const nodes = useMemo(() => arrange(root, size), [root, size]);
  // In the order of their paths, tiles are never moved in the page, so they glide when it zooms.
  const tiles = useMemo(
    () =>
      d3
        .sort(nodes, (x) => x.data.path)
        .map(
          (x) => html`<${Tile} key=${x.data.path} node=${x} pointAt=${pointAt} blind=${blind} />`,
        ),
    [nodes, blind],
  );
  const hovered = nodes.find((node) => node.data.path === pointedAt);
  return html`
    <div>${tiles}</div>
    ${hovered && html`<${Tip} node=${hovered} size=${size} blind=${blind} />`}`;
}
