"""The table of calls that test_functions.py gives to both Spark and saltjoin. Each runs on every row of its table."""

from dataclasses import dataclass
from itertools import product


@dataclass(frozen=True)
class Calls:
    """The table has a row for each choice of one value from every column, and `id` numbers the rows."""

    name: str
    columns: dict[str, list[str]]
    calls: list[str]
    query: str = "SELECT id, {calls} FROM {table} ORDER BY id"

    def sql(self):
        rows = [f"({', '.join((str(id), *row))})" for id, row in enumerate(product(*self.columns.values()))]
        table = f"(SELECT * FROM VALUES {', '.join(rows)} AS t(id, {', '.join(self.columns)})) t"
        return self.query.format(table=table, calls=", ".join(f"{call} AS c{n}" for n, call in enumerate(self.calls)))


def lines(text):
    return [call.strip() for line in text.strip().splitlines() for call in line.split(" ; ")]


def each(template, values):
    return [template.replace("@", value) for value in values.split(" ; ")]


TEXTS = lines(r"""
    '' ; ' ' ; 'a' ; 'banana' ; '  two  ' ; 'Zürich 東京😀' ; 'a..b.' ; '...' ; 'x"y\\z\n.' ; 'ÉtÉ 12-345 6-7' ; NULL
""")
TIMES = [
    *each("TIMESTAMP '@'", "2024-02-29 00:05:09 ; 2021-01-03 23:59:59.999999 ; 2024-12-30 12:00:00.05"),
    *each("TIMESTAMP '@'", "1969-12-31 23:59:59.5 ; 1900-03-01 11:07:30 ; 2023-01-31 18:30:00 ; 0099-10-04 01:02:03"),
    *each("TIMESTAMP '@'", "2024-03-10 02:30:00 ; 2024-11-03 01:30:00 ; 2023-02-28 00:00:00 ; 9000-06-30 06:00:00"),
    "NULL",
]
NUMBERS = lines("""
    abs(a) ; sign(a) ; signum(b) ; floor(a) ; ceil(a) ; ceiling(b) ; a % b ; mod(a, b) ; pmod(a, b) ; pow(a, b)
    power(b, 2) ; sqrt(a) ; exp(b) ; ln(a) ; log10(a) ; least(a, b) ; greatest(a, b, 1) ; hash(a) ; hash(a, b, 'x')
    array(a, b) ; sort_array(array(b, a, NULL)) ; array_contains(array(a, 7), b) ; array(a, b)[1]
""")
EXACT = lines("a div b ; div(a, b) ; floor(a, 1) ; ceil(a, 1) ; floor(a, -1) ; ceil(a, -2) ; round(a, 1)")
GROUPS = {"g": ["1", "2", "NULL"], "x": ["7", "NULL", "-2", "7", "30", "4"], "s": ["'b'", "NULL", "''"]}
IN_GROUPS = lines("""
    count(x) ; count_if(x > 5) ; approx_count_distinct(x) ; sum(x) ; avg(x) ; mean(x) ; min(s) ; max(x) ; median(x)
    stddev(x) ; std(x) ; stddev_samp(x) ; stddev_pop(x) ; variance(x) ; var_samp(x) ; var_pop(x) ; median(x * 0.5 + id)
    percentile(x, 0) ; percentile(x + id, 0.3) ; percentile(x, 1) ; percentile(id, array(0.1, 0.75))
    percentile_approx(x, 0) ; percentile_approx(x + id, 0.5) ; approx_percentile(id, array(0.26, 1), 10000)
    min_by(s, x * 100 + id) ; max_by(s, x * 100 + id) ; max_by(x, -id) ; min_by(array(x, id), id)
    sort_array(collect_list(x)) ; sort_array(collect_set(s)) ; sort_array(array_agg(s))
""")

