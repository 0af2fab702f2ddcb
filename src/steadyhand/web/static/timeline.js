// One run, step by step, and the messages that the model was shown.

import { get, runPath } from "./api.js";
import { asText, h } from "./dom.js";
import { badge, page } from "./parts.js";
import { link } from "./route.js";
import { duration, named, t } from "./words.js";

function step(entry, start) {
  const head = h(
    "p.meta",
    {},
    h("strong", {}, named("stage", entry.stage)),
    h("span", {}, `+${duration(entry.at - start)}`),
    entry.seconds > 0 && h("span", {}, t("took", { time: duration(entry.seconds) })),
    entry.tokens > 0 && h("span", {}, t("tokens", { count: entry.tokens })),
    entry.guards.map((name) => h("span.badge.warn", {}, t("guard", { name }))),
  );
  return h("li", { "data-stage": entry.stage }, head, h("pre", { tabindex: 0 }, entry.text));
}

function message({ role, content, tool_calls, tool_call_id }) {
  const calls = (tool_calls ?? []).map(({ id, function: call }) => [
    h("small", {}, id),
    h("pre", {}, `${call.name} ${call.arguments}`),
  ]);
  const text = content && h("pre", { tabindex: 0 }, asText(content));
  const body = h("div", {}, tool_call_id && h("small", {}, tool_call_id), text, calls);
  return h("li", {}, h("strong", {}, named("role", role)), body);
}

export async function timeline({ run: id }) {
  const path = runPath(id);
  const [run, { entries, shown }] = await Promise.all([get(path), get(`${path}/timeline`)]);
  const { session, status, usage } = run;
  const facts = h(
    "p.meta",
    {},
    badge(status),
    h("code", {}, id),
    h("span", {}, t("usage", usage)),
    session && h("a", { href: link({ view: "chat", session }) }, t("open_conversation")),
    h("a", { href: link({ view: "log", run: id }) }, t("log")),
  );
  return page(
    t("timeline"),
    t("timeline_lead"),
    facts,
    h("ol.timeline", {}, entries.map((entry) => step(entry, entries[0].at))),
    h("h2", {}, t("shown")),
    h("p.lead", {}, t("shown_lead")),
    h("ol.messages.card", {}, shown.map(message)),
  );
}
