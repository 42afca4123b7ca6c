// A run's timeline as data, exact or binned. A view is {fromNs, toNs, fromRow, toRow}, without its last row.
// A channel is a colour's time, a colour's waiting, a colour's time in MPI, or the critical path, as in timeline.py.

import { colourOfPhase } from "./phases.js";

export const phaseOf = (state) => state >> 1;
export const isInMpi = (state) => state % 2 === 1;

class Layer {
  constructor({ counts, gaps, lengths, states }, firstNs) {
    this.states = states;
    this.starts = new Float64Array(states.length);
    this.ends = new Float64Array(states.length);
    this.firstOfRow = [0];
    let at = 0;
    for (const count of counts) {
      let nowNs = firstNs;
      for (const past = at + count; at < past; at++) {
        this.starts[at] = nowNs + gaps[at];
        this.ends[at] = nowNs = this.starts[at] + lengths[at];
      }
      this.firstOfRow.push(at);
    }
  }

  // The row's first interval that ends after `ns`, or one past its last.
  after(row, ns) {
    let [low, high] = [this.firstOfRow[row], this.firstOfRow[row + 1]];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (this.ends[middle] > ns) high = middle;
      else low = middle + 1;
    }
    return low;
  }

  at(row, ns) {
    const found = this.after(row, ns);
    if (found === this.firstOfRow[row + 1] || this.starts[found] > ns) return null;
    return { state: this.states[found], lengthNs: this.ends[found] - this.starts[found] };
  }

  count(view) {
    let count = 0;
    for (let row = view.fromRow; row < view.toRow; row++) count += this.after(row, view.toNs) - this.after(row, view.fromNs);
    return count;
  }

  // Calls `visit(row, startNs, endNs, state)` with each interval, cut to the view.
  each({ fromNs, toNs, fromRow, toRow }, visit) {
    for (let row = fromRow; row < toRow; row++) {
      for (let at = this.after(row, fromNs); at < this.firstOfRow[row + 1] && this.starts[at] < toNs; at++) {
        visit(row, Math.max(this.starts[at], fromNs), Math.min(this.ends[at], toNs), this.states[at]);
      }
    }
  }
}

// The share of each channel in a grid of cells over the view.
class Grid {
  constructor(content, view, rowsPerBand, columns) {
    Object.assign(this, view, { rowsPerBand, columns, colours: content.coloured_phases + 1 });
    this.bands = Math.ceil((view.toRow - view.fromRow) / rowsPerBand);
    this.columnNs = (view.toNs - view.fromNs) / columns;
    [this.waitChannel, this.mpiChannel, this.pathChannel] = [1, 2, 3].map((kind) => kind * this.colours);
    this.shares = new Float32Array((this.pathChannel + 1) * this.bands * columns);
  }

  bandOf(row) {
    return Math.floor((row - this.fromRow) / this.rowsPerBand);
  }

  rowsOf(band) {
    const first = this.fromRow + band * this.rowsPerBand;
    return [first, Math.min(first + this.rowsPerBand, this.toRow)];
  }

  share(channel, band, column) {
    return this.shares[(channel * this.bands + band) * this.columns + column];
  }

  // `weight` counts the rows that are on the channel. The path is on one at a time, so it is not averaged.
  add(channel, row, startNs, endNs, weight) {
    const band = this.bandOf(row);
    const rows = Math.min(this.rowsPerBand, this.toRow - this.fromRow - band * this.rowsPerBand);
    const share = channel === this.pathChannel ? weight : weight / rows;
    const start = Math.max((startNs - this.fromNs) / this.columnNs, 0);
    const end = Math.min((endNs - this.fromNs) / this.columnNs, this.columns);
    const first = (channel * this.bands + band) * this.columns;
    for (let column = Math.floor(start); column < end; column++) {
      this.shares[first + column] += share * (Math.min(end, column + 1) - Math.max(start, column));
    }
  }
}

export class ExactTrack {
  constructor(content, timeline) {
    Object.assign(this, { content, timeline, isExact: true });
    for (const name of ["phases", "waits", "path", "tasks"]) this[name] = new Layer(timeline.exact[name], timeline.first_ns);
  }

  colourOf(state) {
    return colourOfPhase(this.content, phaseOf(state));
  }

  grid(view, mostBands, columns) {
    const grid = new Grid(this.content, view, Math.ceil((view.toRow - view.fromRow) / mostBands), columns);
    this.phases.each(view, (row, start, end, state) => {
      grid.add(this.colourOf(state), row, start, end, 1);
      if (isInMpi(state)) grid.add(grid.mpiChannel + this.colourOf(state), row, start, end, 1);
    });
    this.waits.each(view, (row, start, end) => {
      const during = this.phases.at(row, (start + end) / 2);
      if (during) grid.add(grid.waitChannel + this.colourOf(during.state), row, start, end, 1);
    });
    this.path.each(view, (row, start, end) => grid.add(grid.pathChannel, row, start, end, 1));
    return grid;
  }
}

function sumOf(values, first, past) {
  let sum = 0;
  for (let at = first; at < past; at++) sum += values[at];
  return sum;
}

export class BinnedTrack {
  constructor(content, timeline) {
    Object.assign(this, { content, timeline, isExact: false, binNs: timeline.length_ns / timeline.binned.bins });
  }

  // Its cells are whole stored bins and bands, so it may reach beyond the view.
  grid(view, mostBands, mostColumns) {
    const { first_ns: firstNs, rows, binned } = this.timeline;
    const { rows_per_band: height, bins, full, shares } = binned;
    const [fromBand, toBand] = [Math.floor(view.fromRow / height), Math.ceil(view.toRow / height)];
    const fromBin = Math.max(Math.floor((view.fromNs - firstNs) / this.binNs), 0);
    const toBin = Math.max(Math.min(Math.ceil((view.toNs - firstNs) / this.binNs), bins), fromBin + 1);
    const binsPerColumn = 2 ** Math.max(Math.ceil(Math.log2((toBin - fromBin) / mostColumns)), 0);
    const [firstColumn, pastColumns] = [Math.floor(fromBin / binsPerColumn), Math.ceil(toBin / binsPerColumn)];
    const timeOf = (bin) => firstNs + bin * this.binNs;
    const covered = {
      fromNs: timeOf(firstColumn * binsPerColumn),
      toNs: timeOf(pastColumns * binsPerColumn),
      fromRow: fromBand * height,
      toRow: Math.min(toBand * height, rows),
    };
    const rowsPerBand = Math.ceil((toBand - fromBand) / mostBands) * height;
    const grid = new Grid(this.content, covered, rowsPerBand, pastColumns - firstColumn);
    const pastBins = Math.min(pastColumns * binsPerColumn, bins);
    for (let channel = 0; channel <= grid.pathChannel; channel++) {
      for (let band = fromBand; band < toBand; band++) {
        const first = (channel * Math.ceil(rows / height) + band) * bins;
        const weight = (channel === grid.pathChannel ? 1 : Math.min(height, rows - band * height)) / full;
        for (let bin = firstColumn * binsPerColumn; bin < pastBins; bin += binsPerColumn) {
          const sum = sumOf(shares, first + bin, first + Math.min(bin + binsPerColumn, pastBins));
          if (sum) grid.add(channel, band * height, timeOf(bin), timeOf(bin + binsPerColumn), (sum / binsPerColumn) * weight);
        }
      }
    }
    return grid;
  }
}
