// Aggregates and window functions. Variances are rounded, since their last digits depend on the order of the rows.
const ROWS =
  "from values (1,1,1.5,'a',array(1,null),true,2D),(2,1,null,null,array(1,2),false,0.5D),(3,2,2.25,'c',null,null,null),(4,2,2.25,'a',array(),true,7D),(5,2,-9.0,'b',array(0),true,1D),(6,3,null,null,null,null,double('nan')) t(id,g,v,s,a,b,x)";

export const QUERIES = [
  `select g, count(*), count(v, s), count_if(b), min(a), max(a), min_by(s, id), max_by(s, id), max_by(id, a), first(v), last(v, true), any_value(s) ignore nulls, bool_and(b), some(b), bit_xor(id), bit_and(id) ${ROWS} group by g`,
  `select g, count(distinct g, v), sum(distinct v), avg(distinct v), sum(id), avg(id), avg(v), sum(x), avg(cast(v as decimal(38,10))), round(sum(v) / sum(id), 2) ${ROWS} group by g`,
  `select g, collect_list(v), size(collect_set(v)), array_agg(a), listagg(s), string_agg(s, '-') within group (order by v desc, id), listagg(distinct s, ',') within group (order by s desc), mode(v, true), mode() within group (order by s desc) ${ROWS} group by g`,
  `select count(v, s), count_if(b), min(a), max_by(s, id), first(v), collect_list(v), collect_set(s), listagg(s), mode(v), median(v), percentile(v, array(0.1)), stddev(v), corr(v, id), regr_count(v, id), skewness(v), approx_percentile(v, 0.5), bool_or(b), bit_or(id), try_avg(v) ${ROWS} where id > 9`,
  `select g, median(v), median(x), percentile(id, 0.3), percentile(v, array(0, 0.77, 1)), percentile_cont(0.1) within group (order by v desc), percentile_disc(0.5) within group (order by id desc), percentile_approx(v, 0.5) + 0, approx_percentile(id, array(0.1, 0.9), 100), median(distinct v) ${ROWS} group by g`,
  `select g, round(stddev(v), 9), round(var_pop(x), 9), round(variance(distinct v), 9), round(covar_samp(id, v), 9), round(regr_slope(v, id), 9), regr_avgx(id, v), regr_avgy(id, v), round(kurtosis(id), 9) ${ROWS} group by g`,
  `select count(v, s) filter (where id > 1), collect_list(s) filter (where b), median(id) filter (where b), first(s, true) filter (where id > 1), max(a) filter (where id > 2), round(stddev(id) filter (where b), 9), avg(v) filter (where b), percentile(id, 0.2) filter (where b), round(corr(id, v) filter (where b), 9) ${ROWS}`,
  `select id, collect_list(s) over w, size(collect_set(s) over w), first(v) ignore nulls over w, last(v) over w, last_value(s, true) over w, max(a) over w, min_by(s, v * id) over w, count(v, s) over w, count_if(b) over w, listagg(s, ',') over w, round(stddev(v) over w, 9), round(covar_pop(v, id) over w, 9), bool_and(b) over w, mode(s, true) over w, percentile(v, 0.3) over w ${ROWS} window w as (order by id rows between 2 preceding and current row)`,
  `select id, median(v) over w, percentile_cont(0.3) within group (order by id) over w, mode() within group (order by s desc) over w, listagg(s) within group (order by id desc) over w ${ROWS} window w as (partition by g)`,
  `select id, rank() over w, percent_rank() over w, cume_dist() over w, nth_value(v, 2) over w ${ROWS} window w as (order by v)`,
  `select id, ntile(4) over w, lag(v) over w, lead(v, 2, 0) over w, lag(s, -1, 'z') over w, lag(v, 1, 7) ignore nulls over w, lead(s, 2) ignore nulls over w, lag(v, 0) ignore nulls over w, nth_value(v, 2) ignore nulls over w, lag(id, 1, '5') over w, lag(a) over w, lag(id, 1, 1.5) over w ${ROWS} window w as (order by id)`,
  `select g, s, grouping(g), grouping_id(), grouping_id(g, s), count(*) ${ROWS} group by cube(g, s)`,
  `select g + 1, grouping(g + 1), sum(id) ${ROWS} group by rollup(g + 1)`,
  "select try_sum(l), try_avg(l) from values (9223372036854775807), (1) t(l)",
  "select sum(l) from values (9223372036854775807), (1) t(l)",
  "select sum(a), avg(a), sum(b), avg(b), abs(-max(a)) from values (interval 1 day, interval 13 month),(interval 2 day, interval 2 month) t(a,b)",
  "select min(null), first(null), collect_list(null), max_by(null, 1), sum(null), median(null), mode(null), count(null), listagg(null) from range(2)",
  "select collect_list(id) over (order by id desc) from range(70)",
  "select percentile_approx(id * 7 % 4999, array(0.0001, 0.00015, 0.25, 0.333, 0.9999)), percentile_disc(0.07) within group (order by id) from range(4999)",
  "select percentile(id, 2) from range(3)",
  "select id % 2, percentile(id, 0.5), sum(id) / count(*), max(id) - min(id) from range(9) group by all",
  `select id, sum(v) over w, avg(v) over w, avg(cast(v as decimal(18,4))) over w, sum(id) over () / count(*) over (), rank(id) over w ${ROWS} window w as (order by id)`,
  "select sign(interval -3 day), width_bucket(interval 3 day, interval 0 day, interval 10 day, 5)",
];
