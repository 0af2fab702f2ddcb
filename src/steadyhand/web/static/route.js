// The address after # says what the page shows, so every view can be reloaded and linked.

export const route = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

export const link = (parts) =>
  `#${new URLSearchParams(Object.entries(parts).filter(([, value]) => value))}`;

export function go(parts) {
  location.hash = link(parts);
}

/** Changes the address without drawing the view again. */
export const note = (parts) => history.replaceState(null, "", link(parts));
