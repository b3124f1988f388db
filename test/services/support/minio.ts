// A real S3 server on 127.0.0.1, with a folder and keys of its own.
import { spawn } from "node:child_process";
import { randomBytes, randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { S3 } from "@aws-sdk/client-s3";
import { s3Storage } from "../../../format/storage/s3/store";

const REGION = "us-east-1";

/** A port of 127.0.0.1 that nothing listens on. */
export async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await new Promise((resolve) => server.close(resolve));
  return port;
}

/** The one key of its key service. */
export const KMS_KEY = "lake-key";

/** With a `certificate`, as `selfSigned` makes one, it speaks TLS. It takes customer keys only then. */
export async function startMinio({ certificate } = {}) {
  const executable = process.env.LAKESCOPE_MINIO;
  if (!executable) throw new Error("These tests need LAKESCOPE_MINIO. Set it to the path of a MinIO server.");
  const folder = await mkdtemp(path.join(tmpdir(), "lakescope-minio-"));
  const credentials = { accessKeyId: "lakescope", secretAccessKey: randomUUID() };
  const address = `127.0.0.1:${await freePort()}`;
  const endpoint = `${certificate ? "https" : "http"}://${address}`;
  if (certificate) {
    await mkdir(path.join(folder, "certs"));
    await writeFile(path.join(folder, "certs", "public.crt"), certificate.cert_chain);
    await writeFile(path.join(folder, "certs", "private.key"), certificate.private_key);
  }
  const child = spawn(
    executable,
    ["server", "data", "--address", address, "--certs-dir", "certs", "--quiet"],
    {
      cwd: folder,
      detached: true,
      env: {
        PATH: process.env.PATH,
        HOME: folder,
        MINIO_ROOT_USER: credentials.accessKeyId,
        MINIO_ROOT_PASSWORD: credentials.secretAccessKey,
        MINIO_SITE_REGION: REGION,
        MINIO_KMS_SECRET_KEY: `${KMS_KEY}:${randomBytes(32).toString("base64")}`,
        MINIO_UPDATE: "off",
        MINIO_BROWSER: "off",
        // It otherwise sizes its buffers for a machine of its own, and refuses to use the system's disk.
        MINIO_CI_CD: "on",
      },
    },
  );
  let log = "";
  let hasEnded = false;
  for (const stream of [child.stdout, child.stderr])
    stream.on("data", (text) => (log = (log + text).slice(-4000)));
  child.on("error", (error) => (log += error.message));
  const ended = new Promise((resolve) => child.on("close", resolve)).then(() => (hasEnded = true));
  const kill = () => hasEnded || process.kill(-child.pid, "SIGKILL");
  process.once("exit", kill);

  process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED ??= "true";
  const client = new S3({
    endpoint,
    region: REGION,
    credentials: { ...credentials },
    forcePathStyle: true,
    maxAttempts: 1,
    // A test that blocks on a child process would not see the server close an idle connection.
    requestHandler: {
      httpAgent: { keepAlive: false },
      httpsAgent: { keepAlive: false, ca: certificate?.cert_chain },
    },
  });
  while (!(await client.listBuckets({}).catch(() => undefined))) {
    if (hasEnded) throw new Error(`MinIO ended before it listened:\n${log}`);
    await sleep(50);
  }

  /** `S3Options` for this server, with an empty cache. */
  const options = (overrides = {}) => ({
    endpoint,
    region: REGION,
    credentials: async () => ({ ...credentials }),
    cache: { folder: path.join(folder, "caches", randomUUID()) },
    ...overrides,
  });
  return {
    endpoint,
    region: REGION,
    credentials,
    /** The SDK's own client, to set things up and to check them. */
    client,
    options,
    storage: (overrides = {}) => s3Storage(options(overrides)),
    /** The variables that point another process at this server, and at nothing of the user's. */
    env: {
      AWS_ENDPOINT_URL: endpoint,
      AWS_REGION: REGION,
      AWS_ACCESS_KEY_ID: credentials.accessKeyId,
      AWS_SECRET_ACCESS_KEY: credentials.secretAccessKey,
      AWS_CONFIG_FILE: path.join(folder, "no-config"),
      AWS_SHARED_CREDENTIALS_FILE: path.join(folder, "no-credentials"),
      AWS_EC2_METADATA_DISABLED: "true",
      XDG_CACHE_HOME: path.join(folder, "caches"),
    },
    /** Makes a bucket, and returns its `s3://` location. */
    async bucket(name = `b-${randomUUID()}`) {
      await client.createBucket({ Bucket: name });
      return `s3://${name}`;
    },
    async stop() {
      client.destroy();
      process.off("exit", kill);
      kill();
      await ended;
      await rm(folder, { recursive: true, force: true, maxRetries: 3 });
    },
  };
}
