// The bar under the image: the selected point's name and definition, or what to click next.

import { $, button, fill, h } from "./dom.js";
import { currentPoint, removePoint, resetPoint, selectNextMissing } from "./points.js";
import { isLocked, state, update, watch } from "./state.js";

const bar = $("#prompt");

const action = (text, act, disabled) => button(text, () => ($("#stage").focus(), act()), { disabled });

function ofTool({ title, prompts, clicks }) {
  return [
    h("div", null, h("strong", null, title), h("p", null, prompts[Math.min(clicks.length, 1)])),
    action("Cancel", () => update({ tool: null })),
  ];
}

function ofPoint(point) {
  const isEditable = state.practice ? !state.practice.marked : !isLocked();
  const status = !point.at && isEditable ? "Click to place it" : point.status;
  return [
    h("div", null,
      h("strong", null, h("span.key", null, point.label), point.name),
      h("span.status", { class: !point.at && isEditable && "asking" }, status),
      h("p", null, point.definition)),
    isEditable && [
      point.model_at && action("Reset", resetPoint, !point.is_edited),
      point.at ? action("Remove", removePoint) : action("Skip", () => selectNextMissing(point)),
    ],
  ];
}

function hint() {
  if (state.practice) return "Choose a point in the list, or press Tab.";
  if (isLocked()) return "This result is approved. Click a point to read about it, or reopen the result to change it.";
  return "Drag a point to move it. Tab goes through the points, the least certain first, and the arrow keys nudge.";
}

function draw() {
  const point = currentPoint();
  bar.hidden = !state.view?.points;
  fill(bar, state.tool ? ofTool(state.tool) : point ? ofPoint(point) : h("p", null, hint()));
}

watch(["view", "selected", "tool", "practice"], draw);
