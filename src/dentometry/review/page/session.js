// Opening a case and changing it. Requests go one at a time, in the order that the user acted.

import { download, get, post } from "./api.js";
import { state, update } from "./state.js";

let queue = Promise.resolve();
let pending = 0;
/** The revision that each case had in the last answer, which may have come after it was left. */
const revisions = new Map();

export const isBusy = () => pending > 0;

export const settled = () => queue;

export function casePath(action = "", id = state.view.id) {
  const { analysis, numbering } = state;
  return `cases/${id}${action && "/"}${action}?${new URLSearchParams({ analysis, numbering })}`;
}

function inTurn(task) {
  pending += 1;
  const outcome = queue.then(task).finally(() => (pending -= 1));
  queue = outcome.catch(() => {});
  return outcome.then(); // A promise of its own, so that a failure that nobody handles is shown.
}

/** The open case without any preview. */
let saved = null;

function show(view) {
  revisions.set(view.id, view.revision);
  if (view.id !== state.view?.id) return;
  saved = { ...view, label_spots: view.label_spots ?? state.view.label_spots };
  update({ view: saved });
}

export function openCase(id) {
  return inTurn(async () => {
    const view = await get(casePath("", id));
    // What is being typed or asked belongs to the case that is left.
    document.activeElement?.blur();
    document.querySelector("dialog")?.close();
    revisions.set(id, view.revision);
    saved = view;
    history.replaceState(null, "", `#${id}`);
    const fresh = { selected: null, moving: null, tool: null, practice: null, mouth: null };
    update({ ...fresh, view, highlighted: null, saving: "" });
  });
}

export const reload = () => inTurn(async () => show(await get(casePath())));

export function choose(display) {
  Object.assign(sessionStorage, display);
  update(display);
  return reload();
}

let failures = 0;

/** `body` may be a function, for a change that is still growing while it waits. */
export function change(action, body = {}) {
  const { id } = state.view;
  const failuresBefore = failures;
  update({ saving: "Saving…" });
  return inTurn(async () => {
    // It was made on top of a change that was then turned down.
    if (failures !== failuresBefore) return update({ saving: "Not saved", moving: null });
    try {
      const content = { ...(body instanceof Function ? body() : body), revision: revisions.get(id) };
      show(await post(casePath(action, id), content));
      update({ saving: "Saved" });
    } catch (error) {
      failures += 1;
      update({ saving: error.status === 422 ? "" : "Not saved", moving: null });
      if (error.status === 409) update({ selected: null, tool: null });
      show(await get(casePath("", id)).catch(() => saved));
      throw error;
    }
  });
}

export const edit = (content) => change("edit", { edit: content });

export async function exportAs(output) {
  const { id } = state.view;
  await settled();
  try {
    await download(casePath(`export/${output}`, id), { revision: revisions.get(id) });
  } catch (error) {
    if (error.status === 409) await reload();
    throw error;
  }
}

export async function step(direction) {
  const { id } = state.view;
  await settled();
  if (state.view.id !== id || !state.view[`can_${direction}`] || state.practice) return;
  const before = new Map(state.view.points.map((point) => [point.id, `${point.at}`]));
  update({ tool: null });
  await change("step", { direction });
  // The point that changed is selected. While tracing, it is the one to place again.
  const changed = state.view.points?.filter((point) => before.get(point.id) !== `${point.at}`) ?? [];
  const isOne = changed.length === 1 && (changed[0].at || !changed[0].model_at);
  if (state.view.id === id) update({ selected: isOne ? changed[0].id : null });
}

let wanted = null;

/** Shows what an edit would do. Of those that come while one is on its way, only the last is sent. */
export function preview(content) {
  const isWaiting = wanted !== null;
  wanted = content;
  if (isWaiting) return;
  const { id } = state.view;
  inTurn(async () => {
    const body = { edit: wanted };
    wanted = null;
    const figures = await post(casePath("preview", id), body);
    if (state.view.id === id) update({ view: { ...state.view, ...figures } });
  }).catch(() => {}); // Letting go of the point reports it.
}
