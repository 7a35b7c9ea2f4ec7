// The points for a student to place, and afterwards how far off each was.

import { button, h } from "../dom.js";
import { practicePoints, reveal, startPractice } from "../practice.js";
import { state } from "../state.js";
import { notes, section, table } from "./parts.js";
import { pointRow } from "./points.js";

function placing(points) {
  const count = points.filter((point) => point.at).length;
  return [
    h("p", null, "Place the points unaided, as many as you like. Then compare them with the model’s. Nothing is saved."),
    h("div.toolrow", null,
      h("strong.grow", null, `${count} of ${points.length} placed`),
      button("Show my errors", reveal, { class: "primary", disabled: !count })),
    points.map((point) => pointRow(point)),
  ];
}

function marks(points, { errors, mean_error: mean, measures }) {
  const within = errors.filter((error) => error.ok).length;
  const isCorrected = state.view.points.some((point) => point.is_edited && point.at);
  return [
    h("div.toolrow", null,
      h("div.grow", null,
        h("strong", null, `${within} of ${errors.length} within the 95% region`),
        h("p.caption", null, `Mean error ${mean}`)),
      button("Try again", startPractice)),
    errors.map(({ name, error, ok }) =>
      pointRow(points.find(({ point }) => point.name === name), error, ok ? "within" : "beyond")),
    measures.length && section("Measures", table(["", "Yours", "Reference"], measures)),
    notes([
      "Your points are green within the region, and pink outside it. The model can be wrong too.",
      isCorrected && "Where a clinician corrected a point, that point is the reference.",
    ].filter(Boolean)),
  ];
}

export function practicePanel() {
  const { marked } = state.practice;
  return marked ? marks(practicePoints(), marked) : placing(practicePoints());
}
