#include "ptx/interpreter/symbol_table.hpp"

#include <algorithm>
#include <utility>

#include "ptx/interpreter/fault.hpp"

namespace saltjoin::ptx {

void SymbolTable::open_block() { blocks_.push_back({.frame_bytes = blocks_.back().frame_bytes}); }
void SymbolTable::close_block() { blocks_.pop_back(); }

void SymbolTable::declare_register(std::string_view name) {
  blocks_.back().registers[name] = function_.register_count++;
}

void SymbolTable::declare_numbered_registers(std::string_view prefix) { blocks_.back().prefixes.insert(prefix); }

Extent SymbolTable::declare_variable(const Declaration& variable) {
  Block& block = blocks_.back();
  const Extent extent = lay_out(variable, block.frame_bytes);
  function_.frame_bytes = std::max(function_.frame_bytes, block.frame_bytes);
  block.variables[variable.name] = extent;
  block.registers[variable.name] = entry_value(EntryValue::Kind::kLocalAddress, extent.offset);
  return extent;
}

Extent SymbolTable::declare_kernel_parameter(const Declaration& parameter) {
  const Extent extent = lay_out(parameter, kernel_parameter_bytes_);
  blocks_.back().registers[parameter.name] = literal(kParameterWindow + extent.offset);
  return extent;
}

RegisterId SymbolTable::named(std::string_view name) {
  const std::string_view prefix = name.substr(0, name.find_last_not_of("0123456789") + 1);
  for (auto block = blocks_.rbegin(); block != blocks_.rend(); ++block) {
    if (const auto found = block->registers.find(name); found != block->registers.end()) return found->second;
    if (block->prefixes.contains(prefix)) return block->registers[name] = function_.register_count++;
  }
  return undeclared(name);
}

RegisterId SymbolTable::undeclared(std::string_view name) {
  using Kind = EntryValue::Kind;
  constexpr std::pair<std::string_view, Kind> kCoordinates[] = {{"%tid.", Kind::kThreadIndex},
                                                                {"%ctaid.", Kind::kBlockIndex},
                                                                {"%ntid.", Kind::kBlockSize},
                                                                {"%nctaid.", Kind::kGridSize}};
  for (const auto& [stem, kind] : kCoordinates) {
    if (name.starts_with(stem)) return entry_value(kind, name.back() - 'x');
  }
  if (name == "%laneid") return entry_value(Kind::kLane, 0);
  if (name == "WARP_SZ") return literal(kWarpSize);
  if (name == "_") return kSinkRegister;
  if (const std::optional<Address> address = module_.address_of(name)) return literal(*address);
  throw Fault("unknown name `{}`", name);
}

RegisterId SymbolTable::literal(std::uint64_t value) {
  const auto [entry, is_new] = literals_.emplace(value, function_.register_count);
  if (is_new) function_.constants.push_back({function_.register_count++, value});
  return entry->second;
}

RegisterId SymbolTable::entry_value(EntryValue::Kind kind, std::uint32_t detail) {
  for (const EntryValue& value : function_.entry_values) {
    if (value.kind == kind && value.detail == detail) return value.id;
  }
  function_.entry_values.push_back({function_.register_count, kind, detail});
  return function_.register_count++;
}

Extent SymbolTable::variable(std::string_view name) const {
  for (auto block = blocks_.rbegin(); block != blocks_.rend(); ++block) {
    if (const auto found = block->variables.find(name); found != block->variables.end()) return found->second;
  }
  throw Fault("unknown variable `{}`", name);
}

}  // namespace saltjoin::ptx
