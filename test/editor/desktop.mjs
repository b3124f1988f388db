// Runs the extension-host suite in desktop VS Code, which @vscode/test-electron downloads.
import { mkdtemp, realpath, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import { runTests } from "@vscode/test-electron";
import { root } from "../../scripts/project.mjs";
import { prepareHostSuite } from "./support/host-suite.mjs";

const scratch = await realpath(await mkdtemp(path.join(tmpdir(), "lakescope-desktop-")));
try {
  const { suite, workspace } = await prepareHostSuite(scratch);
  await runTests({
    extensionDevelopmentPath: root,
    extensionTestsPath: suite,
    extensionTestsEnv: { AWS_EC2_METADATA_DISABLED: "true" },
    launchArgs: [workspace, "--disable-extensions", `--user-data-dir=${path.join(scratch, "profile")}`],
  });
} finally {
  await rm(scratch, { recursive: true, force: true, maxRetries: 5 });
}
