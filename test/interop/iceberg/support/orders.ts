// A small table of orders, for tests whose subject is not the values.
import { definitions, insertInto, where } from "../../support/values";

const COLUMNS = { id: "INT NOT NULL", region: "STRING", placed: "TIMESTAMP", amount: "BIGINT" };
const REGIONS = ["north east", "서울", null];

export const range = (from, to) => Array.from({ length: to - from }, (_, index) => from + index);

/** The orders with ids from `from` up to, but not including, `to`. */
export const orders = (from, to) =>
  range(from, to).map((id) => ({
    id,
    region: REGIONS[id % 3],
    placed: `${id % 2 === 0 ? "1969-12-31" : "2026-03-01"}T2${id % 4}:59:59.999999Z`,
    amount: String(id * 100),
  }));

export const insertOrders = (from, to) => insertInto(COLUMNS, orders(from, to));

export function createOrders(version, partitioning = "", properties = {}) {
  const pairs = Object.entries({ "format-version": version, ...properties });
  return `CREATE TABLE t (${definitions(COLUMNS)}) USING iceberg ${partitioning && `PARTITIONED BY (${partitioning})`}
    TBLPROPERTIES (${pairs.map(([key, value]) => `'${key}' = '${value}'`)})`;
}

export const ORDER_FILTERS = [
  where("region", "STRING", "=", "서울"),
  where("region", "STRING", "IS NULL"),
  where("placed", "TIMESTAMP", "<", "1970-01-01T00:00:00.000000Z"),
  where("amount", "BIGINT", ">=", "400"),
  where("id", "INT", "=", 3),
];