# After an empty match Java goes on in the middle of an emoji, and breaks it. So two calls take that out first.
CALLS = [
    Calls(
        "integers",
        {"a": lines("0 ; 1 ; -7 ; 19 ; 2147483647 ; NULL"), "b": lines("1 ; -3 ; 4 ; NULL")},
        NUMBERS + EXACT,
    ),
    Calls(
        "longs", {"a": lines("0L ; -9007199254740993L ; 4611686018427387905L"), "b": lines("7L ; -2L")}, NUMBERS + EXACT
    ),
    Calls(
        "decimals",
        {"a": lines("0.00 ; -0.45 ; 2.50 ; -125.05 ; NULL"), "b": lines("0.7 ; -2.0 ; 3.0")},
        NUMBERS + EXACT,
    ),
    Calls(
        "long decimals",
        {"a": lines("123456789012345678901234.5678 ; -0.0001 ; -128.0000"), "b": lines("700.001 ; -0.300")},
        NUMBERS,
    ),
    Calls(
        "floats",
        {"a": lines("0D ; 1D ; -5.5D ; 0.3D ; 1e15 ; -4.9e-324 ; NULL"), "b": lines("0.1D ; -2D ; 3D ; 1e-300")},
        NUMBERS,
    ),
    Calls(
        "floats that are no numbers",
        dict.fromkeys("ab", each("CAST('@' AS DOUBLE)", "NaN ; Infinity ; -Infinity ; 1 ; -1.5e300")),
        [call for call in NUMBERS if not call.startswith(("floor", "ceil"))] + ["hash(CAST(a AS FLOAT))"],
    ),
    Calls(
        "conditions",
        {"p": lines("true ; false ; NULL"), "s": lines("'Äb%' ; '' ; NULL"), "n": lines("0 ; NULL")},
        lines(r"""
            if(p, s, 'no') ; if(p, n, 1.5) ; coalesce(n, id, 1) ; nvl(s, 'none') ; ifnull(n, 2.5) ; nvl2(s, n, 9)
            nullif(s, '') ; isnull(s) ; isnotnull(p) ; s ILIKE 'äB\%' ; s NOT ILIKE '_b!%' ESCAPE '!' ; ilike(s, '%B_')
            s RLIKE 'b' ; s NOT REGEXP '^$' ; rlike(s, '(?i)B.$') ; regexp(s, '') ; regexp_like(s, '\\p{Punct}')
            hash(p, s, n) ; least(s, 'b', NULL) ; greatest(p, false) ; if(p, array(n), NULL) ; array(p, NULL)
        """),
    ),
    Calls(
        "texts",
        {"s": TEXTS},
        lines(r"""
            length(s) ; lower(s) ; upper(s) ; trim(s) ; ltrim(s) ; rtrim(s) ; trim('a.', s) ; ltrim('ab Z', s)
            rtrim('😀京.', s) ; trim(BOTH 'ab' FROM s) ; trim(LEADING FROM s) ; trim(TRAILING 'an' FROM s)
            concat(s) ; concat(s, '-', id) ; concat_ws(s, 'a', NULL, 'b') ; concat_ws('·', s, id, s) ; concat_ws(',')
            concat_ws('+', split(s, 'a'), s, array(NULL, 'z')) ; crc32(s) ; md5(s) ; hash(s) ; sha2(s, 0) ; sha2(s, 224)
            sha2(s, 256) ; sha2(s, 384) ; sha2(s, 512) ; sha2(s, 1) ; sha2(s, -1) ; array(s, 'x') ; array(s)[0]
            regexp_extract(s, '(\\d+)-(\\d+)', 2) ; regexp_extract(s, '(x)?(an)+', 1) ; regexp_extract(s, '\\S+', 0)
            regexp_extract(s, '([\\u4e00-\\u9fff]+)') ; regexp_extract(s, '^(.*)') ; regexp_extract(s, '(?s)(.*)')
            regexp_replace(replace(s, '😀', ''), 'n*', '-') ; regexp_replace(s, '(\\d+)-(?<b>\\d+)', '$2/$10\\$')
            regexp_replace(s, '^.', '*')
            regexp_replace(s, '\\s+|\\.', '\\\\') ; regexp_replace(s, 'a|$', 'X', 3)
            regexp_replace(s, '[^\\p{Alpha}]', '')
            str_to_map(s, '#', '\\.') ; str_to_map(concat('k:', s, ',j'))['k'] ; size(str_to_map(s, '#'))
            str_to_map(s)['a']
            sort_array(split(s, '')) ; sort_array(split(s, '[ .]'), false) ; array_contains(split(s, '\\.'), '')
        """),
    ),
    Calls(
        "texts and counts",
        {"s": TEXTS, "n": lines("-9 ; -2 ; -1 ; 0 ; 1 ; 2 ; 9 ; NULL")},
        lines(r"""
            substring(s, n) ; substr(s, n, 3) ; substring(s FROM 2 FOR n) ; left(s, n) ; right(s, n) ; lpad(s, n)
            lpad(s, n, 'é-') ; rpad(s, n, 'xyz') ; rpad(s, n, '') ; lpad(n, 3, 0) ; repeat(s, n) ; space(n)
            locate('a', s, n) ; locate('', s, n) ; split_part(s, '.', nullif(n, 0)) ; split_part(s, '..', nullif(n, 0))
            split_part(s, '', nullif(n, 0)) ; substring_index(s, '.', n) ; substring_index(s, '..', n)
            substring_index(s, '', n) ; split(s, '\\.', n) ; split(replace(s, '😀', ''), 'n*', n) ; split(s, '', n)
            get(split(s, 'a'), n)
            sequence(n, 2) ; sequence(0, n * 3, if(n < 0, -2, 4)) ; size(sequence(n, n))
        """),
    ),
    Calls(
        "two texts",
        {"s": TEXTS, "t": lines("'' ; 'an' ; '.' ; '京' ; NULL")},
        lines("instr(s, t) ; locate(t, s) ; replace(s, t, '<>') ; split(s, t) ; s RLIKE t ; array(s) < array(t, 'a')"),
    ),
    Calls(
        "JSON",
        {
            "s": lines(r"""
                '{"a": {"b": "Zo\\u00eb\\n"}, "l": [{"k": 1}, {"k": "x"}, {"j": null}], "n": null, "a b": true}'
                '{"a": {"b": ""}, "l": [{"k": [1, 2]}], "a": 5}' ; '[[1, [2]], [], ["x"], null]' ; '"bare"' ; '-12'
                '{\'a\': {\'b\': \'it"s\'},\n"l": []}' ; '{"a": ' ; 'not json' ; '' ; NULL
            """),
            "p": lines(r"""
                '$' ; '$.a' ; '$.a.b' ; '$.n' ; '$.l[1].k' ; '$.l[*].k' ; '$.l[*]' ; '$.l[9]' ; '$[\'a b\']' ; '$[0][1]'
                '$[*][*]' ; '$[0][*]' ; '$[*][0]' ; '$[3]' ; '$.*' ; 'a' ; '$.' ; '$[x]' ; NULL
            """),
        },
        ["get_json_object(s, p)"],
    ),
    Calls(
        "times",
        {"t": TIMES},
        lines("""
            year(t) ; quarter(t) ; month(t) ; day(t) ; dayofmonth(t) ; dayofweek(t) ; dayofyear(t) ; weekofyear(t)
            hour(t) ; minute(t) ; second(t) ; date(t) ; to_date(t) ; last_day(t) ; unix_timestamp(t) ; hash(t, date(t))
            date_add(t, 1) ; date_sub(t, 366) ; add_months(t, 1) ; add_months(t, -13) ; to_timestamp(date(t))
            to_date(CAST(t AS STRING)) ; to_timestamp(CAST(t AS STRING)) ; from_unixtime(unix_timestamp(t))
            from_unixtime(unix_timestamp(t), 'yy/D') ; to_timestamp(unix_timestamp(t)) ; date_part('dow', t)
            unix_timestamp(date_format(t, 'yyyy-MM-dd HH:mm:ss')) ; current_date() > t ; current_timestamp > t
            current_timestamp() = now() ; now() > t
            sequence(date(t), date_add(t, 2)) ; sequence(date(t), add_months(t, 3), INTERVAL 1 MONTH)
            sequence(t, t - INTERVAL 1 DAY, INTERVAL -10 HOURS)
            sort_array(array(t, TIMESTAMP '2000-01-01 00:00:00'))[0]
        """)
        + each("extract(@ FROM t)", "YEAR ; YEAROFWEEK ; QTR ; MON ; WEEK ; D ; DOW ; DOW_ISO ; DOY ; H ; MIN ; SECOND")
        + each("from_utc_timestamp(t, '@')", "America/New_York ; Asia/Kolkata ; -03:30 ; PST ; UTC")
        + each("to_utc_timestamp(t, '@')", "America/New_York ; Australia/Lord_Howe ; GMT+8")
        + each(
            'date_format(t, "@")',
            "y yy yyy yyyyy ; M MM MMM MMMM L ; d dd D DDD F ; E EEEE ; Q QQ QQQ QQQQ q ; H HH k K h hh a ; m mm s ss"
            " ; S SSS SSSSSSSSS ; G z X XXX x xx xxx Z ZZZZ ZZZZZ ; yyyy-MM-dd'T'HH['h'] 'o''clock' '' 年",
        ),
    ),
    Calls(
        "units",
        {
            "t": TIMES,
            "u": each("'@'", "YEAR ; yy ; quarter ; MM ; Mon ; week ; day ; hour ; minute ; second ; millisecond ; no"),
        },
        lines("trunc(t, u) ; date_trunc(u, t) ; trunc(t, 'month') ; date_trunc('WEEK', t) ; date_trunc(NULL, t)"),
    ),
    Calls(
        "two times",
        {"t": TIMES, "u": TIMES},
        lines("datediff(t, u) ; date_diff(t, u) ; months_between(t, u) ; months_between(t, u, false) ; least(t, u)"),
    ),
    Calls(
        "patterns",
        {
            "p": each(
                'array("@")',
                """2024-02-29", "yyyy-MM-dd ; 1/3/24", "d/M/yy ; 20240301235958", "yyyyMMddHHmmss ; 2024", "yyyy"""
                """ ; 5 mar 1969", "d MMM y ; MAY 2024", "MMMM yyyy ; 12:05 am", "hh:mm a ; 12:05 PM", "h:m a"""
                """ ; 12", "hh ; 24", "kk ; 2024-060", "yyyy-DDD ; 1.5", "s.SSS ; 1.123456789", "s.SSSSSSSSS"""
                """ ; 2024-03-01t23:30-05:30", "yyyy-MM-dd'T'HH:mmXXX ; 01 +0100", "HH Z ; 01Z", "HHX"""
                """ ; 2024-03", "yyyy-MM[-dd[ HH]] ; 2024-03-09", "yyyy-MM[-dd[ HH]] ; 2024年03月", "yyyy年MM月""",
            )
        },
        each("@(p[0], p[1])", "to_date ; to_timestamp ; unix_timestamp"),
    ),
    Calls("groups", GROUPS, IN_GROUPS, "SELECT g, {calls} FROM {table} GROUP BY g ORDER BY g"),
    Calls("no rows", GROUPS, IN_GROUPS + ["first(x)", "last(s)"], "SELECT 0, {calls} FROM {table} WHERE id < 0"),
    Calls(
        "grouping sets",
        GROUPS,
        lines("median(x + id) ; max_by(x, id) ; sort_array(collect_set(x)) ; median(x) FILTER (WHERE id % 4 = 1)"),
        "SELECT grouping_id(g, s) AS i, g, s, {calls} FROM {table} GROUP BY CUBE (g, s) ORDER BY i, g, s",
    ),
    Calls(
        "windows",
        GROUPS,
        each("@ OVER (PARTITION BY g)", "median(x) ; percentile_approx(id, 0.4) ; approx_count_distinct(x)")
        + each(
            "@ OVER (PARTITION BY g ORDER BY id ROWS BETWEEN 3 PRECEDING AND 1 PRECEDING)",
            "first(x) ; last(s, true) ; first_value(s, true) ; last_value(x) ; collect_list(x) ; count_if(x > 5)"
            " ; min_by(s, x * 100 + id) ; approx_count_distinct(s)",
        )
        + ["sort_array(collect_set(x) OVER (PARTITION BY g ORDER BY id))"],
    ),
    *(
        Calls(
            view,
            {"s": lines("'a:1,b' ; ':' ; NULL")},
            lines(calls),
            f"SELECT id, {{calls}} FROM {{table}} {view} ORDER BY 1, 2",
        )
        for view, calls in {
            "LATERAL VIEW explode(split(s, ',')) e AS x": "x",
            "LATERAL VIEW OUTER posexplode(split(s, ':')) e": "pos ; e.col",
            "LATERAL VIEW explode_outer(str_to_map(s)) e AS k, v": "k ; v",
            "LATERAL VIEW posexplode_outer(str_to_map(s)) e": "pos ; key ; value",
        }.items()
    ),
]

# Both must refuse each of these, or fail on it.
FAULTS = lines(r"""
    1 % 0 ; pmod(1.5, 0) ; mod(1D, 0D) ; 1 div 0 ; split_part('a', '.', 0) ; regexp_extract('a', 'a', 1)
    regexp_replace('a', 'a', '$') ; regexp_replace('a', 'a', '$1') ; 'a' RLIKE '(' ; sequence(1, 3, -1)
    sequence(1, 2, 0)
    str_to_map('a:1,a:2') ; to_date('2023-02-29') ; to_date('29.02.2023', 'dd.MM.yyyy')
    to_date('2024-3-1', 'yyyy-MM-dd')
    to_date('2024-03-01 ', 'yyyy-MM-dd') ; to_timestamp('24:00', 'HH:mm') ; to_timestamp('13 AM', 'HH a')
    unix_timestamp('2024-03-01') ; to_date('Mon', 'EEE') ; date_format(DATE '2024-03-01', 'YYYY') ; size('a')
    from_utc_timestamp(DATE '2024-03-01', 'Mars/Olympus') ; percentile(1, 1.5) ; extract(EPOCH FROM DATE '2024-03-01')
""")
