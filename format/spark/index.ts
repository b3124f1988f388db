// Runs queries and changes on Spark. connect/ is the Spark Connect client, print/ writes Operations as Spark SQL, and
// run/ joins the two. Importing this loads gRPC and Arrow, so code that only prints imports from print/.
export { planOnSpark } from "./run/plan";
export { querySpark } from "./run/query";
