// JSON text and variants, over the columns of support/rows.ts and some odd documents.
const lines = (text) => text.trim().split("\n");

const DOCUMENTS = lines(String.raw`
{"a":1,"b":"x","c":[1,2,null],"d":{"e":1.50,"f":null},"t":"2026-03-01T10:00:00.5+02:00"}
{"a":null,"b":1.50,"c":[],"d":{"e":"2.345"},"t":"2026-03-01"}
 { "a" : "7" , "b" : {"z":1e3, "y":[true,-0,1e999]}, "c":[7], "t":1700000000} trailing
{'a':2,'b':'it\'s'}
{"a":1,"a":2,"b":null,"b":"y"}
{"a":3000000000,"b":"\ud83d\udc4d\u001f\n/é","c":"x","d":[1],"A":5}
{"a":-0.5,"b":["👍"],"d":{"e":100.0},"t":""}
{"a":0.00000001,"b":true,"d":{"e":99999.999}}
{"a":12345678901234567890123,"b":100.0,"d":{"e":-0.005}}
{"a":1,"b":"cut
{"a":1,x}
{"a":NaN,"b":Infinity}
{"a":01}
{"a":1,}
[{"a":1,"b":"x"},{"a":2},null]
[{"a":"x"}]
[[1,2],[3]]
[]
{}
null
12
12x
"text"
true

{"a":1e2,"b":1.0E-5,"":1,"a.b":2}
{"a":true,"b":"2026-03-01","c":[1.5]}
`).map((text) => `'${text.replaceAll("\\", "\\\\").replaceAll("'", "\\u0027")}'`);

/** Each is of the document `j`. */
const OF_DOCUMENTS = lines(String.raw`
get_json_object(j, '$')
get_json_object(j, '$.a')
get_json_object(j, '$.b')
get_json_object(j, '$.c[2]')
get_json_object(j, '$.c[*]')
get_json_object(j, '$[*].a')
get_json_object(j, '$[1][*]')
get_json_object(j, "$['d'].e")
get_json_object(j, 'a')
json_array_length(j)
json_object_keys(j)
from_json(j, 'a INT, b STRING')
from_json(j, 'a DOUBLE, b BOOLEAN, d STRUCT<e: DECIMAL(7, 2), f: INT>, t TIMESTAMP')
from_json(j, 'struct<a:bigint,c:array<double>,b:float>')
try_parse_json(j)
try_parse_json(j):a
to_json(try_parse_json(j):a)
try_parse_json(j):a IS NULL
is_variant_null(try_parse_json(j):c[2])
is_variant_null(try_parse_json(j))
try_parse_json(j):a::string
try_parse_json(j):b::string
try_parse_json(j):['a.b']::int
try_variant_get(try_parse_json(j), '$.a', 'bigint')
try_variant_get(try_parse_json(j), '$.a', 'boolean')
try_variant_get(try_parse_json(j), '$.a', 'double')
try_variant_get(try_parse_json(j), '$.d.e', 'decimal(5,2)')
try_variant_get(try_parse_json(j), '$.b', 'date')
try_variant_get(try_parse_json(j), '$.t', 'timestamp')
try_variant_get(try_parse_json(j), '$.b', 'binary')
try_variant_get(try_parse_json(j), '$.c', 'array<int>')
try_variant_get(try_parse_json(j), '$', 'struct<a:int,b:string>')
transform(try_variant_get(try_parse_json(j), '$.c', 'array<variant>'), v -> to_json(v))
variant_get(try_parse_json(j), '$[0].a', 'string')
`);

export const EXPRESSIONS = [
  ...lines(String.raw`
to_json(struct(b, y, l, f, x, amt, big, s, bin))
to_json(struct(d, ts, ntz))
to_json(struct(ints, tags, m, st, NULL AS nothing))
to_json(array(st, NULL))
to_json(map(k, m))
to_json(s)
get_json_object(s, '$.b[1]')
CAST(CAST(x AS VARIANT) AS STRING)
to_json(array(CAST(b AS VARIANT), CAST(y AS VARIANT), CAST(l AS VARIANT), CAST(f AS VARIANT), CAST(big AS VARIANT), CAST(s AS VARIANT), CAST(bin AS VARIANT)))
to_json(array(CAST(d AS VARIANT), CAST(ts AS VARIANT), CAST(ntz AS VARIANT), CAST(ints AS VARIANT)))
try_cast(CAST(x AS VARIANT) AS INT)
CAST(CAST(big AS VARIANT) AS DOUBLE)
CAST(CAST(ts AS VARIANT) AS DATE)
try_cast(CAST(l AS VARIANT) AS TIMESTAMP)
try_cast(CAST(num AS VARIANT) AS BIGINT)
CAST(st AS VARIANT)
`),
  ...OF_DOCUMENTS.map((text) => text.replace(/\bj\b/, `get(array(${DOCUMENTS.join(", ")}), id)`)),
];

export const QUERIES = lines(String.raw`
SELECT id, p, q FROM VALUES (1, '{"a":1.50,"b":[1, 2],"a":null}'), (2, '[1]'), (3, NULL) AS t(id, j) LATERAL VIEW json_tuple(j, 'a', 'b') e AS p, q
SELECT from_json('{"a":1}', 'array<struct<a:int>>'), from_json('{"b":1,"a":[2]}', 'map<string,string>'), from_json('{"a":200,"d":"2026-03-01"}', 'a TINYINT, d DATE')
SELECT v:n IS NULL, is_variant_null(v:n), v:m IS NULL FROM (SELECT parse_json(j) AS v FROM VALUES ('{"n":null}'), ('{}') AS t(j) ORDER BY j)
SELECT schema_of_json('{"b":1,"a":[1,2.5,""],"c":null,"d e":[],"g":12345678901234567890123,"h":[{"x":1},{"y":true,"x":"a"}],"Z":[[1],2]}')
SELECT from_json('{"id":2,"at":{"x":1}}', schema_of_json('{"id":1,"at":{"x":0.5}}'))
SELECT parse_json('{"a":1,"a":2}')
SELECT parse_json('{"a":"x"}'):a::int
SELECT parse_json('{"a":"x"}'):a = 'x'
`);

export const CALLS = [
  ["string", "to_json({struct})"],
  ["string", "to_json(array({double}, {double}))"],
  ["string", "to_json(named_struct('t', {timestamp}, 'd', {decimal}, 'm', {map}))"],
  ["string", "get_json_object({string}, '$.b[*]')"],
  ["string", "get_json_object(to_json({struct}), '$.b')"],
  ["int", "json_array_length(to_json({tags}))"],
  ["tags", "json_object_keys(to_json({map}))"],
  ["struct", "from_json(to_json({struct}), 'a INT, b STRING')"],
  ["ints", "from_json(to_json({ints}), 'ARRAY<INT>')"],
  ["string", "CAST(try_parse_json({string}) AS STRING)"],
  ["int", "variant_get(parse_json(to_json({map})), '$.a', 'int')"],
  ["long", "try_variant_get(CAST({decimal} AS VARIANT), '$', 'bigint')"],
  ["boolean", "is_variant_null(variant_get(parse_json(to_json({ints})), '$[1]'))"],
];
