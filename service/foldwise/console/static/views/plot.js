// The one place that calls Plotly, which reads tags and entities in any text that it is given.

import { h } from "./dom.js";
import { shortened } from "./format.js";

// Okabe and Ito's, which stay apart under every common colour blindness.
const COLOURS = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#333333"];
const SYMBOLS = ["circle", "diamond", "square", "triangle-up", "x", "star"];
export const [BLUE, ORANGE] = COLOURS;
export const GREY = "#8794a1";
export const BLUES = [[0, "#f2f7fb"], [1, "#08508a"]];

export const colour = (place) => COLOURS[place % COLOURS.length];

/** The shape tells series apart too, so that colour never has to do it alone. */
export function marker(place, size = 7) {
  return { color: colour(place), symbol: SYMBOLS[place % SYMBOLS.length], size };
}

const TEXTS = new Set(["name", "text", "hovertext", "ticktext"]);
const ENTITIES = { "&": "&amp;", "<": "&lt;", ">": "&gt;", "\n": "<br>" };

function escaped(value, isText = false) {
  if (Array.isArray(value)) return value.map((item) => escaped(item, isText));
  if (value?.constructor === Object) {
    const entries = Object.entries(value);
    return Object.fromEntries(entries.map(([key, item]) => [key, escaped(item, TEXTS.has(key))]));
  }
  return isText && value != null ? String(value).replace(/[&<>\n]/g, (c) => ENTITIES[c]) : value;
}

export function axis(title, more) {
  const lines = { gridcolor: "#e8ecf0", zeroline: false, automargin: true, fixedrange: true };
  return { title: { text: shortened(title, 44), standoff: 10 }, ...lines, ...more };
}

/** For names, which are plotted at 0, 1 and so on: Plotly would take some for dates or numbers. */
export function namedAxis(title, names, more) {
  const every = Math.ceil(names.length / 30);
  const tickvals = [...names.keys()].filter((place) => place % every === 0);
  const ticktext = tickvals.map((place) => shortened(names[place], 20));
  return axis(title, { tickvals, ticktext, showgrid: false, ...more });
}

export function guide([x0, y0], [x1, y1], more) {
  const line = { color: GREY, width: 1, dash: "dash" };
  return { type: "line", x0, y0, x1, y1, line, layer: "below", ...more };
}

/** An element that draws itself while it is on the page. `redraw` gives it other traces. */
export function plot(description, traces, layout) {
  const height = layout.height ?? 320;
  const attributes = { role: "img", "aria-label": description, style: { height: `${height}px` } };
  const element = h("div.plot", attributes);

  async function draw() {
    // A report holds the library. The console fetches its 5 MB only once there is a plot.
    if (!globalThis.Plotly) await import("../plotly.js");
    if (!element.clientWidth) return Plotly.purge(element);
    const whole = {
      width: element.clientWidth,
      height,
      margin: { l: 10, r: 14, t: 10, b: 10 },
      font: { family: getComputedStyle(element).fontFamily, size: 12, color: "#3c4854" },
      legend: { orientation: "h", x: 0, y: 1.02, yanchor: "bottom", itemsizing: "constant" },
      showlegend: traces.filter((trace) => trace.name != null).length > 1,
      hovermode: "closest",
      dragmode: false,
      ...layout,
    };
    const complete = traces.map((trace) => ({
      hoverinfo: trace.hovertext ? "text" : "x+y",
      showlegend: trace.name != null,
      ...trace,
    }));
    return Plotly.react(element, escaped(complete), escaped(whole), { displayModeBar: false });
  }

  new ResizeObserver(draw).observe(element);
  element.redraw = (others) => draw((traces = others));
  return element;
}

export function errorBars(scores, color) {
  const reach = (end) => scores.map((one) => (one?.ci ? Math.abs(one.ci[end] - one.value) : null));
  return { array: reach(1), arrayminus: reach(0), symmetric: false, color, thickness: 1.5 };
}
