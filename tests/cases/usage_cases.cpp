// Options that are wrong whatever the data.
#include "cases/case.hpp"

namespace saltjoin::test {
namespace {

constexpr File kIn{"t.csv", "k,v\n1,2\n"};

const Case kCases[] = {
    {"OneInput", {kIn}, "join t.csv --on k", kWrongUsage},
    {"NoOn", {kIn}, "join t.csv t.csv", kWrongUsage, {"--on"}},
    {"TooFewOns", {kIn}, "join t.csv t.csv t.csv --on k", kWrongUsage, {"--on"}},
    {"TooManyOns", {kIn}, "join t.csv t.csv --on k --on v", kWrongUsage, {"--on"}},
    {"HalfAnOn", {kIn}, "join t.csv t.csv --on k=", kWrongUsage, {"--on"}},
    {"TooManyHows", {kIn}, "join t.csv t.csv --on k --how left --how full", kWrongUsage, {"--how"}},
    {"UnknownHow", {kIn}, "join t.csv t.csv --on k --how sideways", kWrongUsage, {"--how"}},
    {"UnknownOption", {kIn}, "join t.csv t.csv --on k --fast", kWrongUsage, {"--fast"}},
    {"UnknownKeyMatch", {kIn}, "join t.csv t.csv --on k --key-match trim,fuzzy", kWrongUsage, {"--key-match"}},
    {"UnknownEncoding", {kIn}, "join t.csv t.csv --on k --encoding runes", kWrongUsage, {"runes"}},
    {"DelimiterOfTwoBytes", {kIn}, "join t.csv t.csv --on k --delimiter ::", kWrongUsage, {"--delimiter"}},
    {"OptionOfNoInput", {kIn}, "join t.csv t.csv --on k --duplicates c=first", kWrongUsage, {"--duplicates"}},
    {"DuplicatesNeedALetter", {kIn}, "join t.csv t.csv --on k --duplicates last", kWrongUsage, {"--duplicates"}},
    {"UnmatchedNeedsALetter", {kIn}, "join t.csv t.csv --on k --unmatched u.csv", kWrongUsage, {"--unmatched"}},
    {"MaxUnmatchedNeedsALetter", {kIn}, "join t.csv t.csv --on k --max-unmatched 1%", kWrongUsage, {"--max-unmatched"}},
    {"SelectWithAggregation", {kIn}, "join t.csv t.csv --on k --select k --agg count", kWrongUsage, {"--select"}},
    {"UnknownFunction", {kIn}, "aggregate t.csv --agg mode(v)", kWrongUsage, {"mode"}},
    {"SumOfNothing", {kIn}, "aggregate t.csv --group-by k --agg sum", kWrongUsage, {"sum"}},
    {"UnknownOrderBy", {kIn}, "aggregate t.csv --group-by k --agg count --order-by total", kWrongUsage, {"total"}},
    {"NegativeCount", {kIn}, "join t.csv t.csv --on k --max-rows=-1", kWrongUsage, {"--max-rows"}},
    {"SizePast64Bits", {kIn}, "join t.csv t.csv --on k --memory 99999999999999G", kWrongUsage, {"--memory"}},
    {"RowSizePastTheMost", {kIn}, "join t.csv t.csv --on k --max-row-size 2G", kWrongUsage, {"--max-row-size"}},
    {"MemoryBelowTheLeast", {kIn}, "join t.csv t.csv --on k --memory 1M", kFails, {"--memory", "16M"}},
    {"LeastMemory", {kIn}, "join t.csv t.csv --on k --memory 16M --gpu-memory 16M", gives("k,v,v_b\n1,2,2\n")},
};

}  // namespace

std::span<const Case> usage_cases() { return kCases; }

}  // namespace saltjoin::test
