// The few messages of Spark Connect that Lakescope uses, with only the fields that it needs.
import protobuf from "protobufjs";

const { root } = protobuf.parse(`
  syntax = "proto2";
  message User { optional string id = 1; }
  message Pair { optional string key = 1; optional string value = 2; }
  message Pairs { repeated Pair pairs = 1; }
  message Keys { repeated string keys = 1; }

  message Sql { optional string query = 1; }
  message Limit { optional Relation input = 1; optional int32 limit = 2; }
  message Relation { optional Limit limit = 8; optional Sql sql = 10; }
  message Plan { optional Relation root = 1; }
  message ExecutePlanRequest {
    optional string session = 1; optional User user = 2; optional Plan plan = 3; optional string client = 4;
    optional string operation = 6; optional string serverSession = 8;
  }
  message Batch { optional bytes data = 2; }
  message Stage { optional int32 tasks = 2; optional int32 finished = 3; }
  message Progress { repeated Stage stages = 1; }
  message ExecutePlanReply { optional Batch batch = 2; optional Progress progress = 18; }

  message Setting { optional Pairs set = 1; optional Keys get = 4; optional Keys unset = 6; }
  message ConfigRequest {
    optional string session = 1; optional User user = 2; optional Setting setting = 3; optional string client = 4;
    optional string serverSession = 8;
  }
  message ConfigReply { repeated Pair pairs = 2; optional string serverSession = 4; }

  message InterruptRequest {
    optional string session = 1; optional User user = 2; optional string client = 3; optional int32 scope = 4;
  }
  message InterruptReply {}
  message ReleaseSessionRequest { optional string session = 1; optional User user = 2; optional string client = 3; }
  message ReleaseSessionReply {}

  message Any { optional string type = 1; optional bytes value = 2; }
  message Status { optional int32 code = 1; repeated Any details = 3; }
  message ErrorInfo { optional string reason = 1; repeated Pair facts = 3; }
`);

interface Pair {
  readonly key: string;
  readonly value?: string;
}

export interface Stage {
  readonly tasks?: number;
  readonly finished?: number;
}

/** What is read from each message. */
export interface Messages {
  ExecutePlanReply: { batch?: { data?: Uint8Array }; progress?: { stages?: Stage[] } };
  ConfigReply: { pairs?: Pair[]; serverSession?: string };
  InterruptReply: object;
  ReleaseSessionReply: object;
  Status: { details?: { type?: string; value?: Uint8Array }[] };
  ErrorInfo: { reason?: string; facts?: Pair[] };
}

export type Method = "ExecutePlan" | "Config" | "Interrupt" | "ReleaseSession";

export function pathOf(method: Method): string {
  return `/spark.connect.SparkConnectService/${method}`;
}

export function encode(name: `${Method}Request` | keyof Messages, message: object): Buffer {
  return Buffer.from(root.lookupType(name).encode(message).finish());
}

export function decode<Name extends keyof Messages>(name: Name, bytes: Uint8Array): Messages[Name] {
  const type = root.lookupType(name);
  return type.toObject(type.decode(bytes));
}
