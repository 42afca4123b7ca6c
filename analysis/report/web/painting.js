// Turns a view of a track into Plotly shapes: one path for each colour, however many intervals it holds.
// `look` is {waits, mpi, path, picked}: three toggles, and the only colour to show in full, if any.

import { indices } from "./format.js";
import { colour, colours } from "./theme.js";
import { isInMpi } from "./tracks.js";

const MOST_JOINED_HOPS = 150;
const NARROWEST_MARKED_TASK = 1 / 300; // of the view
const LINE_COLOURS = { hops: "ink", tasks: "card" };

class Canvas {
  constructor(view, heightPx, look) {
    Object.assign(this, { view, heightPx, look, paths: new Map() });
    this.rowPx = heightPx / (view.toRow - view.fromRow);
  }

  // Both are shares of the plot, from its lower left corner.
  x(ns) {
    const share = (ns - this.view.fromNs) / (this.view.toNs - this.view.fromNs);
    return Math.round(Math.min(Math.max(share, 0), 1) * 1e5) / 1e5;
  }

  y(row) {
    const share = (this.view.toRow - row) / (this.view.toRow - this.view.fromRow);
    return Math.round(Math.min(Math.max(share, 0), 1) * 1e4) / 1e4;
  }

  // In rows: the space above and below a bar so many rows high.
  padding(rows) {
    const barPx = rows * this.rowPx;
    return barPx < 5 ? 0 : Math.max(0.5, barPx / 16) / this.rowPx;
  }

  add(name, path) {
    if (!this.paths.has(name)) this.paths.set(name, []);
    this.paths.get(name).push(path);
  }

  rectangle(name, startNs, endNs, top, bottom) {
    const [left, right] = [this.x(startNs), this.x(endNs)];
    if (right > left) this.add(name, `M${left},${this.y(top)}H${right}V${this.y(bottom)}H${left}Z`);
  }

  pathMark(startNs, endNs, middle, rows) {
    const half = Math.min(Math.max(rows * this.rowPx * 0.12, 1.25), 2.5) / this.rowPx;
    this.rectangle("path", startNs, endNs, middle - half, middle + half);
  }

  fillOf(name) {
    if (name === "waiting") return colour("wait");
    if (name === "in MPI") return colour("mpi");
    if (name === "path") return colour("ink");
    const full = colours("phases")[name];
    const isMuted = this.look.picked != null && this.look.picked !== name;
    return isMuted ? blended(full, colour("card"), 0.88) : full;
  }

  // Later names are painted over earlier ones.
  shapes(order) {
    return order
      .filter((name) => this.paths.has(name))
      .map((name) => ({
        type: "path",
        name: String(name),
        xref: "paper",
        yref: "paper",
        layer: "below",
        fillrule: "nonzero",
        path: this.paths.get(name).join(""),
        ...(name in LINE_COLOURS ? { line: { width: 1, color: colour(LINE_COLOURS[name]) } } : { line: { width: 0 }, fillcolor: this.fillOf(name) }),
      }));
  }
}

function blended(first, second, share) {
  const part = (hex, at) => Number.parseInt(hex.slice(at, at + 2), 16);
  return `rgb(${[1, 3, 5].map((at) => Math.round(part(first, at) * (1 - share) + part(second, at) * share))})`;
}

export function paintIntervals(track, view, heightPx, look) {
  const canvas = new Canvas(view, heightPx, look);
  const padding = canvas.padding(1);
  const bar = (name, row, start, end) => canvas.rectangle(name, start, end, row + padding, row + 1 - padding);
  track.phases.each(view, (row, start, end, state) => bar(look.mpi && isInMpi(state) ? "in MPI" : track.colourOf(state), row, start, end));
  track.tasks.each(view, (row, start, end) => {
    if (canvas.x(end) - canvas.x(start) < NARROWEST_MARKED_TASK) return;
    for (const ns of [start, end]) canvas.add("tasks", `M${canvas.x(ns)},${canvas.y(row)}V${canvas.y(row + 1)}`);
  });
  if (look.waits) track.waits.each(view, (row, start, end) => bar("waiting", row, start, end));
  if (look.path) paintPath(canvas, track);
  return canvas.shapes([...indices(track.content.coloured_phases + 1), "in MPI", "waiting", "tasks", "hops", "path"]);
}

function paintPath(canvas, track) {
  const pieces = [];
  track.path.each(canvas.view, (row, startNs, endNs) => pieces.push({ middle: row + 0.5, startNs, endNs }));
  pieces.sort((first, second) => first.startNs - second.startNs);
  pieces.forEach(({ middle, startNs, endNs }, at) => {
    canvas.pathMark(startNs, endNs, middle, 1);
    const before = pieces[at - 1];
    if (pieces.length <= MOST_JOINED_HOPS && before?.endNs === startNs) {
      canvas.add("hops", `M${canvas.x(startNs)},${canvas.y(before.middle)}V${canvas.y(middle)}`);
    }
  });
}

// The names in a cell with their shares, from the bottom up.
export function stackOf(grid, band, column, look) {
  const stack = [];
  let [inMpi, waiting] = [0, 0];
  for (let place = 0; place < grid.colours; place++) {
    const share = grid.share(place, band, column);
    const waited = look.waits ? Math.min(grid.share(grid.waitChannel + place, band, column), share) : 0;
    const communicated = look.mpi ? Math.max(grid.share(grid.mpiChannel + place, band, column) - waited, 0) : 0;
    stack.push([place, share - communicated - waited]);
    inMpi += communicated;
    waiting += waited;
  }
  return [...stack, ["in MPI", inMpi], ["waiting", waiting]];
}

// Each cell is filled from the bottom by its shares. Each colour's area reaches down to the band's base, and the
// lower ones are painted last, which leaves no seams.
export function paintShares(grid, view, heightPx, look) {
  const canvas = new Canvas(view, heightPx, look);
  const names = [...indices(grid.colours), "in MPI", "waiting"];
  const edges = indices(grid.columns + 1).map((column) => grid.fromNs + column * grid.columnNs);
  const xs = edges.map((ns) => canvas.x(ns));
  for (let band = 0; band < grid.bands; band++) {
    const [first, past] = grid.rowsOf(band);
    const padding = canvas.padding(past - first);
    const [base, height] = [past - padding, past - first - 2 * padding];
    const steps = Math.ceil(3 * height * canvas.rowPx); // finer would only cost time
    const stacks = indices(grid.columns).map((column) => stackOf(grid, band, column, look));
    const levels = new Float64Array(grid.columns);
    names.forEach((name, place) => {
      if (!stacks.some((stack) => stack[place][1] > 0)) return;
      let path = `M${xs[0]},${canvas.y(base)}`;
      let lastStep = 0;
      stacks.forEach((stack, column) => {
        levels[column] += stack[place][1];
        const step = Math.round(Math.min(levels[column], 1) * steps);
        if (step !== lastStep) path += `H${xs[column]}V${canvas.y(base - (height * step) / steps)}`;
        lastStep = step;
      });
      canvas.add(name, `${path}H${xs.at(-1)}V${canvas.y(base)}Z`);
    });
    for (let column = 0; look.path && column < grid.columns; column++) {
      const endNs = edges[column] + grid.share(grid.pathChannel, band, column) * grid.columnNs;
      canvas.pathMark(edges[column], endNs, (first + past) / 2, past - first);
    }
  }
  return canvas.shapes([...names.reverse(), "path"]);
}
