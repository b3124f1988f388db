import { ask, pick, pickOrAsk } from "../../prompts/ask";
import type { ChangeCommand } from "../command";

export const setProperty: ChangeCommand<{ readonly key?: string; readonly value?: string }> = {
  title: "Set Property",
  kind: "set-properties",
  offeredOn: ["table", "properties", "property"],
  async build({ choices, title }, { key, value }) {
    const values = new Map(choices.properties);
    const meanings = new Map(choices.knownProperties.map((known) => [known.key, known.description]));
    const keys = [...new Set([...values.keys(), ...meanings.keys()])].map((name) => ({
      value: name,
      label: name,
      description: values.get(name),
      detail: meanings.get(name),
      section: values.has(name) ? "Set" : "Not Set",
    }));
    key ??= await pickOrAsk({ title, prompt: "Choose a property", choices: keys }, "Another Property…", {
      title,
      prompt: "The property's key",
    });
    value ??= await ask({ title, prompt: `The value of ${key}`, value: values.get(key), mayBeEmpty: true });
    return { kind: "set-properties", properties: [[key, value]] };
  },
};

export const unsetProperty: ChangeCommand<{ readonly key?: string }> = {
  title: "Unset Property",
  kind: "unset-properties",
  offeredOn: ["property"],
  async build({ choices, title }, { key }) {
    key ??= await pick({
      title,
      prompt: "Choose a property",
      choices: choices.properties.map(([name, value]) => ({ value: name, label: name, description: value })),
      whenEmpty: "The table has no properties.",
    });
    return { kind: "unset-properties", keys: [key] };
  },
};
