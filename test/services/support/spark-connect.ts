// A Spark Connect server with two executors in processes of their own. Every port is on 127.0.0.1.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readdirSync, symlinkSync } from "node:fs";
import path from "node:path";
import { createInterface } from "node:readline";
import { requiredSetting } from "../../interop/support/python";

const LOG_LINES = 40;

// The tables are tiny, so verifying, compiling and adapting would take longer than the work that they save.
const JAVA_OPTIONS =
  "-XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=256m -XX:+UseSerialGC -XX:+UnlockDiagnosticVMOptions -XX:-BytecodeVerificationRemote";

const SETTINGS = {
  "spark.connect.grpc.binding.address": "127.0.0.1",
  "spark.connect.grpc.binding.port": "0",
  "spark.driver.host": "127.0.0.1",
  "spark.driver.bindAddress": "127.0.0.1",
  "spark.ui.enabled": "false",
  "spark.master.rest.enabled": "false",
  "spark.scheduler.minRegisteredResourcesRatio": "1",
  "spark.scheduler.maxRegisteredResourcesWaitingTime": "240s",
  "spark.locality.wait": "0",
  "spark.driver.memory": "2g",
  "spark.driver.extraJavaOptions": JAVA_OPTIONS,
  "spark.executor.extraJavaOptions": JAVA_OPTIONS,
  "spark.sql.adaptive.enabled": "false",
  "spark.sql.codegen.wholeStage": "false",
  "spark.sql.codegen.factoryMode": "NO_CODEGEN",
  "spark.sql.shuffle.partitions": "2",
  "spark.databricks.delta.snapshotPartitions": "1",
  "spark.databricks.delta.vacuum.parallelDelete.parallelism": "2",
  "spark.sql.sources.parallelPartitionDiscovery.parallelism": "2",
  "spark.sql.extensions":
    "org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions,io.delta.sql.DeltaSparkSessionExtension",
  "spark.sql.catalog.spark_catalog": "org.apache.spark.sql.delta.catalog.DeltaCatalog",
};

/** Workers write under Spark's home, so it gets one in `folder`. */
function linkedHome(folder) {
  const python = requiredSetting("LAKESCOPE_PYTHON", "a Python that has pyspark");
  const script = "import importlib.util as u; print(u.find_spec('pyspark').submodule_search_locations[0])";
  const installed = execFileSync(python, ["-c", script], { encoding: "utf8" }).trim();
  const home = path.join(folder, "home");
  mkdirSync(path.join(home, "jars"), { recursive: true });
  symlinkSync(path.join(installed, "bin"), path.join(home, "bin"));
  const formats = requiredSetting("LAKESCOPE_SPARK_JARS", "the folder that holds Spark's table-format jars");
  for (const jars of [path.join(installed, "jars"), path.resolve(formats)]) {
    for (const name of readdirSync(jars).filter((each) => each.endsWith(".jar")))
      symlinkSync(path.join(jars, name), path.join(home, "jars", name));
  }
  return home;
}

/** Resolves once the server listens. `executors` are the ids of those that have finished a task. */
export async function startSparkConnect(folder, settings) {
  const home = linkedHome(folder);
  const all = { ...SETTINGS, "spark.local.dir": folder, ...settings };
  const child = spawn(
    path.join(home, "bin", "spark-submit"),
    [
      ...["--class", "org.apache.spark.sql.connect.service.SparkConnectServer"],
      ...["--master", "local-cluster[2,1,1024]"],
      ...Object.entries(all).flatMap(([key, value]) => ["--conf", `${key}=${value}`]),
    ],
    {
      cwd: folder,
      detached: true,
      stdio: ["ignore", "ignore", "pipe"],
      env: {
        ...process.env,
        SPARK_HOME: home,
        SPARK_SCALA_VERSION: "2.13",
        // The master and the workers have no setting for their address, nor for their web pages'.
        SPARK_LOCAL_IP: "127.0.0.1",
        SPARK_LOCAL_HOSTNAME: "127.0.0.1",
        LC_ALL: "C.UTF-8",
        TZ: "UTC",
      },
    },
  );
  const ended = once(child, "exit");
  const kill = () => {
    try {
      process.kill(-child.pid, "SIGKILL");
    } catch {
      // The whole group has ended.
    }
  };
  process.once("exit", kill);

  const [log, executors] = [[], new Set()];
  const port = await new Promise((resolve, reject) => {
    createInterface({ input: child.stderr }).on("line", (line) => {
      if (log.push(line) > LOG_LINES) log.shift();
      const started = /Spark Connect server started at: .*:(\d+)/.exec(line);
      if (started) resolve(started[1]);
      const finished = /Finished task .*\(executor (\d+)\)/.exec(line);
      if (finished) executors.add(finished[1]);
    });
    ended.then(() => reject(new Error(`Spark ended before it listened.\n${log.join("\n")}`)), reject);
  });

  return {
    url: `sc://127.0.0.1:${port}`,
    executors,
    async stop() {
      kill();
      await ended;
    },
  };
}
