// Iceberg's own REST catalog server, on 127.0.0.1.
import path from "node:path";
import { requiredSetting } from "../../interop/support/python";
import { startListening } from "./listening";

/**
 * `folder` takes its database, and its tables too unless `s3` is given, as
 * `{ location, endpoint, accessKeyId, secretAccessKey }`. `properties` are those of Java's JDBC catalog, named java.
 */
export async function startRest(folder, { s3, properties } = {}) {
  const jars = requiredSetting(
    "LAKESCOPE_REST_JARS",
    "a folder with the jars of test/services/support/pom.xml",
  );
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
  const server = await startListening(
    "java",
    [
      ...["-Xmx256m", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-cp", path.join(jars, "*")],
      path.join(import.meta.dirname, "RestServer.java"),
      ...Object.entries(settings).map((pair) => pair.join("=")),
    ],
    folder,
  );
  return { ...server, database };
}
