// The JSON API and its event streams. Addresses are relative, so the app can be mounted anywhere.

import { language, t } from "./words.js";

const TOKEN = `steadyhand.token.${location.pathname}`;
const RETRY_MS = 1000;

/** Page-wide news: "offline", "online", "unauthorized", "asked", "pending" and "resumed". */
export const news = new EventTarget();
export const tell = (type, detail) => news.dispatchEvent(new CustomEvent(type, { detail }));

export const keepToken = (token) => localStorage.setItem(TOKEN, token);
export const hasToken = () => Boolean(localStorage.getItem(TOKEN));

class ApiError extends Error {
  constructor(message, status) {
    super(message);
    this.status = status;
    this.passing = status === undefined || status === 429 || status > 501;
  }
}

async function send(path, options) {
  const Authorization = `Bearer ${localStorage.getItem(TOKEN)}`;
  const headers = { Authorization, "Accept-Language": language, ...options.headers };
  let response;
  try {
    response = await fetch(`api/${path}`, { ...options, headers });
  } catch {
    if (!options.signal?.aborted) tell("offline");
    throw new ApiError(t("unreachable"));
  }
  tell("online");
  if (response.ok) return response;
  if (response.status === 401) tell("unauthorized");
  const body = await response.json().catch(() => null);
  const { status } = response;
  throw new ApiError(body?.error?.message ?? t("http_error", { status }), status);
}

// A number that JavaScript would round keeps its digits: arguments are shown exactly.
const exact = (_, value, context) =>
  Number.isInteger(value) && !Number.isSafeInteger(value) && context
    ? JSON.rawJSON(context.source)
    : value;
export const parse = (text) => JSON.parse(text, exact);

export async function get(path, filters = {}) {
  const query = String(new URLSearchParams(Object.entries(filters).filter(([, value]) => value)));
  return parse(await (await send(query ? `${path}?${query}` : path, {})).text());
}

export async function post(path, body = {}, method = "POST") {
  const headers = { "Content-Type": "application/json" };
  const response = await send(path, { method, headers, body: JSON.stringify(body) });
  return parse((await response.text()) || "null");
}

export const runPath = (id) => `runs/${encodeURIComponent(id)}`;

async function* serverEvents(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  let fields = {};
  for (let read = await reader.read(); !read.done; read = await reader.read()) {
    const lines = read.value.split("\n");
    lines[0] = rest + lines[0];
    rest = lines.pop();
    for (const line of lines.map((each) => each.trimEnd())) {
      const colon = line.indexOf(":");
      if (line) fields[line.slice(0, colon)] = line.slice(colon + 1).trimStart();
      else {
        if (fields.data) yield fields;
        fields = {};
      }
    }
  }
}

/** A run's events up to its next pause. A dropped stream goes on where it stopped. */
export async function* runEvents(id, signal) {
  const headers = {};
  while (!signal.aborted) {
    try {
      const response = await send(`${runPath(id)}/events`, { headers, signal });
      for await (const fields of serverEvents(response)) {
        if (fields.id) headers["Last-Event-ID"] = fields.id;
        const event = parse(fields.data);
        yield event;
        if (event.type === "RUN_FINISHED" || event.type === "RUN_ERROR") return;
      }
    } catch (error) {
      if (error instanceof ApiError && !error.passing) throw error;
    }
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
}

/** Fetches all that waits for a person, and tells the page. */
export async function refreshPending() {
  const askedAt = performance.now();
  const pending = await get("pending");
  tell("pending", { pending, askedAt });
  return pending;
}
