// Each setting is saved as it is changed, and a value that is refused stays to be mended.

import { call, listen } from "../daemon.js";
import { field, valueOf } from "../forms.js";
import { link } from "../navigation.js";
import { button, card, dialog, facts, h, heading } from "../parts.js";
import { region } from "../region.js";

const on = (label, hint) => ({ label, hint, type: "switch" });
const GROUPS = {
  "When it has questions": {
    announce: on("Say so, and listen for the answer"),
    read_aloud: on("Read the sender and subject aloud", "Before you have spoken. Others in the room would hear it."),
    notifications: on("Show notifications"),
    quiet_hours: { label: "Quiet hours", hint: "Such as 22:00-07:00, or off." },
    receipt_time: { label: "Daily receipt", hint: "When to list what was done alone: 17:00, or off." },
  },
  Voice: {
    muted: on("Mute the microphone"),
    hands_free: on("Hands-free", "Listens for the wake word, on this computer."),
    wake_word: { label: "Wake word" },
    hotkey: { label: "Key to hold and talk", hint: "Such as ctrl+alt+h, or off." },
    microphone: { label: "Microphone", hint: "Part of its name.", placeholder: "The system's" },
    speaker: { label: "Speaker", hint: "Part of its name.", placeholder: "The system's" },
  },
  "Tickets and drafts": {
    tickets: { label: "Where tickets go", hint: "folder, github:OWNER/REPO or linear:TEAM." },
    tickets_folder: { label: "Ticket folder", placeholder: "Handoff's own" },
    signature: { label: "Signature of drafts", hint: "\\n starts a new line." },
  },
  "Coding agents": {
    projects: { label: "Project folders", hint: "With ; between them. Packets go to the first, and all are watched." },
  },
  "This computer": {
    start_at_login: on("Start at login"),
    webhook_port: { label: "Port for webhooks" },
    history_days: { label: "Days of history", inputmode: "numeric", hint: "Older runs, reports and the text of mail that was dealt with are trimmed. 0 keeps everything." },
    tracing: { label: "OpenTelemetry traces", type: "select", options: [["off", "Off"], ["on", "On, without text"], ["with_text", "On, with the text of mail"]] },
  },
  Updates: {
    check_for_updates: on("Look for a newer release every day", "It tells you once, and installs nothing."),
    releases_url: { label: "Address of the latest release", hint: "Such as https://api.github.com/repos/OWNER/REPO/releases/latest.", placeholder: "The installer's" },
  },
};
const MODEL = {
  model_id: { label: "Model", placeholder: "The provider's usual one" },
  model_fallback: { label: "Fallback model", hint: "Or none.", placeholder: "The provider's usual one" },
  model_price: { label: "Price", hint: "US dollars a million tokens in and out, such as 0.8/3.2.", placeholder: "The list price" },
};
const ENGINES = { none: "This computer", local: "This computer", auto: "Chosen automatically", system: "The system's voice", aws: "AWS", bedrock: "AWS Bedrock", anthropic: "Anthropic", groq: "Groq", openai: "An OpenAI-compatible server" };

function setting(name, { label, ...how }, values) {
  const outcome = h("p.outcome", { role: "status" });
  const made = field(label, name, { ...how, value: values[name], onchange: save });
  const { control } = made;
  async function save() {
    try {
      await call("set_setting", { name, value: valueOf(control) });
      control.removeAttribute("aria-invalid");
      outcome.textContent = "Saved";
    } catch (error) {
      control.setAttribute("aria-invalid", "true");
      outcome.textContent = error.message;
    }
  }
  control.addEventListener("input", () => (outcome.textContent = ""));
  // The tray or a command may change it too.
  const follow = (now) => {
    if (control.hasAttribute("aria-invalid")) return;
    if (how.type === "switch") control.checked = now[name];
    else if (control !== document.activeElement) control.value = now[name] ?? "";
  };
  return Object.assign(h("div.setting", made, outcome), { follow });
}

async function chooseEngines() {
  const { enginesForm } = await import("./welcome/engines.js");
  await dialog("Engines", (close) => enginesForm({ onSaved: () => close() }), { wide: true });
}

function draw(values) {
  const all = [];
  const group = (settings) => Object.entries(settings).map(([name, how]) => all[all.push(setting(name, how, values)) - 1]);
  const chosen = (now) => facts({ Judging: ENGINES[now.model], Hearing: ENGINES[now.recogniser], Speaking: ENGINES[now.voice] });
  const summary = h("div", chosen(values));
  const finer = h("details", h("summary", "Model details"), h("div.columns", { style: { "--least": "200px" } }, group(MODEL)));
  const made = h(
    "div.stack",
    card(["Engines", button("Change the engines", chooseEngines)], summary, finer),
    h("div.columns", Object.entries(GROUPS).map(([title, settings]) => card(title, group(settings)))),
  );
  listen(made, "settings", async () => {
    const now = await call("settings").catch(() => null);
    if (!now) return;
    summary.replaceChildren(chosen(now));
    for (const each of all) each.follow(now);
  });
  return made;
}

export default function settings() {
  const again = link("Run the welcome steps again", "welcome", {}, { class: "button" });
  return [heading("Settings", "Each change is saved at once. An empty box restores the default.", again), region(() => call("settings"), draw, { on: [] })];
}
