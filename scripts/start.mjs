// Writes the demo warehouse, tours it through the command line, and opens it in an editor.
import { spawnSync } from "node:child_process";
import { existsSync, readdirSync } from "node:fs";
import path from "node:path";
import which from "which";
import { startCodeServer } from "./code-server.mjs";
import { cli, root, vsix } from "./project.mjs";

const WAREHOUSE = "demo-warehouse";
const ORDERS = `${WAREHOUSE}/sales/orders`;
const SALARIES = `${WAREHOUSE}/hr/salaries`;
const COUNT = "SELECT count(*) AS orders, max(event_ts) AS latest FROM t";
const DESKTOP_EDITORS = ["code", "codium", "cursor"];
const LINT_FOUND_ERRORS = 1;

const TOUR = [
  {
    title: "A table's rows",
    args: ["sql", ORDERS, "SELECT order_id, event_ts, status, amount, shipping.city FROM t LIMIT 5"],
  },
  { title: "The table now", args: ["sql", ORDERS, COUNT] },
  {
    title: "The table as it was, at a tag",
    args: ["sql", ORDERS, `${COUNT} VERSION AS OF 'february_close'`],
  },
  {
    title: "What compacting it would do",
    args: ["sql", ORDERS, "CALL system.rewrite_data_files(table => 't')", "--dry-run"],
  },
  {
    title: "A Delta table, before an update and a delete",
    args: ["sql", SALARIES, "SELECT count(*) AS staff, sum(salary) AS payroll FROM t VERSION AS OF 4"],
  },
  {
    title: "What is wrong with a broken file",
    args: ["lint", `${WAREHOUSE}/broken`],
    status: LINT_FOUND_ERRORS,
  },
];

/** Shows a command as it could be typed, runs it, and returns whether it ended as expected. */
function show({ title, args, status = 0 }) {
  const typed = args.map((word) => (word.includes(" ") ? `"${word}"` : word));
  console.log(`\n# ${title}\n$ node dist/cli.js ${typed.join(" ")}`);
  return spawnSync(process.execPath, [cli, ...args], { cwd: root, stdio: "inherit" }).status === status;
}

/** A warehouse that exists is never touched: it may hold the user's own changes, or their own tables. */
function writeDemoAndTour() {
  const folder = path.join(root, WAREHOUSE);
  if (existsSync(folder) && readdirSync(folder).length > 0) {
    console.log(`\nKeeping ${WAREHOUSE}/ as it is. For a fresh demo, move or delete it and start again.`);
    TOUR.filter(({ args: [, target] }) => existsSync(path.join(root, target))).forEach(show);
  } else if (![{ title: "The demo warehouse", args: ["demo", WAREHOUSE] }, ...TOUR].every(show)) {
    process.exit(1);
  }
}

/** Loads the extension for one window, and installs nothing in the user's editor. */
function openDesktop(executable) {
  const args = [`--extensionDevelopmentPath=${root}`, path.join(root, WAREHOUSE)];
  // On Windows the launcher is a batch file, which only a shell can run.
  const { status } =
    process.platform === "win32"
      ? spawnSync([executable, ...args].map((word) => `"${word}"`).join(" "), {
          stdio: "inherit",
          shell: true,
        })
      : spawnSync(executable, args, { stdio: "inherit" });
  return status === 0;
}

async function serve(executable) {
  const profile = path.join(root, ".vscode-test", "start");
  const server = await startCodeServer({ executable, profile, flags: ["--disable-workspace-trust"] });
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.once(signal, server.stop);
  console.log(`\nOpen ${server.url}/?folder=${encodeURIComponent(path.join(root, WAREHOUSE))}`);
  console.log("and click the Lakescope icon in the activity bar.");
  console.log("This code-server has no password, and only this machine can reach it. Ctrl+C stops it.");
  await server.exited;
}

writeDemoAndTour();

const install = `run "Extensions: Install from VSIX…" in VS Code and choose\n  ${vsix}`;
const desktop = DESKTOP_EDITORS.map((name) => which.sync(name, { nothrow: true })).find(Boolean);
const codeServer = which.sync("code-server", { nothrow: true });
if (desktop !== undefined && openDesktop(desktop)) {
  console.log("\nIn the window that opens, click the Lakescope icon in the activity bar.");
  console.log(`To keep the extension, ${install}`);
} else if (codeServer !== null) {
  await serve(codeServer);
} else {
  console.log(`\nNo editor could be opened (${[...DESKTOP_EDITORS, "code-server"].join(", ")}).`);
  console.log(`To install the extension, ${install}\nThen open the folder\n  ${path.join(root, WAREHOUSE)}`);
}
