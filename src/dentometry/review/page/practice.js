// Practice: the student places the points unaided, and then sees the model's. Nothing is saved.

import { post } from "./api.js";
import { fitTracing } from "./camera.js";
import { $ } from "./dom.js";
import { casePath } from "./session.js";
import { state, update } from "./state.js";

/** In anatomical order, with the student's positions and nothing of the model's. */
export function practicePoints(placed = state.practice.placed) {
  return state.view.points
    .filter((point) => point.at)
    .sort((a, b) => a.order - b.order)
    .map(({ id, point, label, name, definition, order }) => {
      const at = placed[point.name];
      return { id, point, label, name, definition, order, at, status: at ? "Placed" : "" };
    });
}

function show(placed, marked = null) {
  const handles = marked ? [] : practicePoints(placed).filter((point) => point.at);
  update({ practice: { placed, marked, handles } });
}

export function startPractice() {
  show({});
  update({ tool: null, highlighted: null, selected: practicePoints()[0]?.id });
  fitTracing();
  $("#stage").focus();
}

export const leavePractice = () => update({ practice: null, selected: null });

export function placeOwn({ point }, at) {
  const placed = { ...state.practice.placed, [point.name]: at };
  if (!at) delete placed[point.name];
  show(placed);
}

export async function reveal() {
  const { placed } = state.practice;
  const marked = await post(casePath("practice"), { placed });
  if (state.practice?.placed !== placed) return;
  update({ selected: null });
  show(placed, marked);
}
