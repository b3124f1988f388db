// The AWS Glue Data Catalog.
import { awsSigner } from "../../storage/aws/credentials";
import {
  AWS_SECRETS,
  askAwsCredentials,
  askRegion,
  awsProperties,
  awsSchema,
} from "../../storage/aws/settings";
import { type SettingsOf, defineSchema } from "../../storage/connection/connection";
import { PYTHON_TRUE } from "../../storage/connection/pyiceberg";
import { type CatalogEntry, warehouseTopic } from "../catalog-entry";
import type { GlueOptions } from "./client";

const schema = defineSchema((kit) => ({
  ...awsSchema(kit),
  catalogId: kit.text.optional(),
  endpoint: kit.http.optional(),
  skipArchive: kit.z.boolean().optional().describe("False has Glue archive each version of an entry."),
  warehouse: kit.text.optional().describe("Where new tables go."),
}));

export const glueEntry: CatalogEntry<SettingsOf<typeof schema>, GlueOptions> = {
  type: "glue",
  description: "An AWS Glue Data Catalog.",
  schema,
  secrets: AWS_SECRETS,

  pyiceberg: {
    translate({ properties, variables }) {
      const { region, profile, keys } = awsProperties(properties, "glue");
      const skipsArchive = properties.get("glue.skip-archive");
      const settings = {
        // Each region has a catalog of its own, and PyIceberg's SDK reads this variable rather than AWS_REGION.
        region: region ?? (variables.AWS_DEFAULT_REGION || undefined),
        profile,
        catalogId: properties.get("glue.id"),
        endpoint: properties.get("glue.endpoint"),
        skipArchive: skipsArchive === undefined ? undefined : PYTHON_TRUE.test(skipsArchive),
      };
      return { settings, secrets: keys };
    },
  },

  forms: async ({ profile, region, endpoint, warehouse }, environment) => [
    {
      ...{ kind: "Glue", label: "AWS Glue", description: "Iceberg tables in the Data Catalog", rank: 2 },
      isStorageExtra: true,
      sharesKeysWith: "s3",
      topics: [
        {
          label: "Credentials",
          current: profile,
          sets: { "secrets.catalogConsent": "yes" },
          questions: [await askAwsCredentials(environment, "profile", endpoint ?? "AWS")],
        },
        { label: "Region", current: region, questions: [askRegion("region", region)] },
        { ...warehouseTopic(warehouse), isExtra: true },
      ],
    },
  ],

  describe: ({ profile, region, catalogId, endpoint, warehouse }) => ({
    kind: "Glue",
    target: endpoint ?? region,
    addresses: [endpoint],
    identity: [profile, region, catalogId, endpoint],
    warehouse,
    storeDefaults: { s3: { region, profile } },
  }),

  async resolve(context) {
    const { settings } = context;
    return { ...settings, ...(await awsSigner(context, settings.profile, { catalog: settings.endpoint })) };
  },
  open: async (options, storage) => (await import("./catalog")).glueCatalog(options, storage),
};
