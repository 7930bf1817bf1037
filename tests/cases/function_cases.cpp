// Functions on the columns of text files and of JSON Lines, in SQL and in options; and their faults and limits.
// tests/spark/function_calls.py has their edges on typed values.
#include "cases/case.hpp"

namespace saltjoin::test {
namespace {

constexpr File kMoves{"moves.csv",
                      "id,dock,tons,day,code\n1,east,10,05/03/2024,007\n2,east,9,13/01/2024,\" \"\n"
                      "3,west,-1.50,29/02/2024,\n4,west,,,A-ä-7\n"};
constexpr File kCalls{"calls.jsonl",
                      R"({"id":1,"to":{"Port":"Oslo","pier":9},"flags":["b","a"],"load":[{"t":10},{"t":9.50}]})"
                      "\n"
                      R"({"id":2,"to":{"Port":"Riga","pier":10},"flags":[],"load":null})"
                      "\n"
                      R"({"id":3})"
                      "\n"};

const Case kCases[] = {
    {"NumbersInTextAreDividedAndRounded",
     {kMoves},
     "select moves.csv --select 'tons % 4:a,pmod(tons, 4):b,tons div 4:c,floor(tons):d,ceil(tons, -1):e,sign(tons):f'",
     gives("a,b,c,d,e,f\n2,2,2,10,10,1\n1,1,2,9,10,1\n-1.50,2.50,0,-2,0,-1\n\"\",,,,,\n")},
    {"RemaindersOfFloatsAndLongNumbersAreExact",
     {},
     "sql \"SELECT a % 0.1D AS a, pmod(-a, 2D) AS b, floor(-a) AS c, n % 7 AS d FROM VALUES (5.5D, "
     "100000000000000000000000.5) t(a, n)\"",
     gives("a,b,c,d\n0.0999999999999997,0.5,-6,5.5\n")},
    {"AFloorBeyondInt64Fails", {}, "sql \"SELECT floor(x) FROM VALUES (1e19) t(x)\"", kFails, {"does not fit"}},
    {"ARemainderByZeroNamesItsRow",
     {kMoves},
     "select moves.csv --select 'id % (id - 3)'",
     kFails,
     {"moves.csv:4", "division by zero"}},
    {"HashesAreSparks",
     {},
     "sql \"SELECT hash(s, a, 2) AS a, hash(CAST(NULL AS INT)) AS b, crc32(s) AS c FROM VALUES ('Spark', 123) t(s, "
     "a)\"",
     gives("a,b,c\n-1321691492,42,1557323817\n")},
    {"LeastAndGreatestGoByKindAndKeepSpelling",
     {kMoves},
     "sql \"SELECT least(tons, 9.5) AS a, greatest(day, '2024-02-01') AS b, least(dock, code) AS c FROM moves\" "
     "--warehouse .",
     gives("a,b,c\n9.5,05/03/2024,007\n9,2024-02-01, \n-1.50,29/02/2024,west\n9.5,2024-02-01,A-ä-7\n")},
    {"ConditionsServeOptions",
     {kMoves},
     "select moves.csv --where \"dock ilike 'EA%' or code rlike '^\\w-'\" --select \"if(isnull(tons), 'none', "
     "nvl2(code, 'both', 'one')):has\"",
     gives("has\nboth\nboth\nnone\n")},
    {"TheNewOperatorsStillNameColumns",
     {{"words.csv", "div,ilike\n7,2\n"}},
     "select words.csv --select 'div div ilike:n'",
     gives("n\n3\n")},
    {"TextsArePaddedAndCutByCharacters",
     {kMoves},
     "select moves.csv --where 'id = 4' --select \"lpad(code, 7, 'é'):a,rpad(code, 3):b,right(code, 3):c,"
     "split_part(code, '-', -2):d,substring_index(code, '-', 2):e,instr(code, '7'):f,ltrim('A-', code):g,"
     "repeat(id, 3):h,concat_ws('/', dock, tons, id):i,substring(code, 0, 1):j\"",
     gives("a,b,c,d,e,f,g,h,i,j\nééA-ä-7,A-ä,ä-7,ä,A-ä,5,ä-7,444,west/4,A\n")},
    {"AReplacementNamesItsGroups",
     {kMoves},
     "select moves.csv --where 'id = 4' --select \"regexp_replace(code, '(?<l>\\w)-', '${l}\\$'):a\"",
     gives("a\nA$ä-7\n")},
    {"PieceZeroIsAFault",
     {kMoves},
     "select moves.csv --select \"split_part(code, '-', id - 2)\"",
     kFails,
     {"moves.csv:3", "piece is 0"}},
    {"ARepeatHasALimit",
     {kMoves},
     "select moves.csv --select 'length(repeat(dock, id * 2000000))' --bad-numbers null",
     kFails,
     {"moves.csv:4", "limit of 16M"}},
    {"APaddingHasALimit", {}, "sql \"SELECT lpad('', 9223372036854775807, 'é')\"", kFails, {"limit of 16M"}},
    {"ASequenceHasALimit", {}, "sql \"SELECT size(sequence(1, 9223372036854775807))\"", kFails, {"limit of 16M"}},
    {"ALookbehindIsRefusedByName",
     {},
     "sql \"SELECT split('a', '(?<!x),')\"",
     kWrongUsage,
     {"column 19", "(?<!", "lookbehind"}},
    {"ABackReferenceIsRefusedByName",
     {kMoves},
     "select moves.csv --where \"code rlike '(0)\\1'\"",
     kWrongUsage,
     {"back-reference"}},
    {"AClassThatRe2WouldMisreadIsRefused",
     {},
     "sql \"SELECT 'a' RLIKE '[a-z&&[^b]]'\"",
     kWrongUsage,
     {"&&", "intersection"}},
    {"APatternInAColumnIsCheckedForEachRow",
     {{"rules.csv", "text,rule\nab,b$\nab,(b\n"}},
     "select rules.csv --where 'text rlike rule'",
     kFails,
     {"rules.csv:3", "RE2"}},
    {"JsonKeepsItsDigits",
     {{"docs.csv", "id,doc\n1,\"{\"\"p\"\": 1.50}\"\n"}},
     "select docs.csv --select \"get_json_object(doc, '$.p'):p\"",
     gives("p\n1.50\n")},
    {"TimesInTextAreReadByTheirKind",
     {kMoves},
     "select moves.csv --where 'id < 4' --select \"date_format(day, 'EEE d MMM "
     "yy'):a,weekofyear(day):b,last_day(day):c,"
     "trunc(day, 'week'):d,unix_timestamp(day):e,months_between(day, '2024-01-31'):f,extract(doy from day):g\"",
     gives("a,b,c,d,e,f,g\nTue 5 Mar 24,10,2024-03-31,2024-03-04,1709596800,1.16129032,65\n"
           "Sat 13 Jan 24,2,2024-01-31,2024-01-08,1705104000,-0.58064516,13\n"
           "Thu 29 Feb 24,9,2024-02-29,2024-02-26,1709164800,1,60\n")},
    {"APatternReadsAndCutsTimes",
     {{"log.csv", "at\n1 mar 24 11:05:09.5 PM +0100\n"}},
     "sql \"SELECT t, hour(t) AS h, date_trunc('hour', t) AS c FROM (SELECT to_timestamp(at, 'd MMM yy hh:mm:ss.SSS a "
     "Z') "
     "AS t FROM log)\" --warehouse . --header all --delimiter ,",
     gives("t,h,c\n2024-03-01 22:05:09.5,22,2024-03-01 22:00:00\n")},
    {"ATextThatMissesItsPatternNamesItsRow",
     {kMoves},
     "select moves.csv --select \"to_date(day, 'MM/dd/yyyy')\"",
     kFails,
     {"moves.csv:3", "'13/01/2024'", "pattern"}},
    {"AWeekBasedYearIsRefused",
     {kMoves},
     "select moves.csv --select \"date_format(day, 'YYYY-MM')\"",
     kWrongUsage,
     {"'YYYY'", "not supported"}},
    {"AnUnknownZoneIsRefused",
     {},
     "sql \"SELECT from_utc_timestamp(DATE '2024-03-01', 'Europe/Atlantis')\"",
     kWrongUsage,
     {"Europe/Atlantis"}},
    {"AllOptionsShareOnePresent",
     {kMoves},
     "aggregate moves.csv --agg count --having 'max(current_timestamp()) = current_timestamp()'",
     gives("count\n4\n")},
    {"EachRowHasOneDraw",
     {},
     "sql \"WITH r AS (SELECT col, floor(rand() * 4) AS salt, rand(7) AS a, rand(7) AS b, rand() AS c FROM "
     "explode(sequence(1, 2000))) SELECT count(*) AS n, count(DISTINCT salt) AS salts, count_if(a = b) AS same, "
     "count_if(a = c) AS other, round(avg(a), 1) AS mean, count(DISTINCT c) AS draws FROM r JOIN explode(array(0, 1, "
     "2, 3)) "
     "s(n) ON salt = s.n\"",
     gives("n,salts,same,other,mean,draws\n2000,4,2000,0,0.5,2000\n")},
    {"DrawsAreTheSameEverywhere",
     {kMoves},
     "sql \"SELECT rand(1) AS r FROM moves WHERE id < 3\" --warehouse .",
     gives("r\n0.05408122427187112\n0.506376327244551\n")},
    {"ARandomKeyIsDrawnBeforeTheJoin",
     {kMoves},
     "sql \"SELECT count(*) AS n FROM moves JOIN explode(sequence(0, 99)) s(n) ON floor(rand() * 100) = s.n\" "
     "--warehouse .",
     gives("n\n4\n")},
    {"ListsServeOptions",
     {kMoves},
     "select moves.csv --where \"array_contains(split(code, '-'), '7')\" --select \"size(split(code, '-')):n,"
     "get(sort_array(split(code, '-')), 0):a,sequence(id, 2):b\"",
     gives("n,a,b\n3,7,\"[4,3,2]\"\n")},
    {"AnIndexPastEitherEndIsNull",
     {},
     "sql \"SELECT array(5, 6)[i] AS x, str_to_map('1:a')[i] AS y FROM VALUES (-1), (1), (2) t(i)\"",
     gives("x,y\n\"\",\n6,a\n\"\",\n")},
    {"ListsAreOrderedByTheirItems",
     {},
     "sql \"SELECT a FROM VALUES (array(10)), (array(9, 1)), (NULL), (array(9)), (array()) t(a) ORDER BY a\"",
     gives("a\n\"\"\n[]\n[9]\n\"[9,1]\"\n[10]\n")},
    {"AGeneratorKeepsTheOrderOfRowsAndItems",
     {kMoves},
     "sql \"SELECT id, posexplode(split(code, '-')) AS (at, piece) FROM moves\" --warehouse .",
     gives("id,at,piece\n1,0,007\n2,0, \n4,0,A\n4,1,ä\n4,2,7\n")},
    {"ALateralViewMayComeBeforeAJoin",
     {kMoves},
     "sql \"SELECT a.id, b.dock FROM moves a LATERAL VIEW explode(sequence(a.id, 4, 3)) s AS n JOIN moves b ON b.id = "
     "n "
     "AND n > a.id\" --warehouse .",
     gives("id,dock\n1,west\n")},
    {"AFilterOnARowWithoutItemsCannotFail",
     {kMoves},
     "sql \"SELECT count(*) AS n FROM moves LATERAL VIEW explode(split(code, '-')) s WHERE 1 / (id - 3) <> 0\" "
     "--warehouse .",
     gives("n\n5\n")},
    {"AGeneratorStandsAlone", {}, "sql \"SELECT 1 + explode(array(1))\"", kWrongUsage, {"column 12", "whole item"}},
    {"OnlySqlHasGenerators",
     {kMoves},
     "select moves.csv --select \"explode(split(code, '-'))\"",
     kWrongUsage,
     {"saltjoin sql"}},
    {"JsonLinesHaveFieldsAndItems",
     {kCalls},
     "sql \"SELECT to.port, c.to.pier + 1 AS p, size(flags) AS n, concat_ws('+', flags) AS f, load[1].t FROM calls c "
     "ORDER BY to.pier DESC\" --warehouse .",
     gives("port,p,n,f,t\nRiga,11,0,\"\",\nOslo,10,2,b+a,9.50\n,,,\"\",\n")},
    {"ValuesInJsonAreOrderedAsWhatTheyAre",
     {kCalls},
     "sql \"SELECT min(to.port) AS a, max(to.pier) AS b, min(x.t) AS c FROM calls LATERAL VIEW OUTER explode(load) l "
     "AS x\" "
     "--warehouse .",
     gives("a,b,c\nOslo,10,9.50\n")},
    {"DeclaredJsonGetsItsTypes",
     {kCalls},
     "sql \"CREATE TABLE c (to STRUCT<pier: INT, x: DATE, port: STRING>, load ARRAY<MAP<STRING, DECIMAL(4,1)>>) USING "
     "json "
     "LOCATION 'calls.jsonl'; SELECT to, load[0]['t'] AS t FROM c WHERE to.pier = 9\" --out-format jsonl",
     gives(R"({"to":{"pier":9,"x":null,"port":"Oslo"},"t":10.0})"
           "\n")},
    {"DeclaredJsonMustFit",
     {kCalls},
     "sql \"CREATE TABLE c (flags ARRAY<INT>) USING json LOCATION 'calls.jsonl'; SELECT size(flags) FROM c\"",
     kFails,
     {"calls.jsonl:1", "fits"}},
    {"AValueThatIsNoListNamesItsRow",
     {kCalls},
     "sql \"SELECT explode(to) FROM calls\" --warehouse .",
     kFails,
     {"calls.jsonl:1", "JSON of a list"}},
    {"AKeyComesOnceInAMap", {}, "sql \"SELECT str_to_map('a:1,a:2')\"", kFails, {"a key comes twice"}},
    {"OrderedAggregatesKeepSpellingsAndGoByKind",
     {kMoves},
     "sql \"SELECT dock, first(code) AS a, last(code) AS b, first(code, true) AS c, max_by(id, day) AS d, median(tons) "
     "AS "
     "e, percentile_approx(tons, 1) AS f, concat_ws('<', sort_array(collect_list(tons))) AS g, count_if(tons > 9) AS h "
     "FROM moves GROUP BY dock ORDER BY dock\" --warehouse .",
     gives("dock,a,b,c,d,e,f,g,h\neast,007, ,007,1,9.5,10,9<10,1\nwest,,A-ä-7,A-ä-7,3,-1.5,-1.50,-1.50,0\n")},
    {"AFilterPicksTheRowsOfFirstAndLast",
     {kMoves},
     "sql \"SELECT first(code) FILTER (WHERE id > 2) AS a, last(code) FILTER (WHERE tons > 9) AS b, first(id) FILTER "
     "(WHERE id > 4) AS c FROM moves\" --warehouse .",
     gives("a,b,c\n,007,\n")},
    {"TheFirstOfEqualExtremesWins",
     {kMoves},
     "sql \"SELECT min_by(id, dock) AS a, max_by(id, dock) AS b FROM moves\" --warehouse .",
     gives("a,b\n1,3\n")},
    {"AListFollowsTheOrderOfItsSubquery",
     {kMoves},
     "sql \"SELECT concat_ws('', collect_list(id)) AS a, concat_ws('', collect_set(dock)) AS b, first(id) AS c FROM "
     "(SELECT * FROM moves ORDER BY tons)\" --warehouse .",
     gives("a,b,c\n4321,westeast,4\n")},
    {"ACorrelatedSubqueryMayHaveAMedian",
     {kMoves},
     "sql \"SELECT (SELECT median(id) FROM moves b WHERE b.id < a.id) AS m FROM moves a ORDER BY id\" --warehouse .",
     gives("m\n\"\"\n1\n1.5\n2\n")},
    {"OrderedAggregatesServeOptions",
     {kMoves},
     "aggregate moves.csv --group-by dock --having 'median(id) > 1' --agg 'last(code):a,first(code, true):b,max_by(id, "
     "day):c,percentile(tons, 1):d,median(tons) * 2:e,size(collect_set(tons)):f,count_if(tons > 9):g,"
     "approx_count_distinct(day):h'",
     gives("dock,a,b,c,d,e,f,g,h\neast, ,007,1,10,19,2,1,2\nwest,A-ä-7,A-ä-7,3,-1.5,-3,1,0,1\n")},
    {"AnOrderedAggregateFollowsAJoin",
     {kTrips, kBerths},
     "join trips.csv berths.csv --on ship --group-by ship --agg \"concat_ws('+', "
     "collect_list(quay)):quays,median(tons)\"",
     gives("ship,quays,median(tons)\ns2,east+north+east+north,26\ns1,west,8\n")},
    {"OptionsDrawAsSqlDoes",
     {kMoves},
     "select moves.csv --where 'rand(1) between 0.06 and 0.6' --select 'id,rand(1):r'",
     gives("id,r\n2,0.506376327244551\n4,0.0710413801935692\n")},
    {"AKeyOfAnOptionDrawsNothing",
     {kTrips, kBerths},
     "join trips.csv berths.csv --on 'ship || floor(rand())=ship'",
     kWrongUsage,
     {"each joined row"}},
    {"AShareIsAConstant",
     {kMoves},
     "sql \"SELECT percentile(tons, id) FROM moves\" --warehouse .",
     kWrongUsage,
     {"from 0 to 1"}},
};

}  // namespace

std::span<const Case> function_cases() { return kCases; }

}  // namespace saltjoin::test
