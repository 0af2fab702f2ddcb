// What was deleted, and the way back.

import { get, post } from "./api.js";
import { h } from "./dom.js";
import { button, page, rows, toast } from "./parts.js";
import { moment, named, t } from "./words.js";

export async function trash(_, { redraw }) {
  function item({ id, kind, label, deleted_at }) {
    async function restore() {
      await post(`trash/${id}/restore`);
      toast(t("restored", { label }));
      redraw();
    }
    const about = t("deleted", { kind: named("kind", kind), time: moment(deleted_at) });
    const text = h("span.grow", {}, label, h("small", {}, about));
    return h("li", {}, text, button(t("restore"), restore));
  }
  return page(t("trash"), t("trash_lead"), rows((await get("trash")).map(item), t("trash_empty")));
}
