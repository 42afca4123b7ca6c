// The replays' maps, and their hot links.

import { box, checkbox, choice, element, followPointer, note, section, table } from "./dom.js";
import { Figure, redraw } from "./figure.js";
import { counted, duration, largest, number, percent, size } from "./format.js";
import { describeNearestLink, LINK_MEASURES, linkMap } from "./link_map.js";
import { isSummary, summaryNote } from "./summary.js";

function linkUsers(link) {
  const user = ({ phase, call_site: site, bytes }) =>
    box("", `${percent(link.bytes ? bytes / link.bytes : null)} ${phase}`, site !== phase && site && element("span", { className: "faint" }, ` at ${site}`));
  return [link.users.map(user), link.other_users > 0 && element("small", {}, `and ${counted(link.other_users, "other call site")}`)];
}

function hotLinks(run, isOpen) {
  const { hot, classes } = run.congestion;
  const links = hot.map((link, at) => [
    [`${at + 1}. ${link.link}`, element("small", {}, link.class)],
    size(link.bytes),
    percent(link.utilization),
    ...[link.saturated_ns, link.delay_ns, link.congestion_ns, link.waiting_ns].map(duration),
    linkUsers(link),
  ]);
  const totals = classes.map((each) => [
    each.class,
    number(each.links),
    size(each.bytes),
    ...[each.mean_utilization, each.max_utilization].map(percent),
    ...[each.saturated_ns, each.delay_ns].map(duration),
  ]);
  const headings = ["link", "carried", "utilisation", "time saturated", "delay of flows", "ranks blocked for", "waiting that followed", "loaded by"];
  const known = (row) => (isSummary(run) ? row.slice(0, headings.indexOf("ranks blocked for")) : row);
  return element(
    "details",
    { className: "card", open: isOpen },
    element("summary", {}, `${run.name}: the numbered links, and each class of link`),
    table(known(headings), links.map(known), 1, headings.length - 1),
    isSummary(run) && summaryNote(run, "record of the calls that a link blocked, or that loaded it"),
    table(["class", "links used", "carried", "mean utilisation", "highest", "time saturated", "delay of flows"], totals, 1),
  );
}

// To two digits, for the end of a scale.
function roundedUp(value) {
  const step = 10 ** Math.max(Math.floor(Math.log10(value)) - 1, 0);
  return Math.ceil(value / step) * step;
}

// The colours span whatever the links cost, however little, so this says whether it matters.
function stake({ time, elapsed_ns: elapsedNs }) {
  if (!time.congestion) return element("p", {}, "Congestion blocked no rank.");
  return element("p", {}, `Congestion blocked a rank for ${duration(time.congestion)} on average: ${percent(time.congestion / elapsedNs)} of the run.`);
}

function whyNoMap(run) {
  return note(run.kind === "replayed" ? `${run.name} sent nothing over a link of limited bandwidth.` : `${run.name} is not a replay, so its links are unknown.`);
}

export function congestionSection(content) {
  const runs = content.runs.filter((run) => run.congestion);
  const absent = content.runs.filter((run) => !run.congestion).map(whyNoMap);
  if (!runs.length) return section("congestion", "Congestion", "", absent);
  const most = (measure, among) => roundedUp(largest(among.map((run) => largest(run.congestion.map[measure] ?? []))));
  const offered = Object.keys(LINK_MEASURES).filter((key) => key !== "cost_ns" || !runs.every(isSummary));
  let measure = (runs.some(isSummary) ? ["delay_ns"] : ["cost_ns", "delay_ns"]).find((each) => most(each, runs)) ?? "utilization_ppm";
  let isOneScale = true;
  const figures = runs.map((run) => {
    const { name, congestion } = run;
    const { map, links } = congestion;
    const left = links > map.names.length && ` Only the ${number(map.names.length)} costliest of ${counted(links, "link")} are drawn.`;
    const build = (widthPx) => linkMap(run, measure, most(measure, isOneScale ? runs : [run]), widthPx);
    const figure = new Figure(name, `congestion-${name}`, build, stake(run), note(map.caption, left));
    figure.onFirstDraw = () => followPointer(figure.plot, (event) => describeNearestLink(map, measure, figure.plot, event));
    return figure;
  });
  const labels = Object.fromEntries(offered.map((key) => [key, LINK_MEASURES[key].label]));
  const measures = choice("Colour by", labels, measure, (chosen) => {
    measure = chosen;
    redraw(figures);
  });
  const oneScale = checkbox("One scale for all runs", isOneScale, (checked) => {
    isOneScale = checked;
    redraw(figures);
  });
  return section(
    "congestion",
    "Congestion",
    [
      "The links in use.",
      !runs.every(isSummary) && " A link's cost is the time for which it blocked ranks, plus the waiting that followed, summed over ranks.",
      runs.some(isSummary) && " In a summary, the time that flows lost to a link stands for its cost.",
      " The costliest are numbered, or else the busiest. Point at a link for its figures, drag to zoom, and double-click to go back.",
    ],
    box("controls", measures, runs.length > 1 && oneScale),
    box("columns", figures.map((figure) => figure.card)),
    runs.map((run, at) => hotLinks(run, at === 0)),
    absent,
  );
}
