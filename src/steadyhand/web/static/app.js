// Starts the page, and shows the view that the address names.

import { get, hasToken, keepToken, news, refreshPending } from "./api.js";
import { askAbout } from "./approval.js";
import { chat } from "./chat.js";
import { day } from "./day.js";
import { fill, h } from "./dom.js";
import { drafts } from "./drafts.js";
import { inbox } from "./inbox.js";
import { log } from "./log.js";
import { button, field, once, page, toast } from "./parts.js";
import { note, route } from "./route.js";
import { drawShell, markCurrent } from "./shell.js";
import { timeline } from "./timeline.js";
import { todos } from "./todos.js";
import { trash } from "./trash.js";
import { loadWords, t } from "./words.js";

const VIEWS = { chat, inbox, log, todos, day, drafts, trash, run: timeline };
const LANGUAGE = "steadyhand.language";
const POLL_MS = 3000;
const main = document.getElementById("view");
let me = null;
let leaving = new AbortController();

function signIn() {
  me = null;
  leaving.abort();
  document.querySelector("dialog")?.close();
  document.body.classList.add("signed-out");
  const input = h("input", { type: "password", required: true, pattern: "\\s*[!-~]+\\s*" });
  const onsubmit = once(() => {
    keepToken(input.value.trim().split("#token=").at(-1));
    return start();
  });
  const submit = h("button.primary", {}, t("sign_in"));
  const form = h("form.stack", { onsubmit }, field(t("token"), input), submit);
  const refused = hasToken() && h("p.problem", {}, t("token_refused"));
  fill(main, page("Steadyhand", t("sign_in_lead"), refused, form));
}

function failure(error, retry) {
  const again = h("p", {}, button(t("try_again"), retry));
  return page(t("cannot_show"), null, h("p.problem", { role: "alert" }, error.message), again);
}

async function openLinked(id) {
  const pending = (await refreshPending()).find((each) => each.id === id);
  if (pending) askAbout(pending);
  else toast(t("not_waiting"), "neutral");
}

/** What tells a control from the others of its view, so that focus can return to it. */
const identity = (node) => node.name || node.ariaLabel;

async function show() {
  const { token, approve } = route();
  if (token || !me) return start();
  if (approve) note({ view: "inbox" });
  leaving.abort();
  leaving = new AbortController();
  const { signal } = leaving;
  const { view } = route();
  const draw = Object.hasOwn(VIEWS, view) ? VIEWS[view] : chat;
  markCurrent();
  const node = await draw(route(), { me, signal, redraw: show }).catch((e) => failure(e, show));
  if (signal.aborted) return;
  const focused = identity(document.activeElement);
  const controls = [...node.querySelectorAll("input, select, button")];
  fill(main, node);
  main.scrollTop = 0;
  (controls.find((each) => focused && identity(each) === focused) ?? main).focus();
  node.dispatchEvent(new Event("shown"));
  if (approve) await openLinked(approve);
}

async function switchLanguage(language) {
  localStorage.setItem(LANGUAGE, language);
  await start();
}

async function start() {
  const { token, ...rest } = route();
  if (token) keepToken(token);
  note(rest); // the token stays out of the address bar and the history
  const browsers = navigator.language.startsWith("zh") ? "zh" : null;
  const chosen = localStorage.getItem(LANGUAGE) ?? browsers;
  await loadWords(chosen ?? "en");
  if (!hasToken()) return signIn();
  try {
    me = await get("me");
  } catch (error) {
    return error.status === 401 || fill(main, failure(error, start));
  }
  if (!chosen && me.language === "zh") await loadWords("zh");
  document.body.classList.remove("signed-out");
  drawShell(me, switchLanguage);
  await show();
  poll();
}

// Another tab, the terminal or an API client may start or decide a write at any time.
function poll() {
  if (me && !document.hidden) refreshPending().catch(() => {}); // the banner says so
}

news.addEventListener("unauthorized", signIn);
addEventListener("hashchange", show);
document.addEventListener("visibilitychange", poll);
setInterval(poll, POLL_MS);
start();
