// What the lakes of both formats share.
import { tableAt } from "../../support/tables";
import { recordsOf } from "./values";

/** A table that Lakescope and Spark both work on. `named` puts Spark's name for it in the place of `t`. */
export function sharedTable(location, spark, named) {
  const ours = tableAt(location);
  return {
    ...ours,
    records: async (query) => {
      const { columns, rows } = await ours.query(query);
      return recordsOf({ columns: columns.map(({ name }) => name), rows });
    },
    spark: {
      call: (name, given) => spark.call(name, given),
      run: (...statements) => spark.run(...statements.map(named)),
      records: async (query) => recordsOf(await spark.query(named(query))),
    },
  };
}

/** Makes a new table from statements that Lakescope runs, or that Spark does. */
export function tableMakers(unborn) {
  return {
    async ours(...statements) {
      const table = unborn();
      await table.run(statements.join(";"));
      return table;
    },
    async sparks(...statements) {
      const table = unborn();
      await table.spark.run(...statements);
      return table;
    },
  };
}
