// Requests to the server. Addresses are relative, so each carries the token of the page's own.

const OFFLINE = "Dentometry is not running, so nothing can be saved. Start it again, and open its new address.";

export class Refusal extends Error {
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

export async function send(method, path, body) {
  const isJson = body !== undefined && !(body instanceof Blob);
  const response = await fetch(`api/${path}`, {
    method,
    body: isJson ? JSON.stringify(body) : body,
    headers: isJson ? { "content-type": "application/json" } : {},
  }).catch(() => null);
  if (!response || response.status === 403) throw new Refusal(OFFLINE, 0);
  if (response.ok) return response;
  const { detail } = await response.json().catch(() => ({}));
  throw new Refusal(detail ?? "That failed. The terminal says why.", response.status);
}

export const get = async (path) => (await send("GET", path)).json();

export const post = async (path, body) => (await send("POST", path, body)).json();

export const objectUrl = async (path) => URL.createObjectURL(await (await send("GET", path)).blob());

export async function download(path, body) {
  const response = await send("POST", path, body);
  const link = document.createElement("a");
  link.download = decodeURIComponent(response.headers.get("content-disposition").split("''")[1]);
  link.href = URL.createObjectURL(await response.blob());
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
