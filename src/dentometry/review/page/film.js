// The radiograph itself, its score map, and the controls of how they look.

import { objectUrl } from "./api.js";
import { camera, fit, look, onMove, turn, zoomBy } from "./camera.js";
import { $ } from "./dom.js";
import { isLocked, state, watch } from "./state.js";

const radiograph = $("#radiograph");
const scoreMap = $("#score-map");
let shownKey = null;

const isPressed = (id) => $(id).ariaPressed === "true";

async function load(element, path) {
  const key = shownKey;
  const url = await objectUrl(path);
  if (key !== shownKey) return URL.revokeObjectURL(url);
  URL.revokeObjectURL(element.src);
  element.src = url;
  await element.decode().catch(() => {}); // The next case may already have taken its place.
  element.hidden = key !== shownKey;
}

async function showCase() {
  const { image, id, points, is_by_hand: isByHand } = state.view;
  const key = image ? `${id} ${image.key}` : null;
  $("#toolbar").hidden = !image;
  $("#ruler").disabled = !points || isLocked() || state.practice;
  $("#show-scores").disabled = !points || isByHand || (state.practice && !state.practice.marked);
  if (image) look(image, key !== shownKey);
  if (key === shownKey) return $("#show-scores").disabled && hideScores();
  shownKey = key;
  // One patient's points must never lie over another's radiograph, however briefly.
  radiograph.hidden = true;
  hideScores();
  if (!image) return;
  Object.assign($("#film").style, { width: `${image.width}px`, height: `${image.height}px` });
  await load(radiograph, `cases/${id}/image`);
}

function hideScores() {
  scoreMap.hidden = true;
  $("#show-scores").ariaPressed = "false";
  $("#overlay").classList.remove("over-scores");
}

async function toggleScores() {
  if (isPressed("#show-scores")) return hideScores();
  await load(scoreMap, `cases/${state.view.id}/score-map`);
  $("#show-scores").ariaPressed = `${!scoreMap.hidden}`;
  $("#overlay").classList.toggle("over-scores", !scoreMap.hidden);
}

function applyTone() {
  const [brightness, contrast] = ["#brightness", "#contrast"].map((id) => 2 ** $(id).valueAsNumber);
  const filter = `invert(${+isPressed("#invert")}) brightness(${brightness}) contrast(${contrast})`;
  $("#stage").style.setProperty("--tone", filter);
}

$("#fit").onclick = fit;
$("#zoom-in").onclick = () => zoomBy(1.4);
$("#zoom-out").onclick = () => zoomBy(1 / 1.4);
$("#turn").onclick = turn;
$("#show-scores").onclick = toggleScores;
$("#tone-menu").oninput = applyTone;
$("#invert").onclick = () => {
  $("#invert").ariaPressed = `${!isPressed("#invert")}`;
  applyTone();
};
$("#reset-tone").onclick = () => {
  $("#brightness").value = $("#contrast").value = 0;
  applyTone();
};
$("#layer-menu").onchange = ({ target }) =>
  $("#overlay").classList.toggle(`no-${target.dataset.layer}`, !target.checked);

// Pixel (0, 0) is centred on the origin, so the image's corner lies half a pixel before it.
onMove(() => ($("#film").style.transform = camera.matrix.translate(-0.5, -0.5)));
watch(["view", "practice"], showCase);
