import { type Finding, runRules } from "../../model/finding";
import { fileName } from "../../storage/location";
import { logFileKind } from "../log/listing";
import { actionConflict } from "./actions/delta-action-conflict";
import { actionInvalid } from "./actions/delta-action-invalid";
import { featureUnsupported } from "./delta-feature-unsupported";
import { lintChecksumOrHint } from "./delta-hint-mismatch";
import { pathInvalid } from "./delta-path-invalid";
import { protocolInvalid } from "./delta-protocol-invalid";
import { retentionUnsafe } from "./delta-retention-unsafe";
import { schemaInvalid } from "./delta-schema-invalid";
import { type DeltaRule, encodingOf, readLogDocument } from "./document/document";

/** The rules that need only one log file, in the order of the reference. */
export const DELTA_RULES: readonly DeltaRule[] = [
  actionInvalid,
  actionConflict,
  protocolInvalid,
  featureUnsupported,
  schemaInvalid,
  pathInvalid,
  retentionUnsafe,
];

/** The findings for the text of a log file, however damaged, in document order. */
export function lintLogText(text: string, path: string, stored?: Uint8Array): Finding[] {
  const name = fileName(path);
  if (logFileKind(name) !== "checksum-or-hint")
    return runRules(DELTA_RULES, readLogDocument(text, name, stored && encodingOf(stored)));
  // Hadoop keeps binary checksums of its own, as `.name.crc`.
  return name.startsWith(".") ? [] : lintChecksumOrHint(text, name);
}
