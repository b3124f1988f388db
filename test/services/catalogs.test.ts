// One file, so that each server starts once.
import "./catalogs/contract";
import "./catalogs/other-writers";
import "./catalogs/faults";
import "./catalogs/rest";
import "./catalogs/credentials";
import "./catalogs/pointers";
