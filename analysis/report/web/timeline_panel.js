// One run's timeline. The panels share `controls`: the time in view, and the toggles.

import { followPointer, note } from "./dom.js";
import { axis, Figure } from "./figure.js";
import { counted, duration, indices, percent, plain } from "./format.js";
import { paintIntervals, paintShares, stackOf } from "./painting.js";
import { colourName, coloursInUse, phaseName } from "./phases.js";
import { colour, colours } from "./theme.js";
import { BinnedTrack, ExactTrack, isInMpi, phaseOf } from "./tracks.js";

export const LABEL_LETTERS = 18;
const MOST_DRAWN_INTERVALS = 12_000;
const COLUMN_PX = 4;
const BAND_PX = 10;
const TICK_PX = 17;

export class TimelinePanel {
  constructor(content, run, controls) {
    Object.assign(this, { content, run, controls, timeline: run.timeline, status: note() });
    this.track = new (run.timeline.exact ? ExactTrack : BinnedTrack)(content, run.timeline);
    this.margin = { l: controls.labelPx, r: 14, t: 6, b: 40 };
    this.heightPx = Math.min(Math.max(22 * this.timeline.rows, 44), content.runs.length > 2 ? 256 : 384);
    const title = run.complete ? run.name : `${run.name} (incomplete)`;
    this.figure = new Figure(title, `timeline-${run.name}`, (widthPx) => this.build(widthPx), this.status);
    this.figure.onFirstDraw = () => this.listen();
  }

  get view() {
    const [fromRow, toRow] = this.controls.rowsInView.get(this.timeline.rows) ?? [0, this.timeline.rows];
    return { fromNs: this.controls.fromNs, toNs: this.controls.toNs, fromRow, toRow };
  }

  build(widthPx) {
    const { view, track, heightPx, margin } = this;
    const { look, unit } = this.controls;
    this.plotPx = widthPx - margin.l - margin.r;
    const fits = track.isExact && view.toRow - view.fromRow <= heightPx && track.phases.count(view) <= MOST_DRAWN_INTERVALS;
    const bands = view.toRow - view.fromRow <= heightPx / 4 ? Infinity : heightPx / BAND_PX;
    this.grid = fits ? null : track.grid(view, Math.min(bands, heightPx), Math.max(Math.floor(this.plotPx / COLUMN_PX), 1));
    this.status.textContent = this.resolution();
    const range = [view.fromNs / unit.worth, view.toNs / unit.worth];
    const layout = {
      height: heightPx + margin.t + margin.b,
      margin,
      hovermode: false,
      shapes: fits ? paintIntervals(track, view, heightPx, look) : paintShares(this.grid, view, heightPx, look),
      xaxis: axis({ title: `time (${unit.name})`, range, showgrid: false, ticks: "outside", exponentformat: "none" }),
      yaxis: axis({ title: this.rowTitle(), range: [view.toRow, view.fromRow], showgrid: false, ...this.rowTicks() }),
    };
    return { data: this.legend(), layout, saved: this.savedLayout(layout), doubleClick: false };
  }

  resolution() {
    const { grid, track, timeline } = this;
    if (!grid) return "Exact: every interval in view is drawn.";
    const rows = grid.rowsPerBand > 1 ? ` and ${counted(grid.rowsPerBand, "row")}` : "";
    const shown = `Binned: each cell covers ${duration(grid.columnNs)}${rows}, and its colours are stacked by their shares.`;
    if (track.isExact) return `${shown} Zoom in for the exact intervals.`;
    const finest = `${duration(track.binNs)} and ${counted(timeline.binned.rows_per_band, "row")}`;
    return `${shown} The file holds nothing finer than ${finest}; a report with --window START:END does.`;
  }

  rowTitle() {
    return this.timeline.rows > this.run.ranks ? "rank.thread" : "rank";
  }

  rowTicks() {
    const { fromRow, toRow } = this.view;
    const least = ((toRow - fromRow) * TICK_PX) / this.heightPx;
    const step = (this.timeline.binned?.rows_per_band ?? 1) * 2 ** Math.max(Math.ceil(Math.log2(least / (this.timeline.binned?.rows_per_band ?? 1))), 0);
    const rows = indices(Math.ceil(toRow / step)).map((at) => at * step).filter((row) => row >= fromRow);
    return { tickvals: rows.map((row) => row + 0.5), ticktext: rows.map((row) => plain(this.timeline.labels[row], LABEL_LETTERS)), ticklabelstandoff: 4, ticklabeloverflow: "allow" };
  }

