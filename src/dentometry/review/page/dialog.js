// Dialogs that show something, and dialogs that ask.

import { Refusal } from "./api.js";
import { button, fill, h } from "./dom.js";
import { iconButton } from "./icons.js";

export function showDialog(title, content, { isWide = false } = {}) {
  const dialog = h(isWide ? "dialog.wide" : "dialog", { "aria-label": title, onclose: () => dialog.remove() },
    h("div.heading", null, h("h2", null, title), iconButton("close", "Close", () => dialog.close())),
    content);
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

/** Stays open, with the cause, while `act` is refused. Resolves to whether it was carried out. */
export function ask(title, content, verb, act) {
  const complaint = h("p.complaint", { role: "alert" });
  const confirm = h("button.primary", null, verb);
  const form = h("form", null, content, complaint,
    h("div.buttons", null, button("Cancel", () => dialog.close()), confirm));
  const dialog = showDialog(title, form);
  (form.querySelector("input, select") ?? confirm).focus();
  form.onsubmit = async (event) => {
    event.preventDefault();
    confirm.disabled = true;
    try {
      await act(Object.fromEntries(new FormData(form)));
      dialog.close("done");
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      // What the user was asked about is no longer what is there.
      if (error.status === 409) return dialog.close(), Promise.reject(error);
      fill(complaint, error.message);
    } finally {
      confirm.disabled = false;
    }
  };
  return new Promise((resolve) => dialog.addEventListener("close", () => resolve(dialog.returnValue === "done")));
}

/** Not type=number, which reads "0,1" as 1 or as nothing where the browser expects a point. */
export const decimalInput = (name, attributes) => h("input", {
  name,
  inputmode: "decimal",
  pattern: String.raw`\s*(\d+[.,]?\d*|[.,]\d+)\s*`,
  title: "A number, such as 12.5",
  autocomplete: "off",
  ...attributes,
});

export const decimal = (text) => (text.trim() ? Number(text.replace(",", ".")) : null);
