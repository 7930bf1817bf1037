// The format of a table whose columns a script has declared. Nothing about it is guessed.
#pragma once

#include "text/sniffer.hpp"

namespace saltjoin {

// Whether the input's declaration takes the place of sniffing. That of a typed table does so while it has no files.
bool has_declared_format(const InputOptions& options);

SniffedFormat declared_format(const InputOptions& options, const ValueRules& rules, const Parts& parts,
                              const Warn& warn);

// A declared header is passed over, whatever names it has.
std::optional<FileHeader> declared_header(Head& head, const Dialect& dialect, const InputOptions& options);

}  // namespace saltjoin
