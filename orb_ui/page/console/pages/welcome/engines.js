// Who judges, hears and speaks, and what each choice sends away. The settings page shows it too.

import { call } from "../../daemon.js";
import { field, form } from "../../forms.js";
import { withStyle } from "../../navigation.js";
import { badge, button, h } from "../../parts.js";
import { region } from "../../region.js";
import { accountFields } from "./engine_accounts.js";

const HERE = "This computer";
const mailTo = (who) => `Sent to ${who}: the sender, subject and most of the text of mail that Handoff cannot settle here, with your address, your chores, and what you ask in chat.`;
const soundTo = (who) => `Sent to ${who}: the sound of your voice, only while you are talking to Handoff.`;
const wordsTo = (who) => `Sent to ${who}: each sentence that Handoff says, senders and subjects included.`;

// A choice is its name, what leaves the machine, and the account that it needs.
const JOBS = {
  model: {
    label: "Judging your mail",
    local: "none",
    choices: {
      none: [HERE, "Nothing leaves this computer."],
      bedrock: ["Amazon Bedrock", mailTo("Amazon"), "aws"],
      anthropic: ["Anthropic", mailTo("Anthropic"), "anthropic"],
      groq: ["Groq", mailTo("Groq"), "groq"],
      openai: ["An OpenAI-compatible server", mailTo("that server"), "openai"],
    },
  },
  recogniser: {
    label: "Hearing you",
    local: "local",
    choices: {
      local: [HERE, "Nothing leaves this computer, and no sound is kept."],
      aws: ["Amazon Transcribe", soundTo("Amazon"), "aws"],
      groq: ["Groq", soundTo("Groq"), "groq"],
    },
  },
  voice: {
    label: "Speaking",
    local: "local",
    choices: {
      local: [HERE, "Nothing leaves this computer."],
      system: ["The system's own voice", "Nothing leaves this computer."],
      aws: ["Amazon Polly", wordsTo("Amazon"), "aws"],
      groq: ["Groq", wordsTo("Groq"), "groq"],
    },
  },
};
const STATES = { failed: ["Failed", "red"], warning: ["Works in part", "amber"], ok: ["Works", "green"] };
// The daemon names settings and commands. Here the boxes for them are in view.
const IN_THIS_FORM = [
  [/(Store one|Store new ones|Renew GROQ_API_KEY|Run: handoff settings key).*/, "Check what you pasted above."],
  [/Run: aws configure.*/, "Choose access keys above, or another profile."],
  [/model_id/g, "the model"],
  [/model_url/g, "the server's address"],
  [/aws_region/g, "the region"],
  [/aws_profile/g, "the profile"],
  [/another the /g, "another "],
];
const plainly = (fix) => IN_THIS_FORM.reduce((text, change) => text.replace(...change), fix);

function job(name, { label, choices }, value) {
  const options = Object.entries(choices).map(([id, [words]]) => [id, words]);
  const made = field(label, name, { type: "select", options, value, hint: " " });
  made.classList.add("job");
  /** Returns the account that the choice needs. */
  made.follow = () => {
    const [, leaves, account] = choices[made.control.value];
    made.querySelector(".hint").textContent = leaves;
    made.dataset.tone = account ? "amber" : "green";
    return account;
  };
  return made;
}

const result = ({ check, status, fix }) =>
  h("li.spread", h("div", h("p.strong", check), fix && h("p.soft", plainly(fix))), badge(...STATES[status]));

function draw(now, { onSaved, verb, slot }) {
  const jobs = Object.fromEntries(Object.entries(JOBS).map(([name, how]) => [name, job(name, how, now[name])]));
  const accounts = accountFields(now);
  const [needed, results] = [h("div.stack.accounts"), h("div.stack.results", { role: "status" })];

  function follow() {
    const names = new Set(Object.values(jobs).map((each) => each.follow()).filter(Boolean));
    needed.replaceChildren(...[...names].map((name) => accounts[name]));
    results.replaceChildren();
    send.textContent = names.size ? "Check and save" : verb;
  }

  function withoutThe(failed) {
    for (const { setting } of failed) jobs[setting].control.value = JOBS[setting].local;
    follow();
    send.focus();
    send.click();
  }

  async function save({ model, recogniser, voice }) {
    const given = [...needed.children].map((account) => account.given());
    const keys = Object.assign({}, ...given.map((each) => each.keys));
    if (given.length) results.replaceChildren(h("p.soft", "Trying each service with a test sentence. None of your mail is sent."));
    const { saved, checks } = await call("choose_engines", Object.assign({ model, recogniser, voice }, ...given, { keys }))
      .catch((error) => Promise.reject(new Error(plainly(error.message))))
      .finally(() => results.replaceChildren());
    if (checks.length) results.append(h("ul.rows", { "aria-label": "Checks" }, checks.map(result)));
    if (saved) {
      await onSaved?.(checks);
      const doubts = checks.filter(({ fix }) => fix).map(({ fix }) => plainly(fix));
      return checks.length && [`Saved. Checked: ${checks.map(({ check }) => check).join(", ")}.`, ...doubts].join(" ");
    }
    const failed = checks.filter(({ status }) => status === "failed");
    results.append(h("div.controls", button("Use this computer for what failed", () => withoutThe(failed))));
    // Thrown, so that the form keeps the keys that were typed.
    throw new Error("Nothing was saved. Mend what failed and check again, or use this computer for it.");
  }

  const made = form([h("div.jobs.rows", Object.values(jobs)), needed, results], verb, save);
  const send = made.querySelector("[type=submit]");
  send.setAttribute("form", (made.id = "engines"));
  slot?.replaceChildren(send);
  made.classList.add("engines");
  for (const { control } of Object.values(jobs)) control.addEventListener("change", follow);
  follow();
  return made;
}

/** `onSaved(checks)` is called once every chosen service has worked. The form's button goes in `slot`, if given. */
export function enginesForm({ onSaved, verb = "Save", slot } = {}) {
  const load = () => withStyle("pages/welcome/engines.css", call("engines"));
  return region(load, (now) => draw(now, { onSaved, verb, slot }), { on: [] });
}
