// Places nodes by force, then gives labels to as many as fit without touching.
import { d3 } from "../core/d3.js";

const RADII = {
  session: [7, 20],
  period: [14, 26],
  commit: [3.5, 6],
  commits: [7.5, 10],
  file: [5, 16],
  folder: [8, 20],
  note: [8, 8],
};
const LABEL_ORDER = ["period", "note", "session", "file", "folder", "commit"];
const MARGIN = { x: 110, top: 44, bottom: 92 };
const LABEL_HEIGHT = 15;
const LONGEST_LABEL = 170;
const CROWDED = 70; // with more nodes, commits go unlabelled
const LONGEST_STRETCH = 2.6;

/** `previous` holds the last layout's nodes by id, so that playback does not reshuffle them. */
export function arrange(graph, { width, height }, previous) {
  const largest = d3.rollup(
    graph.nodes,
    (all) => d3.max(all, (x) => x.lines),
    (x) => x.kind,
  );
  const nodes = graph.nodes.map((node) => {
    const [least, most] = RADII[node.kind];
    const r = least + (most - least) * Math.sqrt(node.lines / (largest.get(node.kind) || 1));
    const { x, y } = previous.get(node.id) ?? {};
    return { ...node, r, x, y };
  });
  const links = graph.links.map((link) => ({ ...link }));
  d3.forceLink(links)
    .id((node) => node.id)
    .initialize(nodes); // turns ids into nodes
  const settled = nodes.filter((node) => previous.has(node.id)).length > nodes.length / 2;
  const aspect = Math.max(width / height, 0.5);
  const length = ({ source, target }) =>
    source.r + target.r + (target.kind.startsWith("commit") ? 18 : 60);
  d3.forceSimulation(nodes)
    .force("link", d3.forceLink(links.filter((link) => link.main)).distance(length))
    .force(
      "charge",
      d3.forceManyBody().strength(({ kind }) => (kind.startsWith("commit") ? -160 : -420)),
    )
    .force(
      "collide",
      d3.forceCollide((node) => node.r + 12),
    )
    .force("x", d3.forceX().strength(0.09 / aspect))
    .force("y", d3.forceY().strength(0.09 * aspect))
    .alpha(settled ? 0.25 : 1)
    .stop()
    .tick(settled ? 120 : 260);
  fit(nodes, "x", Math.min(MARGIN.x, width / 8), width - Math.min(MARGIN.x, width / 8));
  fit(nodes, "y", MARGIN.top, height - MARGIN.bottom);
  spread(nodes, Math.sqrt((width * height) / nodes.length), width, height);
  return { nodes, links };
}

/** Forces pack the middle tight. This eases nodes apart, most of all sideways, for their labels. */
function spread(nodes, room, width, height) {
  const squeeze = 1.7;
  const proxies = nodes.map((node) => ({ node, x: node.screenx / squeeze, y: node.screeny }));
  const reach = ({ node }) =>
    node.kind.startsWith("commit") ? node.r + 5 : node.r / 2 + Math.min(room * 0.27, 30);
  const side = Math.min(MARGIN.x, width / 8) * 0.8;
  const keepInside = () => {
    for (const proxy of proxies) {
      proxy.x = Math.min(Math.max(proxy.x, side / squeeze), (width - side) / squeeze);
      proxy.y = Math.min(Math.max(proxy.y, MARGIN.top), height - MARGIN.bottom);
    }
  };
  d3.forceSimulation(proxies)
    .force("collide", d3.forceCollide(reach))
    .force("inside", keepInside)
    .stop()
    .tick(60);
  for (const { node, x, y } of proxies) Object.assign(node, { screenx: x * squeeze, screeny: y });
}

function fit(nodes, axis, start, end) {
  const [least, most] = d3.extent(nodes, (node) => node[axis]);
  const scale = Math.min((end - start) / (most - least || 1), LONGEST_STRETCH);
  for (const node of nodes) {
    node[`screen${axis}`] = (start + end) / 2 + (node[axis] - (least + most) / 2) * scale;
  }
}

const ruler = new OffscreenCanvas(1, 1).getContext("2d");

function clipped(text) {
  ruler.font = "500 11.5px Inter, sans-serif";
  const letters = [...text].slice(0, 40);
  while (ruler.measureText(letters.join("")).width > LONGEST_LABEL) letters.pop();
  const shown = letters.join("") === text ? text : `${letters.join("").trimEnd()}…`;
  return [shown, ruler.measureText(shown).width + 6];
}

const overlap = (a, b) =>
  Math.abs(a.x - b.x) * 2 < a.w + b.w && Math.abs(a.y - b.y) * 2 < a.h + b.h;

/** By id, each label's text and its centre relative to the node. `at` gives a node's place. */
export function placeLabels(nodes, { at, textOf, focus, width }) {
  const taken = nodes.map((node) => ({ ...at(node), w: 1.7 * node.r, h: 1.7 * node.r }));
  const rank = (node) => (node.id === focus ? -1 : LABEL_ORDER.indexOf(node.kind));
  const labelled = nodes.filter(
    (node) => node.kind !== "commits" && (node.kind !== "commit" || nodes.length < CROWDED),
  );
  const labels = new Map();
  for (const node of d3.sort(labelled, rank, (each) => -each.lines)) {
    const [text, w] = clipped(textOf(node));
    const { x, y } = at(node);
    const [across, down] = [node.r + w / 2 + 3, node.r + 11];
    const sides = [
      [0, down],
      [0, -down],
      [across, 0],
      [-across, 0],
    ];
    const boxes = sides.map(([dx, dy]) => ({ x: x + dx, y: y + dy, w, h: LABEL_HEIGHT, dx, dy }));
    const free = boxes.find(
      (box) =>
        box.x > w / 2 && box.x < width - w / 2 && !taken.some((other) => overlap(box, other)),
    );
    const box = free ?? (node.id === focus && boxes[0]);
    if (!box) continue;
    taken.push(box);
    labels.set(node.id, { text, x: box.dx, y: box.dy });
  }
  return labels;
}
