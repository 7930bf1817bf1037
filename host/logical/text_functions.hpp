// The binders of the functions of texts. Each fits FunctionInfo::bind, and takes its arguments as its signature has
// converted them.
#pragma once

#include "logical/typer.hpp"

namespace saltjoin {

// For Argument::kBytes and Argument::kRegex.
Term as_bytes(const Typer& typer, Term term);
Term as_regex(const Typer& typer, Term term);

Expression bind_concat(Typer& typer, Terms terms, std::string_view text);
Expression bind_concat_ws(Typer& typer, Terms terms, std::string_view text);
Expression bind_substring(Typer& typer, Terms terms, std::string_view text);
Expression bind_left(Typer& typer, Terms terms, std::string_view text);
Expression bind_right(Typer& typer, Terms terms, std::string_view text);
Expression bind_trim(Typer& typer, Terms terms, std::string_view text);
Expression bind_ltrim(Typer& typer, Terms terms, std::string_view text);
Expression bind_rtrim(Typer& typer, Terms terms, std::string_view text);
Expression bind_lpad(Typer& typer, Terms terms, std::string_view text);
Expression bind_rpad(Typer& typer, Terms terms, std::string_view text);
Expression bind_space(Typer& typer, Terms terms, std::string_view text);
Expression bind_instr(Typer& typer, Terms terms, std::string_view text);
Expression bind_locate(Typer& typer, Terms terms, std::string_view text);
Expression bind_ilike(Typer& typer, Terms terms, std::string_view text);
Expression bind_regexp_extract(Typer& typer, Terms terms, std::string_view text);
Expression bind_regexp_replace(Typer& typer, Terms terms, std::string_view text);
Expression bind_crc32(Typer& typer, Terms terms, std::string_view text);
Expression bind_md5(Typer& typer, Terms terms, std::string_view text);
Expression bind_sha2(Typer& typer, Terms terms, std::string_view text);

}  // namespace saltjoin
