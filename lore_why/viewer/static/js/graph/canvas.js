import { distinctTints } from "../core/colours.js";
import { d3 } from "../core/d3.js";
import { day, shortDay, t } from "../core/i18n.js";
import { baseName } from "../core/paths.js";
import { classes, html, useLayoutEffect, useMemo, useRef, useState } from "../core/ui.js";
import { Facts } from "../parts/labels.js";
import { arrange, placeLabels } from "./layout.js";

const GROUPS = { period: "sessions", commits: "commits", folder: "files" };

export function nameOf({ kind, label, members }) {
  if (kind === "commits") return t("commits", members);
  if (kind === "folder") return `${label}/`;
  if (kind !== "period") return label || t("untitled");
  return [...new Set(label.split("-").map((time) => shortDay(time * 1000)))].join(" – ");
}

function shortNameOf(node) {
  if (node.kind === "folder") return `${baseName(node.label)}/`;
  return node.kind === "file" ? baseName(node.label) : nameOf(node);
}

/** A node's neighbours and, since commits only stand between sessions and files, theirs. */
function neighbourhood(id, links) {
  const touching = (ids) =>
    links.filter(({ source, target }) => ids.has(source.id) || ids.has(target.id));
  const direct = touching(new Set([id]));
  const outward = direct.filter(({ source }) => source.id === id).map(({ target }) => target);
  const inward = direct.filter(({ target }) => target.id === id).map(({ source }) => source);
  const through = (nodes) => nodes.filter(({ kind }) => kind.startsWith("commit"));
  const [down, up] = [through(outward), through(inward)];
  const lit = new Set([
    ...direct,
    ...links.filter((x) => down.includes(x.source) || up.includes(x.target)),
  ]);
  return {
    links: lit,
    nodes: new Set([id, ...[...lit].flatMap((x) => [x.source.id, x.target.id])]),
  };
}

/** By node: a session's colour, which its commits share. */
function tintsOf(nodes, links) {
  const ids = nodes
    .filter(({ kind }) => kind === "session")
    .map(({ id }) => id.slice("session:".length));
  const tintOf = distinctTints(ids);
  const tints = new Map(ids.map((id) => [`session:${id}`, tintOf(id)]));
  for (const { source, target } of links) {
    if (source.kind === "session" && !tints.has(target.id))
      tints.set(target.id, tints.get(source.id));
  }
  return tints;
}

function Shape({ node: { kind, r, members } }) {
  const corner = { x: -r * 0.85, y: -r * 0.85, width: r * 1.7, height: r * 1.7, rx: r * 0.4 };
  const square = kind === "file" || kind === "folder" || kind === "note";
  return html`
    ${square ? html`<rect ...${corner} />` : html`<circle r=${r} />`}
    ${kind in GROUPS && html`<text class="count">${members}</text>`}`;
}

/** It keeps to a far corner, where it hides the fewest neighbours. */
function Tip({ node, onLeft }) {
  const members =
    node.kind in GROUPS && node.kind !== "commits" && t(GROUPS[node.kind], node.members);
  const facts = [
    t(`type.${node.kind}`),
    members,
    node.date && day(node.date),
    node.lines && t("lines", node.lines),
  ];
  const place = { top: 12, [onLeft ? "left" : "right"]: 16 };
  return html`<div class="tip" style=${place}><b>${nameOf(node)}</b><${Facts} of=${facts} /></div>`;
}

function useZoom(svg, focus) {
  const [transform, setTransform] = useState(d3.zoomIdentity);
  useLayoutEffect(() => {
    const zoom = d3.zoom().scaleExtent([0.5, 6]).clickDistance(4);
    zoom.on("zoom", (event) => setTransform(event.transform));
    d3.select(svg.current).call(zoom).call(zoom.transform, d3.zoomIdentity);
  }, [focus]);
  return transform;
}

export function Canvas({ graph, size, linkTo }) {
  const svg = useRef();
  const last = useRef({ nodes: [] });
  const focus = graph.focus?.id;
  const { nodes, links } = useMemo(() => {
    const previous = last.current.focus === focus ? last.current.nodes : [];
    last.current = {
      focus,
      ...arrange(graph, size, new Map(previous.map((node) => [node.id, node]))),
    };
    return last.current;
  }, [graph, size]);
  const transform = useZoom(svg, focus);
  const [pointedAt, pointAt] = useState(null);
  const hovered = nodes.find((node) => node.id === pointedAt);
  const lit = useMemo(() => hovered && neighbourhood(hovered.id, links), [hovered]);
  // Zooming spreads the nodes and leaves their size, which makes room for more labels.
  const at = (node) => ({ x: node.screenx * transform.k, y: node.screeny * transform.k });
  const labels = useMemo(
    () =>
      placeLabels(lit ? nodes.filter(({ id }) => lit.nodes.has(id)) : nodes, {
        at,
        textOf: shortNameOf,
        focus,
        width: size.width * transform.k,
      }),
    [nodes, lit, transform.k],
  );

  const tints = useMemo(() => tintsOf(nodes, links), [nodes]);

  function drawLink(link) {
    const [from, to] = [at(link.source), at(link.target)];
    if (!link.main && !lit?.links.has(link)) return null;
    const style = tints.get(link.source.id);
    const [dx, dy] = [to.x - from.x, to.y - from.y];
    const bend = `${from.x + dx / 2 + dy / 8} ${from.y + dy / 2 - dx / 8}`;
    return html`
      <path key="${link.source.id} ${link.target.id}"
        d="M${from.x} ${from.y}Q${bend} ${to.x} ${to.y}"
        class=${classes(`edge from-${link.source.kind}`, { tinted: style, lit: lit?.links.has(link) })} style=${style} />`;
  }

  function drawNode(node) {
    const { x, y } = at(node);
    const label = labels.get(node.id);
    const flags = {
      lit: lit?.nodes.has(node.id),
      focus: node.id === focus,
      [node.status]: node.status,
    };
    const [enter, leave] = [() => pointAt(node.id), () => pointAt(null)];
    return html`
      <a key=${node.id}
        class=${classes(`node ${node.kind}`, { ...flags, tinted: tints.has(node.id) })}
          aria-label=${nameOf(node)}
        href=${linkTo(node)} transform="translate(${x} ${y})"
        style=${tints.get(node.id)}
        onmouseenter=${enter} onfocus=${enter} onmouseleave=${leave} onblur=${leave}
          onclick=${leave}>
        <${Shape} node=${node} />
        ${label && html`<text class="name" x=${label.x} y=${label.y}>${label.text}</text>`}
      </a>`;
  }

  return html`
    <svg ref=${svg} class=${classes("network", { pointing: lit })} role="group"
      aria-label=${t("graph")}>
      <g transform="translate(${transform.x} ${transform.y})">
        <g>${links.map(drawLink)}</g><g>${nodes.map(drawNode)}</g></g>
    </svg>
    ${
      hovered &&
      html`
      <${Tip} node=${hovered} onLeft=${at(hovered).x + transform.x > size.width / 2} />`
    }`;
}
