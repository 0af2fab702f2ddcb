// A card for a call, and for a write that waits.

import { askAbout } from "./approval.js";
import { asText, h, visible } from "./dom.js";
import { argumentList, badge, button, inBrief } from "./parts.js";
import { duration, t } from "./words.js";

export function callCard(call) {
  const took = call.cached ? t("cached") : call.seconds > 0 && duration(call.seconds);
  const summary = h(
    "summary",
    {},
    h("code", {}, call.name),
    h("span.brief", {}, inBrief(call.arguments)),
    took && h("small", {}, took),
    badge(call.outcome ?? "running"),
  );
  const result = call.result != null && [
    h("h3", {}, t("result")),
    h("pre", { tabindex: 0 }, asText(call.result)),
  ];
  const details = h("div", {}, h("h3", {}, t("arguments")), argumentList(call.arguments), result);
  return h("details.call.card", {}, summary, details);
}

export const pendingCard = (pending, ...more) =>
  h(
    "div.pending.card",
    {},
    h(
      "div.grow",
      {},
      h("p", {}, visible(pending.preview ?? inBrief(pending.arguments))),
      h("p.meta", {}, h("code", {}, pending.name), t(`reason_${pending.reason}`), more),
    ),
    button(t("review"), () => askAbout(pending), "primary"),
  );
