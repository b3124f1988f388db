// A stand-in for Spark Connect, for the faults that a real one cannot be made to have.
import { generateKeyPairSync, sign } from "node:crypto";
import { Metadata, Server, ServerCredentials, status } from "@grpc/grpc-js";
import { Table, Utf8, tableToIPC, vectorFromArray } from "apache-arrow";
import { onTestFinished } from "vitest";
import { decode, encode, pathOf } from "../../format/spark/connect/messages";

function der(tag, ...parts) {
  const body = Buffer.concat(parts.map((part) => Buffer.from(part)));
  const { length } = body;
  const size = length < 128 ? [length] : length < 256 ? [0x81, length] : [0x82, length >> 8, length & 0xff];
  return Buffer.concat([Buffer.from([tag, ...size]), body]);
}

/** For 127.0.0.1. It is made here, since Node cannot make one and no key belongs in a repository. */
export function selfSigned(name) {
  const { publicKey, privateKey } = generateKeyPairSync("ec", { namedCurve: "P-256" });
  const list = (...parts) => der(0x30, ...parts);
  const id = (hex) => der(6, Buffer.from(hex, "hex"));
  const [ecdsaWithSha256, commonName, altNames] = [list(id("2a8648ce3d040302")), id("550403"), id("551d11")];
  const subject = list(der(0x31, list(commonName, der(0x0c, name))));
  const signed = list(
    der(0xa0, der(2, [2])),
    der(2, [1]),
    ecdsaWithSha256,
    subject,
    list(der(0x17, "200101000000Z"), der(0x18, "99991231235959Z")),
    subject,
    publicKey.export({ type: "spki", format: "der" }),
    der(0xa3, list(list(altNames, der(4, list(der(0x87, [127, 0, 0, 1])))))),
  );
  const whole = list(signed, ecdsaWithSha256, der(3, [0], sign("sha256", signed, privateKey)));
  return {
    cert_chain: Buffer.from(
      `-----BEGIN CERTIFICATE-----\n${whole.toString("base64")}\n-----END CERTIFICATE-----\n`,
    ),
    private_key: Buffer.from(privateKey.export({ type: "pkcs8", format: "pem" })),
  };
}

/** Ends a call with columns of text. */
export function answer(call, columns) {
  const vectors = Object.entries(columns).map(([name, cells]) => [name, vectorFromArray(cells, new Utf8())]);
  call.write({ batch: { data: tableToIPC(new Table(Object.fromEntries(vectors))) } });
  call.end();
}

/** Ends a call as Spark does when it throws an exception of this class. */
export function fail(call, reason, details) {
  const metadata = new Metadata();
  const info = { type: "type.googleapis.com/google.rpc.ErrorInfo", value: encode("ErrorInfo", { reason }) };
  metadata.set("grpc-status-details-bin", encode("Status", { code: status.INTERNAL, details: [info] }));
  call.emit("error", { code: status.INTERNAL, details, metadata });
}

/** It describes `table` as itself, and gives every other statement to `onStatement`. */
export async function startMock({ table, certificate, onStatement, onConfig, settings = {} } = {}) {
  const server = new Server();
  const mock = { statements: [], calls: [], headers: [], drop: () => server.forceShutdown() };
  let running;

  async function execute(call) {
    const { query } = call.request.plan.root.sql;
    if (table !== undefined && query.startsWith("DESCRIBE ")) {
      const facts = new Map((await table.open()).facts);
      if (facts.has("Id")) return answer(call, { id: [facts.get("Id")] });
      return answer(call, {
        name: ["Location", "Provider", "Table Properties"],
        value: [facts.get("Location"), "iceberg", `[current-snapshot-id=${facts.get("Current snapshot")}]`],
      });
    }
    mock.statements.push(query);
    running = call;
    return onStatement === undefined ? answer(call, { a: ["1"] }) : onStatement(call, mock);
  }

  const handlers = {
    ExecutePlan: execute,
    Config({ request }, reply) {
      const pairs = request.setting.get?.keys.map((key) => ({ key, value: settings[key] }));
      reply(onConfig?.() ?? null, { pairs });
    },
    Interrupt(_, reply) {
      reply(null, {});
      if (mock.finishesAnyway) answer(running, { a: ["1"] });
      else
        fail(
          running,
          "org.apache.spark.SparkSQLException",
          "[OPERATION_CANCELED] Operation has been canceled.",
        );
    },
    ReleaseSession: (_, reply) => reply(null, {}),
  };
  for (const [method, handle] of Object.entries(handlers)) {
    server.register(
      pathOf(method),
      (call, reply) => {
        mock.calls.push(method);
        mock.headers.push(call.metadata.getMap());
        handle(call, reply);
      },
      (message) => encode(`${method}Reply`, message),
      (bytes) => decode(`${method}Request`, bytes),
      method === "ExecutePlan" ? "serverStream" : "unary",
    );
  }
  const credentials = certificate
    ? ServerCredentials.createSsl(null, [certificate])
    : ServerCredentials.createInsecure();
  const port = await new Promise((resolve, reject) =>
    server.bindAsync("127.0.0.1:0", credentials, (error, bound) => (error ? reject(error) : resolve(bound))),
  );
  onTestFinished(mock.drop);
  return Object.assign(mock, { url: `sc://127.0.0.1:${port}` });
}
