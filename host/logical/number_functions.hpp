// The binders of the functions of numbers, and of those that choose among values. Each fits FunctionInfo::bind.
#pragma once

#include "logical/typer.hpp"

namespace saltjoin {

Expression bind_mod(Typer& typer, Terms terms, std::string_view text);
Expression bind_pmod(Typer& typer, Terms terms, std::string_view text);
Expression bind_div(Typer& typer, Terms terms, std::string_view text);
Expression bind_floor(Typer& typer, Terms terms, std::string_view text);
Expression bind_ceil(Typer& typer, Terms terms, std::string_view text);
Expression bind_hash(Typer& typer, Terms terms, std::string_view text);

Expression bind_least(Typer& typer, Terms terms, std::string_view text);
Expression bind_greatest(Typer& typer, Terms terms, std::string_view text);
Expression bind_if(Typer& typer, Terms terms, std::string_view text);
Expression bind_nvl2(Typer& typer, Terms terms, std::string_view text);
Expression bind_is_not_null(Typer& typer, Terms terms, std::string_view text);

}  // namespace saltjoin
