// What can be done to the selected point.

import { bringIntoView, clamped, stepInImage } from "./camera.js";
import { $, toast } from "./dom.js";
import { magnify } from "./magnifier.js";
import { placeOwn, practicePoints } from "./practice.js";
import { change, edit, preview } from "./session.js";
import { isLocked, selectedPoint, state, update, watch } from "./state.js";

const allPoints = () => (state.practice ? practicePoints() : state.view?.points ?? []);

export const currentPoint = () => allPoints().find((point) => point.id === state.selected);

export function selectPoint(point) {
  update({ selected: point?.id ?? null, tool: null });
  if (point?.at) bringIntoView(point.at);
  $("#stage").focus();
}

/** Tab goes on from here, also once the point is let go. */
let lastSelected = null;
watch(["selected"], () => state.selected && (lastSelected = `${state.view.id} ${state.selected}`));

/** The server lists the least certain first. */
export function selectNext(direction) {
  // On a missing point the next click places it, which somebody who is only checking does not expect.
  const isPlacing = state.practice || currentPoint()?.at === null || !allPoints().some((point) => point.at);
  const isLast = (point) => `${state.view.id} ${point.id}` === lastSelected;
  const points = allPoints().filter((point) => isLast(point) || (!point.is_hidden && (point.at || isPlacing)));
  const index = points.findIndex(isLast);
  selectPoint(points.at((Math.max(index, direction > 0 ? -1 : 0) + direction) % points.length));
}

/** After a point of a new tracing or tooth, the next one that it lacks. */
export function selectNextMissing(after) {
  const isOwed = ({ at, model_at: byModel, point, order }) =>
    !at && !byModel && order > after.order && point.tooth === after.point.tooth &&
    point.finding === null && !point.name.startsWith("FBL");
  selectPoint(allPoints().find(isOwed));
}

export function mayEdit() {
  if (state.practice) return !state.practice.marked;
  if (isLocked()) toast("This result is approved. Reopen it to change it.");
  return !isLocked();
}

const move = (point, to) => ({ op: "move", point: point.point, to });

export function dragTo(to) {
  update({ moving: to });
  if (!state.practice) preview(move(selectedPoint(), to));
}

export async function dropAt(to) {
  const point = currentPoint();
  update({ moving: to });
  if (state.practice) placeOwn(point, to);
  else await edit(move(point, to));
  if (state.moving === to) update({ moving: null });
  if (!point.at && state.selected === point.id) selectNextMissing(point);
}

/** The run of key presses on one point, which is undone as one. */
let run = null;
let magnifierTimer;

export async function nudge(direction, pixels) {
  const point = currentPoint();
  if (!point?.at || !mayEdit()) return;
  const [from, step] = [state.moving ?? point.at, stepInImage(direction)];
  const to = clamped(from.map((value, axis) => value + pixels * step[axis]));
  magnify(to);
  clearTimeout(magnifierTimer);
  magnifierTimer = setTimeout(() => magnify(null), 1200);
  if (state.practice) return placeOwn(point, to);

  const continues = run?.id === point.id && (run.unsaved > 0 || run.revision === state.view.revision);
  if (!continues) run = { id: point.id, unsaved: 0, next: null };
  const own = run;
  update({ moving: to });
  if (own.next) return void (own.next.to = to); // A save that is still waiting takes this step too.
  const next = (own.next = { to });
  own.unsaved += 1;
  try {
    await change("edit", () => {
      own.next = null;
      // A cephalogram's many labels stay where they are.
      return { edit: move(point, next.to), continues, places_labels: state.view.kind !== "ceph" };
    });
  } finally {
    if (own.next === next) own.next = null;
    own.unsaved -= 1;
  }
  own.revision = state.view.revision;
  if (state.moving === next.to) update({ moving: null });
}

export function removePoint() {
  const point = currentPoint();
  if (!point?.at || !mayEdit()) return;
  if (state.practice) return placeOwn(point, null);
  update({ selected: null }); // Otherwise the next click would place it again.
  return edit({ op: "remove", point: point.point });
}

export function resetPoint() {
  const point = selectedPoint();
  if (state.practice || !point?.is_edited || !point.model_at || !mayEdit()) return;
  return edit({ op: "reset", point: point.point });
}
