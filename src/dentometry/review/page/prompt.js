// The card on the stage: the selected point's name and definition, or what to click next.

import { onMove, toStage } from "./camera.js";
import { $, button, fill, h } from "./dom.js";
import { currentPoint, removePoint, resetPoint, selectNextMissing } from "./points.js";
import { isLocked, state, update, watch } from "./state.js";

const card = $("#prompt");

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

function keepClear() {
  const at = state.moving ?? currentPoint()?.at;
  card.classList.toggle("top", Boolean(at) && toStage(at)[1] > $("#stage").clientHeight - 130);
}

function draw() {
  const point = currentPoint();
  card.hidden = !(state.tool || point);
  if (!card.hidden) fill(card, state.tool ? ofTool(state.tool) : ofPoint(point));
  keepClear();
}

watch(["view", "selected", "tool", "practice"], draw);
onMove(keepClear);
