// Turning pages. The address is `?page=ID&...`, since the fragment brings the token.

import { forgetListeners } from "./daemon.js";
import { button, h, heading, shown } from "./parts.js";
import { ROUTES } from "./routes.js";

const styles = new Map();
let turns = 0;

const addressOf = (page, parameters) => `?${new URLSearchParams({ page, ...parameters })}`;

/** Resolves once the sheet applies. For a page that borrows another's parts. */
export function useStyle(path) {
  if (!styles.has(path)) {
    const loaded = (done) => document.head.append(h("link", { rel: "stylesheet", href: path, onload: done, onerror: done }));
    styles.set(path, new Promise(loaded));
  }
  return styles.get(path);
}

/** The result of `pending`, once the sheet that it will be drawn with applies too. */
export const withStyle = async (path, pending) => (await Promise.all([pending, useStyle(path)]))[0];

export function go(page, parameters = {}, { replace = false } = {}) {
  history[replace ? "replaceState" : "pushState"](null, "", addressOf(page, parameters));
  return showPage({ focus: !replace });
}

/** Keeps a search or a step in the address, without drawing the page again. */
export const remember = (page, parameters) => history.replaceState(null, "", addressOf(page, parameters));

export function link(content, page, parameters = {}, attributes = {}) {
  const follow = (event) => {
    event.preventDefault();
    go(page, parameters);
  };
  return h("a", { href: addressOf(page, parameters), onclick: follow, ...attributes }, content);
}

export async function showPage({ focus = false } = {}) {
  const { page: wanted, ...parameters } = Object.fromEntries(new URLSearchParams(location.search));
  const id = Object.hasOwn(ROUTES, wanted) ? wanted : "overview";
  const { title, styled, alone } = ROUTES[id];
  const main = document.getElementById("page");
  const turn = ++turns;
  let draw;
  try {
    [{ default: draw }] = await Promise.all([import(`./pages/${id}.js`), styled && useStyle(`pages/${id}.css`)]);
  } catch {
    const again = button("Try again", () => location.reload());
    draw = () => [heading(title), h("div.failure", { role: "alert" }, h("p", "This page could not be loaded."), again)];
  }
  if (turn !== turns) return;
  for (const open of document.querySelectorAll("dialog")) open.close();
  main.replaceChildren(h("div.content", shown(draw(parameters))));
  forgetListeners();
  main.scrollTop = 0;
  document.title = `${title} · Handoff`;
  Object.assign(document.body.dataset, { page: id, alone: Boolean(alone) });
  for (const each of document.querySelectorAll("#pages a")) {
    each.setAttribute("aria-current", each.dataset.page === id ? "page" : "false");
  }
  if (focus && !main.contains(document.activeElement)) main.focus({ preventScroll: true });
}
