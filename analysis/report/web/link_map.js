// A replay's links, where layouts/ put them, coloured by one measure.

import { duration, indices, percent, plain, size } from "./format.js";
import { colour, colours, heatScale } from "./theme.js";

// A colour's place on the scale is the `root` of the value. On an even scale of time, one link leaves all others cold.
export const LINK_MEASURES = {
  cost_ns: { label: "Cost to ranks", format: duration, root: 2 },
  delay_ns: { label: "Delay of flows", format: duration, root: 2 },
  saturated_ns: { label: "Time saturated", format: duration, root: 2 },
  utilization_ppm: { label: "Utilisation", format: (ppm) => percent(ppm / 1e6), root: 1 },
};
const MAP_MARGIN = { l: 4, r: 4, t: 4, b: 58 };
const LABEL_PX = 34;
const NUMBER_PX = 24;
const THICKER_PX = 0.4; // for each step of heat

const strokeOf = (map, link) => map.strokes.subarray(6 * link, 6 * link + 6);
const isDot = ([x, y, , , endX, endY]) => x === endX && y === endY;
const along = (start, control, end, share) => start + 2 * share * (1 - share) * (control - start) + share ** 2 * (end - start);

function middleOf(map, link) {
  const [x, y, controlX, controlY, endX, endY] = strokeOf(map, link);
  return [along(x, controlX, endX, 0.5), along(y, controlY, endY, 0.5)];
}

function describeLink(map, link) {
  const figures = Object.entries(LINK_MEASURES).map(([key, { label, format }]) => `${label}: ${format(map[key]?.[link])}`);
  return [`${map.names[link]} (${map.classes[map.class[link]]})`, `Carried: ${size(map.bytes[link])}`, ...figures];
}

// Hotter links are thicker too, and lie on top.
function linesByHeat(map, stepOf, thinPx) {
  const paths = colours("heat").map(() => []);
  for (const link of indices(map.names.length)) {
    const stroke = strokeOf(map, link);
    const [x, y, controlX, controlY, endX, endY] = stroke;
    if (!isDot(stroke)) paths[stepOf(link)].push(`M${x},${y}Q${controlX},${controlY} ${endX},${endY}`);
  }
  return colours("heat")
    .map((color, step) => ({ type: "path", layer: "below", path: paths[step].join(""), line: { color, width: thinPx + step * THICKER_PX } }))
    .filter((shape) => shape.path);
}

// All dots of a colour are one path, since thousands of markers are slow to draw.
function squares(points, half, fillcolor) {
  const path = points.map(([x, y]) => `M${x - half},${y - half}H${x + half}V${y + half}H${x - half}Z`).join("");
  return { type: "path", layer: "below", fillrule: "nonzero", path, fillcolor, line: { width: 0 } };
}

function colourBar(measure, most) {
  const { label, format, root } = LINK_MEASURES[measure];
  const ticks = most ? [0, 0.5, 1] : [0];
  const colorbar = {
    orientation: "h",
    y: 0,
    yanchor: "top",
    ypad: 4,
    lenmode: "pixels",
    len: 240,
    thickness: 9,
    outlinewidth: 0,
    tickangle: 0,
    tickvals: ticks.map((place) => place * most),
    title: { text: root === 1 ? label : `${label} (square-root scale)`, side: "bottom", font: { size: 11, color: colour("faint") } },
    ticktext: ticks.map((place) => format(place ** root * most)),
  };
  const marker = { color: [0], cmin: 0, cmax: most || 1, colorscale: heatScale(), showscale: true, colorbar };
  return { type: "scatter", mode: "markers", x: [null], y: [null], marker, hoverinfo: "skip" };
}

// Each number stands a little way from its link, on the side that is furthest from the other numbered links.
function hotNumbers(map, count, pxPerUnit) {
  const taken = indices(count).map((link) => middleOf(map, link).map((place) => place * pxPerUnit));
  const offsets = indices(12).map((step) => [Math.sin, Math.cos].map((wave) => -NUMBER_PX * wave(((step + 0.5) * Math.PI) / 6)));
  return indices(count).map((link) => {
    const [x, y] = middleOf(map, link);
    const placed = ([across, down]) => [x * pxPerUnit + across, y * pxPerUnit + down];
    const room = (offset) => Math.round(Math.min(...taken.map((other) => Math.hypot(...placed(offset).map((place, at) => place - other[at])))));
    const [ax, ay] = offsets.reduce((best, offset) => (room(offset) > room(best) ? offset : best));
    taken.push(placed([ax, ay]));
    const ink = colour("ink");
    const badge = { bgcolor: colour("card"), bordercolor: ink, borderpad: 1, font: { size: 10 } };
    return { x, y, ax, ay, text: String(link + 1), arrowhead: 0, arrowwidth: 1, arrowcolor: ink, ...badge };
  });
}

