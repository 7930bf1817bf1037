// The vocabulary of generated names.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "data-gen/table.hpp"

namespace saltjoin::gen {

constexpr auto kMaterials = std::to_array<std::string_view>(
    {"Oak", "Steel", "Copper", "Linen", "Bamboo", "Glass", "Ceramic", "Wool", "Granite", "Tin", "Leather", "Cork"});
constexpr auto kThings = std::to_array<std::string_view>(
    {"lamp", "kettle", "shelf", "mug", "bench", "planter", "doormat", "clock", "tray", "bookend", "stool", "vase"});
constexpr auto kVariants = std::to_array<std::string_view>({"small", "large", "set of 4", "matt black"});
constexpr auto kGivenNames = std::to_array<std::string_view>(
    {"Ada", "Bo", "Chidi", "Dagny", "Emre", "Farah", "Goran", "Hana", "Inés", "Jun", "Kwame", "Leila", "Mateo"});
constexpr auto kFamilyNames = std::to_array<std::string_view>(
    {"Abara", "Berg", "Costa", "Dubois", "Eze", "Fujita", "Gill", "Haddad", "Ivanova", "Kim", "Müller", "Novak"});

constexpr auto kCityPrefixes =
    std::to_array<std::string_view>({"", "New ", "Port ", "Upper ", "East ", "West ", "Little ", "Saint "});
constexpr auto kCityStems =
    std::to_array<std::string_view>({"Ash", "Bram", "Cold", "Dun", "Elm", "Fair", "Glen", "Haw", "Iron", "Kings",
                                     "Lang", "Mill", "Nor", "Red", "Stone", "Win"});
constexpr auto kCityEndings =
    std::to_array<std::string_view>({"ford", "ton", "bridge", "haven", "field", "mouth", "wick", "borough"});
constexpr std::uint64_t kCityCount = kCityPrefixes.size() * kCityStems.size() * kCityEndings.size();

// Each `city` below kCityCount has a name of its own.
inline RowWriter& add_city(RowWriter& out, std::uint64_t city) {
  const std::uint64_t stem = city / kCityEndings.size();
  return out.add(kCityPrefixes[stem / kCityStems.size()])
      .add(kCityStems[stem % kCityStems.size()])
      .add(kCityEndings[city % kCityEndings.size()]);
}

}  // namespace saltjoin::gen
