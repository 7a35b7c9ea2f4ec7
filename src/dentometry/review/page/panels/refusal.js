// Why an image has no result, and the way to trace it by hand.

import { button, h } from "../dom.js";
import { selectPoint } from "../points.js";
import { change } from "../session.js";
import { state, update } from "../state.js";
import { startTooth } from "../tools.js";
import { section } from "./parts.js";

async function trace(kind) {
  await change("trace", { kind });
  update({ tab: kind === "ceph" ? "points" : "measures" });
  return kind === "ceph" ? selectPoint(state.view.points[0]) : startTooth();
}

export function stopTracing() {
  update({ selected: null, tool: null });
  return change("give-up");
}

export const refusalPanel = ({ refusal, image }) => [
  section("Not analysed", h("p", null, refusal)),
  image && section("Trace it by hand",
    h("p", null, "If it was refused wrongly, you can place its points yourself."),
    h("div.toolrow", null,
      button("As a cephalogram", () => trace("ceph")),
      button("As a periapical", () => trace("periapical")))),
];
