// The timelines, on one time axis.

import { box, button, checkbox, note, section } from "./dom.js";
import { redraw, widestPx } from "./figure.js";
import { duration, largest, shortened, timeUnit } from "./format.js";
import { colourName, coloursInUse } from "./phases.js";
import { cpuClockNote, isSummary, summaryNote } from "./summary.js";
import { swatch } from "./theme.js";
import { LABEL_LETTERS, TimelinePanel } from "./timeline_panel.js";

const NARROWEST_NS = 10;

class TimelineControls {
  constructor(timelines) {
    this.firstNs = timelines[0].first_ns;
    this.lastNs = this.firstNs + largest(timelines.map((timeline) => timeline.length_ns));
    this.unit = timeUnit(this.lastNs);
    const labels = timelines.flatMap((timeline) => Object.values(timeline.labels));
    this.labelPx = 34 + widestPx(labels.map((label) => shortened(label, LABEL_LETTERS)));
    this.look = { waits: true, mpi: false, path: true, picked: null };
    this.rowsInView = new Map(); // by the number of rows, so that runs of one size move together
    this.figures = [];
    this.reset();
  }

  show(fromNs, toNs) {
    const widthNs = Math.min(Math.max(toNs - fromNs, NARROWEST_NS), this.lastNs - this.firstNs);
    this.fromNs = Math.max(Math.min(fromNs, this.lastNs - widthNs), this.firstNs);
    this.toNs = this.fromNs + widthNs;
    redraw(this.figures);
  }

  // Both ends move by so many widths of the view.
  move(from, to) {
    const widthNs = this.toNs - this.fromNs;
    this.show(this.fromNs + from * widthNs, this.toNs + to * widthNs);
  }

  reset() {
    this.rowsInView.clear();
    this.show(this.firstNs, this.lastNs);
  }

  restyle(change) {
    Object.assign(this.look, change);
    redraw(this.figures);
  }
}

function toolbar(controls, hasTasks) {
  return box(
    "controls",
    box(
      "buttons",
      button("Zoom in", () => controls.move(1 / 3, -1 / 3)),
      button("Zoom out", () => controls.move(-1, 1)),
      button("Earlier", () => controls.move(-0.5, -0.5)),
      button("Later", () => controls.move(0.5, 0.5)),
      button("Show all", () => controls.reset()),
    ),
    checkbox([swatch("wait"), "Waits"], controls.look.waits, (waits) => controls.restyle({ waits })),
    checkbox([swatch("mpi"), hasTasks ? "Time in MPI or the runtime" : "Time in MPI"], controls.look.mpi, (mpi) => controls.restyle({ mpi })),
    checkbox([swatch("ink"), "Critical path"], controls.look.path, (path) => controls.restyle({ path })),
  );
}

function phaseKey(content, controls) {
  const buttons = coloursInUse(content).map((place) => {
    const name = colourName(content, place);
    const made = button([swatch("phases", place), shortened(name, 60)], () => {
      controls.restyle({ picked: controls.look.picked === place ? null : place });
      for (const [at, each] of buttons.entries()) each.ariaPressed = at === controls.look.picked;
    });
    return Object.assign(made, { title: name, ariaPressed: false });
  });
  return box("key", buttons);
}

function whyAbsent(run) {
  if (isSummary(run)) return summaryNote(run, "calls, waits or critical path");
  return run.times_are_real ? note(`${run.name} holds no intervals in this time.`) : cpuClockNote(run);
}

export function timelineSection(content) {
  const shown = content.runs.filter((run) => run.timeline);
  const absent = content.runs.filter((run) => !run.timeline).map(whyAbsent);
  if (!shown.length) return section("timeline", "Timeline", "", absent);
  const controls = new TimelineControls(shown.map((run) => run.timeline));
  controls.figures = shown.map((run) => new TimelinePanel(content, run, controls).figure);
  const hasTasks = shown.some((run) => run.tasks);
  const idle = hasTasks ? " A line parts two tasks, and a gap is idle time." : "";
  const part = content.window_ns ? `, from ${content.window_ns.map(duration).join(" to ")} only` : "";
  return section(
    "timeline",
    "Timeline",
    `The phase on each core${part}.${idle} Drag to zoom all runs together, and click a phase to pick it out.`,
    toolbar(controls, hasTasks),
    phaseKey(content, controls),
    controls.figures.map((figure) => figure.card),
    absent,
  );
}
