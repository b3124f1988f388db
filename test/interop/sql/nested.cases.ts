// Arrays, maps, structs, lambdas and generators, over the columns of support/rows.ts.
const lines = (text) => text.trim().split("\n");

export const EXPRESSIONS = lines(String.raw`
named_struct('a', i, 'b', s)
map('a', i, 'b', k)
map(s, i)
map(x, 1)
size(ints) + cardinality(m)
element_at(ints, k)
try_element_at(tags, k)
element_at(m, u)
array_contains(ints, k)
array_contains(array(f), i)
array_contains(array(st), st)
array_position(array(f), i)
array_position(tags, u)
array_position(ints, NULL)
ints[l]
get(ints, k)
m[u]
array_append(ints, l)
array_append(ints, NULL)
array_prepend(tags, s)
array_insert(ints, k, i)
array_compact(tags)
array_repeat(st, k)
array_join(tags, u)
array_join(ints, '-', u)
array_join(tags, ',')
slice(ints, k, 2)
slice(tags, -2, k)
flatten(array(ints, array(k)))
arrays_zip(ints, tags, array(k))
sequence(k, 3)
sequence(y, 5Y, k)
sequence(DATE '2026-01-31', DATE '2026-05-30', INTERVAL 1 MONTH)
sequence(DATE '2026-03-03', DATE '2026-02-27')
size(sequence(ntz, TIMESTAMP_NTZ '2027-01-01 00:00:00', INTERVAL 1000 HOURS))
array_remove(ints, k)
array_remove(ints, NULL)
array_distinct(array(x, -x, NULL, x, NULL))
array_distinct(array(st, st, NULL))
array_union(ints, array(l, NULL))
array_intersect(tags, array('b', NULL, u))
array_except(ints, array(k))
array_except(ints, array())
arrays_overlap(ints, array(k))
array_min(array(x, f, NULL))
array_max(tags)
array_max(array(ints, array(1, 2)))
sort_array(tags)
sort_array(ints, false)
sort_array(ints, NULL)
sort_array(array(st, NULL, named_struct('a', 1, 'b', u)), false)
array_sort(array(x, NULL, 1, -x))
array_sort(array_compact(tags), (p, q) -> length(q) - length(p))
map_keys(m)
map_values(m)
map_entries(m)
map_contains_key(m, u)
map_from_arrays(array(1), ints)
map_from_entries(array(st))
map_concat(m, map('a', l))
transform(ints, (v, n) -> v + n + k)
transform(ints, v -> transform(tags, w -> struct(v, w, k)))
transform(ints, v -> NULL)
filter(tags, (v, n) -> v > u OR n = 1)
exists(ints, v -> v > k)
exists(array(1, 0), v -> 1 / v > 0)
forall(ints, v -> v > k)
aggregate(ints, 0L, (t, v) -> t + coalesce(v, k))
reduce(tags, k, (t, v) -> coalesce(t, 0) + length(v), t -> coalesce(t, -1))
aggregate(ints, named_struct('n', 0, 'top', 0), (t, v) -> struct(t.n + 1, greatest(t.top, v)))
aggregate(ints, 0, (t, v) -> t + 1L)
aggregate(array(ints, ints), 0L, (t, v) -> t + aggregate(v, 0L, (p, q) -> p + q + k))
zip_with(ints, tags, (p, q) -> struct(p, q))
map_filter(m, (p, q) -> q > k)
transform_keys(m, (p, q) -> q)
transform_values(m, (p, q) -> length(p) + q + k)
map_zip_with(m, map('a', s, 'z', u), (p, q, r) -> struct(p, q, r))
array_distinct(array())
array_distinct(array(array(-x), array(x)))
array_union(array(-x), array(x))
array_intersect(array(-x), array(x))
array_except(array(-x), array(1D))
str_to_map('k' || id || ' a_b  c', '\\s+', '[_o]')
`);

