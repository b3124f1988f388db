// The demo warehouse, made by the same statements that a user would run.
import { TableError, invalid, present } from "../../format/base/errors";
import { asObject, asObjects, parseJson, printJson } from "../../format/base/json";
import { currentMetadataFiles } from "../../format/iceberg/folder/table-operations";
import type { Work } from "../../format/model/work";
import { parseScript } from "../../format/sql/statements/statements";
import { fillOrRemove } from "../../format/storage/local/new-folders";
import { absoluteLocation, joinLocation } from "../../format/storage/location";
import type { TableEntry } from "../protocol";
import { discoverTables } from "../../format/tables/discovery";
import type { TableService } from "./service";

const CUSTOMERS = 240;

/** A value that varies from row to row, and is the same in every demo. */
function pick(salt: string, choices: readonly (string | number)[]): string {
  const list = choices.map((choice) => (typeof choice === "string" ? `'${choice}'` : choice)).join(", ");
  return `[${list}][${spread(salt, choices.length)} + 1]`;
}

function spread(salt: string, size: number): string {
  return `CAST(hash(i, '${salt}') % ${size} AS INT)`;
}

const CITIES = `[{'city': 'Seoul', 'country': 'KR'}, {'city': 'Berlin', 'country': 'DE'}, {'city': 'Austin', 'country': 'US'},
  {'city': 'São Paulo', 'country': 'BR'}, {'city': 'Lyon', 'country': 'FR'}, {'city': 'Osaka', 'country': 'JP'}]`;

/** `count` orders, evenly spaced over `hours`. */
function loadOrders(
  firstId: number,
  count: number,
  from: string,
  hours: number,
  ...laterColumns: string[]
): string {
  return `INSERT INTO t SELECT
    ${firstId} + i - first,
    1 + ${spread("customer", CUSTOMERS)},
    TIMESTAMP '${from}' + to_seconds((i - first) * ${hours * 3600} // ${count} + ${spread("second", 50)}),
    ${pick("status", ["delivered", "delivered", "delivered", "shipped", "shipped", "paid", "paid", "cancelled"])},
    (899 + ${spread("amount", 24_000)}) / 100,
    ${CITIES}[${spread("city", 6)} + 1],
    [{'sku': 'SKU-' || (1000 + ${spread("sku", 400)} + n), 'quantity': 1 + (i + n) % 3} FOR n IN range(1 + ${spread("items", 3)})]
    ${laterColumns.map((column) => `, ${column}`).join("")}
  FROM (SELECT range AS i, ${firstId} AS first FROM range(${firstId}, ${firstId + count}))`;
}

const CHANNEL = pick("channel", ["web", "web", "app", "app", "store"]);

const ORDERS = [
  `CREATE TABLE t (
    order_id BIGINT NOT NULL,
    customer_id INT NOT NULL,
    event_ts TIMESTAMP NOT NULL COMMENT 'When the order was placed',
    status STRING,
    total DECIMAL(9, 2),
    shipping STRUCT<city: STRING, country: STRING>,
    items ARRAY<STRUCT<sku: STRING, quantity: INT>>
  ) PARTITIONED BY (month(event_ts)) COMMENT 'Orders from the shop, the app and the stores'`,
  loadOrders(100_001, 1200, "2026-02-24", 72),
  loadOrders(101_201, 800, "2026-02-27", 48),
  "ALTER TABLE t CREATE TAG february_close",
  "ALTER TABLE t ADD COLUMN channel STRING COMMENT 'Where the order was placed'",
  "ALTER TABLE t RENAME COLUMN total TO amount",
  "ALTER TABLE t ALTER COLUMN customer_id TYPE BIGINT",
  "ALTER TABLE t REPLACE PARTITION FIELD event_ts_month WITH day(event_ts)",
  loadOrders(102_001, 900, "2026-03-01", 48, CHANNEL),
  "ALTER TABLE t CREATE BRANCH audit",
  // A streaming job that commits every three hours leaves the small files that compaction is for.
  ...Array.from({ length: 8 }, (_, batch) =>
    loadOrders(102_901 + batch * 55, 55, `2026-03-03 ${batch * 3}:00:00`, 3, CHANNEL),
  ),
];

