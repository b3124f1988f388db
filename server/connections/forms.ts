// The choices and questions of Add and Edit Connection, gathered from the registries.
import { CATALOGS } from "../../format/catalogs/registry/catalogs";
import type { ConnectionSettings, Environment } from "../../format/storage/connection/connection";
import { type Topic, askSecret, askSetting, settingTopic } from "../../format/storage/connection/questions";
import { STORES, sectionOf } from "../../format/storage/registry/stores";
import type { ConnectionForm } from "../protocol";

type Draft = Partial<ConnectionSettings>;

function sparkTopic({ spark }: Draft): Topic {
  const naming = "What Spark calls this catalog, if not by the connection's name";
  const questions = [
    askSetting("spark.catalog", naming, { value: spark?.catalog, mayBeEmpty: true }),
    askSecret("sparkToken", "Spark's token. Leave it empty to use none", { mayBeEmpty: true }),
  ];
  const url = askSetting("spark.url", "The Spark Connect endpoint. Leave it empty to have none", {
    value: spark?.url,
    pattern: /^sc:\/\/[^/\s]+\S*$/.source,
    example: "sc://host:15002/;use_ssl=true",
    mayBeEmpty: true,
    followUps: [
      { matches: "^$", sets: { "settings.spark": null, "secrets.sparkToken": "" } },
      { matches: "", questions },
    ],
  });
  return { label: "Spark", isExtra: true, current: spark?.url ?? "None", questions: [url] };
}

function conditionalPutsTopic({ conditionalPuts }: Draft): Topic {
  const choices = [
    {
      label: "No, or Not Sure",
      description: "Delta tables here are not changed",
      sets: { "settings.conditionalPuts": null },
    },
    {
      label: "Yes",
      description: "a writer that does not could overwrite a commit",
      sets: { "settings.conditionalPuts": true },
    },
  ];
  const prompt = "Does every writer of these Delta tables commit by conditional puts?";
  const current = conditionalPuts === true ? "all use conditional puts" : "not confirmed";
  return { label: "Delta Writers", isExtra: true, current, questions: [{ kind: "choice", prompt, choices }] };
}

/** `draft` holds the answers so far, which have not been checked. */
export async function connectionForms(
  environment: Environment,
  draft: Draft = {},
): Promise<ConnectionForm[]> {
  const forms: ConnectionForm[] = [];
  const spark = sparkTopic(draft);
  for (const catalog of CATALOGS) {
    for (const form of await catalog.forms(draft.type === catalog.type ? draft : {}, environment)) {
      const stores = await Promise.all(
        STORES.map((store) => store.topics(sectionOf(draft, store), environment, form)),
      );
      const storage = stores
        .flat()
        .map((topic) => (form.isStorageExtra ? { ...topic, isExtra: true } : topic));
      forms.push({ ...form, type: catalog.type, topics: [...form.topics, ...storage, spark] });
    }
  }
  for (const store of STORES) {
    const { prompt, pattern, example } = store.uri;
    const topics = [
      settingTopic("Address", "uri", prompt, { value: draft.uri, pattern: pattern.source, example }),
      ...(await store.topics(sectionOf(draft, store), environment)),
      ...(store.needsConditionalPuts ? [conditionalPutsTopic(draft)] : []),
      spark,
    ];
    forms.push({ ...store.form, type: store.type, schemes: store.schemes, kind: store.displayName, topics });
  }
  return forms.sort((left, right) => (left.rank ?? forms.length) - (right.rank ?? forms.length));
}
