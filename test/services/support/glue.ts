import path from "node:path";
import { GlueClient } from "@aws-sdk/client-glue";
import { requiredSetting } from "../../interop/support/python";
import { startListening } from "./listening";

export async function startGlue(folder) {
  const python = requiredSetting(
    "LAKESCOPE_MOTO",
    "a Python that has the packages in test/services/requirements.txt",
  );
  const { uri, stop } = await startListening(
    python,
    ["-B", path.join(import.meta.dirname, "glue.py")],
    folder,
  );
  const credentials = async () => ({ accessKeyId: "testing", secretAccessKey: "a-glue-secret" });
  const options = { endpoint: uri, region: "us-east-1", credentials };
  process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED ??= "true";
  return { options: { type: "glue", ...options }, client: new GlueClient(options), stop };
}
