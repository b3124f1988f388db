// Functions of text.
import { INT, STRING } from "../values/types";
import { type Functions, nativeFunction, sqlFunction } from "./definition";

export const STRINGS: Functions = {
  "length, len, char_length, character_length": sqlFunction(
    "string",
    INT,
    (text) => `length(${text})`,
    "same",
  ),
  "upper, ucase": nativeFunction("string", STRING, (text: string) => text.toUpperCase()),
};
