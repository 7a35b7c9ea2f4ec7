// What the page knows. Each part draws itself again when a key that it watches changes.

export const state = {
  cases: [],
  isSearching: true,
  folder: "",
  /** The open case, as the server last described it. */
  view: null,
  /** The id of the selected point. */
  selected: null,
  /** Where the selected point is being moved to, ahead of the server's answer. */
  moving: null,
  /** What clicks on the image do: {prompt, hint, marks, click, ...}. */
  tool: null,
  practice: null,
  mouth: null,
  /** The landmarks of the measure under the pointer. */
  highlighted: null,
  tab: "measures",
  analysis: sessionStorage.analysis ?? "",
  numbering: sessionStorage.numbering ?? "fdi",
  saving: "",
};

const watchers = [];

export function watch(keys, draw) {
  watchers.push({ keys, draw });
}

export function update(changes) {
  const isOtherPoint = "selected" in changes && changes.selected !== state.selected;
  Object.assign(state, isOtherPoint && { moving: null }, changes);
  for (const { keys, draw } of watchers) if (keys.some((key) => key in changes)) draw();
}

export const selectedPoint = () => state.view?.points?.find((point) => point.id === state.selected);

export const isLocked = () => state.view?.state === "approved";
