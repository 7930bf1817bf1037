// Where an output goes, and the reasons to refuse that place. Each refusal is a usage error.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "io/paths.hpp"
#include "saltjoin/job.hpp"

namespace saltjoin::out {

struct Place {
  enum class Kind : std::uint8_t { kStandardOutput, kStream, kFile, kDirectory };  // A stream: a device or a pipe.

  Kind kind;
  std::string name;            // As typed.
  std::filesystem::path path;  // Of a file or a directory: absolute, and without links.

  [[nodiscard]] bool is_published() const { return kind == Kind::kFile || kind == Kind::kDirectory; }
};

// A place that cannot be a directory.
Place file_place(const std::string& typed);

// The result's place, then those of the side files, each once.
std::vector<Place> job_places(const Job& job);

void refuse_clash(const Place& place, const Place& other);
void refuse_inputs(const Place& place, const Job& job, const std::vector<InputFile>& files, int standard_output);

// The two parts of refuse_existing() that need no file system.
void refuse_unless_overwriting(const Place& place, bool overwrite);
void refuse_unless_part(const Place& place, const std::string& name, bool is_file);

// Returns whether there is something that may be replaced.
bool refuse_existing(const Place& place, bool overwrite);

}  // namespace saltjoin::out