export const QUERIES = lines(String.raw`
SELECT id, posexplode_outer(a) FROM VALUES (1, array('x', NULL)), (2, array()), (3, NULL) AS t(id, a)
SELECT id, p, k, v FROM VALUES (1, map('b', 1, 'a', NULL)), (2, map()) AS t(id, m) LATERAL VIEW posexplode(m) e AS p, k, v
SELECT id, inline_outer(a) FROM VALUES (1, array(struct(1, 'x'), NULL)), (2, NULL) AS t(id, a)
SELECT explode(sequence(DATE '2024-01-31', DATE '2024-04-30', INTERVAL 1 MONTH))
SELECT id, stack(3, 'a', id, NULL, id * 2, 'c') FROM range(2)
SELECT stack(2, 1, 'a')
SELECT explode(NULL)
SELECT array_remove((SELECT array(1, 2, 1)), (SELECT 1)), array_distinct((SELECT array(2, 1, 2)))
SELECT size(shuffle(array(1, NULL, 3))), array_max(shuffle(array(1, 7, 3)))
SELECT str_to_map('a:1,b,c:2:3,'), map_concat(), map_from_arrays(array(1, 2), array('a', NULL))
SELECT map_concat(map(1, 2), map(1, 3))
`);

export const CALLS = [
  ["ints", "array({int}, {int})"],
  ["tags", "array({string}, {string})"],
  ["map", "map('a', {int}, 'b', {int})"],
  ["struct", "named_struct('a', {int}, 'b', {string})"],
  ["int", "size({tags})"],
  ["int", "cardinality({map})"],
  ["int", "array_size({ints})"],
  ["int", "get({ints}, {small})"],
  ["int", "element_at({map}, {string})"],
  ["string", "try_element_at({tags}, {small})"],
  ["int", "({struct}).a"],
  ["ints", "array_append({ints}, {int})"],
  ["tags", "array_prepend({tags}, {string})"],
  ["ints", "array_insert({ints}, {small}, {int})"],
  ["ints", "array_compact({ints})"],
  ["tags", "array_repeat({string}, {small})"],
  ["string", "array_join({tags}, {string}, {string})"],
  ["ints", "slice({ints}, {small}, {small})"],
  ["ints", "flatten(array({ints}, {ints}))"],
  ["string", "to_json(arrays_zip(slice({ints}, 1, 3), slice({tags}, 1, 3)))"],
  ["ints", "sequence({small}, {small})"],
  ["boolean", "array_contains({ints}, {int})"],
  ["long", "array_position({tags}, {string})"],
  ["ints", "array_remove({ints}, {int})"],
  ["tags", "array_distinct({tags})"],
  ["ints", "array_union({ints}, {ints})"],
  ["tags", "array_intersect({tags}, {tags})"],
  ["ints", "array_except({ints}, {ints})"],
  ["boolean", "arrays_overlap({ints}, {ints})"],
  ["string", "array_min({tags})"],
  ["double", "array_max(array({double}, {double}))"],
  ["tags", "sort_array({tags}, false)"],
  ["ints", "array_sort({ints})"],
  ["tags", "map_keys({map})"],
  ["ints", "map_values({map})"],
  ["map", "map_from_entries(map_entries({map}))"],
  ["map", "map_from_arrays(array('a', 'b'), array({int}, {int}))"],
  ["map", "map_concat({map}, map('other', {int}))"],
  ["boolean", "map_contains_key({map}, {string})"],
  ["ints", "transform({ints}, (v, n) -> n + {small})"],
  ["tags", "filter({tags}, v -> v > {string})"],
  ["boolean", "exists({ints}, v -> v > {int})"],
  ["boolean", "forall({ints}, v -> v > {int})"],
  ["long", "aggregate({ints}, 0L, (total, v) -> total + v)"],
  ["ints", "zip_with({ints}, {ints}, (p, q) -> coalesce(p, q))"],
  ["map", "map_filter({map}, (p, q) -> q > {small})"],
  ["map", "transform_keys({map}, (p, q) -> concat(p, '!'))"],
  ["map", "transform_values({map}, (p, q) -> coalesce(q, {int}))"],
  ["map", "map_zip_with({map}, {map}, (p, q, r) -> coalesce(r, q))"],
];
