// Every relative link, anchor and picture in the manual leads somewhere.
import { existsSync, readFileSync, readdirSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { root } from "../../scripts/project.mjs";

const pagesIn = (folder) =>
  readdirSync(path.join(root, folder))
    .filter((name) => name.endsWith(".md"))
    .map((name) => `${folder}/${name}`);

const PAGES = ["README.md", ...pagesIn("docs"), ...pagesIn("media/walkthrough")];

const proseOf = (file) => readFileSync(file, "utf8").replace(/^ *```[^]*?^ *```/gm, "");

/** As GitHub makes them from headings, with a number after one that repeats. */
function anchorsOf(file) {
  const slugs = [...proseOf(file).matchAll(/^#+ (.*)$/gm)].map(([, heading]) =>
    heading
      .trim()
      .toLowerCase()
      .replace(/[^\p{L}\p{N}_ -]/gu, "")
      .replaceAll(" ", "-"),
  );
  return slugs.map((slug, index) => {
    const earlier = slugs.slice(0, index).filter((other) => other === slug).length;
    return earlier === 0 ? slug : `${slug}-${earlier}`;
  });
}

function relativeLinksOf(file) {
  const links = proseOf(file)
    .replace(/(`+).*?\1/g, "")
    .matchAll(/\]\(([^)\s]+)[^)]*\)/g);
  return [...links].map(([, target]) => target).filter((target) => !/^[a-z]+:/.test(target));
}

function resolves(file, link) {
  const [name, anchor] = link.split("#").map(decodeURIComponent);
  const target = name === "" ? file : path.join(path.dirname(file), name);
  return existsSync(target) && (anchor === undefined || anchorsOf(target).includes(anchor));
}

test.each(PAGES)("the links of %s resolve", (page) => {
  const file = path.join(root, page);
  expect(relativeLinksOf(file).filter((link) => !resolves(file, link))).toEqual([]);
});

test("the README leads to every page of the manual", () => {
  expect(relativeLinksOf(path.join(root, "README.md"))).toEqual(expect.arrayContaining(pagesIn("docs")));
});

test.each(PAGES)("the project's files that %s names exist", (page) => {
  const named =
    proseOf(path.join(root, page)).match(/(?<=`)(client|server|format|test|scripts)\/[^`*\s]*(?=`)/g) ?? [];
  expect(named.filter((name) => !existsSync(path.join(root, name)))).toEqual([]);
});

test("the pages and headings that messages and comments name exist", () => {
  const named = ["client", "server", "format"]
    .flatMap((top) =>
      readdirSync(path.join(root, top), { recursive: true }).map((name) => path.join(root, top, name)),
    )
    .filter((file) => /\.tsx?$/.test(file))
    .flatMap((file) => readFileSync(file, "utf8").match(/(?<=: "|^ *"| )docs\/[\w-]+\.md(#[\w-]+)?/gm) ?? []);
  expect(named).toContain("docs/sql.md");
  expect(named.filter((page) => !resolves(path.join(root, "README.md"), page))).toEqual([]);
});
