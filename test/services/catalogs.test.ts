// One file, so that each server starts once.
import "./catalogs/contract.cases";
import "./catalogs/other-writers.cases";
import "./catalogs/faults.cases";
import "./catalogs/rest.cases";
import "./catalogs/credentials.cases";
import "./catalogs/pointers.cases";
