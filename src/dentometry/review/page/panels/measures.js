// A cephalogram: the summary in words, and each measure beside its norm.

import { h, kept, select } from "../dom.js";
import { choose } from "../session.js";
import { state, update } from "../state.js";
import { heading, notes, summaryOf, track } from "./parts.js";

const CHART_SDS = 4;
const COLOURS = ["var(--blue)", "var(--yellow)", "var(--magenta)"];

const share = (sds) => 0.5 + sds / CHART_SDS / 2;

function row(measure) {
  const { sds, severity } = measure;
  const bands = [2, 1].map((width) => [share(-width), share(width)]);
  return h("div.measure", {
    "data-measure": measure.key,
    onpointerenter: () => update({ highlighted: measure.needs }),
    onpointerleave: () => update({ highlighted: null }),
  },
    h("span", null, measure.name),
    h("span.number", null,
      h("b", { style: { color: severity ? COLOURS[severity] : "" } }, measure.value),
      h("small", null, measure.interval)),
    h("span.norm", { title: [measure.norm_note, measure.norm_source].filter(Boolean).join("\n") },
      measure.norm,
      sds !== null && track(bands, share(sds), measure.interval_sds.map(share), COLOURS[severity]),
      h("small", null, measure.norm_note)));
}

function chooser(analyses, chosen) {
  const choices = [["", "Overview"], ...analyses.map((name) => [name, name])];
  const onchange = ({ target }) => choose({ analysis: target.value });
  return h("label.toolrow", null, "Analysis", select(choices, chosen, { id: "analysis", class: "grow", onchange }));
}

const head = () => h("div.measure.head", null,
  h("span"), h("span.number", null, "Value, 95%"),
  h("span.norm", null, "Norm", h("span.scale", null, ["−2 SD", "+2 SD"].map((text) => h("span", null, text)))));

export function measuresPanel({ analyses, summary, sections, notes: lines }) {
  return [
    kept(summaryOf, summary),
    kept(chooser, analyses, state.analysis),
    kept(head),
    sections.map(({ title, rows }) => [sections.length > 1 && kept(heading, title), rows.map((one) => kept(row, one))]),
    kept(notes, lines),
  ];
}
