// Light and dark. The colours themselves are in theme.css.

import { choice, element } from "./dom.js";

export const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
export const colours = (name) => colour(name).split(/\s+/);

// In steps, so that a colour can be matched to its range by eye.
export function heatScale() {
  const heat = colours("heat");
  return heat.flatMap((each, step) => [step, step + 1].map((edge) => [edge / heat.length, each]));
}

const swatches = new Map();

export function swatch(name, place = 0) {
  const made = element("span", { className: "swatch" });
  const paint = () => made.style.setProperty("background", colours(name)[place]);
  swatches.set(made, paint);
  paint();
  return made;
}

export function themeSwitch(onChange) {
  const system = matchMedia("(prefers-color-scheme: dark)");
  let chosen = "system";
  const apply = () => {
    document.documentElement.dataset.theme = chosen !== "system" ? chosen : system.matches ? "dark" : "light";
    for (const paint of swatches.values()) paint();
    onChange();
  };
  system.addEventListener("change", apply);
  apply();
  return choice("Theme", { system: "System", light: "Light", dark: "Dark" }, chosen, (value) => {
    chosen = value;
    apply();
  });
}
