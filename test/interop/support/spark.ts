// Spark in local mode, for any table format: the caller gives the settings that load its format.
import { readdirSync } from "node:fs";
import path from "node:path";
import { requiredSetting, startPython } from "./python";

const LOCAL_SESSION = {
  "spark.master": "local[1]",
  "spark.driver.host": "127.0.0.1",
  "spark.driver.bindAddress": "127.0.0.1",
  "spark.ui.enabled": "false",
  "spark.ui.showConsoleProgress": "false",
  // It would walk the Python stack at each call.
  "spark.python.sql.dataFrameDebugging.enabled": "false",
  "spark.sql.session.timeZone": "UTC",
  // The tables are tiny, so compiling and adapting would take longer than the work that they save.
  "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=256m -XX:+UseSerialGC",
  "spark.driver.memory": "2g",
  "spark.sql.adaptive.enabled": "false",
  "spark.sql.codegen.wholeStage": "false",
  "spark.sql.codegen.factoryMode": "NO_CODEGEN",
  "spark.broadcast.compress": "false",
  "spark.sql.shuffle.partitions": "1",
};

function classPath() {
  const folder = requiredSetting("LAKESCOPE_SPARK_JARS", "the folder that holds Spark's table-format jars");
  const jars = readdirSync(folder).filter((name) => name.endsWith(".jar"));
  if (jars.length === 0) throw new Error(`LAKESCOPE_SPARK_JARS names ${folder}, which holds no jar.`);
  return jars.map((name) => path.resolve(folder, name)).join(path.delimiter);
}

/** `script` may be one that adds calls to those of spark.py. Spark's own scratch files go in `folder`. */
export async function startSpark(folder, config, script = path.join(import.meta.dirname, "spark.py")) {
  const local = { "spark.driver.extraClassPath": classPath(), "spark.local.dir": folder };
  const python = startPython(script, folder);
  await python.call("start", { config: { ...LOCAL_SESSION, ...local, ...config } });
  return {
    call: python.call,
    run: (...statements) => python.call("run", { statements }),
    /** Gives `{ columns, rows }`, with cells in Lakescope's JSON form. */
    query: (text) => python.call("query", { text }),
    stop: () => python.call("stop").finally(python.stop),
  };
}
