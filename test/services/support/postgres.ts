// A PostgreSQL server on 127.0.0.1, with a folder and a password of its own.
import { execFileSync, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { chownSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { requiredSetting } from "../../interop/support/python";
import { freePort } from "./minio";

export async function startPostgres() {
  const programs = requiredSetting(
    "LAKESCOPE_POSTGRES",
    "the folder that holds PostgreSQL's initdb and postgres",
  );
  const folder = mkdtempSync(path.join(tmpdir(), "lakescope-postgres-"));
  // It refuses to run as root.
  const nobody = (flag) => Number(execFileSync("id", [flag, "nobody"], { encoding: "utf8" }));
  const user = process.getuid() === 0 ? { uid: nobody("-u"), gid: nobody("-g") } : undefined;
  if (user !== undefined) chownSync(folder, user.uid, user.gid);
  const options = { ...user, cwd: folder, env: { LC_ALL: "C" } };

  const password = `p@ss/${randomUUID()} %`;
  writeFileSync(path.join(folder, "password"), password);
  const setup = [
    "-D",
    "data",
    "-U",
    "lake",
    "--pwfile",
    "password",
    "-A",
    "scram-sha-256",
    "-E",
    "UTF8",
    "--no-sync",
  ];
  execFileSync(path.join(programs, "initdb"), setup, options);

  const port = await freePort();
  const args = ["-D", "data", "-h", "127.0.0.1", "-p", String(port), "-k", "", "-F"];
  const child = spawn(path.join(programs, "postgres"), args, options);
  const quit = () => child.kill("SIGQUIT");
  process.once("exit", quit);
  const closed = once(child, "close");
  let log = "";
  await new Promise((resolve, reject) => {
    child.stderr.on(
      "data",
      (text) => (log = (log + text).slice(-4000)).includes("ready to accept") && resolve(),
    );
    closed.then(() => reject(new Error(`PostgreSQL ended before it listened:\n${log}`)), reject);
  });
  return {
    uri: `postgresql://lake@127.0.0.1:${port}/postgres`,
    port,
    password,
    async stop() {
      process.off("exit", quit);
      quit();
      await closed;
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
