import { breakdownSection } from "./breakdown.js";
import { congestionSection } from "./congestion.js";
import { redraw, redrawResized } from "./figure.js";
import { readContent } from "./packing.js";
import { provenanceSection } from "./provenance.js";
import { slowdownSection } from "./slowdowns.js";
import { summarySection } from "./summary.js";
import { themeSwitch } from "./theme.js";
import { timelineSection } from "./timeline.js";
import { trafficSection } from "./traffic.js";

const SECTIONS = [summarySection, breakdownSection, timelineSection, trafficSection, congestionSection, slowdownSection, provenanceSection];

document.querySelector("header").append(themeSwitch(() => redraw()));
const content = await readContent();
const main = document.querySelector("main");
main.append(...SECTIONS.map((make) => make(content)).filter(Boolean));
await redraw();
main.ariaBusy = false;
new ResizeObserver(redrawResized).observe(main);
