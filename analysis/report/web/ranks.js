// A summary's time from rank to rank, in bands of neighbours.

import { box, note, section } from "./dom.js";
import { axis, Figure } from "./figure.js";
import { duration, largest, number, timeUnit } from "./format.js";
import { CAUSES, longestNs } from "./summary.js";
import { colour } from "./theme.js";

const bandName = ({ first_rank: first, last_rank: last }) => (first === last ? `Rank ${number(first)}` : `Ranks ${number(first)} to ${number(last)}`);
const bandWidth = (band) => band.last_rank - band.first_rank + 1;

function stackedBands({ bands, ranks }, unit, topNs) {
  const x = bands.map((band) => (band.first_rank + band.last_rank) / 2);
  const series = (name, part) => ({
    name,
    x,
    y: bands.map((band) => band[part] / unit.worth),
    hoverinfo: "text",
    hovertext: bands.map((band) => `${bandName(band)}<br>${name}: ${duration(band[part])}`),
  });
  const bars = Object.entries(CAUSES)
    .filter(([cause]) => bands.some((band) => band[cause] > 0))
    .map(([cause, name]) => ({ ...series(name, cause), type: "bar", width: bands.map(bandWidth), marker: { color: colour(cause), line: { width: 0 } } }));
  const longest = { ...series("longest compute", "most_compute"), type: "scatter", mode: "lines", line: { color: colour("ink"), width: 1, shape: "hvh" } };
  const layout = {
    height: 280,
    barmode: "stack",
    showlegend: true,
    legend: { orientation: "h", traceorder: "normal", x: 1, xanchor: "right", y: 1, yanchor: "bottom" },
    margin: { l: 56, r: 18, t: 28, b: 42 },
    xaxis: axis({ title: "rank", range: [-0.5, ranks - 0.5], tickformat: ",d", ...(ranks < 12 && { dtick: 1 }), ticks: "outside", showgrid: false, fixedrange: true }),
    yaxis: axis({ title: `time (${unit.name})`, range: [0, (1.02 * topNs) / unit.worth], fixedrange: true }),
  };
  return { data: bands.some((band) => bandWidth(band) > 1) ? [...bars, longest] : bars, layout };
}

function imbalance({ bands, time }) {
  const width = largest(bands.map(bandWidth));
  const mostNs = largest(bands.map((band) => band.most_compute));
  return note(`The longest computation takes ${duration(mostNs)}, against a mean of ${duration(time.compute)}.`, width > 1 && ` Each bar is the mean of up to ${number(width)} ranks.`);
}

export function rankSection(content) {
  const runs = content.runs.filter((run) => run.bands?.length);
  if (!runs.length) return null;
  const topNs = longestNs(runs);
  const figures = runs.map((run) => new Figure(run.name, `ranks-${run.name}`, () => stackedBands(run, timeUnit(topNs), topNs), imbalance(run)));
  return section("ranks", "Ranks", "Where the ranks of a summary spend their time.", box("columns", figures.map((figure) => figure.card)));
}
