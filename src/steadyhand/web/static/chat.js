// A conversation, and the box to write in.

import { get, news, post, tell } from "./api.js";
import { forget, h, remembered } from "./dom.js";
import { button, complain, once } from "./parts.js";
import { note } from "./route.js";
import { Turn } from "./turn.js";
import { t } from "./words.js";

const NEAR_END_PX = 60;

function welcome(me, suggest) {
  const examples = ["todos", "calendar", "mail"]
    .filter((view) => me.views.includes(view))
    .map((view) => t(`example_${view}`))
    .map((text) => button(text, () => suggest(text)));
  return h(
    "div.welcome",
    {},
    h("img", { src: "icon.svg", alt: "", width: 48, height: 48 }),
    h("h1", {}, t("welcome")),
    h("p.lead", {}, t("welcome_lead")),
    h("div.examples", {}, examples),
  );
}

export async function chat({ session }, { me, signal }) {
  const runs = session ? await get("runs", { session }) : [];
  const turns = [];
  const input = h("textarea", { rows: 1, "aria-label": t("message"), placeholder: t("message") });
  remembered(input, `message.${session ?? ""}`);
  const send = h("button.primary", {}, t("send"));
  const stop = button(t("stop"), () => turns.findLast((turn) => turn.following)?.stop());
  const thread = h("div.thread", { role: "log" });
  const scroller = h("div.scroller", {}, thread);

  // The view keeps to the newest text, unless the reader has scrolled up.
  let atEnd = true;
  scroller.addEventListener("scroll", () => {
    atEnd = scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < NEAR_END_PX;
  });
  function redraw(change) {
    change?.();
    send.hidden = turns.some((turn) => turn.following);
    stop.hidden = !send.hidden;
    if (atEnd) scroller.scrollTop = scroller.scrollHeight;
  }

  function add(run) {
    const turn = new Turn(run, signal, redraw);
    if (!turns.length) thread.replaceChildren();
    turns.push(turn);
    thread.append(turn.node);
    if (run.status === "running") turn.follow();
  }

  const submit = once(async () => {
    const text = input.value.trim();
    if (!text || send.hidden) return;
    const started = await post("runs", { text, session, wait: false });
    forget(input);
    if (signal.aborted) return;
    if (input.value.trim() === text) input.value = "";
    session = started.session;
    remembered(input, `message.${session}`, input.value);
    note({ view: "chat", session });
    atEnd = true;
    const usage = { input_tokens: 0, output_tokens: 0 };
    add({ id: started.id, prompt: text, status: "running", calls: [], pending: [], usage });
    tell("asked");
  });

  input.addEventListener("keydown", (event) => {
    // Enter also confirms a word in a Chinese input method, which Safari reports as key 229.
    const composing = event.isComposing || event.keyCode === 229;
    if (event.key === "Enter" && !event.shiftKey && !composing) submit(event);
  });

  function followDecided({ detail }) {
    const waiting = new Set(detail.pending.map((each) => each.id));
    for (const turn of turns) {
      const decided = turn.run.pending.some((each) => !waiting.has(each.id));
      if (decided && detail.askedAt > turn.updatedAt) turn.follow();
      else if (turn.run.status === "running" && !turn.following) turn.lookAgain().catch(complain);
    }
  }
  const followResumed = ({ detail }) => turns.find((turn) => turn.run.id === detail)?.follow();
  news.addEventListener("pending", followDecided, { signal });
  news.addEventListener("resumed", followResumed, { signal });

  function suggest(text) {
    input.value = text;
    input.focus();
  }
  thread.append(welcome(me, suggest));
  runs.forEach(add);
  const composer = h("form.composer", { onsubmit: submit }, input, send, stop);
  const node = h("div.chat", {}, scroller, composer);
  node.addEventListener("shown", () => {
    redraw();
    if (matchMedia("(pointer: fine)").matches) input.focus();
    turns.at(-1)?.ask();
  });
  return node;
}
