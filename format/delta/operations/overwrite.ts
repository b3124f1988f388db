export { planInsert as planOverwrite } from "./write-rows";
