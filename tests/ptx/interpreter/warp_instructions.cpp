// Operations that see the whole warp. A collective one runs when all the lanes that it names have reached it.
#include "ptx/interpreter/fault.hpp"
#include "ptx/interpreter/instruction_set.hpp"

namespace saltjoin::ptx {
namespace {

enum class Shuffle : std::uint8_t { kUp, kDown, kButterfly, kIndex };

// The operands are the result, the value, a lane or a distance, the bounds of the lane's segment, and the members.
template <Shuffle kMode>
void shuffle(Warp& warp, const Instruction& instruction, Lanes lanes) {
  const Register values = warp[instruction.operands[1]];
  for_each_lane(lanes, [&](unsigned lane) {
    const int own = static_cast<int>(lane);
    const int distance = static_cast<int>(warp[instruction.operands[2]][lane] & 31);
    const int bounds = from_register<int>(warp[instruction.operands[3]][lane]);
    const int segment = bounds >> 8 & 31;
    const int limit = (own & segment) | (bounds & 31 & ~segment);
    const int wanted = kMode == Shuffle::kUp          ? own - distance
                       : kMode == Shuffle::kDown      ? own + distance
                       : kMode == Shuffle::kButterfly ? own ^ distance
                                                      : (own & segment) | (distance & ~segment);
    const bool is_in_range = kMode == Shuffle::kUp ? wanted >= limit : wanted <= limit;
    const int source = is_in_range ? wanted : own;
    warp[instruction.operands[0]][lane] = (lanes >> source & 1) != 0 ? values[source] : kGarbageWord;
    warp[instruction.second_result][lane] = is_in_range;
  });
}

// `Rule` makes a lane's result of the members whose predicate holds, and of all members.
template <typename Rule>
void define_vote(InstructionSet& set, const std::string& name, Rule /*rule*/) {
  const Handler vote = [](Warp& warp, const Instruction& instruction, Lanes lanes) {
    const Lanes ayes = warp.lanes_where(instruction.operands[1], lanes);
    for_each_lane(lanes, [&](unsigned lane) {
      const Lanes members = lanes & warp[instruction.operands[2]][lane];
      warp[instruction.operands[0]][lane] = Rule{}(ayes & members, members);
    });
  };
  set.add("vote.sync." + name, {vote, 3, Flow::kCollective});
}

void read_active_lanes(Warp& warp, const Instruction& instruction, Lanes lanes) {
  for_each_lane(lanes, [&](unsigned lane) { warp[instruction.operands[0]][lane] = lanes; });
}

}  // namespace

void define_warp_instructions(InstructionSet& set) {
  set.add("shfl.sync.up.b32", {shuffle<Shuffle::kUp>, 5, Flow::kCollective});
  set.add("shfl.sync.down.b32", {shuffle<Shuffle::kDown>, 5, Flow::kCollective});
  set.add("shfl.sync.bfly.b32", {shuffle<Shuffle::kButterfly>, 5, Flow::kCollective});
  set.add("shfl.sync.idx.b32", {shuffle<Shuffle::kIndex>, 5, Flow::kCollective});
  define_vote(set, "ballot.b32", [](Lanes ayes, Lanes) { return ayes; });
  define_vote(set, "any.pred", [](Lanes ayes, Lanes) { return ayes != 0; });
  define_vote(set, "all.pred", [](Lanes ayes, Lanes members) { return ayes == members; });
  set.add("bar.warp.sync", {[](Warp&, const Instruction&, Lanes) {}, 1, Flow::kCollective});
  set.add("activemask.b32", {read_active_lanes, 1});
  set.add("trap", {[](Warp&, const Instruction&, Lanes) { throw Fault("the kernel traps"); }, 0});
}

}  // namespace saltjoin::ptx
