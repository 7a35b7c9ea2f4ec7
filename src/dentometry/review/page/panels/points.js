// Every point that the image has or could have.

import { h } from "../dom.js";
import { selectPoint } from "../points.js";
import { state } from "../state.js";

export const pointRow = (point, status = point.status, kind = point.is_edited ? "edited" : !point.at && "missing") =>
  h("button.point", { class: kind, title: point.definition, "aria-current": `${point.id === state.selected}`, onclick: () => selectPoint(point) },
    h("b", null, point.label), h("span.grow", null, point.name), h("span.status", null, status));

export function pointsPanel({ points, is_by_hand: isByHand }) {
  const order = isByHand ? "Choose a point, and click where it lies." : "Least certain first, with the radius of the 95% region.";
  return [
    h("p.caption", null, points.length ? `${order} Tab goes to the next.` : "Add a tooth to place its points."),
    points.map((point) => pointRow(point)),
  ];
}
