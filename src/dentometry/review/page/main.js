// Starts the page. Each module wires up its own part.

import "./adding.js";
import "./film.js";
import "./header.js";
import "./panel.js";
import "./prompt.js";
import { Refusal } from "./api.js";
import { followDelivery } from "./delivery.js";
import { $, toast } from "./dom.js";
import { icon } from "./icons.js";
import { openFirst, refreshList } from "./list.js";
import { isPressing } from "./pointer.js";
import { isBusy, reload } from "./session.js";
import { state } from "./state.js";

const POLL_MS = { searching: 150, waiting: 1000, idle: 4000 };

for (const element of document.querySelectorAll("[data-icon]")) element.append(icon(element.dataset.icon));

addEventListener("unhandledrejection", (event) => {
  if (!(event.reason instanceof Refusal)) return;
  event.preventDefault();
  toast(event.reason.message);
});
addEventListener("beforeunload", (event) => state.saving === "Saving…" && event.preventDefault());
// Another tab may have changed the case meanwhile.
document.addEventListener("visibilitychange", () => !document.hidden && state.view && !isBusy() && !$("dialog") && reload());

async function poll() {
  try {
    if (!isPressing()) await refreshList();
    await openFirst();
    if (!isPressing()) await followDelivery();
  } finally {
    const isWaiting = [...state.cases, state.view?.delivery].some((one) => one?.state === "waiting");
    setTimeout(poll, POLL_MS[state.isSearching ? "searching" : isWaiting ? "waiting" : "idle"]);
  }
}
poll();