  // The page has one key for all panels. These empty traces give a saved figure its own.
  legend() {
    const { look } = this.controls;
    const entry = (name, color, symbol = "square") => ({ x: [null], y: [null], mode: "markers", name, marker: { color, symbol, size: 11, line: { color, width: 2 } } });
    return [
      ...coloursInUse(this.content).map((place) => entry(plain(colourName(this.content, place), 60), colours("phases")[place])),
      ...(look.mpi ? [entry("in MPI", colour("mpi"))] : []),
      ...(look.waits ? [entry("waiting", colour("wait"))] : []),
      ...(look.path ? [entry("critical path", colour("ink"), "line-ew")] : []),
    ];
  }

  savedLayout(layout) {
    const legendPx = 30 + 10 * coloursInUse(this.content).length;
    const binning = { text: this.status.textContent.split(". ")[0], xref: "paper", yref: "paper", x: 1, y: 1, xanchor: "right", yanchor: "bottom", showarrow: false };
    return {
      showlegend: true,
      legend: { orientation: "h", x: 0, y: -44 / this.heightPx, yanchor: "top" },
      annotations: this.grid ? [binning] : [],
      height: layout.height + legendPx,
      margin: { ...layout.margin, b: layout.margin.b + legendPx },
    };
  }

  listen() {
    const { plot } = this.figure;
    plot.on("plotly_doubleclick", () => this.controls.reset());
    plot.on("plotly_relayout", () => {
      const [bottom, top] = plot.layout.yaxis.range;
      const fromRow = Math.min(Math.max(Math.floor(top), 0), this.timeline.rows - 1);
      const toRow = Math.max(Math.min(Math.ceil(bottom), this.timeline.rows), fromRow + 1);
      this.controls.rowsInView.set(this.timeline.rows, [fromRow, toRow]);
      this.controls.show(...plot.layout.xaxis.range.map((time) => time * this.controls.unit.worth));
    });
    followPointer(plot, (event) => {
      const { view } = this;
      const corner = plot.getBoundingClientRect();
      const across = (event.clientX - corner.left - this.margin.l) / this.plotPx;
      const down = (event.clientY - corner.top - this.margin.t) / this.heightPx;
      if (Math.min(across, down) < 0 || Math.max(across, down) >= 1) return [];
      const row = Math.floor(view.fromRow + down * (view.toRow - view.fromRow));
      const ns = view.fromNs + across * (view.toNs - view.fromNs);
      return this.grid ? this.describeCell(row, ns) : this.describeMoment(row, ns);
    });
  }

  describeMoment(row, ns) {
    const { labels, patterns, task_names: taskNames } = this.timeline;
    const [phase, wait, onPath, task] = ["phases", "waits", "path", "tasks"].map((layer) => this.track[layer].at(row, ns));
    if (!phase) return this.run.tasks ? [`Rank ${labels[row]} runs nothing`] : [];
    const inside = this.run.tasks ? "in MPI or the runtime" : "in MPI";
    const lines = [
      phaseName(this.content, phaseOf(phase.state)),
      `Rank ${labels[row]}, ${isInMpi(phase.state) ? inside : "working"} for ${duration(phase.lengthNs)}`,
    ];
    if (task) lines.push(`Runs ${taskNames[task.state >> 1]} for ${duration(task.lengthNs)}`);
    if (wait) {
      const cause = labels[Math.floor(wait.state / patterns.length)];
      lines.push(`Waits ${duration(wait.lengthNs)} for rank ${cause}: ${patterns[wait.state % patterns.length].replaceAll("_", " ")}`);
    }
    return onPath ? [...lines, "On the critical path"] : lines;
  }

  describeCell(row, ns) {
    const { grid } = this;
    const [band, column] = [grid.bandOf(row), Math.floor((ns - grid.fromNs) / grid.columnNs)];
    if (column < 0 || column >= grid.columns || band < 0 || band >= grid.bands) return [];
    const [first, last] = grid.rowsOf(band).map((edge, at) => this.timeline.labels[edge - at]);
    const shares = stackOf(grid, band, column, this.controls.look)
      .filter(([, share]) => share >= 0.005)
      .map(([name, share]) => `${percent(Math.round(100 * share) / 100)}  ${typeof name === "string" ? name : colourName(this.content, name)}`);
    const ranks = first === last ? `Rank ${first}` : `Ranks ${first} to ${last}`;
    return shares.length ? [`${ranks}, over ${duration(grid.columnNs)}`, ...shares] : [];
  }
}
