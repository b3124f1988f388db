import { deltaLanguage } from "./delta/language";
import { icebergLanguage } from "./iceberg/language";
import type { Language } from "./language/reading";
import type { FormatName } from "./table";

export const LANGUAGES: Readonly<Record<FormatName, Language>> = {
  iceberg: icebergLanguage,
  delta: deltaLanguage,
};
