// The Get Started walkthrough, and the log.
import { existsSync } from "node:fs";
import path from "node:path";
import * as vscode from "vscode";
import { invalid, notFound } from "../base/failure";
import { isSamePath } from "../tables/paths";
import type { Command, Services } from "./command";
import { createDemoWarehouse } from "./tables";

const WALKTHROUGH = "lakescope.lakescope#getStarted";
const ORDERS = "sales/orders";
const SALARIES = "hr/salaries";
const BROKEN_FILE = "broken/orders.metadata.json";

type Result = Awaited<ReturnType<Command<unknown>>>;

async function run(name: string, demo: string, table: string, args = {}): Promise<Result> {
  return vscode.commands.executeCommand<Result>(`lakescope.${name}`, {
    table: path.join(demo, table),
    ...args,
  });
}

/** What the button of each step of the walkthrough does, by the step's id. */
const STEPS: Readonly<Record<string, (demo: string) => Promise<Result>>> = {
  async demo() {
    await vscode.commands.executeCommand("lakescope.tables.focus");
    return { kind: "shown" };
  },
  rows: (demo) => run("viewRows", demo, ORDERS, { at: { kind: "ref", name: "february_close" } }),
  change: (demo) =>
    run("runSql", demo, SALARIES, { sql: "UPDATE t SET salary = salary + 100 WHERE city = 'Daegu'" }),
  history: (demo) => run("showHistory", demo, SALARIES),
  compact: (demo) => run("compact", demo, ORDERS),
  async lint(demo) {
    await vscode.window.showTextDocument(vscode.Uri.file(path.join(demo, BROKEN_FILE)));
    await vscode.commands.executeCommand("workbench.actions.view.problems");
    return { kind: "shown" };
  },
};

/**
 * Finds the demo's folder. The steps propose changes, so a user's own `sales/orders` must not match: the folder must
 * also hold the demo's broken file.
 */
async function listedDemo({ tables }: Services): Promise<string | undefined> {
  const locations = (await tables.entries()).map(({ location }) => location);
  const isListed = (table: string): boolean => locations.some((location) => isSamePath(location, table));
  return locations
    .map((location) => path.join(location, "..", ".."))
    .find(
      (folder) =>
        [ORDERS, SALARIES].every((table) => isListed(path.join(folder, table))) &&
        existsSync(path.join(folder, BROKEN_FILE)),
    );
}

async function openWalkthrough(): Promise<void> {
  // VS Code loads extensions' walkthroughs lazily, and opens its own page until it has. Resetting a step that does not
  // exist triggers the loading, and changes nothing.
  await Promise.allSettled([
    vscode.commands.executeCommand("welcome.markStepIncomplete", `${WALKTHROUGH}#none`),
  ]);
  await vscode.commands.executeCommand("workbench.action.openWalkthrough", WALKTHROUGH);
}

export const getStarted: Command<{ readonly step?: string }> = async (services, { step }) => {
  if (step === undefined) {
    await openWalkthrough();
    return { kind: "shown" };
  }
  const action = Object.hasOwn(STEPS, step) ? STEPS[step] : undefined;
  if (action === undefined) {
    throw invalid(
      `The walkthrough has no step called ${step}.`,
      `Give one of ${Object.keys(STEPS).join(", ")}.`,
    );
  }
  // The walkthrough opens in a preview tab, which the next file to open would replace.
  await vscode.commands.executeCommand("workbench.action.keepEditor");
  if ((await listedDemo(services)) === undefined) await createDemoWarehouse(services, {});
  const demo = await listedDemo(services);
  if (demo === undefined) {
    throw notFound(
      "The demo warehouse is not in the Tables view.",
      "Add its folder with Lakescope: Open Table.",
    );
  }
  await markDone("demo");
  const result = await action(demo);
  if (result.kind !== "failed") await markDone(step);
  return result;
};

async function markDone(step: string): Promise<void> {
  await vscode.commands.executeCommand("setContext", `lakescope.took.${step}`, true);
}

export const showLog: Command<unknown> = ({ server }) => {
  server.log.channel.show();
  return Promise.resolve({ kind: "shown" });
};
