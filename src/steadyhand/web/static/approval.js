// The dialog in which a person decides one write.

import { news, parse, post, refreshPending, runPath, tell } from "./api.js";
import { asText, fill, forget, h, remembered, visible } from "./dom.js";
import { argumentList, button, field, iconButton, once, toast } from "./parts.js";
import { moment, t } from "./words.js";

// The second half of a double click must not decide a write that has only just appeared.
const ARMING_MS = 500;

/** A field for each argument, and a function that gives those that were changed. */
function editor(pending) {
  const entries = Object.entries(pending.arguments).map(([name, value]) => {
    const control = h("textarea", { rows: 1, spellcheck: "false" }, asText(value));
    const before = control.value;
    return { name, value, before, control: remembered(control, `${pending.id}.${name}`, before) };
  });
  const read = ({ name, value, control }) => {
    try {
      return [name, typeof value === "string" ? control.value : parse(control.value)];
    } catch {
      throw new Error(t("not_json", { name }));
    }
  };
  return {
    fields: entries.map(({ name, control }) => field(visible(name), control)),
    changes: () =>
      Object.fromEntries(entries.filter((each) => each.control.value !== each.before).map(read)),
  };
}

export function askAbout(pending) {
  if (document.querySelector("dialog")) return;
  const { id, reason } = pending;
  const openedAt = performance.now();
  const closed = new AbortController();
  const title = h("h2", { id: "question", tabindex: -1, autofocus: true }, t(`ask_${reason}`));
  const problem = h("p.problem", { role: "alert" });
  const inputs = h("div.stack");
  const actions = h("footer.actions");
  const always = h("input", { type: "checkbox" });
  let deciding = false;

  function decision(label, kind, body) {
    const decide = async () => {
      if (deciding) return;
      deciding = true;
      try {
        await post(`${runPath(pending.run_id)}/resume`, { ...body(), wait: false });
      } finally {
        deciding = false;
      }
      dialog.querySelectorAll("textarea").forEach(forget);
      close();
      tell("resumed", pending.run_id);
      await refreshPending();
    };
    const onclick = once(decide, (error) => fill(problem, error.message));
    const node = h(`button.${kind}`, { type: "button", disabled: true, onclick }, label);
    setTimeout(() => (node.disabled = false), ARMING_MS);
    return node;
  }

  function step(fields, ...buttons) {
    fill(problem);
    fill(inputs, fields);
    fill(actions, buttons);
    (inputs.querySelector("textarea") ?? title).focus();
  }

  const choose = () =>
    step(
      h("label.check", {}, always, t("always")),
      button(t("deny_open"), deny),
      Object.keys(pending.arguments).length > 0 && button(t("edit"), edit),
      decision(t("approve"), "primary", () => ({ approve: [id], always: always.checked })),
    );

  function deny() {
    const why = remembered(h("textarea", { rows: 2 }), id);
    const body = () => ({ deny: { [id]: why.value.trim() || null } });
    const back = button(t("back"), choose);
    step(field(t("deny_reason"), why), back, decision(t("deny"), "danger", body));
  }

  function edit() {
    const { fields, changes } = editor(pending);
    const body = () => ({ edit: { [id]: changes() } });
    step(fields, button(t("back"), choose), decision(t("approve_edited"), "primary", body));
  }

  const settle = () =>
    step(
      null,
      decision(t("leave"), "plain", () => ({ deny: { [id]: null } })),
      decision(t("run_again"), "plain", () => ({ approve: [id] })),
      decision(t("happened"), "plain", () => ({ happened: [id] })),
    );

  function close() {
    closed.abort();
    dialog.close();
    dialog.remove();
  }

  const dialog = h(
    "dialog",
    { "aria-labelledby": "question", onclose: close },
    h("header", {}, title, iconButton("close", t("later"), close)),
    h("p.muted", {}, t(`why_${reason}`)),
    pending.preview && h("p.preview", {}, visible(pending.preview)),
    pending.note && h("p.notice", {}, visible(pending.note)),
    h(
      "section.exact",
      {},
      h("h3", {}, h("code", {}, visible(pending.name)), t("exact_arguments")),
      argumentList(pending.arguments),
    ),
    pending.expires_at && h("p.muted", {}, t("expires", { time: moment(pending.expires_at) })),
    inputs,
    problem,
    actions,
  );

  function closeIfDecided({ detail }) {
    const stale = deciding || detail.askedAt < openedAt;
    if (stale || detail.pending.some((each) => each.id === id)) return;
    close();
    toast(t("not_waiting"), "neutral");
  }

  news.addEventListener("pending", closeIfDecided, { signal: closed.signal });
  document.body.append(dialog);
  dialog.showModal();
  (reason === "outcome_unknown" ? settle : choose)();
}
