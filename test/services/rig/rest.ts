// Iceberg's own REST catalog server, on 127.0.0.1.
import { spawn } from "node:child_process";
import { once } from "node:events";
import path from "node:path";
import { createInterface } from "node:readline";
import { requiredSetting } from "../../interop/rig/python";

/**
 * `folder` takes its database, and its tables too unless `s3` is given, as
 * `{ location, endpoint, accessKeyId, secretAccessKey }`. `properties` are those of Java's JDBC catalog, named java.
 */
export async function startRest(folder, { s3, properties } = {}) {
  const jars = requiredSetting("LAKESCOPE_REST_JARS", "a folder with the jars of test/services/rig/pom.xml");
  const database = path.join(folder, "rest.db");
  const settings = {
    type: "jdbc",
    uri: `jdbc:sqlite:${database}`,
    "jdbc.schema-version": "V1",
    "jdbc.strict-mode": "true",
    clients: "1",
    warehouse: s3?.location ?? `file://${path.join(folder, "rest")}`,
    ...(s3 && {
      "io-impl": "org.apache.iceberg.aws.s3.S3FileIO",
      "client.region": s3.region ?? "us-east-1",
      "s3.endpoint": s3.endpoint,
      "s3.path-style-access": "true",
      "s3.access-key-id": s3.accessKeyId,
      "s3.secret-access-key": s3.secretAccessKey,
    }),
    ...properties,
  };
  const child = spawn(
    "java",
    [
      ...["-Xmx256m", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-cp", path.join(jars, "*")],
      path.join(import.meta.dirname, "RestServer.java"),
      ...Object.entries(settings).map((pair) => pair.join("=")),
    ],
    { cwd: folder, env: { ...process.env, LC_ALL: "C.UTF-8" } },
  );
  let log = "";
  child.stderr.on("data", (text) => (log = (log + text).slice(-4000)));
  const closed = once(child, "close");
  const [line] = await Promise.race([once(createInterface({ input: child.stdout }), "line"), closed]);
  const uri = /^Listening on (http:\/\/127\.0\.0\.1:\d+)/.exec(line)?.[1];
  const stop = async () => {
    child.stdin.end();
    await closed;
  };
  if (uri !== undefined) return { uri, database, stop };
  await stop();
  throw new Error(`The REST server did not start: ${line}\n${log}`);
}
