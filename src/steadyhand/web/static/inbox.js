// All that waits for a person, from every conversation.

import { news, refreshPending } from "./api.js";
import { pendingCard } from "./cards.js";
import { fill, h } from "./dom.js";
import { empty, page } from "./parts.js";
import { link } from "./route.js";
import { t } from "./words.js";

export async function inbox(_, { signal }) {
  const list = h("div.stack");
  const card = (each) =>
    pendingCard(each, h("a", { href: link({ view: "run", run: each.run_id }) }, t("timeline")));
  let shown;
  function show({ detail: { pending } }) {
    const ids = pending.map((each) => each.id).join();
    if (ids !== shown) fill(list, pending.length ? pending.map(card) : empty(t("inbox_empty")));
    shown = ids; // an unchanged list keeps the keyboard's place
  }
  news.addEventListener("pending", show, { signal });
  await refreshPending();
  return page(t("inbox"), t("inbox_lead"), list);
}
