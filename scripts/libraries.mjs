// Node parses the whole of a bundle at each start, whether or not it runs. So the large libraries that most work
// never needs go in bundles of their own, which the others share and load on first use.
import { root } from "./project.mjs";

/** Packages that share code share a bundle. */
const LIBRARIES = {
  arrow: ["apache-arrow"],
  aws: [
    "@aws-sdk/client-glue",
    "@aws-sdk/client-s3",
    "@aws-sdk/credential-provider-node",
    "@smithy/hash-node",
    "@smithy/signature-v4",
  ],
  duckdb: ["@duckdb/node-api", "@duckdb/node-api/lib/vectors/dataAccessors.js"],
  grpc: ["@grpc/grpc-js", "protobufjs"],
  iconv: ["iconv-lite"],
  postgres: ["pg"],
  yaml: ["yaml"],
};

const quoted = JSON.stringify;

function generating(namespace, filter, contentsOf) {
  return {
    name: namespace,
    setup(build) {
      build.onResolve({ filter }, ({ path }) => ({ path, namespace }));
      build.onLoad({ filter: /./, namespace }, ({ path }) => ({
        contents: contentsOf(path),
        resolveDir: root,
      }));
    },
  };
}

/** The options that bundle each library as a map from its packages' names to functions that load them. */
export const libraryBundles = {
  entryPoints: Object.fromEntries(Object.keys(LIBRARIES).map((name) => [`lib-${name}`, `library:${name}`])),
  plugins: [
    generating("library", /^library:/, (entry) =>
      LIBRARIES[entry.replace("library:", "")]
        .map((name) => `exports[${quoted(name)}] = () => require(${quoted(name)});`)
        .join("\n"),
    ),
  ],
};

const bundleOf = new Map(
  Object.entries(LIBRARIES).flatMap(([library, names]) => names.map((name) => [name, `./lib-${library}.js`])),
);

/** The files for a bundle to leave out, and the plugin that takes those packages from them. */
export const libraryFiles = [...new Set(bundleOf.values())];
export const fromLibraryFiles = generating(
  "shared",
  new RegExp(`^(${[...bundleOf.keys()].join("|")})$`),
  (name) => `module.exports = require(${quoted(bundleOf.get(name))})[${quoted(name)}]();`,
);

/** Half of zod is its messages in other languages, which its `z` keeps from being left out as unused. */
export const withoutTranslations = {
  name: "without-translations",
  setup(build) {
    build.onLoad({ filter: /[/\\]zod[/\\]v4[/\\]locales[/\\]index\.js$/ }, () => ({
      contents: 'export { default as en } from "./en.js";',
    }));
  },
};
