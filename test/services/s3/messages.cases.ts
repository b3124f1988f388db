import { writeFileSync } from "node:fs";
import path from "node:path";
import { inspect } from "node:util";
import { afterEach, expect, test, vi } from "vitest";
import { s3Storage } from "../../../format/storage/s3/store";
import { temporaryFolder } from "../../support/tables";
import { freePort } from "../support/minio";
import { startProxy } from "../support/proxy";
import { refusal } from "./support/tables";

const failureOf = (promise) =>
  promise.then(
    () => expect.unreachable(),
    (error) => error,
  );
const always = () => true;

export function messageCases(rig) {
  afterEach(() => vi.unstubAllEnvs());

  /** Every call must give the same cause, though a refused HEAD has no body. */
  async function expectEverywhere(storage, location, message) {
    const errors = await Promise.all(
      [
        storage.stat(location),
        storage.read(location),
        storage.list(location),
        storage.create(location, Buffer.from("x")),
      ].map(failureOf),
    );
    for (const error of errors) {
      expect(error).toMatchObject({ code: "io", message: expect.stringMatching(message) });
      expect(error.message).toContain(`${location}:`);
      expect(inspect(error, { depth: null, showHidden: true })).not.toMatch(/hush/);
    }
  }

  function onlyEnvironment(variables) {
    for (const name of Object.keys(process.env)) if (name.startsWith("AWS_")) vi.stubEnv(name, undefined);
    const keyless = { AWS_ACCESS_KEY_ID: undefined, AWS_SECRET_ACCESS_KEY: undefined };
    for (const [name, value] of Object.entries({ ...rig.minio.env, ...keyless, ...variables }))
      vi.stubEnv(name, value);
    expect(process.env.AWS_EC2_METADATA_DISABLED).toBe("true");
  }

  test("an expired token is named, and never quoted", async () => {
    const credentials = async () => ({ ...rig.minio.credentials, sessionToken: "hush" });
    rig.proxy.inject(
      always,
      refusal(400, "ExpiredToken", "<Message>hush</Message><Token-0>hush</Token-0>"),
      Infinity,
    );
    await expectEverywhere(rig.storage({ credentials }), `${rig.bucket}/x`, /the credentials have expired/);
  });

  test("credentials that the store calls expired are asked for again", async () => {
    const credentials = vi.fn(async () => ({ ...rig.minio.credentials }));
    rig.proxy.inject(always, refusal(400, "ExpiredToken"));
    expect(await rig.storage({ credentials }).list(rig.folder())).toEqual([]);
    expect(credentials).toHaveBeenCalledTimes(2);
  });

  test("a wrong secret", async () => {
    const credentials = async () => ({ ...rig.minio.credentials, secretAccessKey: "hush" });
    await expectEverywhere(
      rig.storage({ credentials }),
      `${rig.bucket}/x`,
      /does not accept the credentials/,
    );
  });

  test("a denied bucket", async () => {
    rig.proxy.inject(always, refusal(403, "AccessDenied"), Infinity);
    await expectEverywhere(rig.storage(), `${rig.bucket}/x`, /access to the bucket lake is denied/);
  });

  test("a missing bucket is not taken for a missing file", () =>
    expectEverywhere(rig.storage(), "s3://absent/x", /there is no bucket absent at http:\/\/127/));

  test("a wrong region is named if it was chosen, and corrected if it was only a default", async () => {
    await expectEverywhere(
      rig.storage({ region: "eu-west-1" }),
      `${rig.bucket}/x`,
      /is in the region us-east-1, not eu-west-1/,
    );
    onlyEnvironment({ AWS_REGION: "eu-west-1" });
    expect(await rig.storage({ region: undefined }).stat(`${rig.bucket}/x`)).toBeUndefined();
  });

  test("a closed port, a silent server and plain HTTP in place of TLS", async () => {
    const silent = await startProxy(rig.minio.endpoint);
    silent.inject(always, { stall: true }, Infinity);
    const [file, closed] = [`${rig.bucket}/x`, `127.0.0.1:${await freePort()}`];
    const at = (endpoint) => rig.storage({ endpoint });
    await Promise.all([
      expectEverywhere(at(`http://me:hush@${closed}`), file, `http://${closed} refused the connection`),
      expectEverywhere(at(rig.minio.endpoint.replace("http", "https")), file, /no secure connection/),
      expect(rig.storage({ endpoint: silent.endpoint, timeoutMs: 500 }).read(file)).rejects.toThrow(
        `${silent.endpoint} did not answer in time`,
      ),
    ]).finally(silent.stop);
  });

  test("a profile gives the keys, and having none is reported before anything is sent", async () => {
    const { accessKeyId, secretAccessKey } = rig.minio.credentials;
    const config = path.join(temporaryFolder(), "config");
    writeFileSync(
      config,
      `[profile lake]\naws_access_key_id = ${accessKeyId}\naws_secret_access_key = ${secretAccessKey}\n`,
    );
    onlyEnvironment({ AWS_CONFIG_FILE: config, AWS_ENDPOINT_URL: rig.proxy.endpoint });
    await expect(s3Storage({}).list(rig.bucket)).rejects.toThrow(
      "No AWS credentials were found for s3://lake.",
    );
    expect(rig.proxy.requests).toEqual([]);
    expect(await s3Storage({ profile: "lake" }).list(rig.folder())).toEqual([]);
    expect(rig.proxy.requests).toHaveLength(1);
  });
}
