// The gRPC calls of Spark Connect, within one server-side session.
import { randomUUID } from "node:crypto";
import { Client, Metadata, type ServiceError, connectivityState, credentials } from "@grpc/grpc-js";
import { sumOf } from "../../base/collections";
import { countText, numberText } from "../../base/display";
import { ensureWithin } from "../../base/limits";
import { NO_RESULT, type ResultSet } from "../../model/result";
import type { Progress, Work } from "../../model/work";
import type { SparkEndpoint } from "./endpoint";
import { type Messages, type Method, type Stage, decode, encode, pathOf } from "./messages";
import { type Address, addressOf } from "./address";
import { readBatches } from "./cells";
import { sparkError, unreachable } from "./failures";

const CONNECT_MS = 8000;
/** A server that has just started is slow to make its first session. */
const SETTING_MS = 60_000;
/** How long an interrupted statement has to end, and a session to be released. */
const SHUTDOWN_MS = 5000;
/** A gRPC server drops a client that pings it more often than every five minutes. */
const KEEPALIVE_MS = 330_000;

const INTERRUPT_ALL = 1;
const LARGEST_LIMIT = 2 ** 31 - 1;

function progressOf(stages: readonly Stage[]): Progress {
  const all = sumOf(stages, ({ tasks = 0 }) => tasks);
  const done = sumOf(stages, ({ finished = 0 }) => finished);
  if (all === 0) return { message: "Running on Spark" };
  return { message: `Spark: ${numberText(done)} of ${countText(all, "task")}`, fraction: done / all };
}

function isServiceError(error: unknown): error is ServiceError {
  return error instanceof Error && "details" in error && "metadata" in error;
}

export class SparkClient implements AsyncDisposable {
  readonly address: Address;
  readonly #client: Client;
  readonly #headers = new Metadata();
  /** Once `serverSession` is known, a server that has restarted, and so lost our settings, refuses each call. */
  readonly #caller: { session: string; user: { id: string }; client: string; serverSession?: string };

  constructor(
    endpoint: SparkEndpoint,
    readonly work: Work,
  ) {
    this.address = addressOf(endpoint);
    const { authority, usesTls, token, user = "lakescope", headers } = this.address;
    for (const [key, value] of headers) this.#headers.set(key, value);
    if (token !== undefined) this.#headers.set("authorization", `Bearer ${token}`);
    this.#caller = { session: randomUUID(), user: { id: user }, client: "lakescope" };
    this.#client = new Client(
      `dns:${authority}`,
      usesTls ? credentials.createSsl() : credentials.createInsecure(),
      {
        // A change that is sent twice could be made twice.
        "grpc.enable_retries": 0,
        // A proxy would see what was meant to stay on this machine.
        "grpc.enable_http_proxy": Number(usesTls),
        "grpc.service_config_disable_resolution": 1,
        "grpc.use_local_subchannel_pool": 1,
        "grpc.max_receive_message_length": -1,
        "grpc.keepalive_time_ms": KEEPALIVE_MS,
      },
    );
  }

  async set(settings: Readonly<Record<string, string>>): Promise<void> {
    const pairs = Object.entries(settings).map(([key, value]) => ({ key, value }));
    await this.#configure({ set: { pairs } });
  }

  async unset(keys: readonly string[]): Promise<void> {
    await this.#configure({ unset: { keys } });
  }

  async setting(key: string): Promise<string | undefined> {
    return (await this.#configure({ get: { keys: [key] } })).pairs?.[0]?.value;
  }

  /** Sends one statement, once. After a cancellation it still returns the result if Spark had finished. */
  async run(query: string, limit?: number): Promise<ResultSet> {
    const { signal, report } = this.work;
    signal.throwIfAborted();
    const relation = { sql: { query } };
    const root =
      limit === undefined ? relation : { limit: { input: relation, limit: Math.min(limit, LARGEST_LIMIT) } };
    const call = this.#client.makeServerStreamRequest(
      pathOf("ExecutePlan"),
      (request: object) => encode("ExecutePlanRequest", request),
      (bytes) => decode("ExecutePlanReply", bytes),
      { ...this.#caller, operation: randomUUID(), plan: { root } },
      this.#headers,
    );
    let timer: NodeJS.Timeout | undefined;
    const interrupt = (): void => {
      timer = setTimeout(() => call.cancel(), SHUTDOWN_MS);
      this.#ask("Interrupt", { scope: INTERRUPT_ALL }, SHUTDOWN_MS).catch(() => call.cancel());
    };
    signal.addEventListener("abort", interrupt);

    const batches: Uint8Array[] = [];
    let received = 0;
    let hasStarted = false;
    try {
      for await (const { batch, progress } of call as AsyncIterable<Messages["ExecutePlanReply"]>) {
        hasStarted = true;
        if (batch?.data !== undefined) batches.push(batch.data);
        ensureWithin("resultBytes", (received += batch?.data?.length ?? 0), "The result");
        if (progress !== undefined) report(progressOf(progress.stages ?? []));
      }
    } catch (error) {
      signal.throwIfAborted();
      throw isServiceError(error) ? sparkError(error, this.address, hasStarted) : error;
    } finally {
      signal.removeEventListener("abort", interrupt);
      clearTimeout(timer);
    }
    return batches.length === 0 ? NO_RESULT : readBatches(batches);
  }

  async [Symbol.asyncDispose](): Promise<void> {
    // Spark ends an idle session by itself, so a failure here costs nothing but its memory until then.
    if (this.#isConnected()) await this.#ask("ReleaseSession", {}, SHUTDOWN_MS).catch(() => undefined);
    this.#client.close();
  }

  #isConnected(): boolean {
    return this.#client.getChannel().getConnectivityState(false) === connectivityState.READY;
  }

  async #configure(setting: object): Promise<Messages["ConfigReply"]> {
    const silence = new AbortController();
    const timer = setTimeout(() => {
      if (!this.#isConnected()) silence.abort(unreachable(this.address, "it did not answer"));
    }, CONNECT_MS);
    try {
      const signal = AbortSignal.any([this.work.signal, silence.signal]);
      const reply = await this.#ask("Config", { setting }, SETTING_MS, signal);
      this.#caller.serverSession ??= reply.serverSession;
      return reply;
    } finally {
      clearTimeout(timer);
    }
  }

  #ask<Name extends Exclude<Method, "ExecutePlan">>(
    method: Name,
    request: object,
    waitMs: number,
    signal?: AbortSignal,
  ): Promise<Messages[`${Name}Reply`]> {
    return new Promise((resolve, reject) => {
      signal?.throwIfAborted();
      const cancel = (): void => call.cancel();
      const call = this.#client.makeUnaryRequest(
        pathOf(method),
        (message: object) => encode(`${method}Request`, message),
        (bytes) => decode(`${method}Reply`, bytes),
        { ...this.#caller, ...request },
        this.#headers,
        { deadline: Date.now() + waitMs },
        (error, reply) => {
          signal?.removeEventListener("abort", cancel);
          if (error === null) resolve(reply as Messages[`${Name}Reply`]);
          else reject(signal?.aborted === true ? (signal.reason as Error) : sparkError(error, this.address));
        },
      );
      signal?.addEventListener("abort", cancel);
    });
  }
}
