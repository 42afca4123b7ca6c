// Who sends how much to whom, on one scale of colour for all runs.

import { box, choice, followPointer, note, section } from "./dom.js";
import { axis, Figure, redraw } from "./figure.js";
import { counted, indices, largest, number, size } from "./format.js";
import { isSummary, summaryNote } from "./summary.js";
import { colour, colours } from "./theme.js";

const MATRIX_MARGIN = { l: 50, r: 86, t: 8, b: 42 };
const MOST_LINEAR_RATIO = 50;

// Logarithmic where a linear scale would show the smaller cells as nothing.
function trafficScale(runs, measure) {
  const most = largest(runs.map((run) => largest(run.traffic[measure]))) || 1;
  const leastOf = (values) => values.reduce((least, value) => (value ? Math.min(least, value) : least), most);
  const least = leastOf(runs.map((run) => leastOf(run.traffic[measure])));
  if (most / least <= MOST_LINEAR_RATIO) {
    const step = 10 ** Math.floor(Math.log10(most));
    const ticks = indices(11).map((at) => at * Math.ceil(most / step < 2 ? step / 4 : most / step < 5 ? step : 2 * step));
    return { level: (value) => value, low: 0, high: most, ticks, isLog: false };
  }
  const [low, high] = [Math.floor(Math.log10(least)), Math.log10(most)];
  const ticks = indices(Math.floor(high) - low + 1).map((at) => 10 ** (low + at));
  return { level: (value) => Math.log10(Math.max(value, least)), low, high, ticks, isLog: true };
}

const matrixPx = (widthPx) => Math.max(Math.min(widthPx - MATRIX_MARGIN.l - MATRIX_MARGIN.r, 400), 60);

function matrix(run, measure, scale, widthPx) {
  const { side, ranks_per_block: block, messages } = run.traffic;
  const cell = (at) => (messages[at] ? scale.level(run.traffic[measure][at]) : null);
  const heat = colours("heat").slice(1);
  const heatmap = {
    type: "heatmap",
    z: indices(side).map((sender) => indices(side).map((receiver) => cell(sender * side + receiver))),
    x: indices(side + 1).map((edge) => Math.min(edge * block, run.ranks) - 0.5),
    y: indices(side + 1).map((edge) => Math.min(edge * block, run.ranks) - 0.5),
    zmin: scale.low,
    zmax: scale.high,
    colorscale: heat.map((each, at) => [at / (heat.length - 1), each]),
    hoverinfo: "skip",
    colorbar: {
      thickness: 10,
      outlinewidth: 0,
      ypad: 0,
      tickvals: scale.ticks.map((tick) => (scale.isLog ? Math.log10(tick) : tick)),
      ticktext: scale.ticks.map(measure === "bytes" ? size : number),
    },
  };
  const sidePx = matrixPx(widthPx);
  const ranks = { showgrid: false, showline: true, mirror: true, linecolor: colour("rule"), ticks: "outside", tick0: 0, dtick: 2 ** Math.max(Math.ceil(Math.log2(run.ranks / 8)), 0) };
  const layout = {
    width: sidePx + MATRIX_MARGIN.l + MATRIX_MARGIN.r,
    height: sidePx + MATRIX_MARGIN.t + MATRIX_MARGIN.b,
    margin: { ...MATRIX_MARGIN, autoexpand: false },
    xaxis: axis({ ...ranks, title: "receiver", range: [-0.5, run.ranks - 0.5] }),
    yaxis: axis({ ...ranks, title: "sender", range: [run.ranks - 0.5, -0.5] }),
  };
  return { data: [heatmap], layout };
}

function describePair(run, figure, event) {
  const { side, ranks_per_block: block, messages, bytes } = run.traffic;
  const { xaxis, yaxis } = figure.plot.layout;
  const corner = figure.plot.getBoundingClientRect();
  const across = (event.clientX - corner.left - MATRIX_MARGIN.l) / matrixPx(figure.widthPx);
  const up = 1 - (event.clientY - corner.top - MATRIX_MARGIN.t) / matrixPx(figure.widthPx);
  const blockAt = ([from, to], share) => Math.floor((from + share * (to - from) + 0.5) / block);
  const [receiver, sender] = [blockAt(xaxis.range, across), blockAt(yaxis.range, up)];
  if (Math.min(across, up, sender, receiver) < 0 || Math.max(across, up) > 1 || Math.max(sender, receiver) >= side) return [];
  const ranks = (at) => (block > 1 ? `ranks ${at * block}–${Math.min((at + 1) * block, run.ranks) - 1}` : `rank ${at}`);
  const at = sender * side + receiver;
  return [`From ${ranks(sender)} to ${ranks(receiver)}`, `${size(bytes[at])} in ${counted(messages[at], "message")}`];
}

// Replays of one recording mostly send the same, and then share a figure.
function alikeTogether(runs) {
  const isAlike = (one, other) =>
    one.ranks === other.ranks && ["bytes", "messages"].every((measure) => one.traffic[measure].every((value, at) => value === other.traffic[measure][at]));
  const firsts = runs.filter((run) => runs.find((other) => isAlike(run, other)) === run);
  return firsts.map((first) => runs.filter((run) => isAlike(first, run)));
}

const whyNoTraffic = (run) => (isSummary(run) ? summaryNote(run, "senders and receivers") : note(`${run.name} holds no messages.`));

export function trafficSection(content) {
  const runs = content.runs.filter((run) => run.traffic);
  const silent = content.runs.filter((run) => !run.traffic).map(whyNoTraffic);
  if (!runs.length) return section("traffic", "Traffic", "", silent);
  const scales = { bytes: trafficScale(runs, "bytes"), messages: trafficScale(runs, "messages") };
  let measure = "bytes";
  const figures = alikeTogether(runs).map((alike) => {
    const [run] = alike;
    const block = run.traffic.ranks_per_block;
    const figure = new Figure(
      alike.map(({ name }) => name).join(", "),
      `traffic-${run.name}`,
      (widthPx) => matrix(run, measure, scales[measure], widthPx),
      note(`${size(run.traffic.bytes.reduce((sum, each) => sum + each, 0))} in all${alike.length > 1 ? ", and the same in each of these runs" : ""}.`, block > 1 && ` Each cell sums ${block} senders and ${block} receivers.`),
    );
    figure.onFirstDraw = () => followPointer(figure.plot, (event) => describePair(run, figure, event));
    return figure;
  });
  const measures = choice("Traffic in", { bytes: "Bytes", messages: "Messages" }, measure, (chosen) => {
    measure = chosen;
    redraw(figures);
  });
  return section(
    "traffic",
    "Traffic",
    "What each rank sends to each other. A replay also counts the transfers inside collectives, which a recording cannot see.",
    box("controls", measures),
    box("columns narrow", figures.map((figure) => figure.card)),
    silent,
  );
}
