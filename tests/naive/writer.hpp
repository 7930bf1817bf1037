// The reference's output: rows to text, quoted only where the manual says so.
#pragma once

#include <string>
#include <vector>

#include "naive/reader.hpp"

namespace naive {

std::string quoted(const std::string& field, Escapes escapes = Escapes::kNone, char quote = '"');

// As PostgreSQL's COPY writes it.
std::string escaped(const std::string& field, char delimiter);

// `names` comes first, unless it is empty.
std::string write_table(const Row& names, const std::vector<Row>& rows, char delimiter,
                        Escapes escapes = Escapes::kNone);

}  // namespace naive
