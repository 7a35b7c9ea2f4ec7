// The bare radiograph, enlarged, about the point that is being placed.

import { camera, toStage } from "./camera.js";
import { $ } from "./dom.js";
import { state } from "./state.js";

const SIDE = 190;
const POWER = 3.5;
const magnifier = $("#magnifier");
const canvas = magnifier.firstElementChild;

export function magnify(point) {
  const isNew = magnifier.hidden;
  magnifier.hidden = !point || $("#radiograph").hidden;
  if (magnifier.hidden) return;
  // It opens on the far side, and changes sides only when the point comes near.
  const [x, y] = toStage(point);
  if (isNew || y < SIDE + 50) magnifier.classList.toggle("left", x > $("#stage").clientWidth / 2 + 25);

  const { width, height, aspect } = state.view.image;
  const zoom = POWER * camera.zoom * devicePixelRatio;
  canvas.width = canvas.height = SIDE * devicePixelRatio;
  const context = canvas.getContext("2d");
  context.translate(canvas.width / 2, canvas.height / 2);
  context.rotate((camera.quarters * Math.PI) / 2);
  context.scale(zoom, zoom * aspect);
  context.drawImage($("#radiograph"), -point[0] - 0.5, -point[1] - 0.5, width, height);
}
