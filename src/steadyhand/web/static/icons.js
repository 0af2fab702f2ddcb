import { svg } from "./dom.js";

const PATHS = {
  chat: "M4 5h16v11H10l-4 4v-4H4z",
  inbox: "M4 13l2.5-8h11l2.5 8v6H4zM4 13h5l1 2.5h4l1-2.5h5",
  log: "M4 4v16h16M9 16v-5M13.5 16V7M18 16v-3",
  todos: "M4 7l2 2 3-4M4 16l2 2 3-4M13 7.5h7M13 16.5h7",
  day: "M4 6h16v14H4zM4 10.5h16M8 3.5v4M16 3.5v4",
  drafts: "M3.5 6h17v12h-17zM4 7l8 6 8-6",
  trash: "M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13M10 11v5M14 11v5",
  menu: "M4 7h16M4 12h16M4 17h16",
  close: "M6 6l12 12M18 6L6 18",
  previous: "M14.5 6l-6 6 6 6",
  next: "M9.5 6l6 6-6 6",
  done: "M5 12.5l4.5 4.5L19 7.5",
  open: "M12 5a7 7 0 100 14 7 7 0 000-14z",
};

export const icon = (name) =>
  svg("svg.icon", { viewBox: "0 0 24 24", "aria-hidden": "true" }, svg("path", { d: PATHS[name] }));
