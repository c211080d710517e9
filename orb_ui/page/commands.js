// What the person can do.

import { stands } from "./actions.js";
import { caption, RECEIPT_PAGE, shown, state, update } from "./state.js";
import { attempt, endStream, fetchBatch, fetchSettings, fetchView, select, turnTo } from "./sync.js";

const ACTIONS_LOOKED_BACK = 1000;
const MUTED = "The microphone is muted. Press M to unmute it.";

let listeningAtPress = false;

/** One change to the mailbox at a time, and the card stays put until its outcome is known. */
async function change(work) {
  if (state.changing) return;
  update({ changing: true, armed: null });
  const result = await work();
  if (result) update(caption("reply", result.reply));
  await Promise.all([fetchBatch(), fetchView()]);
  update({ changing: false });
}

export const decide = (action) =>
  change(() => attempt("decide", { decisions: shown().decisions, action, always: state.always }));

/** The last answer to this batch, and never something that a run has done since. */
export const undoAnswer = () =>
  change(async () => {
    const answered = new Set(state.answered.flatMap((question) => question.decisions));
    const actions = await attempt("activity", { limit: ACTIONS_LOOKED_BACK });
    if (!actions) return null;
    const last = actions.find((each) => answered.has(each.decision) && stands(each));
    return last ? attempt("undo", { run: last.cause }) : { reply: "There is no answer to take back." };
  });

export const undoAlone = (what) => change(() => attempt("undo", what));

/** There is no redo, so taking back many actions at once needs a second click. */
export function undoGroup(kind, id) {
  if (state.armed !== id) return update({ armed: id });
  return undoAlone(kind === "run" ? { run: id } : { rule: id, since: state.receipt.since });
}

export async function say(text) {
  const decision = (state.view === "questions" && shown()?.id) || null;
  update({ ...caption("heard", text), saying: state.saying + 1, finished: false });
  const result = await attempt("say", { text, decision });
  if (result) update(caption("reply", result.reply));
  if (result?.applied.length) await fetchBatch();
  endStream();
  update({ saying: state.saying - 1 });
  return result !== null;
}

export async function openOriginal(decision = shown().id) {
  const result = await attempt("open_original", { decision });
  if (result) update(caption("reply", result.reply));
}

export async function later() {
  if (await attempt("later")) update(caption("reply", "I'll ask again in an hour."));
}

export async function dismiss(notice) {
  if (await attempt("dismiss", { notice })) await fetchBatch();
}

export async function toggleMute() {
  if (state.caption?.text === MUTED) update({ caption: null });
  if (await attempt("set_setting", { name: "muted", value: !state.muted })) await fetchSettings();
}

function listen(command) {
  if (state.muted) return update(caption("reply", MUTED));
  update({ caption: null, finished: false });
  return attempt("voice", { command });
}

const hush = () => attempt("voice", { command: "hush" });

export const tap = () => (["listening", "speaking"].includes(state.voice) ? hush() : listen("listen"));

export function press() {
  listeningAtPress = state.voice === "listening";
  listen("press");
}

/** After a tap the voice goes on listening by itself, and a second tap stops it. */
export const release = (tapped) => (tapped && listeningAtPress ? hush() : attempt("voice", { command: "release" }));

export const step = (by) => state.questions[state.index + by] && select(state.index + by);
export const hint = (text) => update(caption("reply", text));
export const setAlways = (always) => update({ always, caption: null });
export const toggleView = (view) => turnTo(state.view === view ? "questions" : view);
export const groupBy = (grouping) => update({ grouping, receiptRows: RECEIPT_PAGE, armed: null });
export const showMore = () => update({ receiptRows: state.receiptRows + RECEIPT_PAGE });
export const stay = () => update({ finished: false });

export function close() {
  stay();
  window.pywebview.state.closed = true;
}
