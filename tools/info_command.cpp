#include <fmt/format.h>

#include "command.hpp"
#include "engine/gpu.hpp"
#include "io/fs/document.hpp"
#include "job/message.hpp"

namespace saltjoin {
namespace {

void run_info(const Arguments& /*arguments*/, const RunOptions& options, std::ostream& /*messages*/) {
  std::string text = version_line() + "\n";
  const GpuSurvey survey = survey_gpus();
  for (std::size_t at = 0; at < survey.cards.size(); ++at) {
    const GpuCard& card = survey.cards[at];
    text += fmt::format("GPU {}: {}, compute capability {}.{}, {} of memory, {} free\n", at, card.name, card.major,
                        card.minor, size_text(card.total_bytes), size_text(free_gpu_memory(at)));
  }
  if (survey.cards.empty()) text += fmt::format("No GPU can be used: {}. Jobs run on the CPU.\n", survey.why_none);
  print(options.standard_output, text);
}

}  // namespace

Command info_command() {
  return {"info", "List the version and the GPUs, or why none can be used", {"saltjoin info"}, {}, run_info};
}

}  // namespace saltjoin
