// Mail is untrusted, so text reaches the page through textContent and no other way.

export const byId = (id) => document.getElementById(id);

export function element(tag, text = "", attributes = {}) {
  const made = document.createElement(tag);
  made.textContent = text;
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  return made;
}

/** Leaves unchanged text alone, so that a screen reader does not say it again. */
export function write(id, text) {
  const target = byId(id);
  if (target.textContent !== text) target.textContent = text;
}

export function parent(tag, children, attributes = {}) {
  const made = element(tag, "", attributes);
  made.append(...children.filter(Boolean));
  return made;
}

/** Wraps a drawing function, so that it runs only when its arguments differ from the last. */
export function whenChanged(draw) {
  let drawn;
  return (...values) => {
    const json = JSON.stringify(values);
    if (json !== drawn) draw(...values);
    drawn = json;
  };
}

/** Shows that the content is new, even where it looks much like the last. */
export function enter(...targets) {
  if (matchMedia("(prefers-reduced-motion: reduce)").matches) return;
  const from = { opacity: 0, transform: "translateX(10px)", offset: 0 };
  for (const target of targets) target.animate([from], { duration: 200, easing: "ease-out" });
}

export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** Such as "yesterday, 9:30 AM". */
export function moment(iso) {
  const then = new Date(iso);
  const midnight = (date) => new Date(date).setHours(0, 0, 0, 0);
  const days = Math.round((midnight(Date.now()) - midnight(then)) / 86400000);
  const date = Math.abs(days) < 6 ? { weekday: "long" } : { day: "numeric", month: "short" };
  const time = then.toLocaleTimeString([], { hour: "numeric", minute: "2-digit" });
  return `${["tomorrow", "today", "yesterday"][days + 1] ?? then.toLocaleDateString("en", date)}, ${time}`;
}
