// Where the time goes: by cause, by phase, and by both.

import { box, element, note, section, table } from "./dom.js";
import { axis, Figure, widestPx } from "./figure.js";
import { counted, duration, indices, largest, plain, printable, shortened, timeScale, timeUnit } from "./format.js";
import { colourName, colourOfPhase, coloursInUse, phaseName } from "./phases.js";
import { CAUSES, longestNs, partsShown, totalNs, unitOf } from "./summary.js";
import { colour, colours, swatch } from "./theme.js";

const MOST_CHARTED_BARS = 24;
const LEAST_CHARTED_SHARE = 0.01; // of the longest bar
const LETTER_PX = 8;

const runLabel = (run) => shortened(printable(run.name), 28) + (run.times_are_real ? "" : " (compute only)") + (run.complete ? "" : " (incomplete)");

// `series` are stacked. Each has a name, a colour and a time for each of `rows`.
function stackedBars(runs, rows, series, unit, heightPx) {
  const data = series
    .filter((each) => each.timesNs.some((ns) => ns > 0))
    .map(({ name, fill, timesNs }) => ({
      type: "bar",
      orientation: "h",
      name: plain(name, 46),
      y: rows.map((row) => row.at),
      x: timesNs.map((ns) => (ns == null ? null : ns / unit.worth)),
      width: 0.78,
      marker: { color: fill, line: { color: colour("card"), width: 0.5 } },
      hoverinfo: "text",
      hovertext: timesNs.map((ns, at) => `${plain(rows[at].label)}<br>${plain(name)}: ${duration(ns)}`),
    }));
  const ticks = { tickvals: rows.map((row) => row.at), ticktext: rows.map((row) => plain(row.label)), ticklabelstandoff: 6 };
  const layout = {
    height: heightPx,
    barmode: "stack",
    showlegend: true,
    legend: { orientation: "h", traceorder: "normal", x: 1, xanchor: "right", y: 1, yanchor: "bottom" },
    margin: { l: 16 + widestPx(rows.map((row) => row.label)), r: 10, t: 28, b: 42 },
    xaxis: axis({ title: `mean time of a ${unitOf(runs)} (${unit.name})`, rangemode: "tozero", fixedrange: true }),
    yaxis: axis({ ...ticks, range: [rows.at(-1).at + 0.6, -0.6], showgrid: false, fixedrange: true }),
  };
  return { data, layout };
}

function byCause(times) {
  return Object.entries(CAUSES).map(([cause, name]) => ({
    name,
    fill: colour(cause),
    timesNs: times.map((time) => time?.[cause] ?? null),
  }));
}

function wholeRuns(content, series, heightPx) {
  const rows = content.runs.map((run, at) => ({ at, label: runLabel(run) }));
  return stackedBars(content.runs, rows, series, timeUnit(longestNs(content.runs)), heightPx + 26 * rows.length);
}

function byPhase(content) {
  const timeIn = (run, place) =>
    run.phases.reduce((sum, time, phase) => sum + (colourOfPhase(content, phase) === place ? totalNs(time) : 0), 0);
  const series = indices(content.coloured_phases + 1).map((place) => ({
    name: colourName(content, place),
    fill: colours("phases")[place],
    timesNs: content.runs.map((run) => timeIn(run, place)),
  }));
  const { data, layout } = wholeRuns(content, series, 60);
  const legendPx = 20 * data.length + 10;
  const legend = { traceorder: "normal", x: 0, y: 1, yanchor: "bottom" };
  const saved = { showlegend: true, legend, height: layout.height + legendPx, margin: { ...layout.margin, t: legendPx } };
  return { data, layout: { ...layout, showlegend: false, margin: { ...layout.margin, t: 6 } }, saved };
}

// Each phase is a heading, over a bar for each run that has it.
function phasesByCause(content, phases, widthPx) {
  const rows = [];
  const headings = [];
  let at = 0;
  for (const phase of phases) {
    const square = `<span style="color:${colours("phases")[colourOfPhase(content, phase)]}">■</span>`;
    const text = `${square} <b>${plain(phaseName(content, phase), Math.max(Math.floor(widthPx / LETTER_PX) - 24, 16))}</b>`;
    headings.push({ text, y: at, x: 0, xref: "paper", xanchor: "left", showarrow: false });
    for (const run of content.runs) {
      if (totalNs(run.phases[phase])) rows.push({ at: ++at, label: runLabel(run), time: run.phases[phase] });
    }
    at += 1.4;
  }
  const unit = timeUnit(Math.max(...rows.map((row) => totalNs(row.time))));
  const { data, layout } = stackedBars(content.runs, rows, byCause(rows.map((row) => row.time)), unit, 80 + 17 * at);
  return { data, layout: { ...layout, annotations: headings } };
}

function phaseTable(content, phases) {
  const scale = timeScale(longestNs(content.runs));
  const parts = partsShown(content.runs, scale);
  const rowsOf = (phase) =>
    content.runs
      .filter((run) => totalNs(run.phases[phase]))
      .map((run, at) => [
        at === 0 && [swatch("phases", colourOfPhase(content, phase)), phaseName(content, phase)],
        run.name,
        scale.format(run.times_are_real ? totalNs(run.phases[phase]) : null),
        ...Object.keys(parts).map((part) => scale.format(run.phases[phase][part])),
      ]);
  const headings = ["phase", "run", "total", ...Object.values(parts)];
  const summary = element("summary", {}, `All phases, in ${scale.name}`);
  return element("details", { className: "card" }, summary, table(headings, phases.flatMap(rowsOf), 2));
}

// The longest, without those whose bars would be too short to see.
function phasesToChart({ runs }, phases) {
  const barNs = (phase) => largest(runs.map((run) => totalNs(run.phases[phase])));
  const leastNs = LEAST_CHARTED_SHARE * largest(phases.map(barNs));
  return phases.filter((phase) => barNs(phase) >= leastNs).slice(0, Math.max(Math.floor(MOST_CHARTED_BARS / (runs.length + 1)), 3));
}

export function breakdownSection(content) {
  const { runs } = content;
  const phases = indices(content.phases.length + 1).filter((phase) => runs.some((run) => totalNs(run.phases[phase])));
  if (!phases.length) return section("breakdown", "Breakdown", "No time passed on any rank's main thread.");
  const charted = phasesToChart(content, phases);
  const hasTime = (place) => phases.some((phase) => colourOfPhase(content, phase) === place);
  const key = coloursInUse(content).filter(hasTime).map((place) => element("span", {}, swatch("phases", place), shortened(colourName(content, place), 80)));
  return section(
    "breakdown",
    "Breakdown",
    "Click a cause in a legend to hide it, and the rest fill the scale.",
    box(
      "columns wide",
      box(
        "",
        new Figure("By cause", "by-cause", () => wholeRuns(content, byCause(runs.map((run) => run.time)), 82)).card,
        new Figure("By phase", "by-phase", () => byPhase(content), box("key", key)).card,
      ),
      new Figure(
        "Each phase, by cause",
        "phases-by-cause",
        (widthPx) => phasesByCause(content, charted, widthPx),
        phases.length > charted.length && note(`The table below has ${counted(phases.length - charted.length, "more phase")}.`),
      ).card,
    ),
    phaseTable(content, phases),
  );
}
