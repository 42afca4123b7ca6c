// Work and span, what the cores did, and which phases ran at once, for the runs that have tasks or threads.

import { box, element, note, section, table } from "./dom.js";
import { counted, duration, number, percent, shortened, UNKNOWN } from "./format.js";

const CORE_PARTS = {
  compute_ns: "computing",
  blocked_ns: "blocked",
  network_ns: "network",
  barrier_ns: "at barriers",
  overhead_ns: "overhead",
  idle_ns: "idle",
};
const CHAIN_HEADINGS = ["tasks", "work", "span", "parallelism"];
const NAME_LETTERS = 70;

// Both ends, where the trace leaves them apart.
function spanCells({ work_ns: workNs, span_ns: spanNs, least_span_ns: leastNs }) {
  if (!spanNs) return [duration(spanNs), UNKNOWN];
  const between = (...ends) => [...new Set(ends)].join(" to ");
  const parallelism = (ns) => (workNs / ns).toFixed(1);
  return [between(duration(leastNs), duration(spanNs)), between(parallelism(spanNs), parallelism(leastNs))];
}

const chainCells = (found) => [number(Math.round(found.tasks)), duration(found.work_ns), ...spanCells(found)];

function coreCells({ core_time: time }) {
  const parts = Object.keys(CORE_PARTS).map((part) => time[part]);
  const wholeNs = parts.includes(null) ? 0 : parts.reduce((sum, ns) => sum + ns, 0);
  return parts.map((ns) => percent(wholeNs ? ns / wholeNs : null));
}

function detailsOf({ name, tasks }) {
  const regions = tasks.regions.map((region) => [shortened(region.name, NAME_LETTERS), number(region.instances), ...chainCells(region)]);
  const pairs = tasks.overlaps.map((pair) => [
    ...[pair.phase, pair.other_phase].map((phase) => shortened(phase, NAME_LETTERS)),
    duration(pair.together_ns),
  ]);
  if (!regions.length && !pairs.length) return null;
  return box(
    "card",
    element("strong", {}, name),
    regions.length > 0 && table(["parallel region, mean over ranks", "instances", ...CHAIN_HEADINGS], regions, 1),
    tasks.other_regions > 0 && note(`The view parallel_regions has ${counted(tasks.other_regions, "smaller region")} more.`),
    pairs.length > 0 && table(["phase", "computed at once with", "for"], pairs, 2),
  );
}

export function taskSection(content) {
  const runs = content.runs.filter((run) => run.tasks);
  if (!runs.length) return null;
  const rows = runs.map((run) => [element("strong", {}, run.name), number(run.cores), ...chainCells(run.tasks), ...coreCells(run.tasks)]);
  return section(
    "tasks",
    "Tasks",
    "The span is the longest chain of work. No number of cores is faster, unless more threads divide a loop anew. A blocked core is held by a task that waits, and an idle one has none to run.",
    box(
      "card",
      table(["run", "cores", ...CHAIN_HEADINGS, ...Object.values(CORE_PARTS)], rows, 1),
      runs.some((run) => run.tasks.least_span_ns !== run.tasks.span_ns) &&
        note("A trace without dependences gives a range: from tasks that have none, to tasks that all need their recorded order."),
    ),
    runs.map(detailsOf),
  );
}
