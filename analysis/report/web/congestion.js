// The replays' maps, and their hot links.

import { box, choice, element, followPointer, note, section, table } from "./dom.js";
import { Figure, redraw } from "./figure.js";
import { counted, duration, largest, number, percent, size } from "./format.js";
import { describeNearestLink, LINK_MEASURES, linkMap } from "./link_map.js";

function linkUsers(link) {
  const user = ({ phase, call_site: site, bytes }) =>
    box("", `${percent(link.bytes ? bytes / link.bytes : null)}  ${phase}`, site !== phase && site && element("span", { className: "faint" }, `  ${site}`));
  return [link.users.map(user), link.other_users > 0 && element("small", {}, `and ${counted(link.other_users, "other call site")}`)];
}

function hotLinks({ name, congestion: { hot, classes } }, isOpen) {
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
  const headings = ["link", "carried", "utilisation", "saturated", "delay", "ranks blocked", "waiting that follows", "loaded by"];
  return element(
    "details",
    { className: "card", open: isOpen },
    element("summary", {}, `${name}: the hottest links, and each class of link`),
    table(headings, links, 1, headings.length - 1),
    table(["class", "links used", "carried", "mean utilisation", "highest", "saturated", "delay"], totals, 1),
  );
}

function whyNoMap(run) {
  return note(run.kind === "replayed" ? `${run.name} sent nothing over a link of limited bandwidth.` : `${run.name} is not a replay, so its links are unknown.`);
}

export function congestionSection(content) {
  const runs = content.runs.filter((run) => run.congestion);
  const absent = content.runs.filter((run) => !run.congestion).map(whyNoMap);
  if (!runs.length) return section("congestion", "Congestion", "", absent);
  const most = (measure) => largest(runs.map((run) => largest(run.congestion.map[measure] ?? [])));
  let measure = most("delay_ns") ? "delay_ns" : "utilization_ppm";
  const figures = runs.map(({ name, congestion }) => {
    const { map, links } = congestion;
    const left = links > map.names.length && ` Only the ${number(map.names.length)} hottest of ${counted(links, "link")} are drawn.`;
    const build = (widthPx) => linkMap(congestion, measure, most(measure), widthPx);
    const figure = new Figure(name, `congestion-${name}`, build, note(map.caption, left));
    figure.onFirstDraw = () => followPointer(figure.plot, (event) => describeNearestLink(map, measure, figure.plot, event));
    return figure;
  });
  const labels = Object.fromEntries(Object.entries(LINK_MEASURES).map(([key, { label }]) => [key, label]));
  const measures = choice("Colour by", labels, measure, (chosen) => {
    measure = chosen;
    redraw(figures);
  });
  return section(
    "congestion",
    "Congestion",
    "The links in use, on one scale. A link's delay is what its flows lost on it, in all. Where ranks are blocked on those flows, others come to wait for them. Drag to zoom, and double-click to go back.",
    box("controls", measures),
    box("columns", figures.map((figure) => figure.card)),
    runs.map((run) => hotLinks(run, runs.length <= 3)),
    absent,
  );
}
