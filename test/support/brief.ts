// Every suite together takes too long for each commit, so CI sets LAKESCOPE_BRIEF and takes a part of the longest lists.

export const IS_BRIEF = process.env.LAKESCOPE_BRIEF === "1";

/** In a brief run, the first case and every `step`th after it. */
export const thinned = (cases, step) => (IS_BRIEF ? cases.filter((_, index) => index % step === 0) : cases);
