// Cases for the rules on where a table's files lie.
import { copyFileSync, cpSync, mkdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { printJson } from "../../../../format/base/json";
import { orders, ordersV1 } from "../../../support/iceberg-damage";
import { temporaryFolder } from "../../../support/tables";
import { accepts, info, set, warning } from "./support/case";

const LOCATION = { at: ["location"] };
const WHOLE = { at: [] };

const nest = (name) => async (t) =>
  cpSync((await ordersV1()).location, `${t.location}/${name}`, { recursive: true });
const hint = (text) => (t) => writeFileSync(t.hint, text);
const dropScheme = (t) => t.editEntry((file) => (file.file_path = file.file_path.replace("file://", "")));

function moveOut(t) {
  const folder = temporaryFolder();
  renameSync(t.file(), `${folder}/a.parquet`);
  t.editEntry(set({ file_path: `file://${folder}/a.parquet` }));
  return folder;
}

export const FOLDER_CASES = {
  "location-hazard": [
    warning("a table inside", orders, nest("data/other"), /data\/other\/metadata.* another table/, LOCATION),
    warning(
      "a dropped table's metadata",
      orders,
      (t) => {
        const text = printJson({ ...t.metadata(), "table-uuid": "10000000-1111-4222-8333-444444444444" });
        writeFileSync(`${t.location}/metadata/old.gz.metadata.json`, gzipSync(text));
      },
      /old\.gz\.metadata\.json/,
      LOCATION,
    ),
    warning("a path with no scheme", orders, dropScheme, /has no scheme/, LOCATION),
    info(
      "no scheme in the location either",
      orders,
      (t) => (dropScheme(t), t.editMetadata(set({ location: t.recorded.replace("file://", "") }))),
      /has no scheme/,
      LOCATION,
    ),
    warning("a path outside", orders, moveOut, /outside/, LOCATION),
    warning(
      "a path under another scheme",
      orders,
      (t) =>
        t.editEntry((file) => (file.file_path = file.file_path.replace("file://", "elsewhere://cluster"))),
      /scheme and authority/,
      LOCATION,
    ),
    accepts("a path under write.data.path", orders, (t) => {
      const folder = moveOut(t);
      t.editMetadata(({ properties }) => (properties["write.data.path"] = `file:${folder}`));
    }),
    accepts("a table in a hidden folder", orders, nest(".before")),
    accepts("a backup of its own metadata", orders, (t) => {
      mkdirSync(`${t.location}/backup`);
      copyFileSync(t.metadataFile, `${t.location}/backup/v3.metadata.json`);
    }),
  ],

  "metadata-pointer-suspect": [
    warning("an empty hint", orders, hint(""), /no version/, WHOLE),
    warning("a hint past the newest", orders, hint("4"), /version 4, which has no metadata file/, WHOLE),
    warning("a hint that trails", orders, hint("2"), /version 2, but v3/, WHOLE),
    warning(
      "two files for one version",
      orders,
      (t) => writeFileSync(`${t.location}/metadata/v3.metadata.json.gz`, gzipSync(printJson(t.metadata()))),
      /claim the highest version/,
      WHOLE,
    ),
    accepts("a hint with a newline", orders, hint("3\n")),
    accepts("no hint", orders, (t) => rmSync(t.hint)),
    accepts("any hint when a catalog has the pointer", orders, (t) => {
      renameSync(
        t.metadataFile,
        `${t.location}/metadata/00003-10000000-1111-4222-8333-444444444444.metadata.json`,
      );
      hint("x")(t);
    }),
  ],
};
