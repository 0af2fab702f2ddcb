// Mail drafts. Only a person sends one, and what is on the screen is what goes.

import { get, post } from "./api.js";
import { fill, forget, h, remembered } from "./dom.js";
import { badge, button, empty, field, once, page, rows, toast } from "./parts.js";
import { t } from "./words.js";

function editable(draft, redraw) {
  const path = `drafts/${draft.id}`;
  const controls = ["to", "cc", "subject", "body"].map((name) => {
    const control = name === "body" ? h("textarea", { rows: 4 }) : h("input");
    return [name, remembered(control, `draft.${draft.id}.${name}`, draft[name] ?? "")];
  });
  const problem = h("p.problem", { role: "alert" });

  async function save() {
    fill(problem);
    const values = controls.map(([name, control]) => [name, control.value]);
    await post(path, Object.fromEntries(values), "PUT");
    for (const [, control] of controls) forget(control);
  }
  async function saveOnly() {
    await save();
    toast(t("saved"));
  }
  async function send() {
    await save();
    await post(`${path}/send`);
    toast(t("sent"));
    redraw();
  }
  const action = (label, kind, work) =>
    h(`button.${kind}`, { onclick: once(work, (error) => fill(problem, error.message)) }, label);

  return h(
    "section.draft.card",
    {},
    controls.map(([name, control]) => field(t(`mail_${name}`), control)),
    problem,
    h("div.actions", {}, action(t("save"), "plain", saveOnly), action(t("send"), "primary", send)),
  );
}

function settled({ id, to, subject, status }, redraw) {
  async function sendAgain() {
    await post(`drafts/${id}/send?again=true`);
    toast(t("sent"));
    redraw();
  }
  const inDoubt = status === "unknown";
  const notes = [to, inDoubt && t("send_unknown")].map((text) => text && h("small", {}, text));
  const again = inDoubt && button(t("send_again"), sendAgain);
  return h("li", {}, h("span.grow", {}, subject, notes), badge(status), again);
}

export async function drafts(_, { redraw }) {
  const all = await get("drafts");
  const open = all.filter((each) => each.status === "draft");
  const others = all.filter((each) => each.status !== "draft");
  return page(
    t("drafts"),
    t("drafts_lead"),
    open.length ? open.map((each) => editable(each, redraw)) : empty(t("drafts_empty")),
    others.length > 0 && rows(others.map((each) => settled(each, redraw))),
  );
}
