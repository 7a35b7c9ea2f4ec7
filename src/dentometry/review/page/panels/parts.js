// Pieces that several panels use.

import { h } from "../dom.js";

export const heading = (title) => h("h3", null, title);

export const section = (title, ...content) => h("section", null, heading(title), content);

export const notes = (lines) => h("div.notes", null, lines.map((line) => h("p", null, line)));

export const statements = (lines) => h("dl.statements", null, lines.map((line) =>
  h("div", { class: line.is_open && "open", title: line.detail },
    h("dt", null, line.topic), h("dd", null, line.verdict, h("small", null, line.detail)))));

export const summaryOf = (lines) =>
  h("details.summary", { id: "summary" }, h("summary", { title: "Show what each rests on" }, statements(lines)));

export const table = (headers, rows, flags = []) => h("table", null,
  h("thead", null, h("tr", null, headers.map((text) => h("th", null, text)))),
  h("tbody", null, rows.map((cells, index) =>
    h("tr", { class: flags[index] && "flagged" }, cells.map((text) => h("td", null, text))))));

/** A value and its interval over bands. All are shares of the track's length. */
export function track(bands, value, interval, colour) {
  const percent = (share) => `${100 * Math.min(Math.max(share, 0), 1)}%`;
  const stretch = ([from, to]) => ({ left: percent(from), right: percent(1 - to) });
  const beyond = value < 0 ? ".below" : value > 1 ? ".above" : "";
  return h("span.track", { style: { color: colour } },
    bands.map((band) => h("i.band", { style: stretch(band) })),
    interval?.length === 2 && h("i.interval", { style: stretch(interval) }),
    h(`i.value${beyond}`, { style: { left: percent(value) } }));
}
