// How much longer flows took than they would have alone.

import { box, choice, note, section } from "./dom.js";
import { axis, Figure, redraw } from "./figure.js";
import { counted, indices, largest, percent, size } from "./format.js";
import { colour } from "./theme.js";

const BIN_DOUBLINGS = 1 / 4; // as in the view `slowdowns`

const timesAsLong = (slowdown) => `${Number(slowdown.toPrecision(3))}×`;
const upperEdge = (bin) => bin.slowdown * 2 ** BIN_DOUBLINGS;

function sharesOf(run, measure) {
  const total = run.slowdowns.reduce((sum, bin) => sum + bin[measure], 0) || 1;
  return run.slowdowns.map((bin) => bin[measure] / total);
}

function histogram(run, runs, measure) {
  const shares = sharesOf(run, measure);
  const describe = (bin, at) =>
    `${timesAsLong(bin.slowdown)} to ${timesAsLong(upperEdge(bin))}: ${percent(shares[at])}<br>${counted(bin.flows, "flow")}, ${size(bin.bytes)}`;
  const bars = {
    type: "bar",
    x: run.slowdowns.map((bin) => Math.log2(bin.slowdown)),
    y: shares.map((share) => 100 * share),
    offset: 0,
    width: BIN_DOUBLINGS,
    marker: { color: colour("compute"), line: { color: colour("card"), width: 1 } },
    hoverinfo: "text",
    hovertext: run.slowdowns.map(describe),
  };
  const doublings = Math.max(Math.ceil(largest(runs.map((each) => Math.log2(upperEdge(each.slowdowns.at(-1)))))), 2);
  const tickvals = indices(doublings + 1).filter((tick) => tick % Math.ceil(doublings / 7) === 0);
  const highest = largest(runs.flatMap((each) => sharesOf(each, measure)));
  const layout = {
    height: 210,
    margin: { l: 56, r: 18, t: 8, b: 42 },
    xaxis: axis({ title: "slowdown", range: [0, doublings], tickvals, ticktext: tickvals.map((tick) => `${2 ** tick}×`), ticks: "outside", showgrid: false, fixedrange: true }),
    yaxis: axis({ title: `share of ${measure}`, range: [0, 105 * (highest || 1)], ticksuffix: "%", fixedrange: true }),
  };
  return { data: [bars], layout };
}

function atLeastDoubled({ slowdowns }) {
  const flowsIn = (bins) => bins.reduce((sum, bin) => sum + bin.flows, 0);
  const [all, doubled] = [slowdowns, slowdowns.filter((bin) => bin.slowdown >= 2)].map(flowsIn);
  const worst = `None took over ${timesAsLong(upperEdge(slowdowns.at(-1)))} as long.`;
  return note(`${percent(doubled / all)} of ${counted(all, "flow")} took twice as long, or longer. ${worst}`);
}

export function slowdownSection(content) {
  const runs = content.runs.filter((run) => run.slowdowns.length);
  if (!runs.length) return null;
  let measure = "flows";
  const figures = runs.map((run) => new Figure(run.name, `slowdowns-${run.name}`, () => histogram(run, runs, measure), atLeastDoubled(run)));
  const measures = choice("Slowdowns of", { flows: "Flows", bytes: "Bytes" }, measure, (chosen) => {
    measure = chosen;
    redraw(figures);
  });
  return section(
    "slowdowns",
    "Slowdowns",
    "A flow's time, over the time that it would take alone on its route.",
    box("controls", measures),
    box("columns", figures.map((figure) => figure.card)),
  );
}
