// One request and what came of it, kept up to date from the run's events.

import { get, parse, post, refreshPending, runEvents, runPath } from "./api.js";
import { askAbout } from "./approval.js";
import { callCard, pendingCard } from "./cards.js";
import { fill, h } from "./dom.js";
import { markdown } from "./markdown.js";
import { badge, button } from "./parts.js";
import { link } from "./route.js";
import { t } from "./words.js";

export class Turn {
  following = false;
  #calls = new Map();
  #text = "";
  #error = null;
  #frame = null;
  #plan = h("ol.plan");
  #cards = h("div.stack");
  #answer = h("div.markdown");
  #foot = h("div.stack");

  /** `redraw(change)` makes a change to the page on the conversation's behalf. */
  constructor(run, signal, redraw) {
    Object.assign(this, { signal, redraw });
    const prompt = h("p.prompt", {}, run.prompt);
    this.node = h("article.turn", {}, prompt, this.#plan, this.#cards, this.#answer, this.#foot);
    this.#adopt(run);
    this.#draw();
  }

  async follow() {
    if (this.following) return;
    this.following = true;
    this.#error = null;
    this.#text = "";
    this.redraw(() => this.#draw());
    try {
      for await (const event of runEvents(this.run.id, this.signal)) this.#apply(event);
      if (this.#error) this.#adopt(await get(runPath(this.run.id)));
    } catch (error) {
      this.#error = error.message;
    }
    this.following = false;
    if (this.signal.aborted) return;
    this.redraw(() => this.#draw());
    this.ask();
    refreshPending().catch(() => {}); // the page asks again in a moment
  }

  ask() {
    if (this.run.pending.length) askAbout(this.run.pending[0]);
  }

  async stop() {
    const run = await post(`${runPath(this.run.id)}/cancel`);
    if (this.following) return; // the stream brings the end
    this.#error = null;
    this.#adopt(run);
    this.redraw(() => this.#draw());
  }

  /** Catches up with a run that goes on in another process, which sends no events here. */
  async lookAgain() {
    const run = await get(runPath(this.run.id));
    if (this.following || run.status === "running") return;
    this.#error = null;
    this.#adopt(run);
    this.redraw(() => this.#draw());
  }

  async #goOn() {
    await post(`${runPath(this.run.id)}/resume`, { wait: false });
    this.follow();
  }

  #adopt(run) {
    this.run = run;
    this.updatedAt = performance.now();
    for (const [id, { call, card }] of this.#calls) {
      if (call.outcome) continue;
      card.remove();
      this.#calls.delete(id);
    }
    for (const call of run.calls) this.#showCall(call.id, call);
    if (run.plan?.length) this.#showPlan(run.plan);
    // An unfinished run's text is advice for a terminal.
    this.#text = ["waiting", "running"].includes(run.status) ? "" : run.text;
  }

  #showCall(id, changes) {
    const before = this.#calls.get(id);
    const call = { name: "", arguments: {}, ...before?.call, ...changes };
    const card = callCard(call);
    card.open = before?.card.open;
    if (before) before.card.replaceWith(card);
    else this.#cards.append(card);
    this.#calls.set(id, { call, card });
  }

  #showPlan(steps) {
    fill(this.#plan, steps.map((step) => h("li", {}, step.title, " ", badge(step.status))));
  }

  #apply(event) {
    const id = event.toolCallId;
    switch (event.type) {
      case "TEXT_MESSAGE_START":
        this.#text = "";
        break;
      case "TEXT_MESSAGE_CONTENT":
        this.#text += event.delta;
        break;
      case "TOOL_CALL_START":
        this.#showCall(id, { name: event.toolCallName });
        break;
      case "TOOL_CALL_ARGS":
        this.#showCall(id, { arguments: parse(event.delta) });
        break;
      case "TOOL_CALL_RESULT":
        this.#showCall(id, { result: event.content, ...event.metadata });
        break;
      case "CUSTOM":
        if (event.name === "reset") this.#text = "";
        if (event.name === "plan") this.#showPlan(event.value);
        break;
      case "RUN_FINISHED":
        this.#adopt(event.result);
        break;
      case "RUN_ERROR":
        this.#error = event.message;
    }
    this.#frame ??= requestAnimationFrame(() => {
      this.#frame = null;
      this.redraw(() => fill(this.#answer, markdown(this.#text)));
    });
  }

  #draw() {
    this.node.setAttribute("aria-busy", this.following);
    fill(this.#answer, markdown(this.#text));
    fill(this.#foot, this.following ? h("p.working", {}, t("working")) : this.#ending());
  }

  #ending() {
    const { id, status, pending, usage } = this.run;
    const tokens = usage.input_tokens + usage.output_tokens;
    const unfinished = status === "running" && [
      h("span.grow", {}, t("unfinished")),
      button(t("give_up"), () => this.stop()),
      button(t("go_on"), () => this.#goOn(), "primary"),
    ];
    return [
      pending.map((each) => pendingCard(each)),
      this.#error && h("p.problem", { role: "alert" }, this.#error),
      unfinished && h("div.pending.card", {}, unfinished),
      h(
        "p.meta",
        {},
        status === "stopped" && badge(status),
        h("a", { href: link({ view: "run", run: id }) }, t("timeline")),
        tokens > 0 && t("tokens", { count: tokens }),
      ),
    ];
  }
}
