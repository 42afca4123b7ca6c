// A Plotly figure in a card. It is built anew whenever the theme, its width or a control changes.

import { box, button, element } from "./dom.js";
import { largest, plain } from "./format.js";
import { colour } from "./theme.js";

const PLOT_CONFIG = { displayModeBar: false, showTips: false, typesetMath: false, showAxisRangeEntryBoxes: false };
const FONT_FAMILY = "system-ui, Helvetica, Arial, sans-serif";
const TITLE_PX = 34;
let allFigures = [];
const staleFigures = new Set();
let isDrawing = false;

// Plotly can fit margins to their labels itself, but draws the figure twice to do so.
export function widestPx(labels) {
  const pen = document.createElement("canvas").getContext("2d");
  pen.font = `12px ${FONT_FAMILY}`;
  return Math.ceil(largest(labels.map((label) => pen.measureText(label).width)));
}

export function axis(settings) {
  const rule = colour("rule");
  const title = { text: settings.title, standoff: 6, font: { size: 12, color: colour("faint") } };
  return { gridcolor: rule, linecolor: rule, tickcolor: rule, zeroline: false, ...settings, title };
}

export class Figure {
  // `build(widthPx)` gives Plotly's data and layout, and in `saved` what a saved copy's layout adds.
  constructor(title, fileName, build, ...notes) {
    Object.assign(this, { title, fileName, build, plot: box("plot") });
    const caption = element("figcaption", {}, element("h3", {}, title), button("Save SVG", () => this.save()));
    this.card = element("figure", { className: "card" }, caption, this.plot, notes);
    this.card.dataset.name = fileName;
    allFigures.push(this);
  }

  async draw() {
    this.widthPx = this.plot.clientWidth;
    const { data, layout, saved, doubleClick = "reset" } = this.build(this.widthPx);
    const font = { family: FONT_FAMILY, size: 12, color: colour("ink") };
    const card = colour("card");
    const common = {
      width: this.widthPx,
      font,
      paper_bgcolor: card,
      plot_bgcolor: card,
      showlegend: false,
      hovermode: "closest",
      hoverlabel: { bgcolor: card, bordercolor: colour("faint"), font, align: "left" },
    };
    const isFirst = !this.plot.data;
    this.saved = saved;
    await Plotly.react(this.plot, data, { ...common, ...layout }, { ...PLOT_CONFIG, doubleClick });
    if (isFirst) this.onFirstDraw?.();
  }

  async save() {
    const layout = { ...this.plot.layout, ...this.saved };
    layout.title = { text: plain(this.title), x: 0.01, y: 1, yanchor: "top", pad: { t: 12 }, font: { size: 14 } };
    layout.margin = { ...layout.margin, t: layout.margin.t + TITLE_PX };
    const frame = { format: "svg", width: layout.width, height: layout.height + TITLE_PX, imageDataOnly: true };
    const svg = await Plotly.toImage({ data: this.plot.data, layout, config: PLOT_CONFIG }, frame);
    const href = URL.createObjectURL(new Blob([svg], { type: "image/svg+xml" }));
    element("a", { href, download: `${this.fileName.replace(/[^\p{L}\p{N}.-]+/gu, "_")}.svg` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  }
}

export function forgetFigures() {
  allFigures = [];
  staleFigures.clear();
}

// One figure at a time, so that the page answers meanwhile.
export async function redraw(figures = allFigures) {
  for (const figure of figures) staleFigures.add(figure);
  if (isDrawing || !staleFigures.size) return;
  const main = document.querySelector("main");
  main.ariaBusy = isDrawing = true;
  try {
    for (const figure of staleFigures) {
      staleFigures.delete(figure);
      await figure.draw();
      await new Promise((resume) => {
        const channel = new MessageChannel(); // a timer would be slowed down in a background tab
        channel.port1.onmessage = resume;
        channel.port2.postMessage(null);
      });
    }
  } finally {
    main.ariaBusy = isDrawing = false;
  }
}

export function redrawResized() {
  redraw(allFigures.filter((figure) => figure.plot.clientWidth !== figure.widthPx));
}
