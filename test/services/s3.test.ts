// S3, on one MinIO behind one proxy.
import { afterAll, beforeAll, beforeEach, describe } from "vitest";
import { startMinio } from "./support/minio";
import { startProxy } from "./support/proxy";
import { cacheCases } from "./s3/cache.cases";
import { costCases } from "./s3/costs.cases";
import { messageCases } from "./s3/messages.cases";
import { requestCases } from "./s3/requests.cases";
import { tableCases } from "./s3/tables.cases";

let folders = 0;

const rig = {
  /** Through the proxy, with an empty cache. */
  storage: (options = {}) => rig.minio.storage({ endpoint: rig.proxy.endpoint, ...options }),
  folder: () => `${rig.bucket}/folder-${folders++}`,
};

beforeAll(async () => {
  rig.minio = await startMinio();
  rig.proxy = await startProxy(rig.minio.endpoint);
  rig.bucket = await rig.minio.bucket("lake");
});
beforeEach(() => rig.proxy.reset());
afterAll(async () => {
  await rig.proxy?.stop();
  await rig.minio?.stop();
});

describe("requests", () => requestCases(rig));
describe("messages", () => messageCases(rig));
describe("the cache", () => cacheCases(rig));
describe("tables", () => tableCases(rig));
describe("costs", () => costCases(rig));
