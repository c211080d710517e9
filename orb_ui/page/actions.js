// The words and the key for each action label, such as "archive" or "move:Receipts".

const KINDS = {
  archive: { name: "Archive", key: "A", offer: "archive it", offerAll: "archive them", done: "archived" },
  ticket: { name: "Ticket", key: "T", offer: "file a ticket", offerAll: "file tickets", done: "ticketed" },
  reply: { name: "Draft reply", key: "R", offer: "draft a reply", offerAll: "draft replies", done: "drafted" },
  leave: { name: "Leave", key: "L", offer: "leave it", offerAll: "leave them", done: "left" },
  flag: { name: "Flag", key: "F", offer: "flag it", offerAll: "flag them", done: "flagged" },
  snooze: { name: "Snooze", key: "S", offer: "snooze it", offerAll: "snooze them", done: "snoozed" },
  nudge: { name: "Nudge", key: "N", offer: "nudge the reviewers", offerAll: "nudge the reviewers", done: "nudged" },
  report: { name: "Report", key: "E", offer: "report it", offerAll: "report them", done: "reported" },
  // No letter: a tool call is never one stray key away.
  call: { name: "Allow", key: "", offer: "allow it", offerAll: "allow them", done: "called" },
  // These need the person's own words, which `asks` asks for and `opening` introduces.
  handoff: { name: "Hand off…", key: "H", done: "handed off", asks: "What should the agent do first?", opening: "Hand it off: " },
  answer: { name: "Answer…", key: "A", done: "answered", asks: "What should I tell the agent?", opening: "Answer: " },
};

export function describe(label) {
  if (Object.hasOwn(KINDS, label)) return KINDS[label];
  if (label.startsWith("label:")) {
    const name = label.slice("label:".length);
    return { name: `Label ${name}`, offer: `label it ${name}`, offerAll: `label them ${name}`, done: `labelled ${name}` };
  }
  if (label.startsWith("answer:")) return { name: label.slice("answer:".length) };
  if (!label.startsWith("move:")) return { name: label, offer: label, offerAll: label, done: label };
  const to = `to ${label.slice("move:".length)}`;
  return { name: `Move ${to}`, offer: `move it ${to}`, offerAll: `move them ${to}`, done: `moved ${to}` };
}

/** Whether an action has been neither taken back nor lost. */
export const stands = ({ state }) => ["done", "snoozing", "queued"].includes(state);

/** Options without a letter of their own are numbered, as far as the digits go. */
export function withKeys(labels) {
  const digits = [..."123456789"];
  return labels.map((label) => {
    const { name, key = digits.shift() } = describe(label);
    return { label, name, key };
  });
}