const CUSTOMER_STATEMENTS = [
  `CREATE TABLE t (customer_id BIGINT NOT NULL, segment STRING, city STRING, signed_up DATE, newsletter BOOLEAN)
   PARTITIONED BY (bucket(4, customer_id))`,
  "ALTER TABLE t WRITE ORDERED BY customer_id",
  `INSERT INTO t SELECT i, ${pick("segment", ["consumer", "consumer", "consumer", "business", "education"])},
     ${CITIES}[${spread("city", 6)} + 1].city, DATE '2024-01-01' + ${spread("day", 780)}, ${spread("newsletter", 3)} = 0
   FROM range(1, ${CUSTOMERS + 1}) AS customers(i)`,
];

const SALARIES = [
  `CREATE TABLE t (id INT NOT NULL, city STRING, role STRING, salary INT COMMENT 'Monthly, before tax', hired DATE)
   USING delta PARTITIONED BY (city) TBLPROPERTIES ('delta.enableChangeDataFeed' = 'true', 'delta.checkpointInterval' = '5')`,
  "ALTER TABLE t ADD CONSTRAINT paid CHECK (salary > 0)",
  ...["1, 90", "91, 110", "111, 124"].map(
    (ids) => `INSERT INTO t SELECT i, ${pick("city", ["Seoul", "Seoul", "Busan", "Daegu"])},
      ${pick("role", ["engineer", "engineer", "analyst", "support", "manager"])}, 2000 + 50 * ${spread("salary", 70)},
      DATE '2020-01-06' + CAST(i * 17 AS INT) FROM generate_series(${ids}) AS staff(i)`,
  ),
  "UPDATE t SET salary = salary + 500 WHERE city = 'Busan'",
  "DELETE FROM t WHERE id IN (7, 42)",
];

/** Three faults that hand edits and careless tools really cause, and that most libraries load without complaint. */
function damaged(metadata: string): string {
  const document = asObject(parseJson(metadata), "the metadata");
  return printJson(
    {
      ...document,
      "last-column-id": 7,
      properties: {
        ...asObject(document.properties, "properties"),
        "write.target-file-size-byte": "134217728",
      },
      refs: {
        ...asObject(document.refs, "refs"),
        january_close: { "snapshot-id": 4_218_836_125_407_192_311n, type: "tag" },
      },
      "metadata-log": asObjects(document["metadata-log"], "the log").slice(-2),
    },
    2,
  );
}

/** If it is cancelled or fails, it leaves nothing behind. */
export async function writeDemo(service: TableService, given: string, work: Work): Promise<TableEntry[]> {
  const { storage } = service;
  const folder = absoluteLocation(given);
  if (
    (await storage.list(folder)).some(({ name }) => !name.startsWith(".")) ||
    (await storage.stat(folder)) !== undefined
  ) {
    throw invalid(`${folder} is not an empty folder.`, "Choose one that is empty or does not exist yet.");
  }
  return fillOrRemove(folder, ["sales", "hr", "broken"], () => writeTables(service, folder, work));
}

async function writeTables(service: TableService, folder: string, work: Work): Promise<TableEntry[]> {
  const { storage } = service;
  const orders = joinLocation(folder, "sales", "orders");
  const statements = [
    ...ORDERS.map((sql) => ({ location: orders, sql })),
    ...CUSTOMER_STATEMENTS.map((sql) => ({ location: joinLocation(folder, "sales", "customers"), sql })),
    ...SALARIES.map((sql) => ({ location: joinLocation(folder, "hr", "salaries"), sql })),
  ];
  const quiet = { signal: work.signal, report: () => undefined, scope: { dialect: "duckdb" as const } };
  for (const [index, { location, sql }] of statements.entries()) {
    work.signal.throwIfAborted();
    work.report({ message: "Writing the demo tables", fraction: index / statements.length });
    for (const statement of parseScript(sql).filter((parsed) => parsed.kind === "change")) {
      await using plan = await service.plan(location, statement.operation, quiet);
      const outcome = await plan.apply(quiet);
      const remedy = "Write the demo into another folder.";
      if ("reason" in outcome) throw new TableError({ code: "stale", message: outcome.reason, remedy });
    }
  }
  const [current] = await currentMetadataFiles(storage, orders);
  const broken = damaged((await storage.read(present(current, "the metadata file"))).toString());
  await storage.create(joinLocation(folder, "broken", "orders.metadata.json"), Buffer.from(`${broken}\n`));
  return discoverTables(storage, [folder], work.signal);
}
