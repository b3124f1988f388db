// lakescope.json, which the editor and the command line share.
import { type ParseError, parse, printParseErrorCode } from "jsonc-parser";
import { z } from "zod";
import { decodeText } from "../../format/codec/text";
import { decoding, invalid } from "../../format/base/errors";
import { type Severity, quoted } from "../../format/model/finding";
import { DIALECTS } from "../../format/model/work";
import { ALL_RULES } from "../../format/features/lint/linters";
import { nearest } from "../../format/base/spelling";
import { type Json, isObject } from "../../format/base/json";
import type { Storage } from "../../format/storage/storage";
import { CONNECTION_NAME, connectionSchemas } from "./schema";
import { SPARK_ABOVE_GB, settingsFileNear } from "./settings-file";

const LEVELS = ["error", "warning", "info", "off"] as const;

const otherSettings = {
  dialect: z
    .enum(DIALECTS)
    .optional()
    .describe("How queries, filters and expressions are read, unless a script or a flag chooses."),
  recommendSparkAboveGb: z
    .number()
    .min(0)
    .optional()
    .describe(
      `A preview recommends Spark for a change that reads more than this. Default: ${SPARK_ABOVE_GB}.`,
    ),
  rules: z
    .strictObject(
      Object.fromEntries(
        ALL_RULES.map(({ code, severity, explanation }) => {
          const markdownDescription = `${explanation}\n\nDefault: ${severity}.`;
          return [code, z.enum(LEVELS).optional().meta({ markdownDescription })];
        }),
      ),
    )
    .optional()
    .describe("The severity of every finding of a rule, or off to hide them."),
};

/** Connections are read apart from the rest, in written.ts, so that a fault in either leaves the other in use. */
const SCHEMA = z.strictObject({
  $schema: z.string().optional(),
  connections: z.unknown().optional(),
  ...otherSettings,
});

export type Settings = z.infer<z.ZodObject<typeof otherSettings>>;

export const SETTING_KEYS: readonly string[] = Object.keys(SCHEMA.shape);

function issueText(issue: z.core.$ZodIssue): { cause: string; remedy: string } {
  const [section] = issue.path.map(String);
  if (section === "recommendSparkAboveGb")
    return { cause: `"${section}" is not a size`, remedy: "Write a number." };
  if (section === "dialect")
    return { cause: `"${section}" is not a dialect`, remedy: 'Write "spark" or "duckdb".' };
  const name = quoted(issue.path.join("."));
  if (issue.code === "invalid_value")
    return { cause: `${name} is not a severity`, remedy: `Write one of: ${LEVELS.join(", ")}.` };
  if (issue.code !== "unrecognized_keys") {
    const cause = `${issue.path.length === 0 ? "it" : name} has the wrong type`;
    return { cause, remedy: 'Write it as {"rules": {"history-bloat": "off"}}.' };
  }
  const [key = ""] = issue.keys;
  const isRule = issue.path.length > 0;
  const meant = nearest(key, isRule ? ALL_RULES.map(({ code }) => code) : SETTING_KEYS);
  return {
    cause: `there is no ${isRule ? "rule" : "setting"} ${quoted(key)}`,
    remedy: meant === undefined ? "Remove it." : `Did you mean ${quoted(meant)}?`,
  };
}

export async function settingsText(storage: Storage, file: string): Promise<string> {
  const bytes = await storage.read(file);
  return decoding(file, () => decodeText(bytes));
}

/** Comments and trailing commas are allowed, as in VS Code's own settings. */
export function parseJsonc(file: string, text: string): Json {
  const faults: ParseError[] = [];
  const json = parse(text, faults, { allowTrailingComma: true, allowEmptyContent: true }) as Json | undefined;
  const [fault] = faults;
  if (fault !== undefined) {
    const line = text.slice(0, fault.offset).split("\n").length;
    const cause = printParseErrorCode(fault.error).replace(/\B[A-Z]/g, " $&");
    throw invalid(`${file} is not valid JSON: ${cause.toLowerCase()} on line ${line}.`, "Correct that line.");
  }
  return json ?? {};
}

/** With `only`, the other keys are neither checked nor returned. */
export async function readSettings(storage: Storage, file: string, only?: keyof Settings): Promise<Settings> {
  const json = parseJsonc(file, await settingsText(storage, file));
  const { data, error } = SCHEMA.safeParse(
    only !== undefined && isObject(json) ? { [only]: json[only] } : json,
  );
  const [issue] = error?.issues ?? [];
  if (issue === undefined) return data ?? {};
  const { cause, remedy } = issueText(issue);
  throw invalid(`${file} cannot be used: ${cause}.`, remedy);
}

export async function settingsNear(storage: Storage, folders: readonly string[]): Promise<Settings> {
  const file = await settingsFileNear(storage, folders);
  return file === undefined ? {} : readSettings(storage, file);
}

export function withSeverities<Item extends { readonly rule: string; readonly severity: Severity }>(
  { rules }: Settings,
  findings: readonly Item[],
): Item[] {
  return findings.flatMap((finding) => {
    const severity = rules?.[finding.rule] ?? finding.severity;
    return severity === "off" ? [] : [{ ...finding, severity }];
  });
}

/** The text of syntaxes/lakescope.schema.json. */
export function settingsJsonSchema(): string {
  const [first = SCHEMA, ...others] = connectionSchemas().values();
  const connections = z
    .record(z.string().regex(CONNECTION_NAME), z.discriminatedUnion("type", [first, ...others]))
    .optional()
    .describe("Catalogs and S3 prefixes, by the names that statements call them. No secret belongs here.");
  const schema = z.toJSONSchema(SCHEMA.extend({ connections }), { target: "draft-7" });
  return `${JSON.stringify({ ...schema, allowComments: true, allowTrailingCommas: true }, undefined, 2)}\n`;
}
