// Small pieces that several views share.

import { asText, fill, h, visible } from "./dom.js";
import { icon } from "./icons.js";
import { go } from "./route.js";
import { named, t } from "./words.js";

const TOAST_MS = 6000;
const TONES = {
  good: ["ok", "done", "sent"],
  bad: ["failed", "timeout", "invalid", "refused"],
  warn: ["waiting", "unknown", "interrupted", "overdue"],
};
export const ERRORS = TONES.bad;

export function toast(text, tone = "good") {
  const message = h(`p.${tone}`, {}, text);
  fill(document.getElementById("toast"), message);
  setTimeout(() => message.remove(), TOAST_MS);
}

export const complain = (error) => toast(error.message, "bad");

/** A handler that ignores presses while it works, and reports its failure. */
export function once(action, report = complain) {
  let busy = false;
  return async (event) => {
    event?.preventDefault();
    if (busy) return;
    busy = true;
    try {
      await action();
    } catch (error) {
      report(error);
    } finally {
      busy = false;
    }
  };
}

export const button = (label, action, kind = "plain") =>
  h(`button.${kind}`, { type: "button", onclick: once(action) }, label);

export const iconButton = (name, label, onclick) =>
  h("button.quiet.square", { type: "button", "aria-label": label, onclick }, icon(name));

export function badge(state) {
  const tone = Object.keys(TONES).find((each) => TONES[each].includes(state)) ?? "neutral";
  return h(`span.badge.${tone}`, {}, named("state", state));
}

export const field = (label, control) => h("label.field", {}, h("span", {}, label), control);

/** A choice that is kept in the address. `options` holds [value, label] pairs. */
export function filter(route, name, options) {
  const option = ([value, label]) => h("option", { value, selected: value === route[name] }, label);
  const onchange = ({ target }) => go({ ...route, [name]: target.value });
  return field(t(name), h("select", { name, onchange }, [["", t("all")], ...options].map(option)));
}

/** A picked date counts at once; a typed one on Enter or on leaving, when it is whole. */
export function dateInput(value, pick) {
  let typing = false;
  const settle = () => input.value !== (value ?? "") && pick(input.value);
  const input = h("input", {
    type: "date",
    name: "date",
    value,
    "aria-label": t("date"),
    onkeydown: ({ key }) => (key === "Enter" ? settle() : (typing = true)),
    onkeyup: () => (typing = false),
    onchange: () => typing || settle(),
    onblur: settle,
  });
  return input;
}

export const page = (title, lead, ...content) =>
  h("div.page", {}, h("h1", {}, title), lead && h("p.lead", {}, lead), content);

export const empty = (text) => h("p.empty", {}, text);

export const rows = (items, none) => (items.length ? h("ul.rows.card", {}, items) : empty(none));

export function table(headings, lines) {
  const head = h("tr", {}, headings.map((text) => h("th", { scope: "col" }, text)));
  const body = lines.map((cells) => h("tr", {}, cells.map((cell) => h("td", {}, cell))));
  const whole = h("table", {}, h("thead", {}, head), h("tbody", {}, body));
  return h("div.scroll", { tabindex: 0 }, whole);
}

export function argumentList(values) {
  const entry = ([name, value]) => [
    h("dt", {}, visible(name)),
    h(typeof value === "string" ? "dd" : "dd.literal", {}, visible(asText(value) || '""')),
  ];
  return h("dl.arguments", {}, Object.entries(values).map(entry));
}

export const inBrief = (values) =>
  Object.entries(values).map(([name, value]) => `${name}=${JSON.stringify(value)}`).join(", ");