export function linkMap(run, measure, most, widthPx) {
  const { map, hot } = run.congestion;
  const plotPx = widthPx - MAP_MARGIN.l - MAP_MARGIN.r;
  const pxPerUnit = Math.min((plotPx - 2 * LABEL_PX) / (map.width || 1), Math.max(1.2 * plotPx, 380) / (map.height || 1), 600 / (map.height || 1), 60 / map.spacing);
  const heightPx = Math.max(map.height * pxPerUnit + 2 * LABEL_PX, 120);
  const spacingPx = map.spacing * pxPerUnit;
  const heat = colours("heat");
  const heatOf = (link) => ((map[measure]?.[link] ?? 0) / (most || 1)) ** (1 / LINK_MEASURES[measure].root);
  const stepOf = (link) => Math.min(Math.floor(heatOf(link) * heat.length), heat.length - 1);
  const links = indices(map.names.length);
  const halfSide = (share, leastPx, mostPx) => Math.ceil(Math.min(Math.max(share * spacingPx, leastPx), mostPx) / pxPerUnit);
  const dots = indices(map.dots.length / 2).map((dot) => map.dots.subarray(2 * dot, 2 * dot + 2));
  const dotLinks = links.filter((link) => isDot(strokeOf(map, link)));
  const shapes = [
    ...linesByHeat(map, stepOf, Math.min(Math.max(spacingPx / 7, 0.6), 2.4)),
    squares(dots, halfSide(0.1, 0.5, 3), colour("faint")),
    ...heat.map((fill, step) => squares(dotLinks.filter((link) => stepOf(link) === step).map((link) => middleOf(map, link)), halfSide(0.26, 1.2, 12), fill)),
  ];
  const around = (extent, px) => [-1, 1].map((side) => extent / 2 + (side * px) / 2 / pxPerUnit);
  const label = ({ at: [x, y], text }) => ({ x, y, text: plain(text, 40), showarrow: false, font: { size: 10, color: colour("faint") } });
  const layout = {
    height: heightPx + MAP_MARGIN.t + MAP_MARGIN.b,
    margin: { ...MAP_MARGIN, autoexpand: false },
    uirevision: widthPx,
    xaxis: { visible: false, range: around(map.width, plotPx) },
    yaxis: { visible: false, range: around(map.height, heightPx).reverse(), scaleanchor: "x" },
    shapes: shapes.filter((shape) => shape.path),
    annotations: [...map.labels.map(label), ...hotNumbers(map, hot.length, pxPerUnit)],
  };
  if (map[measure]) return { data: [colourBar(measure, most)], layout };
  const text = `${LINK_MEASURES[measure].label} is not known ${map.delay_ns ? "in a summary" : "under solver=simgrid"}.`;
  layout.annotations.push({ text, xref: "paper", yref: "paper", x: 0.5, y: 0, yanchor: "top", showarrow: false });
  return { data: [], layout };
}

// The link nearest to the pointer, or the hottest of several in one place.
export function describeNearestLink(map, measure, plot, event) {
  const { xaxis, yaxis, width, height } = plot.layout;
  const corner = plot.getBoundingClientRect();
  const unitsPerPx = (xaxis.range[1] - xaxis.range[0]) / (width - MAP_MARGIN.l - MAP_MARGIN.r);
  const x = xaxis.range[0] + (event.clientX - corner.left - MAP_MARGIN.l) * unitsPerPx;
  const y = yaxis.range[0] + (event.clientY - corner.top - height + MAP_MARGIN.b) * unitsPerPx;
  let nearest = { distance: 10 * unitsPerPx };
  for (const link of indices(map.names.length)) {
    const distance = distanceTo(strokeOf(map, link), x, y);
    const isHotter = distance === nearest.distance && map[measure]?.[link] > map[measure]?.[nearest.link];
    if (distance < nearest.distance || isHotter) nearest = { distance, link };
  }
  return nearest.link === undefined ? [] : describeLink(map, nearest.link);
}

function distanceTo([startX, startY, controlX, controlY, endX, endY], x, y) {
  let least = Infinity;
  for (let share = 1 / 16; share <= 1; share += 1 / 16) {
    least = Math.min(least, Math.hypot(along(startX, controlX, endX, share) - x, along(startY, controlY, endY, share) - y));
  }
  return least;
}
