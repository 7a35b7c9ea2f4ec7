// The mouse, pen or finger on the stage: drag a point, place one, pan and zoom.

import { clamped, panBy, toImage, toStage, zoomBy } from "./camera.js";
import { $ } from "./dom.js";
import { magnify } from "./magnifier.js";
import { handles } from "./overlay.js";
import { currentPoint, dragTo, dropAt, mayEdit, selectPoint } from "./points.js";
import { reload } from "./session.js";
import { isLocked, state, update, watch } from "./state.js";
import { toolClick } from "./tools.js";

const REACH = 13;
/** A press that moves less than this is a click, and changes nothing. */
const SLOP = 3;
const stage = $("#stage");
let press = null;

function position(event) {
  const { left, top } = stage.getBoundingClientRect();
  return [event.clientX - left, event.clientY - top];
}

const apart = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);

const isOnImage = ({ target }) => state.view?.image && !target.closest(".floating");

const isPlacing = () => state.tool || (currentPoint() && !currentPoint().at && (state.practice || !isLocked()));

function pointAt(at) {
  // Of two points on one spot, the selected one is meant.
  const distance = (point) => apart(toStage(point.at), at) - 2 * (point.id === state.selected);
  return handles().filter((point) => distance(point) < REACH).sort((a, b) => distance(a) - distance(b))[0];
}

stage.onpointerdown = (event) => {
  if (!isOnImage(event) || press || event.button > 1) return;
  stage.setPointerCapture(event.pointerId);
  const at = position(event);
  const point = event.button === 0 && !isPlacing() && pointAt(at);
  press = { id: event.pointerId, start: at, last: at, point, isClick: event.button === 0 };
  if (!point) return;
  // The point keeps its distance from the pointer, so taking hold of it does not move it.
  press.grip = toImage(at).map((value, axis) => point.at[axis] - value);
  update({ selected: point.id });
  magnify(point.at);
};

stage.onpointermove = (event) => {
  const at = position(event);
  if (!press) return hover(event, at);
  if (event.pointerId !== press.id || (!press.hasMoved && apart(at, press.start) < SLOP)) return;
  if (!press.hasMoved && press.point && !mayEdit()) press.point = null;
  press.hasMoved = true;
  if (press.point) {
    press.to = clamped(toImage(at).map((value, axis) => value + press.grip[axis]));
    dragTo(press.to);
  } else {
    stage.dataset.cursor = "grabbing";
    panBy([at[0] - press.last[0], at[1] - press.last[1]]);
  }
  magnify(press.to);
  press.last = at;
};

function hover(event, at) {
  const isAiming = isOnImage(event) && isPlacing();
  stage.dataset.cursor = isAiming ? "crosshair" : isOnImage(event) && pointAt(at) ? "pointer" : "";
  magnify(isAiming && toImage(at));
  if (state.tool?.clicks.length === 1) update({ tool: { ...state.tool, pointer: toImage(at) } });
}

stage.onpointerup = (event) => {
  if (event.pointerId !== press?.id) return;
  const { to, point, hasMoved, isClick } = press;
  const at = toImage(position(event));
  endPress();
  if (to) return dropAt(to);
  if (hasMoved || point || !isClick) return;
  if (!isPlacing()) return selectPoint(null);
  if (apart(clamped(at), at) > 1) return;
  return state.tool ? toolClick(clamped(at)) : mayEdit() && dropAt(clamped(at));
};

function endPress() {
  press = null;
  stage.dataset.cursor = "";
  magnify(null);
}

export const isPressing = () => press !== null;

/** Lets go of a point that is being dragged, and leaves it where it was. */
export function cancelPress() {
  const wasDragging = press?.to;
  endPress();
  update({ moving: null });
  if (wasDragging) return reload();
}

stage.onpointercancel = cancelPress;
// Another case may open in the middle of a drag.
watch(["selected"], () => press?.point && press.point.id !== state.selected && endPress());
stage.onpointerleave = () => press || magnify(null);

stage.addEventListener("wheel", (event) => {
  if (!isOnImage(event)) return;
  event.preventDefault();
  // A pinch on a touchpad comes as small steps with Ctrl held.
  const steps = event.deltaY * (event.deltaMode ? 30 : 1) * (event.ctrlKey ? 4 : 1);
  zoomBy(Math.exp(-Math.min(Math.max(steps, -200), 200) / 450), position(event));
}, { passive: false });
