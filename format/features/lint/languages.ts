import type { Language } from "../../common/language/language";
import { deltaLanguage } from "../../delta/language/index";
import { icebergLanguage } from "../../iceberg/language/index";
import type { FormatName } from "../../model/version";

export const LANGUAGES: Readonly<Record<FormatName, Language>> = {
  iceberg: icebergLanguage,
  delta: deltaLanguage,
};
