import { deltaLanguage } from "../../delta/language";
import { icebergLanguage } from "../../iceberg/language";
import type { Language } from "../../common/language/reading";
import type { FormatName } from "../../model/table";

export const LANGUAGES: Readonly<Record<FormatName, Language>> = {
  iceberg: icebergLanguage,
  delta: deltaLanguage,
};
