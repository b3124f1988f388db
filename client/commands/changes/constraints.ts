// CHECK constraints.
import { ask, pick } from "../../prompts/ask";
import { askCondition } from "../../prompts/sql";
import type { ChangeCommand } from "../command";

export const addConstraint: ChangeCommand<{ readonly name?: string; readonly condition?: string }> = {
  title: "Add Constraint",
  kind: "add-constraint",
  offeredOn: ["table", "constraints"],
  async build({ choices, title }, { name, condition }) {
    const taken = choices.constraints.map(([known]) => known.toLowerCase());
    const check = (text: string): string | undefined =>
      taken.includes(text.trim().toLowerCase()) ? "A constraint has that name already." : undefined;
    name ??= (await ask({ title, prompt: "The name of the new constraint", check })).trim();
    condition ??= await askCondition(title, "The condition that every row must meet", choices);
    return { kind: "add-constraint", name, condition };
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
