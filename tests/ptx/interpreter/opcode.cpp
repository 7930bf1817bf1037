#include "ptx/interpreter/opcode.hpp"

#include <unordered_map>
#include <unordered_set>

namespace saltjoin::ptx {
namespace {

// One instruction runs at a time and there are no caches, so orderings, scopes and hints change nothing. A vector's
// length shows in its operands.
bool is_ignored(std::string_view modifier) {
  static const std::unordered_set<std::string_view> kIgnored{
      ".weak", ".volatile", ".relaxed", ".acquire", ".release", ".acq_rel", ".sc", ".cta", ".gpu", ".gl", ".sys",
      ".nc",   ".ca",       ".cg",      ".cs",      ".lu",      ".cv",      ".wb", ".wt",  ".uni", ".v2", ".v4"};
  return kIgnored.contains(modifier) || modifier.starts_with(".L1::") || modifier.starts_with(".L2::");
}

}  // namespace

Opcode parse_opcode(std::string_view word) {
  static const std::unordered_map<std::string_view, StateSpace> kSpaces{{".global", StateSpace::kGlobal},
                                                                        {".const", StateSpace::kGlobal},
                                                                        {".local", StateSpace::kLocal},
                                                                        {".param", StateSpace::kParameter}};
  static const std::unordered_map<std::string_view, int> kRoundings{
      {".rn", FE_TONEAREST},  {".rz", FE_TOWARDZERO},  {".rm", FE_DOWNWARD},  {".rp", FE_UPWARD},
      {".rni", FE_TONEAREST}, {".rzi", FE_TOWARDZERO}, {".rmi", FE_DOWNWARD}, {".rpi", FE_UPWARD}};
  Opcode opcode;
  while (!word.empty()) {
    const std::string_view part = word.substr(0, word.find('.', 1));
    word.remove_prefix(part.size());
    if (const auto space = kSpaces.find(part); space != kSpaces.end()) {
      opcode.space = space->second;
    } else if (const auto rounding = kRoundings.find(part); rounding != kRoundings.end()) {
      opcode.rounding = rounding->second;
      if (part.ends_with('i')) opcode.name += ".whole";
    } else if (!is_ignored(part)) {
      opcode.name += part;
    }
  }
  return opcode;
}

}  // namespace saltjoin::ptx
