// Phases go by their place in `content.phases`. The first have a colour each, and one past the last is all others.

import { indices } from "./format.js";

const OTHER_PHASES = "other phases";

export const phaseName = (content, phase) => content.phases[phase] ?? OTHER_PHASES;
export const colourOfPhase = (content, phase) => Math.min(phase, content.coloured_phases);
export const colourName = (content, place) => (place < content.coloured_phases ? phaseName(content, place) : OTHER_PHASES);
export const coloursInUse = (content) => indices(Math.min(content.phases.length, content.coloured_phases + 1));
