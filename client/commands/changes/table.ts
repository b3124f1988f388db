// Changes to the table as a whole: its properties, CHECK constraints, format version and recorded location.
import { isDeepStrictEqual } from "node:util";
import type { Operation } from "../../../server/protocol";
import { invalid } from "../../base/failure";
import { pick, ask, pickOrAsk } from "../../prompts/ask";
import type { Check } from "../../prompts/quick-input";
import { askCondition, checkingChange } from "../../prompts/sql";
import type { ChangeCommand, ChangeContext } from "../command";

function setting(key: string, value: string): Operation {
  return { kind: "set-properties", properties: [[key, value]] };
}

/** The value is not known yet. A refusal that is the same for a number and for a word is most likely of the key. */
function checkingKey(context: ChangeContext): Check {
  return async (key, token) => {
    const [first, second] = await Promise.all(
      ["1", "true"].map(async (value) => checkingChange(context, () => setting(key, value))(key, token)),
    );
    return typeof first === "object" && isDeepStrictEqual(first, second)
      ? { ...first, isWarning: true }
      : undefined;
  };
}

export const setProperty: ChangeCommand<{ readonly key?: string; readonly value?: string }> = {
  title: "Set Property",
  kind: "set-properties",
  offeredOn: ["table", "properties", "property"],
  async build(context, { key: given, value }) {
    const { choices, title } = context;
    const values = new Map(choices.properties);
    const meanings = new Map(choices.knownProperties.map((known) => [known.key, known.description]));
    const keys = [...new Set([...values.keys(), ...meanings.keys()])].map((name) => ({
      value: name,
      label: name,
      description: values.get(name),
      detail: meanings.get(name),
      section: values.has(name) ? "Set" : "Not Set",
    }));
    const key =
      given ??
      (await pickOrAsk({ title, prompt: "Choose a property", choices: keys }, "Another Property…", {
        title,
        prompt: "The property's key",
        check: checkingKey(context),
      }));
    const check = checkingChange(context, (text) => setting(key, text));
    value ??= await ask({
      title,
      prompt: `The value of ${key}`,
      value: values.get(key),
      mayBeEmpty: true,
      check,
    });
    return setting(key, value);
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

export const addConstraint: ChangeCommand<{ readonly name?: string; readonly condition?: string }> = {
  title: "Add Constraint",
  kind: "add-constraint",
  offeredOn: ["table", "constraints"],
  async build(context, args) {
    const { choices, title } = context;
    const adding = (name: string, condition: string): Operation => ({
      kind: "add-constraint",
      name,
      condition,
    });
    const taken = choices.constraints.map(([known]) => known.toLowerCase());
    const checkName = checkingChange(context, (text) => adding(text.trim(), "TRUE"));
    const check: Check = (text, token) =>
      taken.includes(text.trim().toLowerCase())
        ? "A constraint has that name already."
        : checkName(text, token);
    const name = args.name ?? (await ask({ title, prompt: "The name of the new constraint", check })).trim();
    const checkCondition = checkingChange(context, (text) => adding(name, text));
    const prompt = "The condition that every row must meet";
    return adding(name, args.condition ?? (await askCondition(title, prompt, choices, checkCondition)));
  },
};

export const dropConstraint: ChangeCommand<{ readonly constraint?: string }> = {
  title: "Drop Constraint",
  kind: "drop-constraint",
  offeredOn: ["constraint"],
  async build({ choices, title }, { constraint }) {
    constraint ??= await pick({
      title,
      prompt: "Choose a constraint",
      choices: choices.constraints.map(([name, description]) => ({ value: name, label: name, description })),
      whenEmpty: "The table has no constraints.",
    });
    return { kind: "drop-constraint", name: constraint };
  },
};

const FORMAT_VERSIONS = [
  { value: 2, label: "Version 2", description: "Row-level deletes" },
  {
    value: 3,
    label: "Version 3",
    description: "Deletion vectors, row lineage, default values and more types",
  },
];

export const upgradeFormat: ChangeCommand<{ readonly version?: number | string }> = {
  title: "Upgrade Format Version",
  kind: "set-properties",
  format: "iceberg",
  offeredOn: ["table"],
  async build({ table, title }, { version }) {
    if (table.format !== "iceberg") {
      throw invalid(
        "Only Iceberg tables have a format version.",
        "A Delta table gains features one at a time, through its properties.",
      );
    }
    const current = Number(/\bv(\d+)/.exec(table.description)?.[1] ?? 0);
    version ??= await pick({
      title,
      prompt: "Choose the version to upgrade to",
      choices: FORMAT_VERSIONS.filter(({ value }) => value > current),
      whenEmpty: "The table already has the newest format version.",
    });
    return setting("format-version", String(version));
  },
};

export const adoptCopy: ChangeCommand<object> = {
  title: "Adopt This Copy",
  kind: "adopt-copy",
  offeredOn: ["table"],
  build: () => ({ kind: "adopt-copy" }),
};
